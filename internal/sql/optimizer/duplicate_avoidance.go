package optimizer

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/cardinality"
	"github.com/flottdb/flott/internal/sql/plan"
)

// leastRepeats is how often a join must repeat the rows of a side for a semi join to be worth its fewer choices of build side.
const leastRepeats = 2

// avoidDuplicates turns an inner join into a semi join where it only repeats the rows of one side,
// and what reads them, such as EXISTS or DISTINCT, does not count repeats.
func avoidDuplicates(p *plan.Plan) {
	d := deduplicator{used: plan.SetOf(p.Output...), counted: map[*plan.Shared]bool{}}
	d.visit(p.Root, true)
	for _, s := range slices.Backward(p.Shared) {
		d.visit(s.Root, d.counted[s])
	}
}

type deduplicator struct {
	estimator cardinality.Estimator
	// used holds the columns that the nodes visited so far read.
	used plan.ColumnSet
	// counted holds the shared subplans of which some consumer counts repeats.
	counted map[*plan.Shared]bool
}

func (d *deduplicator) visit(n plan.Node, counted bool) {
	switch n := n.(type) {
	case *plan.Reuse:
		d.counted[n.Shared] = d.counted[n.Shared] || counted
	case *plan.Join:
		d.visitJoin(n, counted || slices.ContainsFunc(n.Conditions, (*plan.Expr).Volatile))
		return
	case *plan.Aggregate:
		counted = slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
			return call.Signature.Name != "MIN" && call.Signature.Name != "MAX"
		})
	case *plan.Filter, *plan.Compute, *plan.Union:
		n.MapExprs(func(e *plan.Expr) *plan.Expr {
			counted = counted || e.Volatile()
			return e
		})
	default:
		counted = true
	}
	n.AddReferences(&d.used)
	for _, input := range n.Inputs() {
		d.visit(*input, counted)
	}
}

func (d *deduplicator) visitJoin(n *plan.Join, counted bool) {
	onlyRepeats := func(kept, other plan.Node) bool {
		return !d.used.Intersects(plan.Output(other)) && d.estimator.Rows(n) > leastRepeats*d.estimator.Rows(kept)
	}
	switch {
	case counted || n.Kind != pb.Join_INNER:
	case onlyRepeats(n.Left, n.Right):
		n.Kind = pb.Join_SEMI
	case onlyRepeats(n.Right, n.Left):
		n.Kind, n.Left, n.Right = pb.Join_SEMI, n.Right, n.Left
	}
	n.AddReferences(&d.used)
	volatile := slices.ContainsFunc(n.Conditions, (*plan.Expr).Volatile)
	d.visit(n.Left, volatile || counted && n.YieldsLeft())
	d.visit(n.Right, volatile || counted && n.YieldsRight() || n.Kind == pb.Join_SINGLE)
}
