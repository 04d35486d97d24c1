package flight

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/sql"
)

const (
	paramBytes  = int64(unsafe.Sizeof(sql.Param{}))
	maxDigits   = 38
	clockLayout = "15:04:05.999999999"
	timeLayout  = "2006-01-02 " + clockLayout
)

// boundedAllocator refuses a buffer that a message only claims to need. Arrow's reader turns the panic into an error.
type boundedAllocator struct {
	memory.GoAllocator
	limit int
}

func (a *boundedAllocator) Allocate(size int) []byte { return a.GoAllocator.Allocate(a.allow(size)) }

func (a *boundedAllocator) Reallocate(size int, b []byte) []byte {
	return a.GoAllocator.Reallocate(a.allow(size), b)
}

func (a *boundedAllocator) allow(size int) int {
	if size > a.limit {
		panic(fmt.Errorf("a buffer of %d bytes is larger than a request may be", size))
	}
	return size
}

// readParams returns rows with a value for each place, and their size. A statement without parameters has one empty row, whatever is sent.
func (s *service) readParams(reader flight.MessageReader, places []types.Type) (rows [][]sql.Param, bytes int64, err error) {
	wanted := len(places)
	miscounted := func(given int) error {
		return fmt.Errorf("wrong number of parameters: the statement has %d and the request gives %d", wanted, given)
	}
	for reader.Next() {
		record := reader.RecordBatch()
		if int(record.NumCols()) != wanted {
			return nil, 0, miscounted(int(record.NumCols()))
		}
		for i := 0; wanted > 0 && i < int(record.NumRows()); i++ {
			row := make([]sql.Param, wanted)
			for c, column := range record.Columns() {
				if row[c], err = paramOf(column, i); err != nil {
					return nil, 0, fmt.Errorf("parameter %d: %w", c+1, err)
				}
				row[c] = restoreDecimal(row[c], places[c])
				if bytes += paramBytes + int64(len(row[c].Text)); bytes > s.maxRequestBytes {
					return nil, 0, tooLarge("the parameters are", s.maxRequestBytes)
				}
			}
			rows = append(rows, row)
		}
	}
	if err := reader.Err(); err != nil && !errors.Is(err, io.EOF) {
		return nil, 0, fmt.Errorf("malformed parameters: %w", err)
	}
	if wanted == 0 {
		return [][]sql.Param{nil}, 0, nil
	}
	if schema := reader.Schema(); len(rows) == 0 && (schema == nil || schema.NumFields() == 0) {
		return nil, 0, miscounted(0)
	}
	return rows, bytes, nil
}

// paramOf returns a value with the type that it has in Arrow, whatever type the statement's signature named.
func paramOf(column arrow.Array, i int) (p sql.Param, err error) {
	switch a := column.(type) {
	case *array.Null:
		return sql.Param{Null: true}, nil
	case *array.Dictionary:
		if a.IsNull(i) {
			return paramOf(array.MakeArrayOfNull(memory.DefaultAllocator, a.Dictionary().DataType(), 1), 0)
		}
		return paramOf(a.Dictionary(), a.GetValueIndex(i))
	case *array.DenseUnion:
		return paramOf(a.Field(a.ChildID(i)), int(a.ValueOffset(i)))
	}
	t, ok := sqlType(column.DataType())
	if !ok {
		return p, fmt.Errorf("the Arrow type %.200s is not supported", column.DataType())
	}
	if p.Null = column.IsNull(i); !p.Null {
		if t, p.Text, err = spell(column, i, t); err != nil {
			return p, err
		}
	}
	switch {
	case t.Kind == types.IntervalMonths, t.Kind == types.IntervalMicros:
		p.Interval = t.Kind
	case t.Kind.HasClock():
		// Without a precision, the value keeps its nanoseconds where it meets a type that holds them.
		p.Type = t.Kind.String()
	default:
		p.Type = t.String()
	}
	return p, nil
}

func sqlType(t arrow.DataType) (types.Type, bool) {
	if d, ok := t.(arrow.DecimalType); ok {
		return types.DecimalOf(int(d.GetPrecision()), int(d.GetScale())), d.GetPrecision() <= maxDigits && d.GetScale() >= 0 && d.GetScale() <= d.GetPrecision()
	}
	kind := types.Null
	switch t.ID() {
	case arrow.BOOL:
		kind = types.Boolean
	case arrow.INT8:
		kind = types.TinyInt
	case arrow.INT16, arrow.UINT8:
		kind = types.SmallInt
	case arrow.INT32, arrow.UINT16:
		kind = types.Int
	case arrow.INT64, arrow.UINT32:
		kind = types.BigInt
	case arrow.UINT64:
		return types.DecimalOf(len(strconv.FormatUint(math.MaxUint64, 10)), 0), true
	case arrow.FLOAT16, arrow.FLOAT32:
		kind = types.Float
	case arrow.FLOAT64:
		kind = types.Double
	case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW:
		kind = types.String
	case arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		kind = types.Bytes
	case arrow.DATE32, arrow.DATE64:
		kind = types.Date
	case arrow.TIME32, arrow.TIME64:
		kind = types.Time
	case arrow.TIMESTAMP:
		if kind = types.Timestamp; t.(*arrow.TimestampType).TimeZone != "" {
			kind = types.TimestampLTZ
		}
	case arrow.INTERVAL_MONTHS, arrow.INTERVAL_MONTH_DAY_NANO:
		kind = types.IntervalMonths
	case arrow.DURATION, arrow.INTERVAL_DAY_TIME:
		kind = types.IntervalMicros
	default:
	}
	return types.Of(kind), kind != types.Null
}

// spell returns a value's text, and its type, which is t unless only the value tells. An interval loses its nanoseconds.
func spell(column arrow.Array, i int, t types.Type) (_ types.Type, text string, err error) {
	var value types.Value
	switch a := column.(type) {
	case interface{ Value(int) string }:
		if !utf8.ValidString(a.Value(i)) {
			return t, "", errors.New("the string is not UTF-8")
		}
		return t, strings.Clone(a.Value(i)), nil
	case interface{ Value(int) []byte }:
		return t, base64.StdEncoding.EncodeToString(a.Value(i)), nil
	case *array.Date32:
		return t, a.Value(i).FormattedString(), nil
	case *array.Date64:
		return t, a.Value(i).FormattedString(), nil
	case *array.Timestamp:
		if text = a.Value(i).ToTime(a.DataType().(*arrow.TimestampType).Unit).Format(timeLayout); t.Kind == types.TimestampLTZ {
			text += "Z"
		}
		return t, text, nil
	case *array.Float16:
		value.Float = float64(a.Value(i).Float32())
	case *array.Float32:
		value.Float = float64(a.Value(i))
	case *array.Float64:
		value.Float = a.Value(i)
	case *array.Decimal32:
		value.Decimal = decimal.From64(int64(a.Value(i)))
	case *array.Decimal64:
		value.Decimal = decimal.From64(int64(a.Value(i)))
	case *array.Decimal128:
		value.Decimal = decimal.Int128{Hi: a.Value(i).HighBits(), Lo: a.Value(i).LowBits()}
	case *array.Decimal256:
		return t, a.Value(i).ToString(int32(t.Scale)), nil
	case *array.Time32:
		text, err = timeOfDay(int64(a.Value(i)), a.DataType())
		return t, text, err
	case *array.Time64:
		text, err = timeOfDay(int64(a.Value(i)), a.DataType())
		return t, text, err
	case *array.Duration:
		value.Int, err = micros(int64(a.Value(i)), a.DataType())
	case *array.MonthInterval:
		value.Int = int64(a.Value(i))
	case *array.DayTimeInterval:
		value.Int, err = daysAnd(a.Value(i).Days, time.Duration(a.Value(i).Milliseconds)*time.Millisecond)
	case *array.MonthDayNanoInterval:
		switch v := a.Value(i); {
		case v.Days == 0 && v.Nanoseconds == 0:
			value.Int = int64(v.Months)
		case v.Months == 0:
			t = types.Of(types.IntervalMicros)
			value.Int, err = daysAnd(v.Days, time.Duration(v.Nanoseconds))
		default:
			err = errors.New("an interval has either months, or days and a time")
		}
	default:
		return t, column.ValueStr(i), nil
	}
	if err != nil {
		return t, "", err
	}
	v := vector.FromValues(t, value)
	defer v.Release()
	return t, string(lexical.Append(nil, v, 0)), nil
}

var errRange = errors.New("the value is out of range")

func micros(count int64, t arrow.DataType) (int64, error) {
	factor := t.(arrow.TemporalWithUnit).TimeUnit().Multiplier().Microseconds()
	switch {
	case factor == 0:
		return time.Duration(count).Microseconds(), nil
	case count*factor/factor != count:
		return 0, errRange
	default:
		return count * factor, nil
	}
}

func timeOfDay(count int64, t arrow.DataType) (string, error) {
	if n, err := micros(count, t); err == nil && count >= 0 && n < lexical.MicrosPerDay {
		sinceMidnight := time.Duration(count) * t.(arrow.TemporalWithUnit).TimeUnit().Multiplier()
		return time.Time{}.Add(sinceMidnight).Format(clockLayout), nil
	}
	return "", errRange
}

func daysAnd(days int32, rest time.Duration) (int64, error) {
	const maxDays = (math.MaxInt64 - math.MaxInt64/1000) / lexical.MicrosPerDay
	if days > maxDays || days < -maxDays {
		return 0, errRange
	}
	return int64(days)*lexical.MicrosPerDay + rest.Microseconds(), nil
}
