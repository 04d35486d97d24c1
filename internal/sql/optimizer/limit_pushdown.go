package optimizer

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// pushLimits drops rows before they are computed, joined or united.
func pushLimits(p *plan.Plan) {
	p.Rewrite(func(n plan.Node) plan.Node {
		if limit, ok := n.(*plan.Limit); ok {
			return pushLimit(limit)
		}
		return n
	})
}

func pushLimit(n *plan.Limit) plan.Node {
	if n.Count == 0 {
		return plan.NoRows(n)
	}
	bound := func(input *plan.Node) {
		if n.End() != plan.Unlimited {
			*input = pushLimit(&plan.Limit{Input: *input, Count: n.End()})
		}
	}
	switch input := n.Input.(type) {
	case *plan.Compute:
		n.Input = input.Input
		input.Input = pushLimit(n)
		return input
	case *plan.Limit:
		if input.Count != plan.Unlimited {
			n.Count = min(n.Count, max(input.Count-n.Offset, 0))
		}
		n.Input, n.Offset = input.Input, plan.AddCounts(n.Offset, input.Offset)
		return pushLimit(n)
	case *plan.Union:
		for _, branch := range input.Inputs() {
			bound(branch)
		}
	case *plan.Join:
		// Each row of the outer side yields at least one.
		switch input.Kind {
		case pb.Join_LEFT:
			bound(&input.Left)
		case pb.Join_RIGHT:
			bound(&input.Right)
		}
	}
	return n
}
