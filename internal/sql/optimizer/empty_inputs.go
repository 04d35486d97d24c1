package optimizer

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// pruneEmptyInputs removes the work that is done on, or joined with, no rows.
func pruneEmptyInputs(p *plan.Plan) {
	p.Rewrite(func(n plan.Node) plan.Node {
		empty := false
		switch n := n.(type) {
		case *plan.Filter, *plan.Compute, *plan.Sort, *plan.Limit, *plan.Window, *plan.Expand, *plan.Generate:
			empty = isEmpty(*n.Inputs()[0])
		case *plan.Aggregate:
			empty = len(n.Keys) > 0 && isEmpty(n.Input)
		case *plan.Reuse:
			empty = isEmpty(n.Shared.Root)
		case *plan.Union:
			n.Branches = slices.DeleteFunc(n.Branches, func(b plan.Branch) bool { return isEmpty(b.Input) })
			empty = len(n.Branches) == 0
		case *plan.Join:
			return pruneJoin(p, n)
		}
		if empty {
			return plan.NoRows(n)
		}
		return n
	})
}

func isEmpty(n plan.Node) bool {
	values, ok := n.(*plan.Values)
	return ok && len(values.Rows) == 0
}

// pruneJoin replaces a join in which nothing can match by the side whose unmatched rows it yields.
func pruneJoin(p *plan.Plan, n *plan.Join) plan.Node {
	if !isEmpty(n.Left) && !isEmpty(n.Right) {
		return n
	}
	kept := n.Left
	switch {
	case n.KeepsLeft() && !isEmpty(n.Left):
	case n.KeepsRight() && !isEmpty(n.Right):
		kept = n.Right
	default:
		return plan.NoRows(n)
	}
	var padding []plan.Assignment
	own := plan.Output(kept)
	for id := range plan.Output(n).All() {
		switch {
		case own.Has(id):
		case n.Kind == pb.Join_MARK:
			padding = append(padding, plan.Assignment{Column: id, Expr: plan.Bool(false)})
		default:
			padding = append(padding, plan.Assignment{Column: id, Expr: plan.Null(p.Type(id))})
		}
	}
	return plan.Computed(kept, padding)
}
