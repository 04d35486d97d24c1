package function

import (
	"slices"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
)

// floatDigits is the length up to which every decimal number reads back from its nearest FLOAT.
const floatDigits = 6

// readAsFloats makes FLOAT the type of the numbers that meet a FLOAT, where that is what they mean. The FLOAT that was
// read from 19.99 is 19.9899997..., which would equal neither the DECIMAL nor the DOUBLE that is written 19.99.
// With literalsOnly the values may become the result, so only a literal that loses no digit is read so.
func readAsFloats(args []Arg, list []types.Type, literalsOnly bool) {
	if !slices.ContainsFunc(list, func(t types.Type) bool { return t.Kind == types.Float }) {
		return
	}
	hasFraction := !literalsOnly && slices.ContainsFunc(list, func(t types.Type) bool { return t.Scale > 0 })
	for i, arg := range args {
		if isExact(arg.Type.Kind) && hasFraction || arg.known() && spelledAsFloat(*arg.Const, arg.Type) {
			list[i] = types.Of(types.Float)
		}
	}
}

// spelledAsFloat reports whether a value is a number, and the nearest FLOAT has the same digits.
func spelledAsFloat(v types.Value, t types.Type) bool {
	x := v.Float
	switch {
	case t.Kind.IsInteger():
		return -1<<24 <= v.Int && v.Int <= 1<<24
	case t.Kind == types.Decimal:
		x = decimal.ToFloat64(v.Decimal, int(t.Scale))
	case t.Kind != types.Double:
		return false
	}
	return keepsDouble(x, float64(float32(x)))
}
