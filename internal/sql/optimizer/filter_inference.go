package optimizer

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
)

// These bound the conditions that are copied: their number in a plan, and the size of each.
const (
	maxInferred     = 128
	maxInferredSize = 1000
)

// inferFilters copies comparisons with constants across join keys: a.x = b.y AND a.x < 5 gives b.y < 5.
func inferFilters(p *plan.Plan) {
	pusher, budget := newPusher(p), maxInferred
	plan.EachIn(p, func(join *plan.Join) {
		if budget <= 0 {
			return
		}
		for _, s := range reducibleSides(join) {
			inferred := comparisons(s.other, s.match.Column, s.column, s.nullsEqual)
			if len(inferred) == 0 {
				continue
			}
			known := comparisons(*s.side, s.column.Column, s.column, true)
			inferred = slices.DeleteFunc(inferred, func(c *plan.Expr) bool { return slices.ContainsFunc(known, c.Equal) })
			if len(inferred) > 0 && budget > 0 {
				budget -= len(inferred)
				*s.side = pusher.push(*s.side, inferred)
			}
		}
	})
}

// comparisons returns some that the values of a column of n have passed, restated of subject.
func comparisons(n plan.Node, id plan.ColumnID, subject *plan.Expr, withNulls bool) (found []*plan.Expr) {
	const most = 8
	t := trace{withNulls: withNulls, visit: func(n plan.Node, id plan.ColumnID) {
		var conditions []*plan.Expr
		switch n := n.(type) {
		case *plan.Scan:
			conditions = n.Conditions
		case *plan.Filter:
			conditions = n.Conditions
		}
		for _, c := range conditions {
			if len(found) == most || c.Size() > maxInferredSize || c.NeedsGuards() || c.ComparedColumn() != id {
				continue
			}
			if c = c.Substitute(func(plan.ColumnID) *plan.Expr { return subject }); !slices.ContainsFunc(found, c.Equal) {
				found = append(found, c)
			}
		}
	}}
	t.follow(n, id)
	return found
}
