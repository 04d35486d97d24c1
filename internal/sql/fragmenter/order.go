package fragmenter

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/sql/plan"
)

// sort orders the rows of every task, and merges them into one.
func (f *fragmenter) sort(n *plan.Sort, needed plan.ColumnSet) *stream {
	s := f.node(n.Input, needed)
	f.narrow(s, needed)
	op := &pb.Sort{Keys: sortKeys(s, n.Keys)}
	if n.Limit != plan.Unlimited {
		op.Limit = new(uint64(n.Limit))
	}
	s.add(&pb.Operator{Op: &pb.Operator_Sort{Sort: op}})
	addLimit(s, 0, n.Limit)
	if s.tasks() > 1 {
		s = f.merge(s, n.Keys)
		addLimit(s, 0, n.Limit)
	}
	return s
}

// addSort orders the rows of each task, if there are keys.
func addSort(s *stream, keys []plan.SortKey) {
	if len(keys) > 0 {
		s.add(&pb.Operator{Op: &pb.Operator_Sort{Sort: &pb.Sort{Keys: sortKeys(s, keys)}}})
	}
}

// merge brings the rows of s into one task, keeping the order that each task has by the keys, if any.
func (f *fragmenter) merge(s *stream, keys []plan.SortKey) *stream {
	if s.tasks() == 1 || len(keys) == 0 {
		return f.gather(s)
	}
	return f.exchange(s, 1, &pb.Edge{Distribution: pb.Edge_MERGE, MergeKeys: sortKeys(s, keys)})
}

func sortKeys(s *stream, keys []plan.SortKey) []*pb.SortKey {
	return xslices.Map(keys, func(key plan.SortKey) *pb.SortKey {
		return &pb.SortKey{Column: s.position(key.Column), Descending: key.Descending, NullsLast: key.NullsLast}
	})
}

// limit cuts the rows of every task short, and counts them in one.
func (f *fragmenter) limit(n *plan.Limit, needed plan.ColumnSet) *stream {
	s := f.node(n.Input, needed)
	if s.tasks() > 1 {
		addLimit(s, 0, n.End())
		f.narrow(s, needed)
		s = f.gather(s)
	}
	addLimit(s, n.Offset, n.Count)
	return s
}

func addLimit(s *stream, offset, count int64) {
	if offset == 0 && count == plan.Unlimited {
		return
	}
	// The limit of a Top-N needs no second operator for the offset above it.
	if last := s.last().GetLimit(); last != nil && last.GetOffset() == 0 && count != plan.Unlimited && last.GetCount() >= uint64(offset)+uint64(count) {
		last.Offset, last.Count = uint64(offset), new(uint64(count))
		return
	}
	op := &pb.Limit{Offset: uint64(offset)}
	if count != plan.Unlimited {
		op.Count = new(uint64(count))
	}
	s.add(&pb.Operator{Op: &pb.Operator_Limit{Limit: op}})
}
