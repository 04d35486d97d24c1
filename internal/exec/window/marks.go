package window

import (
	"math/bits"
	"sort"

	"github.com/flottdb/flott/internal/data/memory"
)

// marks is a set of a stretch's rows, at two bits a row. A word holds 32 rows below a count of the marks in earlier words.
type marks struct {
	words []uint64
	count int32
}

// grow makes room for the rows up to and including one.
func (m *marks) grow(row int32) {
	for len(m.words) <= int(row>>5) {
		m.words = memory.Resize(m.words, len(m.words)+1)
		m.words[len(m.words)-1] = uint64(m.count) << 32
	}
}

// add marks a row, which comes after all those marked so far.
func (m *marks) add(row int32) {
	if len(m.words) <= int(row>>5) {
		m.grow(row)
	}
	m.words[row>>5] |= 1 << (row & 31)
	m.count++
}

// before returns the number of marked rows before a row.
func (m *marks) before(row int32) int32 {
	if int(row>>5) >= len(m.words) {
		return m.count
	}
	word := m.words[row>>5]
	return int32(word>>32) + int32(bits.OnesCount32(uint32(word)&(1<<(row&31)-1)))
}

// nth returns the marked row that has n before it.
func (m *marks) nth(n int32) int32 {
	at := sort.Search(len(m.words), func(i int) bool { return int32(m.words[i]>>32) > n }) - 1
	word := uint32(m.words[at])
	for range n - int32(m.words[at]>>32) {
		word &= word - 1
	}
	return int32(at<<5 + bits.TrailingZeros32(word))
}

// after returns the first marked row after a row, or else end.
func (m *marks) after(row, end int32) int32 {
	row++
	for at, skip := int(row>>5), row&31; at < len(m.words); at, skip = at+1, 0 {
		if word := uint32(m.words[at]) >> skip << skip; word != 0 {
			return int32(at<<5 + bits.TrailingZeros32(word))
		}
	}
	return end
}

func (m *marks) release() {
	memory.Free(m.words)
	*m = marks{}
}
