package joinfilter

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func column(t types.Type, numbers []int64) *vector.Vector {
	values := make([]types.Value, len(numbers))
	for i, n := range numbers {
		values[i] = types.Value{Int: n, Float: float64(n), Text: string(rune(n % 1000)), Null: n%7 == 3}
	}
	return vector.FromValues(t, values...)
}

func TestFilterPassesEveryKey(t *testing.T) {
	forms := map[form]bool{}
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom([]types.Kind{types.BigInt, types.BigInt, types.Double, types.String}).Draw(t, "kind")
		numbers := rapid.SliceOf(rapid.SampledFrom([]*rapid.Generator[int64]{
			rapid.Int64Range(-200, 200), rapid.Int64(), rapid.Int64Range(math.MaxInt64-130, math.MaxInt64),
		}).Draw(t, "range"))
		parts, others, limit := [][]int64{numbers.Draw(t, "a"), numbers.Draw(t, "b")}, numbers.Draw(t, "others"), rapid.SampledFrom([]int{4, 1000}).Draw(t, "limit")
		all := noKeys
		for _, part := range parts {
			sent := keysOf(column(types.Of(kind), part), limit)
			received, ok := decode(sent.encode())
			if !ok {
				t.Fatal("cannot decode")
			}
			all.add(received, limit)
		}
		f, keys := newFilter(all, ordered(types.Of(kind)), limit), slices.Concat(parts...)
		forms[f.form] = true

		probe := slices.Concat(keys, others, []int64{math.MinInt64, math.MaxInt64})
		v, rows := column(types.Of(kind), probe), vector.Sequence(len(probe))[rapid.IntRange(0, 1).Draw(t, "skipped"):]
		var arena vector.Arena
		defer arena.Release()
		passed := f.Select(v, rows, NewScratch(&arena))
		for _, row := range rows {
			x := probe[row]
			isKey, passes := !v.IsNull(int(row)) && slices.Contains(keys, x), slices.Contains(passed, row)
			if isKey && !passes || !isKey && passes && (f.form == formBitmap || v.IsNull(int(row))) {
				t.Fatalf("%d: is a key %v, passes %v", x, isKey, passes)
			}
			y := probe[len(probe)-1-int(row)]
			between := slices.ContainsFunc(keys, func(key int64) bool { return key%7 != 3 && min(x, y) <= key && key <= max(x, y) })
			if overlaps := f.Overlaps(min(x, y), max(x, y)); f.Ordered() && overlaps != between && (between || f.form == formBitmap) {
				t.Fatalf("%d to %d: overlaps %v", x, y, overlaps)
			}
		}
	})
	if len(forms) != 3 {
		t.Errorf("only the forms %v were tried", forms)
	}
}

func TestBloomFilterPassesFewOthers(t *testing.T) {
	keys, others := make([]int64, 10_000), make([]int64, 100_000)
	for i := range keys {
		keys[i] = int64(i) * 7 << 20
	}
	for i := range others {
		others[i] = int64(i)*7<<16 + 7
	}
	f := newFilter(keysOf(column(types.Of(types.BigInt), keys), len(keys)), true, len(keys))
	var arena vector.Arena
	defer arena.Release()
	if passed := f.Select(column(types.Of(types.BigInt), others), vector.Sequence(len(others)), NewScratch(&arena)); f.form != formBloom || len(passed) > len(others)/100 {
		t.Errorf("form %d passes %d", f.form, len(passed))
	}
}
