// Package vector holds columns of values, and the batches of them that flow between operators.
package vector

import (
	"math"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
)

// Layout says which slice of a Vector holds its values. There are few, so that there are few kernels.
type Layout uint8

// The layouts.
const (
	LayoutInts   Layout = iota // BOOLEAN (0 or 1), integers, dates, times, intervals, NULL, and what CanBeWide while it fits
	LayoutFloats               // DOUBLE, and FLOAT rounded to single precision
	LayoutWides                // DECIMAL and nanoseconds, once a value needs more than 64 bits
	LayoutSpans                // STRING and BYTES, into Data
	LayoutLists                // ARRAY and MAP: Spans, into the rows of Children
	LayoutFields               // ROW: Children, row for row
)

// Span is a range of a vector's Data, or of its children's rows.
type Span struct{ Off, Len uint32 }

// MaxDataBytes is the most text that one vector can hold.
const MaxDataBytes = math.MaxUint32

// Dictionary is the set of distinct values behind some vectors. It never changes,
// so whatever is computed for its values holds for every vector with the same *Dictionary.
type Dictionary struct{ Values *Vector }

// Vector is one column of a batch.
//
// A vector can always be read flat: row i is element i of the slice that its Layout names, unless Nulls has i.
// Const and Dict are further facts that a kernel may exploit or ignore. The value under a NULL is arbitrary,
// except that its span is in bounds: a kernel may compute on it, but must not fail because of it.
//
// The exported slices either lie in pooled storage that the vector owns or are borrowed: a producer may point them at
// any memory that outlives the batch. Spans may overlap and leave gaps, so gathering or cutting strings copies no text:
//
//	Data  "north,south"
//	Spans {6,5} {0,5} {6,5}    reads "south", "north", "south"
//
// Only the producer writes to a vector, starting with Reset.
type Vector struct {
	Type types.Type
	// Wide marks a DECIMAL, or a count of nanoseconds, held in Wides.
	Wide bool
	// Const promises that all rows are the same.
	Const bool
	// Nulls is empty, or has a word for every 64 rows, with no bit set past the last row.
	Nulls Bitmap

	Ints     []int64
	Floats   []float64
	Wides    []decimal.Int128
	Spans    []Span
	Data     []byte
	Children []*Vector

	// Dict, if set, promises that row i is Dict.Values' row Codes[i]. The code of a NULL is arbitrary.
	Dict  *Dictionary
	Codes []uint32

	rows int
	own  storage
	// charged is the footprint that the vector's arena last counted.
	charged int64
}

type storage struct {
	words    []uint64
	nulls    []uint64
	codes    []uint32
	data     []byte
	children []*Vector
}

// New returns an empty vector.
func New(t types.Type) *Vector {
	v := &Vector{Type: t}
	for _, f := range t.Fields() {
		v.own.children = append(v.own.children, New(f.Type))
	}
	v.Children = v.own.children
	return v
}

// Len returns the number of rows.
func (v *Vector) Len() int { return v.rows }

// Layout returns where the values are.
func (v *Vector) Layout() Layout {
	if v.Wide {
		return LayoutWides
	}
	return LayoutOf(v.Type.Kind)
}

// LayoutOf returns the layout in which vectors of a kind start.
func LayoutOf(k types.Kind) Layout {
	switch k {
	case types.Float, types.Double:
		return LayoutFloats
	case types.String, types.Bytes:
		return LayoutSpans
	case types.Array, types.Map:
		return LayoutLists
	case types.Row:
		return LayoutFields
	default:
		return LayoutInts
	}
}

// Reset makes v a vector of n arbitrary values in its own storage, with no NULLs and empty Data. A DECIMAL starts narrow.
func (v *Vector) Reset(n int) { v.reset(n, false) }

// ResetWide is Reset for a DECIMAL that will be written to Wides.
func (v *Vector) ResetWide(n int) { v.reset(n, true) }

func (v *Vector) reset(n int, wide bool) {
	v.Wide, v.Const, v.Nulls, v.Dict, v.Codes, v.Ints, v.Wides = wide, false, nil, nil, nil, nil, nil
	v.own.words, v.own.data = v.own.words[:0], v.own.data[:0]
	v.Data, v.Children = v.own.data, v.own.children
	for _, child := range v.Children {
		child.Reset(0)
	}
	v.Resize(n)
}

// Resize changes the length of a vector that lies in its own storage, keeping its rows. New ones are arbitrary and not NULL.
func (v *Vector) Resize(n int) {
	v.rows, v.Const, v.Dict, v.Codes = n, false, nil, nil
	switch v.Layout() {
	case LayoutInts:
		v.Ints = memory.Cast[int64](v.words(n))
	case LayoutFloats:
		v.Floats = memory.Cast[float64](v.words(n))
	case LayoutWides:
		v.Wides = memory.Cast[decimal.Int128](v.words(2 * n))
	case LayoutSpans, LayoutLists:
		v.Spans = memory.Cast[Span](v.words(n))
	case LayoutFields:
	}
	if len(v.Nulls) > 0 {
		v.own.nulls = memory.Extend(v.own.nulls, BitmapWords(n))
		v.Nulls = v.own.nulls
		if n&63 != 0 {
			v.Nulls[n>>6] &= 1<<(n&63) - 1
		}
	}
}

func (v *Vector) words(n int) []uint64 {
	v.own.words = memory.Resize(v.own.words, n)
	return v.own.words
}

// Widen moves a narrow DECIMAL to Wides.
func (v *Vector) Widen() {
	if v.Wide {
		return
	}
	words := memory.Alloc[uint64](2 * v.rows)
	v.Wides = memory.Cast[decimal.Int128](words)
	for i, x := range v.Ints {
		v.Wides[i] = decimal.From64(x)
	}
	memory.Free(v.own.words)
	v.own.words, v.Ints, v.Wide = words, nil, true
}

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return v.Nulls.Has(i) }

// WritableNulls returns v's bitmap, first making an empty one if there is none.
func (v *Vector) WritableNulls() Bitmap {
	if len(v.Nulls) == 0 {
		v.own.nulls = memory.Extend(v.own.nulls[:0], BitmapWords(v.rows))
		v.Nulls = v.own.nulls
	}
	return v.Nulls
}

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) {
	v.WritableNulls().Set(i)
	if len(v.Spans) > 0 {
		v.Spans[i] = Span{}
	}
}

// AddNulls makes NULL the rows that are NULL in src, which has the same length. It leaves their values alone.
func (v *Vector) AddNulls(src *Vector) {
	if len(src.Nulls) == 0 {
		return
	}
	nulls := v.WritableNulls()
	for w, word := range src.Nulls {
		nulls[w] |= word
	}
}

// Bytes returns row i of a STRING or BYTES vector. It is valid while the vector is, and must not be changed.
func (v *Vector) Bytes(i int) []byte {
	s := v.Spans[i]
	return v.Data[s.Off : s.Off+s.Len]
}

// GrowData lengthens v's own Data by n arbitrary bytes and returns where they start. Slices of the old Data die.
func (v *Vector) GrowData(n int) int {
	start := len(v.own.data)
	if start+n > MaxDataBytes {
		panic(ErrTooMuchText)
	}
	v.own.data = memory.Resize(v.own.data, start+n)
	v.Data = v.own.data
	return start
}

// SetBytes copies b, which must not lie in v, into v's own Data as row i.
func (v *Vector) SetBytes(i int, b []byte) {
	start := v.GrowData(len(b))
	copy(v.Data[start:], b)
	v.Spans[i] = Span{Off: uint32(start), Len: uint32(len(b))}
}

// Decimal returns row i of a DECIMAL or integer vector, whatever its width.
func (v *Vector) Decimal(i int) decimal.Int128 {
	if v.Wide {
		return v.Wides[i]
	}
	return decimal.From64(v.Ints[i])
}

// SetDecimal sets row i, widening the vector if x needs it.
func (v *Vector) SetDecimal(i int, x decimal.Int128) {
	if !v.Wide && x.Fits64() {
		v.Ints[i] = x.Int64()
		return
	}
	v.Widen()
	v.Wides[i] = x
}

// SetDict declares that the rows come from d, and returns Codes for the caller to fill.
func (v *Vector) SetDict(d *Dictionary) []uint32 {
	v.own.codes = memory.Resize(v.own.codes[:0], v.rows)
	v.Dict, v.Codes = d, v.own.codes
	return v.Codes
}

// Footprint returns the bytes of the storage that v owns.
func (v *Vector) Footprint() int64 {
	size := memory.SizeOf(v.own.words) + memory.SizeOf(v.own.nulls) + memory.SizeOf(v.own.codes) + memory.SizeOf(v.own.data)
	for _, child := range v.own.children {
		size += child.Footprint()
	}
	return size
}

// Release returns v's storage to the pool, leaving it empty. Whatever borrowed from it dies.
func (v *Vector) Release() {
	memory.Free(v.own.words)
	memory.Free(v.own.nulls)
	memory.Free(v.own.codes)
	memory.Free(v.own.data)
	for _, child := range v.own.children {
		child.Release()
	}
	*v = Vector{Type: v.Type, Children: v.own.children, own: storage{children: v.own.children}}
}
