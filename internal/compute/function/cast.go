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

func castFunctions() []definition {
	accepts := func(args []Arg, result types.Type) bool { return len(args) == 1 && CanCast(args[0].Type, result) }
	return []definition{
		{
			name: "CAST", traits: fallible, resolve: statedOnly, accepts: accepts, kernel: castKernel,
			manual: Manual{"CAST(value AS type), or value::type", "Converts a value; one that the type cannot hold is an error.", "CAST(1.25 AS DECIMAL(5,1))", "1.3"},
		},
		{
			name: "TRY_CAST", traits: strict, resolve: statedOnly, accepts: accepts, kernel: castKernel,
			manual: Manual{"TRY_CAST(value AS type)", "Converts a value, and gives NULL where CAST would fail.", "TRY_CAST('a' AS INT)", "NULL"},
		},
	}
}

// CanCast reports whether some values of one type can be cast to another.
func CanCast(from, to types.Type) bool {
	number := func(k types.Kind) bool { return k.IsNumeric() || k == types.Boolean }
	temporal := func(k types.Kind) bool { return isDated(k) || k == types.Time }
	switch f, t := from.Kind, to.Kind; {
	case f == types.Null:
		return true
	case f.IsNested() || t.IsNested():
		return canCastNested(from, to)
	case to.Padded && to.Precision > maxPaddedLength:
		return from.Equal(to)
	case t == types.Null, f == types.Date && t == types.Time, f == types.Time && t == types.Date:
		return false
	default:
		return f == t || f == types.String || t == types.String || number(f) && number(t) || temporal(f) && temporal(t)
	}
}

// KeepsBits reports whether a cast leaves every value as it is held, and so needs no kernel.
func KeepsBits(from, to types.Type) bool {
	switch f, t := from.Kind, to.Kind; {
	case f.IsInteger() && t.IsInteger(), f.IsFloat() && t.IsFloat():
		return f <= t
	case isExact(f) && t == types.Decimal:
		return from.Scale == to.Scale && WholeDigits(from) <= WholeDigits(to)
	case !from.SameValues(to):
		return false
	case f.IsText():
		return from.Equal(to) || !isLimited(to) || !to.Padded && isLimited(from) && from.Precision <= to.Precision
	}
	for i, field := range from.Fields() {
		if !KeepsBits(field.Type, to.Fields()[i].Type) {
			return false
		}
	}
	return from.Precision <= to.Precision
}

// conversion writes row i of in to out, and reports false if it cannot.
type conversion func(out, in *vector.Vector, i int) bool

func castKernel(c *Call) Kernel {
	from, to, try := c.Args[0].Type, c.Result, c.Name == "TRY_CAST"
	switch {
	case from.Kind == types.Null:
		return func(out *vector.Vector, _ []*vector.Vector) error {
			out.ResetNull(out.Len())
			return nil
		}
	case KeepsBits(from, to):
		return func(out *vector.Vector, args []*vector.Vector) error {
			out.Gather(args[0], vector.Sequence(out.Len()))
			out.Dict, out.Codes = nil, nil // the dictionary's values have the old type
			return nil
		}
	case from.Kind.IsNested():
		return nestedCastKernel(c)
	}
	convert, whole := converter(from, to, c.Zone), batchConverter(from, to)
	return func(out *vector.Vector, args []*vector.Vector) error {
		in := args[0]
		if whole != nil && !in.Wide && whole(out, in.Ints) {
			return nil
		}
		for i := range out.Len() {
			switch {
			case out.IsNull(i) || convert(out, in, i):
			case try:
				out.SetNull(i)
			case from.Kind.IsText():
				return fmt.Errorf("cannot cast %s to %s", show(in, i), to)
			default:
				return fmt.Errorf("cannot cast %s to %s: the value is out of range", show(in, i), to)
			}
		}
		return nil
	}
}

// batchConverter returns a loop for the casts that planning adds most, or nil.
// The loop reports false if a value may need more care.
func batchConverter(from, to types.Type) func(out *vector.Vector, in []int64) bool {
	shift := int(to.Scale - from.Scale)
	switch {
	case !isExact(from.Kind):
		return nil
	case to.Kind == types.Double && from.Scale <= narrowDigits:
		divisor := float64(unit(int(from.Scale)))
		return func(out *vector.Vector, in []int64) bool {
			var seen int64
			for i, x := range in {
				out.Floats[i], seen = float64(x)/divisor, seen|x
			}
			return divisor == 1 || magnitudeBits(seen, in) <= 53
		}
	case to.Kind == types.Decimal && shift >= 0 && shift <= narrowDigits:
		factor := unit(shift)
		room := bitsOf(unit(min(int(to.Precision), narrowDigits))/factor) - 1
		return func(out *vector.Vector, in []int64) bool {
			var seen int64
			for i, x := range in {
				out.Ints[i], seen = x*factor, seen|x
			}
			return magnitudeBits(seen, in) <= room
		}
	}
	return nil
}

func converter(from, to types.Type, zone *time.Location) conversion {
	switch {
	case to.Kind.IsText():
		return toText(from, to, zone)
	case from.Kind == types.String:
		return fromText(to, zone)
	case from.Kind.IsFloat():
		return fromFloat(from, to)
	case isExact(from.Kind) || from.Kind == types.Boolean:
		return fromExact(int(from.Scale), to)
	default:
		return fromTemporal(from.Kind, to, zone)
	}
}

// fromExact truncates towards an integer, and rounds half up towards a DECIMAL.
func fromExact(scale int, to types.Type) conversion {
	return func(out, in *vector.Vector, i int) bool {
		x := in.Decimal(i)
		switch to.Kind {
		case types.Boolean:
			out.Ints[i] = bit(x != decimal.Int128{})
		case types.Float:
			out.Floats[i] = float64(decimal.ToFloat32(x, scale))
		case types.Double:
			out.Floats[i] = decimal.ToFloat64(x, scale)
		case types.Decimal:
			x, ok := decimal.Rescale(x, scale, int(to.Scale))
			out.SetDecimal(i, x)
			return ok && x.FitsPrecision(int(to.Precision))
		default:
			if scale > 0 {
				x = decimal.Truncate(x, scale)
			}
			least, greatest := to.Kind.IntegerRange()
			out.Ints[i] = x.Int64()
			return x.Fits64() && least <= x.Int64() && x.Int64() <= greatest
		}
		return true
	}
}

func fromFloat(from, to types.Type) conversion {
	return func(out, in *vector.Vector, i int) (ok bool) {
		x := in.Floats[i]
		switch to.Kind {
		case types.Boolean:
			out.Ints[i], ok = bit(x != 0), true
		case types.Float:
			out.Floats[i] = float64(float32(x))
			ok = math.IsInf(out.Floats[i], 0) == math.IsInf(x, 0)
		case types.Decimal:
			var d decimal.Int128
			if from.Kind == types.Float {
				d, ok = decimal.FromFloat32(float32(x), int(to.Scale))
			} else {
				d, ok = decimal.FromFloat64(x, int(to.Scale))
			}
			out.SetDecimal(i, d)
			ok = ok && d.FitsPrecision(int(to.Precision))
		default:
			least, greatest := to.Kind.IntegerRange()
			out.Ints[i], ok = floatToInteger(x, least, greatest)
		}
		return ok
	}
}

func floatToInteger(x float64, least, greatest int64) (int64, bool) {
	n := int64(x)
	return n, x >= -1<<63 && x < 1<<63 && least <= n && n <= greatest
}

// fromTemporal converts by way of the timestamp that the zone's clocks show. A TIME lies on 1970-01-01.
func fromTemporal(from types.Kind, to types.Type, zone *time.Location) conversion {
	if from == to.Kind {
		zone = time.UTC
	}
	least, greatest := ValueRange(to.Kind)
	return func(out, in *vector.Vector, i int) bool {
		m := lexical.MomentAt(in, i)
		x := m.Micros
		switch from {
		case types.Date:
			if x < lexical.MinDate || x > lexical.MaxDate {
				return false
			}
			x *= lexical.MicrosPerDay
		case types.TimestampLTZ:
			x = lexical.ToLocal(x, zone)
		}
		x = localAs(to.Kind, lexical.Truncate(x, int(to.Precision)))
		if to.Kind == types.TimestampLTZ {
			x = lexical.ToInstant(x, zone)
		}
		lexical.Moment{Micros: x, Nanos: m.Nanos}.Store(out, i)
		return least <= x && x <= greatest
	}
}
