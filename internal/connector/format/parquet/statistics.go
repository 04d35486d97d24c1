package parquet

import (
	"context"
	"encoding/binary"
	"math"
	"strings"
	"time"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

// misorders reports whether a writer is known to state an order for a leaf that its statistics do not follow.
func misorders(writer string, leaf *field) bool {
	// Until Arrow 4.0, when it took the name parquet-cpp-arrow, this one compared each byte of a decimal as signed.
	return leaf.Type.Kind == types.Decimal && strings.HasPrefix(writer, "parquet-cpp version")
}

// bounds returns what statistics make certain of a flat column in so many rows, with a range in type t if that is asked for.
func (f *field) bounds(stats *chunkStatistics, rows int64, t types.Type, withRange bool) format.Bounds {
	nulls, counted := stats.Nulls.Get()
	optional := f.defined > 0
	b := format.Bounds{NoNulls: !optional || counted && nulls == 0, AllNulls: optional && counted && nulls == rows}
	if !withRange {
		return b
	}
	b.Min, b.Max, b.HasRange = f.extremes(stats, t)
	switch {
	case t.Kind.IsFloat():
		// Statistics leave out NaN, which is above every number here.
		b.Max.Float = math.NaN()
	case t.Kind.IsText():
		// A writer may have cut the maximum short without rounding it up.
		b.Max.Text = afterPrefix(b.Max.Text)
		b.HasRange = b.HasRange && b.Max.Text != ""
	}
	return b
}

// afterPrefix returns text that is above all that starts with prefix, or "" if there is none.
func afterPrefix(prefix string) string {
	for last := len(prefix) - 1; last >= 0; last-- {
		if prefix[last] != 0xff {
			return prefix[:last] + string([]byte{prefix[last] + 1})
		}
	}
	return ""
}

// extremes decodes a chunk's minimum and maximum, if they can be trusted.
func (f *field) extremes(stats *chunkStatistics, t types.Type) (least, greatest types.Value, ok bool) {
	// Writers that state no order compared signed numbers and signed bytes, which is right only for the former.
	signed := !f.unsigned && f.physical != spec.ByteArray && f.physical != spec.FixedLenByteArray
	low, high := stats.Min, stats.Max
	if signed {
		low, high = stats.signedExtremes()
	}
	if !signed && !f.ordered || f.physical == spec.Int96 || f.Type.Kind == types.IntervalMicros || f.physical == spec.ByteArray && t.Kind == types.Decimal {
		return least, greatest, false
	}
	least, ok = f.statistic(low, t)
	greatest, alsoOK := f.statistic(high, t)
	return least, greatest, ok && alsoOK && least.Compare(greatest) <= 0 && !math.IsNaN(greatest.Float)
}

// signedExtremes returns the bounds of a signed number, which older writers keep in fields of their own.
func (s *chunkStatistics) signedExtremes() (low, high []byte) {
	if s.Min == nil || s.Max == nil {
		return s.SignedMin, s.SignedMax
	}
	return s.Min, s.Max
}

func (f *field) statistic(data []byte, t types.Type) (types.Value, bool) {
	switch {
	case data == nil:
		return types.Value{}, false
	case f.physical == spec.ByteArray:
		data = append(binary.LittleEndian.AppendUint32(nil, uint32(len(data))), data...)
	case len(data) != max(f.width, 1):
		return types.Value{}, false
	}
	v, values := vector.New(t), plain{field: f, data: data, sound: t.Kind.IsText()}
	defer v.Release()
	if values.read(v, 1) != nil {
		return types.Value{}, false
	}
	return v.Value(0), true
}

// summary holds the statistics of a file's fields, in their stored types.
type summary struct {
	rows   int64
	fields map[string]fieldSummary
}

type fieldSummary struct {
	format.ColumnStats
	stored types.Type
}

// Statistics estimates from the footer and from the sizes of dictionaries.
func (p Format) Statistics(ctx context.Context, fsys *fs.System, file fs.File, columns []types.Field) (*format.Stats, error) {
	s, err := fs.CachedFrom(ctx, fsys, file, "statistics of the "+footerFacts[p.zone], p.summarize)
	if err != nil {
		return nil, err
	}
	stats := &format.Stats{Rows: s.rows, Bytes: file.Size, Columns: make([]format.ColumnStats, len(columns))}
	for i, column := range columns {
		f, ok := s.fields[strings.ToLower(column.Name)]
		if !ok {
			f.Nulls = s.rows
		}
		f.HasRange = f.HasRange && holds(column.Type, f.stored, time.UTC) && (column.Type.Kind == types.Decimal) == (f.stored.Kind == types.Decimal)
		stats.Columns[i] = f.ColumnStats
	}
	return stats, nil
}

func (p Format) summarize(r fs.Reader) (*summary, int, error) {
	footer, err := p.loadFooter(r)
	if err != nil {
		return nil, 0, err
	}
	s, size := &summary{rows: footer.rows, fields: map[string]fieldSummary{}}, 0
	for _, f := range footer.columns.fields {
		var stats format.ColumnStats
		if f.refusal == nil && !f.Type.Kind.IsNested() && f.Type.Kind != types.Null && footer.rows > 0 {
			stats = f.summarize(r, footer)
		}
		s.fields[strings.ToLower(f.Name)] = fieldSummary{stats, f.Type}
		size += 256 + len(f.Name) + len(stats.Min.Text) + len(stats.Max.Text)
	}
	return s, size, nil
}

func (f *field) summarize(r fs.Reader, footer *footer) format.ColumnStats {
	var s format.ColumnStats
	var largest *rowGroup
	ascending, complete := true, true
	for g := range footer.groups {
		group := &footer.groups[g]
		stats := &group.Chunks[f.leaf].Meta.Statistics
		if s.Nulls += min(max(stats.Nulls.V, 0), group.Rows); group.Rows == 0 || stats.Nulls.V == group.Rows {
			continue
		}
		if largest == nil || group.Rows > largest.Rows {
			largest = group
		}
		least, greatest, ok := f.extremes(stats, f.Type)
		complete = complete && ok
		ascending = ascending && ok && (!s.HasRange || least.Compare(s.Max) >= 0 && greatest.Compare(s.Max) > 0)
		s.Include(least, greatest)
	}
	if largest == nil {
		return s
	}
	s.HasRange = complete
	values := footer.rows - s.Nulls
	s.Distinct = chunkDistinct(r, &largest.Chunks[f.leaf].Meta)
	// A group with few repeats, or with values of its own, has not shown all that the file holds.
	if ascending || s.Distinct > largest.Rows/2 {
		s.Distinct = int64(float64(s.Distinct) * float64(footer.rows) / float64(largest.Rows))
	}
	if kind := f.Type.Kind; s.HasRange && (kind.IsInteger() || kind == types.Date || kind == types.Boolean) {
		if span := int64(min(uint64(s.Max.Int-s.Min.Int), uint64(values))) + 1; s.Distinct == 0 || span < s.Distinct {
			s.Distinct = span
		}
	}
	s.Distinct = min(s.Distinct, values)
	return s
}

// chunkDistinct returns the distinct values that a chunk states or has in its dictionary, or 0.
func chunkDistinct(r fs.Reader, chunk *chunkMetadata) int64 {
	if chunk.Statistics.Distinct > 0 {
		return chunk.Statistics.Distinct
	}
	if fs.IsRemote(r.File().Path) {
		// An estimate is not worth a request for each column.
		return 0
	}
	p := pages{file: r, buffers: &format.Buffers{}}
	defer p.free()
	// A damaged page is left for the scan to report, if it reads that column.
	if p.start(chunk); p.advance() != nil || p.header.Type != spec.DictionaryPage {
		return 0
	}
	if p.header.Bytes >= fullDictionaryBytes {
		return chunk.Values
	}
	return int64(max(p.header.Dictionary.Values, 0))
}

// fullDictionaryBytes is about where writers give up on a dictionary, after which its size says little.
const fullDictionaryBytes = 1000 << 10
