package optimizer

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/cardinality"
	"github.com/flottdb/flott/internal/sql/plan"
)

// The costs of handling a row, where looking it up in a small hash table is 1.
const (
	buildCost   = 5
	shuffleCost = 1
	// missCost is added to a look-up as the table grows towards cachedRows and no longer fits the processor's cache.
	missCost   = 2
	cachedRows = 500_000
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
		if _, mirror := cheaperSide(join, estimator.Rows(join.Left), estimator.Rows(join.Right), estimator.Rows(join)); mirror {
			return mirrored
		}
		return join
	})
}

// cheaperSide returns the cost of a kind of join of so many rows, and whether that is with its sides exchanged.
func cheaperSide(join *plan.Join, left, right, output float64) (cost float64, mirror bool) {
	if join.Kind == pb.Join_INNER {
		// A filter of the build side's keys stops the probe rows without a match short of the table.
		cost, mirrored := hashCost(min(left, output), right, true)+max(left-output, 0), hashCost(min(right, output), left, true)+max(right-output, 0)
		return min(cost, mirrored), mirrored < cost
	}
	cost = hashCost(left, right, join.Broadcastable())
	if join.Kind == pb.Join_MARK || join.Kind == pb.Join_SINGLE {
		return cost, false
	}
	mirrored := hashCost(right, left, join.YieldsRight() && !join.KeepsLeft() || !join.YieldsLeft())
	return min(cost, mirrored), mirrored < cost
}

func hashCost(probe, build float64, broadcastable bool) float64 {
	lookup := 1 + missCost*min(build/cachedRows, 1)
	if !broadcastable {
		lookup += shuffleCost
	}
	return build*buildCost + probe*lookup
}
