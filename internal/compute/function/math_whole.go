package function

import (
	"bytes"
	"math"
	"strconv"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func wholeFunctions() []definition {
	return []definition{
		{
			name: "FLOOR", traits: fallible, resolve: either(resolveWhole, resolveTimeRounding(0, 1)), kernel: wholeKernel(-1, math.Floor),
			manual: Manual{
				"FLOOR(number), or FLOOR(date, time or timestamp TO unit)", "Rounds down to a whole number or unit; a WEEK starts on Sunday.",
				"FLOOR(-1.5)", "-2",
			},
		},
		{
			name: "CEIL", aliases: []string{"CEILING"}, traits: fallible, resolve: either(resolveWhole, resolveTimeRounding(0, 1)), kernel: wholeKernel(1, math.Ceil),
			manual: Manual{"CEIL(number), or CEIL(date, time or timestamp TO unit)", "Rounds up to a whole number or unit.", "CEIL(TIME '12:44:31' TO MINUTE)", "12:45:00"},
		},
		{
			name: "TRUNCATE", aliases: []string{"TRUNC"}, traits: strict, resolve: resolveRound, accepts: acceptRound, kernel: truncateKernel,
			manual: Manual{"TRUNCATE(number [, integer])", "Rounds towards zero to so many digits after the point, by default none.", "TRUNCATE(-1.29, 1)", "-1.2"},
		},
		{
			name: "SIGN", traits: strict, resolve: resolveSignum, kernel: signumKernel,
			manual: Manual{"SIGN(number)", "Gives -1, 0 or 1 in the number's type.", "SIGN(-2.50)", "-1.00"},
		},
	}
}

// resolveNumber resolves a function that gives a number of its argument's type.
func resolveNumber(args []Arg) ([]types.Type, types.Type, error) {
	params, t, err := resolveSigned(args)
	if err != nil || !t.Kind.IsNumeric() {
		return mismatch()
	}
	return params, t, nil
}

func resolveWhole(args []Arg) ([]types.Type, types.Type, error) {
	params, t, err := resolveNumber(args)
	t.Scale, t.Rounded = 0, false
	return params, t, err
}

func resolveSignum(args []Arg) ([]types.Type, types.Type, error) {
	params, t, err := resolveNumber(args)
	if t.Kind == types.Decimal {
		scale := min(int(t.Scale), decimal.MaxPrecision-1) // leaves a digit for the 1
		t = types.DecimalOf(max(int(t.Precision), scale+1), scale)
	}
	return params, t, err
}

// wholeKernel rounds down if direction is -1, and up if it is 1.
func wholeKernel(direction int, ofFloat func(float64) float64) func(*Call) Kernel {
	return func(c *Call) Kernel {
		switch {
		case len(c.Args) == 2:
			return timeRoundingKernel(c, 0, unitNamed(c.Args[1].Const.Text), direction > 0)
		case c.Result.Kind.IsFloat():
			return mapFloats(ofFloat)
		}
		scale := int(c.Args[0].Type.Scale)
		return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			x := args[0].Decimal(i)
			whole := dropDigits(x, scale)
			if decimal.Compare(x, scale, whole, 0) == direction {
				whole = whole.Add(decimal.From64(int64(direction)))
			}
			out.SetDecimal(i, whole)
			return nil
		})
	}
}

// dropDigits divides by a power of ten, towards zero.
func dropDigits(x decimal.Int128, digits int) decimal.Int128 {
	switch {
	case digits == 0:
		return x
	case digits > decimal.MaxPrecision:
		return decimal.Int128{}
	}
	return decimal.Truncate(x, digits)
}

func truncateKernel(c *Call) Kernel {
	scale, result := int(c.Args[0].Type.Scale), c.Result
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		digits := int(min(max(row{args, i}.integerOr(1, 0), -maxRoundDigits), maxRoundDigits))
		if result.Kind.IsFloat() {
			out.Floats[i] = truncateFloat(args[0].Floats[i], digits, result.Kind)
			return nil
		}
		digits = min(digits, scale)
		x, _ := decimal.Rescale(dropDigits(args[0].Decimal(i), scale-digits), digits, int(result.Scale)) // no larger than the argument
		out.SetDecimal(i, x)
		return nil
	})
}

// truncateFloat cuts the digits that x is shown with, so that 0.29 stays although its binary value is lower.
func truncateFloat(x float64, digits int, kind types.Kind) float64 {
	if digits == 0 || math.IsNaN(x) || math.IsInf(x, 0) {
		return math.Trunc(x)
	}
	bits := 64 >> bit(kind == types.Float)
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], math.Abs(x), 'e', -1, bits)
	end := bytes.IndexByte(text, 'e')
	exponent, _ := lexical.ParseInt(text[end+1:])
	fraction := int(exponent) + digits // how many digits stay after the first
	if fraction < 0 {
		return 0
	}
	for at := len("0.") + fraction; at < end; at++ {
		text[at] = '0'
	}
	result, _ := lexical.ParseFloat(text, bits)
	return math.Copysign(result, x)
}

func signumKernel(c *Call) Kernel {
	if c.Result.Kind.IsFloat() {
		return mapFloats(func(x float64) float64 {
			if x == 0 || math.IsNaN(x) {
				return x
			}
			return math.Copysign(1, x)
		})
	}
	one := decimal.Pow10(int(c.Result.Scale))
	bySign := [...]decimal.Int128{one.Neg(), {}, one}
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.SetDecimal(i, bySign[args[0].Decimal(i).Cmp(decimal.Int128{})+1])
		return nil
	})
}
