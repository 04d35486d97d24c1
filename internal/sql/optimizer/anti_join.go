package optimizer

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// detectAntiJoin turns a left join into an anti join if a condition above it keeps only the padded rows.
// It returns the node that takes its place, with the right columns as NULLs, or else nil.
func detectAntiJoin(p *plan.Plan, n *plan.Join, above []*plan.Expr) plan.Node {
	if n.Kind != pb.Join_LEFT {
		return nil
	}
	right := plan.Output(n.Right)
	onlyPadded := func(c *plan.Expr) bool {
		return c.Function == "IS NULL" && c.Args[0].IsColumn() && right.Has(c.Args[0].Column) &&
			slices.ContainsFunc(n.Conditions, func(on *plan.Expr) bool { return on.RejectsNulls(c.Columns()) })
	}
	if !slices.ContainsFunc(above, onlyPadded) {
		return nil
	}
	var padding []plan.Assignment
	for id := range right.All() {
		padding = append(padding, plan.Assignment{Column: id, Expr: plan.Null(p.Type(id))})
	}
	// The padding takes over the right side's IDs.
	anti := &plan.Join{Kind: pb.Join_ANTI, Left: n.Left, Right: n.Right, Conditions: slices.Clone(n.Conditions)}
	copyRight(p, anti)
	return plan.Computed(anti, padding)
}

// copyRight gives a join a copy of its right side, with new columns.
func copyRight(p *plan.Plan, n *plan.Join) {
	copier := plan.Copier{Plan: p, Renamed: map[plan.ColumnID]plan.ColumnID{}}
	n.Right = copier.Node(n.Right)
	n.MapExprs(func(e *plan.Expr) *plan.Expr {
		return e.Substitute(func(id plan.ColumnID) *plan.Expr {
			if renamed, ok := copier.Renamed[id]; ok {
				return p.Ref(renamed)
			}
			return nil
		})
	})
}
