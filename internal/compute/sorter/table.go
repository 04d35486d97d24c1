package sorter

import (
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
)

// table is some batches whose rows are named by references: a batch's number in the high bits, the row in the low ones.
type table struct {
	columns []column
}

// column is one column of every batch of a table.
type column struct {
	vectors []*vector.Vector
	rowBits uint
	// These are false only if no vector has NULLs, or is wide.
	nullable, wide bool
}

func newTable(columns int, rowBits uint) table {
	t := table{columns: make([]column, columns)}
	first := make([]*vector.Vector, columns)
	for c := range t.columns {
		t.columns[c] = column{vectors: first[c : c : c+1], rowBits: rowBits}
	}
	return t
}

// set makes b the batch with that number. It is called again when b has changed.
func (t table) set(number int, b *vector.Batch) {
	for c, v := range b.Cols {
		col := &t.columns[c]
		for len(col.vectors) <= number {
			col.vectors = append(col.vectors, nil)
		}
		col.vectors[number] = v
		col.nullable = col.nullable || len(v.Nulls) > 0
		col.wide = col.wide || v.Wide
	}
}

func (c *column) at(ref uint32) (*vector.Vector, int) {
	shift := c.rowBits & 31
	return c.vectors[ref>>shift], int(ref & (1<<shift - 1))
}

// compare orders two rows by the keys.
func (t table) compare(keys []Key, a, b uint32) int {
	for _, k := range keys {
		col := &t.columns[k.Column]
		va, i := col.at(a)
		vb, j := col.at(b)
		if c := k.compare(va, i, vb, j); c != 0 {
			return c
		}
	}
	return 0
}

// gather appends copies of some rows, at least one, to dst.
func (t table) gather(dst *vector.Batch, refs []uint32) {
	for c, v := range dst.Cols {
		t.columns[c].gather(v, refs)
	}
	dst.Len += len(refs)
}

func (c *column) gather(dst *vector.Vector, refs []uint32) {
	if dst.Type.Kind.IsNested() {
		var row [1]int32
		for _, ref := range refs {
			v, i := c.at(ref)
			row[0] = int32(i)
			dst.Append(v, row[:])
		}
		return
	}
	if c.wide {
		dst.Widen()
	}
	at := dst.Len()
	dst.Resize(at + len(refs))
	switch dst.Layout() {
	case vector.LayoutInts:
		c.gatherInts(dst.Ints[at:], refs)
	case vector.LayoutFloats:
		c.gatherFloats(dst.Floats[at:], refs)
	case vector.LayoutWides:
		for i, ref := range refs {
			v, row := c.at(ref)
			dst.Wides[at+i] = v.Decimal(row)
		}
	default:
		c.gatherText(dst, dst.Spans[at:], refs)
	}
	if c.nullable {
		nulls := dst.WritableNulls()
		for i, ref := range refs {
			nulls[(at+i)>>6] |= c.null(ref) << (uint(at+i) & 63)
		}
	}
}

// null returns 1 for a NULL, and otherwise 0.
func (c *column) null(ref uint32) uint64 {
	v, row := c.at(ref)
	if row>>6 >= len(v.Nulls) {
		return 0
	}
	return v.Nulls[row>>6] >> (uint(row) & 63) & 1
}

// The gather loops are short and free of data-dependent branches, so that many cache misses are in flight at once.

func (c *column) gatherInts(dst []int64, refs []uint32) {
	vectors, shift, mask := c.vectors, c.rowBits&31, uint32(1)<<c.rowBits-1
	dst = dst[:len(refs)]
	for i, ref := range refs {
		dst[i] = vectors[ref>>shift].Ints[ref&mask]
	}
}

func (c *column) gatherFloats(dst []float64, refs []uint32) {
	vectors, shift, mask := c.vectors, c.rowBits&31, uint32(1)<<c.rowBits-1
	dst = dst[:len(refs)]
	for i, ref := range refs {
		dst[i] = vectors[ref>>shift].Floats[ref&mask]
	}
}

// shortText is the length up to which a string is moved as one fixed block, which is quicker than a call to memmove.
const shortText = 32

func (c *column) gatherText(dst *vector.Vector, spans []vector.Span, refs []uint32) {
	vectors, shift, mask := c.vectors, c.rowBits&31, uint32(1)<<c.rowBits-1
	spans = spans[:len(refs)]
	total := 0
	for i, ref := range refs {
		s := vectors[ref>>shift].Spans[ref&mask]
		spans[i] = s
		total += int(s.Len)
	}
	at := dst.GrowData(total)
	to := dst.Data
	for i, ref := range refs {
		from, off, n := vectors[ref>>shift].Data, int(spans[i].Off), int(spans[i].Len)
		if n <= shortText && off+shortText <= len(from) && at+shortText <= len(to) {
			block := *(*[shortText]byte)(from[off:])
			*(*[shortText]byte)(to[at:]) = block
		} else {
			copy(to[at:], from[off:off+n])
		}
		spans[i].Off = uint32(at)
		at += n
	}
}

// sequence fills refs with first, first+1, ...
func sequence(refs []uint32, first int) []uint32 {
	for i := range refs {
		refs[i] = uint32(first + i)
	}
	return refs
}

// take returns n arbitrary elements from a pooled buffer, which it grows if it must.
func take[T any](buffer *[]T, n int) []T {
	*buffer = memory.Resize((*buffer)[:0], n)
	return *buffer
}
