package optimizer

import "github.com/flottdb/flott/internal/sql/plan"

// limitSorts tells a sort under a limit how few rows it has to keep.
func limitSorts(p *plan.Plan) {
	p.Rewrite(func(n plan.Node) plan.Node {
		if limit, ok := n.(*plan.Limit); ok {
			if sort, ok := limit.Input.(*plan.Sort); ok {
				sort.Limit = min(sort.Limit, limit.End())
				if limit.Offset == 0 {
					return sort
				}
			}
		}
		return n
	})
}
