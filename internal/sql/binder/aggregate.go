package binder

import (
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/function/aggregate"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
	"github.com/flottdb/flott/internal/types"
)

// aggregateCall is a call whose arguments are still expressions.
type aggregateCall struct {
	column    plan.ColumnID
	signature *aggregate.Signature
	args      []*plan.Expr
	// filter is TRUE if the call has none.
	filter *plan.Expr
}

func (x *exprBinder) aggregateCall(call *syntax.Call) (*plan.Expr, error) {
	switch {
	case x.grouping == nil:
		return nil, errorAt(call, "aggregate function %s is not allowed in %s", call.Name, x.clause)
	case call.Distinct:
		return nil, Unsupported(call, "DISTINCT in an aggregate function")
	case len(call.OrderBy) > 0 || len(call.WithinGroup) > 0:
		return nil, Unsupported(call, "ORDER BY in an aggregate function")
	case call.Star && call.Name != "COUNT":
		return nil, errorAt(call, "%s does not take *", call.Name)
	}
	return x.addAggregate(x.grouping, call)
}

// addAggregate returns a reference to the call's result, adding the call to g unless it is there already.
func (x *exprBinder) addAggregate(g *grouping, call *syntax.Call) (*plan.Expr, error) {
	inner := &exprBinder{binder: x.binder, clause: "another aggregate function", scope: x.scope}
	args, err := inner.exprs(call.Args...)
	if err != nil {
		return nil, err
	}
	argTypes := make([]types.Type, len(args))
	for i, arg := range args {
		argTypes[i] = arg.Type
	}
	bound := aggregateCall{args: args, filter: plan.Bool(true)}
	if bound.signature, err = aggregate.Resolve(call.Name, argTypes); err != nil {
		return nil, errorAt(call, "%v", err)
	}
	for i, arg := range args {
		args[i] = x.coerce(arg, bound.signature.Params[i], call.Pos)
	}
	if call.Filter != nil {
		inner.clause = "FILTER"
		if bound.filter, err = inner.condition(call.Filter); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(g.calls, bound.equal); i >= 0 {
		return x.plan.Ref(g.calls[i].column), nil
	}
	bound.column = x.plan.NewColumn(strings.ToLower(call.Name), bound.signature.Result)
	g.calls = append(g.calls, bound)
	g.results.Add(bound.column)
	return x.plan.Ref(bound.column), nil
}

func (c aggregateCall) equal(d aggregateCall) bool {
	return slices.EqualFunc(c.args, d.args, (*plan.Expr).Equal) && c.signature.Name == d.signature.Name && c.filter.Equal(d.filter)
}

// over returns the call with its arguments as columns of inputs.
func (c aggregateCall) over(inputs *projection) plan.AggregateCall {
	call := plan.AggregateCall{Column: c.column, Signature: c.signature}
	filtered := !c.filter.IsBool(true)
	if filtered {
		call.Filter = inputs.column(c.filter, "")
	}
	for _, arg := range c.args {
		if filtered && len(arg.Args) > 0 && !c.filter.Volatile() {
			// The argument must not fail on a row that does not count.
			arg = plan.Call("CASE", arg.Type, arg.Pos, c.filter, arg, plan.Null(arg.Type))
		}
		call.Args = append(call.Args, inputs.column(arg, ""))
	}
	return call
}
