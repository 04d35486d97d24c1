package vector

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
)

func drawColumn(t *rapid.T) (types.Type, []types.Value) {
	typ := rapid.SampledFrom([]types.Type{types.Of(types.BigInt), types.Of(types.Double), types.DecimalOf(38, 0), types.Of(types.String)}).Draw(t, "type")
	return typ, rapid.SliceOfN(rapid.Custom(func(t *rapid.T) types.Value {
		switch {
		case rapid.IntRange(0, 5).Draw(t, "null") == 0:
			return types.Value{Null: true}
		case typ.Kind == types.BigInt:
			return types.Value{Int: rapid.Int64().Draw(t, "int")}
		case typ.Kind == types.Double:
			return types.Value{Float: rapid.Float64().Draw(t, "float")}
		case typ.Kind == types.Decimal:
			return types.Value{Decimal: decimal.Int128{Lo: rapid.Uint64().Draw(t, "lo"), Hi: rapid.Int64Range(-1, 1).Draw(t, "hi")}}
		default:
			return types.Value{Text: rapid.StringN(0, 50, 50).Draw(t, "text")}
		}
	}), 1, 150).Draw(t, "values")
}

func valuesOf(v *Vector) []types.Value {
	values := make([]types.Value, v.Len())
	for i := range values {
		values[i] = v.Value(i)
	}
	return values
}

func TestCopiesKeepValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, values := drawColumn(t)
		src := FromValues(typ, values...)
		rows := rapid.SliceOfN(rapid.Int32Range(0, int32(len(values)-1)), 1, 100).Draw(t, "rows")
		var picked []types.Value
		for _, row := range rows {
			picked = append(picked, values[row])
		}

		gathered, appended, scattered, decoded := New(typ), New(typ), New(typ), NewBatch([]types.Type{typ})
		gathered.Gather(src, rows)
		if got := valuesOf(gathered); !slices.Equal(got, picked) {
			t.Fatalf("Gather gave %v, want %v", got, picked)
		}
		appended.Append(src, rows)
		appended.Append(src, nil)
		scattered.Reset(len(values))
		scattered.Scatter(src, Sequence(len(values)))
		batch := &Batch{Cols: []*Vector{src}, Len: len(values), Sel: rows}
		encoded := batch.Encode(nil)
		if err := decoded.Decode(encoded); err != nil || len(encoded) > batch.Size() {
			t.Fatalf("%v; %d bytes where Size said %d", err, len(encoded), batch.Size())
		}
		clear(src.Data)
		for name, c := range map[string][2][]types.Value{
			"Append": {valuesOf(appended), slices.Concat(picked, values)}, "Scatter": {valuesOf(scattered), values},
			"Decode": {valuesOf(decoded.Cols[0]), picked},
		} {
			if !slices.Equal(c[0], c[1]) {
				t.Fatalf("%s gave %v, want %v", name, c[0], c[1])
			}
		}
		cut := rapid.IntRange(0, len(encoded)-1).Draw(t, "cut")
		if err := decoded.Decode(encoded[:cut]); !errors.Is(err, ErrDamaged) {
			t.Fatalf("a batch cut at %d of %d bytes gave %v", cut, len(encoded), err)
		}
	})
}

func TestFill(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, values := drawColumn(t)
		v := New(typ)
		v.Fill(values[0], len(values))
		if got := valuesOf(v); !v.Const || !slices.Equal(got, slices.Repeat(values[:1], len(values))) || v.IsNull(len(values)) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestHashDependsOnlyOnTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, values := drawColumn(t)
		together, alone := make([]uint64, len(values)), make([]uint64, 1)
		Hash([]*Vector{FromValues(typ, values...)}, together)
		for i, value := range values {
			if Hash([]*Vector{FromValues(typ, value)}, alone); alone[0] != together[i] {
				t.Fatalf("%v hashes differently beside other rows", value)
			}
		}
	})
	hashes := make([]uint64, 4)
	floats := FromValues(types.Of(types.Double), types.Value{}, types.Value{Float: math.Copysign(0, -1)},
		types.Value{Float: math.NaN()}, types.Value{Float: math.Float64frombits(0xFFF8000000000001)})
	if Hash([]*Vector{floats}, hashes); hashes[0] != hashes[1] || hashes[2] != hashes[3] || hashes[0] == hashes[2] {
		t.Errorf("zeros and NaNs hash to %x", hashes)
	}
}

func TestNestedValuesSurviveASelectionAndTheWire(t *testing.T) {
	text := types.Of(types.String)
	list := types.Nested(types.Array, types.Field{Type: text})
	row := New(types.Nested(types.Row, types.Field{Name: "tags", Type: list}))
	row.Reset(3)
	tags := row.Children[0]
	tags.Reset(3)
	tags.Children[0].Append(FromValues(text, types.Value{Text: "a"}, types.Value{Text: "b"}, types.Value{Text: "c"}), nil)
	copy(tags.Spans, []Span{{0, 1}, {}, {1, 2}})
	tags.SetNull(1)

	got := NewBatch([]types.Type{row.Type})
	if err := got.Decode((&Batch{Cols: []*Vector{row}, Len: 3, Sel: []int32{1, 2}}).Encode(nil)); err != nil {
		t.Fatal(err)
	}
	tags = got.Cols[0].Children[0]
	if elements := valuesOf(tags.Children[0]); !tags.IsNull(0) || tags.Spans[1] != (Span{0, 2}) || !slices.Equal(elements, []types.Value{{Text: "b"}, {Text: "c"}}) {
		t.Errorf("got spans %v into %v", tags.Spans, elements)
	}
}
