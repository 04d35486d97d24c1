package scan

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

// boundsOf returns the bounds of one of the scan's columns in the rows at hand.
type boundsOf func(column int) format.Bounds

// orderings is a set of ways in which one value can compare with another.
type orderings uint8

const (
	less orderings = 1 << iota
	equal
	greater
	anyOrdering = less | equal | greater
)

func comparisonOf(function string) orderings {
	switch function {
	case "<":
		return less
	case "<=":
		return less | equal
	case "=":
		return equal
	case "<>":
		return less | greater
	case ">=":
		return equal | greater
	case ">":
		return greater
	default:
		return 0
	}
}

// mayBe reports whether a condition can have an outcome, TRUE or FALSE, for a row within the bounds. In doubt it can.
func mayBe(outcome bool, e *pb.Expr, columns boundsOf) bool {
	args := e.GetCall().GetArgs()
	switch function := e.GetCall().GetFunction(); function {
	case "NOT":
		return mayBe(!outcome, args[0], columns)
	case "AND", "OR":
		if oneDecides := outcome == (function == "OR"); oneDecides {
			return slices.ContainsFunc(args, func(arg *pb.Expr) bool { return mayBe(outcome, arg, columns) })
		}
		return !slices.ContainsFunc(args, func(arg *pb.Expr) bool { return !mayBe(outcome, arg, columns) })
	case "IS NULL", "IS NOT NULL":
		b := operandOf(args[0], columns)
		if wantsNull := outcome == (function == "IS NULL"); wantsNull {
			return !b.NoNulls
		}
		return !b.AllNulls
	case "IN":
		value := operandOf(args[0], columns)
		return !outcome || slices.ContainsFunc(args[1:], func(arg *pb.Expr) bool { return value.against(operandOf(arg, columns))&equal != 0 })
	default:
		accepted := comparisonOf(function)
		if accepted == 0 {
			return true
		}
		if !outcome {
			accepted ^= anyOrdering
		}
		return operandOf(args[0], columns).against(operandOf(args[1], columns))&accepted != 0
	}
}

// operand is the bounds of an expression, with their type.
type operand struct {
	format.Bounds
	t types.Type
}

func operandOf(e *pb.Expr, columns boundsOf) operand {
	o := operand{t: jobgraph.Type(e.GetType())}
	if value, ok := jobgraph.LiteralValue(e); ok {
		o.Bounds = format.Bounds{Min: value, Max: value, HasRange: !value.Null, NoNulls: !value.Null, AllNulls: value.Null}
	} else if ref, ok := e.GetNode().(*pb.Expr_Column); ok {
		o.Bounds = columns(int(ref.Column))
	} else if e.GetCall().GetFunction() == "CAST" {
		// A cast that only widens leaves every value as it is.
		inner := operandOf(e.GetCall().GetArgs()[0], columns)
		if from, to := inner.t.Kind, o.t.Kind; from <= to && (from.IsInteger() && to.IsInteger() || from.IsFloat() && to.IsFloat()) {
			o.Bounds = inner.Bounds
		} else if from == to && to.HasClock() && inner.t.Precision <= o.t.Precision {
			o = inner
		}
	}
	return o
}

// against returns how a value of a can compare with one of b. Nothing compares with NULL.
func (a operand) against(b operand) (possible orderings) {
	switch {
	case a.AllNulls || b.AllNulls:
		return 0
	case !a.HasRange || !b.HasRange || a.t.Kind != b.t.Kind:
		return anyOrdering
	}
	compare := func(x, y types.Value) int {
		if a.t.Kind == types.Decimal {
			return decimal.Compare(x.Decimal, int(a.t.Scale), y.Decimal, int(b.t.Scale))
		}
		if a.t.HasNanos() != b.t.HasNanos() {
			return nanosOf(x, a.t).Cmp(nanosOf(y, b.t))
		}
		return x.Compare(y)
	}
	lowest, highest := compare(a.Min, b.Max), compare(a.Max, b.Min)
	if lowest < 0 {
		possible |= less
	}
	if lowest <= 0 && highest >= 0 {
		possible |= equal
	}
	if highest > 0 {
		possible |= greater
	}
	return possible
}

// nanosOf returns a time or timestamp of any precision in nanoseconds.
func nanosOf(value types.Value, t types.Type) decimal.Int128 {
	if t.HasNanos() {
		return value.Decimal
	}
	return lexical.Moment{Micros: value.Int}.TotalNanos()
}
