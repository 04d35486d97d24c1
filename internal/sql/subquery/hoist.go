package subquery

import (
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
)

// maxHoistedTests bounds the parameters that hoistTests adds.
const maxHoistedTests = 8

// hoistKeys computes the outer side of each equality in the outer query, so that it can be a parameter itself.
func (c *correlation) hoistKeys(root plan.Node) {
	plan.Walk(root, func(n plan.Node) bool {
		if filter, ok := n.(*plan.Filter); ok && c.dependent[n] {
			inner := plan.Output(filter.Input)
			for i, condition := range filter.Conditions {
				if eq, ok := condition.EqualityBetween(c.outer, inner); ok && !eq.Left.IsColumn() && c.of(condition) == 0 {
					param := c.column(eq.Left, nil)
					c.outer.Add(param.Column)
					filter.Conditions[i] = plan.Predicate(condition.Function, condition.Pos, param, eq.Right)
				}
			}
		}
		return c.dependent[n]
	})
}

// hoistTests computes in the outer query the conditions that read only its columns. As a parameter, such a test has three
// values at most, where its columns may have one for each outer row, each of which would be joined with all inner rows.
func (c *correlation) hoistTests(root plan.Node) {
	var tested []plan.Node
	var elsewhere plan.ColumnSet
	count := 0
	plan.Walk(root, func(n plan.Node) bool {
		if !c.dependent[n] {
			return false
		}
		switch n.(type) {
		case *plan.Filter, *plan.Join:
			tested = append(tested, n)
			n.MapExprs(func(e *plan.Expr) *plan.Expr {
				c.mapTests(e, func(*plan.Expr) *plan.Expr { count++; return plan.Bool(true) }).AddColumns(&elsewhere)
				return e
			})
		default:
			n.AddReferences(&elsewhere)
		}
		return true
	})
	if count > maxHoistedTests {
		return
	}
	hoist := func(test *plan.Expr) *plan.Expr {
		if test.Columns().SubsetOf(elsewhere) {
			return test // its columns are parameters anyway
		}
		param := c.column(test, nil)
		c.outer.Add(param.Column)
		return param
	}
	for _, n := range tested {
		n.MapExprs(func(e *plan.Expr) *plan.Expr { return c.mapTests(e, hoist) })
	}
}

// mapTests replaces the largest conditions in e that read only outer columns and can be evaluated for any row.
func (c *correlation) mapTests(e *plan.Expr, replace func(*plan.Expr) *plan.Expr) *plan.Expr {
	if e.Type.Kind == types.Boolean && len(e.Args) > 0 && c.of(e) == 0 {
		if columns := e.Columns(); !columns.Intersects(c.outer) {
			return e
		} else if columns.SubsetOf(c.outer) {
			return replace(e)
		}
	}
	return e.MapArgs(func(arg *plan.Expr) *plan.Expr { return c.mapTests(arg, replace) })
}
