package subquery

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// join removes the subqueries of a join's inputs and conditions.
func (f *flattener) join(n *plan.Join) plan.Node {
	if lateral, ok := n.Right.(*plan.Lateral); ok {
		return f.lateral(n, lateral)
	}
	inConditions := slices.ContainsFunc(n.Conditions, f.In)
	if inConditions && n.Kind == pb.Join_INNER {
		conditions := n.Conditions
		n.Conditions = nil
		return f.filter(n, conditions)
	}
	n.Left, n.Right = f.node(n.Left), f.node(n.Right)
	if !inConditions {
		return n
	}
	for _, input := range []*plan.Node{&n.Right, &n.Left} {
		s, columns := f.site(*input), plan.Output(*input)
		n.MapExprs(func(e *plan.Expr) *plan.Expr { return s.oneSided(e, columns) })
		*input = s.rows
	}
	if slices.ContainsFunc(n.Conditions, f.In) && f.err == nil {
		f.joinThroughPairs(n)
	}
	return n
}

// oneSided replaces the subqueries that read only the given columns and can be evaluated for any row.
func (s *site) oneSided(e *plan.Expr, columns plan.ColumnSet) *plan.Expr {
	switch {
	case !s.In(e):
		return e
	case s.query(e) != nil && !s.has(e, mayFail) && e.Columns().SubsetOf(columns):
		return s.expr(e, nil)
	default:
		return e.MapArgs(func(arg *plan.Expr) *plan.Expr { return s.oneSided(arg, columns) })
	}
}

// joinThroughPairs evaluates the conditions once for each pair of the distinct
// values that they read on the two sides, and joins the sides through the pairs that pass.
func (f *flattener) joinThroughPairs(n *plan.Join) {
	conditions := n.Conditions
	side := func(input *plan.Node) (values plan.Node, original, own binding) {
		if original.columns = readBy(conditions, plan.Output(*input)); len(original.columns) == 0 {
			original.columns = make([]plan.ColumnID, 1)
			*input, original.columns[0] = f.add(*input, plan.Bool(true))
		}
		shared := f.share(*input)
		*input = shared.original()
		values, own.columns = shared.read(original.columns)
		conditions = plan.SubstituteAll(conditions, f.plan.Renaming(original.columns, own.columns))
		return f.distinct(values, own.columns, f.last), original, own
	}
	leftValues, left, pairLeft := side(&n.Left)
	rightValues, right, pairRight := side(&n.Right)
	pairs := f.filter(&plan.Join{Kind: pb.Join_INNER, Left: leftValues, Right: rightValues}, conditions)
	if !n.YieldsRight() {
		n.Right, n.Conditions = pairs, f.match(left, pairLeft)
		return
	}
	// Every pair has a row on each side, so this repeats a left row just once for each distinct match.
	pairs, paired := f.add(pairs, plan.Bool(true))
	n.Left = &plan.Join{Kind: pb.Join_LEFT, Left: n.Left, Right: pairs, Conditions: f.match(left, pairLeft)}
	n.Conditions = append(f.match(pairRight, right), f.plan.Ref(paired))
}

func (f *flattener) lateral(n *plan.Join, right *plan.Lateral) plan.Node {
	s := f.site(f.node(n.Left))
	o := s.openWhere(f.query(right.Call), right.Call, nil, right.Columns, n.Conditions)
	switch {
	case !n.YieldsRight():
		s.keep(n.Kind == pb.Join_SEMI, o)
		return s.rows
	case n.Kind == pb.Join_LEFT:
		o.values = s.padded(pb.Join_LEFT, o)
	case o.rows == nil:
		s.keep(true, o)
	default:
		s.attach(pb.Join_INNER, o.rows, o.conditions...)
	}
	return plan.Computed(s.rows, assign(right.Columns, o.values))
}
