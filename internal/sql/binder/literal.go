package binder

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (b *binder) literal(l *syntax.Literal) (*plan.Expr, error) {
	switch l.Kind {
	case syntax.NullLiteral:
		return plan.Null(types.Of(types.Null)), nil
	case syntax.BoolLiteral:
		return plan.Bool(l.Text == "TRUE"), nil
	case syntax.IntegerLiteral:
		n, err := strconv.ParseInt(l.Text, 10, 64)
		if err != nil {
			return parsed(l, decimalType(l.Text))
		}
		kind := types.BigInt
		if n >= math.MinInt32 && n <= math.MaxInt32 {
			kind = types.Int
		}
		return plan.Literal(types.Value{Int: n}, types.Of(kind)), nil
	case syntax.DecimalLiteral:
		return parsed(l, decimalType(l.Text))
	case syntax.FloatLiteral:
		return parsed(l, types.Of(types.Double))
	case syntax.StringLiteral:
		return text(l.Text, types.String, utf8.RuneCountInString(l.Text)), nil
	case syntax.BytesLiteral:
		return text(l.Text, types.Bytes, len(l.Text)), nil
	case syntax.DateLiteral:
		return parsed(l, types.Of(types.Date))
	case syntax.TimeLiteral:
		return parsed(l, timeType(types.Time, l.Text))
	case syntax.TimestampLiteral:
		return parsed(l, timeType(types.Timestamp, l.Text))
	default:
		e, err := b.timeLiteral(l.Text, timeType(types.TimestampLTZ, l.Text))
		if err != nil {
			return nil, errorAt(l, "%v", err)
		}
		return e, nil
	}
}

// timeLiteral reads a time or timestamp. An instant without an offset is in the job's zone.
func (b *binder) timeLiteral(text string, t types.Type) (*plan.Expr, error) {
	m, ok := lexical.ParseMoment([]byte(text), t.Kind, config.LocalTimeZone.Get(b.plan.Config))
	if !ok {
		return nil, lexical.Mismatch([]byte(text), t)
	}
	return plan.Literal(m.Value(t), t), nil
}

func parsed(l *syntax.Literal, t types.Type) (*plan.Expr, error) {
	value, err := lexical.Parse(l.Text, t)
	if err != nil {
		return nil, errorAt(l, "%v", err)
	}
	return plan.Literal(value, t), nil
}

func text(s string, kind types.Kind, length int) *plan.Expr {
	return plan.Literal(types.Value{Text: s}, types.Type{Kind: kind, Padded: length > 0, Precision: int32(length)})
}

// decimalType returns the narrowest DECIMAL for a number, or DOUBLE if it has too many digits for any.
func decimalType(number string) types.Type {
	whole, fraction, _ := strings.Cut(number, ".")
	precision := max(len(strings.TrimLeft(whole, "-0"))+len(fraction), 1)
	if precision > decimal.MaxPrecision {
		return types.Of(types.Double)
	}
	return types.DecimalOf(precision, len(fraction))
}

// timeType returns the type with as many fraction digits as are written.
func timeType(kind types.Kind, written string) types.Type {
	return types.Type{Kind: kind, Precision: lexical.FractionDigits(written)}
}

// writtenForm is what a literal's spelling says beyond its value and type.
type writtenForm struct {
	// inDays marks an interval of whole days that names no shorter unit.
	inDays bool
	// nanos is set for a parameter that was cut to microseconds, and is the same with all its digits.
	nanos *plan.Expr
}

type writtenForms map[*plan.Expr]writtenForm

func (w *writtenForms) note(literal *plan.Expr, form writtenForm) {
	if *w == nil {
		*w = writtenForms{}
	}
	(*w)[literal] = form
}

// asFineAs gives a parameter back its nanoseconds where it meets a type that holds them.
func (w writtenForms) asFineAs(e *plan.Expr, t types.Type) *plan.Expr {
	if t.HasNanos() && w[e].nanos != nil {
		return w[e].nanos
	}
	return e
}
