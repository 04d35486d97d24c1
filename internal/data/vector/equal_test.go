package vector

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flottdb/flott/internal/data/types"
)

func TestEqualityOfRowsAgreesWithThatOfValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom([]types.Kind{types.String, types.BigInt}).Draw(t, "kind")
		value := rapid.Custom(func(t *rapid.T) types.Value {
			// Strings differ in length, or in one byte at any place.
			text := []byte(strings.Repeat("a", rapid.IntRange(0, 18).Draw(t, "length")))
			if at := rapid.IntRange(0, 30).Draw(t, "at"); at < len(text) {
				text[at] = 0
			}
			return types.Value{Text: string(text), Int: int64(len(text) % 3), Null: rapid.IntRange(0, 5).Draw(t, "null") == 0}
		})
		values := rapid.SliceOfN(value, 1, 150).Draw(t, "values")
		rows := rapid.SliceOfN(rapid.Int32Range(0, int32(len(values)-1)), len(values), len(values)).Draw(t, "rows")
		a, b := FromValues(types.Of(kind), values...), New(types.Of(kind))
		b.Append(a, rows[:len(rows)/3])
		b.Append(a, rows[len(rows)/3:])

		unequal, hashes := make([]bool, len(rows)), [2][]uint64{make([]uint64, len(rows)), make([]uint64, len(rows))}
		MarkUnequal(a, Sequence(len(rows)), b, Sequence(len(rows)), unequal)
		Hash([]*Vector{a}, hashes[0])
		Hash([]*Vector{b}, hashes[1])
		for i, row := range rows {
			x, y := values[i], values[row]
			same := x.Null == y.Null && (x.Null || x.Text == y.Text || kind == types.BigInt && x.Int == y.Int)
			if unequal[i] == same || b.IsNull(i) != y.Null || hashes[1][i] != hashes[0][row] {
				t.Fatalf("row %d: %+v and %+v, unequal %v", i, x, y, unequal[i])
			}
		}
		if kind == types.String {
			out := make([]int32, len(rows))
			out = out[:a.SelectText(out, Sequence(len(rows)), slices.Grow([]byte(values[0].Text), 16), true)]
			for i, x := range values {
				if !x.Null && slices.Contains(out, int32(i)) != (x.Text == values[0].Text) {
					t.Fatalf("%q against %q", x.Text, values[0].Text)
				}
			}
		}
	})
}
