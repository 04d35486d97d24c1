package write

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	spec "github.com/parquet-go/parquet-go/format"

	reader "github.com/flottdb/flott/internal/connector/format/parquet"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	optionCompression = "parquet.compression"
	// A row group is the unit that readers skip, and share among tasks.
	rowGroupRows = 128 << 10
	// The pages that are being filled share a quarter of the buffer, within these bounds.
	minPageBytes, maxPageBytes = 4 << 10, 256 << 10
	// Each column keeps its finished pages in chunks of a page's size, up to this.
	maxChunkBytes = 32 << 10
	// A column whose distinct strings outgrow this is stored plain for the rest of its row group.
	dictionaryBytes = 512 << 10
	// A page ends with the row that takes its values past longPageBytes, however few dictionary codes stand for them.
	// With a row of maxRowBytes it is still within the reader's limit, even if compression makes it larger.
	longPageBytes, maxRowBytes = 8 << 20, reader.MaxPageBytes / 4 * 3
	// valueBytes is the size of a parquet.Value.
	valueBytes = 24
)

var errNullKey = errors.New("a MAP in a Parquet file cannot have a NULL key")

func parquetFormat(options map[string]string, columns []types.Field) (Format, error) {
	var codec compress.Codec
	switch name := cmp.Or(options[optionCompression], "snappy"); strings.ToLower(name) {
	case "snappy":
		codec = &parquet.Snappy
	case "zstd":
		codec = &parquet.Zstd
	case "gzip":
		codec = &parquet.Gzip
	case "brotli":
		codec = &parquet.Brotli
	case "lz4", "lz4_raw":
		codec = &parquet.Lz4Raw
	case "uncompressed", "none":
		codec = &parquet.Uncompressed
	default:
		return Format{}, fmt.Errorf("option '%s': %q is not one of snappy, zstd, gzip, brotli, lz4 and uncompressed", optionCompression, name)
	}
	for _, column := range columns {
		if depth := schemaDepth(column.Type); depth > reader.MaxSchemaDepth {
			return Format{}, fmt.Errorf("column %q needs a Parquet schema %d deep, and the limit is %d; write JSON instead", column.Name, depth, reader.MaxSchemaDepth)
		}
	}
	newEncoder := func(buffer int64) Encoder {
		if len(columns) > maxNarrowColumns {
			return newWideEncoder(columns, codec, buffer)
		}
		return newParquetEncoder(columns, codec, buffer, &parquetFile{})
	}
	return Format{".parquet", newEncoder}, refuseKinds("Parquet", columns, types.Null, types.IntervalMonths, types.IntervalMicros)
}

type parquetEncoder struct {
	columns []types.Field
	paths   [][][]int
	writer  *parquet.GenericWriter[any]
	file    *parquetFile
	// limit bounds the bytes of a row group before compression, and pageBytes is what its open pages take.
	limit, pageBytes int64
	rows, bytes      int64
	// hasNaN tells which leaves have had a NaN in the row group, and unflushed how many bytes since a page was last ended.
	hasNaN    []bool
	unflushed []int64

	// values is what the current batch has for one Parquet column, and wides the bytes of its long decimals.
	values []parquet.Value
	wides  []byte
	leaf   int
}

func newParquetEncoder(columns []types.Field, codec compress.Codec, buffer int64, file *parquetFile) *parquetEncoder {
	e, leaves := &parquetEncoder{columns: columns, file: file, limit: buffer / 2}, int64(0)
	for _, column := range columns {
		paths := leafPaths(column.Type)
		e.paths, leaves = append(e.paths, paths), leaves+int64(len(paths))
	}
	page := min(max(buffer/4/leaves, minPageBytes), maxPageBytes)
	e.pageBytes, e.hasNaN, e.unflushed = 2*page*leaves, make([]bool, leaves), make([]int64, leaves)
	e.writer = parquet.NewGenericWriter[any](io.Discard, parquet.NewSchema("flott", groupOf(columns)), parquet.Compression(codec),
		parquet.PageBufferSize(int(page)), parquet.ColumnPageBuffers(parquet.NewChunkBufferPool(int(min(page, maxChunkBytes)))),
		parquet.DictionaryMaxBytes(dictionaryBytes), parquet.DataPageVersion(1),
		parquet.DataPageStatistics(false), parquet.WriteBufferSize(0), parquet.ColumnIndexSizeLimit(func([]string) int { return math.MaxInt }))
	return e
}

func (e *parquetEncoder) Begin(w io.Writer) {
	e.file.begin(w)
	e.beginGroup()
}

func (e *parquetEncoder) beginGroup() {
	e.file.beginGroup()
	e.writer.Reset(e.file)
	e.rows, e.bytes, e.leaf = 0, 0, 0
	clear(e.hasNaN)
	clear(e.unflushed)
}

// closeGroup writes the pages of the row group, and returns a footer for it alone.
func (e *parquetEncoder) closeGroup() (*spec.FileMetaData, error) {
	if err := e.writer.Flush(); err != nil {
		return nil, err
	}
	e.file.inTail = true
	if err := e.writer.Close(); err != nil {
		return nil, err
	}
	return e.file.mendTail(e.hasNaN)
}

func (e *parquetEncoder) endGroup() error {
	footer, err := e.closeGroup()
	if err != nil {
		return err
	}
	return e.file.addGroups(footer)
}

func (e *parquetEncoder) End() error {
	if err := e.endGroup(); err != nil {
		return err
	}
	return e.file.end()
}

func (e *parquetEncoder) Full() bool { return e.file.full() }

func (e *parquetEncoder) Footprint() int64 { return e.ownFootprint() + e.file.footprint() }

func (e *parquetEncoder) ownFootprint() int64 {
	return e.bytes + e.pageBytes + int64(cap(e.values)*valueBytes+cap(e.wides))
}

func (e *parquetEncoder) Write(b *vector.Batch) error {
	e.leaf = 0
	for c, v := range b.Cols {
		if err := e.writeColumn(c, v, b.Len); err != nil {
			return fmt.Errorf("column %q: %w", e.columns[c].Name, err)
		}
	}
	if e.rows += int64(b.Len); e.rows < rowGroupRows && e.bytes < e.limit {
		return nil
	}
	defer e.beginGroup()
	return e.endGroup()
}

func (e *parquetEncoder) writeColumn(c int, v *vector.Vector, rows int) error {
	for _, path := range e.paths[c] {
		if err := e.writeLeaf(v, rows, path); err != nil {
			return err
		}
		e.leaf++
	}
	return nil
}

func (e *parquetEncoder) writeLeaf(v *vector.Vector, rows int, path []int) error {
	writer, unflushed := e.writer.ColumnWriters()[e.leaf], &e.unflushed[e.leaf]
	for row := 0; row < rows; {
		e.values, e.wides = e.values[:0], e.wides[:0]
		for ; row < rows && *unflushed < longPageBytes; row++ {
			before := e.bytes
			if err := e.shred(v, row, path, levels{}); err != nil {
				return err
			}
			if *unflushed += e.bytes - before; e.bytes-before > maxRowBytes {
				return fmt.Errorf("a value takes %d bytes, and one in a Parquet file may have %d MiB", e.bytes-before, maxRowBytes>>20)
			}
		}
		_, err := writer.WriteRowValues(e.values)
		if err == nil && *unflushed >= longPageBytes {
			*unflushed, err = 0, writer.Flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// levels places a value in its row, as the Parquet format defines it. depth counts the lists around the value.
type levels struct{ repetition, definition, depth int }

// shred appends the values that one row of v has for the leaf at the end of path.
func (e *parquetEncoder) shred(v *vector.Vector, row int, path []int, at levels) error {
	if v.IsNull(row) {
		e.add(parquet.Value{}, at)
		return nil
	}
	at.definition++
	if len(path) == 0 {
		value, err := e.value(v, row)
		e.add(value, at)
		return err
	}
	child := v.Children[path[0]]
	if v.Type.Kind == types.Row {
		return e.shred(child, row, path[1:], at)
	}
	span := v.Spans[row]
	if span.Len == 0 {
		e.add(parquet.Value{}, at)
		return nil
	}
	// The repeated group adds a definition level. A key, which is required, adds none of its own.
	isKey := v.Type.Kind == types.Map && path[0] == 0
	if at.depth++; !isKey {
		at.definition++
	}
	for element := int(span.Off); element < int(span.Off+span.Len); element++ {
		if isKey && child.IsNull(element) {
			return errNullKey
		}
		if err := e.shred(child, element, path[1:], at); err != nil {
			return err
		}
		at.repetition = at.depth
	}
	return nil
}

func (e *parquetEncoder) add(v parquet.Value, at levels) {
	e.values = append(e.values, v.Level(at.repetition, at.definition, e.leaf))
	e.bytes += 8
}

func (e *parquetEncoder) value(v *vector.Vector, row int) (parquet.Value, error) {
	switch v.Type.Kind {
	case types.Boolean:
		return parquet.BooleanValue(v.Ints[row] != 0), nil
	case types.TinyInt, types.SmallInt, types.Int:
		return parquet.Int32Value(int32(v.Ints[row])), nil
	case types.Float, types.Double:
		if math.IsNaN(v.Floats[row]) {
			e.hasNaN[e.leaf] = true
		}
		if v.Type.Kind == types.Float {
			return parquet.FloatValue(float32(v.Floats[row])), nil
		}
		return parquet.DoubleValue(v.Floats[row]), nil
	case types.String, types.Bytes:
		e.bytes += int64(v.Spans[row].Len)
		return parquet.ByteArrayValue(v.Bytes(row)), nil
	case types.Decimal:
		return e.decimal(v, row), nil
	case types.Date, types.Time, types.Timestamp, types.TimestampLTZ:
		return timeValue(v, row)
	default:
		return parquet.Int64Value(v.Ints[row]), nil
	}
}

func timeValue(v *vector.Vector, row int) (parquet.Value, error) {
	x := v.Decimal(row)
	switch least, greatest := reader.TimeRange(v.Type.Kind); {
	case !x.Fits64():
		return parquet.Value{}, fmt.Errorf("nanoseconds in Parquet reach only from 1677-09-21 to 2262-04-11, which leaves out %s; declare or CAST the column as %s",
			lexical.Append(nil, v, row), types.Of(v.Type.Kind))
	case !v.Type.HasNanos() && (x.Int64() < least || x.Int64() > greatest):
		return parquet.Value{}, outsideYears(v, row)
	case v.Type.Kind == types.Date:
		return parquet.Int32Value(int32(x.Int64())), nil
	default:
		return parquet.Int64Value(x.Int64()), nil
	}
}

func outsideYears(v *vector.Vector, row int) error {
	return fmt.Errorf("%s lies outside the years 1 to 9999, and would not read back; CAST it to STRING", lexical.Append(nil, v, row))
}

func (e *parquetEncoder) decimal(v *vector.Vector, row int) parquet.Value {
	switch d := v.Decimal(row); {
	case v.Type.Precision <= int32Digits:
		return parquet.Int32Value(int32(d.Int64()))
	case v.Type.Precision <= int64Digits:
		return parquet.Int64Value(d.Int64())
	default:
		e.bytes += wideBytes
		e.wides = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(e.wides, uint64(d.Hi)), d.Lo)
		return parquet.FixedLenByteArrayValue(e.wides[len(e.wides)-wideBytes:])
	}
}
