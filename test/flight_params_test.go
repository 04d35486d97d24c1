package test

import (
	"math/big"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flottdb/flott/test/harness"
)

// bindAsJDBC fills vectors of the announced types as Arrow's JDBC driver does. A time is given in milliseconds, and a BigDecimal as text.
func (f flier) bindAsJDBC(text string, values ...any) *flightsql.PreparedStatement {
	f.t.Helper()
	statement := f.prepare(text)
	record := array.NewRecordBuilder(memory.DefaultAllocator, statement.ParameterSchema())
	for i, value := range values {
		switch b := record.Field(i).(type) {
		case *array.TimestampBuilder:
			b.Append(arrow.Timestamp(value.(int64)))
		case *array.Time32Builder:
			b.Append(arrow.Time32(value.(int64)))
		case *array.Time64Builder:
			b.Append(arrow.Time64(value.(int64)))
		case *array.Int8Builder:
			b.Append(int8(value.(int64)))
		case *array.Int32Builder:
			b.Append(int32(value.(int64)))
		case *array.Int64Builder:
			b.Append(value.(int64))
		case *array.Float64Builder:
			exact, _ := new(big.Rat).SetString(value.(string))
			nearest, _ := exact.Float64()
			b.Append(nearest)
		case *array.Decimal128Builder:
			if text, scale := value.(string), int(b.Type().(arrow.DecimalType).GetScale()); len(text) <= scale || text[len(text)-scale-1] != '.' {
				f.t.Fatalf("the driver refuses %s as a %s", text, b.Type())
			}
			f.must(b.AppendValueFromString(value.(string)))
		default:
			f.t.Fatalf("parameter %d was announced as %s", i+1, b.Type())
		}
	}
	statement.SetParameters(record.NewRecordBatch())
	return statement
}

func flightAsJDBC(f flier, _ *harness.Cluster) {
	f.update(flightTable(f.t, "bound (ts TIMESTAMP(6), ltz TIMESTAMP_LTZ(9), clock TIME(3), tiny TINYINT, n INT, price DECIMAL(8,2), wide DECIMAL(22,2))"))
	millis := time.Date(2024, 2, 29, 1, 2, 3, 4e6, time.UTC).UnixMilli()
	const insert = "INSERT INTO bound VALUES (?, ?, ?, ?, ?, ?, ?)"
	f.must(errorOf(f.bindAsJDBC(insert, millis, millis, int64(3_723_004), int64(44), int64(1), "19.9", "12345678901234567890.12").ExecuteUpdate(f.ctx)))
	f.is(f.query("SELECT CAST(ts AS STRING), CAST(ltz AS STRING), CAST(clock AS STRING), CAST(price AS STRING), CAST(wide AS STRING) FROM bound"),
		"[[2024-02-29 01:02:03.004000 2024-02-29 01:02:03.004000000 01:02:03.004 19.90 12345678901234567890.12]]")
	for condition, value := range map[string]any{
		"ts = ?": millis, "ltz = ?": millis, "tiny <> ?": int64(300), "n < ?": int64(1 << 32),
		"price = ?": "19.9", "price < ?": "19.901", "price <= ?": "1000000000", "price + ? = 20.1": "0.2", "wide < ?": "123456789012345678901234.00",
	} {
		f.is([]any{condition, f.rows(f.bindAsJDBC("SELECT COUNT(*) FROM bound WHERE "+condition, value).Execute(f.ctx))}, "["+condition+" [[1]]]")
	}
	f.is(f.rows(f.bindAsJDBC("SELECT SUBSTRING('abc', ?), ROUND(1.26, ?) = 1.3 LIMIT ?", int64(2), int64(1), int64(1)).Execute(f.ctx)), "[[bc true]]")
}

func flightNanoseconds(f flier, _ *harness.Cluster) {
	f.update(flightTable(f.t, "fine (ts TIMESTAMP(9), ltz TIMESTAMP_LTZ(9), clock TIME(9))"))
	const stamp, clock = "2024-02-29 01:02:03.123456789", "01:02:03.123456789"
	bind := func(text string) *flightsql.PreparedStatement {
		nanos := []arrow.DataType{&arrow.TimestampType{Unit: arrow.Nanosecond}, arrow.FixedWidthTypes.Timestamp_ns, arrow.FixedWidthTypes.Time64ns}
		return f.bind(f.prepare(text), nanos, `["`+stamp+`"]`, `["`+stamp+`Z"]`, `["`+clock+`"]`)
	}
	f.must(errorOf(bind("INSERT INTO fine VALUES (?, ?, ?)").ExecuteUpdate(f.ctx)))
	f.is(f.rows(bind("SELECT CAST(ts AS STRING), CAST(ltz AS STRING), CAST(clock AS STRING) FROM fine WHERE ts = ? AND ltz = ? AND clock = ?").Execute(f.ctx)),
		"[["+stamp+" "+stamp+" "+clock+"]]")
}
