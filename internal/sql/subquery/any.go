package subquery

import (
	"slices"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
)

// probe asks whether an outer row has a match in a subquery, or in a summary of it, that passes some tests.
type probe struct {
	opened
	tests []*plan.Expr
}

// any returns the value of an Any. Unless threeValued, FALSE may stand for NULL.
func (s *site) any(q *Query, call, guard *plan.Expr, threeValued bool) *plan.Expr {
	probes := s.probes(q, s.open(q, call, guard), threeValued)
	found := s.mark(probes[0].opened, probes[0].tests...)
	if !threeValued {
		return found
	}
	args := []*plan.Expr{found, plan.Bool(true)}
	for _, p := range probes[1:] {
		args = append(args, s.mark(p.opened, p.tests...), plan.Null(found.Type))
	}
	return plan.Predicate("CASE", call.Pos, append(args, plan.Bool(false))...)
}

// probes returns the probe for a row that makes the comparison TRUE. If threeValued, more follow:
// where the first finds nothing, one of them finds a row just if some comparison is NULL.
func (s *site) probes(q *Query, o opened, threeValued bool) []probe {
	compare := func(values []*plan.Expr) *plan.Expr { return plan.CompareRows(q.Op, o.pos, o.operands, values) }
	if o.rows == nil {
		test := compare(o.values)
		probes := []probe{{o, []*plan.Expr{test}}}
		if threeValued {
			probes = append(probes, probe{o, []*plan.Expr{predicate("IS NULL", test)}})
		}
		return probes
	}
	read := func() opened { return o }
	if threeValued {
		read = s.reader(o)
	}
	first := read()
	probes := []probe{{first, plan.Conjuncts(nil, compare(first.values))}}
	if q.Op != "=" && len(o.values) == 1 {
		probes[0] = s.extremes(q.Op, probes[0])
	}
	switch {
	case !threeValued:
		return probes
	case len(o.values) == 1:
		return append(probes, s.nullSummary(read()))
	}
	// A comparison of rows can be NULL only with a NULL on one side. Hashing on that keeps other pairs apart.
	inner, outer := read(), read()
	inner.rows = plan.Filtered(inner.rows, []*plan.Expr{anyNull(inner.values)})
	var always plan.ColumnID
	outer.rows, always = s.add(outer.rows, plan.Bool(true))
	return append(probes,
		probe{inner, []*plan.Expr{predicate("IS NULL", compare(inner.values))}},
		probe{outer, []*plan.Expr{predicate("=", anyNull(o.operands), s.plan.Ref(always)), predicate("IS NULL", compare(outer.values))}})
}

// reader shares the rows of o, and returns a function that gives o with a new reader of them.
func (s *site) reader(o opened) func() opened {
	columns := readBy(slices.Concat(o.conditions, o.values), plan.Output(o.rows))
	shared := s.share(o.rows)
	return func() opened {
		var own []plan.ColumnID
		next := o
		next.rows, own = shared.read(columns)
		rename := s.plan.Renaming(columns, own)
		next.conditions, next.values = plan.SubstituteAll(o.conditions, rename), plan.SubstituteAll(o.values, rename)
		return next
	}
}

func anyNull(values []*plan.Expr) *plan.Expr {
	return predicate("OR", xslices.Map(values, func(value *plan.Expr) *plan.Expr { return predicate("IS NULL", value) })...)
}

// nullSummary probes for a NULL on either side. For each correlation key,
// it keeps one row if the subquery has a NULL, and one if it has another value.
func (s *site) nullSummary(o opened) probe {
	keys := readBy(o.conditions, plan.Output(o.rows))
	rows, isNull := s.add(o.rows, predicate("IS NULL", o.values[0]))
	o.rows = s.distinct(rows, append(keys, isNull), o.pos)
	return probe{o, []*plan.Expr{predicate("OR", s.plan.Ref(isNull), predicate("IS NULL", o.operands[0]))}}
}

// extremes narrows the probe of an inequality to the least and greatest values for each correlation key.
func (s *site) extremes(op string, p probe) probe {
	value := p.values[0]
	names := []string{"MIN", "MAX"}
	switch op {
	case "<", "<=":
		names = names[1:]
	case ">", ">=":
		names = names[:1]
	}
	summary := &plan.Aggregate{Input: p.rows, Keys: readBy(p.conditions, plan.Output(p.rows))}
	if slices.ContainsFunc(summary.Keys, func(id plan.ColumnID) bool { return s.plan.Type(id).Kind.IsNested() }) {
		return p
	}
	var tests []*plan.Expr
	for _, name := range names {
		signature, err := aggregate.Resolve(name, []types.Type{value.Type})
		if err != nil || !signature.Params[0].SameValues(value.Type) {
			return p
		}
		call := plan.AggregateCall{Column: s.plan.NewColumn("", signature.Result), Signature: signature, Args: []plan.ColumnID{value.Column}}
		summary.Calls = append(summary.Calls, call)
		tests = append(tests, plan.Predicate(op, p.pos, p.operands[0], s.plan.Ref(call.Column)))
	}
	if len(tests) > 1 {
		tests = []*plan.Expr{predicate("OR", tests...)}
	}
	p.rows, p.tests = summary, tests
	return p
}
