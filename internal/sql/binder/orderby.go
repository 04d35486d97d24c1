package binder

import (
	"slices"

	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

type orderKey struct {
	syntax.OrderItem
	expr *plan.Expr
}

// sorted orders a query that is not a plain SELECT by its own columns.
func (b *binder) sorted(r relation, orderBy []syntax.OrderItem) (relation, error) {
	q := &selection{binder: b, relation: r}
	for _, c := range r.columns {
		q.items = append(q.items, item{c.name, b.plan.Ref(c.id)})
	}
	if err := q.bindOrderBy(orderBy, nil); err != nil {
		return relation{}, err
	}
	return q.project(orderBy[0].Expr, false)
}

func (q *selection) bindOrderBy(orderBy []syntax.OrderItem, aggregates *grouping) error {
	x := q.in("ORDER BY")
	x.grouping, x.items = aggregates, q.items
	for _, key := range orderBy {
		e, err := q.itemOrExpr(x, key.Expr)
		if err != nil {
			return err
		}
		if e.Type.Kind.IsNested() {
			return Unsupported(key.Expr, "ORDER BY over "+e.Type.String())
		}
		q.order = append(q.order, orderKey{key, e})
	}
	return nil
}

// sort orders input, which already has the selected columns.
func (q *selection) sort(input plan.Node, selected *projection, distinct bool) (plan.Node, error) {
	hidden := projection{plan: q.plan}
	var keys []plan.SortKey
	for _, key := range q.order {
		e := q.replaceParts(key.expr, selected.find)
		if distinct && !e.Columns().SubsetOf(plan.Output(input)) {
			return nil, errorAt(key.Expr, "with SELECT DISTINCT, ORDER BY can use only what is selected")
		}
		if e.IsLiteral() {
			continue
		}
		id := hidden.column(e, "")
		if !slices.ContainsFunc(keys, func(k plan.SortKey) bool { return k.Column == id }) {
			nullsLast := key.Nulls == syntax.NullsLast || key.Nulls == syntax.NullsDefault && key.Desc
			keys = append(keys, plan.SortKey{Column: id, Descending: key.Desc, NullsLast: nullsLast})
		}
	}
	if len(keys) == 0 {
		return input, nil
	}
	return &plan.Sort{Input: hidden.over(input), Keys: keys, Limit: plan.Unlimited}, nil
}
