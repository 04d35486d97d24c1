package fragmenter

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// expand makes s, which has the columns that n reads, yield the given columns of its own and of n.
func (f *fragmenter) expand(s *stream, n *plan.Expand, columns []plan.ColumnID) {
	op := &pb.Expand{Projections: make([]*pb.Project, len(n.Rows))}
	for i := range n.Rows {
		op.Projections[i] = &pb.Project{Exprs: make([]*pb.Expr, len(columns))}
	}
	for j, id := range columns {
		added := slices.Index(n.Columns, id)
		var kept *pb.Expr
		if added < 0 {
			kept = s.expr(f.plan.Ref(id))
		}
		for i, row := range n.Rows {
			if op.Projections[i].Exprs[j] = kept; added >= 0 {
				op.Projections[i].Exprs[j] = s.expr(row[added])
			}
		}
	}
	s.add(&pb.Operator{Op: &pb.Operator_Expand{Expand: op}})
	s.columns = columns
}
