package optimizer

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
)

// removeSorts drops the sorts whose order nothing can see.
func removeSorts(p *plan.Plan) {
	p.RewriteRoots(func(root plan.Node) plan.Node { return unsort(root, true) })
}

func unsort(n plan.Node, seen bool) plan.Node {
	switch n := n.(type) {
	case *plan.Sort:
		if !seen && n.Limit == plan.Unlimited {
			return unsort(n.Input, false)
		}
		seen = false
	case *plan.Join, *plan.Union:
		seen = false
	case *plan.Aggregate:
		seen = slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return call.Signature.Ordered })
	case *plan.Window:
		seen = len(n.OrderBy) == 0
	case *plan.Filter, *plan.Compute, *plan.Expand, *plan.Generate:
	default:
		seen = true
	}
	for _, input := range n.Inputs() {
		*input = unsort(*input, seen)
	}
	return n
}
