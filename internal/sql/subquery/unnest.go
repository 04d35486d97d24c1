package subquery

import (
	"fmt"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// unnester rewrites a subplan to yield its rows for all values of its parameters at once, each row with those values.
// It pushes a join with the domain, the distinct values that the outer rows hold, down to where nothing depends on it.
// Rows for values outside the domain may appear too, since no outer row will match them.
type unnester struct {
	*correlation
	params []plan.ColumnID
	// exact forbids rows for values outside the domain, because an expression may fail on them.
	exact bool
	// domain is nil until it is needed, and domainKeys are its columns for the parameters.
	domain     *source
	domainKeys []plan.ColumnID
}

// binding tells which columns of a rewritten node hold the parameters.
type binding struct {
	columns []plan.ColumnID
	// notNull says that no row has a NULL among them.
	notNull bool
}

// decorrelate returns root without outer columns, and the conditions that match its rows to the outer ones.
// If padded, root is an aggregation without keys, and the caller supplies its row for an empty input.
func (c *correlation) decorrelate(root plan.Node, padded bool) (plan.Node, []*plan.Expr) {
	if c.survey(root); !c.dependent[root] {
		return root, nil
	}
	c.hoistKeys(root)
	c.hoistTests(root)
	u := &unnester{correlation: c}
	var read plan.ColumnSet
	plan.Walk(root, func(n plan.Node) bool {
		if c.dependent[n] {
			n.AddReferences(&read)
			u.exact = u.exact || c.ofNode(n)&mayFail != 0
		}
		return c.dependent[n]
	})
	if c.guard != nil {
		read.Add(c.guard.Column)
	}
	for id := range read.All() {
		if c.outer.Has(id) {
			u.params = append(u.params, id)
		}
	}
	var b binding
	if padded {
		b = u.group(root.(*plan.Aggregate))
	} else {
		root, b = u.unnest(root)
	}
	return root, c.match(binding{columns: u.params}, b)
}

// match returns the conditions that two bindings hold the same values.
func (f *flattener) match(a, b binding) []*plan.Expr {
	op := "IS NOT DISTINCT FROM"
	if a.notNull || b.notNull {
		op = "="
	}
	conditions := make([]*plan.Expr, len(a.columns))
	for i, id := range a.columns {
		conditions[i] = predicate(op, f.plan.Ref(id), f.plan.Ref(b.columns[i]))
	}
	return conditions
}

// distinct returns the distinct values of columns of n.
func (f *flattener) distinct(n plan.Node, columns []plan.ColumnID, pos syntax.Pos) plan.Node {
	for _, id := range columns {
		if t := f.plan.Type(id); t.Kind.IsNested() {
			f.fail(syntax.Errorf(pos, "a subquery that depends on a value of type %s is not supported", t))
		}
	}
	return &plan.Aggregate{Input: n, Keys: slices.Clone(columns)}
}

func (u *unnester) readDomain() (plan.Node, binding) {
	if u.domain == nil {
		outer := u.share(u.rows)
		u.rows = outer.original()
		rows, columns := outer.read(u.params)
		if u.guard != nil {
			rows = plan.Filtered(rows, []*plan.Expr{u.plan.Ref(columns[slices.Index(u.params, u.guard.Column)])})
		}
		u.domain = u.share(u.distinct(rows, columns, u.pos))
		u.domainKeys = columns
	}
	rows, columns := u.domain.read(u.domainKeys)
	return rows, binding{columns: columns}
}

// bind makes the expressions of n read the columns of b in place of the parameters.
func (u *unnester) bind(n plan.Node, b binding) {
	rename := u.plan.Renaming(u.params, b.columns)
	n.MapExprs(func(e *plan.Expr) *plan.Expr { return e.Substitute(rename) })
}

func (u *unnester) unnest(n plan.Node) (plan.Node, binding) {
	if !u.dependent[n] {
		domain, b := u.readDomain()
		if values, ok := n.(*plan.Values); ok && len(values.Columns) == 0 && len(values.Rows) == 1 {
			return domain, b
		}
		return &plan.Join{Kind: pb.Join_INNER, Left: n, Right: domain}, b
	}
	var b binding
	switch n := n.(type) {
	case *plan.Filter:
		return u.filter(n)
	case *plan.Compute, *plan.Expand, *plan.Generate, *plan.Sort:
		input := n.Inputs()[0]
		*input, b = u.unnest(*input)
		u.bind(n, b)
	case *plan.Window:
		n.Input, b = u.unnest(n.Input)
		n.PartitionBy = xslices.AppendMissing(slices.Clone(n.PartitionBy), b.columns...)
	case *plan.Aggregate:
		return u.aggregate(n)
	case *plan.Join:
		return u.join(n)
	case *plan.Union:
		b = u.union(n)
	case *plan.Limit:
		return u.limit(n)
	case *plan.Values:
		split := u.splitValues(n, func(e *plan.Expr) bool { return u.has(e, mayFail) || e.Columns().Intersects(u.outer) })
		plan.Walk(split, func(part plan.Node) bool {
			_, plain := part.(*plan.Values)
			u.dependent[part] = !plain
			return true
		})
		return u.unnest(split)
	default:
		panic(fmt.Sprintf("subquery: no case for %T", n))
	}
	return n, b
}

func (u *unnester) filter(n *plan.Filter) (plan.Node, binding) {
	b, ok := u.equate(n)
	if !ok {
		n.Input, b = u.unnest(n.Input)
	}
	u.bind(n, b)
	return plan.Filtered(n.Input, n.Conditions), b
}

// equate does without the domain if n equates every parameter with an expression over its input.
func (u *unnester) equate(n *plan.Filter) (binding, bool) {
	if u.exact || u.dependent[n.Input] {
		return binding{}, false
	}
	inner := plan.Output(n.Input)
	equalities := make([]plan.Equality, len(u.params))
	for _, c := range n.Conditions {
		if eq, ok := c.EqualityBetween(u.outer, inner); ok && eq.Left.IsColumn() && u.of(c) == 0 {
			equalities[slices.Index(u.params, eq.Left.Column)] = eq
		}
	}
	if slices.ContainsFunc(equalities, func(eq plan.Equality) bool { return eq.Condition == nil }) {
		return binding{}, false
	}
	b := binding{columns: make([]plan.ColumnID, len(u.params)), notNull: true}
	for i, eq := range equalities {
		n.Input, b.columns[i] = u.hold(n.Input, eq.Right)
		at := slices.Index(n.Conditions, eq.Condition)
		if eq.NullsEqual {
			n.Conditions, b.notNull = slices.Delete(n.Conditions, at, at+1), false
		} else {
			n.Conditions[at] = predicate("IS NOT NULL", u.plan.Ref(b.columns[i]))
		}
	}
	return b, true
}

// group makes n aggregate the rows of each binding apart.
func (u *unnester) group(n *plan.Aggregate) (b binding) {
	n.Input, b = u.unnest(n.Input)
	n.Keys = xslices.AppendMissing(slices.Clone(n.Keys), b.columns...)
	return b
}

func (u *unnester) aggregate(n *plan.Aggregate) (plan.Node, binding) {
	if len(n.Keys) > 0 {
		return n, u.group(n)
	}
	counts, grouped := u.zeroCounts(n), u.group(n)
	domain, b := u.readDomain()
	return plan.Computed(&plan.Join{Kind: pb.Join_LEFT, Left: domain, Right: n, Conditions: u.match(b, grouped)}, counts), b
}

func (u *unnester) join(n *plan.Join) (plan.Node, binding) {
	lateral, _ := n.Right.(*plan.Lateral)
	if n.Kind == pb.Join_INNER && !u.dependent[n.Left] && !u.dependent[n.Right] && len(n.Conditions) > 0 {
		// Only the conditions depend on the outer row, and as a filter they may need no domain.
		filter := &plan.Filter{Input: n, Conditions: n.Conditions}
		n.Conditions, u.dependent[n] = nil, false
		return u.filter(filter)
	}
	// A side whose rows can be yielded without a match needs a binding of its own.
	bindRight := lateral == nil && (u.dependent[n.Right] || n.KeepsRight())
	bindLeft := u.dependent[n.Left] || n.KeepsLeft() || !n.YieldsRight() || !bindRight
	bindRight = bindRight || !n.YieldsLeft()
	var left, right binding
	if bindLeft {
		n.Left, left = u.unnest(n.Left)
	}
	if bindRight {
		n.Right, right = u.unnest(n.Right)
	}
	b := left
	if !bindLeft || n.Kind == pb.Join_RIGHT || !n.YieldsLeft() {
		b = right
	}
	if u.bind(n, b); lateral != nil {
		u.bind(lateral, b)
	}
	if bindLeft && bindRight {
		n.Conditions = append(u.match(left, right), n.Conditions...)
	}
	if n.Kind != pb.Join_FULL {
		return n, b
	}
	either := make([]*plan.Expr, len(u.params))
	for i, l := range u.refs(left.columns) {
		either[i] = plan.Call("COALESCE", l.Type, u.pos, l, u.plan.Ref(right.columns[i]))
	}
	b = binding{columns: u.copier().Columns(u.params)}
	return plan.Computed(n, assign(b.columns, either)), b
}

func (u *unnester) union(n *plan.Union) binding {
	all := binding{columns: u.copier().Columns(u.params), notNull: true}
	for i, branch := range n.Branches {
		input, b := u.unnest(branch.Input)
		n.Branches[i] = plan.Branch{Input: input, Columns: slices.Concat(branch.Columns, b.columns)}
		all.notNull = all.notNull && b.notNull
	}
	n.Columns = slices.Concat(n.Columns, all.columns)
	return all
}

// limit numbers the rows of each binding, and keeps a range of them.
func (u *unnester) limit(n *plan.Limit) (plan.Node, binding) {
	order := orderOf(n.Input)
	if sort, ok := n.Input.(*plan.Sort); ok {
		n.Input = sort.Input
	}
	input, b := u.unnest(n.Input)
	signature := aggregate.MustResolve("ROW_NUMBER")
	number := u.plan.Ref(u.plan.NewColumn("row_number", signature.Result))
	window := &plan.Window{
		Input: input, PartitionBy: xslices.AppendMissing(nil, b.columns...), OrderBy: order,
		Calls: []plan.WindowCall{{Column: number.Column, Signature: signature}},
	}
	conditions := []*plan.Expr{predicate("<=", number, bigint(n.End()))}
	if n.Offset > 0 {
		conditions = append(conditions, predicate(">", number, bigint(n.Offset)))
	}
	return plan.Filtered(window, conditions), b
}

// orderOf returns the keys by which the rows of n are sorted, if they are.
func orderOf(n plan.Node) []plan.SortKey {
	switch n := n.(type) {
	case *plan.Sort:
		return slices.Clone(n.Keys)
	case *plan.Filter, *plan.Compute, *plan.Limit:
		return orderOf(*n.Inputs()[0])
	default:
		return nil
	}
}

func bigint(n int64) *plan.Expr { return plan.Literal(types.Value{Int: n}, types.Of(types.BigInt)) }
