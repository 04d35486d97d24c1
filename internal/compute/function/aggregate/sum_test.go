package aggregate

import (
	"math"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// twoPhase aggregates each value on its own, merges the states, and spells the result or the error.
func twoPhase(t *testing.T, name string, typ types.Type, texts ...string) string {
	t.Helper()
	signature, err := Resolve(name, []types.Type{typ})
	if err != nil {
		return err.Error()
	}
	final, whole, group := signature.New(), signature.New(), []int32{1}
	final.Resize(2)
	whole.Resize(2)
	for _, text := range texts {
		value, err := lexical.Parse(text, typ)
		if err != nil {
			t.Fatal(err)
		}
		partial, states := signature.New(), vector.NewBatch(signature.State)
		partial.Resize(1)
		args := []*vector.Vector{vector.FromValues(typ, value)}
		if partial.Update([]int32{0}, args) != nil || whole.Update(group, args) != nil {
			t.Fatal("Update failed")
		}
		partial.States([]int32{0}, states.Cols)
		if err := final.Merge(group, states.Cols); err != nil {
			t.Fatal(err)
		}
	}
	got, want := spell(final, signature.Result), spell(whole, signature.Result)
	if got != want {
		t.Errorf("%s%v is %s in two phases and %s in one", name, texts, got, want)
	}
	return got
}

func spell(a Accumulator, result types.Type) string {
	out := vector.New(result)
	if err := a.Results([]int32{1}, out); err != nil {
		return err.Error()
	}
	if out.IsNull(0) {
		return "NULL"
	}
	return string(lexical.Append(nil, out, 0))
}

func TestSumsAreExactWhateverTheOrder(t *testing.T) {
	const most, least = "9223372036854775807", "-9223372036854775808"
	huge, wide, money := "9"+strings.Repeat("0", 37), types.DecimalOf(38, 0), types.DecimalOf(15, 2)
	for _, c := range []struct {
		name   string
		typ    types.Type
		values []string
		want   string
	}{
		{"SUM", bigint, nil, "NULL"},
		{"SUM", bigint, []string{most, most, least, least}, "-2"},
		{"SUM", bigint, []string{most, "1"}, "overflow: the SUM does not fit in BIGINT"},
		{"SUM", bigint, []string{least, "-1"}, "overflow: the SUM does not fit in BIGINT"},
		{"AVG", bigint, []string{most, most}, string(lexical.AppendFloat(nil, math.MaxInt64, 64))},
		{"AVG", types.Of(types.Int), []string{"1", "2"}, "1.5"},
		{"SUM", wide, []string{huge, huge, huge, "-" + huge, "-" + huge}, huge},
		{"SUM", wide, []string{huge, huge}, "overflow: the SUM does not fit in DECIMAL(38,0)"},
		{"SUM", wide, []string{huge, huge, huge, huge}, "overflow"},
		{"AVG", wide, []string{most, most, "2"}, "6148914691236517205.3333333333"},
		{"AVG", wide, []string{least, least, "-1"}, "-6148914691236517205.6666666667"},
		{"AVG", wide, []string{most}, most + ".0000000000"},
		{"AVG", money, []string{"-0.01", "-0.01", "0"}, "-0.006666666667"},
		{"SUM", double, []string{"0.5", "2"}, "2.5"},
		{"SUM", types.Of(types.String), nil, "SUM does not take (STRING); write SUM(number)"},
		{"MAX", double, []string{"NaN", "Infinity"}, "NaN"},
		{"MIN", wide, []string{"5", "-" + huge, "-1"}, "-" + huge},
		{"MIN", bigint, []string{most, least, "0"}, least},
		{"MAX", types.Of(types.String), []string{"b", "", "ba"}, "ba"},
		{"SUMM", bigint, nil, `no aggregate function "SUMM"; did you mean "SUM"?`},
	} {
		if got := twoPhase(t, c.name, c.typ, c.values...); got != c.want && (!strings.HasPrefix(c.want, "overflow") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s%v = %s, want %s", c.name, c.values, got, c.want)
		}
	}
}

// A job graph states no type for an aggregate, so what a name yields there can never change.
func TestAverageKeepsItsTypeInAJobGraph(t *testing.T) {
	for name, want := range map[string]string{"AVG": "DECIMAL(38,6)", "DECIMAL AVG": "DECIMAL(38,12)"} {
		if got, err := Stated(name, []types.Type{types.DecimalOf(15, 2)}); err != nil || got.Result.String() != want {
			t.Errorf("%s gives %+v, %v; want %s", name, got, err, want)
		}
	}
}

func TestMaxOfTextForgetsReplacedValues(t *testing.T) {
	text := types.Of(types.String)
	signature, _ := Resolve("MAX", []types.Type{text})
	a := signature.New()
	a.Resize(2)
	for n := range 3000 {
		if err := a.Update([]int32{1}, []*vector.Vector{vector.FromValues(text, types.Value{Text: strings.Repeat("x", n)})}); err != nil {
			t.Fatal(err)
		}
	}
	if got := spell(a, text); len(got) != 2999 || a.Footprint() > 1<<20 {
		t.Errorf("the result has %d bytes, and the state %d", len(got), a.Footprint())
	}
}
