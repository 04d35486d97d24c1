package write

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

const (
	optionCompression = "parquet.compression"
	// A row group is the unit that readers skip, and share among tasks.
	rowGroupRows = 128 << 10
	// The pages that are being filled share a quarter of the buffer, within these bounds.
	minPageBytes, maxPageBytes = 4 << 10, 256 << 10
	// A column whose distinct strings outgrow this is stored plain for the rest of its row group.
	dictionaryBytes = 512 << 10
	// valueBytes is the size of a parquet.Value.
	valueBytes = 24
)

var errNullKey = errors.New("a MAP in a Parquet file cannot have a NULL key")

func parquetFormat(options map[string]string, columns []types.Field) (fileFormat, error) {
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
		return fileFormat{}, fmt.Errorf("option '%s': %q is not one of snappy, zstd, gzip, brotli, lz4 and uncompressed", optionCompression, name)
	}
	newEncoder := func(buffer int64) Encoder { return newParquetEncoder(columns, codec, buffer) }
	return fileFormat{[]string{".parquet", ".parq", ".pq"}, newEncoder}, refuseKinds("Parquet", columns, types.Null, types.IntervalMonths, types.IntervalMicros)
}

type parquetEncoder struct {
	columns []types.Field
	paths   [][][]int
	writer  *parquet.GenericWriter[any]
	// limit bounds the bytes of a row group before compression, and pageBytes is what its open pages take.
	limit, pageBytes int64
	rows, bytes      int64

	// values is what the current batch has for one Parquet column, and wides the bytes of its long decimals.
	values []parquet.Value
	wides  []byte
	leaf   int
}

func newParquetEncoder(columns []types.Field, codec compress.Codec, buffer int64) *parquetEncoder {
	e, leaves := &parquetEncoder{columns: columns, limit: buffer / 2}, int64(0)
	for _, column := range columns {
		paths := leafPaths(column.Type)
		e.paths, leaves = append(e.paths, paths), leaves+int64(len(paths))
	}
	page := min(max(buffer/4/leaves, minPageBytes), maxPageBytes)
	e.pageBytes = 2 * page * leaves
	e.writer = parquet.NewGenericWriter[any](io.Discard, parquet.NewSchema("flott", groupOf(columns)), parquet.Compression(codec),
		parquet.PageBufferSize(int(page)), parquet.DictionaryMaxBytes(dictionaryBytes), parquet.DataPageVersion(1))
	return e
}

func (e *parquetEncoder) Begin(w io.Writer) {
	e.writer.Reset(w)
	e.rows, e.bytes = 0, 0
}

func (e *parquetEncoder) End() error { return e.writer.Close() }

func (e *parquetEncoder) Footprint() int64 {
	return e.bytes + e.pageBytes + int64(cap(e.values)*valueBytes+cap(e.wides))
}

func (e *parquetEncoder) Write(b *vector.Batch) error {
	writers := e.writer.ColumnWriters()
	e.leaf = 0
	for c, v := range b.Cols {
		for _, path := range e.paths[c] {
			e.values, e.wides = e.values[:0], e.wides[:0]
			for row := range b.Len {
				if err := e.shred(v, row, path, levels{}); err != nil {
					return fmt.Errorf("column %q: %w", e.columns[c].Name, err)
				}
			}
			if _, err := writers[e.leaf].WriteRowValues(e.values); err != nil {
				return err
			}
			e.bytes += 8*int64(len(e.values)) + int64(len(e.wides))
			e.leaf++
		}
	}
	if e.rows += int64(b.Len); e.rows < rowGroupRows && e.bytes < e.limit {
		return nil
	}
	e.rows, e.bytes = 0, 0
	return e.writer.Flush()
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
		e.add(e.value(v, row), at)
		return nil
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
}

func (e *parquetEncoder) value(v *vector.Vector, row int) parquet.Value {
	switch v.Type.Kind {
	case types.Boolean:
		return parquet.BooleanValue(v.Ints[row] != 0)
	case types.TinyInt, types.SmallInt, types.Int, types.Date:
		return parquet.Int32Value(int32(v.Ints[row]))
	case types.Float:
		return parquet.FloatValue(float32(v.Floats[row]))
	case types.Double:
		return parquet.DoubleValue(v.Floats[row])
	case types.String, types.Bytes:
		e.bytes += int64(v.Spans[row].Len)
		return parquet.ByteArrayValue(v.Bytes(row))
	case types.Decimal:
		return e.decimal(v, row)
	default:
		return parquet.Int64Value(v.Ints[row])
	}
}

func (e *parquetEncoder) decimal(v *vector.Vector, row int) parquet.Value {
	switch d := v.Decimal(row); {
	case v.Type.Precision <= int32Digits:
		return parquet.Int32Value(int32(d.Int64()))
	case v.Type.Precision <= int64Digits:
		return parquet.Int64Value(d.Int64())
	default:
		e.wides = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(e.wides, uint64(d.Hi)), d.Lo)
		return parquet.FixedLenByteArrayValue(e.wides[len(e.wides)-wideBytes:])
	}
}
