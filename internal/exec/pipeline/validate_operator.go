package pipeline

import (
	"errors"
	"fmt"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/exec/join"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/exec/sink"
	"github.com/flottdb/flott/internal/jobgraph"
)

func (v *validator) operator(vertex *pb.Vertex, spec *pb.Operator, in []types.Type) error {
	switch op := spec.GetOp().(type) {
	case *pb.Operator_Filter:
		return v.checkCondition(op.Filter.GetCondition(), in)
	case *pb.Operator_Project:
		_, err := v.checkExprs(op.Project.GetExprs(), in)
		return err
	case *pb.Operator_Expand:
		return v.checkExpand(op.Expand, in)
	case *pb.Operator_Window:
		return v.checkWindow(op.Window, in)
	case *pb.Operator_Generate:
		return errors.Join(checkColumns(op.Generate.GetColumns(), len(in)), checkColumns(op.Generate.GetKeep(), len(in)))
	case *pb.Operator_Sink:
		if vertices, chain := v.graph.GetVertices(), vertex.GetOperators(); vertex != vertices[len(vertices)-1] || spec != chain[len(chain)-1] {
			return errors.New("a sink can only end the last vertex")
		}
		return sink.Check(op.Sink, in)
	case *pb.Operator_Limit:
		return nil
	case *pb.Operator_Sort:
		if len(op.Sort.GetKeys()) == 0 {
			return errors.New("a sort needs a key")
		}
		return checkSortKeys(op.Sort.GetKeys(), in)
	case *pb.Operator_Aggregate:
		return v.checkAggregate(op.Aggregate, in)
	case *pb.Operator_Join:
		return v.join(vertex, op.Join, in)
	default:
		return errUnknownOperator
	}
}

func (v *validator) checkAggregate(spec *pb.Aggregate, in []types.Type) error {
	if _, ok := pb.Aggregate_Phase_name[int32(spec.GetPhase())]; !ok {
		return fmt.Errorf("unknown aggregation phase %d", spec.GetPhase())
	}
	for i, call := range spec.GetCalls() {
		if err := v.checkAggregateCall(call, spec.GetPhase() == pb.Aggregate_FINAL, in); err != nil {
			return fmt.Errorf("call %d (%s): %w", i, call.GetFunction(), err)
		}
	}
	return checkKeys(spec.GetKeys(), in)
}

func (v *validator) checkAggregateCall(call *pb.AggregateCall, final bool, in []types.Type) error {
	if err := errors.Join(checkTypes(call.GetArgTypes()), checkColumns(call.GetColumns(), len(in))); err != nil {
		return err
	}
	signature, err := v.functions.Aggregate(call.GetFunction(), jobgraph.Types(call.GetArgTypes()))
	if err != nil {
		return err
	}
	if call.Filter != nil && (final || !isBoolean(call.GetFilter(), in)) {
		return errors.New("a filter is a BOOLEAN column, and the FINAL phase has none")
	}
	want := signature.Params
	if final {
		want = signature.State
	}
	return checkSameTypes(operator.Pick(in, call.GetColumns()), want)
}

func isBoolean(column uint32, in []types.Type) bool {
	return int(column) < len(in) && in[column].Kind == types.Boolean
}

func (v *validator) checkExpand(spec *pb.Expand, in []types.Type) error {
	if len(spec.GetProjections()) == 0 {
		return errors.New("an expansion needs a projection")
	}
	for i, projection := range spec.GetProjections() {
		got, err := v.checkExprs(projection.GetExprs(), in)
		if err == nil {
			err = checkSameTypes(got, projectSchema(spec.GetProjections()[0]))
		}
		if err != nil {
			return fmt.Errorf("projection %d: %w", i, err)
		}
	}
	return nil
}

func (v *validator) checkWindow(spec *pb.Window, in []types.Type) error {
	if err := errors.Join(checkKeys(spec.GetPartitionBy(), in), checkSortKeys(spec.GetOrderBy(), in)); err != nil {
		return err
	}
	for i, call := range spec.GetCalls() {
		if err := v.checkWindowCall(call, spec.GetOrderBy(), in); err != nil {
			return fmt.Errorf("call %d (%s): %w", i, call.GetFunction(), err)
		}
	}
	return nil
}

func (v *validator) checkWindowCall(call *pb.WindowCall, order []*pb.SortKey, in []types.Type) error {
	if err := checkColumns(call.GetColumns(), len(in)); err != nil {
		return err
	}
	args := operator.Pick(in, call.GetColumns())
	signature, err := v.functions.Window(call.GetFunction(), args)
	if err != nil {
		return err
	}
	if call.Filter != nil && (aggregate.HasWindow(call.GetFunction()) || !isBoolean(call.GetFilter(), in)) {
		return errors.New("a filter is a BOOLEAN column, and only an aggregate function has one")
	}
	for _, bound := range []*pb.FrameBound{call.GetFrame().GetStart(), call.GetFrame().GetEnd()} {
		value, ok := bound.GetBound().(*pb.FrameBound_ValueColumn)
		if ok && (len(order) != 1 || int(value.ValueColumn) >= len(in) || !in[value.ValueColumn].SameValues(in[order[0].GetColumn()])) {
			return errors.New("a frame bounded by a value needs one order key, and a column of that key's type")
		}
	}
	return checkSameTypes(args, signature.Params)
}

func (v *validator) join(vertex *pb.Vertex, spec *pb.Join, probe []types.Type) error {
	if _, ok := pb.Join_Kind_name[int32(spec.GetKind())]; !ok {
		return fmt.Errorf("unknown kind of join %d", spec.GetKind())
	}
	broadcast := v.graph.GetEdges()[spec.GetBuildEdge()].GetDistribution() == pb.Edge_BROADCAST
	if broadcast && vertex.GetParallelism() > 1 && join.YieldsBuildRows(spec.GetKind()) {
		return fmt.Errorf("the build side of a %s join cannot be broadcast to several tasks", spec.GetKind())
	}
	if spec.GetBySorting() && (len(spec.GetKeys()) == 0 || broadcast && vertex.GetParallelism() > 1) {
		return errors.New("a sort-merge join needs keys, and cannot have its build side broadcast to several tasks")
	}
	build := edgeSchema(v.graph, v.schemas, spec.GetBuildEdge())
	for i, key := range spec.GetKeys() {
		if err := errors.Join(checkKeys([]uint32{key.GetProbe()}, probe), checkKeys([]uint32{key.GetBuild()}, build)); err != nil {
			return fmt.Errorf("key %d: %w", i, err)
		}
		if a, b := probe[key.GetProbe()], build[key.GetBuild()]; !a.SameValues(b) {
			return fmt.Errorf("key %d compares %s with %s", i, a, b)
		}
	}
	if spec.GetCondition() != nil {
		if err := v.checkCondition(spec.GetCondition(), slices.Concat(probe, build)); err != nil {
			return err
		}
	}
	return checkColumns(spec.GetOutput(), len(join.Columns(spec.GetKind(), probe, build)))
}
