package optimizer

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
)

// filterShared keeps a shared subplan from making the rows that none of its consumers wants.
func filterShared(p *plan.Plan) {
	if len(p.Shared) == 0 {
		return
	}
	wanted := map[*plan.Shared][]*plan.Expr{}
	collect := func(n plan.Node) bool {
		var conditions []*plan.Expr
		if filter, ok := n.(*plan.Filter); ok {
			n, conditions = filter.Input, filter.Conditions
		}
		reuse, ok := n.(*plan.Reuse)
		if !ok {
			return true
		}
		conditions = slices.DeleteFunc(slices.Clone(conditions), func(c *plan.Expr) bool { return !movable(c) || c.Size() > maxInferredSize })
		wanted[reuse.Shared] = append(wanted[reuse.Shared], plan.And(conditions).Substitute(p.Renaming(reuse.Columns, reuse.From)))
		return false
	}
	plan.Walk(p.Root, collect)
	pusher := newPusher(p)
	for _, s := range slices.Backward(p.Shared) {
		if branches := wanted[s]; len(branches) > 0 && !slices.ContainsFunc(branches, func(c *plan.Expr) bool { return c.IsBool(true) }) {
			s.Root = pusher.push(s.Root, factorAll(plan.Conjuncts(nil, or(branches[0], distinctExprs(branches)))))
		}
		plan.Walk(s.Root, collect)
	}
}
