package join

import (
	"math"

	"github.com/flottdb/flott/internal/data/vector"
)

// span is the positions of a rangeIndex in [from, to) whose value in the tree is at least the threshold.
type span struct {
	from, to  int32
	threshold int64
}

func (s span) empty() bool { return s.from >= s.to }

// interval is the codes from least to greatest, both included.
type interval struct{ least, greatest int64 }

var (
	allCodes = interval{math.MinInt64, math.MaxInt64}
	noCodes  = interval{math.MaxInt64, math.MinInt64}
)

// workspace is the scratch space with which one task searches indexes that it may share.
type workspace struct {
	codes              vector.Scratch[int64]
	admitted, prefixes vector.Scratch[interval]
	ties               vector.Scratch[span]
	searches           vector.Scratch[binarySearch]
}

func newWorkspace(arena *vector.Arena) *workspace {
	return &workspace{
		codes: vector.NewScratch[int64](arena), admitted: vector.NewScratch[interval](arena), prefixes: vector.NewScratch[interval](arena),
		ties: vector.NewScratch[span](arena), searches: vector.NewScratch[binarySearch](arena),
	}
}

// binarySearch looks for the first code that is not below a limit, among length codes from at on.
type binarySearch struct {
	at, length int32
	limit      int64
}

// narrow keeps of each span the positions whose codes, which ascend throughout the span, lie in its interval.
func (w *workspace) narrow(spans []span, codes []int64, within []interval) {
	searches := w.searches.Take(len(spans))
	for i, s := range spans {
		if searches[i] = (binarySearch{at: s.from, limit: within[i].least}); within[i].least > math.MinInt64 {
			searches[i].length = s.to - s.from
		}
	}
	searchTogether(searches, codes)
	for i, s := range spans {
		from, greatest := searches[i].at, within[i].greatest
		spans[i].from, searches[i] = from, binarySearch{from, s.to - from, greatest + 1}
		switch {
		case greatest == math.MaxInt64:
			searches[i] = binarySearch{at: s.to}
		case within[i].least > math.MinInt64 && s.to-from > fanOut && codes[from+fanOut] > greatest:
			searches[i].length = fanOut // an interval with two ends is usually short
		}
	}
	searchTogether(searches, codes)
	for i := range spans {
		spans[i].to = searches[i].at
	}
}

// searchTogether takes all searches a step at a time, without branching on the codes, so that their cache misses overlap.
func searchTogether(searches []binarySearch, codes []int64) {
	for left := int32(1); left != 0; {
		left = 0
		for i := range searches {
			if s := &searches[i]; s.length > 0 {
				half := s.length >> 1
				s.at += (s.length - half) & -int32(below(codes[s.at+half], s.limit))
				s.length = half
				left |= half
			}
		}
	}
}

// below returns 1 if a < b, and otherwise 0.
func below(a, b int64) int {
	if a < b {
		return 1
	}
	return 0
}
