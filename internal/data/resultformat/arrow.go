package resultformat

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

var (
	errArrowOffsets = errors.New("a column holds more than 2 GiB in one batch, which Arrow cannot carry; lower execution.batch-size")
	errArrowNullKey = errors.New("a MAP has a NULL key, which Arrow cannot carry")
)

// ArrowConverter turns the batches of one result into Arrow records.
type ArrowConverter struct {
	schema *arrow.Schema
	// borrowed are the pooled buffers behind the record that is being written.
	borrowed [][]uint64
}

type arrowEncoder struct {
	*ArrowConverter
	writer *ipc.Writer
	out    bytes.Buffer
}

func newArrowEncoder(columns []types.Field, zone *time.Location) *arrowEncoder {
	e := &arrowEncoder{ArrowConverter: NewArrowConverter(arrow.NewSchema(arrowFields(columns, zone), nil))}
	e.writer = ipc.NewWriter(&e.out, ipc.WithSchema(e.schema))
	return e
}

func arrowFields(fields []types.Field, zone *time.Location) []arrow.Field {
	return xslices.Map(fields, func(f types.Field) arrow.Field {
		return arrow.Field{Name: f.Name, Type: ArrowType(f.Type, zone), Nullable: true}
	})
}

// ArrowType returns the Arrow type that carries a type's values.
func ArrowType(t types.Type, zone *time.Location) arrow.DataType {
	switch t.Kind {
	case types.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case types.TinyInt:
		return arrow.PrimitiveTypes.Int8
	case types.SmallInt:
		return arrow.PrimitiveTypes.Int16
	case types.Int:
		return arrow.PrimitiveTypes.Int32
	case types.BigInt:
		return arrow.PrimitiveTypes.Int64
	case types.Float:
		return arrow.PrimitiveTypes.Float32
	case types.Double:
		return arrow.PrimitiveTypes.Float64
	case types.Decimal:
		return &arrow.Decimal128Type{Precision: t.Precision, Scale: int32(t.Scale)}
	case types.String:
		return arrow.BinaryTypes.String
	case types.Bytes:
		return arrow.BinaryTypes.Binary
	case types.Date:
		return arrow.FixedWidthTypes.Date32
	case types.Time:
		return &arrow.Time64Type{Unit: arrowUnit(t)}
	case types.Timestamp:
		return &arrow.TimestampType{Unit: arrowUnit(t)}
	case types.TimestampLTZ:
		return &arrow.TimestampType{Unit: arrowUnit(t), TimeZone: arrowZone(zone)}
	case types.IntervalMonths:
		return arrow.FixedWidthTypes.MonthDayNanoInterval
	case types.IntervalMicros:
		return arrow.FixedWidthTypes.Duration_us
	case types.Array:
		return arrow.ListOf(ArrowType(t.Fields()[0].Type, zone))
	case types.Map:
		return arrow.MapOf(ArrowType(t.Fields()[0].Type, zone), ArrowType(t.Fields()[1].Type, zone))
	case types.Row:
		return arrow.StructOf(arrowFields(t.Fields(), zone)...)
	default:
		return arrow.Null
	}
}

func arrowUnit(t types.Type) arrow.TimeUnit {
	if t.HasNanos() {
		return arrow.Nanosecond
	}
	return arrow.Microsecond
}

// arrowZone names a zone as Arrow's readers expect: by its name in the zone database, or else as UTC.
func arrowZone(zone *time.Location) string {
	if _, err := time.LoadLocation(zone.String()); err != nil || zone == time.Local {
		return "UTC"
	}
	return zone.String()
}

// Begin appends nothing: the writer puts the schema before the first record, or before the end.
func (e *arrowEncoder) Begin(dst []byte) []byte { return dst }

func (e *arrowEncoder) Append(dst []byte, b *vector.Batch) ([]byte, error) {
	e.out = *bytes.NewBuffer(dst)
	err := e.Records(b, math.MaxInt, e.writer.Write)
	return e.out.Bytes(), err
}

func (e *arrowEncoder) End(dst []byte) ([]byte, error) {
	e.out = *bytes.NewBuffer(dst)
	err := e.writer.Close()
	return e.out.Bytes(), err
}

// NewArrowConverter returns a converter to a schema whose types are those of ArrowType.
func NewArrowConverter(schema *arrow.Schema) *ArrowConverter { return &ArrowConverter{schema: schema} }

// Records passes the rows of b to use, in records that have about maxBytes at most or else one row.
// A record is valid until use returns.
func (e *ArrowConverter) Records(b *vector.Batch, maxBytes int, use func(arrow.RecordBatch) error) error {
	return e.records(b.Cols, b.Selected(), maxBytes, use)
}

func (e *ArrowConverter) records(cols []*vector.Vector, rows []int32, maxBytes int, use func(arrow.RecordBatch) error) error {
	defer e.returnBuffers()
	columns := make([]arrow.Array, len(cols))
	for c, col := range cols {
		data, err := e.convert(col, rows, e.schema.Field(c).Type)
		if err != nil {
			return err
		}
		columns[c] = array.MakeFromData(data)
	}
	size := 0
	for _, words := range e.borrowed {
		size += 8 * len(words)
	}
	if size <= maxBytes || len(rows) <= 1 {
		return use(array.NewRecordBatch(e.schema, columns, int64(len(rows))))
	}
	e.returnBuffers()
	for part := range slices.Chunk(rows, max(1, len(rows)/(size/maxBytes+1))) {
		if err := e.records(cols, part, maxBytes, use); err != nil {
			return err
		}
	}
	return nil
}

// borrow returns n zero values that last until the record has been written, and the same memory as a buffer.
func borrow[T arrow.FixedWidthType](e *ArrowConverter, n int) ([]T, *arrowmemory.Buffer) {
	size := int(unsafe.Sizeof(*new(T))) * n
	words := memory.Zeroed[uint64](size/8 + 1)
	e.borrowed = append(e.borrowed, words)
	bytes := memory.Cast[byte](words)[:size]
	return arrow.GetData[T](bytes), arrowmemory.NewBufferBytes(bytes)
}

func (e *ArrowConverter) returnBuffers() {
	for _, words := range e.borrowed {
		memory.Free(words)
	}
	e.borrowed = e.borrowed[:0]
}

// convert copies rows of v. A negative row, which stands under a NULL ROW, is NULL.
func (e *ArrowConverter) convert(v *vector.Vector, rows []int32, t arrow.DataType) (arrow.ArrayData, error) {
	if v.Type.Kind == types.Null {
		return array.NewData(t, len(rows), []*arrowmemory.Buffer{nil}, nil, len(rows), 0), nil
	}
	valid, validity := borrow[uint8](e, (len(rows)+7)/8)
	present, _ := borrow[int32](e, len(rows))
	nulls := 0
	for i, row := range rows {
		if row < 0 || v.IsNull(int(row)) {
			present[i] = -1
			nulls++
		} else {
			present[i] = row
			bitutil.SetBit(valid, i)
		}
	}
	buffers := []*arrowmemory.Buffer{validity}
	var children []arrow.ArrayData
	var err error
	switch v.Layout() {
	case vector.LayoutFields:
		children, err = e.convertChildren(v, present, t.(*arrow.StructType))
	case vector.LayoutSpans, vector.LayoutLists:
		offsets, total := e.offsets(v, present)
		if total > math.MaxInt32 {
			return nil, errArrowOffsets
		}
		buffers = append(buffers, offsets)
		if v.Type.Kind.IsText() {
			buffers = append(buffers, e.text(v, present, total))
		} else {
			children, err = e.elements(v, present, total, t.(arrow.ListLikeType).Elem())
		}
	default:
		if v.Wide && v.Type.HasNanos() {
			err = checkArrowNanos(v, present)
		}
		buffers = append(buffers, e.fixedWidth(v, present))
	}
	if err != nil {
		return nil, err
	}
	return array.NewData(t, len(rows), buffers, children, nulls, 0), nil
}

func (e *ArrowConverter) convertChildren(v *vector.Vector, rows []int32, t *arrow.StructType) (children []arrow.ArrayData, err error) {
	children = make([]arrow.ArrayData, len(v.Children))
	for f, child := range v.Children {
		if children[f], err = e.convert(child, rows, t.Field(f).Type); err != nil {
			return nil, err
		}
	}
	return children, nil
}

func (e *ArrowConverter) offsets(v *vector.Vector, rows []int32) (buffer *arrowmemory.Buffer, total int) {
	offsets, buffer := borrow[int32](e, len(rows)+1)
	for i, row := range rows {
		if row >= 0 {
			total += int(v.Spans[row].Len)
		}
		offsets[i+1] = int32(total)
	}
	return buffer, total
}

func (e *ArrowConverter) text(v *vector.Vector, rows []int32, total int) *arrowmemory.Buffer {
	rest, buffer := borrow[uint8](e, total)
	for _, row := range rows {
		if row >= 0 {
			rest = rest[copy(rest, v.Bytes(int(row))):]
		}
	}
	return buffer
}

// elements converts the contents of an ARRAY or a MAP.
func (e *ArrowConverter) elements(v *vector.Vector, rows []int32, total int, t arrow.DataType) ([]arrow.ArrayData, error) {
	inner, _ := borrow[int32](e, total)
	inner = inner[:0]
	for _, row := range rows {
		if row >= 0 {
			for i := range v.Spans[row].Len {
				inner = append(inner, int32(v.Spans[row].Off+i))
			}
		}
	}
	if v.Type.Kind == types.Array {
		data, err := e.convert(v.Children[0], inner, t)
		return []arrow.ArrayData{data}, err
	}
	entries, err := e.convertChildren(v, inner, t.(*arrow.StructType))
	if err != nil {
		return nil, err
	}
	if entries[0].NullN() > 0 {
		return nil, errArrowNullKey
	}
	return []arrow.ArrayData{array.NewData(t, total, []*arrowmemory.Buffer{nil}, entries, 0, 0)}, nil
}

func (e *ArrowConverter) fixedWidth(v *vector.Vector, rows []int32) *arrowmemory.Buffer {
	switch v.Type.Kind {
	case types.Boolean:
		bits, buffer := borrow[uint8](e, (len(rows)+7)/8)
		for i, row := range rows {
			bitutil.SetBitTo(bits, i, row >= 0 && v.Ints[row] != 0)
		}
		return buffer
	case types.Decimal:
		values, buffer := borrow[decimal128.Num](e, len(rows))
		for i, row := range rows {
			if row >= 0 {
				x := v.Decimal(int(row))
				values[i] = decimal128.New(x.Hi, x.Lo)
			}
		}
		return buffer
	case types.IntervalMonths:
		values, buffer := borrow[arrow.MonthDayNanoInterval](e, len(rows))
		for i, row := range rows {
			if row >= 0 {
				values[i].Months = int32(v.Ints[row])
			}
		}
		return buffer
	case types.TinyInt:
		return narrow[int8](e, v.Ints, rows)
	case types.SmallInt:
		return narrow[int16](e, v.Ints, rows)
	case types.Int, types.Date:
		return narrow[int32](e, v.Ints, rows)
	case types.Float:
		return narrow[float32](e, v.Floats, rows)
	case types.Double:
		return narrow[float64](e, v.Floats, rows)
	}
	if !v.Wide {
		return narrow[int64](e, v.Ints, rows)
	}
	values, buffer := borrow[int64](e, len(rows))
	for i, row := range rows {
		if row >= 0 {
			values[i] = v.Wides[row].Int64()
		}
	}
	return buffer
}

func checkArrowNanos(v *vector.Vector, rows []int32) error {
	for _, row := range rows {
		if row >= 0 && !v.Wides[row].Fits64() {
			return fmt.Errorf("%s lies outside the years 1678 to 2261, which are all that Arrow's nanoseconds hold; cast it to %s",
				lexical.Format(v.Value(int(row)), v.Type), types.Of(v.Type.Kind))
		}
	}
	return nil
}

func narrow[To int8 | int16 | int32 | int64 | float32 | float64, From int64 | float64](e *ArrowConverter, from []From, rows []int32) *arrowmemory.Buffer {
	values, buffer := borrow[To](e, len(rows))
	for i, row := range rows {
		if row >= 0 {
			values[i] = To(from[row])
		}
	}
	return buffer
}
