package sql

import (
	"context"
	"fmt"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/cardinality"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
)

func (e *Engine) explain(ctx context.Context, s *syntax.Explain, request Request) (Outcome, error) {
	if s.Analyze {
		return Outcome{}, binder.Unsupported(s, "EXPLAIN ANALYZE")
	}
	p, g, err := e.compile(ctx, s.Query, request)
	if err != nil {
		return Outcome{}, err
	}
	var estimator cardinality.Estimator
	tree := p.Format(func(n plan.Node) string { return fmt.Sprintf("  (rows: %.0f)", estimator.Rows(n)) })
	return textResult("== Logical Plan ==\n" + tree + "\n== Job Graph ==\n" + formatGraph(g)), nil
}

// formatGraph shows each vertex on a line, with its edges where it reads them.
func formatGraph(g *pb.JobGraph) string {
	var out strings.Builder
	for i, v := range g.GetVertices() {
		steps := []string{formatSource(g, v)}
		for _, op := range v.GetOperators() {
			steps = append(steps, formatOperator(g, op))
		}
		fmt.Fprintf(&out, "vertex %d, parallelism %d: %s\n", i, v.GetParallelism(), strings.Join(steps, " > "))
	}
	return out.String()
}

func formatSource(g *pb.JobGraph, v *pb.Vertex) string {
	switch {
	case v.GetScan() != nil:
		return "Scan(" + v.GetScan().GetTable().GetName() + ")"
	case v.GetValues() != nil:
		return "Values"
	}
	var edges []string
	for _, edge := range v.GetInput().GetEdges() {
		edges = append(edges, formatEdge(g.GetEdges()[edge]))
	}
	return "Input(" + strings.Join(edges, ", ") + ")"
}

func formatEdge(edge *pb.Edge) string {
	return fmt.Sprintf("%s from vertex %d", edge.GetDistribution(), edge.GetFrom())
}

func formatOperator(g *pb.JobGraph, op *pb.Operator) string {
	switch op := op.GetOp().(type) {
	case *pb.Operator_Aggregate:
		return fmt.Sprintf("Aggregate(%s)", op.Aggregate.GetPhase())
	case *pb.Operator_Join:
		method := "HashJoin"
		if len(op.Join.GetKeys()) == 0 {
			method = "LoopJoin"
		}
		return fmt.Sprintf("%s(%s, %s)", method, op.Join.GetKind(), formatEdge(g.GetEdges()[op.Join.GetBuildEdge()]))
	case *pb.Operator_Sort:
		if op.Sort.Limit != nil {
			return fmt.Sprintf("TopN(%d)", op.Sort.GetLimit())
		}
	}
	// The others go by the name of their message.
	message := op.ProtoReflect()
	return string(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Message().Name())
}
