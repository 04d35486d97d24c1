package optimizer

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
)

// maxTraced bounds the nodes that one trace looks at.
const maxTraced = 200

// trace finds the places below a node that hold every value that one of its columns has.
type trace struct {
	// withNulls says that NULL counts as a value, so that the trace must stop where a join pads the column.
	withNulls bool
	// visit is called with each such column, and a node that yields it.
	visit func(plan.Node, plan.ColumnID)
	steps int
}

// follow reports whether n yields the column.
func (t *trace) follow(n plan.Node, id plan.ColumnID) bool {
	if t.steps++; t.steps > maxTraced || !plan.Output(n).Has(id) {
		return false
	}
	t.visit(n, id)
	switch n := n.(type) {
	case *plan.Filter, *plan.Compute, *plan.Aggregate, *plan.Sort, *plan.Limit, *plan.Window, *plan.Expand, *plan.Generate:
		t.follow(*n.Inputs()[0], id)
	case *plan.Reuse:
		t.follow(n.Shared.Root, n.From[slices.Index(n.Columns, id)])
	case *plan.Join:
		t.followJoin(n, id)
	}
	return true
}

func (t *trace) followJoin(n *plan.Join, id plan.ColumnID) {
	var other plan.Node
	switch {
	case (!t.withNulls || !n.PadsLeft()) && t.follow(n.Left, id):
		if !n.KeepsLeft() {
			other = n.Right
		}
	case (!t.withNulls || !n.PadsRight()) && t.follow(n.Right, id):
		if !n.KeepsRight() {
			other = n.Left
		}
	}
	if other == nil {
		return
	}
	for _, c := range n.Conditions {
		if partner := c.EquatedWith(id); partner != 0 {
			t.follow(other, partner)
		}
	}
}

// reducibleSide is a key of a join, seen from a side whose rows are of no use without a match.
type reducibleSide struct {
	side          *plan.Node
	other         plan.Node
	column, match *plan.Expr
	nullsEqual    bool
}

// reducibleSides returns one for each such side and each key that equates two columns.
func reducibleSides(n *plan.Join) (sides []reducibleSide) {
	keys, _ := n.Keys()
	for _, key := range keys {
		if !key.Left.IsColumn() || !key.Right.IsColumn() {
			continue
		}
		if !n.KeepsLeft() {
			sides = append(sides, reducibleSide{&n.Left, n.Right, key.Left, key.Right, key.NullsEqual})
		}
		if !n.KeepsRight() {
			sides = append(sides, reducibleSide{&n.Right, n.Left, key.Right, key.Left, key.NullsEqual})
		}
	}
	return sides
}
