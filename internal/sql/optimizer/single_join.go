package optimizer

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// relaxSingleJoins drops the check for a second match where there can be none, which frees the join to move.
func relaxSingleJoins(p *plan.Plan) {
	plan.EachIn(p, func(join *plan.Join) {
		if join.Kind == pb.Join_SINGLE && matchesOnce(join) {
			join.Kind = pb.Join_LEFT
		}
		if join.Kind == pb.Join_LEFT && len(join.Conditions) == 0 && hasRow(join.Right) {
			join.Kind = pb.Join_INNER
		}
	})
}

// matchesOnce reports whether no left row can match two right rows.
func matchesOnce(join *plan.Join) bool {
	var columns plan.ColumnSet
	keys, _ := join.Keys()
	for _, key := range keys {
		if key.Right.IsColumn() {
			columns.Add(key.Right.Column)
		}
	}
	return uniqueOn(join.Right, columns)
}

// uniqueOn reports whether it is certain that no two rows of n are alike in all the columns.
func uniqueOn(n plan.Node, columns plan.ColumnSet) bool {
	switch n := n.(type) {
	case *plan.Aggregate:
		return !slices.ContainsFunc(n.Keys, func(key plan.ColumnID) bool { return !columns.Has(key) })
	case *plan.Values:
		return len(n.Rows) <= 1
	case *plan.Limit:
		return n.Count <= 1 || uniqueOn(n.Input, columns)
	case *plan.Sort:
		return n.Limit <= 1 || uniqueOn(n.Input, columns)
	case *plan.Filter, *plan.Compute, *plan.Window:
		return uniqueOn(*n.Inputs()[0], columns)
	case *plan.Reuse:
		var from plan.ColumnSet
		for i, id := range n.Columns {
			if columns.Has(id) {
				from.Add(n.From[i])
			}
		}
		return uniqueOn(n.Shared.Root, from)
	default:
		return false
	}
}

// hasRow reports whether n certainly yields a row.
func hasRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Aggregate:
		return len(n.Keys) == 0
	case *plan.Values:
		return len(n.Rows) > 0
	case *plan.Compute:
		return hasRow(n.Input)
	default:
		return false
	}
}
