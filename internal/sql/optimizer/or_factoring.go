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

func factor(disjunction *plan.Expr) []*plan.Expr {
	common := distinctExprs(slices.DeleteFunc(plan.Conjuncts(nil, disjunction.Args[0]), func(c *plan.Expr) bool { return !movable(c) }))
	for _, branch := range disjunction.Args[1:] {
		inBranch := memberOf(plan.Conjuncts(nil, branch))
		if common = slices.DeleteFunc(common, func(c *plan.Expr) bool { return !inBranch(c) }); len(common) == 0 {
			return []*plan.Expr{disjunction}
		}
	}
	branches, isCommon := make([]*plan.Expr, len(disjunction.Args)), memberOf(common)
	for i, branch := range disjunction.Args {
		rest := slices.DeleteFunc(plan.Conjuncts(nil, branch), isCommon)
		if len(rest) == 0 {
			return common
		}
		branches[i] = plan.And(rest)
	}
	return append(common, or(disjunction, branches))
}

func memberOf(list []*plan.Expr) func(*plan.Expr) bool {
	var members plan.ExprMap[struct{}]
	for _, e := range list {
		members.Put(e, struct{}{})
	}
	return func(e *plan.Expr) bool {
		_, ok := members.Get(e)
		return ok
	}
}
