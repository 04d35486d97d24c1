package binder

import (
	"slices"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// maxExprSize bounds an expression, which can outgrow its text where aliases or operands are repeated.
const maxExprSize = 2_000_000

func (x *exprBinder) call(call *syntax.Call) (*plan.Expr, error) {
	isAggregate, isIndicator := aggregate.Has(call.Name) || call.Name == countIf, call.Name == "GROUPING" || call.Name == "GROUPING_ID"
	f, err := x.userFunction(call)
	switch {
	case err != nil:
		return nil, err
	case call.Returning != nil && (call.Name != "JSON_VALUE" || f != nil):
		return nil, Unsupported(call.Returning, "RETURNING")
	case f != nil:
		return x.userCall(call, f)
	case call.Over != nil && (isAggregate || aggregate.HasWindow(call.Name)):
		return x.windowCall(call)
	case isAggregate && (!call.IgnoreNulls || aggregate.HasWindow(call.Name) || call.Name == aggregate.ArrayAgg):
		return x.aggregateCall(call)
	case aggregate.HasWindow(call.Name):
		return nil, errorAt(call, "window function %s needs OVER", call.Name)
	case call.IgnoreNulls:
		return nil, errorAt(call, "%s takes no IGNORE NULLS", call.Name)
	case call.Over != nil:
		return nil, errorAt(call, "%s is neither a window function nor an aggregate function, so it takes no OVER", call.Name)
	case hasAggregateModifiers(call):
		return nil, errorAt(call, "%s is not an aggregate function, so it takes no *, DISTINCT, ORDER BY or FILTER", call.Name)
	case isIndicator:
		return x.indicatorCall(call)
	}
	return x.scalarCall(call)
}

func (x *exprBinder) scalarCall(call *syntax.Call) (*plan.Expr, error) {
	args, err := x.exprs(call.Args...)
	if err != nil {
		return nil, err
	}
	// A function's type may depend on the value of a constant argument.
	for i, arg := range args {
		args[i] = x.plan.Fold(arg)
	}
	if call.Returning != nil {
		// The function learns its result type from a NULL of that type.
		t, err := bindType(call.Returning)
		if err != nil {
			return nil, err
		}
		args = append(args, plan.Null(t))
	}
	return x.apply(call.Name, call.Pos, args...)
}

func hasAggregateModifiers(call *syntax.Call) bool {
	return call.Star || call.Distinct || call.Filter != nil || len(call.OrderBy) > 0 || len(call.WithinGroup) > 0
}

// apply resolves a function and casts the arguments, which it owns, to the types that it takes.
func (b *binder) apply(name string, pos syntax.Pos, args ...*plan.Expr) (*plan.Expr, error) {
	described := make([]function.Arg, len(args))
	for i, arg := range args {
		described[i].Type = arg.Type
		if arg.IsLiteral() {
			described[i].Const = &arg.Value
		}
	}
	signature, err := function.Resolve(name, described)
	if err != nil {
		return nil, errorAt(pos, "%v%s", err, b.whyText(args))
	}
	if signature.Name == "NULLIF" && args[0].Type.Kind != types.Null && !args[0].Type.SameValues(signature.Result) {
		return b.convertingNullIf(pos, args[0], args[1])
	}
	if (name == "+" || name == "-") && signature.Result.Kind == types.Date && slices.ContainsFunc(args, b.leavesMidnight) {
		date := slices.IndexFunc(signature.Params, func(t types.Type) bool { return t.Kind == types.Date })
		args[date] = b.coerce(args[date], types.Type{Kind: types.Timestamp}, pos)
		return b.apply(name, pos, args...)
	}
	for i, arg := range args {
		args[i] = b.coerce(arg, signature.Params[i], pos)
	}
	return bounded(plan.Call(signature.Name, signature.Result, pos, args...))
}

func typesOf(list []*plan.Expr) []types.Type {
	return xslices.Map(list, func(e *plan.Expr) types.Type { return e.Type })
}

func bounded(e *plan.Expr) (*plan.Expr, error) {
	if e.Size() > maxExprSize {
		return nil, errorAt(e.Pos, "the expression has more than %d terms", maxExprSize)
	}
	return e, nil
}

// convertingNullIf binds a NULLIF whose value must be converted to be compared. The result is the value as it was.
func (b *binder) convertingNullIf(pos syntax.Pos, value, other *plan.Expr) (*plan.Expr, error) {
	if value.Volatile() {
		return nil, Unsupported(pos, "NULLIF of a random "+value.Type.String()+" and a "+other.Type.String())
	}
	equal, err := b.apply("=", pos, value, other)
	if err != nil {
		return nil, err
	}
	return b.apply("CASE", pos, equal, plan.Null(value.Type), value)
}

// coerce returns e with the values of type t, to which it can be cast.
func (b *binder) coerce(e *plan.Expr, t types.Type, pos syntax.Pos) *plan.Expr {
	b.env.placeholders.converted(e, t)
	e = b.written.asFineAs(e, t)
	switch {
	case e.Type.SameValues(t):
		return e
	case e.IsLiteral() && (e.Value.Null || e.Type.Kind.IsInteger() && t.Kind.IsInteger() && e.Type.Kind < t.Kind):
		return plan.Literal(e.Value, t)
	case e.IsLiteral() && e.Type.Kind.IsInteger() && t.Kind == types.Decimal:
		// Folding would give the same, but this is common enough, in long lists too, to skip the evaluator.
		if d, ok := decimal.Rescale(decimal.From64(e.Value.Int), 0, int(t.Scale)); ok && d.FitsPrecision(int(t.Precision)) {
			return plan.Literal(types.Value{Decimal: d}, t)
		}
	}
	return b.plan.Fold(plan.Call("CAST", t, pos, e))
}
