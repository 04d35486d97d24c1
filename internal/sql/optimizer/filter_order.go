package optimizer

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
)

// orderFilters makes a scan apply its cheap conditions first, so that the others see fewer rows.
// Only conditions that cannot fail move ahead, so none loses a guard.
func orderFilters(p *plan.Plan) {
	plan.EachIn(p, func(scan *plan.Scan) {
		slices.SortStableFunc(scan.Conditions, func(a, b *plan.Expr) int { return costClass(a) - costClass(b) })
	})
}

// costClass is 0 for a plain comparison of fixed-width values, 1 for one of text, and 2 for all else.
func costClass(c *plan.Expr) int {
	plain := slices.Contains([]string{"=", "<>", "<", "<=", ">", ">=", "IN", "BETWEEN", "IS NULL", "IS NOT NULL"}, c.Function)
	switch {
	case !plain || slices.ContainsFunc(c.Args, func(arg *plan.Expr) bool { return arg.Function != "" }):
		return 2
	case c.Args[0].Type.Kind.IsText():
		return 1
	default:
		return 0
	}
}
