package types

import (
	"cmp"
	"strings"

	"github.com/flottdb/flott/internal/data/decimal"
)

// Value is one value of a type that is not nested. It is for plans and tests; data travels in vectors.
// The type says which field holds it, and the others are zero.
type Value struct {
	Null    bool
	Int     int64 // BOOLEAN (0 or 1), integers, dates, times and intervals
	Float   float64
	Decimal decimal.Int128 // unscaled; also the nanoseconds of a type that HasNanos
	Text    string         // STRING and BYTES
}

// Compare orders two values of one type, NULL first.
func (v Value) Compare(w Value) int {
	switch {
	case v.Null && w.Null:
		return 0
	case v.Null:
		return -1
	case w.Null:
		return 1
	}
	return cmp.Or(cmp.Compare(v.Int, w.Int), CompareFloats(v.Float, w.Float), v.Decimal.Cmp(w.Decimal), strings.Compare(v.Text, w.Text))
}

// CompareFloats orders floats as SQL does here: -0.0 equals 0.0, and NaN equals NaN and is above Infinity.
func CompareFloats(a, b float64) int {
	// cmp.Compare puts NaN lowest, so compare the negations the other way round.
	return cmp.Compare(-b, -a)
}
