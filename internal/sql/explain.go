package sql

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/sql/cardinality"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (r *run) explain(s *syntax.Explain) (Outcome, error) {
	p, g, err := r.compile(s.Statement)
	if err != nil {
		return Outcome{}, err
	}
	var estimator cardinality.Estimator
	logical := "== Logical Plan ==\n" + p.Format(func(n plan.Node) string { return fmt.Sprintf("  (rows: %.0f)", estimator.Rows(n)) })
	explained := func(note stepNote) string { return logical + "\n== Job Graph ==\n" + formatGraph(g, note) }
	if !s.Analyze {
		return textResult(explained(func(int, int) string { return "" })), nil
	}
	return Outcome{Graph: g, analyzed: func(profile Profile) Outcome {
		return textResult(explained(profile.note) + "\n== Job ==\n" + profile.summary())
	}}, nil
}

// stepNote returns what follows a step of a vertex. Step 0 is the source.
type stepNote func(vertex, step int) string

// formatGraph draws the vertices as a tree from the result down, each with its steps from last to first,
// so that rows flow upwards as they do in the logical plan.
func formatGraph(g *pb.JobGraph, note stepNote) string {
	p := &graphPrinter{graph: g, note: note, inputs: make([][]*pb.Edge, len(g.GetVertices())), shown: map[int]bool{}}
	for _, edge := range g.GetEdges() {
		p.inputs[edge.GetTo()] = append(p.inputs[edge.GetTo()], edge)
	}
	p.vertex(len(g.GetVertices())-1, "Result of", "")
	return p.out.String()
}

type graphPrinter struct {
	graph  *pb.JobGraph
	note   stepNote
	inputs [][]*pb.Edge // by the vertex that they lead to
	shown  map[int]bool
	out    strings.Builder
}

func (p *graphPrinter) vertex(index int, lead, indent string) {
	if p.shown[index] {
		fmt.Fprintf(&p.out, "%s vertex %d, shown above\n", lead, index)
		return
	}
	p.shown[index] = true
	v, inputs := p.graph.GetVertices()[index], p.inputs[index]
	fmt.Fprintf(&p.out, "%s vertex %d, parallelism %d\n", lead, index, v.GetParallelism())
	rail := indent + "   "
	if len(inputs) > 0 {
		rail = indent + "│  "
	}
	for i, op := range slices.Backward(v.GetOperators()) {
		p.out.WriteString(rail + p.operator(op) + p.note(index, i+1) + "\n")
	}
	p.out.WriteString(rail + p.source(v) + p.note(index, 0) + "\n")
	for i, edge := range inputs {
		branch, below := "├─ ", "│  "
		if i == len(inputs)-1 {
			branch, below = "└─ ", "   "
		}
		if edge.GetBlocking() {
			branch += "blocking "
		}
		p.vertex(int(edge.GetFrom()), indent+branch+edge.GetDistribution().String()+" from", indent+below)
	}
}

func (p *graphPrinter) source(v *pb.Vertex) string {
	switch {
	case v.GetScan() != nil:
		return "Scan(" + v.GetScan().GetTable().GetName() + ")"
	case v.GetValues() != nil:
		return "Values"
	}
	producers := xslices.Map(v.GetInput().GetEdges(), p.producer)
	return "Input(" + strings.Join(producers, ", ") + ")"
}

func (p *graphPrinter) producer(edge uint32) string {
	return fmt.Sprint("vertex ", p.graph.GetEdges()[edge].GetFrom())
}

func (p *graphPrinter) operator(op *pb.Operator) string {
	switch op := op.GetOp().(type) {
	case *pb.Operator_Aggregate:
		if op.Aggregate.GetBySorting() {
			return fmt.Sprintf("SortAggregate(%s)", op.Aggregate.GetPhase())
		}
		return fmt.Sprintf("Aggregate(%s)", op.Aggregate.GetPhase())
	case *pb.Operator_Join:
		method := "HashJoin"
		switch {
		case op.Join.GetBySorting():
			method = "SortMergeJoin"
		case len(op.Join.GetKeys()) > 0:
		case op.Join.GetCondition() != nil:
			method = "ThetaJoin"
		default:
			method = "LoopJoin"
		}
		return fmt.Sprintf("%s(%s, build %s)", method, op.Join.GetKind(), p.producer(op.Join.GetBuildEdge()))
	case *pb.Operator_Sort:
		if op.Sort.Limit != nil {
			return fmt.Sprintf("TopN(%d)", op.Sort.GetLimit())
		}
	case *pb.Operator_Expand:
		return fmt.Sprintf("Expand(%d projections)", len(op.Expand.GetProjections()))
	case *pb.Operator_Generate:
		return "Generate(" + op.Generate.GetFunction() + ")"
	case *pb.Operator_Sink:
		return fmt.Sprintf("Sink(%s, %s)", op.Sink.GetTable().GetName(), op.Sink.GetMode())
	case *pb.Operator_Window:
		functions := xslices.Map(op.Window.GetCalls(), (*pb.WindowCall).GetFunction)
		return "Window(" + strings.Join(functions, ", ") + ")"
	}
	// The others go by the name of their message.
	message := op.ProtoReflect()
	return string(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Message().Name())
}
