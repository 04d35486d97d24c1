package function

import (
	"fmt"
	"math"
	"time"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// mirrored reports whether the operands are best read the other way round, as in 1 + date and 2 * interval.
func (op operator) mirrored(a, b types.Kind) bool {
	return op == '+' && (isDated(b) || b == types.Time) || op == '*' && a.IsNumeric()
}

func (op operator) resolveTemporal(a, b types.Type) ([]types.Type, types.Type, error) {
	mirrored := op.mirrored(a.Kind, b.Kind)
	if mirrored {
		a, b = b, a
	}
	result := a
	switch {
	case op == '*' || op == '/':
		if !isInterval(a.Kind) || !b.Kind.IsNumeric() {
			return mismatch()
		}
		if !b.Kind.IsInteger() {
			b = types.Of(types.Double)
		}
	case op == '%':
		return mismatch()
	case a.Kind == types.Date && b.Kind.IsInteger(), isInterval(a.Kind) && a.Kind == b.Kind, isDated(a.Kind) && b.Kind == types.IntervalMonths:
	case (isDated(a.Kind) || a.Kind == types.Time) && b.Kind == types.IntervalMicros:
		result = types.Of(a.Kind)
		result.Precision = max(result.Precision, a.Precision)
	case op == '-' && a.Kind == types.Date && b.Kind == types.Date:
		result = types.Of(types.BigInt)
	case op == '-' && (isDated(a.Kind) && isDated(b.Kind) || a.Kind == types.Time && b.Kind == types.Time):
		a, _ = commonOfTwo(a, b)
		b, result = a, types.Of(types.IntervalMicros)
	default:
		return mismatch()
	}
	if mirrored {
		a, b = b, a
	}
	return []types.Type{a, b}, result, nil
}

// narrowPrecision keeps a timestamp that a literal interval moves from gaining digits that would always be zero.
func narrowPrecision(result types.Type, args []Arg) types.Type {
	for i, arg := range args {
		if moved := args[1-i].Type; arg.Type.Kind == types.IntervalMicros && arg.known() && moved.Kind == result.Kind && isDated(moved.Kind) && moved.Kind != types.Date {
			result.Precision = max(moved.Precision, fractionDigits(arg.Const.Int))
		}
	}
	return result
}

func (op operator) temporalKernel(c *Call) Kernel {
	first, second := 0, 1
	if op.mirrored(c.Args[0].Type.Kind, c.Args[1].Type.Kind) {
		first, second = 1, 0
	}
	a, b := c.Args[first].Type.Kind, c.Args[second].Type.Kind
	least, greatest := ValueRange(c.Result.Kind)
	switch {
	case b == types.Double:
		return op.scaleInterval(first, second, least, greatest)
	case a == b && c.Args[0].Type.HasNanos():
		return intKernel(c, func(r row) (int64, error) { return wholeMicros(r.moment(1), r.moment(0)), nil })
	case op == '*' || op == '/' || c.Result.Kind != a || a == b:
		return op.integerKernel(c.Result.Kind)
	}
	move, byDays := mover(a, b, c.Zone), a == types.Date && b == types.IntervalMicros
	return keepingNanos(c, first, eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		x, by := args[first].Ints[i], args[second].Ints[i]
		if byDays && by%lexical.MicrosPerDay != 0 {
			return fmt.Errorf("a DATE cannot move by %s; cast it to TIMESTAMP", show(args[second], i))
		}
		if op == '-' {
			by = -by
		}
		// The distance is bounded first, so that moving cannot wrap around into the range.
		moved := move(x, by)
		if !decimal.From64(by).FitsPrecision(narrowDigits) || moved < least || moved > greatest {
			return op.overflow(out, args, i)
		}
		out.Ints[i] = moved
		return nil
	}))
}

// mover returns the function that moves a date or time by an interval or a number of days.
func mover(kind, by types.Kind, zone *time.Location) func(x, by int64) int64 {
	switch {
	case kind == types.Date && by == types.IntervalMonths:
		return lexical.AddMonths
	case kind == types.Date && by == types.IntervalMicros:
		return func(x, by int64) int64 { return x + by/lexical.MicrosPerDay }
	case kind == types.Time:
		return func(x, by int64) int64 { return lexical.FloorMod(x+by, lexical.MicrosPerDay) }
	case by != types.IntervalMonths:
		return func(x, by int64) int64 { return x + by }
	case kind == types.Timestamp:
		zone = time.UTC
	}
	return func(x, months int64) int64 {
		x = lexical.ToLocal(x, zone)
		days := lexical.AddMonths(lexical.FloorDiv(x, lexical.MicrosPerDay), months)
		days = min(max(days, 2*lexical.MinDate), 2*lexical.MaxDate) // out of range, but short of wrapping around
		return lexical.ToInstant(days*lexical.MicrosPerDay+lexical.FloorMod(x, lexical.MicrosPerDay), zone)
	}
}

// scaleInterval multiplies or divides an interval by a DOUBLE. It keeps whole months, or the nearest microsecond.
func (op operator) scaleInterval(interval, factor int, least, greatest int64) Kernel {
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		x, y := float64(args[interval].Ints[i]), args[factor].Floats[i]
		switch {
		case op == '*':
			x *= y
		case y == 0:
			return errDivisionByZero
		default:
			x /= y
		}
		if out.Type.Kind == types.IntervalMicros {
			x = math.Round(x)
		}
		n, ok := floatToInteger(x, least, greatest)
		if !ok {
			return op.overflow(out, args, i)
		}
		out.Ints[i] = n
		return nil
	})
}
