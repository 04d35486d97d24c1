package optimizer

import (
	"github.com/flottdb/flott/internal/sql/cardinality"
	"github.com/flottdb/flott/internal/sql/plan"
)

// chooseBuildSides puts the smaller input of each join in the hash table.
func chooseBuildSides(p *plan.Plan) {
	var estimator cardinality.Estimator
	p.Rewrite(func(n plan.Node) plan.Node {
		join, ok := n.(*plan.Join)
		if !ok {
			return n
		}
		mirrored := join.Mirrored()
		if mirrored == nil {
			return n
		}
		if keys, _ := join.Keys(); len(keys) == 0 && join.Broadcastable() != mirrored.Broadcastable() {
			// With nothing to hash by, only a broadcast lets several tasks share the work.
			if join.Broadcastable() {
				return join
			}
			return mirrored
		}
		if buildCost(&estimator, mirrored) < buildCost(&estimator, join) {
			return mirrored
		}
		return join
	})
}

func buildCost(estimator *cardinality.Estimator, join *plan.Join) float64 {
	// A join that cannot be broadcast has to shuffle its probe side too.
	const shufflePenalty = 2
	if !join.Broadcastable() {
		return shufflePenalty * estimator.Rows(join.Right)
	}
	return estimator.Rows(join.Right)
}
