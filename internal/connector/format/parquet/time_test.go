package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// reading is one value in a column named x, and how a session in Tokyo reads it.
type reading struct {
	node   library.Node
	value  any
	writer []library.WriterOption
	zone   zoneRule
	// declared is inferred if it is zero.
	declared types.Type
	// want is the type and the value, with an instant in UTC, or a part of the error.
	want string
}

func (c reading) check(t *testing.T) {
	t.Helper()
	// A dictionary is checked in any case, and plain values only if the statistics call for it.
	for _, node := range []library.Node{c.node, library.Encoded(c.node, &library.RLEDictionary)} {
		c.checkFile(t, oneValue(t, node, c.value, c.writer...))
	}
}

func (c reading) checkFile(t *testing.T, file fs.File) {
	t.Helper()
	p := Format{zone: c.zone}
	columns, _, err := p.Infer(t.Context(), fs.Local(), []fs.File{file})
	if err != nil {
		t.Fatal(err)
	}
	if c.declared.Kind != types.Null {
		columns[0].Type = c.declared
	}
	open := func(r fs.Reader, part format.Part, request *format.Request) (format.Reader, error) {
		request.Zone = time.FixedZone("Tokyo", 9*3600)
		return p.Open(r, part, request)
	}
	rows, err := formattest.Scan{Open: open, Columns: columns, BatchSize: 4}.Rows(t, file)
	if got := fmt.Sprint(columns[0].Type, " ", strings.Join(rows, "")); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
		t.Errorf("%v: got %s, %v; want %s", c.value, got, err, c.want)
	}
}

func writtenBy(program string, notes ...string) []library.WriterOption {
	options := []library.WriterOption{library.CreatedBy(program, "1", "x")}
	for i := 0; i < len(notes); i += 2 {
		options = append(options, library.KeyValueMetadata(notes[i], notes[i+1]))
	}
	return options
}

func spark(version string, notes ...string) []library.WriterOption {
	return writtenBy("parquet-mr", append(notes, "org.apache.spark.version", version)...)
}

var (
	int96Node        = library.Leaf(library.Int96Type)
	instantNode      = library.Timestamp(library.Microsecond)
	clockNode        = library.TimestampAdjusted(library.Microsecond, false)
	nanosNode        = library.TimestampAdjusted(library.Nanosecond, false)
	text, clock, ltz = types.Of(types.String), types.Of(types.Timestamp), types.Of(types.TimestampLTZ)
)

func int96(day int64, nanos uint32) deprecated.Int96 {
	return deprecated.Int96{nanos, 0, uint32(day + julianDayEpoch)}
}

func TestNanoseconds(t *testing.T) {
	for _, c := range []reading{
		{node: library.Time(library.Nanosecond), value: int64(7), want: "TIME(9) 00:00:00.000000007"},
		{node: library.Time(library.Nanosecond), value: int64(24 * time.Hour), want: "out of range"},
		{node: int96Node, value: int96(lexical.MaxDate, 1), want: "TIMESTAMP(9) 9999-12-31 00:00:00.000000001"},
		{node: nanosNode, value: int64(-2000), declared: clock, want: "TIMESTAMP(6) 1969-12-31 23:59:59.999998"},
		{node: nanosNode, value: int64(2001), declared: clock, want: "declare the column as TIMESTAMP(9)"},
		{node: nanosNode, value: int64(2001), declared: types.Type{Kind: types.Timestamp, Precision: 8}, want: "without loss"},
		{node: clockNode, value: int64(lexical.MaxTimestamp), declared: types.Type{Kind: types.Timestamp, Precision: 9}, want: "TIMESTAMP(9) 9999-12-31 23:59:59.999999"},
	} {
		c.check(t)
	}
}

func TestZones(t *testing.T) {
	for _, c := range []reading{
		{node: instantNode, value: int64(0), declared: clock, want: "TIMESTAMP(6) 1970-01-01 09:00:00"},
		{node: instantNode, value: int64(0), declared: clock, zone: utcZone, want: "TIMESTAMP(6) 1970-01-01 00:00:00"},
		{node: clockNode, value: int64(0), declared: ltz, want: "TIMESTAMP_LTZ(6) 1969-12-31 15:00:00"},
		{node: library.Date(), value: int32(0), declared: ltz, want: "TIMESTAMP_LTZ(6) 1969-12-31 15:00:00"},
		{node: int96Node, value: int96(0, 0), writer: spark("3.5.0"), want: "TIMESTAMP_LTZ(6) 1970-01-01 00:00:00"},
		{node: int96Node, value: int96(0, 0), writer: writtenBy("parquet-mr"), want: "TIMESTAMP_LTZ(9) 1970-01-01 00:00:00"},
		{node: int96Node, value: int96(0, 0), writer: writtenBy("parquet-mr"), declared: clock, want: "TIMESTAMP(6) 1970-01-01 09:00:00"},
		{node: int96Node, value: int96(0, 0), writer: writtenBy("parquet-mr"), zone: utcZone, want: "TIMESTAMP(9) 1970-01-01 00:00:00"},
		{node: int96Node, value: int96(0, 0), writer: writtenBy("impala"), declared: clock, want: "TIMESTAMP(6) 1970-01-01 00:00:00"},
		{node: int96Node, value: int96(0, 0), writer: writtenBy("impala"), declared: clock, zone: localZone, want: "TIMESTAMP(6) 1970-01-01 09:00:00"},
	} {
		c.check(t)
	}
	if _, err := New(map[string]string{optionUTC: "yes"}); err == nil {
		t.Error("the option took a value that means nothing")
	}
}

func TestValuesOutsideTheYears(t *testing.T) {
	for _, c := range []reading{
		{node: library.Date(), value: int32(math.MaxInt32), want: "infinite"},
		{node: library.Date(), value: int32(-math.MaxInt32), declared: text, want: "STRING -infinity"},
		{node: library.Date(), value: int32(lexical.MinDate - 1), want: "years 1 to 9999"},
		{node: library.Date(), value: int32(lexical.MaxDate + 1), declared: text, want: "STRING 10000-01-01"},
		{node: clockNode, value: int64(lexical.MinTimestamp - 1), want: "years 1 to 9999"},
		{node: clockNode, value: int64(math.MaxInt64 - 1), want: "years 1 to 9999"},
		{node: instantNode, value: int64(lexical.MaxTimestamp + 1), want: "TIMESTAMP_LTZ(6) 10000-01-01 00:00:00"},
		{node: instantNode, value: int64(math.MaxInt64), declared: text, want: "STRING infinity"},
		{node: library.Timestamp(library.Millisecond), value: int64(1 << 62), declared: text, want: "out of range"},
		{node: nanosNode, value: int64(math.MaxInt64), writer: writtenBy("DuckDB"), want: "infinite"},
		{node: nanosNode, value: int64(math.MaxInt64), want: "TIMESTAMP(9) 2262-04-11 23:47:16.854775807"},
		{node: int96Node, value: deprecated.Int96{}, want: "years 1 to 9999"},
		{node: int96Node, value: int96(1<<30, 0), want: "out of range"},
	} {
		c.check(t)
	}
}

func TestLegacyCalendar(t *testing.T) {
	const firstDay, zone = lexical.MinDate - 2, "org.apache.spark.timeZone"
	first, in1850 := int64(firstDay*lexical.MicrosPerDay), lexical.Days(1850, 1, 1)
	for _, c := range []reading{
		{node: library.Date(), value: int32(firstDay), writer: spark("2.4.8"), want: "DATE 0001-01-01"},
		{node: library.Date(), value: int32(gregorianStart - 1), writer: spark("3.3.0", "org.apache.spark.legacyDateTime", ""), want: "DATE 1582-10-04"},
		{node: library.Date(), value: int32(gregorianStart - 1), writer: writtenBy("parquet-mr", "writer.date.proleptic", "false"), want: "DATE 1582-10-04"},
		{node: library.Date(), value: int32(gregorianStart - 1), writer: spark("10.0.0"), want: "DATE 1582-10-14"},
		{node: library.Date(), value: int32(gregorianStart), writer: spark("2.4.8"), want: "DATE 1582-10-15"},
		{node: library.Date(), value: int32(firstDay), writer: writtenBy("parquet-mr", "org.apache.spark.sql.parquet.row.metadata", "{}"), want: "legacy calendar"},
		{node: instantNode, value: first, writer: spark("2.4.8"), want: optionUTC},
		{node: instantNode, value: first, writer: spark("2.4.8"), zone: utcZone, want: "TIMESTAMP_LTZ(6) 0001-01-01 00:00:00"},
		{node: int96Node, value: int96(firstDay, 0), writer: spark("3.2.0", "org.apache.spark.legacyINT96", "", zone, "UTC"), want: "TIMESTAMP_LTZ(6) 0001-01-01 00:00:00"},
		{node: int96Node, value: int96(in1850, 0), writer: spark("3.0.1", zone, "Europe/Paris"), zone: utcZone, want: "legacy calendar"},
		{node: int96Node, value: int96(in1850, 0), writer: spark("3.1.0"), want: "TIMESTAMP_LTZ(6) 1850-01-01 00:00:00"},
		{node: int96Node, value: int96(0, 0), writer: spark("2.4.8"), want: "TIMESTAMP_LTZ(6) 1970-01-01 00:00:00"},
	} {
		c.check(t)
	}
	day := int64(firstDay)
	for year := 1; year < 1582; year++ {
		for month := 1; month <= 12; month++ {
			if got := fromJulian(day); got != lexical.Days(year, month, 1) {
				t.Fatalf("%d-%d-01 became %s", year, month, lexical.AppendDate(nil, got))
			}
			day += int64(lexical.DaysInMonth(2000+year%4, month))
		}
	}
	checkBounds(t, oneColumn(t, library.Date(), []any{int32(firstDay), int32(gregorianStart - 1), int32(0)}, spark("2.4.8")...))
}

func TestConvertedBoundsEncloseTheirValues(t *testing.T) {
	zone, err := time.LoadLocation("America/Chicago")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		from, to, change := clock, ltz, lexical.Days(2024, 3, 10)
		if random.IntN(2) == 0 {
			from, to, change = ltz, clock, lexical.Days(2024, 11, 3)
		}
		to.Precision = int32(3 * random.IntN(4))
		_, c, _ := bindLeaf(&field{Field: types.Field{Type: from}}, to, zone)
		low := change*lexical.MicrosPerDay + random.Int64N(12*60)*lexical.MicrosPerMinute
		b := c.bounds(format.Bounds{Min: types.Value{Int: low}, Max: types.Value{Int: low + lexical.MicrosPerHour}, HasRange: true})
		m := lexical.Moment{Micros: low + random.Int64N(61)*lexical.MicrosPerMinute}
		value := m.ToInstant(zone).Value(to)
		if to.Kind == types.Timestamp {
			value = m.ToLocal(zone).Value(to)
		}
		if !b.HasRange || value.Compare(b.Min) < 0 || value.Compare(b.Max) > 0 {
			t.Fatalf("%s as %s: %+v is outside %+v", m.AppendTimestamp(nil), to, value, b)
		}
	}
	if checkBounds(t, oneColumn(t, nanosNode, []any{int64(-1), int64(1), int64(1001)})) == 0 {
		t.Error("nanoseconds have no bounds")
	}
}

func TestIntervals(t *testing.T) {
	for _, c := range []reading{
		{value: [12]byte{4: 1, 8: 5}, want: "INTERVAL DAY TO SECOND +1 00:00:00.005"},
		{value: [12]byte{0: 14}, want: "an interval of 14 months"},
		{value: [12]byte{0: 14}, declared: types.Of(types.IntervalMonths), want: "INTERVAL YEAR TO MONTH +1-02"},
		{value: [12]byte{0: 1, 4: 1}, declared: types.Of(types.IntervalMonths), want: "an interval of 1 months, 1 days"},
		{value: [12]byte([]byte("twelve bytes")), declared: types.Of(types.Bytes), want: "BYTES twelve bytes"},
	} {
		content := oneValueBytes(t, library.Leaf(library.FixedLenByteArrayType(intervalBytes)), c.value)
		file, err := library.OpenFile(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			t.Fatal(err)
		}
		meta := *file.Metadata()
		meta.Schema = []spec.SchemaElement{meta.Schema[0], meta.Schema[1]}
		meta.Schema[1].ConvertedType = thrift.New(deprecated.Interval)
		c.checkFile(t, write(t, appendFooter(t, content, &meta)))
	}
}
