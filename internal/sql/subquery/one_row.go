package subquery

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// openOneRow opens a subquery that only filters and computes over exactly one row, and reports whether root is one.
// That row is joined to every outer row, and the steps above it run in the outer query.
func (c *correlation) openOneRow(root plan.Node, o *opened) bool {
	var steps []plan.Node
	base := root
	for c.dependent[base] && isRowwise(base) {
		steps, base = append(steps, base), *base.Inputs()[0]
	}
	switch aggregate, _ := base.(*plan.Aggregate); {
	case !exactlyOneRow(base):
		return false
	case !c.dependent[base]:
		if !plan.Output(base).Empty() {
			c.attach(pb.Join_INNER, c.node(base))
		}
	case aggregate != nil:
		counts := c.zeroCounts(aggregate)
		grouped, matches := c.decorrelate(aggregate, true)
		c.attach(pb.Join_LEFT, c.node(grouped), matches...)
		c.rows = plan.Computed(c.rows, counts)
	default:
		return false
	}
	alive := c.guard
	for _, step := range slices.Backward(steps) {
		switch step := step.(type) {
		case *plan.Filter:
			for _, condition := range step.Conditions {
				alive = c.column(both(alive, c.truth(condition, alive)), alive)
				o.conditions = []*plan.Expr{alive}
			}
		case *plan.Compute:
			step.MapExprs(func(e *plan.Expr) *plan.Expr {
				if e = c.expr(e, alive); e.NeedsGuards() {
					return onlyIf(alive, e)
				}
				return e
			})
			step.Input, c.rows = c.rows, step
		}
	}
	return true
}

func isRowwise(n plan.Node) bool {
	switch n.(type) {
	case *plan.Filter, *plan.Compute:
		return true
	default:
		return false
	}
}

func exactlyOneRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Values:
		return len(n.Rows) == 1
	case *plan.Aggregate:
		return len(n.Keys) == 0
	case *plan.Compute:
		return exactlyOneRow(n.Input)
	default:
		return false
	}
}

// zeroCounts prepares an aggregation without keys for being grouped and then padded by an outer join: a count of
// no rows is 0, not NULL, and a user function's result may be anything.
// It gives those calls new columns, and returns the assignments that restore the old ones.
func (f *flattener) zeroCounts(n *plan.Aggregate) (counts []plan.Assignment) {
	for i, call := range n.Calls {
		if name := call.Signature.Name; name == "COUNT" || name == "APPROX_COUNT_DISTINCT" {
			n.Calls[i].Column = f.plan.CopyColumn(call.Column)
			padded := f.plan.Ref(n.Calls[i].Column)
			counts = append(counts, plan.Assignment{Column: call.Column, Expr: plan.Call("COALESCE", padded.Type, padded.Pos, padded, bigint(0))})
		} else if user := f.plan.UserFunction(name); user != nil {
			counts = append(counts, f.plan.KeepEmptyResult(n, i, user))
		}
	}
	return counts
}
