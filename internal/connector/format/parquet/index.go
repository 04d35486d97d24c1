package parquet

import (
	"sort"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/fs"
)

const (
	// maxIndexBytes bounds one index of one chunk.
	maxIndexBytes = 4 << 20
	// indexGrowth is at most how much larger an index is in memory than in its file.
	indexGrowth = 24
)

// rowRange is the rows of a group from first up to end.
type rowRange struct{ first, end int64 }

// pageMap is a chunk's checked offset index. Its pages ascend within the chunk, and each has rows.
type pageMap struct {
	pages []spec.PageLocation
	rows  int64
}

func (m *pageMap) pageOf(row int64) int {
	return sort.Search(len(m.pages), func(i int) bool { return m.pages[i].FirstRowIndex > row }) - 1
}

// end returns the row after a page's last.
func (m *pageMap) end(page int) int64 {
	if page+1 < len(m.pages) {
		return m.pages[page+1].FirstRowIndex
	}
	return m.rows
}

func (m *pageMap) fits(chunk *chunkMetadata) bool {
	offset, end := chunk.start(), chunk.start()+chunk.Bytes
	for i, page := range m.pages {
		size := int64(page.CompressedPageSize)
		if page.Offset < offset || i > 0 && page.Offset > offset || size <= 0 || page.Offset > end-size || page.FirstRowIndex >= m.end(i) {
			return false
		}
		offset = page.Offset + size
	}
	return len(m.pages) > 0 && m.pages[0].FirstRowIndex == 0
}

// appendSpans adds the bytes of the dictionary, and of the pages that hold some rows.
func (m *pageMap) appendSpans(spans []fs.Span, chunk *chunkMetadata, ranges []rowRange) []fs.Span {
	if start := chunk.start(); start < m.pages[0].Offset {
		spans = append(spans, fs.Span{Offset: start, Length: m.pages[0].Offset - start})
	}
	next := 0
	for _, r := range ranges {
		first, last := max(m.pageOf(r.first), next), m.pageOf(r.end-1)
		if next = last + 1; first <= last {
			from, to := m.pages[first].Offset, m.pages[last].Offset+int64(m.pages[last].CompressedPageSize)
			spans = append(spans, fs.Span{Offset: from, Length: to - from})
		}
	}
	return spans
}

// indexes reads the page indexes of one row group at a time. It ignores any that makes no sense, since no answer needs it.
type indexes struct {
	file    fs.Reader
	buffers *format.Buffers
	group   *rowGroup
	// maps has the offset indexes by leaf, with nil for one that is of no use.
	maps    map[int]*pageMap
	charged int64
	// err is the first failure to read.
	err error
}

// start forgets the last group's indexes.
func (x *indexes) start(group *rowGroup) {
	_ = x.buffers.Charge(-x.charged) // shrinking cannot fail
	x.group, x.maps, x.charged = group, nil, 0
}

// span returns where an index lies, and whether that is possible.
func (x *indexes) span(offset int64, size int32) (fs.Span, bool) {
	return fs.Span{Offset: offset, Length: int64(size)},
		offset > 0 && size > 0 && size <= maxIndexBytes && offset <= x.file.File().Size-int64(size)
}

func (x *indexes) decode(offset int64, size int32, into any) bool {
	if _, ok := x.span(offset, size); !ok || x.err != nil || x.buffers.Charge(indexGrowth*int64(size)) != nil {
		return false
	}
	x.charged += indexGrowth * int64(size)
	data := make([]byte, size)
	if x.err = x.file.ReadRange(data, offset); x.err != nil {
		return false
	}
	_, err := decodeThrift(data, into)
	return err == nil
}

func (x *indexes) pageMap(leaf int) *pageMap {
	m, known := x.maps[leaf]
	if known {
		return m
	}
	var index offsetIndex
	if chunk := &x.group.Chunks[leaf]; x.decode(chunk.OffsetIndexAt, chunk.OffsetIndexBytes, &index) {
		if m = (&pageMap{pages: index.Pages, rows: x.group.Rows}); !m.fits(&chunk.Meta) {
			m = nil
		}
	}
	if x.maps == nil {
		x.maps = map[int]*pageMap{}
	}
	x.maps[leaf] = m
	return m
}

// pageBounds steps forwards through the bounds of a flat column's pages.
type pageBounds struct {
	loaded bool
	// pages is nil where the group's bounds are all that is known.
	pages *pageMap
	index columnIndex
	// ranged tells that the chunk has a range. Writers that keep none for it may fill the index with zeros.
	ranged bool
	// bounds hold up to the row end.
	bounds format.Bounds
	end    int64
}

func (p *pageBounds) load(x *indexes, b *binding) {
	p.loaded, p.bounds, p.end = true, b.bounds(x.group), x.group.Rows
	if b.field == nil {
		return
	}
	chunk := &x.group.Chunks[b.field.leaf]
	if !x.decode(chunk.ColumnIndexAt, chunk.ColumnIndexBytes, &p.index) {
		return
	}
	count := len(p.index.NullPages)
	if count < 2 || len(p.index.Min) != count || len(p.index.Max) != count {
		return
	}
	if m := x.pageMap(b.field.leaf); m != nil && len(m.pages) == count {
		p.pages, p.ranged, p.end = m, p.bounds.HasRange, 0
	}
}

func (p *pageBounds) moveTo(row int64, b *binding) {
	if row < p.end {
		return
	}
	page := p.pages.pageOf(row)
	p.end = p.pages.end(page)
	rows := p.end - p.pages.pages[page].FirstRowIndex
	var stats chunkStatistics
	isNull := p.index.NullPages[page]
	if !isNull {
		stats.Min, stats.Max = p.index.Min[page], p.index.Max[page]
	}
	// Some writers mark a page as all NULL when they have no bounds for it, so the mark and the count must agree.
	if nulls := p.index.Nulls; len(nulls) == len(p.index.NullPages) && isNull == (nulls[page] == rows) {
		stats.Nulls.V, stats.Nulls.Valid = nulls[page], true
	}
	p.bounds = b.boundsFrom(&stats, rows, p.ranged)
}

// matchingRanges returns the rows of the group that its pages' bounds do not rule out.
func (x *indexes) matchingRanges(columns []binding, mayMatch func(func(int) format.Bounds) bool) (ranges []rowRange) {
	cursors := make([]pageBounds, len(columns))
	var row, end int64
	boundsAtRow := func(wanted int) format.Bounds {
		p := &cursors[wanted]
		if !p.loaded {
			p.load(x, &columns[wanted])
		}
		p.moveTo(row, &columns[wanted])
		end = min(end, p.end)
		return p.bounds
	}
	// Each verdict holds until one of the columns that it looked at turns a page.
	for ; row < x.group.Rows; row = end {
		if end = x.group.Rows; !mayMatch(boundsAtRow) {
			continue
		}
		if last := len(ranges) - 1; last >= 0 && ranges[last].end == row {
			ranges[last].end = end
		} else {
			ranges = append(ranges, rowRange{row, end})
		}
	}
	return ranges
}
