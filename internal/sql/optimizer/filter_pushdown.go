package optimizer

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// maxGrowth bounds how much larger a condition may get when a computed column in it is replaced by its definition.
const maxGrowth = 64

// A condition grows at each step of a chain of computed columns. Once it is larger than maxGrowth, it stops sinking
// when the plan has restated maxRestated nodes of such conditions, or when it would be deeper than maxRestatedDepth.
const (
	maxRestated      = 2_000_000
	maxRestatedDepth = 100
)

// maxCopied bounds the nodes of expressions that are copied into the branches of unions, or searched for what they imply.
const maxCopied = 500_000

// pushFilters moves each condition as near to the scans as it can go, and into the joins on the way.
//
// A condition that needs guards is never shown a row that it would not have seen where it was written:
// it overtakes no other condition, and does not sink below a join that drops rows.
func pushFilters(p *plan.Plan) {
	s := newPusher(p)
	p.RewriteRoots(func(root plan.Node) plan.Node { return s.push(root, nil) })
}

// pusher sinks conditions, and applies on the way the rules that depend on where they pass.
type pusher struct {
	plan                                              *plan.Plan
	folds, impliesFromOr                              bool
	narrowsOuterJoins, detectsAntiJoins, settlesMarks bool
	// budget is what is left of maxCopied.
	budget   int
	restated int
}

func newPusher(p *plan.Plan) pusher {
	return pusher{
		plan: p, budget: maxCopied, folds: enabled(p, constantFolding), impliesFromOr: enabled(p, orImplication),
		narrowsOuterJoins: enabled(p, outerJoinNarrowing), detectsAntiJoins: enabled(p, antiJoinDetection),
		settlesMarks: enabled(p, markJoinSettling),
	}
}

func (s *pusher) spend(size int) bool {
	if size > s.budget {
		return false
	}
	s.budget -= size
	return true
}

// push returns n filtered by the conditions, which it owns.
func (s *pusher) push(n plan.Node, conditions []*plan.Expr) plan.Node {
	if s.folds && slices.ContainsFunc(conditions, neverTrue) {
		return plan.NoRows(n)
	}
	var below []*plan.Expr
	switch n := n.(type) {
	case *plan.Filter:
		return s.push(n.Input, merge(n.Conditions, conditions))
	case *plan.Scan:
		n.Conditions = merge(n.Conditions, conditions)
		return n
	case *plan.Join:
		return s.pushIntoJoin(n, conditions)
	case *plan.Union:
		return s.pushIntoUnion(n, conditions)
	case *plan.Compute:
		below, conditions = divide(conditions, func(c *plan.Expr) *plan.Expr { return s.inline(c, n) })
		below = flatten(below)
	case *plan.Aggregate:
		// Without keys there is a row even if the input has none.
		if len(n.Keys) > 0 {
			below, conditions = s.divideByKeys(conditions, n.Keys)
		}
	case *plan.Window:
		below, conditions = s.divideByKeys(conditions, n.PartitionBy)
	case *plan.Expand:
		below, conditions = s.divideByColumns(conditions, plan.Output(n.Input))
	case *plan.Generate:
		// Like an inner join, it drops the rows of which it makes none.
		input := plan.Output(n.Input)
		below, conditions = divideBy(conditions, func(c *plan.Expr) bool { return dependsOnly(c, input) && (n.Outer || !c.NeedsGuards()) })
	case *plan.Sort:
		if n.Limit == plan.Unlimited {
			below, conditions = conditions, nil
		}
	}
	for _, input := range n.Inputs() {
		*input = s.push(*input, below)
	}
	return plan.Filtered(n, conditions)
}

// merge appends the conditions that are not yet in the list.
func merge(list, conditions []*plan.Expr) []*plan.Expr {
	if len(list) == 0 || len(conditions) == 0 {
		return append(list, conditions...)
	}
	return distinctExprs(slices.Concat(list, conditions))
}

// inline restates c over the input of n, or returns nil.
func (s *pusher) inline(c *plan.Expr, n *plan.Compute) *plan.Expr {
	if c.Size() > maxGrowth {
		if s.restated += c.Size(); s.restated > maxRestated {
			return nil
		}
	}
	inlined := c.Substitute(n.Definition)
	switch {
	case inlined == c:
		return c
	case inlined.Volatile() || inlined.Size() > c.Size()+maxGrowth || deeperThan(inlined, maxRestatedDepth):
		return nil
	case s.folds:
		return fold(s.plan, inlined)
	default:
		return inlined
	}
}

func deeperThan(e *plan.Expr, depth int) bool {
	return e.Size() > depth && (depth == 0 || slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return deeperThan(arg, depth-1) }))
}

// divideByKeys sinks the conditions that keep or drop whole groups.
func (s *pusher) divideByKeys(conditions []*plan.Expr, keys []plan.ColumnID) (sunk, kept []*plan.Expr) {
	var columns plan.ColumnSet
	for _, key := range keys {
		// The two zeros are one group, but a condition could tell them apart.
		if !s.plan.Type(key).Kind.IsFloat() {
			columns.Add(key)
		}
	}
	return s.divideByColumns(conditions, columns)
}

func (s *pusher) divideByColumns(conditions []*plan.Expr, columns plan.ColumnSet) (sunk, kept []*plan.Expr) {
	sunk, kept = divideBy(conditions, func(c *plan.Expr) bool { return dependsOnly(c, columns) })
	return append(sunk, s.implied(kept, columns)...), kept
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

func (s *pusher) pushIntoUnion(n *plan.Union, conditions []*plan.Expr) plan.Node {
	sunk, kept := divideBy(conditions, func(c *plan.Expr) bool { return s.spend(c.Size() * len(n.Branches)) })
	for i, branch := range n.Branches {
		renamed := plan.SubstituteAll(sunk, s.plan.Renaming(n.Columns, branch.Columns))
		n.Branches[i].Input = s.push(branch.Input, renamed)
	}
	return plan.Filtered(n, kept)
}

func (s *pusher) pushIntoJoin(n *plan.Join, above []*plan.Expr) plan.Node {
	if s.settlesMarks {
		if settled := settleMark(n, above); settled != nil {
			return s.push(settled, above)
		}
	}
	if s.narrowsOuterJoins {
		narrowOuterJoin(n, above)
	}
	if s.detectsAntiJoins {
		if anti := detectAntiJoin(s.plan, n, above); anti != nil {
			return s.push(anti, above)
		}
	}
	left, right := plan.Output(n.Left), plan.Output(n.Right)
	within := func(side plan.ColumnSet, everyRowPasses bool) func(*plan.Expr) bool {
		return func(c *plan.Expr) bool { return dependsOnly(c, side) && (everyRowPasses || !c.NeedsGuards()) }
	}
	var toLeft, toRight, sunk []*plan.Expr
	if n.Kind == pb.Join_INNER {
		sunk, above = divideBy(above, func(c *plan.Expr) bool { return !c.Volatile() })
		n.Conditions = merge(n.Conditions, sunk)
	} else {
		if n.YieldsLeft() && !n.PadsLeft() {
			toLeft, above = divideBy(above, within(left, n.KeepsLeft() && n.Kind != pb.Join_ANTI))
			toLeft = append(toLeft, s.implied(above, left)...)
		}
		if n.YieldsRight() && !n.PadsRight() {
			toRight, above = divideBy(above, within(right, n.PadsLeft()))
			toRight = append(toRight, s.implied(above, right)...)
		}
	}
	// A row that fails the join's own condition on its side has no match, so it can go unless such rows are yielded.
	if !n.KeepsLeft() {
		sunk, n.Conditions = divideBy(n.Conditions, within(left, false))
		toLeft = slices.Concat(toLeft, sunk, s.implied(n.Conditions, left))
		s.narrowOuterJoins(n.Left, n.Conditions)
	}
	if !n.KeepsRight() {
		sunk, n.Conditions = divideBy(n.Conditions, within(right, false))
		toRight = slices.Concat(toRight, sunk, s.implied(n.Conditions, right))
		s.narrowOuterJoins(n.Right, n.Conditions)
	}
	if n.Kind == pb.Join_INNER {
		// Equalities with a lower join's keys reach that join even if they may fail: it would be a cross product without.
		sunk, n.Conditions = takeJoinKeys(n.Conditions, n.Left)
		toLeft = append(toLeft, sunk...)
		sunk, n.Conditions = takeJoinKeys(n.Conditions, n.Right)
		toRight = append(toRight, sunk...)
	}
	n.Left, n.Right = s.push(n.Left, toLeft), s.push(n.Right, toRight)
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
