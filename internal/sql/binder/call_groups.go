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

// maxCallGroups bounds the different DISTINCT arguments and orders of a SELECT. Each multiplies its rows and widens them.
const maxCallGroups = 256

// columnCall is an aggregate call over columns, with the modifiers that an Aggregate's calls lack.
// With DISTINCT it has no filter, and any arguments past those of its signature only tell rows apart.
type columnCall struct {
	plan.AggregateCall
	pos      syntax.Pos
	distinct bool
	order    []plan.SortKey
}

// callGroup is the calls that can read the same rows in the same order.
type callGroup struct {
	distinct bool
	order    []plan.SortKey
	calls    []columnCall
}

func groupCalls(calls []columnCall) ([]*callGroup, error) {
	var groups []*callGroup
	var unordered []columnCall
	byNeeds := map[string]*callGroup{}
	for _, call := range calls {
		if !call.distinct && len(call.order) == 0 {
			unordered = append(unordered, call)
			continue
		}
		needs := fmt.Sprint(call.order)
		if call.distinct {
			needs += fmt.Sprint(call.Args)
		}
		if byNeeds[needs] == nil {
			byNeeds[needs] = &callGroup{distinct: call.distinct, order: call.order}
			if groups = append(groups, byNeeds[needs]); len(groups) > maxCallGroups {
				return nil, errorAt(call.pos, "the aggregate functions of a SELECT can have at most %d different DISTINCT arguments and orders", maxCallGroups)
			}
		}
		byNeeds[needs].calls = append(byNeeds[needs].calls, call)
	}
	if i := slices.IndexFunc(groups, func(g *callGroup) bool { return !g.distinct }); i >= 0 {
		groups[i].calls = append(groups[i].calls, unordered...)
	} else if len(unordered) > 0 || len(groups) == 0 {
		groups = append(groups, &callGroup{calls: unordered})
	}
	return groups, nil
}

// aggregation returns ordinary Aggregates that yield the keys and the calls.
//
// The first computes the calls without DISTINCT, and has the arguments of the others among its keys, which drops
// their duplicates. The second computes those others. If there are several call groups, each gets its own copy of every row.
func (b *binder) aggregation(input plan.Node, keys []plan.ColumnID, calls []columnCall) (plan.Node, error) {
	groups, err := groupCalls(calls)
	if err != nil {
		return nil, err
	}
	first := &plan.Aggregate{Input: input, Keys: slices.Clone(keys)}
	second := &plan.Aggregate{Input: first, Keys: keys}
	var isPlain plan.ColumnID
	if len(groups) > 1 {
		first.Input, isPlain = b.separate(input, groups)
	}
	for _, g := range groups {
		target := first
		if g.distinct {
			target = second
			first.Keys = xslices.AppendMissing(first.Keys, g.calls[0].Args...)
			for _, key := range g.order {
				first.Keys = xslices.AppendMissing(first.Keys, key.Column)
			}
		}
		target.Order = append(target.Order, g.order...)
		for _, call := range g.calls {
			call.Args = slices.Clone(call.Args[:len(call.Signature.Params)])
			target.Calls = append(target.Calls, call.AggregateCall)
		}
	}
	switch {
	case len(second.Calls) == 0:
		return first, nil
	case len(first.Calls) == 0:
		return second, nil
	default:
		return b.carryResults(first, second, isPlain), nil
	}
}

// separate copies each row for every call group, and points each at columns that are NULL in the others' copies.
// It also returns a column that tells whether a copy is for calls without DISTINCT.
func (b *binder) separate(input plan.Node, groups []*callGroup) (plan.Node, plan.ColumnID) {
	isPlain := b.plan.NewColumn("plain", types.Of(types.Boolean))
	n := &plan.Expand{Input: input, Columns: []plan.ColumnID{isPlain}, Rows: make([][]*plan.Expr, len(groups))}
	for i, g := range groups {
		n.Rows[i] = []*plan.Expr{plan.Bool(!g.distinct)}
	}
	for i, g := range groups {
		// The copy of no column is TRUE, as is the filter of a call that has none.
		own := renamer(func(id plan.ColumnID) plan.ColumnID {
			value := plan.Bool(true)
			if id != 0 {
				value = b.plan.Ref(id)
			}
			null := plan.Null(value.Type)
			for j := range n.Rows {
				n.Rows[j] = append(n.Rows[j], null)
			}
			n.Rows[i][len(n.Columns)] = value
			n.Columns = append(n.Columns, b.plan.NewColumn("", value.Type))
			return n.Columns[len(n.Columns)-1]
		})
		g.order = renamedOrder(g.order, own)
		for j, call := range g.calls {
			if g.distinct {
				g.calls[j].Args = xslices.Map(call.Args, own)
			} else {
				g.calls[j].Filter = own(call.Filter)
			}
		}
	}
	return n, isPlain
}

// renamer returns a function that gives what fresh gave when it was first asked about a column.
func renamer(fresh func(plan.ColumnID) plan.ColumnID) func(plan.ColumnID) plan.ColumnID {
	renamed := map[plan.ColumnID]plan.ColumnID{}
	return func(id plan.ColumnID) plan.ColumnID {
		if renamed[id] == 0 {
			renamed[id] = fresh(id)
		}
		return renamed[id]
	}
}

func renamedOrder(order []plan.SortKey, rename func(plan.ColumnID) plan.ColumnID) []plan.SortKey {
	order = slices.Clone(order)
	for i, key := range order {
		order[i].Column = rename(key.Column)
	}
	return order
}

// carryResults passes the results of the first aggregation through the second. Each group has them in its one plain row.
func (b *binder) carryResults(first, second *plan.Aggregate, isPlain plan.ColumnID) plan.Node {
	first.Keys = append(first.Keys, isPlain)
	var counts []plan.Assignment
	for i, call := range first.Calls {
		t := call.Signature.Result
		pick := aggregate.MustResolve("ANY_VALUE", t)
		first.Calls[i].Column = b.plan.NewColumn("", t)
		carried := plan.AggregateCall{Column: call.Column, Signature: pick, Args: []plan.ColumnID{first.Calls[i].Column}, Filter: isPlain}
		if name := call.Signature.Name; len(second.Keys) == 0 && (name == "COUNT" || name == "APPROX_COUNT_DISTINCT") {
			// An empty input has no such row.
			carried.Column = b.plan.NewColumn("", t)
			orZero := plan.Call("COALESCE", t, syntax.Pos{}, b.plan.Ref(carried.Column), plan.Literal(types.Value{}, t))
			counts = append(counts, plan.Assignment{Column: call.Column, Expr: orZero})
		}
		second.Calls = append(second.Calls, carried)
		if f := b.plan.UserFunction(call.Signature.Name); f != nil && len(second.Keys) == 0 {
			counts = append(counts, b.plan.KeepEmptyResult(second, len(second.Calls)-1, f))
		}
	}
	return plan.Computed(second, counts)
}
