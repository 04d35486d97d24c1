package binder

import (
	"slices"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// grouping collects the keys and the aggregate calls of a SELECT, both over the columns of FROM.
type grouping struct {
	keys     []*plan.Expr
	keyIndex plan.ExprMap[int]
	// pos and sets are those of GROUP BY, if there is one.
	pos        syntax.Pos
	sets       []groupingSet
	calls      []aggregateCall
	indicators []indicator
	// results are the columns of the calls and the indicators, and known finds each by its identity.
	results plan.ColumnSet
	known   plan.ExprMap[plan.ColumnID]
	// windows collects window calls. It is nil while they are not allowed.
	windows *windowing
}

func (q *selection) bindGroupBy(groupBy *syntax.GroupBy) (err error) {
	if groupBy == nil {
		return nil
	}
	q.grouping.pos = groupBy.Pos
	var all groupingSet
	if groupBy.All {
		for _, it := range q.items {
			if read := it.expr.Columns(); !read.Intersects(q.grouping.results) && !read.Intersects(q.windows.results) {
				key, err := q.addKey(it.expr, groupBy)
				if err != nil {
					return err
				}
				all = append(all, key)
			}
		}
	}
	x := q.in("GROUP BY")
	x.items, x.shadowing = q.items, plan.Output(q.node)
	q.grouping.sets, err = q.crossSets(x, all, groupBy)
	return err
}

// addKey returns the index of a key, adding it unless it is there already.
func (q *selection) addKey(e *plan.Expr, at syntax.Node) (int, error) {
	g := &q.grouping
	switch read := e.Columns(); {
	case read.Intersects(g.results):
		return 0, errorAt(at, "an aggregate function is not allowed in GROUP BY")
	case read.Intersects(q.windows.results):
		return 0, errorAt(at, "a window function is not allowed in GROUP BY")
	case e.Type.Kind.IsNested():
		return 0, Unsupported(at, "GROUP BY over "+e.Type.String())
	}
	if i, ok := g.keyIndex.Get(e); ok {
		return i, nil
	}
	g.keyIndex.Put(e, len(g.keys))
	g.keys = append(g.keys, e)
	return len(g.keys) - 1, nil
}

func (q *selection) bindHaving(having syntax.Expr) (err error) {
	if having == nil {
		return nil
	}
	x := q.in("HAVING")
	x.grouping, x.items, x.shadowing = &q.grouping, q.items, q.grouping.keyColumns()
	q.grouping.windows = nil
	q.having, err = x.condition(having)
	q.grouping.windows = &q.windows
	if err == nil && q.having.Columns().Intersects(q.windows.results) {
		return errorAt(having, "a window function is not allowed in HAVING; use QUALIFY")
	}
	return err
}

func (g *grouping) keyColumns() (read plan.ColumnSet) {
	for _, key := range g.keys {
		key.AddColumns(&read)
	}
	return read
}

// aggregate adds the aggregation and its HAVING, and rewrites the later clauses to read its columns.
func (q *selection) aggregate() (err error) {
	g := &q.grouping
	if len(g.keys) == 0 && len(g.calls) == 0 {
		// An Aggregate needs something to yield.
		q.addAggregate(g, aggregateCall{signature: aggregate.MustResolve("COUNT"), filter: plan.Bool(true)})
	}
	if err := g.resolveIndicators(); err != nil {
		return err
	}
	var names plan.ExprMap[string]
	for _, it := range q.items {
		names.Put(it.expr, it.name)
	}
	inputs := projection{plan: q.plan}
	keys := make([]plan.ColumnID, len(g.keys))
	for i, key := range g.keys {
		name, _ := names.Get(key)
		keys[i] = inputs.column(key, name)
	}
	calls := xslices.Map(g.calls, func(call aggregateCall) columnCall { return call.over(&inputs) })
	if len(g.sets) > 1 {
		q.node, err = q.aggregateSets(&inputs, keys, calls)
	} else if q.node, err = q.aggregation(inputs.over(q.node), slices.Clone(keys), calls); err == nil {
		q.node = plan.Computed(q.node, g.zeroIndicators())
	}
	if err != nil {
		return err
	}
	return q.regroup(keys)
}

// regroup rewrites the clauses that follow GROUP BY to read the keys from the given columns.
func (q *selection) regroup(keys []plan.ColumnID) (err error) {
	findKey := func(e *plan.Expr) plan.ColumnID {
		if i, ok := q.grouping.keyIndex.Get(e); ok {
			return keys[i]
		}
		return 0
	}
	yielded, from := plan.SetOf(keys...), plan.SetOf(q.columns.ids()...)
	checkGrouped := func(e *plan.Expr) *plan.Expr {
		if e.IsColumn() && from.Has(e.Column) && !yielded.Has(e.Column) && err == nil {
			name := q.columns[slices.IndexFunc(q.columns, func(c column) bool { return c.id == e.Column })].name
			err = errorAt(e.Pos, "column %q must be in GROUP BY or inside an aggregate function", name)
		}
		return e
	}
	rewrite := func(e *plan.Expr) *plan.Expr { return q.replaceParts(e, findKey).Rewrite(checkGrouped) }
	// Even a constant is NULL in the grouping sets that lack it.
	rewriteWhole := func(e *plan.Expr) *plan.Expr {
		if id := findKey(e); id != 0 && len(q.grouping.sets) > 1 {
			return q.plan.Ref(id)
		}
		return rewrite(e)
	}
	for i, it := range q.items {
		q.items[i].expr = rewriteWhole(it.expr)
	}
	if q.having != nil {
		q.node = plan.Filtered(q.node, plan.Conjuncts(nil, rewrite(q.having)))
	}
	q.windows.mapExprs(rewrite)
	if q.qualify != nil {
		q.qualify = rewrite(q.qualify)
	}
	for i, key := range q.order {
		q.order[i].expr = rewriteWhole(key.expr)
	}
	return err
}
