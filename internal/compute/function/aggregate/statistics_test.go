package aggregate

import (
	"math"
	"testing"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func TestStatesMergeToTheSameResult(t *testing.T) {
	text := types.Of(types.String)
	for _, c := range []struct {
		name   string
		typ    types.Type
		values []string
		want   string
	}{
		{"VAR_POP", double, []string{"1000000001", "1000000003"}, "1.0"},
		{"STDDEV", double, []string{"5"}, "NULL"},
		{"STDDEV_POP", double, []string{"5"}, "0.0"},
		{"VAR_POP", double, nil, "NULL"},
		{"MEDIAN", double, []string{"9", "1", "4", "2"}, "3.0"},
		{"MEDIAN", double, []string{"Infinity", "Infinity"}, "Infinity"},
		{"LISTAGG", text, []string{"", "b", "c"}, ",b,c"},
		{"LISTAGG", text, []string{""}, ""},
		{"LISTAGG", text, nil, "NULL"},
		{"FIRST_VALUE", text, []string{"b", "a", "c"}, "b"},
		{"LAST_VALUE", bigint, []string{"3", "9", "4"}, "4"},
		{"APPROX_COUNT_DISTINCT", text, []string{"a", "b", "a"}, "2"},
		{"APPROX_COUNT_DISTINCT", text, nil, "0"},
	} {
		if got := twoPhase(t, c.name, c.typ, c.values...); got != c.want {
			t.Errorf("%s%v = %s, want %s", c.name, c.values, got, c.want)
		}
	}
}

func TestApproximateCountIsClose(t *testing.T) {
	signature, _ := Resolve("APPROX_COUNT_DISTINCT", []types.Type{bigint})
	for _, distinct := range []int{maxExactHashes, 3000, 40_000, 500_000} {
		final, values, states, out := signature.New(), vector.New(bigint), vector.NewBatch(signature.State), vector.New(bigint)
		final.Resize(1)
		// Three parts that overlap.
		for part := range 3 {
			values.Reset(distinct / 2)
			for i := range values.Ints {
				values.Ints[i] = int64(part*distinct/4 + i)
			}
			partial := signature.New()
			partial.Resize(1)
			if err := partial.Update(make([]int32, values.Len()), []*vector.Vector{values}); err != nil {
				t.Fatal(err)
			}
			partial.States([]int32{0}, states.Cols)
			if err := final.Merge([]int32{0}, states.Cols); err != nil {
				t.Fatal(err)
			}
		}
		err := final.Results([]int32{0}, out)
		if miss := math.Abs(float64(out.Ints[0])/float64(distinct) - 1); err != nil || miss > 0.03 || distinct == maxExactHashes && miss != 0 {
			t.Errorf("%d values were counted as %d; %v", distinct, out.Ints[0], err)
		}
	}
}
