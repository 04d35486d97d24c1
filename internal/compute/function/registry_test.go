package function

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func TestEveryFunctionHasAManualEntry(t *testing.T) {
	for _, name := range Names() {
		if m := registry()[name].manual; m.Syntax == "" || m.Example == "" || m.Result == "" || !strings.HasSuffix(m.Summary, ".") {
			t.Errorf("%s has the entry %+v", name, m)
		}
	}
}

func TestResolveErrors(t *testing.T) {
	integer := Arg{Type: types.Of(types.Int)}
	for name, want := range map[string]string{
		"UPER":  `no function "UPER"; did you mean "UPPER"?`,
		"UPPER": "cannot apply UPPER to (INT); it takes UPPER(string)",
	} {
		if _, err := Resolve(name, []Arg{integer}); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestCommonType(t *testing.T) {
	char := func(n int32) types.Type { return types.Type{Kind: types.String, Padded: true, Precision: n} }
	for want, list := range map[string][]types.Type{
		"BIGINT":        {types.Of(types.TinyInt), {}, types.Of(types.BigInt)},
		"DECIMAL(12,2)": {types.DecimalOf(5, 2), types.Of(types.Int)},
		"DECIMAL(38,6)": {types.DecimalOf(38, 2), types.DecimalOf(38, 6)},
		"FLOAT":         {types.DecimalOf(6, 2), types.Of(types.Float)},
		"DOUBLE":        {types.DecimalOf(7, 2), types.Of(types.Float)},
		"VARCHAR(4)":    {char(0), char(4)},
		"STRING":        {char(1), types.Of(types.String)},
		"TIMESTAMP(6)":  {types.Of(types.Timestamp), types.Of(types.Date)},
	} {
		if got, err := CommonType(list...); err != nil || got.String() != want {
			t.Errorf("%v have the common type %s, %v; want %s", list, got, err, want)
		}
	}
	if got, err := CommonType(types.Of(types.Int), types.Of(types.Date)); err == nil {
		t.Errorf("INT and DATE have the common type %s", got)
	}
}

func anyArg() *rapid.Generator[Arg] {
	return rapid.Custom(func(t *rapid.T) Arg {
		arg := Arg{Type: types.Of(types.Kind(rapid.IntRange(0, int(types.IntervalMicros)).Draw(t, "kind")))}
		if arg.Type.Kind == types.Decimal {
			precision := rapid.IntRange(1, 38).Draw(t, "precision")
			arg.Type = types.DecimalOf(precision, rapid.IntRange(0, precision).Draw(t, "scale"))
		}
		if rapid.Bool().Draw(t, "literal") {
			arg.Const = &types.Value{Null: arg.Type.Kind == types.Null}
			if arg.Type.Kind == types.String {
				arg.Const.Text = rapid.SampledFrom([]string{"1", "1.5", "1e3", "2024-01-01", "YEAR", ""}).Draw(t, "text")
			}
		}
		return arg
	})
}

// What the planner resolves, a TaskManager must accept and run, whichever arguments were folded in between.
func TestResolvedCallsVerifyAndRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			given := rapid.SliceOfN(anyArg(), 0, 4).Draw(t, "args")
			folded := rapid.Bool().Draw(t, "folded")
			for _, name := range Names() {
				if sig, err := Resolve(name, given); err == nil {
					verifyAndRun(t, sig, given, folded)
				}
			}
			if len(given) == 2 && CanCast(given[0].Type, given[1].Type) {
				verifyAndRun(t, Signature{Name: "CAST", Params: []types.Type{given[0].Type}, Result: given[1].Type}, given[:1], folded)
			}
		}
	})
}

func verifyAndRun(t *rapid.T, sig Signature, given []Arg, folded bool) {
	args, values := make([]Arg, len(given)), make([]*vector.Vector, len(given))
	for i, arg := range given {
		if !arg.Type.SameValues(sig.Params[i]) {
			if !CanCast(arg.Type, sig.Params[i]) || sig.Params[i].Validate() != nil {
				t.Fatalf("%s wants %s cast to %s", sig.Name, arg.Type, sig.Params[i])
			}
			arg = Arg{Type: sig.Params[i]}
		}
		if folded && arg.Const == nil {
			arg.Const = &types.Value{}
		}
		args[i], values[i] = arg, vector.FromValues(arg.Type, types.Value{Null: arg.Type.Kind == types.Null}, types.Value{Null: true})
	}
	if _, err := Verify(sig.Name, args, sig.Result); err != nil || sig.Result.Validate() != nil {
		t.Fatalf("%s of (%s) giving %s: %v", sig.Name, listTypes(given), sig.Result, err)
	}
	if registry()[sig.Name].kernel == nil {
		return
	}
	out := vector.New(sig.Result)
	out.Reset(2)
	err := NewKernel(&Call{Name: sig.Name, Args: args, Result: sig.Result})(out, values)
	if traits := Describe(sig.Name); err != nil && !traits.MayFail || err == nil && traits.Strict && len(args) > 0 && !out.IsNull(1) {
		t.Fatalf("%s of (%s) belies its traits: %v", sig.Name, listTypes(args), err)
	}
}
