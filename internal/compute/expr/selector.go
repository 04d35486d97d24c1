package expr

import (
	"bytes"
	"math"
	"slices"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// selector writes to out the rows whose operands pass a test, and returns their number. It need not mind NULLs.
// The loops write every row and advance only past those that pass, which leaves no branch to mispredict.
type selector func(out, rows []int32, operands []*vector.Vector) int

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func selectNulls(want bool) selector {
	return func(out, rows []int32, operands []*vector.Vector) int {
		if nulls := operands[0].Nulls; len(nulls) > 0 {
			return keepNulls(out, rows, nulls, want)
		}
		return copy(out, rows[:len(rows)*bit(!want)])
	}
}

func keepNulls(out, rows []int32, nulls vector.Bitmap, want bool) (n int) {
	flip := bit(!want)
	for _, row := range rows {
		out[n] = row
		n += int(nulls[row>>6]>>(uint(row)&63)&1) ^ flip
	}
	return n
}

// interval is the int64 values from least to greatest. An end at the limit of int64 is open to wider decimals too.
type interval struct{ least, greatest int64 }

// intervalOf returns the values of its operand for which a comparison with a literal has the wanted value.
func intervalOf(t *term, want bool) (operand *term, bounds interval, ok bool) {
	a, b, comparison := comparisonOf(t, want)
	if comparison == 0 || b.literal == nil || b.literal.Null {
		return nil, bounds, false
	}
	bounds, ok = intervalFor(comparison, b.typ, *b.literal)
	return a, bounds, ok
}

func intervalFor(comparison function.Comparison, t types.Type, value types.Value) (interval, bool) {
	x := value.Int + value.Decimal.Int64()
	if vector.LayoutOf(t.Kind) != vector.LayoutInts || !value.Decimal.Fits64() || x <= math.MinInt64+1 || x >= math.MaxInt64-1 ||
		comparison == function.Less|function.Greater {
		return interval{}, false
	}
	strict := int64(bit(comparison&function.Equal == 0))
	bounds := interval{x + strict, x - strict}
	if comparison&function.Less != 0 {
		bounds.least = math.MinInt64
	}
	if comparison&function.Greater != 0 {
		bounds.greatest = math.MaxInt64
	}
	return bounds, true
}

func (r interval) selector(out, rows []int32, operands []*vector.Vector) (n int) {
	v, width := operands[0], uint64(r.greatest-r.least)
	switch {
	case r.least > r.greatest:
		return 0
	case v.Wide:
		for _, row := range rows {
			x := v.Wides[row].Int64()
			if !v.Wides[row].Fits64() {
				x = math.MaxInt64 ^ v.Wides[row].Hi>>63
			}
			out[n] = row
			n += bit(uint64(x-r.least) <= width)
		}
		return n
	case len(rows) == len(v.Ints):
		return allWithin(out, v.Ints, r.least, width)
	default:
		return rowsWithin(out, rows, v.Ints, r.least, width)
	}
}

func allWithin(out []int32, values []int64, least int64, width uint64) (n int) {
	for row, x := range values {
		out[n] = int32(row)
		n += bit(uint64(x-least) <= width)
	}
	return n
}

func rowsWithin(out, rows []int32, values []int64, least int64, width uint64) (n int) {
	for _, row := range rows {
		out[n] = row
		n += bit(uint64(values[row]-least) <= width)
	}
	return n
}

// selectByLiteral returns a selector that compares its operand with a value, or nil if only selectByPair can.
func selectByLiteral(comparison function.Comparison, t types.Type, value types.Value) selector {
	if bounds, ok := intervalFor(comparison, t, value); ok {
		return bounds.selector
	}
	switch {
	case t.Kind.IsText():
		return selectByText(comparison, []byte(value.Text))
	case t.Kind.IsFloat() && !math.IsNaN(value.Float) && !math.IsInf(value.Float, 0):
		return selectByFloat(comparison, value.Float)
	case comparison == function.Less|function.Greater && !t.Kind.IsFloat() && value.Decimal.Fits64():
		return (&valueSet{ints: []int64{value.Int + value.Decimal.Int64()}}).selector(false)
	}
	return nil
}

func selectByFloat(comparison function.Comparison, value float64) selector {
	// NaN is the greatest value and lies in no range, so whatever includes Greater is the outside of a range.
	flip := 0
	if comparison&function.Greater != 0 {
		comparison, flip = comparison.Negated(), 1
	}
	least, greatest := value, value
	if comparison&function.Less != 0 {
		least = math.Inf(-1)
	}
	if comparison&function.Equal == 0 {
		greatest = math.Nextafter(value, math.Inf(-1))
	}
	return func(out, rows []int32, operands []*vector.Vector) (n int) {
		values := operands[0].Floats
		for _, row := range rows {
			x := values[row]
			out[n] = row
			n += bit(x >= least)&bit(x <= greatest) ^ flip
		}
		return n
	}
}

func selectByText(comparison function.Comparison, value []byte) selector {
	value = slices.Grow(slices.Clip(value), 16)
	return func(out, rows []int32, operands []*vector.Vector) (n int) {
		v := operands[0]
		if want := comparison == function.Equal; want || comparison.Negated() == function.Equal {
			return v.SelectText(out, rows, value, want)
		}
		for _, row := range rows {
			out[n] = row
			n += comparison.Holds(bytes.Compare(v.Bytes(int(row)), value))
		}
		return n
	}
}

func selectByPair(comparison function.Comparison) selector {
	return func(out, rows []int32, operands []*vector.Vector) (n int) {
		a, b := operands[0], operands[1]
		if a.Layout() == vector.LayoutInts && b.Layout() == vector.LayoutInts {
			return selectIntPairs(out, rows, a.Ints, b.Ints, comparison)
		}
		for _, row := range rows {
			out[n] = row
			n += comparison.Holds(vector.Compare(a, int(row), b, int(row)))
		}
		return n
	}
}

func selectIntPairs(out, rows []int32, a, b []int64, comparison function.Comparison) (n int) {
	flip := 0
	if comparison&(comparison-1) != 0 { // two orders are all but the third
		comparison, flip = comparison.Negated(), 1
	}
	if comparison == function.Greater {
		a, b = b, a
	}
	b = b[:len(a)]
	if comparison == function.Equal {
		for _, row := range rows {
			out[n] = row
			n += bit(a[row] == b[row]) ^ flip
		}
		return n
	}
	for _, row := range rows {
		out[n] = row
		n += bit(a[row] < b[row]) ^ flip
	}
	return n
}
