package datagen

import (
	"slices"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func oneColumn(t types.Type, pairs ...string) (*Table, error) {
	options := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		options[pair[0]] = pair[1]
	}
	return New([]types.Field{{Name: "x", Type: t}}, options)
}

func read(t *testing.T, table *Table, typ types.Type, from, to int64, batchSize int) (values []types.Value) {
	r, v := table.Open(from, to, &format.Request{Wanted: []int{0}, BatchSize: batchSize}), vector.New(typ)
	for n, _ := r.Next(); n > 0; n, _ = r.Next() {
		if err := r.Load(0, v, nil); err != nil {
			t.Fatal(err)
		}
		for i := range n {
			values = append(values, v.Value(i))
		}
	}
	return values
}

func TestValuesKeepTheirBoundsHoweverTheRowsAreSplit(t *testing.T) {
	seconds := types.Type{Kind: types.Timestamp}
	for _, c := range []struct {
		typ      types.Type
		options  []string
		distinct int
		allowed  func(types.Value) bool
	}{
		{types.Of(types.Int), []string{"fields.x.min", "-2", "fields.x.max", "2"}, 5, func(v types.Value) bool { return v.Int*v.Int <= 4 }},
		{types.Of(types.BigInt), nil, 500, func(v types.Value) bool { return !v.Null }},
		{types.Of(types.Boolean), []string{"fields.x.null-rate", "0.3"}, 3, func(v types.Value) bool { return v.Int <= 1 }},
		{types.DecimalOf(1, 1), nil, 19, func(v types.Value) bool { return v.Decimal.FitsPrecision(1) }},
		{types.Of(types.Double), []string{"fields.x.min", "5"}, 500, func(v types.Value) bool { return v.Float >= 5 && v.Float < 6 }},
		{seconds, nil, 500, func(v types.Value) bool { return v.Int%1e6 == 0 && v.Int > 9e14 }},
		{types.Of(types.String), []string{"fields.x.length", "20"}, 500, func(v types.Value) bool { return len(v.Text) == 20 }},
		{types.Of(types.String), []string{"fields.x.kind", "sequence", "fields.x.start", "1", "fields.x.end", "9"}, 9, func(v types.Value) bool { return len(v.Text) == 1 }},
	} {
		table, err := oneColumn(c.typ, append(c.options, "number-of-rows", "500")...)
		if err != nil {
			t.Fatal(err)
		}
		whole := read(t, table, c.typ, 0, table.Rows, 2048)
		if parts := slices.Concat(read(t, table, c.typ, 0, 7, 3), read(t, table, c.typ, 7, table.Rows, 64)); !slices.Equal(whole, parts) {
			t.Errorf("%s %v: the rows depend on the split", c.typ, c.options)
		}
		slices.SortFunc(whole, types.Value.Compare)
		if whole = slices.Compact(whole); len(whole) != c.distinct || slices.ContainsFunc(whole, func(v types.Value) bool { return !c.allowed(v) }) {
			t.Errorf("%s %v: %d distinct values from %v to %v", c.typ, c.options, len(whole), whole[0], whole[len(whole)-1])
		}
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	tiny, text := types.Of(types.TinyInt), types.Field{Type: types.Of(types.String)}
	for _, c := range []struct {
		typ     types.Type
		options []string
		want    string
	}{
		{tiny, nil, "set 'number-of-rows'"},
		{tiny, []string{"number-of-rows", "-1"}, `option 'number-of-rows': "-1" is not a number from 0`},
		{tiny, []string{"fields.x.mix", "1"}, "unknown option 'fields.x.mix'; did you mean"},
		{tiny, []string{"fields.x.max", "300"}, `option 'fields.x.max': "300" is not a TINYINT`},
		{tiny, []string{"fields.x.min", "2", "fields.x.max", "1"}, "below the minimum"},
		{tiny, []string{"fields.x.kind", "sequence", "fields.x.start", "1"}, "option 'fields.x.end': a sequence needs it"},
		{types.Of(types.Date), []string{"fields.x.kind", "sequence"}, "a DATE cannot be a sequence"},
		{types.Nested(types.Array, text), []string{"fields.x.length", "100000"}, "a value would take over 1 MiB"},
	} {
		if _, err := oneColumn(c.typ, c.options...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %q", c.options, err, c.want)
		}
	}
}
