package pipeline

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/exec/operator/operatortest"
	"github.com/flottdb/flott/internal/jobgraph"
)

var (
	integer = types.Of(types.Int)
	boolean = types.Of(types.Boolean)
	first   = jobgraph.Column(0, integer)
)

func number(n int) *pb.Expr { return jobgraph.Literal(types.Value{Int: int64(n)}, integer) }

// numbers returns a vertex whose source yields 0 to n-1.
func numbers(n int, operators ...*pb.Operator) *pb.Vertex {
	values := &pb.Values{Types: []*pb.Type{jobgraph.TypeProto(integer)}}
	for i := range n {
		values.Rows = append(values.Rows, &pb.Values_Row{Values: []*pb.Expr{number(i)}})
	}
	return &pb.Vertex{Name: "numbers", Parallelism: 1, Source: &pb.Vertex_Values{Values: values}, Operators: operators}
}

func filter(condition *pb.Expr) *pb.Operator {
	return &pb.Operator{Op: &pb.Operator_Filter{Filter: &pb.Filter{Condition: condition}}}
}

func project(exprs ...*pb.Expr) *pb.Operator {
	return &pb.Operator{Op: &pb.Operator_Project{Project: &pb.Project{Exprs: exprs}}}
}

func limit(offset, count uint64) *pb.Operator {
	return &pb.Operator{Op: &pb.Operator_Limit{Limit: &pb.Limit{Offset: offset, Count: proto.Uint64(count)}}}
}

func runVertex(ctx context.Context, t *testing.T, vertex *pb.Vertex, sink operator.Operator) ([]*pb.OperatorStats, error) {
	t.Helper()
	step, _ := operatortest.NewStep(t, nil, nil, 0, 1<<30)
	task := step.Task
	task.Graph, task.Sink = &pb.JobGraph{Vertices: []*pb.Vertex{vertex}}, sink
	var err1, err2 error
	task.Config, err1 = task.Config.With(map[string]string{"execution.batch-size": "4"})
	task.Schemas, err2 = Schemas(task.Graph)
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	return Run(ctx, task)
}

func TestLimitStopsTheSourceAndEachStepCountsItsRows(t *testing.T) {
	var sink operatortest.Collector
	vertex := numbers(100, filter(jobgraph.Call(">", boolean, first, number(1))), project(jobgraph.Call("*", integer, first, first)), limit(3, 2))
	stats, err := runVertex(t.Context(), t, vertex, &sink)
	if got := operatortest.Sorted(sink.Rows); err != nil || !slices.Equal(got, []string{"25", "36"}) {
		t.Fatalf("got %v, %v", got, err)
	}
	for step, want := range []int64{8, 6, 6, 2} {
		if stats[step].GetRows() != want {
			t.Errorf("step %d yielded %d rows, want %d", step, stats[step].GetRows(), want)
		}
	}
}

func TestAggregateAfterAStepThatWantsNothingStillYieldsItsRow(t *testing.T) {
	var sink operatortest.Collector
	count := &pb.Operator{Op: &pb.Operator_Aggregate{Aggregate: &pb.Aggregate{Calls: []*pb.AggregateCall{{Function: "COUNT"}}}}}
	stats, err := runVertex(t.Context(), t, numbers(10, limit(0, 0), count), &sink)
	if got := operatortest.Sorted(sink.Rows); err != nil || !slices.Equal(got, []string{"0"}) || stats[0].GetRows() != 0 {
		t.Errorf("got %v, %v, after reading %d rows", got, err, stats[0].GetRows())
	}
}

type faultySink struct {
	operatortest.Collector
	closed int
}

func (*faultySink) Push(context.Context, *vector.Batch) (bool, error) { panic("broken") }
func (s *faultySink) Close()                                          { s.closed++ }

func TestEveryEndClosesTheSinkOnce(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx    context.Context
		vertex *pb.Vertex
		want   string
	}{
		{t.Context(), numbers(1), `internal error in task 0 of vertex "numbers": broken`},
		{t.Context(), numbers(1, project(jobgraph.Call("/", integer, first, first))), "division by zero"},
		{t.Context(), numbers(1, project(jobgraph.Call("NOPE", integer))), "NOPE"},
		{cancelled, numbers(1), "context canceled"},
	} {
		var sink faultySink
		if _, err := runVertex(c.ctx, t, c.vertex, &sink); err == nil || !strings.Contains(err.Error(), c.want) || sink.closed != 1 {
			t.Errorf("got %v and %d closes, want %q and one", err, sink.closed, c.want)
		}
	}
}
