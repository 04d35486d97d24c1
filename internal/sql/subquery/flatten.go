package subquery

import (
	"context"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// flattener is the state of one Flatten. After its first error it only unwinds, and the plan is of no use.
type flattener struct {
	*Set
	ctx  context.Context
	plan *plan.Plan
	err  error
	// flattened holds the shared subplans that have no subquery left.
	flattened                 map[*plan.Shared]bool
	depth, expansions, shares int
}

func (f *flattener) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *flattener) tooDeep() {
	f.fail(syntax.Errorf(f.last, "the statement is more than %d steps deep once its subqueries and WITH queries are expanded", MaxDepth))
}

// node returns n without subqueries. n must read no outer column.
func (f *flattener) node(n plan.Node) plan.Node {
	f.depth++
	defer func() { f.depth-- }()
	if f.depth > MaxDepth {
		f.tooDeep()
	}
	if f.err != nil {
		return n
	}
	switch n := n.(type) {
	case *plan.Reuse:
		if !f.flattened[n.Shared] {
			f.flattened[n.Shared] = true
			n.Shared.Root = f.node(n.Shared.Root)
		}
		return n
	case *plan.Filter:
		return f.filter(n.Input, n.Conditions)
	case *plan.Join:
		return f.join(n)
	case *plan.Values:
		if f.ofNode(n)&hasSubquery != 0 {
			return f.node(f.splitValues(n, f.In))
		}
		return n
	}
	for _, input := range n.Inputs() {
		*input = f.node(*input)
	}
	if len(f.queries) > 0 && f.ofNode(n)&hasSubquery != 0 {
		input := n.Inputs()[0]
		s := f.site(*input)
		n.MapExprs(func(e *plan.Expr) *plan.Expr { return s.expr(e, nil) })
		*input = s.rows
	}
	return n
}

// splitValues makes a union of n, in which each row with a special cell is a Compute of its own.
func (f *flattener) splitValues(n *plan.Values, special func(*plan.Expr) bool) plan.Node {
	union := &plan.Union{Columns: n.Columns}
	var plain *plan.Values
	for _, row := range n.Rows {
		isPlain := !slices.ContainsFunc(row, special)
		if isPlain && plain != nil {
			plain.Rows = append(plain.Rows, row)
			continue
		}
		branch := plan.Branch{Columns: f.copier().Columns(n.Columns)}
		if plain = nil; isPlain {
			plain = &plan.Values{Columns: slices.Clone(branch.Columns), Rows: [][]*plan.Expr{row}}
			branch.Input = plain
		} else {
			branch.Input = plan.Computed(plan.OneRow(), assign(branch.Columns, row))
		}
		union.Branches = append(union.Branches, branch)
	}
	if len(n.Rows) == 1 {
		return plan.Computed(plan.OneRow(), assign(n.Columns, n.Rows[0]))
	}
	return union
}

// filter returns input filtered by the conditions. Those without a subquery go first, so that the
// subqueries see as few rows as can be, and never the bare cross product of a FROM list.
func (f *flattener) filter(input plan.Node, conditions []*plan.Expr) plan.Node {
	var early, late []*plan.Expr
	for _, c := range conditions {
		if f.In(c) || len(late) > 0 && c.NeedsGuards() && !mayJoin(c) {
			late = append(late, c)
		} else {
			early = append(early, c)
		}
	}
	if join, ok := input.(*plan.Join); ok && len(f.queries) > 0 {
		early, late = f.sink(join, early, late)
	}
	s := f.site(plan.Filtered(f.node(input), early))
	for _, c := range late {
		s.require(c)
	}
	return s.rows
}

// sink moves conditions into the inputs of a join where they cannot wait for the optimizer, and returns the others.
// The domain of a LATERAL query needs the conditions on its left, and a comparison
// with an uncorrelated scalar subquery should narrow its table before that is joined.
func (f *flattener) sink(join *plan.Join, early, late []*plan.Expr) (keptEarly, keptLate []*plan.Expr) {
	_, lateral := join.Right.(*plan.Lateral)
	for _, input := range join.Inputs() {
		isLeft := input == &join.Left
		if isLeft && join.PadsLeft() || !isLeft && (join.Kind != pb.Join_INNER || lateral) {
			continue
		}
		feedsDomain := lateral || f.joinsSubquery(*input) || f.ofNode(join)&hasSubquery != 0
		if !feedsDomain && !slices.ContainsFunc(late, f.comparesWithConstant) {
			continue
		}
		columns := plan.Output(*input)
		var sunk []*plan.Expr
		move := func(c *plan.Expr, safe bool) bool {
			read := c.Columns()
			if !safe || f.has(c, volatile) || read.Empty() || !read.SubsetOf(columns) {
				return false
			}
			sunk = append(sunk, c)
			return true
		}
		early = slices.DeleteFunc(early, func(c *plan.Expr) bool { return move(c, !c.NeedsGuards()) })
		late = slices.DeleteFunc(late, func(c *plan.Expr) bool { return move(c, f.comparesWithConstant(c)) })
		*input = plan.Filtered(*input, sunk)
	}
	return early, late
}

// joinsSubquery reports whether a tree of joins has a subquery in a condition or as an input.
func (f *flattener) joinsSubquery(root plan.Node) (found bool) {
	plan.Walk(root, func(n plan.Node) bool {
		_, isJoin := n.(*plan.Join)
		_, isLateral := n.(*plan.Lateral)
		found = found || isLateral || isJoin && f.ofNode(n)&hasSubquery != 0
		return isJoin && !found
	})
	return found
}

// comparesWithConstant reports whether c has subqueries, all of them uncorrelated scalars whose expressions cannot fail.
func (f *flattener) comparesWithConstant(c *plan.Expr) bool {
	if q := f.query(c); q != nil {
		return q.Kind == Scalar && q.Params == 0 && !q.risky
	}
	return f.In(c) && !c.NeedsGuards() && !slices.ContainsFunc(c.Args, func(arg *plan.Expr) bool { return f.In(arg) && !f.comparesWithConstant(arg) })
}

func (f *flattener) copier() *plan.Copier {
	return &plan.Copier{Plan: f.plan, Renamed: map[plan.ColumnID]plan.ColumnID{}}
}

func (f *flattener) copy(c *plan.Copier, root plan.Node) plan.Node {
	root, err := f.Copy(c, root)
	f.fail(err)
	return root
}

func (f *flattener) refs(ids []plan.ColumnID) []*plan.Expr { return xslices.Map(ids, f.plan.Ref) }

// add returns n with a new column.
func (f *flattener) add(n plan.Node, e *plan.Expr) (plan.Node, plan.ColumnID) {
	id := f.plan.NewColumn("", e.Type)
	return plan.Computed(n, []plan.Assignment{{Column: id, Expr: e}}), id
}

// hold returns n with a column that holds e.
func (f *flattener) hold(n plan.Node, e *plan.Expr) (plan.Node, plan.ColumnID) {
	if e.IsColumn() {
		return n, e.Column
	}
	return f.add(n, e)
}

func assign(columns []plan.ColumnID, values []*plan.Expr) []plan.Assignment {
	assignments := make([]plan.Assignment, len(columns))
	for i, id := range columns {
		assignments[i] = plan.Assignment{Column: id, Expr: values[i]}
	}
	return assignments
}

func predicate(function string, args ...*plan.Expr) *plan.Expr {
	return plan.Predicate(function, args[0].Pos, args...)
}

// both returns the conjunction of a guard, which may be nil, and a condition.
func both(guard, condition *plan.Expr) *plan.Expr {
	if guard == nil {
		return condition
	}
	return predicate("AND", guard, condition)
}

// onlyIf returns e where the guard is TRUE or nil, and NULL elsewhere.
func onlyIf(guard, e *plan.Expr) *plan.Expr {
	if guard == nil {
		return e
	}
	return plan.Call("CASE", e.Type, e.Pos, guard, e, plan.Null(e.Type))
}

// readBy returns the columns of a set that the expressions read.
func readBy(exprs []*plan.Expr, among plan.ColumnSet) (columns []plan.ColumnID) {
	for id := range plan.And(exprs).Columns().All() {
		if among.Has(id) {
			columns = append(columns, id)
		}
	}
	return columns
}
