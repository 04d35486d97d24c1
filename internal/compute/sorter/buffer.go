package sorter

import (
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	pageBits = 15
	pageRows = 1 << pageBits
)

// buffer holds copies of rows in pages of equal size, so that growing moves nothing and row i has reference i.
type buffer struct {
	table
	types []types.Type
	pages []*vector.Batch
	rows  int
	// fullBytes is the footprint of all pages but the last.
	fullBytes int64
}

func newBuffer(columns []types.Type) buffer {
	return buffer{table: newTable(len(columns), pageBits), types: columns}
}

// add copies the rows of src that count.
func (b *buffer) add(src *vector.Batch) {
	for rest := src.Selected(); len(rest) > 0; {
		page := b.openPage()
		n := min(len(rest), pageRows-page.Len)
		if n == src.Rows() {
			page.Append(src)
		} else {
			page.AppendRows(src, rest[:n])
		}
		b.grew(n)
		rest = rest[n:]
	}
}

// addFrom copies rows of a table.
func (b *buffer) addFrom(src table, refs []uint32) {
	for len(refs) > 0 {
		page := b.openPage()
		n := min(len(refs), pageRows-page.Len)
		src.gather(page, refs[:n])
		b.grew(n)
		refs = refs[n:]
	}
}

func (b *buffer) grew(rows int) {
	b.rows += rows
	b.set(len(b.pages)-1, b.pages[len(b.pages)-1])
}

// openPage returns a page with room. The first grows as it fills; the others start at the size of the one before.
func (b *buffer) openPage() *vector.Batch {
	if b.rows < len(b.pages)*pageRows {
		return b.pages[len(b.pages)-1]
	}
	page := vector.NewBatch(b.types)
	if len(b.pages) > 0 {
		full := b.pages[len(b.pages)-1]
		b.fullBytes += full.Footprint()
		for c, v := range page.Cols {
			v.Reset(pageRows)
			text := len(full.Cols[c].Data)
			v.GrowData(min(text+text/32, maxPresetText))
			v.Reset(0)
		}
	}
	b.pages = append(b.pages, page)
	return page
}

// permute puts the rows of a full page in another order.
func (b *buffer) permute(number int, rows []int32) {
	page := b.pages[number]
	before := page.Footprint()
	for c, old := range page.Cols {
		page.Cols[c] = vector.New(old.Type)
		page.Cols[c].Append(old, rows)
		old.Release()
	}
	if number < len(b.pages)-1 {
		b.fullBytes += page.Footprint() - before
	}
	b.set(number, page)
}

// maxPresetText keeps a page of long strings from taking its memory before the rows have come.
const maxPresetText = 2 << 20

func (b *buffer) footprint() int64 {
	if len(b.pages) == 0 {
		return 0
	}
	return b.fullBytes + b.pages[len(b.pages)-1].Footprint()
}

// allRefs returns a pooled list of every row.
func (b *buffer) allRefs(p *pacer) []uint32 {
	refs := memory.Alloc[uint32](b.rows)
	for lo, hi := range p.stretches(b.rows) {
		sequence(refs[lo:hi], lo)
	}
	return refs
}

// release empties the buffer.
func (b *buffer) release() {
	for _, page := range b.pages {
		page.Release()
	}
	for c, col := range b.columns {
		b.columns[c] = column{vectors: col.vectors[:0], rowBits: pageBits}
	}
	b.pages, b.rows, b.fullBytes = nil, 0, 0
}
