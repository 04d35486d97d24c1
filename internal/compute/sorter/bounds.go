package sorter

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/flottdb/flott/internal/data/memory"
)

// maxSharedPrefix bounds the search for a common prefix, so that a round of sorting costs a constant for each row.
const maxSharedPrefix = 256

type interval struct{ least, greatest int64 }

var emptyInterval = interval{least: math.MaxInt64, greatest: math.MinInt64}

func (r interval) with(values []int64) interval {
	for _, x := range values {
		r.least, r.greatest = min(r.least, x), max(r.greatest, x)
	}
	return r
}

// rounded widens r to the signed integers of some number of bits. An interval that keeps growing has few such forms.
func (r interval) rounded() interval {
	width := bits.Len64(uint64(r.least^r.least>>63) | uint64(r.greatest^r.greatest>>63))
	return interval{least: -1 << width, greatest: ^(-1 << width)}
}

// bounds is what has been seen of one key's values. The zero value has seen nothing.
type bounds struct {
	hasNulls, hasValues bool
	text                bool
	// wide says that some decimal needs more than 64 bits.
	wide bool
	// number holds the partNumber of numbers, and the lengths of strings.
	number, high interval
	// prefix is what all strings have in common, from the offset at which they were observed.
	prefix []byte
}

// observe widens the bounds of the keys from a position on to cover some rows, given in ascending order.
func (e *encoder) observe(all []bounds, t table, keys []Key, from position, refs []uint32) {
	for i := from.key; i < len(keys); i++ {
		e.observeColumn(&all[i], &t.columns[keys[i].Column], from.offset, refs)
		from.offset = 0
	}
}

func (e *encoder) observeColumn(b *bounds, c *column, offset int, refs []uint32) {
	if c.nullable {
		present, n := take(&e.present, len(refs)), 0
		for _, ref := range refs {
			present[n] = ref
			n += int(1 - c.null(ref))
		}
		b.hasNulls = b.hasNulls || n < len(refs)
		if refs = present[:n]; n == 0 {
			return
		}
	}
	if !b.hasValues {
		v, row := c.at(refs[0])
		// Narrow decimals are not looked at for their upper halves, which are -1 or 0.
		b.hasValues, b.text, b.number, b.high = true, v.Type.Kind.IsText(), emptyInterval, interval{least: -1}
		if b.text {
			first := tail(v.Bytes(row), offset)
			b.prefix = append(b.prefix[:0], first[:min(len(first), maxSharedPrefix)]...)
		}
	}
	measured := partNumber
	if b.text {
		measured = partLength
	}
	b.number = b.number.with(memory.Cast[int64](c.read(measured, 0, refs, take(&e.values, len(refs)))))
	for i := 0; i < len(refs) && len(b.prefix) > 0; i++ {
		v, row := c.at(refs[i])
		b.prefix = sharedPrefix(b.prefix, tail(v.Bytes(row), offset))
	}
	if c.wide {
		for _, ref := range refs {
			v, row := c.at(ref)
			if x := v.Decimal(row); !x.Fits64() {
				b.wide, b.high = true, b.high.with([]int64{x.Hi})
			}
		}
	}
}

func tail(s []byte, offset int) []byte { return s[min(offset, len(s)):] }

func sharedPrefix(prefix, s []byte) []byte {
	if bytes.HasPrefix(s, prefix) {
		return prefix
	}
	n := 0
	for n < len(s) && s[n] == prefix[n] {
		n++
	}
	return prefix[:n]
}

func forget(all []bounds) {
	for i := range all {
		all[i] = bounds{prefix: all[i].prefix[:0]}
	}
}
