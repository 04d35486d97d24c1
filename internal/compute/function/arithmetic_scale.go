package function

import (
	"fmt"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	// minDivisorDigits gives a quotient by a short DECIMAL as many digits as one by an INT.
	minDivisorDigits = 10
	// RoundedScale is the scale down to which a result that cannot be exact is rounded, where 38 digits are too few.
	RoundedScale = 18
	// longScale leaves 14 digits before the point for a result that could use more than that after it.
	longScale = 24
	// minQuotientDigits is how many significant digits the rounding of a quotient must leave.
	minQuotientDigits = 4
)

// fullDigits returns the digits before and after the point that the result would have if a DECIMAL could be of any length.
func (op operator) fullDigits(a, b types.Type) (whole, scale int) {
	wholeA, wholeB, scaleA, scaleB := WholeDigits(a), WholeDigits(b), int(a.Scale), int(b.Scale)
	switch op {
	case '*':
		return wholeA + wholeB + 1, scaleA + scaleB
	case '/':
		return wholeA + scaleB, scaleA + max(wholeB+scaleB, minDivisorDigits) + 1
	case '%':
		return min(wholeA, wholeB), max(scaleA, scaleB)
	default:
		return max(wholeA, wholeB) + 1, max(scaleA, scaleB)
	}
}

// decimalResult returns the type of arithmetic on two exact numbers. Where 38 digits are too few, it gives up digits
// before the point, since a value that needs those fails, whereas one that needs a longer fraction would be rounded.
func (op operator) decimalResult(a, b types.Type) types.Type {
	whole, scale := op.fullDigits(a, b)
	rounded := op == '/' || a.Rounded || b.Rounded
	kept := max(RoundedScale, exactScale(a))
	if op != '/' {
		kept = max(kept, exactScale(b))
	}
	if op == '*' && !rounded {
		kept = max(kept, longScale)
	}
	if room := decimal.MaxPrecision - whole; scale > room {
		if rounded {
			room = min(room, longScale) // so that the result can share a column with larger numbers
		}
		scale = min(scale, max(kept, room))
	}
	result := types.DecimalOf(min(whole+scale, decimal.MaxPrecision), scale)
	result.Rounded = rounded
	return result
}

func exactScale(t types.Type) int {
	if t.Rounded {
		return 0
	}
	return int(t.Scale)
}

// checkedName returns the function that stands for the operator where the result's scale is too short for some exact
// operands, or else "". The operator itself rounds to whatever scale a job graph states.
func (op operator) checkedName(params []types.Type, result types.Type) string {
	if op != '*' && op != '/' || result.Kind != types.Decimal || params[0].Rounded || op == '*' && params[1].Rounded {
		return ""
	}
	if _, scale := op.fullDigits(params[0], params[1]); scale == int(result.Scale) {
		return ""
	}
	return op.checked().name
}

// checked defines * or / as a function that fails where the operator would round away too much.
func (op operator) checked() definition {
	name := "CHECKED PRODUCT"
	if op == '/' {
		name = "CHECKED QUOTIENT"
	}
	return definition{name: name, traits: fallible, resolve: statedOnly, accepts: op.acceptsScale, kernel: op.checkedKernel}
}

// statedOnly is the resolver of a function whose result type does not follow from its arguments.
func statedOnly([]Arg) ([]types.Type, types.Type, error) { return mismatch() }

func (op operator) checkedKernel(c *Call) Kernel {
	scaleA, scaleB, scale := int(c.Args[0].Type.Scale), int(c.Args[1].Type.Scale), int(c.Result.Scale)
	compute := op.decimalKernel(c)
	check := eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		a, b := args[0].Decimal(i), args[1].Decimal(i)
		if op == '*' && decimal.MulIsExact(a, b, scaleA+scaleB-scale) ||
			op == '/' && (!out.Decimal(i).FitsPrecision(minQuotientDigits-1) || decimal.DivIsExact(a, b, scale-scaleA+scaleB)) {
			return nil
		}
		return fmt.Errorf("%s %c %s needs more digits after the point than %s has; %s", show(args[0], i), op, show(args[1], i), out.Type, decimalAdvice)
	})
	return func(out *vector.Vector, args []*vector.Vector) error {
		if err := compute(out, args); err != nil {
			return err
		}
		return check(out, args)
	}
}

const decimalAdvice = "cast an operand to DOUBLE, or to a DECIMAL of fewer digits"
