package write

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func tableOf(columns, rows int, kinds ...types.Type) ([]types.Field, *vector.Batch) {
	var fields []types.Field
	b := &vector.Batch{Len: rows}
	for c := range columns {
		t := kinds[c%len(kinds)]
		if c >= len(kinds) {
			b.Cols = append(b.Cols, b.Cols[c%len(kinds)])
		} else {
			b.Cols = append(b.Cols, columnOf(t, rows, c))
		}
		fields = append(fields, types.Field{Name: fmt.Sprint("c", c), Type: t})
	}
	return fields, b
}

func columnOf(t types.Type, rows, seed int) *vector.Vector {
	if t.Kind.IsNested() {
		v := vector.New(t)
		v.Resize(rows)
		for i, f := range t.Fields() {
			v.Children[i] = columnOf(f.Type, rows, seed+i)
		}
		for row := range v.Spans {
			v.Spans[row] = vector.Span{Off: uint32(row), Len: uint32(min(row%3, rows-row))}
		}
		return v
	}
	values := make([]types.Value, rows)
	for row := range values {
		values[row] = valueOf(t, row+seed)
	}
	return vector.FromValues(t, values...)
}

func valueOf(t types.Type, n int) types.Value {
	switch {
	case n%7 == 0:
		return types.Value{Null: true}
	case t.Kind == types.String:
		return types.Value{Text: strings.Repeat("x", n%90) + fmt.Sprint(n)}
	case t.Kind == types.Double && n%50 == 1:
		return types.Value{Float: math.NaN()}
	case t.Kind == types.Double:
		return types.Value{Float: float64(n)}
	default:
		return types.Value{Int: int64(n)}
	}
}

func TestWideTablesGiveTheSameFileAsNarrowOnes(t *testing.T) {
	text, number := types.Of(types.String), types.Of(types.Double)
	kinds := []types.Type{
		types.Of(types.Int), text, number, types.Nested(types.Array, types.Field{Name: "element", Type: text}),
		types.Nested(types.Row, types.Field{Name: "a", Type: number}, types.Field{Name: "b", Type: text}),
		types.Nested(types.Row, types.Field{Name: "b", Type: number}, types.Field{Name: "a", Type: text}),
	}
	for _, groups := range []int{0, 1, 20} {
		fields, b := tableOf(2*len(kinds), wideStep, kinds...)
		wide := newWideEncoder(fields, &parquet.Snappy, 0)
		narrow := newParquetEncoder(fields, &parquet.Snappy, 1<<30, &parquetFile{})
		wide.limit, narrow.limit = 1, 1
		encode := func(e Encoder) []byte {
			var out bytes.Buffer
			e.Begin(&out)
			for range groups {
				if err := e.Write(b); err != nil {
					t.Fatal(err)
				}
			}
			if err := e.End(); err != nil {
				t.Fatal(err)
			}
			return out.Bytes()
		}
		want := encode(narrow)
		for range 2 {
			if got := encode(wide); !bytes.Equal(got, want) {
				t.Fatalf("with %d row groups the files differ, and have %d and %d bytes", groups, len(got), len(want))
			}
		}
		file, err := parquet.OpenFile(bytes.NewReader(want), int64(len(want)))
		if err != nil || len(file.RowGroups()) != groups || file.NumRows() != int64(groups*wideStep) {
			t.Fatalf("with %d row groups: %v", groups, err)
		}
	}
}

func TestAWideEncoderHoldsLittleAndOwnsUpToIt(t *testing.T) {
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const columns = 2000
	fields, b := tableOf(columns, 300, types.Of(types.BigInt), types.Of(types.String))
	format, err := NewFormat("parquet", nil, fields)
	if err != nil {
		t.Fatal(err)
	}
	before, e := live(), format.NewEncoder(1<<20)
	e.Begin(io.Discard)
	if err := e.Write(b); err != nil {
		t.Fatal(err)
	}
	if held := live() - before; held > columns*12<<10 || held > e.Footprint()*5/4 {
		t.Errorf("the encoder holds %d bytes, and reports %d", held, e.Footprint())
	}
	runtime.KeepAlive(b)
}

func BenchmarkWideTable(b *testing.B) {
	fields, batch := tableOf(10_000, 1024, types.Of(types.BigInt), types.Of(types.String))
	b.ReportAllocs()
	for b.Loop() {
		e := newWideEncoder(fields, &parquet.Snappy, 16<<20)
		e.Begin(io.Discard)
		if err := errors.Join(e.Write(batch), e.End()); err != nil {
			b.Fatal(err)
		}
	}
}
