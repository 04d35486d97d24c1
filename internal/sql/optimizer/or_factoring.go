package optimizer

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
)

// factorDisjunctions turns the condition (a AND b) OR (a AND c) into a and b OR c, so that a can sink or become a join key.
func factorDisjunctions(p *plan.Plan) {
	p.Rewrite(func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Filter:
			n.Conditions = factorAll(n.Conditions)
		case *plan.Join:
			n.Conditions = factorAll(n.Conditions)
		}
		return n
	})
}

func factorAll(conditions []*plan.Expr) []*plan.Expr {
	factored := make([]*plan.Expr, 0, len(conditions))
	for _, c := range conditions {
		if c.Function == "OR" {
			factored = append(factored, factor(c)...)
		} else {
			factored = append(factored, c)
		}
	}
	return factored
}

func factor(or *plan.Expr) []*plan.Expr {
	common := slices.DeleteFunc(plan.Conjuncts(nil, or.Args[0]), func(c *plan.Expr) bool { return c.Volatile() || c.NeedsGuards() })
	for _, branch := range or.Args[1:] {
		terms := plan.Conjuncts(nil, branch)
		common = slices.DeleteFunc(common, func(c *plan.Expr) bool { return !slices.ContainsFunc(terms, c.Equal) })
		if len(common) == 0 {
			return []*plan.Expr{or}
		}
	}
	branches := make([]*plan.Expr, len(or.Args))
	for i, branch := range or.Args {
		rest := slices.DeleteFunc(plan.Conjuncts(nil, branch), func(c *plan.Expr) bool { return slices.ContainsFunc(common, c.Equal) })
		if len(rest) == 0 {
			return common
		}
		branches[i] = plan.And(rest)
	}
	return append(common, plan.Predicate("OR", or.Pos, branches...))
}
