package fragmenter

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// aggregate runs in one phase if each group is already within one task, and otherwise in two around an exchange.
func (f *fragmenter) aggregate(n *plan.Aggregate) *stream {
	var needed plan.ColumnSet
	n.AddReferences(&needed)
	s := f.node(n.Input, needed)
	op := &pb.Aggregate{Keys: s.positions(n.Keys), Calls: make([]*pb.AggregateCall, len(n.Calls))}
	results := append(make([]plan.ColumnID, 0, len(n.Keys)+len(n.Calls)), n.Keys...)
	for i, call := range n.Calls {
		op.Calls[i] = &pb.AggregateCall{Function: call.Signature.Name, ArgTypes: f.types(call.Args), Columns: s.positions(call.Args)}
		if call.Filter != 0 {
			op.Calls[i].Filter = new(s.position(call.Filter))
		}
		results = append(results, call.Column)
	}
	s.add(&pb.Operator{Op: &pb.Operator_Aggregate{Aggregate: op}})
	if s.tasks() > 1 && s.partitioning.within(n.Keys) == nil {
		op.Phase = pb.Aggregate_PARTIAL
		s = f.mergeStates(n, s)
	}
	s.columns = results
	return s
}

// mergeStates adds the final phase to a stream that ends in the partial one.
func (f *fragmenter) mergeStates(n *plan.Aggregate, s *stream) *stream {
	s.columns = slices.Clone(n.Keys)
	final := &pb.Aggregate{Phase: pb.Aggregate_FINAL, Keys: s.positions(n.Keys)}
	for _, call := range n.Calls {
		merge := &pb.AggregateCall{Function: call.Signature.Name, ArgTypes: f.types(call.Args)}
		for _, state := range call.Signature.State {
			merge.Columns = append(merge.Columns, uint32(len(s.columns)))
			s.columns = append(s.columns, f.plan.NewColumn("", state))
		}
		final.Calls = append(final.Calls, merge)
	}
	if len(n.Keys) == 0 {
		s = f.gather(s)
	} else {
		// Every task may send every group.
		s = f.shuffle(s, f.tasksFor(f.estimator.Rows(n)*float64(s.tasks())), n.Keys)
	}
	s.add(&pb.Operator{Op: &pb.Operator_Aggregate{Aggregate: final}})
	return s
}
