package function

import (
	"bytes"
	"math"
	"slices"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Comparison is the set of orders for which a comparison operator is TRUE.
type Comparison uint8

// The orders of two values. <= is Less | Equal.
const (
	Less Comparison = 1 << iota
	Equal
	Greater
)

// ComparisonOf returns the comparison of one of the operators = <> < <= > >=, and 0 for any other name.
func ComparisonOf(name string) Comparison {
	switch name {
	case "=":
		return Equal
	case "<>":
		return Less | Greater
	case "<":
		return Less
	case "<=":
		return Less | Equal
	case ">":
		return Greater
	case ">=":
		return Greater | Equal
	}
	return 0
}

// Negated returns the comparison that is TRUE where c is FALSE.
func (c Comparison) Negated() Comparison { return c ^ (Less | Equal | Greater) }

// Swapped returns the comparison that means the same with the operands exchanged.
func (c Comparison) Swapped() Comparison { return c&Equal | c&Less<<2 | c&Greater>>2 }

// Holds returns 1 if c includes an order of -1, 0 or 1, and otherwise 0.
func (c Comparison) Holds(order int) int { return int(c) >> (uint(order+1) & 3) & 1 }

func comparisonFunctions() []definition {
	return []definition{
		comparison("=", "Tests whether two values are equal; -0.0 equals 0.0, and NaN equals NaN.", "1 = 1.0", "TRUE"),
		comparison("<>", "Tests whether two values differ.", "'a' <> 'a '", "TRUE"),
		comparison("<", "Tests whether a is below b; strings order by their UTF-8 bytes.", "'a' < 'B'", "FALSE"),
		comparison("<=", "Tests whether a is at most b.", "2 <= 2", "TRUE"),
		comparison(">", "Tests whether a is above b; NaN is above every other number.", "DATE '2024-02-29' > '2024-02-01'", "TRUE"),
		comparison(">=", "Tests whether a is at least b.", "1.5 >= 2", "FALSE"),
		{
			name: "IS DISTINCT FROM", resolve: resolveComparison(2, 2), accepts: acceptExact(2, 2), kernel: distinctKernel(Less | Greater),
			manual: Manual{"a IS DISTINCT FROM b", "Tests whether two values differ, with NULL as a value like any other.", "1 IS DISTINCT FROM NULL", "TRUE"},
		},
		{
			name: "IS NOT DISTINCT FROM", resolve: resolveComparison(2, 2), accepts: acceptExact(2, 2), kernel: distinctKernel(Equal),
			manual: Manual{"a IS NOT DISTINCT FROM b", "Tests whether two values are equal or both NULL.", "NULL IS NOT DISTINCT FROM NULL", "TRUE"},
		},
		{
			name: "BETWEEN", resolve: resolveComparison(3, 3), accepts: acceptExact(3, 3), kernel: betweenKernel,
			manual: Manual{"value BETWEEN low AND high, all of comparable types", "Means value >= low AND value <= high.", "2 BETWEEN 1 AND 2", "TRUE"},
		},
		{
			name: "IN", resolve: resolveComparison(2, math.MaxInt), accepts: acceptExact(2, math.MaxInt),
			manual: Manual{"value IN (candidate, ...), all of comparable types", "Tests whether the value equals a candidate, and gives NULL if only a NULL might.", "2 IN (1, 2, 3)", "TRUE"},
		},
	}
}

func comparison(name, summary, example, result string) definition {
	return definition{
		name: name, traits: strict, resolve: resolveComparison(2, 2), accepts: acceptExact(2, 2),
		kernel: always(func(out *vector.Vector, args []*vector.Vector) error {
			compare(out.Ints, ComparisonOf(name), args[0], args[1])
			return nil
		}),
		manual: Manual{"a " + name + " b, of comparable types", summary, example, result},
	}
}

func resolveComparison(fewest, most int) resolver {
	return func(args []Arg) ([]types.Type, types.Type, error) {
		params, ok := comparedAs(args)
		if !ok || len(args) < fewest || len(args) > most {
			return mismatch()
		}
		return params, types.Of(types.Boolean), nil
	}
}

// acceptExact admits any mix of integers and decimals, which compare exactly without a cast.
func acceptExact(fewest, most int) func([]Arg, types.Type) bool {
	return func(args []Arg, result types.Type) bool {
		return fewest <= len(args) && len(args) <= most && allExact(args) && result.Kind == types.Boolean
	}
}

// compare sets out to 1 where the comparison holds and to 0 elsewhere, whether or not a row is NULL.
func compare(out []int64, c Comparison, a, b *vector.Vector) {
	switch {
	case a.Wide || b.Wide || a.Type.Scale != b.Type.Scale:
		for i := range out {
			out[i] = int64(c.Holds(decimal.Compare(a.Decimal(i), int(a.Type.Scale), b.Decimal(i), int(b.Type.Scale))))
		}
	case a.Type.Kind.IsFloat():
		for i := range out {
			out[i] = int64(c.Holds(types.CompareFloats(a.Floats[i], b.Floats[i])))
		}
	case a.Type.Kind.IsText():
		for i := range out {
			out[i] = int64(c.Holds(bytes.Compare(a.Bytes(i), b.Bytes(i))))
		}
	default:
		x, y := a.Ints[:len(out)], b.Ints[:len(out)]
		for i := range out {
			out[i] = int64(c.Holds(int(bit(x[i] > y[i]) - bit(x[i] < y[i]))))
		}
	}
}

func distinctKernel(c Comparison) func(*Call) Kernel {
	return always(func(out *vector.Vector, args []*vector.Vector) error {
		a, b := args[0], args[1]
		compare(out.Ints, c, a, b)
		if len(a.Nulls)+len(b.Nulls) == 0 {
			return nil
		}
		for i := range out.Ints {
			if x, y := bit(a.IsNull(i)), bit(b.IsNull(i)); x|y != 0 {
				out.Ints[i] = int64(c.Holds(int(y - x)))
			}
		}
		return nil
	})
}

func betweenKernel(*Call) Kernel {
	var belowHigh []int64
	return func(out *vector.Vector, args []*vector.Vector) error {
		value, low, high := args[0], args[1], args[2]
		belowHigh = slices.Grow(belowHigh[:0], out.Len())[:out.Len()]
		compare(out.Ints, Greater|Equal, value, low)
		compare(belowHigh, Less|Equal, value, high)
		for i, below := range belowHigh {
			// A NULL bound makes the answer NULL only if the other bound does not make it FALSE.
			noLow, noHigh := bit(low.IsNull(i)), bit(high.IsNull(i))
			if out.Ints[i] = (out.Ints[i] | noLow) & (below | noHigh); out.Ints[i]&(noLow|noHigh) != 0 {
				out.SetNull(i)
			}
		}
		out.AddNulls(value)
		return nil
	}
}
