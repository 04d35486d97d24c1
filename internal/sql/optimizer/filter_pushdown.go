package optimizer

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// maxGrowth bounds how much larger a condition may get when a computed column in it is replaced by its definition.
const maxGrowth = 64

// pushFilters moves each condition as near to the scans as it can go, and into the joins on the way.
//
// A condition that needs guards is never shown a row that it would not have seen where it was written:
// it overtakes no other condition, and does not sink below a join that drops rows.
func pushFilters(p *plan.Plan) {
	p.RewriteRoots(func(root plan.Node) plan.Node { return push(p, root, nil) })
}

// push returns n filtered by the conditions, which it owns.
func push(p *plan.Plan, n plan.Node, conditions []*plan.Expr) plan.Node {
	var below []*plan.Expr
	switch n := n.(type) {
	case *plan.Filter:
		return push(p, n.Input, append(n.Conditions, conditions...))
	case *plan.Scan:
		n.Conditions = append(n.Conditions, conditions...)
		return n
	case *plan.Join:
		return pushIntoJoin(p, n, conditions)
	case *plan.Union:
		pushIntoUnion(p, n, conditions)
		return n
	case *plan.Compute:
		below, conditions = divide(conditions, func(c *plan.Expr) *plan.Expr {
			inlined := c.Substitute(n.Definition)
			if inlined != c && (inlined.Volatile() || inlined.Size() > c.Size()+maxGrowth) {
				return nil
			}
			return inlined
		})
	case *plan.Aggregate:
		var keys plan.ColumnSet
		for _, key := range n.Keys {
			// The two zeros are one group, but a condition could tell them apart.
			if !p.Type(key).Kind.IsFloat() {
				keys.Add(key)
			}
		}
		// Without keys there is a row even if the input has none.
		if len(n.Keys) > 0 {
			below, conditions = divideBy(conditions, func(c *plan.Expr) bool { return dependsOnly(c, keys) })
		}
	case *plan.Sort:
		if n.Limit == plan.Unlimited {
			below, conditions = conditions, nil
		}
	}
	for _, input := range n.Inputs() {
		*input = push(p, *input, below)
	}
	return plan.Filtered(n, conditions)
}

func dependsOnly(c *plan.Expr, columns plan.ColumnSet) bool {
	return !c.Volatile() && c.Columns().SubsetOf(columns)
}

// divide splits conditions into those that sink, in the form that lower gives them, and those for which it returns nil.
func divide(conditions []*plan.Expr, lower func(*plan.Expr) *plan.Expr) (sunk, kept []*plan.Expr) {
	for _, c := range conditions {
		if lowered := lower(c); lowered != nil && (len(kept) == 0 || !c.NeedsGuards()) {
			sunk = append(sunk, lowered)
		} else {
			kept = append(kept, c)
		}
	}
	return sunk, kept
}

func divideBy(conditions []*plan.Expr, sinks func(*plan.Expr) bool) (sunk, kept []*plan.Expr) {
	return divide(conditions, func(c *plan.Expr) *plan.Expr {
		if sinks(c) {
			return c
		}
		return nil
	})
}

func pushIntoUnion(p *plan.Plan, n *plan.Union, conditions []*plan.Expr) {
	for i, branch := range n.Branches {
		renamed := make([]*plan.Expr, len(conditions))
		for j, c := range conditions {
			renamed[j] = c.Substitute(func(id plan.ColumnID) *plan.Expr { return p.Ref(branch.Columns[slices.Index(n.Columns, id)]) })
		}
		n.Branches[i].Input = push(p, branch.Input, renamed)
	}
}

func pushIntoJoin(p *plan.Plan, n *plan.Join, above []*plan.Expr) plan.Node {
	left, right := plan.Output(n.Left), plan.Output(n.Right)
	narrowOuterJoin(n, above, left, right)
	within := func(side plan.ColumnSet, everyRowPasses bool) func(*plan.Expr) bool {
		return func(c *plan.Expr) bool { return dependsOnly(c, side) && (everyRowPasses || !c.NeedsGuards()) }
	}
	var toLeft, toRight, sunk []*plan.Expr
	if n.Kind == pb.Join_INNER {
		sunk, above = divideBy(above, func(c *plan.Expr) bool { return !c.Volatile() })
		n.Conditions = append(n.Conditions, sunk...)
	} else {
		if n.YieldsLeft() && !n.PadsLeft() {
			toLeft, above = divideBy(above, within(left, n.KeepsLeft() && n.YieldsRight()))
		}
		if n.YieldsRight() && !n.PadsRight() {
			toRight, above = divideBy(above, within(right, n.PadsLeft()))
		}
	}
	// A row that fails the join's own condition on its side has no match, so it can go unless such rows are yielded.
	if !n.KeepsLeft() {
		sunk, n.Conditions = divideBy(n.Conditions, within(left, false))
		toLeft = append(toLeft, sunk...)
	}
	if !n.KeepsRight() {
		sunk, n.Conditions = divideBy(n.Conditions, within(right, false))
		toRight = append(toRight, sunk...)
	}
	if n.Kind == pb.Join_INNER {
		// Equalities with a lower join's keys reach that join even if they may fail: it would be a cross product without.
		sunk, n.Conditions = takeJoinKeys(n.Conditions, n.Left)
		toLeft = append(toLeft, sunk...)
		sunk, n.Conditions = takeJoinKeys(n.Conditions, n.Right)
		toRight = append(toRight, sunk...)
	}
	n.Left, n.Right = push(p, n.Left, toLeft), push(p, n.Right, toRight)
	return plan.Filtered(n, above)
}

// takeJoinKeys splits off the conditions that can be keys of an inner join at the top of n.
func takeJoinKeys(conditions []*plan.Expr, n plan.Node) (keys, kept []*plan.Expr) {
	var tested plan.ColumnSet
	for _, c := range conditions {
		if !c.Columns().Intersects(tested) && isJoinKey(c, n) {
			keys = append(keys, c)
			continue
		}
		kept = append(kept, c)
		if c.NeedsGuards() || c.Function != "=" {
			c.AddColumns(&tested)
		}
	}
	return keys, kept
}

func isJoinKey(c *plan.Expr, n plan.Node) bool {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind != pb.Join_INNER || !c.NeedsGuards() {
		return false
	}
	_, ok = c.EqualityBetween(plan.Output(join.Left), plan.Output(join.Right))
	return ok || isJoinKey(c, join.Left) || isJoinKey(c, join.Right)
}

// narrowOuterJoin stops n from making the padded rows that a condition above it would drop.
func narrowOuterJoin(n *plan.Join, above []*plan.Expr, left, right plan.ColumnSet) {
	if n.Kind != pb.Join_LEFT && !n.PadsLeft() {
		return
	}
	pads := func(side plan.ColumnSet) bool {
		return !slices.ContainsFunc(above, func(c *plan.Expr) bool { return c.RejectsNulls(side) })
	}
	switch padsLeft, padsRight := n.PadsLeft() && pads(left), n.PadsRight() && pads(right); {
	case padsLeft && padsRight:
	case padsLeft:
		n.Kind = pb.Join_RIGHT
	case padsRight:
		n.Kind = pb.Join_LEFT
	default:
		n.Kind = pb.Join_INNER
	}
}
