package subquery

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// lifter takes out of the filters, computed columns and joins at the top of a subquery what has to be evaluated
// for a pair of an outer row and an inner row: what reads an outer column, and what may fail and stood behind that.
type lifter struct {
	*correlation
	conditions  []*plan.Expr
	assignments []plan.Assignment
}

func (l *lifter) definition(id plan.ColumnID) *plan.Expr {
	return (&plan.Compute{Assignments: l.assignments}).Definition(id)
}

// node returns what is left of n. It stops at a node that would have to give up a pinned column.
func (l *lifter) node(n plan.Node, pinned plan.ColumnSet) plan.Node {
	if !l.dependent[n] {
		return n
	}
	pinned = pinned.Clone()
	switch n := n.(type) {
	case *plan.Sort:
		return l.node(n.Input, pinned)
	case *plan.Filter:
		if l.pin(n.Conditions, &pinned) {
			input := l.node(n.Input, pinned)
			return plan.Filtered(input, l.take(n.Conditions))
		}
	case *plan.Compute:
		return l.compute(n, pinned)
	case *plan.Join:
		if _, lateral := n.Right.(*plan.Lateral); n.Kind == pb.Join_INNER && !lateral && l.pin(n.Conditions, &pinned) {
			n.Left, n.Right = l.node(n.Left, pinned), l.node(n.Right, pinned)
			n.Conditions = l.take(n.Conditions)
		}
	}
	return n
}

func (l *lifter) needsPair(e *plan.Expr) bool {
	return l.has(e, mayFail) || e.Columns().Intersects(l.outer)
}

// pin adds the columns of the conditions that have to stay, and reports whether the others can go without them.
func (l *lifter) pin(conditions []*plan.Expr, pinned *plan.ColumnSet) bool {
	for _, c := range conditions {
		if l.has(c, volatile) || l.In(c) && l.needsPair(c) {
			return false
		}
		if l.In(c) {
			c.AddColumns(pinned)
		}
	}
	return true
}

// take lifts conditions, and returns those that stay.
func (l *lifter) take(conditions []*plan.Expr) (kept []*plan.Expr) {
	for _, c := range conditions {
		lifted := c.Substitute(l.definition)
		if lifted != c || c.Columns().Intersects(l.outer) || c.NeedsGuards() && len(l.conditions) > 0 && !mayJoin(c) {
			l.conditions = append(l.conditions, lifted)
		} else {
			kept = append(kept, c)
		}
	}
	return kept
}

func (l *lifter) compute(n *plan.Compute, pinned plan.ColumnSet) plan.Node {
	if slices.ContainsFunc(n.Assignments, func(a plan.Assignment) bool {
		return l.has(a.Expr, volatile) || l.needsPair(a.Expr) && (pinned.Has(a.Column) || l.In(a.Expr))
	}) {
		return n
	}
	// Definitions are not substituted into each other, which could double their size at every level.
	n.AddReferences(&pinned)
	input := l.node(n.Input, pinned)
	var kept []plan.Assignment
	for _, a := range n.Assignments {
		if l.needsPair(a.Expr) {
			l.assignments = append(l.assignments, a)
		} else {
			kept = append(kept, a)
		}
	}
	return plan.Computed(input, kept)
}
