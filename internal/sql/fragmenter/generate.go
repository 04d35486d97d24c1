package fragmenter

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// generate makes s, which has the columns that n reads, yield those of its own that are needed and then those of n.
func generate(s *stream, n *plan.Generate, needed plan.ColumnSet) {
	kept := s.among(needed)
	op := &pb.Generate{
		Function: n.Call.Function, Keep: s.positions(kept), Outer: n.Outer,
		Line: uint32(n.Call.Pos.Line), Character: uint32(n.Call.Pos.Column),
	}
	for _, arg := range n.Call.Args {
		op.Columns = append(op.Columns, s.position(arg.Column))
	}
	s.add(&pb.Operator{Op: &pb.Operator_Generate{Generate: op}})
	s.columns = slices.Concat(kept, n.Columns)
}
