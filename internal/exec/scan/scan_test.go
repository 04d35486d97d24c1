package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/exec/operator/operatortest"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

var boolean, bigint, double, text = types.Of(types.Boolean), types.Of(types.BigInt), types.Of(types.Double), types.Of(types.String)

type run struct {
	path      string
	columns   []uint32
	filter    *pb.Expr
	noPruning bool
	budget    int64
}

func (r run) rows(t *testing.T) ([]operatortest.Row, error) {
	t.Helper()
	resolved, err := table.Resolve(t.Context(), fs.Local(), &pb.Table{Path: r.path})
	if err != nil {
		t.Fatal(err)
	}
	spec := &pb.Scan{Table: resolved.Spec(), Columns: r.columns, Filter: r.filter}
	splits, err := resolved.Splits(t.Context(), spec, 4, expr.Env{})
	if err != nil {
		t.Fatal(err)
	}
	var out []types.Type
	for _, c := range r.columns {
		out = append(out, jobgraph.Type(resolved.Spec().GetColumns()[c].GetType()))
	}
	if r.budget == 0 {
		r.budget = 64 << 20
	}
	step, collector := operatortest.NewStep(t, nil, out, 7, r.budget)
	if step.Config, err = config.Default().WithJob(map[string]string{config.ScanPruning.Name(): fmt.Sprint(!r.noPruning)}); err != nil {
		t.Fatal(err)
	}
	step.NextSplit = func(context.Context) (split *pb.Split, _ error) {
		if len(splits) > 0 {
			split, splits = splits[0], splits[1:]
		}
		return split, nil
	}
	source, err := New(step, spec)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	err = source.Run(t.Context(), collector)
	return collector.Rows, err
}

func compare(function string, column int, typ types.Type, value types.Value) *pb.Expr {
	return jobgraph.Call(function, boolean, jobgraph.Column(column, typ), jobgraph.Literal(value, typ))
}

func TestFilterTermsAndRepeatedColumns(t *testing.T) {
	content := []byte("n,s\n")
	for i := range 30000 {
		content = fmt.Appendf(content, "%d,\"k\n%d\"\n", i, i%10000)
	}
	r := run{path: formattest.Write(t, filepath.Join(t.TempDir(), "t.csv"), content).Path}
	if rows, err := r.rows(t); len(rows) != 30000 {
		t.Errorf("without columns: %d rows, %v", len(rows), err)
	}
	r.columns = []uint32{1, 0, 1}
	r.filter = jobgraph.Call("AND", boolean, compare(">", 1, bigint, types.Value{Int: 5}), compare("=", 2, text, types.Value{Text: "k\n3"}))
	rows, err := r.rows(t)
	want := []operatortest.Row{{{Text: "k\n3"}, {Int: 10003}, {Text: "k\n3"}}, {{Text: "k\n3"}, {Int: 20003}, {Text: "k\n3"}}}
	if !slices.EqualFunc(rows, want, slices.Equal) {
		t.Errorf("got %v, %v", rows, err)
	}
	r.budget = 4 << 10
	if _, err := r.rows(t); !errors.As(err, new(*memory.ExhaustedError)) {
		t.Errorf("in a small budget: got %v", err)
	}
}

type row struct {
	N *int64
	X float64
	S string `parquet:",plain"`
}

func encode(t *testing.T, rows []row) []byte {
	var out bytes.Buffer
	if err := parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(3)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestRuledOutDataIsNotRead(t *testing.T) {
	content := encode(t, []row{{X: 1, S: "a"}, {X: 1, S: "marker"}, {X: 1, S: "z"}, {X: 0, S: "b"}})
	content[bytes.Index(content, []byte("marker"))] ^= 1
	r := run{path: formattest.Write(t, filepath.Join(t.TempDir(), "t.parquet"), content).Path, columns: []uint32{1, 2}}
	r.filter = compare("<", 1, text, types.Value{Text: "a"})
	if rows, err := r.rows(t); len(rows) != 0 || err != nil {
		t.Errorf("pruned: got %v, %v", rows, err)
	}
	r.noPruning = true
	if _, err := r.rows(t); !strings.Contains(fmt.Sprint(err), "checksum") {
		t.Errorf("not pruned: got %v", err)
	}
	r.filter = compare("=", 0, double, types.Value{})
	if rows, err := r.rows(t); len(rows) != 1 || err != nil {
		t.Errorf("filtered: got %v, %v", rows, err)
	}
}

var (
	floats = []float64{math.NaN(), math.Inf(1), math.Copysign(0, -1), 0, 4, 4, 4, -1}
	texts  = []string{"", "a", "ab", "b", "é"}
)

func randomCondition(random *rand.Rand, depth int) *pb.Expr {
	column := random.IntN(3)
	typ := []types.Type{bigint, double, text}[column]
	literal := func() *pb.Expr {
		values := []types.Value{{Int: random.Int64N(6)}, {Float: floats[random.IntN(len(floats))]}, {Text: texts[random.IntN(len(texts))]}}
		if random.IntN(10) == 0 {
			return jobgraph.Literal(types.Value{Null: true}, typ)
		}
		return jobgraph.Literal(values[column], typ)
	}
	functions := []string{"=", "<>", "<", "<=", ">", ">=", "IN", "IS NULL", "IS NOT NULL", "NOT", "NOT", "AND", "AND", "OR", "OR"}
	if depth == 0 {
		functions = functions[:slices.Index(functions, "NOT")]
	}
	args := []*pb.Expr{jobgraph.Column(column, typ)}
	function := functions[random.IntN(len(functions))]
	switch function {
	case "NOT":
		args[0] = randomCondition(random, depth-1)
	case "AND", "OR":
		args = []*pb.Expr{randomCondition(random, depth-1), randomCondition(random, depth-1)}
	case "IN":
		args = append(args, literal(), literal())
	case "IS NULL", "IS NOT NULL":
	default:
		args = slices.Insert(args, random.IntN(2), literal())
	}
	return jobgraph.Call(function, boolean, args...)
}

func TestPruningChangesNoAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]row, 90)
	for i := range rows {
		rows[i] = row{X: floats[random.IntN(len(floats))], S: texts[random.IntN(len(texts))]}
		if n := int64(i/20 + random.IntN(2)); random.IntN(2) == 0 {
			rows[i].N = &n
		}
	}
	path := formattest.Write(t, filepath.Join(t.TempDir(), "t.parquet"), encode(t, rows)).Path
	for range 400 {
		r := run{path: path, columns: []uint32{0, 1, 2}, filter: randomCondition(random, 2)}
		got, err := r.rows(t)
		r.noPruning = true
		want, wantErr := r.rows(t)
		if err != nil || wantErr != nil || len(got) != len(want) {
			t.Fatalf("%v: got %d rows, %v; want %d, %v", r.filter, len(got), err, len(want), wantErr)
		}
	}
}
