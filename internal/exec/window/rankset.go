package window

import (
	"math/bits"

	"github.com/flottdb/flott/internal/data/memory"
)

// rankSet is a set of small numbers that finds its nth in logarithmic time: a bitmap, and a Fenwick tree over the counts of its words.
type rankSet struct {
	words []uint64
	// sums[i] counts the members in the i&-i words before word i. Its length is a power of two.
	sums  []int32
	count int32
}

// reset empties the set, and makes it fit the numbers below n.
func (r *rankSet) reset(n int) {
	memory.Free(r.words)
	memory.Free(r.sums)
	if *r = (rankSet{}); n > 0 {
		last := (n - 1) >> 6
		r.words, r.sums = memory.Zeroed[uint64](last+1), memory.Zeroed[int32](1<<bits.Len(uint(last)))
	}
}

func (r *rankSet) footprint() int64 { return memory.SizeOf(r.words) + memory.SizeOf(r.sums) }

// toggle adds a number that the set lacks (1), or removes one that it has (-1).
func (r *rankSet) toggle(number int, by int32) {
	r.words[number>>6] ^= 1 << (number & 63)
	r.count += by
	for i := number>>6 + 1; i < len(r.sums); i += i & -i {
		r.sums[i] += by
	}
}

// nth returns the member that has n below it. The masks stand in for branches, which could not be predicted.
func (r *rankSet) nth(n int32) int32 {
	var at, bit int32
	for step := int32(len(r.sums) >> 1); step > 0; step >>= 1 {
		below := r.sums[at+step]
		skip := ^((n - below) >> 31)
		at, n = at+step&skip, n-below&skip
	}
	word := r.words[at]
	for step := int32(32); step > 0; step >>= 1 {
		below := int32(bits.OnesCount64(word >> (bit & 63) & (1<<(step&63) - 1)))
		skip := ^((n - below) >> 31)
		bit, n = bit+step&skip, n-below&skip
	}
	return at<<6 + bit
}
