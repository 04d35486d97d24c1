package binder

import (
	"slices"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (x *exprBinder) cast(e *syntax.Cast) (*plan.Expr, error) {
	operand, err := x.expr(e.Operand)
	if err != nil {
		return nil, err
	}
	t, err := bindType(e.Type)
	x.env.placeholders.converted(operand, t)
	operand = x.written.asFineAs(operand, t)
	if err != nil {
		return nil, err
	}
	if !function.CanCast(operand.Type, t) {
		return nil, errorAt(e, "cannot cast %s to %s", operand.Type, t)
	}
	name, value := "CAST", function.Arg{Type: operand.Type}
	if e.Try {
		name = "TRY_CAST"
	}
	if isOpenDecimal(e.Type) {
		name = function.OpenCast(name, operand.Type)
		if folded := x.plan.Fold(operand); folded.IsLiteral() {
			value.Const = &folded.Value
		}
	}
	if t = withDigitsOf(value, e.Type, t); operand.Type.Equal(t) {
		return operand, nil
	}
	return plan.Call(name, t, e.Pos, operand), nil
}

// withDigitsOf fits each DECIMAL without a precision in t, which is written as name, to the part of a value that is cast to it.
func withDigitsOf(value function.Arg, name *syntax.TypeName, t types.Type) types.Type {
	if isOpenDecimal(name) {
		return function.OpenDecimal(value)
	}
	if !value.Type.Kind.IsNested() || !t.Kind.IsNested() {
		return t
	}
	fields := slices.Clone(t.Fields())
	for i, part := range typeParts(name) {
		fields[i].Type = withDigitsOf(function.Arg{Type: value.Type.Fields()[i].Type}, part.Type, fields[i].Type)
	}
	return types.Nested(t.Kind, fields...)
}
