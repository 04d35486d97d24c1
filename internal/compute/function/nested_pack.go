package function

import (
	"errors"
	"slices"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// The planner's functions that turn a nested value into BYTES, which can be the key of a join or a group, and back.
// The second argument of Unpack is a NULL of the value's type.
const (
	Pack   = "PACK VALUE"
	Unpack = "UNPACK VALUE"
)

var errNotPacked = errors.New(Unpack + ": the bytes are not a packed value of the type")

func packFunctions() []definition {
	packed := types.Of(types.Bytes)
	return []definition{
		{
			name: Pack, traits: fallible, resolve: takesAny(types.Bytes),
			kernel: makesText(func(dst []byte, r row) ([]byte, error) {
				if r.args[0].RowSize(r.i) > MaxValueBytes {
					return nil, errValueTooLong
				}
				return r.args[0].Pack(dst, r.i), nil
			}),
		},
		{
			name: Unpack, traits: Traits{MayFail: true}, kernel: always(unpack),
			resolve: exactly(2, func(args []Arg) ([]types.Type, types.Type, error) {
				if args[0].Type.Kind != types.Bytes {
					return mismatch()
				}
				return []types.Type{packed, args[1].Type}, args[1].Type, nil
			}),
		},
	}
}

func unpack(out *vector.Vector, args []*vector.Vector) error {
	in := args[0]
	if (&vector.Batch{Cols: args[:1], Len: in.Len()}).Size() > 2*MaxBatchBytes {
		return errBatchTooLong
	}
	out.Reset(0)
	for i := range in.Len() {
		if in.IsNull(i) {
			out.AppendNull()
		} else if out.Unpack(in.Bytes(i)) != nil || out.Len() != i+1 {
			return errNotPacked
		}
	}
	if !holdsItsType(out) {
		return errNotPacked
	}
	return nil
}

// holdsItsType reports whether each value is within its type. A job graph can hand any bytes to Unpack.
func holdsItsType(v *vector.Vector) bool {
	kind := v.Type.Kind
	if kind.IsNested() {
		return (kind != types.Map || !v.Children[0].Nulls.Any()) &&
			!slices.ContainsFunc(v.Children, func(child *vector.Vector) bool { return !holdsItsType(child) })
	}
	if kind.IsText() || kind.IsFloat() {
		return true
	}
	for i := range v.Len() {
		if !v.IsNull(i) && (kind == types.Null || !InRange(v.Value(i), v.Type)) {
			return false
		}
	}
	return true
}

// InRange reports whether a value that is held as a whole number lies within its type.
func InRange(v types.Value, t types.Type) bool {
	if t.Kind == types.Decimal {
		return v.Decimal.FitsPrecision(int(t.Precision))
	}
	const nanosDigits = 21 // enough for the year 9999, and few enough for the microseconds to fit
	least, greatest := ValueRange(t.Kind)
	x := lexical.MomentOfValue(v, t).Micros
	return v.Decimal.FitsPrecision(nanosDigits) && least <= x && x <= greatest
}
