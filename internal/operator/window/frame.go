package window

import (
	"sort"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/vector"
)

// framer finds the frame of each row.
type framer struct {
	start, end *pb.FrameBound
	order      []*pb.SortKey
	frames     []span
}

func newFramer(spec *pb.Window, frame *pb.WindowFrame) *framer {
	return &framer{start: frame.GetStart(), end: frame.GetEnd(), order: spec.GetOrderBy()}
}

// find returns the rows' frames, which are valid until the next call. A frame may be empty.
func (f *framer) find(s *stretch, at *places) []span {
	f.frames = f.frames[:0]
	for i := range at.of {
		from := f.position(s, &at.of[i], f.start, 0)
		f.frames = append(f.frames, span{from, max(from, f.position(s, &at.of[i], f.end, 1))})
	}
	return f.frames
}

// position returns the first row that a bound names if past is 0, and the row after the last if it is 1.
func (f *framer) position(s *stretch, p *place, bound *pb.FrameBound, past int32) int32 {
	within := p.partition
	switch bound := bound.GetBound().(type) {
	case *pb.FrameBound_Rows:
		const beyondAnyPartition = 1 << 32
		row := int64(p.row+past) + max(-beyondAnyPartition, min(bound.Rows, beyondAnyPartition))
		return int32(max(int64(within.from), min(row, int64(within.to))))
	case *pb.FrameBound_ValueColumn:
		if value := s.columns[bound.ValueColumn]; !value.IsNull(int(p.row)) {
			return f.search(s.columns[f.order[0].GetColumn()], value, p, past)
		}
		within = p.peers
	case *pb.FrameBound_Peers:
		within = p.peers
	}
	return within.from + past*within.len()
}

func (f *framer) search(key, value *vector.Vector, p *place, past int32) int32 {
	order := f.order[0]
	return p.partition.from + int32(sort.Search(int(p.partition.len()), func(i int) bool {
		row := int(p.partition.from) + i
		if key.IsNull(row) {
			return order.GetNullsLast()
		}
		comparison := vector.Compare(key, row, value, int(p.row))
		if order.GetDescending() {
			comparison = -comparison
		}
		return comparison >= int(past)
	}))
}
