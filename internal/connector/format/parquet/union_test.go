package parquet

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

func TestTypesDoNotDependOnTheOrderOfFiles(t *testing.T) {
	var (
		small, big = oneValue(t, library.Int(8), int32(1)), oneValue(t, library.Int(64), int64(2))
		cents      = oneValue(t, library.Decimal(2, 4, library.Int32Type), int32(3))
		float      = oneValue(t, library.Leaf(library.FloatType), float32(4))
		words, raw = oneValue(t, library.String(), "a"), oneValue(t, library.Leaf(library.ByteArrayType), "b")
		day, truth = oneValue(t, library.Date(), int32(0)), oneValue(t, library.Leaf(library.BooleanType), true)
		nanos      = oneValue(t, nanosNode, int64(1))
		instant    = oneValue(t, library.Timestamp(library.Millisecond), int64(0))
		noWords    = oneValue(t, library.Optional(library.String()), nil)
	)
	for want, files := range map[string][]fs.File{
		"DECIMAL(21,2) [1.00 2.00 0.03]": {small, big, cents},
		"DOUBLE [1.0 4.0 0.03]":          {small, float, cents},
		"STRING [2 a 1970-01-01]":        {big, words, day},
		"BYTES [a b]":                    {words, raw},
		"DATE [<null> 1970-01-01]":       {noWords, day},
		"BIGINT [refused 2]":             {truth, big},
		"TIMESTAMP_LTZ(9) [1970-01-01 00:00:00 1970-01-01 00:00:00.000000001 1970-01-01 00:00:00]": {day, nanos, instant},
	} {
		order := slices.Clone(files)
		for turn := range 2 * len(files) {
			if order = append(order[1:], order[0]); turn == len(files) {
				slices.Reverse(order)
			}
			columns, _, err := Format{}.Infer(t.Context(), fs.Local(), order)
			if err != nil {
				t.Fatal(err)
			}
			var values []string
			for _, file := range files {
				rows, err := formattest.Scan{Open: Format{}.Open, Columns: columns, BatchSize: 1}.Rows(t, file)
				if values = append(values, rows...); err != nil {
					values = append(values, "refused")
				}
			}
			if got := fmt.Sprint(columns[0].Type, values); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestColumnsThatDifferInCaseKeepTheirValues(t *testing.T) {
	columns := []types.Field{{Name: "x", Type: text}, {Name: "X", Type: text}}
	rows, err := formattest.Scan{Open: Format{}.Open, Columns: columns, BatchSize: 1}.Rows(t, oneValue(t, library.String(), "a"))
	if !slices.Equal(rows, []string{"a|<null>"}) {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestTextAndBytes(t *testing.T) {
	binary, long := types.Of(types.Bytes), strings.Repeat("é", 100)
	for _, c := range []reading{
		{node: library.String(), value: long, want: "STRING " + long},
		{node: library.String(), value: strings.Repeat("a", 70) + "\xe9", want: "is not UTF-8"},
		{node: library.String(), value: "\xe9", declared: binary, want: "BYTES \xe9"},
		{node: library.Leaf(library.FixedLenByteArrayType(2)), value: [2]byte{0xff}, declared: text, want: "is not UTF-8"},
		{node: library.UUID(), value: [16]byte([]byte("0123456789abcdef")), declared: binary, want: "BYTES 0123456789abcdef"},
	} {
		c.check(t)
	}
}

func TestMisspeltColumns(t *testing.T) {
	type place struct{ City, Zip string }
	files := []fs.File{
		write(t, encode(t, []struct{ ID, Old int32 }{{}})),
		write(t, encode(t, []struct {
			ID     int32
			Places []place
		}{{}})),
	}
	named := func(names ...string) (fields []types.Field) {
		for _, name := range names {
			fields = append(fields, types.Field{Name: name, Type: text})
		}
		return fields
	}
	places := func(names ...string) []types.Field {
		return []types.Field{{Name: "places", Type: types.Nested(types.Array, types.Field{Type: types.Nested(types.Row, named(names...)...)})}}
	}
	for _, c := range []struct {
		columns    []types.Field
		partitions []string
		want       string
	}{
		{named("id", "old"), nil, "<nil>"},
		{named("id", "old", "places", "fresh"), nil, "<nil>"},
		{named("id", "places", "fresh"), []string{"old"}, "<nil>"},
		{places("city", "zip", "street"), nil, "<nil>"},
		{named("id", "olde"), nil, `did you mean "Old"`},
		{named("id", "fresh"), nil, "not declared: Places, Old"},
		{places("citty"), nil, `did you mean "places.City"`},
	} {
		if got := fmt.Sprint(Format{}.CheckColumns(t.Context(), fs.Local(), files, c.columns, c.partitions)); !strings.Contains(got, c.want) {
			t.Errorf("%v: got %s, want %s", c.columns, got, c.want)
		}
	}
}
