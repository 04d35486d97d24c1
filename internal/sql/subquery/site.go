package subquery

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/plan"
)

// site is the input of a node whose expressions have subqueries. It grows by a join for each of them.
//
// A guard is a BOOLEAN over its rows that cannot fail, or nil for all rows.
// Where a guard is not TRUE, an expression's value is of no interest, but it must not fail.
type site struct {
	*flattener
	rows plan.Node
	// joined holds the values of the calls that have been replaced for all rows.
	joined map[*plan.Expr]*plan.Expr
}

func (f *flattener) site(rows plan.Node) *site { return &site{flattener: f, rows: rows} }

// require keeps the rows for which c is TRUE.
func (s *site) require(c *plan.Expr) {
	call, negated := c, false
	for call.Function == "NOT" {
		call, negated = call.Args[0], !negated
	}
	if q := s.query(call); q != nil && q.Kind != Scalar && s.err == nil {
		s.semiJoin(q, call, negated)
		return
	}
	c = s.truth(c, nil)
	s.rows = plan.Filtered(s.rows, []*plan.Expr{c})
}

// truth is expr for a condition of which it matters only whether it is TRUE.
func (s *site) truth(e, guard *plan.Expr) *plan.Expr {
	switch q := s.query(e); {
	case q != nil && q.Kind == Any && s.err == nil:
		return s.any(q, e, guard, false)
	case s.In(e) && (e.Function == "AND" || e.Function == "OR"):
		return s.lazily(e, guard, s.truth)
	default:
		return s.expr(e, guard)
	}
}

// expr returns e with each subquery replaced by its value.
func (s *site) expr(e, guard *plan.Expr) *plan.Expr {
	if s.err != nil || !s.In(e) {
		return e
	}
	q := s.query(e)
	if q == nil {
		return s.lazily(e, guard, s.expr)
	}
	if value := s.joined[e]; value != nil {
		return value
	}
	var value *plan.Expr
	switch q.Kind {
	case Scalar:
		value = s.scalar(q, e, guard)
	case Exists:
		value = s.mark(s.open(q, e, guard))
	default:
		value = s.any(q, e, guard, true)
	}
	if guard == nil || !s.has(e, hasGuarded) {
		if s.joined == nil {
			s.joined = map[*plan.Expr]*plan.Expr{}
		}
		s.joined[e] = value
	}
	return value
}

// lazily replaces the arguments of a call, giving each the guard under which the call evaluates it.
func (s *site) lazily(e, guard *plan.Expr, replace func(e, guard *plan.Expr) *plan.Expr) *plan.Expr {
	args := slices.Clone(e.Args)
	// Only arguments before the last subquery that may fail have to tell which rows go on.
	last := len(args) - 1
	for last >= 0 && !s.has(args[last], hasGuarded) {
		last--
	}
	var branch *plan.Expr
	for i, arg := range e.Args {
		if branch != nil {
			args[i], branch = replace(arg, branch), nil
			continue
		}
		if args[i] = replace(arg, guard); i >= last || s.err != nil {
			continue
		}
		switch e.Function {
		case "AND":
			args[i] = s.column(args[i], guard)
			guard = s.narrowed(guard, predicate("IS NOT FALSE", args[i]))
		case "OR":
			args[i] = s.column(args[i], guard)
			guard = s.narrowed(guard, predicate("IS NOT TRUE", args[i]))
		case "COALESCE":
			args[i] = s.column(args[i], guard)
			guard = s.narrowed(guard, predicate("IS NULL", args[i]))
		case "CASE", "SWITCH":
			args[i] = s.column(args[i], guard)
			taken := args[i]
			if e.Function == "SWITCH" {
				if i == 0 {
					continue
				}
				taken = predicate("=", args[0], taken)
			}
			branch, guard = both(guard, taken), s.narrowed(guard, predicate("IS NOT TRUE", taken))
		}
	}
	return e.WithArgs(args)
}

func (s *site) narrowed(guard, condition *plan.Expr) *plan.Expr {
	if guard == nil {
		return condition
	}
	return s.column(both(guard, condition), nil)
}

// column returns a reference to a column that holds e, which has no subquery.
func (s *site) column(e, guard *plan.Expr) *plan.Expr {
	if e.IsColumn() {
		return e
	}
	if e.NeedsGuards() {
		e = onlyIf(guard, e)
	}
	if s.fail(s.spend(termsPerNode)); s.err != nil {
		return e
	}
	var id plan.ColumnID
	s.rows, id = s.add(s.rows, e)
	return s.plan.Ref(id).At(e.Pos)
}

// attach joins a subquery's rows to the site's.
func (s *site) attach(kind pb.Join_Kind, right plan.Node, conditions ...*plan.Expr) *plan.Join {
	join := &plan.Join{Kind: kind, Left: s.rows, Right: right, Conditions: slices.Clone(conditions)}
	s.rows = join
	return join
}

// mark returns whether a row has a match in o that also meets the tests. The answer is never NULL.
func (s *site) mark(o opened, tests ...*plan.Expr) *plan.Expr {
	conditions := slices.Concat(o.conditions, tests)
	if o.rows == nil {
		return predicate("IS TRUE", plan.And(conditions))
	}
	join := s.attach(pb.Join_MARK, o.rows, conditions...)
	join.Mark = s.plan.NewColumn("", plan.Bool(true).Type)
	return s.plan.Ref(join.Mark)
}

// keep drops the rows whose mark would not be as wanted.
func (s *site) keep(matched bool, o opened, tests ...*plan.Expr) {
	conditions := slices.Concat(o.conditions, tests)
	switch {
	case o.rows == nil && matched:
		s.rows = plan.Filtered(s.rows, conditions)
	case o.rows == nil:
		s.rows = plan.Filtered(s.rows, []*plan.Expr{predicate("IS NOT TRUE", plan.And(conditions))})
	case matched:
		s.attach(pb.Join_SEMI, o.rows, conditions...)
	default:
		s.attach(pb.Join_ANTI, o.rows, conditions...)
	}
}

// semiJoin keeps the rows for which an Exists or an Any is TRUE or, if negated, FALSE.
func (s *site) semiJoin(q *Query, call *plan.Expr, negated bool) {
	o := s.open(q, call, nil)
	if q.Kind == Exists {
		s.keep(!negated, o)
		return
	}
	for _, p := range s.probes(q, o, negated) {
		s.keep(!negated, p.opened, p.tests...)
	}
}

func (s *site) scalar(q *Query, call, guard *plan.Expr) *plan.Expr {
	o := s.open(q, call, guard)
	kind := pb.Join_LEFT
	if q.plural && !o.unique {
		kind = pb.Join_SINGLE
		if guard != nil {
			o.conditions = append(o.conditions, guard)
		}
	}
	return s.padded(kind, o)[0]
}

// padded joins o without dropping a row, and returns its values, which are NULL for a row without a match.
func (s *site) padded(kind pb.Join_Kind, o opened) []*plan.Expr {
	var matched *plan.Expr
	if o.rows == nil && len(o.conditions) > 0 {
		matched = plan.And(o.conditions)
	}
	values := slices.Clone(o.values)
	for i, value := range values {
		if o.rows != nil && value.IsColumn() && plan.Output(o.rows).Has(value.Column) {
			continue
		}
		if o.rows != nil && matched == nil {
			var id plan.ColumnID
			o.rows, id = s.add(o.rows, plan.Bool(true))
			matched = s.plan.Ref(id)
		}
		values[i] = onlyIf(matched, value)
	}
	if o.rows != nil {
		s.attach(kind, o.rows, o.conditions...)
	}
	return values
}
