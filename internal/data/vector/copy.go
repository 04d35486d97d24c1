package vector

import (
	"errors"
	"slices"

	"github.com/flottdb/flott/internal/data/decimal"
)

// ErrTooMuchText is the panic of a vector that would pass MaxDataBytes. The task that meets it fails with it.
var ErrTooMuchText = errors.New("one column holds more than 4 GiB of text in one task; raise parallelism.default or lower execution.batch-size")

// Gather makes v the given rows of src. It borrows src's text, so it is valid only while src is.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.reset(len(rows), src.Wide)
	switch src.Layout() {
	case LayoutInts:
		gather(v.Ints, src.Ints, rows)
	case LayoutFloats:
		gather(v.Floats, src.Floats, rows)
	case LayoutWides:
		gather(v.Wides, src.Wides, rows)
	case LayoutSpans, LayoutLists:
		gather(v.Spans, src.Spans, rows)
		v.Data, v.Children = src.Data, src.Children
	case LayoutFields:
		for c, child := range v.Children {
			child.Gather(src.Children[c], rows)
		}
	}
	v.copyNulls(0, src, rows)
	if src.Dict != nil {
		gather(v.SetDict(src.Dict), src.Codes, rows)
	}
	v.Const = src.Const
}

func gather[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

func (v *Vector) copyNulls(at int, src *Vector, rows []int32) {
	if len(src.Nulls) == 0 {
		return
	}
	from, to := src.Nulls, v.WritableNulls()
	for len(rows) > 0 {
		// A word is gathered in a register, from its last row down.
		n, word := min(len(rows), 64-at&63), uint64(0)
		for _, row := range slices.Backward(rows[:n]) {
			word = word<<1 | from[row>>6]>>(uint(row)&63)&1
		}
		to[at>>6] |= word << (at & 63)
		rows, at = rows[n:], at+n
	}
}

// ResetNull makes v a vector of n NULLs.
func (v *Vector) ResetNull(n int) {
	v.Reset(n)
	clear(v.own.words)
	nulls := v.WritableNulls()
	for w := range nulls {
		nulls[w] = ^uint64(0)
	}
	v.Resize(n) // clears the bits past the last row
	if v.Layout() == LayoutFields {
		for _, child := range v.Children {
			child.ResetNull(n)
		}
	}
	v.Const = true
}

// Append copies the given rows of src, or all of them if rows is nil, to the end of v, which lies in its own storage.
// Text is copied too, so v outlives src.
func (v *Vector) Append(src *Vector, rows []int32) {
	all := rows == nil
	if all {
		rows = Sequence(src.rows)
	}
	if src.Wide {
		v.Widen()
	}
	at := v.rows
	v.Resize(at + len(rows))
	switch v.Layout() {
	case LayoutInts:
		copyRows(v.Ints[at:], src.Ints, rows, all)
	case LayoutFloats:
		copyRows(v.Floats[at:], src.Floats, rows, all)
	case LayoutWides:
		appendWides(v.Wides[at:], src, rows)
	case LayoutSpans:
		v.appendText(v.Spans[at:], src, rows)
	case LayoutLists:
		v.appendLists(v.Spans[at:], src, rows)
	case LayoutFields:
		for c, child := range v.Children {
			child.Append(src.Children[c], rows)
		}
	}
	v.copyNulls(at, src, rows)
}

func copyRows[T any](dst, src []T, rows []int32, all bool) {
	if all {
		copy(dst, src)
		return
	}
	gather(dst, src, rows)
}

func appendWides(dst []decimal.Int128, src *Vector, rows []int32) {
	for i, row := range rows {
		dst[i] = src.Decimal(int(row))
	}
}

// shortText is the length up to which a string is moved as one fixed block, which is quicker than a call to memmove.
const shortText = 32

func (v *Vector) appendText(dst []Span, src *Vector, rows []int32) {
	gather(dst, src.Spans, rows)
	total := 0
	for _, s := range dst {
		total += int(s.Len)
	}
	at := v.GrowData(total)
	from, to := src.Data, v.Data
	for i, s := range dst {
		off, n := int(s.Off), int(s.Len)
		if n <= shortText && off+shortText <= len(from) && at+shortText <= len(to) {
			block := *(*[shortText]byte)(from[off:])
			*(*[shortText]byte)(to[at:]) = block
		} else {
			copy(to[at:], from[off:off+n])
		}
		dst[i].Off = uint32(at)
		at += n
	}
}

func (v *Vector) appendLists(dst []Span, src *Vector, rows []int32) {
	elements, at := []int32{}, v.Children[0].rows
	for i, row := range rows {
		first, end := src.Elements(int(row))
		dst[i] = Span{Off: uint32(at + len(elements)), Len: uint32(end - first)}
		for e := first; e < end; e++ {
			elements = append(elements, int32(e))
		}
	}
	for c, child := range v.Children {
		child.Append(src.Children[c], elements)
	}
}

// Scatter copies row i of src to row rows[i] of v, which lies in its own storage and is not nested.
// Those rows of v must not be NULL already.
func (v *Vector) Scatter(src *Vector, rows []int32) {
	switch {
	case v.Wide || src.Wide:
		for i, row := range rows {
			v.SetDecimal(int(row), src.Decimal(i))
		}
	case v.Layout() == LayoutInts:
		scatter(v.Ints, src.Ints, rows)
	case v.Layout() == LayoutFloats:
		scatter(v.Floats, src.Floats, rows)
	default:
		for i, row := range rows {
			v.SetBytes(int(row), src.Bytes(i))
		}
	}
	if len(src.Nulls) > 0 {
		for i, row := range rows {
			if src.Nulls.Has(i) {
				v.SetNull(int(row))
			}
		}
	}
}

func scatter[T any](dst, src []T, rows []int32) {
	src = src[:len(rows)]
	for i, row := range rows {
		dst[row] = src[i]
	}
}
