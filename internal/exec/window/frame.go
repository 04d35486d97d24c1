package window

import (
	"sort"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/vector"
)

// framer finds the frame of each row.
type framer struct {
	// bounds holds the start and the end, and found the row at which each was last found by value.
	bounds [2]*pb.FrameBound
	found  [2]int32
	// key is the position of the order's column among the stretch's values, if a bound is a value.
	key    int
	order  *pb.SortKey
	frames []span
	err    error
}

func newFramer(spec *pb.Window, frame *pb.WindowFrame, s *stretch) *framer {
	f := &framer{bounds: [2]*pb.FrameBound{frame.GetStart(), frame.GetEnd()}}
	for _, bound := range f.bounds {
		if _, ok := bound.GetBound().(*pb.FrameBound_ValueColumn); ok {
			f.order = spec.GetOrderBy()[0]
			f.key = s.need(f.order.GetColumn())
		}
	}
	return f
}

// find returns the rows' frames, which are valid until the next call. A frame may be empty.
func (f *framer) find(s *stretch, at *places) ([]span, error) {
	f.frames = f.frames[:0]
	for i := 0; i < len(at.of) && f.err == nil; i++ {
		from := f.position(s, at, i, 0)
		f.frames = append(f.frames, span{from, max(from, f.position(s, at, i, 1))})
	}
	return f.frames, f.err
}

// position returns the first row of row i's frame if past is 0, and the row after the last if it is 1.
func (f *framer) position(s *stretch, at *places, i int, past int32) int32 {
	p := &at.of[i]
	within := p.partition
	switch bound := f.bounds[past].GetBound().(type) {
	case *pb.FrameBound_Rows:
		const beyondAnyPartition = 1 << 32
		row := int64(p.row+past) + max(-beyondAnyPartition, min(bound.Rows, beyondAnyPartition))
		return int32(max(int64(within.from), min(row, int64(within.to))))
	case *pb.FrameBound_ValueColumn:
		if value := at.rows.Cols[bound.ValueColumn]; !value.IsNull(i) {
			f.found[past] = searchFrom(f.found[past], within, func(row int32) bool { return f.compare(s, row, value, i) >= int(past) })
			return f.found[past]
		}
		within = p.peers
	case *pb.FrameBound_Peers:
		within = p.peers
	}
	return within.from + past*within.len()
}

// compare tells whether a row of the stretch comes before, at or after row i of value.
func (f *framer) compare(s *stretch, row int32, value *vector.Vector, i int) int {
	page, err := s.values.Page(row)
	if err != nil {
		f.err = err
		return 0
	}
	key, at := page.Cols[f.key], int(row-page.First)
	switch {
	case key.IsNull(at) && f.order.GetNullsLast():
		return 1
	case key.IsNull(at):
		return -1
	case f.order.GetDescending():
		return -vector.Compare(key, at, value, i)
	}
	return vector.Compare(key, at, value, i)
}

// searchFrom returns the first row of a span that is reached, or its end. It looks outwards from a guess in doubling steps:
// a bound moves little from row to row, so the search seldom leaves a page.
func searchFrom(guess int32, within span, reached func(row int32) bool) int32 {
	from, to := int(within.from), int(within.to)
	at := min(max(int(guess), from), to-1)
	for step := 1; from <= at && at < to; step *= 2 {
		if reached(int32(at)) {
			to, at = at, at-step
		} else {
			from, at = at+1, at+step
		}
	}
	return int32(from + sort.Search(to-from, func(i int) bool { return reached(int32(from + i)) }))
}
