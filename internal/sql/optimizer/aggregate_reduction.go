package optimizer

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/cardinality"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

const (
	// leastReduced is the input below which an aggregate is too cheap to be worth another scan.
	leastReduced = 50_000
	// groupCost is that of aggregating a row, in the units of buildCost.
	groupCost = 4
	// maxReductions bounds the scans that are added to a plan.
	maxReductions = 16
)

// reduceAggregates keeps an aggregate from making the groups that a join above it will drop. If the other side's key
// comes from a scan that yields few of the keys, a copy of that scan is semi-joined to the aggregate's input.
func reduceAggregates(p *plan.Plan) {
	var estimator cardinality.Estimator
	budget := maxReductions
	plan.EachIn(p, func(join *plan.Join) {
		for _, s := range reducibleSides(join) {
			if aggregate := groupedBy(*s.side, s.column.Column); aggregate != nil && budget > 0 && reduce(p, &estimator, aggregate, s) {
				estimator = cardinality.Estimator{}
				budget--
			}
		}
	})
}

// groupedBy returns the aggregate under n that has the key, if dropping one of its groups only drops
// the rows of n that have that value.
func groupedBy(n plan.Node, key plan.ColumnID) *plan.Aggregate {
	switch n := n.(type) {
	case *plan.Aggregate:
		if slices.Contains(n.Keys, key) {
			return n
		}
	case *plan.Filter, *plan.Compute:
		return groupedBy(*n.Inputs()[0], key)
	case *plan.Join:
		if n.Kind == pb.Join_INNER {
			if found := groupedBy(n.Left, key); found != nil {
				return found
			}
			return groupedBy(n.Right, key)
		}
	}
	return nil
}

func reduce(p *plan.Plan, estimator *cardinality.Estimator, aggregate *plan.Aggregate, s reducibleSide) bool {
	rows := estimator.Rows(aggregate.Input)
	if rows < leastReduced {
		return false
	}
	equal := "="
	if s.nullsEqual {
		equal = "IS NOT DISTINCT FROM"
	}
	var best *plan.Join
	least := rows * groupCost
	t := trace{withNulls: s.nullsEqual, visit: func(n plan.Node, id plan.ColumnID) {
		scan, ok := n.(*plan.Scan)
		if !ok || slices.ContainsFunc(scan.Conditions, (*plan.Expr).Volatile) || plan.Output(aggregate.Input).Has(id) {
			return
		}
		semi := &plan.Join{Kind: pb.Join_SEMI, Left: aggregate.Input, Right: scan}
		semi.Conditions = []*plan.Expr{plan.Predicate(equal, syntax.Pos{}, s.column, p.Ref(id))}
		cost := float64(scan.Stats.Rows) + hashCost(rows, estimator.Rows(scan), true) + estimator.Rows(semi)*groupCost
		if cost < least {
			best, least = semi, cost
		}
	}}
	if t.follow(s.other, s.match.Column); best == nil {
		return false
	}
	copyRight(p, best)
	aggregate.Input = best
	return true
}
