package vector

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/flottdb/flott/internal/data/memory"
)

// The encoding of a batch is its row count, then each column:
//
//	flags     one byte: hasNulls, isWide
//	nulls     the bitmap's words, if it has any
//	values    integers as one byte of width (4 or 8) and the values; floats and wide decimals as they are;
//	          text as the lengths, then the bytes; lists as the lengths, then the children; rows as the children
//
// Numbers are little-endian, as on every supported machine. It passes between daemons of one protocol version and
// through spill files, and is never stored.
const (
	hasNulls = 1 << iota
	isWide
)

// ErrDamaged reports bytes that are not the encoding of a batch.
var ErrDamaged = errors.New("damaged batch")

// Encode appends the rows of b that count to dst.
func (b *Batch) Encode(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(b.Rows()))
	for _, col := range b.Cols {
		if b.Sel == nil && !col.Type.Kind.IsNested() {
			dst = col.encode(dst)
			continue
		}
		dense := New(col.Type)
		if col.Type.Kind.IsNested() {
			dense.Append(col, b.Sel)
		} else {
			dense.Gather(col, b.Sel)
		}
		dst = dense.encode(dst)
		dense.Release()
	}
	return dst
}

func (v *Vector) encode(dst []byte) []byte {
	var flags byte
	if v.Wide {
		flags |= isWide
	}
	if v.Nulls.Any() {
		dst = append(append(dst, flags|hasNulls), memory.Cast[byte](v.Nulls)...)
	} else {
		dst = append(dst, flags)
	}
	switch v.Layout() {
	case LayoutInts:
		dst = encodeInts(dst, v.Ints)
	case LayoutFloats:
		dst = append(dst, memory.Cast[byte](v.Floats)...)
	case LayoutWides:
		dst = append(dst, memory.Cast[byte](v.Wides)...)
	case LayoutSpans:
		dst = encodeText(encodeLengths(dst, v.Spans), v)
	case LayoutLists:
		dst = encodeLengths(dst, v.Spans)
	case LayoutFields:
	}
	for _, child := range v.Children {
		dst = child.encode(dst)
	}
	return dst
}

func extend(dst []byte, n int) (whole, added []byte) {
	whole = slices.Grow(dst, n)[:len(dst)+n]
	return whole, whole[len(dst):]
}

func encodeInts(dst []byte, values []int64) []byte {
	whole, out := extend(append(dst, 4), 4*len(values))
	for i, x := range values {
		if int64(int32(x)) != x {
			return append(append(whole[:len(dst)], 8), memory.Cast[byte](values)...)
		}
		binary.LittleEndian.PutUint32(out[4*i:], uint32(x))
	}
	return whole
}

func encodeLengths(dst []byte, spans []Span) []byte {
	whole, out := extend(dst, 4*len(spans))
	for i, s := range spans {
		binary.LittleEndian.PutUint32(out[4*i:], s.Len)
	}
	return whole
}

// encodeText copies strings that lie end to end in one move.
func encodeText(dst []byte, v *Vector) []byte {
	var start, end uint32
	for _, s := range v.Spans {
		if s.Off != end {
			dst = append(dst, v.Data[start:end]...)
			start = s.Off
		}
		end = s.Off + s.Len
	}
	return append(dst, v.Data[start:end]...)
}

// Decode makes b, which owns vectors of the right types, a copy of the batch encoded in src.
func (b *Batch) Decode(src []byte) error {
	d := decoder{rest: src}
	header := d.take(4)
	if d.short {
		return ErrDamaged
	}
	b.Len, b.Sel = int(binary.LittleEndian.Uint32(header)), nil
	for _, col := range b.Cols {
		d.vector(col, b.Len)
	}
	if d.short || len(d.rest) > 0 {
		return ErrDamaged
	}
	return nil
}

type decoder struct {
	rest  []byte
	short bool
}

func (d *decoder) take(n int) []byte {
	if d.short = d.short || n > len(d.rest); d.short {
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) vector(v *Vector, n int) {
	flags := d.take(1)
	// Every row takes at least four bytes, which bounds what a damaged count can allocate.
	if d.short = d.short || n > len(d.rest)/4; d.short {
		return
	}
	v.reset(n, flags[0]&isWide != 0 && v.Type.CanBeWide())
	if flags[0]&hasNulls != 0 {
		copy(memory.Cast[byte](v.WritableNulls()), d.take(8*BitmapWords(n)))
	}
	switch v.Layout() {
	case LayoutInts:
		d.ints(v.Ints)
	case LayoutFloats:
		copy(memory.Cast[byte](v.Floats), d.take(8*n))
	case LayoutWides:
		copy(memory.Cast[byte](v.Wides), d.take(16*n))
	case LayoutSpans:
		text := d.take(d.spans(v.Spans))
		v.GrowData(len(text))
		copy(v.Data, text)
	case LayoutLists:
		n = d.spans(v.Spans)
	case LayoutFields:
	}
	for _, child := range v.Children {
		d.vector(child, n)
	}
}

func (d *decoder) ints(values []int64) {
	if width := d.take(1); d.short || width[0] == 8 {
		copy(memory.Cast[byte](values), d.take(8*len(values)))
		return
	}
	if src := d.take(4 * len(values)); !d.short {
		for i := range values {
			values[i] = int64(int32(binary.LittleEndian.Uint32(src[4*i:])))
		}
	}
}

func (d *decoder) spans(spans []Span) (total int) {
	if src := d.take(4 * len(spans)); !d.short {
		for i := range spans {
			n := binary.LittleEndian.Uint32(src[4*i:])
			spans[i] = Span{Off: uint32(total), Len: n}
			total += int(n)
		}
	}
	return total
}

// Size estimates the bytes of the rows that count, as Encode would write them at most.
func (b *Batch) Size() int {
	rows := b.Rows()
	size := 4
	for _, col := range b.Cols {
		size += col.size(rows, b.Sel)
	}
	return size
}

func (v *Vector) size(rows int, sel []int32) int {
	if v.Type.Kind.IsNested() {
		return v.nestedSize(sel)
	}
	size := 2 + 8*BitmapWords(rows) + 8*rows
	switch v.Layout() {
	case LayoutWides:
		size += 8 * rows
	case LayoutSpans:
		if sel == nil {
			for _, s := range v.Spans {
				size += int(s.Len)
			}
		}
		for _, row := range sel {
			size += int(v.Spans[row].Len)
		}
	default:
	}
	return size
}
