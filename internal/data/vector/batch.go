package vector

import (
	"sync/atomic"

	"github.com/flottdb/flott/internal/data/types"
)

// Batch is some rows of a table. Each column has Len rows, and there may be no columns at all.
type Batch struct {
	Cols []*Vector
	Len  int
	// Sel, unless nil, lists in ascending order the only rows that count.
	// The others may hold anything, spans that are out of bounds included.
	Sel []int32
}

// NewBatch returns an empty batch with a vector of its own for each type.
func NewBatch(columns []types.Type) *Batch {
	b := &Batch{Cols: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Cols[i] = New(t)
	}
	return b
}

// Rows returns the number of rows that count.
func (b *Batch) Rows() int {
	if b.Sel != nil {
		return len(b.Sel)
	}
	return b.Len
}

// Selected returns the rows that count. The caller must not change them.
func (b *Batch) Selected() []int32 {
	if b.Sel != nil {
		return b.Sel
	}
	return Sequence(b.Len)
}

// Reset empties a batch that owns its vectors.
func (b *Batch) Reset() {
	b.Len, b.Sel = 0, nil
	for _, col := range b.Cols {
		col.Reset(0)
	}
}

// Append copies the rows of src that count, text included, to the end of b.
func (b *Batch) Append(src *Batch) {
	for c, col := range b.Cols {
		col.Append(src.Cols[c], src.Sel)
	}
	b.Len += src.Rows()
}

// AppendRows copies the given rows of src, text included, to the end of b.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	if len(rows) > 0 {
		b.Append(&Batch{Cols: src.Cols, Len: src.Len, Sel: rows})
	}
}

// Gather makes b the given rows of src, borrowing its text.
func (b *Batch) Gather(src *Batch, rows []int32) {
	for c, col := range b.Cols {
		col.Gather(src.Cols[c], rows)
	}
	b.Len, b.Sel = len(rows), nil
}

// Dense returns src if it has no selection, and otherwise b after gathering the selected rows into it.
func (b *Batch) Dense(src *Batch) *Batch {
	if src.Sel == nil {
		return src
	}
	b.Gather(src, src.Sel)
	return b
}

// Footprint returns the bytes of storage that the batch's vectors own.
func (b *Batch) Footprint() (size int64) {
	for _, col := range b.Cols {
		size += col.Footprint()
	}
	return size
}

// Release returns the storage of the batch's vectors to the pool, leaving it empty.
func (b *Batch) Release() {
	b.Len, b.Sel = 0, nil
	for _, col := range b.Cols {
		col.Release()
	}
}

// Count fills rows with first, first+1, ... and returns it.
func Count(rows []int32, first int) []int32 {
	for i := range rows {
		rows[i] = int32(first + i)
	}
	return rows
}

var sequence atomic.Pointer[[]int32]

// Sequence returns 0, 1, ... n-1, never nil. The slice is shared: do not change it.
// It is kept for the life of the process, so n should be the size of a batch and not of a table.
func Sequence(n int) []int32 {
	if s := sequence.Load(); s != nil && len(*s) >= n {
		return (*s)[:n:n]
	}
	s := Count(make([]int32, max(2*n, 4096)), 0)
	sequence.Store(&s)
	return s[:n:n]
}

// View makes b, which owns no vectors, some columns of src with src's selection.
func (b *Batch) View(src *Batch, columns []uint32) {
	b.Cols, b.Len, b.Sel = b.Cols[:0], src.Len, src.Sel
	for _, c := range columns {
		b.Cols = append(b.Cols, src.Cols[c])
	}
}
