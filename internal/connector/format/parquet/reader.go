package parquet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

const (
	// batchEntries is about the most values that a batch takes from one leaf, unless a single row has more.
	batchEntries = 64 << 10
	// minRemotePruning is the size below which fetching a group's columns is quicker than first fetching their indexes.
	minRemotePruning = 1 << 20
)

// reader steps through a range of row groups. No batch spans two of them, or rows that were pruned.
type reader struct {
	file    fs.Reader
	remote  bool
	request *format.Request
	columns []binding
	// leaves are those that the columns read.
	leaves  []int
	indexes indexes
	// groups are those still to be started, and ranges what remains of the current one.
	groups    []rowGroup
	ranges    []rowRange
	batchSize int64
	// The batch is n rows from first.
	first int64
	n     int
}

// binding joins a wanted column to a file's field. Its field is nil where that is nested or has only NULLs.
type binding struct {
	column
	// conversion is nil where the values need none.
	conversion *conversion
	nested     *nestedColumn
}

// Open starts reading a range of row groups.
func (p Format) Open(file fs.Reader, part format.Part, request *format.Request) (format.Reader, error) {
	footer, err := p.loadFooter(file)
	if err != nil {
		return nil, err
	}
	if part.End == 0 {
		part.End = int64(len(footer.groups))
	}
	if part.Begin < 0 || part.Begin > part.End || part.End > int64(len(footer.groups)) {
		return nil, fmt.Errorf("%s has no row groups %d to %d", file.File().Path, part.Begin, part.End)
	}
	r := &reader{
		file: file, remote: fs.IsRemote(file.File().Path), request: request, indexes: indexes{file: file, buffers: &request.Buffers},
		groups: footer.groups[part.Begin:part.End], columns: make([]binding, len(request.Wanted)), leaves: make([]int, 0, len(request.Wanted)),
	}
	zone := request.Zone
	if p.zone == utcZone || zone.String() == "UTC" {
		zone = time.UTC
	}
	for i, position := range request.Wanted {
		b := &r.columns[i]
		b.pages = pages{file: file, buffers: &request.Buffers}
		b.transcoder.buffers = &request.Buffers
		if err := b.bind(footer, request.Columns, position, zone); err != nil {
			return nil, r.columnError(i, err)
		}
		if b.field != nil {
			r.leaves = append(r.leaves, b.field.leaf)
		}
		for _, s := range b.shreds() {
			r.leaves = append(r.leaves, s.field.leaf)
		}
	}
	return r, nil
}

func (b *binding) bind(footer *footer, columns []types.Field, position int, zone *time.Location) error {
	declared := columns[position]
	f, err := footer.columns.find(declared.Name, columns)
	switch {
	case f == nil || f.isNullAs(declared.Type):
	case f.Type.Kind.IsNested():
		b.nested = &nestedColumn{zone: zone}
		b.nested.root, err = b.nested.bind(&b.column, f, declared.Type, []uint8{0})
	default:
		b.field = f.viewAs(declared.Type.Kind)
		b.valueType, b.conversion, err = bindLeaf(b.field, declared.Type, zone)
	}
	return err
}

// isNullAs reports whether a field has no values to read as a type. Statistics are asked only where the types clash.
func (f *field) isNullAs(declared types.Type) bool {
	return f.Type.Kind == types.Null || f.allNull && (f.Type.Kind.IsNested() || !holds(declared, f.Type, time.UTC) && !convertible(declared, f.Type))
}

// bindLeaf returns the type in which to decode a field, and the conversion that its values then need, if any.
func bindLeaf(f *field, declared types.Type, zone *time.Location) (valueType types.Type, c *conversion, err error) {
	switch {
	case f.refusal != nil:
		return valueType, nil, f.refusal
	case holds(declared, f.Type, zone):
		return declared, nil, nil
	case convertible(declared, f.Type):
		return f.Type, &conversion{field: f, declared: declared, zone: zone, stored: vector.New(f.Type)}, nil
	default:
		return valueType, nil, fmt.Errorf("the file holds %s, which cannot be read as %s; declare it as %[1]s and CAST it, "+
			"or as STRING if the files differ", f.Type, declared)
	}
}

func (b *binding) shreds() []*shred {
	if b.nested == nil {
		return nil
	}
	return b.nested.shreds
}

func (b *binding) bounds(group *rowGroup) format.Bounds {
	switch {
	case b.nested != nil:
		return format.Bounds{NoNulls: b.nested.root.field.defined == 0}
	case b.field == nil:
		return format.Bounds{AllNulls: true}
	default:
		return b.boundsFrom(&group.Chunks[b.field.leaf].Meta.Statistics, group.Rows, true)
	}
}

// boundsFrom returns what statistics make certain of a flat column in so many rows.
func (b *binding) boundsFrom(stats *chunkStatistics, rows int64, withRange bool) format.Bounds {
	bounds := b.field.bounds(stats, rows, b.valueType, withRange)
	if b.conversion != nil {
		return b.conversion.bounds(bounds)
	}
	return bounds
}

func (r *reader) columnError(wanted int, err error) error {
	return fmt.Errorf("%s, column %q: %w", r.file.File().Path, r.request.Columns[r.request.Wanted[wanted]].Name, err)
}

func (r *reader) Next() (int, error) {
	for len(r.ranges) == 0 {
		if len(r.groups) == 0 {
			return 0, nil
		}
		group := &r.groups[0]
		r.groups = r.groups[1:]
		if err := r.startGroup(group); err != nil {
			return 0, err
		}
	}
	next := &r.ranges[0]
	r.first, r.n = next.first, int(min(next.end-next.first, r.batchSize))
	if next.first += int64(r.n); next.first == next.end {
		r.ranges = r.ranges[1:]
	}
	return r.n, nil
}

func (r *reader) startGroup(group *rowGroup) error {
	r.indexes.start(group)
	if r.ranges = r.prune(group); len(r.ranges) == 0 {
		return r.indexes.err
	}
	pruned := r.ranges[0] != rowRange{0, group.Rows}
	r.batchSize = int64(r.request.BatchSize)
	var spans []fs.Span
	plan := func(leaf int) (chunk *chunkMetadata, index *pageMap) {
		if chunk = &group.Chunks[leaf].Meta; pruned {
			index = r.indexes.pageMap(leaf)
		}
		if r.remote && index != nil {
			spans = index.appendSpans(spans, chunk, r.ranges)
		} else if r.remote {
			spans = append(spans, fs.Span{Offset: chunk.start(), Length: chunk.Bytes})
		}
		return chunk, index
	}
	for i := range r.columns {
		b := &r.columns[i]
		if b.field != nil {
			b.start(plan(b.field.leaf))
		}
		for _, s := range b.shreds() {
			chunk, index := plan(s.field.leaf)
			s.start(chunk, index, group.Rows)
			r.batchSize = min(r.batchSize, max(batchEntries/(chunk.Values/group.Rows), 1))
		}
	}
	r.expect(spans)
	return r.indexes.err
}

// prune returns the rows of a group that its statistics and page indexes do not rule out.
func (r *reader) prune(group *rowGroup) []rowRange {
	mayMatch := r.request.MayMatch
	if group.Rows == 0 || mayMatch != nil && !mayMatch(func(wanted int) format.Bounds { return r.columns[wanted].bounds(group) }) {
		return nil
	}
	if mayMatch == nil {
		return []rowRange{{0, group.Rows}}
	}
	var spans []fs.Span
	var bytes int64
	for _, leaf := range r.leaves {
		chunk := &group.Chunks[leaf]
		bytes += chunk.Meta.Bytes
		if span, ok := r.indexes.span(chunk.ColumnIndexAt, chunk.ColumnIndexBytes); ok {
			spans = append(spans, span)
		}
		if span, ok := r.indexes.span(chunk.OffsetIndexAt, chunk.OffsetIndexBytes); ok {
			spans = append(spans, span)
		}
	}
	if len(spans) == 0 || r.remote && bytes < minRemotePruning {
		return []rowRange{{0, group.Rows}}
	}
	r.expect(spans)
	return r.indexes.matchingRanges(r.columns, mayMatch)
}

// expect lets a remote file fetch the spans that are about to be read in few requests.
func (r *reader) expect(spans []fs.Span) {
	if r.remote && len(spans) > 0 {
		slices.SortFunc(spans, func(a, b fs.Span) int { return cmp.Compare(a.Offset, b.Offset) })
		fs.Expect(r.file, spans)
	}
}

func (r *reader) Load(wanted int, v *vector.Vector, sel []int32) (err error) {
	switch b := &r.columns[wanted]; {
	case b.nested != nil:
		_, err = b.nested.root.read(v, r.first, r.n)
	case b.field == nil:
		v.ResetNull(r.n)
	case b.conversion == nil:
		err = b.read(v, r.first, r.n, sel)
	default:
		if err = b.read(b.conversion.stored, r.first, r.n, sel); err == nil {
			err = b.conversion.apply(v, sel)
		}
	}
	if err != nil {
		return r.columnError(wanted, err)
	}
	return nil
}

func (r *reader) Close() {
	r.indexes.start(nil)
	for i := range r.columns {
		b := &r.columns[i]
		b.free()
		b.conversion.release()
		if b.nested != nil {
			b.nested.free()
		}
	}
}
