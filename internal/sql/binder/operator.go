package binder

import (
	"slices"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// operator binds the operands and applies a function to them.
func (x *exprBinder) operator(name string, pos syntax.Pos, operands ...syntax.Expr) (*plan.Expr, error) {
	args, err := x.exprs(operands...)
	if err != nil {
		return nil, err
	}
	return x.apply(name, pos, args...)
}

func negatedIf(not bool, e *plan.Expr, err error) (*plan.Expr, error) {
	if err != nil || !not {
		return e, err
	}
	return plan.Predicate("NOT", e.Pos, e), nil
}

func (x *exprBinder) unary(e *syntax.Unary) (*plan.Expr, error) {
	if e.Op != syntax.OpPlus {
		return x.operator(string(e.Op), e.Pos, e.Operand)
	}
	operand, err := x.expr(e.Operand)
	if err != nil {
		return nil, err
	}
	if kind := operand.Type.Kind; !kind.IsNumeric() && kind != types.Null && kind != types.IntervalMonths && kind != types.IntervalMicros {
		return nil, errorAt(e, "a + sign needs a number or an interval, not %s", operand.Type)
	}
	return operand, nil
}

func (x *exprBinder) binary(e *syntax.Binary) (*plan.Expr, error) {
	if _, ok := e.Left.(*syntax.Row); ok && isComparison(e.Op) {
		return x.rowComparison(e)
	}
	interval, ok := e.Right.(*syntax.Interval)
	if !ok || e.Op != syntax.OpPlus && e.Op != syntax.OpMinus {
		return x.operator(string(e.Op), e.Pos, e.Left, e.Right)
	}
	sum, err := x.expr(e.Left)
	for _, part := range x.intervalParts(interval) {
		if err == nil {
			sum, err = x.apply(string(e.Op), e.Pos, sum, part)
		}
	}
	return sum, err
}

func (x *exprBinder) is(e *syntax.Is) (*plan.Expr, error) {
	test := string(e.Op[len("IS "):])
	if e.Op == syntax.OpIsUnknown {
		test = "NULL"
	}
	if e.Not {
		test = "NOT " + test
	}
	return x.operator("IS "+test, e.Pos, e.Operand)
}

func (x *exprBinder) like(e *syntax.Like) (*plan.Expr, error) {
	if !function.Has(string(e.Op)) {
		return nil, Unsupported(e, string(e.Op))
	}
	operands := []syntax.Expr{e.Operand, e.Pattern}
	if e.Escape != nil {
		operands = append(operands, e.Escape)
	}
	match, err := x.operator(string(e.Op), e.Pos, operands...)
	return negatedIf(e.Not, match, err)
}

func (x *exprBinder) inList(e *syntax.InList) (*plan.Expr, error) {
	if row, ok := e.Operand.(*syntax.Row); ok {
		member, err := x.rowInList(row, e)
		return negatedIf(e.Not, member, err)
	}
	name := "IN"
	if len(e.List) == 1 {
		name = "="
	}
	member, err := x.operator(name, e.Pos, slices.Concat([]syntax.Expr{e.Operand}, e.List)...)
	return negatedIf(e.Not, member, err)
}

// repeatable reports whether an operand may be written out for each comparison with it, which lets the optimizer
// and the scans see plain comparisons. A large one would double at each level of nesting.
func (b *binder) repeatable(operand *plan.Expr) bool {
	return operand.Size() <= 4 && !operand.Volatile() && !b.subqueries.In(operand)
}

func (x *exprBinder) between(e *syntax.Between) (*plan.Expr, error) {
	args, err := x.exprs(e.Operand, e.Low, e.High)
	if err != nil {
		return nil, err
	}
	operand, low, high := args[0], args[1], args[2]
	within, err := x.within(e.Pos, operand, low, high)
	if err == nil && e.Symmetric {
		if slices.ContainsFunc(args, (*plan.Expr).Volatile) {
			return nil, Unsupported(e, "BETWEEN SYMMETRIC with a random value")
		}
		var reversed *plan.Expr
		if reversed, err = x.within(e.Pos, operand, high, low); err == nil {
			within, err = x.apply("OR", e.Pos, within, reversed)
		}
	}
	return negatedIf(e.Not, within, err)
}

func (b *binder) within(pos syntax.Pos, operand, low, high *plan.Expr) (*plan.Expr, error) {
	if !b.repeatable(operand) {
		return b.apply("BETWEEN", pos, operand, low, high)
	}
	above, err := b.apply(">=", pos, operand, low)
	if err != nil {
		return nil, err
	}
	below, err := b.apply("<=", pos, operand, high)
	if err != nil {
		return nil, err
	}
	return b.apply("AND", pos, above, below)
}

func (x *exprBinder) caseExpr(e *syntax.Case) (result *plan.Expr, err error) {
	name := "CASE"
	var args []*plan.Expr
	if e.Operand != nil {
		name = "SWITCH"
		if args, err = x.exprs(e.Operand); err != nil {
			return nil, err
		}
	}
	for _, when := range e.Whens {
		matches, err := x.exprs(when.Matches...)
		if err != nil {
			return nil, err
		}
		if result, err = x.expr(when.Result); err != nil {
			return nil, err
		}
		for _, match := range matches {
			args = append(args, match, result)
		}
	}
	result = plan.Null(types.Of(types.Null))
	if e.Else != nil {
		if result, err = x.expr(e.Else); err != nil {
			return nil, err
		}
	}
	return x.apply(name, e.Pos, append(args, result)...)
}
