package parquet

import (
	"fmt"
	"math"

	"github.com/flottdb/flott/internal/decimal"
	"github.com/flottdb/flott/internal/lexical"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

func isExact(k types.Kind) bool { return k.IsInteger() || k == types.Decimal }

func isTimestamp(k types.Kind) bool { return k == types.Timestamp || k == types.TimestampLTZ }

// digits returns the precision of the DECIMAL that holds every value of an exact type.
func digits(t types.Type) int {
	if t.Kind == types.Decimal {
		return int(t.Precision)
	}
	return [...]int{3, 5, 10, 19}[t.Kind-types.TinyInt]
}

// holds reports whether every value of a stored type is one of a declared type, with the same bits.
func holds(declared, stored types.Type) bool {
	switch to, from := declared.Kind, stored.Kind; {
	case to.IsInteger() && from.IsInteger(), to.IsFloat() && from.IsFloat():
		return to >= from
	case to == types.Decimal && isExact(from):
		return declared.Scale == stored.Scale && digits(declared) >= digits(stored)
	case to.IsText() && from.IsText():
		return true
	case to == from, isTimestamp(to) && isTimestamp(from):
		return declared.Precision >= stored.Precision
	default:
		return false
	}
}

// convertible reports whether convert can try the values of a stored type.
func convertible(declared, stored types.Type) bool {
	to, from := declared.Kind, stored.Kind
	return to.IsNumeric() && from.IsNumeric() || isTimestamp(to) && (isTimestamp(from) || from == types.Date) ||
		to == types.Time && from == types.Time
}

// convert makes dst the selected rows of src in dst's type, and fails on a value that would change.
func convert(dst, src *vector.Vector, sel []int32) error {
	dst.Reset(src.Len())
	dst.AddNulls(src)
	if sel == nil {
		sel = vector.Sequence(src.Len())
	}
	for _, row := range sel {
		if i := int(row); !src.IsNull(i) && !convertRow(dst, src, i) {
			return fmt.Errorf("the %s %s cannot be read as %s without loss; declare the column as %[1]s",
				src.Type, lexical.Append(nil, src, i), dst.Type)
		}
	}
	return nil
}

func convertRow(dst, src *vector.Vector, i int) bool {
	switch from := src.Type.Kind; {
	case from == types.Date:
		dst.Ints[i] = src.Ints[i] * lexical.MicrosPerDay
		return dst.Ints[i]/lexical.MicrosPerDay == src.Ints[i]
	case !from.IsNumeric():
		dst.Ints[i] = src.Ints[i]
		return lexical.Truncate(src.Ints[i], int(dst.Type.Precision)) == src.Ints[i]
	case from.IsFloat() && dst.Type.Kind.IsFloat():
		dst.Floats[i] = src.Floats[i]
		return float64(float32(src.Floats[i])) == src.Floats[i] || math.IsNaN(src.Floats[i])
	case from.IsFloat():
		scale := int(dst.Type.Scale)
		x, ok := fromFloat(src.Floats[i], from, scale)
		return ok && toFloat(x, scale, from) == src.Floats[i] && setExact(dst, i, x)
	case dst.Type.Kind.IsFloat():
		x, scale := src.Decimal(i), int(src.Type.Scale)
		dst.Floats[i] = toFloat(x, scale, dst.Type.Kind)
		back, ok := fromFloat(dst.Floats[i], dst.Type.Kind, scale)
		return ok && back == x
	default:
		from, to := int(src.Type.Scale), int(dst.Type.Scale)
		x, ok := decimal.Rescale(src.Decimal(i), from, to)
		return ok && (to >= from || decimal.Compare(x, to, src.Decimal(i), from) == 0) && setExact(dst, i, x)
	}
}

func toFloat(x decimal.Int128, scale int, kind types.Kind) float64 {
	if kind == types.Float {
		return float64(decimal.ToFloat32(x, scale))
	}
	return decimal.ToFloat64(x, scale)
}

func fromFloat(f float64, kind types.Kind, scale int) (decimal.Int128, bool) {
	if kind == types.Float {
		return decimal.FromFloat32(float32(f), scale)
	}
	return decimal.FromFloat64(f, scale)
}

func setExact(dst *vector.Vector, i int, x decimal.Int128) bool {
	if dst.Type.Kind == types.Decimal {
		dst.SetDecimal(i, x)
		return x.FitsPrecision(int(dst.Type.Precision))
	}
	least, greatest := dst.Type.Kind.IntegerRange()
	dst.Ints[i] = x.Int64()
	return x.Fits64() && x.Int64() >= least && x.Int64() <= greatest
}
