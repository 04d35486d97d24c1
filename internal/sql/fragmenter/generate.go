package fragmenter

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/sql/plan"
)

// generate makes s, which has the columns that n reads, yield those of its own that are needed and then those of n.
func generate(s *stream, n *plan.Generate, needed plan.ColumnSet) {
	kept := s.among(needed)
	op := &pb.Generate{
		Function: n.Call.Function, Keep: s.positions(kept), Outer: n.Outer,
		Columns: xslices.Map(n.Call.Args, func(arg *plan.Expr) uint32 { return s.position(arg.Column) }),
		Line:    uint32(n.Call.Pos.Line), Character: uint32(n.Call.Pos.Column),
	}
	s.add(&pb.Operator{Op: &pb.Operator_Generate{Generate: op}})
	s.columns = slices.Concat(kept, n.Columns)
}
