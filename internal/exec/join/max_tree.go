package join

import (
	"math"
	"slices"

	"github.com/flottdb/flott/internal/data/memory"
)

const (
	// The children of a node fill one cache line.
	fanBits = 3
	fanOut  = 1 << fanBits
	// removed is below every threshold.
	removed = math.MinInt64
)

// maxTree finds the values of a list that reach a threshold, each in logarithmic time however they lie.
// Level 0 is the list, and an element of any other level is the greatest of fanOut elements of the level below.
type maxTree [][]int64

// newMaxTree takes over a pooled list.
func newMaxTree(values []int64) maxTree {
	t := maxTree{values}
	for level := 1; len(t[level-1]) > 1; level++ {
		t = append(t, memory.Alloc[int64]((len(t[level-1])+fanOut-1)>>fanBits))
		for at := range t[level] {
			t.refresh(level, at)
		}
	}
	return t
}

func (t maxTree) refresh(level, at int) (changed bool) {
	children := t[level-1][at<<fanBits:]
	before := t[level][at]
	t[level][at] = slices.Max(children[:min(fanOut, len(children))])
	return t[level][at] != before
}

// next returns the first position in [from, to) whose value is at least the threshold, or else to.
func (t maxTree) next(from, to int, threshold int64) int {
	for level, at := 0, from; at<<(fanBits*level) < to; {
		switch {
		case t[level][at] < threshold:
			for at++; at&(fanOut-1) == 0 && level+1 < len(t); level++ {
				at >>= fanBits
			}
		case level == 0:
			return at
		default:
			level, at = level-1, at<<fanBits
		}
	}
	return to
}

// skip starts each span at its first value that reaches the threshold, if no such value lies before the span, as is
// usual without keys. It takes all spans down the tree together, so that their cache misses overlap.
func (t maxTree) skip(spans []span) {
	const together = 64
	for part := range slices.Chunk(spans, together) {
		var nodes [together]int
		for _, level := range slices.Backward(t[:len(t)-1]) {
			for i := range part {
				first := nodes[i] << fanBits
				children := level[first:min(first+fanOut, len(level))]
				// Where no value reaches the threshold, the path ends at the last one.
				at, greatest, threshold := first, int64(removed), part[i].threshold
				for _, child := range children[:len(children)-1] {
					greatest = max(greatest, child)
					at += below(greatest, threshold)
				}
				nodes[i] = at
			}
		}
		for i := range part {
			part[i].from = min(max(part[i].from, int32(nodes[i])), part[i].to)
		}
	}
}

// remove hides a position from later searches.
func (t maxTree) remove(at int) {
	t[0][at] = removed
	for level := 1; level < len(t); level++ {
		if at >>= fanBits; !t.refresh(level, at) {
			return
		}
	}
}
