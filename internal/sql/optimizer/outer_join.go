package optimizer

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// narrowOuterJoins stops the joins at the top of n from making the padded rows that the conditions would drop.
func (s *pusher) narrowOuterJoins(n plan.Node, conditions []*plan.Expr) {
	if !s.narrowsOuterJoins || len(conditions) == 0 || !s.spend(len(conditions)) {
		return
	}
	switch n := n.(type) {
	case *plan.Filter, *plan.Compute:
		s.narrowOuterJoins(*n.Inputs()[0], conditions)
	case *plan.Join:
		narrowOuterJoin(n, conditions)
		s.narrowOuterJoins(n.Left, conditions)
		s.narrowOuterJoins(n.Right, conditions)
	}
}

func narrowOuterJoin(n *plan.Join, above []*plan.Expr) {
	if n.Kind != pb.Join_LEFT && !n.PadsLeft() {
		return
	}
	pads := func(side plan.Node) bool {
		columns := plan.Output(side)
		return !slices.ContainsFunc(above, func(c *plan.Expr) bool { return c.RejectsNulls(columns) })
	}
	switch padsLeft, padsRight := n.PadsLeft() && pads(n.Left), n.PadsRight() && pads(n.Right); {
	case padsLeft && padsRight:
	case padsLeft:
		n.Kind = pb.Join_RIGHT
	case padsRight:
		n.Kind = pb.Join_LEFT
	default:
		n.Kind = pb.Join_INNER
	}
}
