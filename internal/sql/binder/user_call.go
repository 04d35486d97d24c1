package binder

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (x *exprBinder) userCall(call *syntax.Call, f *pb.UserFunction) (*plan.Expr, error) {
	switch kind := f.GetKind(); {
	case kind == pb.UserFunction_TABLE:
		return nil, errorAt(call, "%s is a table function; call it in FROM, as LATERAL TABLE(%[1]s(...))", call.Name)
	case kind == pb.UserFunction_SCALAR:
		args, err := x.plainArguments(call, f)
		if err != nil {
			return nil, err
		}
		return bounded(plan.UserCall(f, call.Pos, args...))
	case call.IgnoreNulls:
		return nil, errorAt(call, "%s takes no IGNORE NULLS", call.Name)
	}
	// The code for aggregates knows the built-in ones by name, which a user's must not be taken for.
	renamed := *call
	if renamed.Name = f.GetName(); call.Over != nil {
		return x.windowCall(&renamed)
	}
	return x.aggregateCall(&renamed)
}

// isUserAggregate reports whether a call is of a user's aggregate function. Binding it reports any error.
func (b *binder) isUserAggregate(call *syntax.Call) bool {
	f, _ := b.userFunction(call)
	return f.GetKind() == pb.UserFunction_AGGREGATE
}

// userAggregate completes a call whose operands are bound.
func (x *exprBinder) userAggregate(call *syntax.Call, f *pb.UserFunction, c aggregateCall) (aggregateCall, error) {
	written := slices.Clone(c.args)
	if err := x.convertArguments(call, f, c.args); err != nil {
		return c, err
	}
	if c.signature = user.Signature(f); user.TakesMarker(f) {
		c.args, written = slices.Insert(c.args, 0, plan.Bool(true)), slices.Insert(written, 0, plan.Bool(true))
	}
	return c, c.settleModifiers(call, written)
}

// plainArguments binds the arguments of a scalar or table function.
func (x *exprBinder) plainArguments(call *syntax.Call, f *pb.UserFunction) ([]*plan.Expr, error) {
	if hasAggregateModifiers(call) || call.Over != nil || call.IgnoreNulls {
		return nil, errorAt(call, "%s is a %s, so it takes no *, DISTINCT, ORDER BY, FILTER, IGNORE NULLS or OVER", call.Name, user.KindName(f.GetKind()))
	}
	args, err := x.exprs(call.Args...)
	if err != nil {
		return nil, err
	}
	return args, x.convertArguments(call, f, args)
}

// convertArguments casts each of args, in place, to the type of its parameter.
func (b *binder) convertArguments(call *syntax.Call, f *pb.UserFunction, args []*plan.Expr) error {
	params := jobgraph.Types(f.GetParameters())
	if !slices.EqualFunc(args, params, isConvertible) {
		return errorAt(call, "%s takes (%s), not (%s)", call.Name, user.TypeList(params), user.TypeList(typesOf(args)))
	}
	for i, arg := range args {
		if !user.Fits(arg.Type, params[i]) {
			args[i] = b.plan.Fold(plan.Call("CAST", params[i], call.Args[i].Position(), arg))
		}
	}
	return nil
}

// isConvertible reports whether an argument is cast to a parameter's type without being asked. A number that is too large
// for it then fails, but none loses its whole fraction.
func isConvertible(arg *plan.Expr, to types.Type) bool {
	switch from := arg.Type; {
	case from.Kind == types.Null || from.Kind == to.Kind:
		return function.CanCast(from, to)
	case from.Kind.IsInteger() || from.Kind == types.Decimal && from.Scale == 0:
		return to.Kind.IsNumeric()
	case from.Kind.IsNumeric():
		return to.Kind.IsFloat()
	case from.Kind == types.String && arg.IsLiteral():
		return to.Kind == types.Date || to.Kind == types.Timestamp
	default:
		return to.Kind == types.Timestamp && (from.Kind == types.Date || from.Kind == types.TimestampLTZ)
	}
}
