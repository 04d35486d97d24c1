package optimizer

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// pruneColumns stops reading and computing the columns that nothing uses, and drops the joins that only add such columns.
func pruneColumns(p *plan.Plan) {
	// A column is used only above its definition, so one growing set serves a walk from the consumers down.
	used := plan.SetOf(p.Output...)
	p.Root = prune(p.Root, &used)
	if len(p.Shared) == 0 {
		return
	}
	read := map[*plan.Shared]bool{}
	note := func(reuse *plan.Reuse) { read[reuse.Shared] = true }
	plan.Each(p.Root, note)
	for _, s := range slices.Backward(p.Shared) {
		if read[s] {
			s.Root = prune(s.Root, &used)
			plan.Each(s.Root, note)
		}
	}
	p.Shared = slices.DeleteFunc(p.Shared, func(s *plan.Shared) bool { return !read[s] })
}

func prune(n plan.Node, used *plan.ColumnSet) plan.Node {
	switch n := n.(type) {
	case *plan.Scan:
		n.AddReferences(used)
		n.Ordinals, n.Columns = keepUsed(n.Ordinals, n.Columns, used), keepUsed(n.Columns, n.Columns, used)
	case *plan.Values:
		for i, row := range n.Rows {
			n.Rows[i] = keepUsed(row, n.Columns, used)
		}
		n.Columns = keepUsed(n.Columns, n.Columns, used)
	case *plan.Expand:
		for i, row := range n.Rows {
			n.Rows[i] = keepUsed(row, n.Columns, used)
		}
		n.Columns = keepUsed(n.Columns, n.Columns, used)
	case *plan.Window:
		n.Calls = slices.DeleteFunc(n.Calls, func(call plan.WindowCall) bool { return !used.Has(call.Column) })
		if len(n.Calls) == 0 {
			return prune(n.Input, used)
		}
	case *plan.Join:
		if n.Kind == pb.Join_MARK && !used.Has(n.Mark) || n.Kind == pb.Join_LEFT && !used.Intersects(plan.Output(n.Right)) && matchesOnce(n) {
			return prune(n.Left, used)
		}
	case *plan.Reuse:
		n.From, n.Columns = keepUsed(n.From, n.Columns, used), keepUsed(n.Columns, n.Columns, used)
	case *plan.Union:
		for i, branch := range n.Branches {
			n.Branches[i].Columns = keepUsed(branch.Columns, n.Columns, used)
		}
		n.Columns = keepUsed(n.Columns, n.Columns, used)
	case *plan.Compute:
		n.Assignments = slices.DeleteFunc(n.Assignments, func(a plan.Assignment) bool { return !used.Has(a.Column) })
		if len(n.Assignments) == 0 {
			return prune(n.Input, used)
		}
	case *plan.Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, func(call plan.AggregateCall) bool { return !used.Has(call.Column) })
		if len(n.Calls) == 0 && len(n.Keys) == 0 {
			return plan.OneRow()
		}
	}
	n.AddReferences(used)
	for _, input := range n.Inputs() {
		*input = prune(*input, used)
	}
	return n
}

// keepUsed returns the items whose columns are used. It leaves items as it is.
func keepUsed[T any](items []T, columns []plan.ColumnID, used *plan.ColumnSet) []T {
	if !slices.ContainsFunc(columns, func(id plan.ColumnID) bool { return !used.Has(id) }) {
		return items
	}
	var kept []T
	for i, id := range columns {
		if used.Has(id) {
			kept = append(kept, items[i])
		}
	}
	return kept
}
