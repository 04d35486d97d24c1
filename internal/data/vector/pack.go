package vector

import (
	"encoding/binary"
	"math"

	"github.com/flottdb/flott/internal/data/decimal"
)

// Pack appends row i to dst as bytes that depend on nothing but the value. They last no longer than a job.
//
// A NULL is a 0. Any other value is a 1 and then its words, or its length and its bytes or elements, or its fields.
func (v *Vector) Pack(dst []byte, i int) []byte {
	if v.IsNull(i) {
		return append(dst, 0)
	}
	dst = append(dst, 1)
	from, to := i, i+1
	switch layout := v.Layout(); {
	case v.Type.CanBeWide():
		x := v.Decimal(i)
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, x.Lo), uint64(x.Hi))
	case layout == LayoutInts:
		return binary.LittleEndian.AppendUint64(dst, uint64(v.Ints[i]))
	case layout == LayoutFloats:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Floats[i]))
	case layout == LayoutSpans:
		return append(binary.LittleEndian.AppendUint32(dst, v.Spans[i].Len), v.Bytes(i)...)
	case layout == LayoutLists:
		dst = binary.LittleEndian.AppendUint32(dst, v.Spans[i].Len)
		from, to = v.Elements(i)
	}
	for row := from; row < to; row++ {
		for _, child := range v.Children {
			dst = child.Pack(dst, row)
		}
	}
	return dst
}

// Unpack adds to v, which lies in its own storage, a row for each of the packed values that src holds end to end.
// After an error v is of no use until it is reset.
func (v *Vector) Unpack(src []byte) error {
	d := decoder{rest: src}
	for len(d.rest) > 0 && !d.short {
		d.packed(v)
	}
	if d.short {
		return ErrDamaged
	}
	return nil
}

// AppendNull adds a NULL to v, which lies in its own storage.
func (v *Vector) AppendNull() {
	v.Resize(v.rows + 1)
	v.SetNull(v.rows - 1)
	if v.Layout() == LayoutFields {
		for _, child := range v.Children {
			child.AppendNull()
		}
	}
}

func (d *decoder) number(width int) uint64 {
	var word [8]byte
	copy(word[:], d.take(width))
	return binary.LittleEndian.Uint64(word[:])
}

func (d *decoder) packed(v *Vector) {
	if d.number(1) == 0 {
		v.AppendNull()
		return
	}
	i, count := v.rows, uint64(1)
	v.Resize(i + 1)
	switch layout := v.Layout(); {
	case v.Type.CanBeWide():
		v.SetDecimal(i, decimal.Int128{Lo: d.number(8), Hi: int64(d.number(8))})
	case layout == LayoutInts:
		v.Ints[i] = int64(d.number(8))
	case layout == LayoutFloats:
		v.Floats[i] = math.Float64frombits(d.number(8))
	case layout == LayoutSpans:
		v.SetBytes(i, d.take(int(d.number(4))))
	case layout == LayoutLists:
		count = d.number(4)
		v.Spans[i] = Span{Off: uint32(v.Children[0].rows), Len: uint32(count)}
	}
	for ; count > 0 && !d.short; count-- {
		for _, child := range v.Children {
			d.packed(child)
		}
	}
}
