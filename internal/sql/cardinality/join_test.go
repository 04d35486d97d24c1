package cardinality

import (
	"math"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

var bigint = types.Of(types.BigInt)

// scan returns one of a table whose columns each hold the numbers from 1 to a maximum.
func scan(p *plan.Plan, rows int64, maxima ...int64) (*plan.Scan, []*plan.Expr) {
	n := &plan.Scan{Table: &pb.Table{}, Stats: &connector.Stats{Stats: format.Stats{Rows: rows}}}
	var refs []*plan.Expr
	for i, most := range maxima {
		n.Table.Columns = append(n.Table.Columns, &pb.Field{Type: jobgraph.TypeProto(bigint)})
		n.Stats.Columns = append(n.Stats.Columns, format.ColumnStats{HasRange: true, Min: types.Value{Int: 1}, Max: types.Value{Int: most}})
		n.Columns, n.Ordinals = append(n.Columns, p.NewColumn("", bigint)), append(n.Ordinals, uint32(i))
		refs = append(refs, p.Ref(n.Columns[i]))
	}
	return n, refs
}

func compare(op string, args ...*plan.Expr) []*plan.Expr {
	return []*plan.Expr{plan.Predicate(op, syntax.Pos{}, args...)}
}

func constant(n int64) *plan.Expr { return plan.Literal(types.Value{Int: n}, bigint) }

func TestEstimates(t *testing.T) {
	p := &plan.Plan{}
	facts, f := scan(p, 1_000_000, 1000, 100, 800_000)
	dimension, d := scan(p, 1000, 1000, 10)
	dimension.Conditions = compare("=", d[1], constant(3))
	pairs, pair := scan(p, 4000, 1000, 100)
	sparse, s := scan(p, 200_000, 800_000)
	calendar, c := scan(p, 50_000, 50_000, 500)
	calendar.Conditions = compare("=", c[1], constant(1))
	for name, test := range map[string]struct {
		node plan.Node
		want float64
	}{
		"a range":              {&plan.Filter{Input: facts, Conditions: compare("BETWEEN", f[1], constant(11), constant(20))}, 100_000},
		"an open bound":        {&plan.Filter{Input: facts, Conditions: compare("<", f[1], constant(3))}, 20_000},
		"a filtered dimension": {&plan.Join{Left: facts, Right: dimension, Conditions: compare("=", f[0], d[0])}, 100_000},
		"a key of two columns": {&plan.Join{Left: facts, Right: pairs, Conditions: append(compare("=", f[0], pair[0]), compare("=", f[1], pair[1])...)}, 1_000_000},
		"a key with gaps":      {&plan.Join{Left: facts, Right: sparse, Conditions: compare("=", f[2], s[0])}, 1_000_000},
		"a long calendar":      {&plan.Join{Left: facts, Right: calendar, Conditions: compare("=", f[0], c[0])}, 100_000},
		"a semi join":          {&plan.Join{Kind: pb.Join_SEMI, Left: dimension, Right: facts, Conditions: compare("=", f[0], d[0])}, 100},
		"an anti join":         {&plan.Join{Kind: pb.Join_ANTI, Left: facts, Right: dimension, Conditions: compare("=", f[0], d[0])}, 900_000},
		"groups of one table": {&plan.Aggregate{
			Input: &plan.Join{Left: facts, Right: dimension, Conditions: compare("=", f[0], d[0])}, Keys: dimension.Columns,
		}, 100},
	} {
		if got := new(Estimator).Rows(test.node); math.Abs(got-test.want) > test.want/100 {
			t.Errorf("%s: got %.0f rows, want %.0f", name, got, test.want)
		}
	}
}
