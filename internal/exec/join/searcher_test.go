package join

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator/operatortest"
	"github.com/flottdb/flott/internal/jobgraph"
)

type row = operatortest.Row

// Both sides have a key, two values to compare, and a small INT.
const (
	keyColumn, lowColumn, highColumn, smallColumn = 0, 1, 2, 3
	sideWidth                                     = 4
)

// condition is an expression with a model of when it is TRUE for a probe row followed by a build row.
type condition struct {
	expr  *pb.Expr
	holds func(pair row) bool
}

type conditionMaker struct {
	*rand.Rand
	columns []types.Type
}

func (m conditionMaker) column(c int) *pb.Expr { return jobgraph.Column(c, m.columns[c%sideWidth]) }

func intLiteral(n int64) *pb.Expr { return jobgraph.Literal(types.Value{Int: n}, integer) }

func (m conditionMaker) compare(name string, a, b int) condition {
	return condition{predicate(name, m.column(a), m.column(b)), func(pair row) bool {
		if x, y := pair[a], pair[b]; x.Null || y.Null {
			return name == notDistinct && x.Null == y.Null
		}
		return function.ComparisonOf(strings.Replace(name, notDistinct, "=", 1)).Holds(pair[a].Compare(pair[b])) == 1
	}}
}

func connect(name string, terms ...condition) condition {
	var args []*pb.Expr
	for _, term := range terms {
		args = append(args, term.expr)
	}
	return condition{predicate(name, args...), func(pair row) bool {
		return slices.ContainsFunc(terms, func(c condition) bool { return c.holds(pair) == (name == "OR") }) == (name == "OR")
	}}
}

func (m conditionMaker) random(depth int) condition {
	own := m.IntN(2) * sideWidth
	other := sideWidth - own
	a, b := own+lowColumn+m.IntN(2), other+lowColumn+m.IntN(2)
	between := predicate("BETWEEN", m.column(a), m.column(other+lowColumn), m.column(other+highColumn))
	switch n := m.IntN(10 + 10*depth); n {
	case 0:
		return condition{between, connect("AND", m.compare(">=", a, other+lowColumn), m.compare("<=", a, other+highColumn)).holds}
	case 1:
		return condition{predicate("NOT", between), connect("OR", m.compare("<", a, other+lowColumn), m.compare(">", a, other+highColumn)).holds}
	case 2:
		in := predicate("IN", m.column(a), m.column(other+lowColumn), m.column(other+highColumn))
		return condition{in, connect("OR", m.compare("=", a, other+lowColumn), m.compare("=", a, other+highColumn)).holds}
	case 3:
		return m.compare("<", own+lowColumn, own+highColumn)
	case 4:
		return condition{predicate("IS NULL", m.column(a)), func(pair row) bool { return pair[a].Null }}
	case 5:
		// The division fails on some rows, and only a term that reads both sides keeps it from them.
		x, y := own+smallColumn, other+smallColumn
		guard := predicate("<>", jobgraph.Call("*", integer, m.column(x), m.column(y)), intLiteral(0))
		return condition{predicate("AND", guard, predicate("<", m.column(x), jobgraph.Call("%", integer, intLiteral(17), m.column(y)))), func(pair row) bool {
			return !pair[x].Null && !pair[y].Null && pair[x].Int*pair[y].Int != 0 && pair[x].Int < 17%pair[y].Int
		}}
	case 6, 7, 8, 9:
		return m.compare([]string{"<", "<=", ">", ">=", "<", ">=", "=", "<>", notDistinct}[m.IntN(9)], a, b)
	default:
		terms := make([]condition, 2+m.IntN(2))
		for i := range terms {
			terms[i] = m.random(m.IntN(depth))
		}
		return connect([]string{"AND", "AND", "OR"}[n%3], terms...)
	}
}

func everyColumn(kind pb.Join_Kind, columns []types.Type) (output []uint32) {
	for c := range Columns(kind, columns, columns) {
		output = append(output, uint32(c))
	}
	return output
}

func TestSearchesAgreeWithANestedLoop(t *testing.T) {
	for seed := range uint64(800) {
		r := rand.New(rand.NewPCG(seed, 1))
		anyType := func() types.Type { return operatortest.KeyTypes[r.IntN(len(operatortest.KeyTypes))] }
		compared := anyType()
		columns := []types.Type{anyType(), compared, compared, integer}
		c, kind := conditionMaker{r, columns}.random(2), pb.Join_Kind(seed%uint64(len(pb.Join_Kind_name)))
		spec := &pb.Join{Kind: kind, Condition: c.expr, Output: everyColumn(kind, columns)}
		if r.IntN(2) == 0 {
			spec.Keys, spec.BySorting = []*pb.JoinKey{{NullsEqual: r.IntN(2) == 0}}, r.IntN(4) == 0
		}
		side := func(n int) []row {
			start := []string{"", "a", "ab"}[r.IntN(3)]
			rows := operatortest.RandomRows(r, columns, n, 1+r.IntN(40), float64(r.IntN(2))/8)
			for _, row := range rows {
				for c := lowColumn; c <= highColumn && compared.Kind == types.String && !row[c].Null; c++ {
					row[c].Text = start + row[c].Text
				}
			}
			extremes := compared.Kind == types.BigInt && r.IntN(2) == 0
			for i, key := range operatortest.RandomRows(r, columns[:1], n, 1+r.IntN(3), 0.2) {
				if rows[i][keyColumn] = key[0]; extremes && r.IntN(8) == 0 {
					rows[i][lowColumn+r.IntN(2)] = types.Value{Int: []int64{math.MinInt64, math.MaxInt64}[r.IntN(2)]}
				}
			}
			return rows
		}
		probe, build := side(r.IntN(30)), side(longChain+r.IntN(200))
		tasks, size := 1, 1+r.IntN(1+r.IntN(70))
		if !spec.BySorting && !YieldsBuildRows(kind) {
			tasks += r.IntN(2)
		}
		budget := []int64{1 << 30, 1 << 30, 1 << 30, 1 << 15, 1 << 13}[r.IntN(5)]
		got, err := runTasks(t, spec, columns, operatortest.Batches(columns, probe, size, r.IntN(2) == 0), operatortest.Batches(columns, build, size, false), tasks, size, budget)
		pair := make(row, 0, 2*sideWidth)
		want, wantErr := nestedLoopBy(spec, probe, build, sideWidth, func(p, b row) bool { return c.holds(append(append(pair, p...), b...)) })
		if !errors.Is(err, wantErr) || err == nil && !slices.Equal(operatortest.Sorted(got), operatortest.Sorted(want)) {
			t.Fatalf("seed %d, %v over %v: got %d rows and %v, want %d and %v", seed, spec, columns, len(got), err, len(want), wantErr)
		}
	}
}

func TestBoundThatFailsForAPairFailsTheJoin(t *testing.T) {
	columns := slices.Repeat([]types.Type{integer}, sideWidth)
	m := conditionMaker{columns: columns}
	rows := operatortest.RandomRows(rand.New(rand.NewPCG(1, 1)), columns, 100, 5, 0)
	for _, divisor := range []int{smallColumn, sideWidth + smallColumn} {
		less := predicate("<", m.column((divisor+sideWidth)%(2*sideWidth)), jobgraph.Call("%", integer, intLiteral(17), m.column(divisor)))
		batches := operatortest.Batches(columns, rows, 16, false)
		_, err := runTasks(t, &pb.Join{Condition: less, Output: everyColumn(pb.Join_INNER, columns)}, columns, batches, batches, 1, 16, 1<<30)
		if err == nil || !strings.Contains(err.Error(), "by zero") {
			t.Errorf("dividing by column %d: got %v, want a division by zero", divisor, err)
		}
	}
}

func TestAxisComparesExactNumbersOfTwoScales(t *testing.T) {
	step, _ := operatortest.NewStep(t, nil, nil, 16, 1<<30)
	number := func(n int64) types.Value { return types.Value{Decimal: decimal.From64(n)} }
	codes := make([]int64, 3)
	a, err := newAxis(t.Context(), step, vector.FromValues(types.DecimalOf(38, 0), number(2), number(1), number(2)), codes, true)
	defer a.release()
	probe := vector.FromValues(types.DecimalOf(38, 1), number(5), number(10), number(15), number(20), number(25))
	codes = append(codes, a.place(newWorkspace(&step.Arena), probe, vector.Sequence(probe.Len()))...)
	if want := []int64{3, 1, 3, 0, 1, 2, 3, 4}; err != nil || !slices.Equal(codes, want) {
		t.Errorf("got %v and %v, want %v", codes, err, want)
	}
}

// countingCPU counts the offers of the CPU, of which a join makes one for each batch that it handles or yields.
type countingCPU struct {
	operatortest.CPU
	yields *int
}

func (c countingCPU) Yield(ctx context.Context) error {
	*c.yields++
	return ctx.Err()
}

func (countingCPU) Cores() int { return 1 }

func TestWorkFollowsTheInputsAndTheMatches(t *testing.T) {
	const n, size = 20_000, 256
	columns := slices.Repeat([]types.Type{integer}, sideWidth)
	m := conditionMaker{columns: columns}
	// All rows have one key. Intervals are short but for three, and come in no order.
	rows := make([]row, n)
	for i, low := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		rows[i] = row{{}, {Int: int64(low)}, {Int: int64(low + 1)}, {Int: int64(low)}}
		if low < 3 {
			rows[i][highColumn].Int = n
		}
	}
	const b = sideWidth
	overlap := connect("AND", m.compare("<=", lowColumn, b+highColumn), m.compare(">=", highColumn, b+lowColumn))
	for name, c := range map[string]struct {
		kind      pb.Join_Kind
		condition condition
	}{
		"points probe":     {pb.Join_LEFT, connect("AND", m.compare(">=", smallColumn, b+lowColumn), m.compare("<=", smallColumn, b+highColumn))},
		"intervals probe":  {pb.Join_FULL, connect("AND", m.compare("<=", lowColumn, b+smallColumn), m.compare(">=", highColumn, b+smallColumn))},
		"overlaps":         {pb.Join_INNER, overlap},
		"anti":             {pb.Join_ANTI, m.compare(">", lowColumn, b+highColumn)},
		"right semi":       {pb.Join_RIGHT_SEMI, m.compare("<", lowColumn, b+lowColumn)},
		"or of equalities": {pb.Join_FULL, connect("OR", m.compare("=", lowColumn, b+lowColumn), m.compare("=", highColumn, b+lowColumn))},
		"probe side alone": {pb.Join_MARK, m.compare(">", lowColumn, highColumn)},
	} {
		for _, keys := range [][]*pb.JoinKey{nil, {{}}} {
			for _, budget := range []int64{1 << 30, 1 << 18} {
				if name == "or of equalities" && budget < 1<<30 {
					continue // no one order serves both branches, so each chunk meets every probe row
				}
				batches := operatortest.Batches(columns, rows, size, false)
				step, got := operatortest.NewStep(t, columns, nil, size, budget)
				yields := 0
				step.CPU = countingCPU{yields: &yields}
				op, err := New(step, &pb.Join{Kind: c.kind, Keys: keys, Condition: c.condition.expr}, columns, &operatortest.Inlet{Producers: [][]*vector.Batch{batches}}, false)
				if err == nil {
					err = operatortest.Drive(t.Context(), op, batches)
				}
				// Testing all pairs would take n*n/size rounds, which is 1.5 million.
				if limit := 25 * (2*n + len(got.Rows)) / size; err != nil || yields > limit {
					t.Errorf("%s with %d keys in %d bytes: %d rounds, want at most %d; %v", name, len(keys), budget, yields, limit, err)
				}
			}
		}
	}
}
