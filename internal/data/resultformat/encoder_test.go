package resultformat

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// column returns three rows: one that is not selected, the value, and NULL.
func column(t types.Type, value types.Value) *vector.Vector {
	return vector.FromValues(t, value, value, types.Value{Null: true})
}

func nested(kind types.Kind, children ...*vector.Vector) *vector.Vector {
	var fields []types.Field
	for i, child := range children {
		fields = append(fields, types.Field{Name: string(rune('a' + i)), Type: child.Type})
	}
	v := vector.New(types.Nested(kind, fields...))
	v.Reset(3)
	v.Children = children
	if kind != types.Row {
		v.Spans[1] = vector.Span{Off: 1, Len: uint32(3 - len(children))}
	}
	v.SetNull(2)
	return v
}

func encode(t *testing.T, f Format, v *vector.Vector) []byte {
	t.Helper()
	e := f.NewEncoder([]types.Field{{Name: "c", Type: v.Type}}, time.UTC)
	out, err := e.Append(e.Begin(nil), &vector.Batch{Cols: []*vector.Vector{v}, Len: 3, Sel: []int32{1, 2}})
	if err == nil {
		out, err = e.End(out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out
}

var nanos = types.Type{Kind: types.Timestamp, Precision: types.NanoPrecision}

func widened(v *vector.Vector) *vector.Vector {
	v.Widen()
	return v
}

func TestArrowRefusesNanosecondsThatItCannotCount(t *testing.T) {
	e := Arrow.NewEncoder([]types.Field{{Name: "c", Type: nanos}}, time.UTC)
	v := column(nanos, types.Value{Decimal: decimal.Int128{Hi: 1}})
	if _, err := e.Append(e.Begin(nil), &vector.Batch{Cols: []*vector.Vector{v}, Len: 3}); err == nil || !strings.Contains(err.Error(), "cast it to TIMESTAMP(6)") {
		t.Errorf("got %v", err)
	}
}

func TestEveryTypeInEveryFormat(t *testing.T) {
	integer := func(k types.Kind, n int64) *vector.Vector { return column(types.Of(k), types.Value{Int: n}) }
	float := func(k types.Kind, f float64) *vector.Vector { return column(types.Of(k), types.Value{Float: f}) }
	text := func(k types.Kind, s string) *vector.Vector { return column(types.Of(k), types.Value{Text: s}) }
	for _, c := range []struct {
		v                *vector.Vector
		json, csv, arrow string
	}{
		{integer(types.Boolean, 1), "true", "true", "true"},
		{integer(types.TinyInt, -128), "-128", "-128", "-128"},
		{integer(types.SmallInt, 300), "300", "300", "300"},
		{integer(types.Int, 70000), "70000", "70000", "70000"},
		{integer(types.BigInt, 9007199254740993), "9007199254740993", "9007199254740993", "9007199254740993"},
		{float(types.Float, float64(float32(1.1))), "1.1", "1.1", "1.1"},
		{float(types.Double, math.Copysign(0, -1)), "-0.0", "-0.0", "-0"},
		{float(types.Double, math.Inf(-1)), `"-Infinity"`, "-Infinity", "-Inf"},
		{float(types.Double, math.NaN()), `"NaN"`, "NaN", "NaN"},
		{column(types.DecimalOf(15, 2), types.Value{Decimal: decimal.From64(-150)}), "-1.50", "-1.50", "-1.5"},
		{column(types.DecimalOf(38, 0), types.Value{Decimal: decimal.Int128{Hi: 1}}), "18446744073709551616", "18446744073709551616", "18446744073709551616"},
		{text(types.String, "a,\"é\n"), `"a,\"é\n"`, "\"a,\"\"é\n\"", "a,\"é\n"},
		{text(types.String, ""), `""`, `""`, ""},
		{text(types.Bytes, "\x01\xff"), `"Af8="`, "Af8=", "Af8="},
		{integer(types.Date, 19782), `"2024-02-29"`, "2024-02-29", "2024-02-29"},
		{integer(types.Time, 3723120000), `"01:02:03.12"`, "01:02:03.12", "01:02:03.120000"},
		{integer(types.Timestamp, 1709168523120000), `"2024-02-29 01:02:03.12"`, "2024-02-29 01:02:03.12", "2024-02-29T01:02:03.12"},
		{widened(column(nanos, types.Value{Decimal: decimal.From64(-1)})), `"1969-12-31 23:59:59.999999999"`, "1969-12-31 23:59:59.999999999", "1969-12-31T23:59:59.999999999"},
		{integer(types.IntervalMonths, 14), `"+1-02"`, "+1-02", `{"months":14,"days":0,"nanoseconds":0}`},
		{nested(types.Array, integer(types.Int, 7)), "[7,null]", `"[7,null]"`, "[7,null]"},
		{nested(types.Map, integer(types.Int, 7), text(types.String, "x")), `{"7":"x"}`, `"{""7"":""x""}"`, `[{"key":7,"value":"x"}]`},
		{nested(types.Row, integer(types.Int, 7), text(types.String, "x")), `{"a":7,"b":"x"}`, `"{""a"":7,""b"":""x""}"`, `{"a":7,"b":"x"}`},
	} {
		reader, err := ipc.NewReader(bytes.NewReader(encode(t, Arrow, c.v)))
		if err != nil || !reader.Next() {
			t.Fatalf("%s: no Arrow record: %v", c.v.Type, err)
		}
		values := reader.RecordBatch().Column(0)
		got := []string{string(encode(t, JSON, c.v)), string(encode(t, NDJSON, c.v)), string(encode(t, CSV, c.v)), values.ValueStr(0), values.ValueStr(1)}
		want := []string{"[" + c.json + "],[null]", `{"c":` + c.json + "}\n{\"c\":null}\n", "c\n" + c.csv + "\n\n", c.arrow, "(null)"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", c.v.Type, diff)
		}
	}
}

func TestEmptyArrowResultHasItsSchema(t *testing.T) {
	e := Arrow.NewEncoder([]types.Field{{Name: "n", Type: types.Of(types.Int)}}, time.UTC)
	out, err := e.End(e.Begin(nil))
	if err != nil {
		t.Fatal(err)
	}
	reader, err := ipc.NewReader(bytes.NewReader(out))
	if err != nil || reader.Schema().Field(0).Name != "n" || reader.Next() {
		t.Errorf("got %v, %v", reader, err)
	}
}

func TestAnyBytesMakeAValidJSONString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		var got string
		if err := json.Unmarshal(AppendString(nil, text), &got); err != nil || got != string([]rune(text)) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestTextFormatsDoNotAllocate(t *testing.T) {
	b := &vector.Batch{Len: 3, Cols: []*vector.Vector{
		column(types.Of(types.String), types.Value{Text: strings.Repeat("long, ", 20)}),
		column(types.DecimalOf(15, 2), types.Value{Decimal: decimal.From64(5)}),
		column(types.Of(types.Double), types.Value{Float: 1.5e9}),
		column(types.Of(types.Timestamp), types.Value{Int: 5}),
	}}
	buffer := make([]byte, 0, 4096)
	for _, f := range []Format{JSON, NDJSON, CSV} {
		e := f.NewEncoder(make([]types.Field, len(b.Cols)), time.UTC)
		if n := testing.AllocsPerRun(10, func() { _, _ = e.Append(buffer, b) }); n > 0 {
			t.Errorf("%s: %v allocations a batch", f.MediaType(), n)
		}
	}
}
