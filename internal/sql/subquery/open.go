package subquery

import (
	"slices"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// opened is a subquery that no longer reads outer columns, ready to be joined to its site.
type opened struct {
	// rows is nil if the subquery has at most one row, whose columns the site already has.
	rows plan.Node
	// conditions tell which rows belong to an outer row, and values are the subquery's columns for such a pair.
	conditions, values []*plan.Expr
	// operands are those of an Any, as columns of the site.
	operands []*plan.Expr
	// unique says that no outer row has two matches.
	unique bool
	pos    syntax.Pos
}

// correlation is a copy of a subquery on its way to being opened.
type correlation struct {
	*site
	// outer holds the columns of the site.
	outer plan.ColumnSet
	// guard is the site's column that tells which rows evaluate the subquery, if that may fail and not all do.
	guard *plan.Expr
	// dependent holds the nodes whose rows depend on the outer row, as of the latest call of survey.
	dependent map[plan.Node]bool
	pos       syntax.Pos
}

// open prepares one use of a subquery.
func (s *site) open(q *Query, call, guard *plan.Expr) opened {
	return s.openWhere(q, call, guard, nil, nil)
}

// openWhere is open for a subquery whose rows must also meet conditions, which know its columns by the given aliases.
func (s *site) openWhere(q *Query, call, guard *plan.Expr, aliases []plan.ColumnID, conditions []*plan.Expr) opened {
	s.last = call.Pos
	if s.expansions++; s.expansions > MaxQueries {
		s.fail(tooManySubqueries(call.Pos))
	}
	s.fail(s.ctx.Err())
	args := xslices.Map(call.Args[1:], func(arg *plan.Expr) *plan.Expr { return s.column(s.expr(arg, guard), guard) })
	c := &correlation{site: s, pos: call.Pos}
	if q.risky && guard != nil {
		c.guard = s.column(guard, nil)
	}
	o := opened{operands: args[q.Params:], pos: call.Pos}
	if s.err != nil {
		o.values = s.refs(q.Columns)
		return o
	}
	copier := s.copier()
	root := s.copy(copier, q.Root)
	MapParams(root, func(i int, param *plan.Expr) *plan.Expr { return args[i].At(param.Pos) })
	columns := copier.Columns(q.Columns)
	o.values = s.refs(columns)
	root = plan.Filtered(root, plan.SubstituteAll(conditions, s.plan.Renaming(aliases, columns)))
	if q.Kind == Exists || q.Kind == Any {
		root = withoutCounts(root, q.Kind == Exists)
	}
	c.outer = plan.Output(s.rows)
	c.survey(root)
	if !c.openOneRow(root, &o) {
		c.openRows(root, q.Kind == Any, &o)
	}
	return o
}

// withoutCounts removes the steps at the top of n that change only the order of its
// rows or how often each appears, or, if only existence matters, which of them are kept.
func withoutCounts(n plan.Node, existence bool) plan.Node {
	switch n := n.(type) {
	case *plan.Sort:
		return withoutCounts(n.Input, existence)
	case *plan.Limit:
		if existence && n.Offset == 0 && n.Count > 0 {
			return withoutCounts(n.Input, existence)
		}
	case *plan.Aggregate:
		if len(n.Calls) == 0 && len(n.Keys) > 0 {
			return withoutCounts(n.Input, existence)
		}
	case *plan.Compute:
		if existence {
			return withoutCounts(n.Input, existence)
		}
	}
	return n
}

// survey finds the dependent nodes under root. Under a guard, a node that may fail
// depends on the outer row too: it must see no rows unless some outer row asks for them.
func (c *correlation) survey(root plan.Node) {
	c.dependent = map[plan.Node]bool{}
	plan.Rewrite(root, func(n plan.Node) plan.Node {
		var read plan.ColumnSet
		if _, shared := n.(*plan.Reuse); !shared {
			n.AddReferences(&read)
		}
		if read.Intersects(c.outer) || c.guard != nil && c.ofNode(n)&mayFail != 0 ||
			slices.ContainsFunc(n.Inputs(), func(input *plan.Node) bool { return c.dependent[*input] }) {
			c.dependent[n] = true
		}
		return n
	})
}

// openRows opens a subquery with any number of rows. If inner, its values must not read outer columns.
func (c *correlation) openRows(root plan.Node, inner bool, o *opened) {
	if c.guard == nil {
		l := &lifter{correlation: c}
		var pinned plan.ColumnSet
		if inner {
			pinned = plan.And(o.values).Columns()
		}
		root = l.node(root, pinned)
		o.conditions, o.values = l.conditions, plan.SubstituteAll(o.values, l.definition)
	}
	root, matches := c.decorrelate(root, false)
	o.conditions = append(matches, o.conditions...)
	o.unique = c.groupedBy(root, o.conditions)
	o.rows = c.node(root)
}

// groupedBy reports whether n is an aggregation, and the conditions equate each of its keys with an outer value.
func (c *correlation) groupedBy(n plan.Node, conditions []*plan.Expr) bool {
	switch n := n.(type) {
	case *plan.Filter, *plan.Compute:
		return c.groupedBy(*n.Inputs()[0], conditions)
	case *plan.Aggregate:
		var equated plan.ColumnSet
		for _, condition := range conditions {
			if eq, ok := condition.EqualityBetween(c.outer, plan.Output(n)); ok && eq.Right.IsColumn() {
				equated.Add(eq.Right.Column)
			}
		}
		return plan.SetOf(n.Keys...).SubsetOf(equated)
	default:
		return false
	}
}
