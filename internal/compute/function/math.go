package function

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func mathFunctions() []definition {
	return []definition{
		{
			name: "ABS", traits: fallible, resolve: resolveSigned,
			kernel: func(c *Call) Kernel { return signKernel(c, func(negative bool) bool { return negative }) },
			manual: Manual{"ABS(number or interval)", "Gives the magnitude.", "ABS(-1.50)", "1.50"},
		},
		{
			name: "ROUND", traits: fallible, resolve: resolveRound, accepts: acceptRound, kernel: roundKernel,
			manual: Manual{"ROUND(number [, integer])", "Rounds half away from zero to so many digits after the point, by default none.", "ROUND(1.25, 1)", "1.3"},
		},
	}
}

// acceptRound admits the argument's scale, which the result keeps if the digits were no literal when the query was planned.
func acceptRound(args []Arg, result types.Type) bool {
	return len(args) == 2 && args[0].Type.Kind == types.Decimal && args[1].Type.Kind.IsInteger() &&
		result.Kind == types.Decimal && result.Scale == args[0].Type.Scale
}

func resolveRound(args []Arg) ([]types.Type, types.Type, error) {
	params, _, err := takes(types.Double, 1, types.Double, types.BigInt)(args)
	if err != nil {
		return mismatch()
	}
	t := args[0].Type
	if t.Kind == types.Null {
		return params, params[0], nil
	}
	params[0] = t
	var digits int64
	if len(args) == 2 {
		if !args[1].known() {
			return params, types.Type{Kind: t.Kind, Precision: min(t.Precision+int32(bit(t.Kind == types.Decimal)), decimal.MaxPrecision), Scale: t.Scale}, nil
		}
		digits = args[1].Const.Int
	}
	if t.Kind == types.Decimal && digits < int64(t.Scale) {
		scale := int(max(digits, 0))
		t = types.DecimalOf(min(WholeDigits(t)+1+scale, decimal.MaxPrecision), scale)
	}
	return params, t, nil
}

// maxRoundDigits is further from the point than any digit of a DOUBLE.
const maxRoundDigits = 400

func roundKernel(c *Call) Kernel {
	scale, result := int(c.Args[0].Type.Scale), c.Result
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		digits := int(min(max(row{args, i}.integerOr(1, 0), -maxRoundDigits), maxRoundDigits))
		if result.Kind.IsFloat() {
			out.Floats[i] = roundFloat(args[0].Floats[i], digits, result.Kind)
			return nil
		}
		digits = min(digits, scale)
		x, _ := decimal.Rescale(args[0].Decimal(i), scale, digits)
		x, ok := decimal.Rescale(x, digits, int(result.Scale))
		if result.Kind.IsInteger() {
			least, greatest := result.Kind.IntegerRange()
			ok = ok && x.Fits64() && least <= x.Int64() && x.Int64() <= greatest
		}
		if !ok {
			return fmt.Errorf("%s overflow: ROUND(%s, %d) is out of range", result, show(args[0], i), digits)
		}
		out.SetDecimal(i, x)
		return nil
	})
}

// roundFloat rounds the digits that x is shown with, so that 1.005 becomes 1.01 although its binary value is lower.
func roundFloat(x float64, digits int, kind types.Kind) float64 {
	if digits == 0 || x == 0 || math.IsNaN(x) || math.IsInf(x, 0) {
		return math.Round(x)
	}
	bits := 64
	if kind == types.Float {
		bits = 32
	}
	var buffer [48]byte
	text := strconv.AppendFloat(buffer[:0], x, 'e', -1, bits)
	if exponent, _ := lexical.ParseInt(text[bytes.IndexByte(text, 'e')+1:]); int(exponent)+digits >= 17 {
		return x // a float has no more digits than that
	}
	rounded, _ := decimal.Parse(text, digits)
	text = strconv.AppendInt(append(decimal.Append(buffer[:0], rounded, 0), 'e'), int64(-digits), 10)
	result, _ := lexical.ParseFloat(text, bits) // past the range it is an infinity
	return math.Copysign(result, x)
}
