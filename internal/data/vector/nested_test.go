package vector

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/data/types"
)

// lists returns arrays of the given spans over 1,000 strings of 100 bytes.
func lists(spans ...Span) *Vector {
	text := types.Of(types.String)
	v := New(types.Nested(types.Array, types.Field{Name: "element", Type: text}))
	v.Reset(len(spans))
	copy(v.Spans, spans)
	v.Children[0].Fill(types.Value{Text: strings.Repeat("x", 100)}, 1000)
	return v
}

func TestSizeFollowsTheEncodingOfSharedElements(t *testing.T) {
	all, few := Span{Len: 1000}, Span{Off: 5, Len: 10}
	hidden := lists(all, few)
	hidden.WritableNulls().Set(0)
	for name, b := range map[string]*Batch{
		"repeated":     {Cols: []*Vector{lists(all, all, all, all)}, Len: 4},
		"mostly left":  {Cols: []*Vector{lists(few)}, Len: 1},
		"selected":     {Cols: []*Vector{lists(all, few, Span{Off: 1 << 30, Len: 9})}, Len: 3, Sel: []int32{1}},
		"under a NULL": {Cols: []*Vector{hidden}, Len: 2},
	} {
		if size, encoded := b.Size(), len(b.Encode(nil)); size < encoded || size > encoded*5/4 {
			t.Errorf("%s: the size is %d, and the encoding has %d bytes", name, size, encoded)
		}
	}
}

func TestPackedValuesUnpackAndShortOnesDoNot(t *testing.T) {
	list := lists(Span{Len: 2}, Span{}, Span{Len: 1})
	numbers := FromValues(types.Of(types.Double), types.Value{Float: 1.5}, types.Value{Null: true}, types.Value{Float: 3})
	rows := New(types.Nested(types.Row, types.Field{Name: "a", Type: list.Type}, types.Field{Name: "n", Type: numbers.Type}))
	rows.Reset(3)
	rows.Children = []*Vector{list, numbers}
	rows.SetNull(2)

	back := New(rows.Type)
	if err := back.Unpack(rows.Pack(rows.Pack(rows.Pack(nil, 2), 1), 0)); err != nil || back.Len() != 3 {
		t.Fatalf("got %d rows, %v", back.Len(), err)
	}
	for i := range 3 {
		if !bytes.Equal(back.Pack(nil, 2-i), rows.Pack(nil, i)) {
			t.Errorf("row %d changed", i)
		}
	}
	if first, end := back.Children[0].Elements(2); end-first != 2 || back.Children[1].Floats[2] != 1.5 || !back.IsNull(0) {
		t.Errorf("the last row has %d elements and the number %v", end-first, back.Children[1].Floats[2])
	}
	packed := rows.Pack(nil, 0)
	for n := 1; n < len(packed); n++ {
		if err := New(rows.Type).Unpack(packed[:n]); !errors.Is(err, ErrDamaged) {
			t.Fatalf("%d of %d bytes: %v", n, len(packed), err)
		}
	}
}

func TestGatherOrNullOfAConstantIsNotConstant(t *testing.T) {
	src, v := New(types.Of(types.Int)), New(types.Of(types.Int))
	v.GatherOrNull(src, []int32{-1})
	if !v.IsNull(0) {
		t.Error("a row of an empty vector is not NULL")
	}
	src.Fill(types.Value{Int: 7}, 2)
	if v.GatherOrNull(src, []int32{-1, 1}); v.Const || !v.IsNull(0) || v.Value(1).Int != 7 {
		t.Errorf("got %v and %v, constant: %v", v.Value(0), v.Value(1), v.Const)
	}
}
