package subquery

import (
	"slices"

	"github.com/flottdb/flott/internal/compute/function"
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
	var lists []*[]*plan.Expr
	var elsewhere plan.ColumnSet
	plan.Walk(root, func(n plan.Node) bool {
		if !c.dependent[n] {
			return false
		}
		switch n := n.(type) {
		case *plan.Filter:
			lists = append(lists, &n.Conditions)
		case *plan.Join:
			lists = append(lists, &n.Conditions)
		default:
			n.AddReferences(&elsewhere)
		}
		return true
	})
	count := 0
	for _, list := range lists {
		// The tests at the top of a list become one.
		if slices.ContainsFunc(*list, c.isTest) {
			count++
		}
		for _, e := range slices.DeleteFunc(slices.Clone(*list), c.isTest) {
			c.mapTests(e, func(*plan.Expr) *plan.Expr { count++; return plan.Bool(true) }).AddColumns(&elsewhere)
		}
	}
	if count > maxHoistedTests {
		return
	}
	hoist := func(test *plan.Expr, unguarded bool) *plan.Expr {
		// Nothing is gained if its columns are parameters anyway.
		if test.Columns().SubsetOf(elsewhere) || !unguarded && mayOverflow(test) {
			return test
		}
		param := c.column(test, nil)
		c.outer.Add(param.Column)
		return param
	}
	for _, list := range lists {
		if first := slices.IndexFunc(*list, c.isTest); first >= 0 {
			tests := slices.DeleteFunc(slices.Clone(*list), func(e *plan.Expr) bool { return !c.isTest(e) })
			// As the condition of a CASE, each term sees only the rows for which those before it are TRUE.
			all := predicate("CASE", plan.And(tests), plan.Bool(true), plan.Bool(false))
			if param := hoist(all, count == 1); param != all {
				*list = slices.Insert(slices.DeleteFunc(slices.Clone(*list), c.isTest), first, param)
			}
		}
		for i, e := range *list {
			if !c.isTest(e) {
				(*list)[i] = c.mapTests(e, func(test *plan.Expr) *plan.Expr { return hoist(test, false) })
			}
		}
	}
}

// isTest reports whether e is a condition that reads only outer columns, and needs no guard.
func (c *correlation) isTest(e *plan.Expr) bool {
	if e.Type.Kind != types.Boolean || len(e.Args) == 0 || c.of(e) != 0 {
		return false
	}
	columns := e.Columns()
	return !columns.Empty() && columns.SubsetOf(c.outer)
}

// mapTests replaces the largest tests in e.
func (c *correlation) mapTests(e *plan.Expr, replace func(*plan.Expr) *plan.Expr) *plan.Expr {
	if c.isTest(e) {
		return replace(e)
	}
	return e.MapArgs(func(arg *plan.Expr) *plan.Expr { return c.mapTests(arg, replace) })
}

// mayOverflow reports whether an expression that needs no guard can fail all the same.
func mayOverflow(e *plan.Expr) bool {
	switch e.Function {
	case "", "CAST", "TRY_CAST", "%", "LIKE", "ILIKE":
	default:
		if function.Describe(e.Function).MayFail {
			return true
		}
	}
	return slices.ContainsFunc(e.Args, mayOverflow)
}
