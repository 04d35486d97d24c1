package join

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/exec/operator/operatortest"
	"github.com/flottdb/flott/internal/jobgraph"
)

var integer = types.Of(types.Int)

// randomJoin returns a join of two sides that both have the columns returned: the keys, then an INT.
func randomJoin(r *rand.Rand, kind pb.Join_Kind) (*pb.Join, []types.Type) {
	spec := &pb.Join{Kind: kind}
	var columns []types.Type
	for k := range uint32(r.IntN(3)) {
		columns = append(columns, operatortest.KeyTypes[r.IntN(len(operatortest.KeyTypes))])
		spec.Keys = append(spec.Keys, &pb.JoinKey{Probe: k, Build: k, NullsEqual: r.IntN(3) == 0})
	}
	columns = append(columns, integer)
	width := len(columns)
	if r.IntN(2) == 0 {
		spec.Condition = jobgraph.Call("<", types.Of(types.Boolean), jobgraph.Column(width-1, integer), jobgraph.Column(2*width-1, integer))
	}
	for c := range Columns(kind, columns, columns) {
		spec.Output = append(spec.Output, uint32(c))
	}
	return spec, columns
}

func haveEqualKeys(spec *pb.Join, p, b operatortest.Row) bool {
	for k, key := range spec.GetKeys() {
		if p[k].Compare(b[k]) != 0 || p[k].Null && !key.GetNullsEqual() {
			return false
		}
	}
	return true
}

func nestedLoop(spec *pb.Join, probe, build []operatortest.Row, width int) ([]operatortest.Row, error) {
	return nestedLoopBy(spec, probe, build, width, func(p, b operatortest.Row) bool {
		x, y := p[len(p)-1], b[len(b)-1]
		return spec.GetCondition() == nil || !x.Null && !y.Null && x.Int < y.Int
	})
}

func nestedLoopBy(spec *pb.Join, probe, build []operatortest.Row, width int, passes func(p, b operatortest.Row) bool) (out []operatortest.Row, err error) {
	kind, nulls := spec.GetKind(), slices.Repeat(operatortest.Row{{Null: true}}, width)
	is := func(kinds ...pb.Join_Kind) bool { return slices.Contains(kinds, kind) }
	used := make([]bool, len(build))
	for _, p := range probe {
		var count int64
		for i, b := range build {
			if haveEqualKeys(spec, p, b) && passes(p, b) {
				count, used[i] = count+1, true
				if is(pb.Join_INNER, pb.Join_LEFT, pb.Join_RIGHT, pb.Join_FULL, pb.Join_SINGLE) {
					out = append(out, slices.Concat(p, b))
				}
			}
		}
		switch {
		case kind == pb.Join_SINGLE && count > 1:
			return nil, errSecondRow
		case kind == pb.Join_MARK:
			out = append(out, slices.Concat(p, nulls, operatortest.Row{{Int: min(count, 1)}}))
		case count == 0 && is(pb.Join_LEFT, pb.Join_FULL, pb.Join_SINGLE, pb.Join_ANTI), count > 0 && kind == pb.Join_SEMI:
			out = append(out, slices.Concat(p, nulls))
		}
	}
	for i, b := range build {
		if !used[i] && is(pb.Join_RIGHT, pb.Join_FULL, pb.Join_RIGHT_ANTI) || used[i] && kind == pb.Join_RIGHT_SEMI {
			out = append(out, slices.Concat(nulls, b))
		}
	}
	return out, nil
}

// runTasks deals the probe batches to tasks that share one broadcast.
func runTasks(t *testing.T, spec *pb.Join, columns []types.Type, probe, build []*vector.Batch, tasks, batchSize int, budget int64) ([]operatortest.Row, error) {
	inlet, peers := &operatortest.Inlet{Producers: [][]*vector.Batch{build}}, &operator.Peers{Count: tasks}
	errs, outputs := make([]error, tasks), make([]*operatortest.Collector, tasks)
	var group sync.WaitGroup
	for task := range tasks {
		var step *operator.Step
		step, outputs[task] = operatortest.NewStep(t, columns, Columns(spec.GetKind(), columns, columns), batchSize, budget)
		step.Peers = peers
		op, err := New(step, spec, columns, inlet, tasks > 1)
		if err != nil {
			t.Fatal(err)
		}
		group.Go(func() {
			defer peers.Leave()
			errs[task] = operatortest.Drive(t.Context(), op, probe[len(probe)*task/tasks:len(probe)*(task+1)/tasks])
		})
	}
	group.Wait()
	var rows []operatortest.Row
	for _, output := range outputs {
		rows = append(rows, output.Rows...)
	}
	return rows, errors.Join(errs...)
}

func TestEveryKindAgreesWithANestedLoop(t *testing.T) {
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 0))
		spec, columns := randomJoin(r, pb.Join_Kind(seed%uint64(len(pb.Join_Kind_name))))
		distinct, nulls := 1+r.IntN(30), float64(r.IntN(2))/5
		probe := operatortest.RandomRows(r, columns, r.IntN(80), distinct, nulls)
		build := operatortest.RandomRows(r, columns, r.IntN(3)*r.IntN(20), 1+r.IntN(distinct), nulls)
		tasks, size := 1, 1+r.IntN(70)
		if spec.BySorting = len(spec.GetKeys()) > 0 && r.IntN(2) == 0; !spec.BySorting && !YieldsBuildRows(spec.GetKind()) {
			tasks += r.IntN(3)
		}
		budget := []int64{1 << 30, 1 << 30, 1 << 12}[r.IntN(3)]
		got, err := runTasks(t, spec, columns, operatortest.Batches(columns, probe, size, r.IntN(2) == 0), operatortest.Batches(columns, build, size, false), tasks, size, budget)
		want, wantErr := nestedLoop(spec, probe, build, len(columns))
		if !errors.Is(err, wantErr) {
			t.Fatalf("seed %d, %v: got the error %v, want %v", seed, spec, err, wantErr)
		}
		if diff := cmp.Diff(operatortest.Sorted(want), operatortest.Sorted(got)); err == nil && diff != "" {
			t.Fatalf("seed %d, %v over %v:\n%s", seed, spec, columns, diff)
		}
	}
}

func TestSkewedBuildSideIsJoinedInChunks(t *testing.T) {
	columns := []types.Type{integer, integer}
	for i := range 2 * len(pb.Join_Kind_name) {
		kind := pb.Join_Kind(i / 2)
		r := rand.New(rand.NewPCG(uint64(kind), 0))
		spec := &pb.Join{Kind: kind, BySorting: i%2 == 1, Keys: []*pb.JoinKey{{}}, Output: []uint32{0, 1, 2, 3, 4}[:len(Columns(kind, columns, columns))]}
		spec.Condition = jobgraph.Call("<", types.Of(types.Boolean), jobgraph.Column(1, integer), jobgraph.Column(3, integer))
		probe, build := operatortest.RandomRows(r, columns, 40, 12, 0.1), operatortest.RandomRows(r, columns, 6000, 3, 0.1)
		// Only the first chunk has a match for the greater probe values.
		build[0] = operatortest.Row{{}, {Int: 5}}
		got, err := runTasks(t, spec, columns, operatortest.Batches(columns, probe, 16, true), operatortest.Batches(columns, build, 500, false), 1, 500, 1<<15)
		want, wantErr := nestedLoop(spec, probe, build, len(columns))
		if !errors.Is(err, wantErr) || err == nil && !slices.Equal(operatortest.Sorted(got), operatortest.Sorted(want)) {
			t.Errorf("%s: got %d rows and %v, want %d and %v", kind, len(got), err, len(want), wantErr)
		}
	}
}

func TestCrossJoinStopsWhenItsConsumerHasHadEnough(t *testing.T) {
	columns := []types.Type{integer}
	side := operatortest.Batches(columns, slices.Repeat([]operatortest.Row{{{Int: 1}}}, 1000), 100, false)
	step, got := operatortest.NewStep(t, columns, columns, 100, 1<<30)
	got.Limit = 1
	op, err := New(step, &pb.Join{Output: []uint32{1}}, columns, &operatortest.Inlet{Producers: [][]*vector.Batch{side}}, false)
	if err == nil {
		err = operatortest.Drive(t.Context(), op, side)
	}
	if err != nil || len(got.Rows) != 100 {
		t.Errorf("%d rows, want one batch; %v", len(got.Rows), err)
	}
}
