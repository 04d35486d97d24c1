package optimizer

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// settleMark turns a mark join into a semi or anti join if a condition above it keeps only one value of the mark.
// It returns the node that takes its place, with the mark as a constant, or else nil.
func settleMark(n *plan.Join, above []*plan.Expr) plan.Node {
	if n.Kind != pb.Join_MARK {
		return nil
	}
	for _, value := range [...]bool{true, false} {
		if !slices.ContainsFunc(above, func(c *plan.Expr) bool { return demands(c, n.Mark, value) }) {
			continue
		}
		settled := &plan.Join{Kind: pb.Join_ANTI, Left: n.Left, Right: n.Right, Conditions: n.Conditions}
		if value {
			settled.Kind = pb.Join_SEMI
		}
		return &plan.Compute{Input: settled, Assignments: []plan.Assignment{{Column: n.Mark, Expr: plan.Bool(value)}}}
	}
	return nil
}

// demands reports whether c is TRUE just when the mark, which is never NULL, has the value.
func demands(c *plan.Expr, mark plan.ColumnID, value bool) bool {
	switch c.Function {
	case "NOT", "IS FALSE", "IS NOT TRUE":
		return demands(c.Args[0], mark, !value)
	case "IS TRUE", "IS NOT FALSE":
		return demands(c.Args[0], mark, value)
	default:
		return value && c.Column == mark
	}
}
