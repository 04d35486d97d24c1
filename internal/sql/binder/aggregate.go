package binder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// countIf is COUNT(*) with its argument as a filter.
const countIf = "COUNT_IF"

// aggregateCall is a call of an aggregate or window function whose arguments are still expressions.
type aggregateCall struct {
	pos       syntax.Pos
	column    plan.ColumnID
	signature *aggregate.Signature
	args      []*plan.Expr
	// filter is TRUE if the call has none.
	filter   *plan.Expr
	distinct bool
	// order is empty unless the result depends on it.
	order []orderKey
}

func (x *exprBinder) aggregateCall(call *syntax.Call) (*plan.Expr, error) {
	if x.grouping == nil {
		return nil, errorAt(call, "aggregate function %s is not allowed in %s", call.Name, x.clause)
	}
	inner := *x
	inner.clause, inner.grouping, inner.items = "another aggregate function", nil, nil
	bound, err := inner.bindAggregate(call, aggregate.Resolve)
	if err != nil {
		return nil, err
	}
	return x.addAggregate(x.grouping, bound), nil
}

// addAggregate returns a reference to the call's result, adding the call to g unless it is there already.
func (b *binder) addAggregate(g *grouping, call aggregateCall) *plan.Expr {
	identity := call.identity()
	if id, ok := g.known.Get(identity); ok && !identity.Volatile() {
		return b.plan.Ref(id)
	}
	call.column = b.plan.NewColumn(strings.ToLower(call.signature.Name), call.signature.Result)
	g.calls = append(g.calls, call)
	g.known.Put(identity, call.column)
	g.results.Add(call.column)
	return b.plan.Ref(call.column)
}

// identity returns an expression, never to be evaluated, that is equal for equal calls.
func (c aggregateCall) identity() *plan.Expr {
	name := "aggregate " + c.signature.Name
	if c.distinct {
		name += " distinct"
	}
	return plan.Predicate(name, c.pos, slices.Concat(c.args, []*plan.Expr{c.filter}, orderIdentity(c.order))...)
}

func orderIdentity(order []orderKey) []*plan.Expr {
	return xslices.Map(order, func(key orderKey) *plan.Expr {
		return plan.Predicate(fmt.Sprint("order ", key.Desc, key.nullsLast()), syntax.Pos{}, key.expr)
	})
}

// bindAggregate binds all of a call but its window.
func (x *exprBinder) bindAggregate(call *syntax.Call, resolve func(string, []types.Type) (*aggregate.Signature, error)) (c aggregateCall, err error) {
	c = aggregateCall{pos: call.Pos, filter: plan.Bool(true), distinct: call.Distinct}
	if call.Star && (call.Name != "COUNT" || call.Distinct) {
		return c, errorAt(call, "%s does not take *", call.Name)
	}
	if err := x.bindOperands(call, &c); err != nil {
		return c, err
	}
	if f := x.plan.UserFunction(call.Name); f != nil {
		return x.userAggregate(call, f, c)
	}
	name, written := call.Name, slices.Clone(c.args)
	switch {
	case name == countIf:
		if len(c.args) != 1 || c.distinct || c.args[0].Type.Kind != types.Boolean && c.args[0].Type.Kind != types.Null {
			return c, errorAt(call, "%s takes one BOOLEAN, and no DISTINCT", countIf)
		}
		c.require(x.coerce(c.args[0], types.Of(types.Boolean), call.Pos))
		name, c.args = "COUNT", nil
	case name == aggregate.ArrayAgg:
		if len(c.args) != 1 {
			return c, errorAt(call, "%s takes one value", name)
		}
		if call.IgnoreNulls {
			c.require(plan.Predicate("IS NOT NULL", call.Pos, c.args[0]))
		}
		c.args = []*plan.Expr{plan.Bool(true), c.args[0]}
		written = slices.Clone(c.args)
	case name == "COUNT" && len(c.args) > 1:
		for _, arg := range c.args[1:] {
			c.require(plan.Predicate("IS NOT NULL", call.Pos, arg))
		}
	case len(c.args) == 0 && c.distinct:
		return c, errorAt(call, "DISTINCT needs an argument")
	}
	taken := takenArgs(name, c.args)
	if c.signature, err = resolve(name, typesOf(taken)); err != nil {
		return c, errorAt(call, "%v%s", err, x.whyText(taken))
	}
	for i, arg := range taken {
		c.args[i] = x.coerce(arg, c.signature.Params[i], call.Pos)
	}
	return c, c.settleModifiers(call, written)
}

// takenArgs returns the arguments that the function sees. The others of a COUNT only tell its rows apart.
func takenArgs[T any](name string, args []T) []T {
	if name == "COUNT" {
		return args[:min(1, len(args))]
	}
	return args
}

// bindOperands binds the arguments, the order and the filter of a call.
func (x *exprBinder) bindOperands(call *syntax.Call, c *aggregateCall) (err error) {
	args, order := call.Args, call.OrderBy
	switch {
	case len(order) > 0 && len(call.WithinGroup) > 0:
		return errorAt(call, "%s cannot have both ORDER BY and WITHIN GROUP", call.Name)
	case call.Name == "PERCENTILE_CONT":
		if len(args) != 1 || len(call.WithinGroup) != 1 || call.Distinct {
			return errorAt(call, "write PERCENTILE_CONT(fraction) WITHIN GROUP (ORDER BY number)")
		}
		args = []syntax.Expr{call.WithinGroup[0].Expr, args[0]}
		if call.WithinGroup[0].Desc {
			args[1] = &syntax.Binary{Pos: call.Pos, Op: syntax.OpMinus, Left: &syntax.Literal{Pos: call.Pos, Kind: syntax.IntegerLiteral, Text: "1"}, Right: args[1]}
		}
	case len(call.WithinGroup) > 0:
		order = call.WithinGroup
	}
	if c.args, err = x.exprs(args...); err != nil {
		return err
	}
	if c.order, err = orderKeys(order, x.expr); err != nil || call.Filter == nil {
		return err
	}
	filter := *x
	filter.clause = "FILTER"
	c.filter, err = filter.condition(call.Filter)
	return err
}

// require narrows the filter. The new condition is tested only where the old one holds.
func (c *aggregateCall) require(condition *plan.Expr) {
	if !c.filter.IsBool(true) {
		condition = plan.Predicate("CASE", c.pos, c.filter, condition, plan.Bool(false))
	}
	c.filter = condition
}

// settleModifiers checks DISTINCT and the order, and drops them where they change nothing. written are the arguments before casts.
func (c *aggregateCall) settleModifiers(call *syntax.Call, written []*plan.Expr) error {
	if !c.signature.Ordered {
		if len(c.order) > 0 && len(call.WithinGroup) > 0 {
			return errorAt(call, "%s takes no WITHIN GROUP", call.Name)
		}
		c.order = nil
	}
	switch c.signature.Name {
	case "MIN", "MAX", "ANY_VALUE", "BOOL_AND", "BOOL_OR", "EVERY", "APPROX_COUNT_DISTINCT":
		c.distinct = false
	}
	if !c.distinct {
		c.args = takenArgs(c.signature.Name, c.args)
		return nil
	}
	for _, arg := range written {
		if arg.Type.Kind.IsNested() {
			return Unsupported(call, "DISTINCT over "+arg.Type.String())
		}
	}
	for _, key := range c.order {
		if key.expr.Volatile() || !slices.ContainsFunc(written, key.expr.Equal) {
			return errorAt(key.Expr, "with DISTINCT, the ORDER BY of %s can use only its arguments", call.Name)
		}
	}
	// A cast may make different values equal, and they must still count apart.
	for i, arg := range written {
		if !arg.Type.SameValues(c.args[i].Type) && !arg.IsLiteral() && !arg.Volatile() {
			c.args = append(c.args, arg)
		}
	}
	return nil
}

// guarded returns an operand of the call that does not fail on a row that does not count.
func (c aggregateCall) guarded(e *plan.Expr) *plan.Expr {
	if c.filter.IsBool(true) || len(e.Args) == 0 || c.filter.Volatile() {
		return e
	}
	return c.masked(e)
}

// masked returns e, or NULL in a row that does not count.
func (c aggregateCall) masked(e *plan.Expr) *plan.Expr {
	return plan.Call("CASE", e.Type, e.Pos, c.filter, e, plan.Null(e.Type))
}

// over returns the call with its operands as columns of inputs.
func (c aggregateCall) over(inputs *projection) columnCall {
	call := columnCall{pos: c.pos, distinct: c.distinct, AggregateCall: plan.AggregateCall{Column: c.column, Signature: c.signature}}
	filtered := !c.filter.IsBool(true)
	for i, arg := range c.args {
		if i == 0 && filtered && c.distinct {
			// No aggregate function counts a row whose first argument is NULL.
			arg, filtered = c.masked(arg), false
		} else {
			arg = c.guarded(arg)
		}
		call.Args = append(call.Args, inputs.column(arg, ""))
	}
	if filtered {
		call.Filter = inputs.column(c.filter, "")
	}
	for _, key := range c.order {
		call.order = key.appendTo(call.order, c.guarded(key.expr), inputs)
	}
	return call
}
