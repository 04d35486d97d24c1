package binder

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// grouping collects the keys and the aggregate calls of a SELECT, both over the columns of FROM.
type grouping struct {
	keys  []*plan.Expr
	calls []aggregateCall
	// results are the columns of the calls.
	results plan.ColumnSet
}

func (q *selection) bindGroupBy(groupBy *syntax.GroupBy) error {
	if groupBy == nil {
		return nil
	}
	if groupBy.All {
		for _, it := range q.items {
			if columns := it.expr.Columns(); !columns.Intersects(q.grouping.results) {
				if err := q.addKey(it.expr, groupBy); err != nil {
					return err
				}
			}
		}
	}
	x := q.in("GROUP BY")
	x.items, x.shadowing = q.items, plan.Output(q.node)
	for _, element := range groupBy.Items {
		if element.Kind != syntax.GroupingKeys {
			return Unsupported(element, [...]string{syntax.GroupingRollup: "ROLLUP", syntax.GroupingCube: "CUBE", syntax.GroupingSets: "GROUPING SETS"}[element.Kind])
		}
		for _, key := range element.Keys {
			e, err := q.itemOrExpr(x, key)
			if err == nil {
				err = q.addKey(e, key)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *selection) addKey(e *plan.Expr, at syntax.Node) error {
	switch {
	case e.Columns().Intersects(q.grouping.results):
		return errorAt(at, "an aggregate function is not allowed in GROUP BY")
	case e.Type.Kind.IsNested():
		return Unsupported(at, "GROUP BY over "+e.Type.String())
	case !slices.ContainsFunc(q.grouping.keys, e.Equal):
		q.grouping.keys = append(q.grouping.keys, e)
	}
	return nil
}

func (q *selection) bindHaving(having syntax.Expr) (err error) {
	if having == nil {
		return nil
	}
	x := q.in("HAVING")
	x.grouping, x.items = &q.grouping, q.items
	for _, key := range q.grouping.keys {
		key.AddColumns(&x.shadowing)
	}
	q.having, err = x.condition(having)
	return err
}

// aggregate adds the Aggregate and its HAVING, and rewrites the later clauses to read its columns.
func (q *selection) aggregate(s *syntax.Select) error {
	g := &q.grouping
	if len(g.keys) == 0 && len(g.calls) == 0 {
		// An Aggregate needs something to yield.
		if _, err := q.in("SELECT").addAggregate(g, &syntax.Call{Pos: s.Pos, Name: "COUNT", Star: true}); err != nil {
			return err
		}
	}
	inputs := projection{plan: q.plan}
	n := &plan.Aggregate{Keys: make([]plan.ColumnID, len(g.keys)), Calls: make([]plan.AggregateCall, len(g.calls))}
	for i, key := range g.keys {
		n.Keys[i] = inputs.column(key, q.nameOf(key))
	}
	for i, call := range g.calls {
		n.Calls[i] = call.over(&inputs)
	}
	n.Input = inputs.over(q.node)
	q.node = n
	return q.regroup(n)
}

// regroup rewrites the clauses that follow GROUP BY to read the columns of n.
func (q *selection) regroup(n *plan.Aggregate) (err error) {
	findKey := func(e *plan.Expr) plan.ColumnID {
		if i := slices.IndexFunc(q.grouping.keys, e.Equal); i >= 0 {
			return n.Keys[i]
		}
		return 0
	}
	yielded := plan.Output(n)
	checkGrouped := func(e *plan.Expr) *plan.Expr {
		if e.IsColumn() && !yielded.Has(e.Column) && err == nil {
			name := q.columns[slices.IndexFunc(q.columns, func(c column) bool { return c.id == e.Column })].name
			err = errorAt(e.Pos, "column %q must be in GROUP BY or inside an aggregate function", name)
		}
		return e
	}
	rewrite := func(e *plan.Expr) *plan.Expr { return q.replaceParts(e, findKey).Rewrite(checkGrouped) }
	for i, it := range q.items {
		q.items[i].expr = rewrite(it.expr)
	}
	if q.having != nil {
		q.node = plan.Filtered(n, plan.Conjuncts(nil, rewrite(q.having)))
	}
	for i, key := range q.order {
		q.order[i].expr = rewrite(key.expr)
	}
	return err
}

// nameOf returns the name under which e is selected, if it is.
func (q *selection) nameOf(e *plan.Expr) string {
	if i := slices.IndexFunc(q.items, func(it item) bool { return it.expr.Equal(e) }); i >= 0 {
		return q.items[i].name
	}
	return ""
}
