package pipeline

import (
	"errors"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/exec/basic"
	"github.com/flottdb/flott/internal/exec/generate"
	"github.com/flottdb/flott/internal/exec/group"
	"github.com/flottdb/flott/internal/exec/join"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/exec/order"
	"github.com/flottdb/flott/internal/exec/scan"
	"github.com/flottdb/flott/internal/exec/sink"
	"github.com/flottdb/flott/internal/exec/window"
)

var errUnknownOperator = errors.New("the operator is missing, or of a kind that this release does not know")

func (p *pipeline) buildSources(step *operator.Step) error {
	add := func(source operator.Source, err error) error {
		if err == nil {
			p.sources = append(p.sources, source)
		}
		return err
	}
	if spec := p.vertex.GetScan(); spec != nil {
		return add(scan.New(step, spec))
	}
	if spec := p.vertex.GetValues(); spec != nil {
		return add(basic.NewValues(step, spec, int(p.vertex.GetParallelism())), nil)
	}
	for _, e := range p.vertex.GetInput().GetEdges() {
		edge := step.Graph.GetEdges()[e]
		if edge.GetDistribution() != pb.Edge_MERGE {
			p.sources = append(p.sources, basic.NewInput(p.inlets[e]))
			continue
		}
		producers := int(step.Graph.GetVertices()[edge.GetFrom()].GetParallelism())
		if err := add(order.NewMerge(step, p.inlets[e], producers, edge.GetMergeKeys())); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) newOperator(step *operator.Step, spec *pb.Operator) (operator.Operator, error) {
	switch op := spec.GetOp().(type) {
	case *pb.Operator_Filter:
		return basic.NewFilter(step, op.Filter)
	case *pb.Operator_Project:
		return basic.NewProject(step, op.Project)
	case *pb.Operator_Expand:
		return basic.NewExpand(step, op.Expand)
	case *pb.Operator_Window:
		return window.New(step, op.Window)
	case *pb.Operator_Generate:
		return generate.New(step, op.Generate)
	case *pb.Operator_Sink:
		return sink.New(step, op.Sink)
	case *pb.Operator_Limit:
		return basic.NewLimit(step, op.Limit), nil
	case *pb.Operator_Aggregate:
		return group.New(step, op.Aggregate)
	case *pb.Operator_Sort:
		return order.NewSort(step, op.Sort)
	case *pb.Operator_Join:
		e := op.Join.GetBuildEdge()
		broadcast := step.Graph.GetEdges()[e].GetDistribution() == pb.Edge_BROADCAST
		return join.New(step, op.Join, edgeSchema(step.Graph, step.Schemas, e), p.inlets[e], broadcast)
	default:
		return nil, errUnknownOperator
	}
}
