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

func (k orderKey) nullsLast() bool {
	return k.Nulls == syntax.NullsLast || k.Nulls == syntax.NullsDefault && k.Desc
}

// appendTo adds e, in the direction of k, to an order, unless it could break no tie.
func (k orderKey) appendTo(order []plan.SortKey, e *plan.Expr, columns *projection) []plan.SortKey {
	if e.IsLiteral() {
		return order
	}
	id := columns.column(e, "")
	if slices.ContainsFunc(order, func(earlier plan.SortKey) bool { return earlier.Column == id }) {
		return order
	}
	return append(order, plan.SortKey{Column: id, Descending: k.Desc, NullsLast: k.nullsLast()})
}

// orderKeys binds an ORDER BY, given how to bind one key: only in that of a query is a number a position.
func orderKeys(items []syntax.OrderItem, bind func(syntax.Expr) (*plan.Expr, error)) ([]orderKey, error) {
	keys := make([]orderKey, len(items))
	for i, key := range items {
		e, err := bind(key.Expr)
		if err != nil {
			return nil, err
		}
		if e.Type.Kind.IsNested() {
			return nil, Unsupported(key.Expr, "ORDER BY over "+e.Type.String())
		}
		keys[i] = orderKey{key, e}
	}
	return keys, nil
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

func (q *selection) bindOrderBy(orderBy []syntax.OrderItem, aggregates *grouping) (err error) {
	x := q.in("ORDER BY")
	x.grouping, x.items = aggregates, q.items
	q.order, err = orderKeys(orderBy, func(key syntax.Expr) (*plan.Expr, error) { return q.itemOrExpr(x, key) })
	return err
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
		keys = key.appendTo(keys, e, &hidden)
	}
	if len(keys) == 0 {
		return input, nil
	}
	return &plan.Sort{Input: hidden.over(input), Keys: keys, Limit: plan.Unlimited}, nil
}
