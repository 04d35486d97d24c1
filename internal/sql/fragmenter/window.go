package fragmenter

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/sql/plan"
)

// windows plans n together with the windows directly beneath it, so that they can share shuffles and sorts.
func (f *fragmenter) windows(n *plan.Window, needed plan.ColumnSet) *stream {
	// carried[i] is what chain[i] and everything above it reads.
	var chain []*plan.Window
	var carried []plan.ColumnSet
	for w, ok := n, true; ok; w, ok = w.Input.(*plan.Window) {
		needed = needed.Clone()
		w.AddReferences(&needed)
		chain, carried = append(chain, w), append(carried, needed)
	}
	slices.Reverse(chain)
	slices.Reverse(carried)
	s, rows := f.node(chain[0].Input, needed), f.estimator.Rows(chain[0].Input)
	// order is that of the rows of each task.
	var order []plan.SortKey
	for i, w := range chain {
		f.narrow(s, carried[i])
		if keys := sharedPartition(chain[i:]); len(keys) > 0 && (i == 0 || s.tasks() > 1) {
			if next := f.colocate(s, rows, w.PartitionBy, keys); next != s {
				s, order = next, nil
			}
		}
		if !serves(order, w) {
			order = windowOrder(w)
			addSort(s, order)
		}
		if len(w.PartitionBy) == 0 {
			order = w.OrderBy
			s = f.merge(s, order)
		}
		addWindow(s, w)
	}
	return s
}

// sharedPartition returns the keys to hash for the first window: the fewest that also serve the windows that follow it.
func sharedPartition(chain []*plan.Window) []plan.ColumnID {
	keys := chain[0].PartitionBy
	for _, next := range chain[1:] {
		switch own := plan.SetOf(next.PartitionBy...); {
		case plan.SetOf(keys...).SubsetOf(own):
		case !own.Empty() && own.SubsetOf(plan.SetOf(keys...)):
			keys = next.PartitionBy
		default:
			return keys
		}
	}
	return keys
}

func windowOrder(w *plan.Window) []plan.SortKey {
	partition := xslices.Map(w.PartitionBy, func(id plan.ColumnID) plan.SortKey { return plan.SortKey{Column: id} })
	return append(partition, w.OrderBy...)
}

// serves reports whether rows in that order have each partition of w together, and in its order.
func serves(order []plan.SortKey, w *plan.Window) bool {
	keys := len(w.PartitionBy)
	if len(order) < keys+len(w.OrderBy) {
		return false
	}
	var leading plan.ColumnSet
	for _, key := range order[:keys] {
		leading.Add(key.Column)
	}
	own := plan.SetOf(w.PartitionBy...)
	return own.SubsetOf(leading) && leading.SubsetOf(own) && slices.Equal(order[keys:keys+len(w.OrderBy)], w.OrderBy)
}

func addWindow(s *stream, w *plan.Window) {
	op := &pb.Window{PartitionBy: s.positions(w.PartitionBy), OrderBy: sortKeys(s, w.OrderBy)}
	columns := slices.Clone(s.columns)
	for _, call := range w.Calls {
		c := &pb.WindowCall{
			Function: call.Signature.Name, Columns: s.positions(call.Args), Filter: s.optional(call.Filter), IgnoreNulls: call.IgnoreNulls,
		}
		if call.Start.Kind != plan.Unbounded || call.End.Kind != plan.Unbounded {
			c.Frame = &pb.WindowFrame{Start: frameBound(s, call.Start), End: frameBound(s, call.End)}
		}
		op.Calls, columns = append(op.Calls, c), append(columns, call.Column)
	}
	s.add(&pb.Operator{Op: &pb.Operator_Window{Window: op}})
	s.columns = columns
}

func frameBound(s *stream, b plan.FrameBound) *pb.FrameBound {
	switch b.Kind {
	case plan.RowsBound:
		return &pb.FrameBound{Bound: &pb.FrameBound_Rows{Rows: b.Rows}}
	case plan.PeersBound:
		return &pb.FrameBound{Bound: &pb.FrameBound_Peers{Peers: true}}
	case plan.ValueBound:
		return &pb.FrameBound{Bound: &pb.FrameBound_ValueColumn{ValueColumn: s.position(b.Value)}}
	default:
		return nil
	}
}
