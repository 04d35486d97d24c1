package vector

import (
	"bytes"
	"cmp"

	"github.com/flottdb/flott/internal/data/types"
)

// FromValues returns a vector of the values.
func FromValues(t types.Type, values ...types.Value) *Vector {
	v := New(t)
	v.Reset(len(values))
	for i, value := range values {
		v.Set(i, value)
	}
	return v
}

// OfInts returns a vector that borrows its values, none of which is NULL.
func OfInts(t types.Type, values []int64) *Vector {
	return &Vector{Type: t, Ints: values, rows: len(values)}
}

// Value returns row i of a vector that is not nested. It is too slow for loops over data.
func (v *Vector) Value(i int) types.Value {
	switch {
	case v.IsNull(i):
		return types.Value{Null: true}
	case v.Type.CanBeWide():
		return types.Value{Decimal: v.Decimal(i)}
	case v.Type.Kind.IsFloat():
		return types.Value{Float: v.Floats[i]}
	case v.Type.Kind.IsText():
		return types.Value{Text: string(v.Bytes(i))}
	default:
		return types.Value{Int: v.Ints[i]}
	}
}

// Set writes row i of a vector that is not nested.
func (v *Vector) Set(i int, value types.Value) {
	if v.IsNull(i) {
		v.Nulls.Clear(i)
	}
	switch {
	case value.Null:
		v.SetNull(i)
	case v.Type.CanBeWide():
		v.SetDecimal(i, value.Decimal)
	case v.Type.Kind.IsFloat():
		v.Floats[i] = value.Float
	case v.Type.Kind.IsText():
		v.SetBytes(i, []byte(value.Text))
	default:
		v.Ints[i] = value.Int
	}
}

// Fill makes v a constant vector of n rows.
func (v *Vector) Fill(value types.Value, n int) {
	if value.Null || n == 0 {
		v.ResetNull(n)
		return
	}
	v.Reset(n)
	v.Set(0, value)
	words := v.own.words
	for filled := len(words) / n; filled < len(words); filled *= 2 {
		copy(words[filled:], words[:filled])
	}
	v.Const = true
}

// Compare orders row i of a and row j of b, which have the same values and are neither NULL nor nested.
func Compare(a *Vector, i int, b *Vector, j int) int {
	switch {
	case a.Wide || b.Wide:
		return a.Decimal(i).Cmp(b.Decimal(j))
	case a.Type.Kind.IsFloat():
		return types.CompareFloats(a.Floats[i], b.Floats[j])
	case a.Type.Kind.IsText():
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	default:
		return cmp.Compare(a.Ints[i], b.Ints[j])
	}
}
