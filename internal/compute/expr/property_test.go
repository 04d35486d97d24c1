package expr

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/jobgraph"
)

var (
	exactTypes  = []types.Type{types.Of(types.TinyInt), intType, bigintType, moneyType, types.DecimalOf(38, 2), types.DecimalOf(30, 20)}
	columnTypes = slices.Repeat(append([]types.Type{boolType, doubleType, stringType}, exactTypes...), 2)
)

// generator makes random expressions and batches. One value in rarity is at the edge of its type.
type generator struct {
	*rand.Rand
	rarity       int
	dictionaries map[int]*vector.Dictionary
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) value(t types.Type) types.Value {
	small, edge := g.Int64N(7)-3, g.IntN(g.rarity) == 0
	switch {
	case t.Kind == types.Boolean:
		return types.Value{Int: small & 1}
	case t.Kind == types.Double:
		return types.Value{Float: pick(g, float64(small), 0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1))}
	case t.Kind == types.String:
		return types.Value{Text: pick(g, "", "a", "ab", "b", "é")}
	case t.Kind == types.Decimal:
		d, _ := decimal.Rescale(decimal.From64(small), 0, pick(g, 0, int(t.Scale)))
		if edge {
			d = pick(g, decimal.Pow10(1+g.IntN(int(t.Precision))), decimal.From64(math.MaxInt64)).Sub(decimal.From64(g.Int64N(2) + 1))
			if d = pick(g, d, d.Neg()); !d.FitsPrecision(int(t.Precision)) {
				d = decimal.Int128{}
			}
		}
		return types.Value{Decimal: d}
	case edge:
		least, greatest := t.Kind.IntegerRange()
		return types.Value{Int: pick(g, least, greatest) >> pick(g, 0, 0, 1, 32)}
	}
	return types.Value{Int: small}
}

func (g *generator) leaf(t types.Type) *pb.Expr {
	switch n := g.IntN(10); {
	case n == 0:
		return jobgraph.Literal(types.Value{Null: true}, t)
	case n < 4:
		return jobgraph.Literal(g.value(t), t)
	}
	return jobgraph.Column(slices.Index(columnTypes, t)+g.IntN(2)*len(columnTypes)/2, t)
}

// family makes expressions of types that can be compared with each other.
type family func(depth int) *pb.Expr

func (g *generator) branching(f family, depth int) *pb.Expr {
	other := pick[family](g, g.number, g.text, g.float)
	switch g.IntN(4) {
	case 0:
		return call("CASE", g.condition(depth), f(depth), g.condition(depth), f(depth), f(depth))
	case 1:
		return call("SWITCH", other(depth), other(0), f(depth), other(depth), f(depth), f(depth))
	case 2:
		return call("COALESCE", f(depth), f(depth), f(depth))
	}
	return call("NULLIF", f(depth), f(depth))
}

func (g *generator) float(int) *pb.Expr {
	if g.IntN(8) == 0 {
		return cast(g.number(0), doubleType)
	}
	return g.leaf(doubleType)
}

func (g *generator) text(depth int) *pb.Expr {
	switch n := g.IntN(4); {
	case depth == 0 || n < 2:
		return g.leaf(stringType)
	case n == 2:
		return call("||", g.text(depth-1), g.text(depth-1))
	}
	return g.branching(g.text, depth-1)
}

func (g *generator) number(depth int) *pb.Expr {
	switch n := g.IntN(8); {
	case depth == 0 || n < 2:
		return g.leaf(pick(g, exactTypes...))
	case n == 2:
		return jobgraph.Call(pick(g, "CAST", "TRY_CAST"), pick(g, exactTypes...), g.number(depth-1))
	case n == 3:
		return g.branching(g.number, depth-1)
	}
	return call(pick(g, "+", "-", "*", "+", "-", "*", "/", "%"), g.number(depth-1), g.number(depth-1))
}

func (g *generator) condition(depth int) *pb.Expr {
	if depth == 0 {
		return g.leaf(boolType)
	}
	depth--
	t := pick(g, columnTypes...)
	f := pick[family](g, g.number, g.text, g.float, func(int) *pb.Expr { return g.leaf(t) })
	switch g.IntN(9) {
	case 0, 1:
		return call(pick(g, "AND", "OR"), g.condition(depth), g.condition(depth), g.condition(depth))
	case 2:
		return call(pick(g, "NOT", "NOT", "IS NOT TRUE"), g.condition(depth))
	case 3:
		return call("IS NULL", f(depth))
	case 4:
		return call("BETWEEN", f(depth), f(0), f(0))
	case 5:
		args, literalsOnly := []*pb.Expr{f(depth)}, pick(g, true, false)
		for length := pick(g, 2, 4, 2*shortList); len(args) < length; {
			if candidate := f(0); candidate.GetLiteral() != nil || !literalsOnly {
				args = append(args, candidate)
			}
		}
		return call("IN", args...)
	}
	return call(pick(g, "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM"), f(depth), f(depth))
}

func (g *generator) column(c, rows int) *vector.Vector {
	t := columnTypes[c]
	v := vector.New(t)
	v.Reset(rows)
	for i := range rows {
		v.Set(i, g.value(t))
	}
	switch g.IntN(5) {
	case 0:
		v.Fill(g.value(t), rows)
		return v
	case 1, 2:
		if g.dictionaries[c] == nil || g.IntN(3) == 0 {
			g.dictionaries[c] = &vector.Dictionary{Values: vector.FromValues(t, g.value(t), g.value(t), g.value(t), g.value(t))}
		}
		for i := range v.SetDict(g.dictionaries[c]) {
			v.Codes[i] = g.Uint32N(4)
			v.Set(i, v.Dict.Values.Value(int(v.Codes[i])))
		}
	case 3:
		if t.Kind == types.Decimal {
			v.Widen()
		}
	}
	for range pick(g, 0, rows/2) {
		i := g.IntN(rows)
		v.SetNull(i)
		if v.Ints != nil {
			v.Ints[i] = pick[int64](g, 0, -1, math.MinInt64, math.MaxInt64)
		}
		if v.Dict != nil {
			v.Codes[i] = math.MaxUint32
		}
	}
	return v
}

func (g *generator) batch() *vector.Batch {
	b := &vector.Batch{Len: pick(g, 0, 1, 3, 8, 70)}
	for c := range columnTypes {
		b.Cols = append(b.Cols, g.column(c, b.Len))
	}
	return b
}

// expected returns the reference's answers for the rows of b that do not fail, and those rows.
func expected(e *pb.Expr, b *vector.Batch) (values []types.Value, rows []int32) {
	rows = []int32{}
	for i := range b.Len {
		row := make([]types.Value, len(b.Cols))
		for c, col := range b.Cols {
			row[c] = col.Value(i)
		}
		if value, err := reference(e, row); err == nil {
			values, rows = append(values, value.Value), append(rows, int32(i))
		}
	}
	return values, rows
}

func TestEvaluationMatchesTheReference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := &generator{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), dictionaries: map[int]*vector.Dictionary{}}
		for range 25 {
			g.rarity = pick(g, 3, 100)
			checkExpression(t, g, pick[family](g, g.condition, g.condition, g.number, g.text)(1+g.IntN(3)))
		}
	})
}

func checkExpression(t *rapid.T, g *generator, e *pb.Expr) {
	env := Env{Arena: &vector.Arena{}}
	defer env.Arena.Release()
	evaluator, err := Compile(e, columnTypes, env)
	if err != nil {
		t.Fatalf("%v in %v", err, e)
	}
	filter, _ := CompileFilter(e, columnTypes, env) // nil unless e is a condition
	for range 4 {
		b := g.batch()
		want, rows := expected(e, b)
		if len(rows) < b.Len {
			if _, err := evaluator.Eval(b); err == nil {
				t.Fatalf("a row should have failed in %v", e)
			}
			b.Sel = rows
		} else if b.Len > 2 && pick(g, true, false) {
			b.Sel, want = slices.Delete(rows, 1, 2), slices.Delete(want, 1, 2)
		}
		got, err := evaluator.Eval(b)
		if err != nil || got.Len() != b.Rows() || !got.Type.SameValues(evaluator.Type()) {
			t.Fatalf("got %+v, %v from %v", got, err, e)
		}
		passing := []int32{}
		for i, row := range b.Selected() {
			if got.Value(i).Compare(want[i]) != 0 {
				t.Fatalf("row %d is %+v, want %+v from %v", row, got.Value(i), want[i], e)
			}
			if !want[i].Null && want[i].Int == 1 {
				passing = append(passing, row)
			}
		}
		if filter == nil {
			continue
		}
		if selected, err := filter.Select(b); err != nil || selected == nil || !slices.Equal(selected, passing) {
			t.Fatalf("selected %v, %v; want %v from %v", selected, err, passing, e)
		}
	}
}
