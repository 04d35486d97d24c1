package function

import (
	"fmt"
	"strconv"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// The casts of text and floats to a DECIMAL whose scale the query leaves open. They fail, or give NULL, where
// CAST would round a digit of text away, or all the digits of a float.
const (
	openCast    = "CAST" + openSuffix
	openTryCast = "TRY_CAST" + openSuffix
	openSuffix  = " TO DECIMAL"
)

func openCastFunctions() []definition {
	accepts := func(args []Arg, result types.Type) bool {
		return len(args) == 1 && hasOpenScale(args[0].Type) && result.Kind == types.Decimal
	}
	return []definition{
		{name: openCast, traits: fallible, resolve: statedOnly, accepts: accepts, kernel: openCastKernel},
		{name: openTryCast, traits: strict, resolve: statedOnly, accepts: accepts, kernel: openCastKernel},
	}
}

func hasOpenScale(t types.Type) bool { return t.Kind == types.String || t.Kind.IsFloat() }

// OpenDecimal returns the type that DECIMAL without a precision means for a value: one with the value's own digits
// where those are known.
func OpenDecimal(value Arg) types.Type {
	from, t := value.Type, types.DecimalOf(decimal.MaxPrecision, RoundedScale)
	switch {
	case from.Kind == types.Decimal:
		return from
	case from.Kind.IsInteger():
		return types.DecimalOf(WholeDigits(from), 0)
	case from.Kind == types.Boolean:
		return types.DecimalOf(1, 0)
	case value.known() && hasOpenScale(from):
		text := value.Const.Text
		if from.Kind.IsFloat() {
			text = strconv.FormatFloat(value.Const.Float, 'f', -1, 64>>bit(from.Kind == types.Float))
		}
		if written := numberType(text, t); isExact(written.Kind) {
			t = OpenDecimal(Arg{Type: written})
		}
	}
	t.Rounded = from.Kind.IsFloat()
	return t
}

// OpenCast returns the function that stands for CAST or TRY_CAST when the result's type came from OpenDecimal.
func OpenCast(name string, from types.Type) string {
	if !hasOpenScale(from) {
		return name
	}
	return name + openSuffix
}

func openCastKernel(c *Call) Kernel {
	convert := converter(c.Args[0].Type, c.Result, c.Zone)
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		in := args[0]
		ok := convert(out, in, i)
		if in.Type.Kind == types.String {
			ok = ok && keepsText(in.Bytes(i), out, i)
		} else {
			ok = ok && (in.Floats[i] == 0 || out.Decimal(i) != decimal.Int128{})
		}
		switch {
		case ok:
		case c.Name == openTryCast:
			out.SetNull(i)
		default:
			return fmt.Errorf("cannot cast %s to DECIMAL: it is not a number that %s holds; give a precision and scale, or cast to DOUBLE", show(in, i), c.Result)
		}
		return nil
	})
}
