package function

import (
	"math/bits"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// narrowDigits is the greatest power of ten that an int64 holds, and narrowBits the bits of its magnitude.
const (
	narrowDigits = 18
	narrowBits   = 63
)

// acceptsScale admits the scales that follow from other precisions of the operands, since a rewrite may narrow those.
func (op operator) acceptsScale(args []Arg, result types.Type) bool {
	if len(args) != 2 || !allExact(args) || result.Kind != types.Decimal {
		return false
	}
	switch a, b := args[0].Type.Scale, args[1].Type.Scale; op {
	case '*':
		return result.Scale <= a+b
	case '/':
		return result.Scale >= a-b
	case '%':
		return result.Scale == max(a, b)
	default:
		return result.Scale <= max(a, b)
	}
}

// wrapping computes a*b, or a*unitA ± b*unitB, in int64. It returns a bound on the bits of the true results' magnitudes,
// so that one test for a whole batch rules out overflow. The loops pay only an OR for each operand.
func (op operator) wrapping(r, a, b []int64, unitA, unitB int64) int {
	var seenA, seenB int64
	if op == '*' {
		seenA, seenB = multiply(r, a, b)
		return magnitudeBits(seenA, a) + magnitudeBits(seenB, b)
	}
	extraA, extraB := bitsOf(unitA-1), bitsOf(unitB-1)
	if op == '-' {
		unitB = -unitB
	}
	seenA, seenB = addScaled(r, a, b, unitA, unitB)
	return max(magnitudeBits(seenA, a)+extraA, magnitudeBits(seenB, b)+extraB) + 1
}

func multiply(r, a, b []int64) (seenA, seenB int64) {
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		x, y := a[i], b[i]
		r[i] = x * y
		seenA, seenB = seenA|x, seenB|y
	}
	return seenA, seenB
}

// addScaled keeps its operands in registers only when it is compiled alone.
//
//go:noinline
func addScaled(r, a, b []int64, unitA, unitB int64) (seenA, seenB int64) {
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		x, y := a[i], b[i]
		r[i] = x*unitA + y*unitB
		seenA, seenB = seenA|x, seenB|y
	}
	return seenA, seenB
}

// magnitudeBits returns the bits of the greatest magnitude among values whose OR is seen.
func magnitudeBits(seen int64, values []int64) int {
	if seen < 0 {
		seen = 0
		for _, x := range values {
			seen |= (x ^ x>>63) - x>>63
		}
	}
	return bitsOf(seen)
}

func bitsOf(x int64) int { return bits.Len64(uint64(x)) }

func unit(digits int) int64 { return decimal.Pow10(digits).Int64() }

// divideRounding returns x / y, rounded half away from zero, for a positive y.
func divideRounding(x, y int64) int64 {
	quotient, remainder := x/y, x%y
	return quotient + bit(remainder > (y-1)/2) - bit(-remainder > (y-1)/2)
}

func (op operator) decimalKernel(c *Call) Kernel {
	scaleA, scaleB, scale := int(c.Args[0].Type.Scale), int(c.Args[1].Type.Scale), int(c.Result.Scale)
	wide := op.wideKernel(scaleA, scaleB, scale)
	// The exact result has the scale full, which the operands reach when shifted by so many digits.
	full := max(scaleA, scaleB)
	shiftA, shiftB := full-scaleA, full-scaleB
	if op == '*' {
		full, shiftA, shiftB = scaleA+scaleB, 0, 0
	}
	if op == '/' || op == '%' || max(shiftA, shiftB, full-scale) > narrowDigits {
		return wide
	}
	return func(out *vector.Vector, args []*vector.Vector) error {
		a, b := args[0], args[1]
		if a.Wide || b.Wide || op.wrapping(out.Ints, a.Ints, b.Ints, unit(shiftA), unit(shiftB)) > narrowBits {
			return wide(out, args)
		}
		if divisor := unit(full - scale); divisor > 1 {
			for i, x := range out.Ints {
				out.Ints[i] = divideRounding(x, divisor)
			}
		}
		return nil
	}
}

// wideKernel works in 128 bits, and widens its result only if a value needs that.
func (op operator) wideKernel(scaleA, scaleB, scale int) Kernel {
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		a, b := args[0].Decimal(i), args[1].Decimal(i)
		if op == '-' {
			b = b.Neg()
		}
		var r decimal.Int128
		ok := true
		switch {
		case op == '*' && scale == scaleA+scaleB && a.Fits64() && b.Fits64():
			r = decimal.Mul64(a.Int64(), b.Int64())
		case op == '*':
			r, ok = decimal.Mul(a, b, scaleA+scaleB-scale)
		case (op == '/' || op == '%') && b == decimal.Int128{}:
			return errDivisionByZero
		case op == '/':
			r, ok = decimal.Div(a, b, scale-scaleA+scaleB)
		case op == '%':
			r = decimal.Mod(a, scaleA, b, scaleB)
		case scaleA == scale && scaleB == scale:
			r = a.Add(b) // a sum that wraps around still has more than 38 digits
			ok = r.FitsPrecision(decimal.MaxPrecision)
		default:
			r, ok = decimal.Sum(a, scaleA, b, scaleB, scale)
		}
		if !ok {
			return op.overflow(out, args, i)
		}
		out.SetDecimal(i, r)
		return nil
	})
}
