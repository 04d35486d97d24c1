package spill

import (
	"slices"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// cachedPages is enough for a few readers that each move steadily through a table.
const cachedPages = 8

// Table keeps rows that are read by number. They are one page in memory while its reservation allows,
// and from then on small pages on disk, of which it caches the last few read. It is not safe for concurrent use.
type Table struct {
	store   *Store
	columns []types.Type
	reserve *memory.Reservation
	// tail has the rows that are not on disk.
	tail Page
	file *File
	// Page i of the file starts with row firsts[i], at byte offsets[i].
	firsts  []int32
	offsets []int64
	// cache is in the order of use, latest first.
	cache []*Page
}

// Page is some consecutive rows of a Table, starting with row First.
type Page struct {
	*vector.Batch
	First int32
}

// Has reports whether a row of the table is in the page.
func (p *Page) Has(row int32) bool { return uint(row-p.First) < uint(p.Len) }

// NewTable returns an empty table.
func (s *Store) NewTable(columns []types.Type, reserve *memory.Reservation) *Table {
	return &Table{store: s, columns: columns, reserve: reserve, tail: Page{Batch: vector.NewBatch(columns)}}
}

// Len returns the number of rows.
func (t *Table) Len() int { return int(t.tail.First) + t.tail.Len }

// Add copies the rows of b that count.
func (t *Table) Add(b *vector.Batch) error {
	t.tail.Append(b)
	return t.MakeRoom()
}

// MakeRoom moves the rows to disk if others need the memory. A slow reader calls it now and then.
func (t *Table) MakeRoom() (err error) {
	// The cap keeps text offsets within 32 bits.
	const maxBytes = 2 << 30
	size, pageBytes := t.tail.Footprint(), blockBytes(t.reserve)
	if size <= cachedPages*pageBytes || t.file == nil && t.reserve.Hold(size) && size < maxBytes {
		return nil
	}
	if t.file == nil {
		if t.file, err = t.store.Create(); err != nil {
			return err
		}
	}
	err = InBlocks(t.tail.Batch, pageBytes, func(page *vector.Batch) error {
		t.firsts, t.offsets = append(t.firsts, t.tail.First+page.Sel[0]), append(t.offsets, t.file.Size())
		return t.file.Write(page)
	})
	t.tail.First += int32(t.tail.Len)
	t.tail.Release()
	t.reserve.Hold(2 * cachedPages * pageBytes) // the cache and the next tail
	return err
}

// Page returns the page that has a row. It has no selection, and is valid until the table is next used.
func (t *Table) Page(row int32) (*Page, error) {
	if row >= t.tail.First {
		return &t.tail, nil
	}
	return t.load(row)
}

func (t *Table) load(row int32) (*Page, error) {
	at := slices.IndexFunc(t.cache, func(p *Page) bool { return p.Has(row) })
	if at < 0 {
		if len(t.cache) < cachedPages {
			t.cache = append(t.cache, &Page{Batch: vector.NewBatch(t.columns)})
		}
		at = len(t.cache) - 1
		index, starts := slices.BinarySearch(t.firsts, row)
		if !starts {
			index--
		}
		t.cache[at].First = t.firsts[index]
		if _, err := t.file.ReadAt(t.offsets[index], t.cache[at].Batch); err != nil {
			return nil, err
		}
	}
	page := t.cache[at]
	copy(t.cache[1:], t.cache[:at])
	t.cache[0] = page
	return page, nil
}

// Clear empties the table, frees its memory and its file, and returns the bytes that it had spilled.
func (t *Table) Clear() (spilled int64) {
	for _, page := range t.cache {
		page.Release()
	}
	if t.file != nil {
		spilled = t.file.Size()
		t.file.Close()
	}
	t.tail.Release()
	t.tail.First, t.file, t.firsts, t.offsets, t.cache = 0, nil, nil, nil, nil
	t.reserve.Release()
	return spilled
}
