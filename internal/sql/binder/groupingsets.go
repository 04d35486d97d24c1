package binder

import (
	"fmt"
	"slices"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

const (
	// maxGroupingSets admits a CUBE of twelve keys.
	maxGroupingSets = 4096
	// maxSetCells bounds the grouping sets times their columns, which is the size of their plan.
	maxSetCells = 1 << 18
	// maxIndicatorArgs is as many bits as a BIGINT has beside its sign.
	maxIndicatorArgs = 63
)

// groupingSet lists keys by their index.
type groupingSet []int

func (s groupingSet) with(t groupingSet) groupingSet {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s, t))))
}

// crossSets returns the grouping sets of a GROUP BY, each of which also has the common keys.
func (q *selection) crossSets(x *exprBinder, common groupingSet, groupBy *syntax.GroupBy) ([]groupingSet, error) {
	sets := []groupingSet{nil}
	for _, element := range groupBy.Items {
		choices, err := q.setsOf(x, element)
		if err == nil && len(choices) > 1 {
			sets, err = q.cross(sets, choices, element)
		} else if err == nil {
			common = append(common, choices[0]...)
		}
		if err != nil {
			return nil, err
		}
	}
	sets, err := q.cross(sets, []groupingSet{common}, groupBy)
	seen := map[string]bool{}
	return slices.DeleteFunc(sets, func(set groupingSet) bool {
		if !groupBy.Distinct {
			return false
		}
		text := fmt.Sprint(set)
		repeated := seen[text]
		seen[text] = true
		return repeated
	}), err
}

func (q *selection) cross(left, right []groupingSet, at syntax.Node) ([]groupingSet, error) {
	if err := q.checkSets(len(left)*len(right), at); err != nil {
		return nil, err
	}
	product := make([]groupingSet, 0, len(left)*len(right))
	for _, l := range left {
		for _, r := range right {
			product = append(product, l.with(r))
		}
	}
	return product, nil
}

func (q *selection) checkSets(sets int, at syntax.Node) error {
	switch columns := len(q.grouping.keys) + len(q.grouping.indicators) + len(q.grouping.calls); {
	case sets > maxGroupingSets:
		return errorAt(at, "a GROUP BY can have at most %d grouping sets", maxGroupingSets)
	case sets > 1 && sets*columns > maxSetCells:
		return errorAt(at, "%d grouping sets can have at most %d keys, aggregate functions and GROUPING calls together", sets, maxSetCells/sets)
	default:
		return nil
	}
}

// setsOf returns the grouping sets of one element.
func (q *selection) setsOf(x *exprBinder, element *syntax.Grouping) (sets []groupingSet, err error) {
	if element.Kind == syntax.GroupingKeys {
		set, err := q.bindSet(x, element.Keys)
		return []groupingSet{set}, err
	}
	if element.Kind != syntax.GroupingSets {
		sets = []groupingSet{nil}
	}
	for _, part := range element.Items {
		inner, err := q.setsOf(x, part)
		switch {
		case err != nil:
		case element.Kind == syntax.GroupingCube:
			sets, err = q.cross(sets, append(inner, nil), element)
		case element.Kind == syntax.GroupingRollup:
			sets = slices.Insert(sets, 0, sets[0].with(inner[0]))
		default:
			sets = append(sets, inner...)
		}
		if err == nil {
			err = q.checkSets(len(sets), element)
		}
		if err != nil {
			return nil, err
		}
	}
	return sets, nil
}

func (q *selection) bindSet(x *exprBinder, keys []syntax.Expr) (groupingSet, error) {
	set := make(groupingSet, len(keys))
	for i, key := range keys {
		e, err := q.itemOrExpr(x, key)
		if err == nil {
			set[i], err = q.addKey(e, key)
		}
		if err != nil {
			return nil, err
		}
	}
	return set, nil
}

// indicator is a call of GROUPING or GROUPING_ID, which has a bit for each argument that a row's grouping set lacks.
type indicator struct {
	call   *syntax.Call
	column plan.ColumnID
	args   []*plan.Expr
	// keys has the index of each argument among the grouping keys, once those are known.
	keys []int
}

func (x *exprBinder) indicatorCall(call *syntax.Call) (*plan.Expr, error) {
	g := x.grouping
	switch {
	case g == nil:
		return nil, errorAt(call, "%s is not allowed in %s", call.Name, x.clause)
	case len(call.Args) == 0 || len(call.Args) > maxIndicatorArgs:
		return nil, errorAt(call, "%s takes from 1 to %d keys of GROUP BY", call.Name, maxIndicatorArgs)
	}
	inner := *x
	inner.clause, inner.grouping, inner.shadowing = call.Name, nil, g.keyColumns()
	args, err := inner.exprs(call.Args...)
	if err != nil {
		return nil, err
	}
	identity := plan.Predicate("GROUPING", call.Pos, args...)
	id, ok := g.known.Get(identity)
	if !ok {
		id = x.plan.NewColumn("grouping", types.Of(types.BigInt))
		g.indicators = append(g.indicators, indicator{call: call, column: id, args: args})
		g.known.Put(identity, id)
		g.results.Add(id)
	}
	return x.plan.Ref(id), nil
}

func (g *grouping) resolveIndicators() error {
	for i := range g.indicators {
		in := &g.indicators[i]
		for j, arg := range in.args {
			key, ok := g.keyIndex.Get(arg)
			if !ok {
				return errorAt(in.call.Args[j], "an argument of %s must be a key of GROUP BY", in.call.Name)
			}
			in.keys = append(in.keys, key)
		}
	}
	return nil
}

func bigint(n int64) *plan.Expr { return plan.Literal(types.Value{Int: n}, types.Of(types.BigInt)) }

// zeroIndicators defines the indicators of a query with one grouping set.
func (g *grouping) zeroIndicators() (assignments []plan.Assignment) {
	for _, in := range g.indicators {
		assignments = append(assignments, plan.Assignment{Column: in.column, Expr: bigint(0)})
	}
	return assignments
}

func (s groupingSet) lacks(key int) bool {
	_, found := slices.BinarySearch(s, key)
	return !found
}

func (in indicator) valueIn(set groupingSet) *plan.Expr {
	var bits int64
	for _, key := range in.keys {
		if bits <<= 1; set.lacks(key) {
			bits++
		}
	}
	return bigint(bits)
}

// aggregateSets aggregates a copy of each row for every grouping set, in which the keys that the set lacks are NULL.
// It replaces each of the keys with the column that holds it afterwards.
func (q *selection) aggregateSets(inputs *projection, keys []plan.ColumnID, calls []columnCall) (plan.Node, error) {
	g := &q.grouping
	if err := q.checkSets(len(g.sets), g.pos); err != nil {
		return nil, err
	}
	seeded := slices.ContainsFunc(g.sets, func(set groupingSet) bool { return len(set) == 0 })
	for i, call := range calls {
		if seeded && len(call.Args) == 0 && call.Filter == 0 {
			// COUNT(*) must not count a seed.
			calls[i].Args = []plan.ColumnID{inputs.column(plan.Bool(true), "")}
			calls[i].Signature = aggregate.MustResolve("COUNT", types.Of(types.Boolean))
		}
	}
	expand := q.expandSets(inputs.over(q.node), keys)
	groups := xslices.AppendMissing(slices.Clone(keys), expand.Columns...)
	if !seeded {
		return q.aggregation(expand, groups, calls)
	}
	return q.aggregation(q.seed(expand, calls), groups, calls)
}

// expandSets adds the number of the set, the indicators, and in place of each key that some set lacks a column that is NULL there.
func (q *selection) expandSets(input plan.Node, keys []plan.ColumnID) *plan.Expand {
	g := &q.grouping
	n := &plan.Expand{Input: input, Rows: make([][]*plan.Expr, len(g.sets))}
	add := func(id plan.ColumnID, value func(number int, set groupingSet) *plan.Expr) {
		n.Columns = append(n.Columns, id)
		for i, set := range g.sets {
			n.Rows[i] = append(n.Rows[i], value(i, set))
		}
	}
	for key, id := range keys {
		if !slices.ContainsFunc(g.sets, func(set groupingSet) bool { return set.lacks(key) }) {
			continue
		}
		value, null := q.plan.Ref(id), plan.Null(q.plan.Type(id))
		keys[key] = q.plan.CopyColumn(id)
		add(keys[key], func(_ int, set groupingSet) *plan.Expr {
			if set.lacks(key) {
				return null
			}
			return value
		})
	}
	add(q.plan.NewColumn("set", types.Of(types.BigInt)), func(number int, _ groupingSet) *plan.Expr { return bigint(int64(number)) })
	for _, in := range g.indicators {
		add(in.column, func(_ int, set groupingSet) *plan.Expr { return in.valueIn(set) })
	}
	return n
}

// seed adds a row for each empty grouping set, so that its group exists even if the input has no rows. No call counts
// such a row, since all operands are NULL in it. The result takes over the columns of expand, and the calls are renamed to read it.
func (q *selection) seed(expand *plan.Expand, calls []columnCall) plan.Node {
	union := &plan.Union{Columns: expand.Columns}
	expand.Columns = xslices.Map(expand.Columns, q.plan.CopyColumn)
	rows := slices.Clone(expand.Columns)
	united := renamer(func(id plan.ColumnID) plan.ColumnID {
		rows, union.Columns = append(rows, id), append(union.Columns, q.plan.CopyColumn(id))
		return union.Columns[len(union.Columns)-1]
	})
	for i, call := range calls {
		calls[i].Args, calls[i].order = xslices.Map(call.Args, united), renamedOrder(call.order, united)
		if call.Filter != 0 {
			calls[i].Filter = united(call.Filter)
		}
	}
	seeds := &plan.Values{Columns: xslices.Map(union.Columns, q.plan.CopyColumn)}
	nulls := xslices.Map(rows[len(expand.Columns):], func(id plan.ColumnID) *plan.Expr { return plan.Null(q.plan.Type(id)) })
	for i, set := range q.grouping.sets {
		if len(set) == 0 {
			seeds.Rows = append(seeds.Rows, slices.Concat(expand.Rows[i], nulls))
		}
	}
	union.Branches = []plan.Branch{{Input: expand, Columns: rows}, {Input: seeds, Columns: slices.Clone(seeds.Columns)}}
	return union
}
