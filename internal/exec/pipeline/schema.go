package pipeline

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/connector"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/exec/generate"
	"github.com/flottdb/flott/internal/exec/group"
	"github.com/flottdb/flott/internal/exec/join"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/exec/window"
	"github.com/flottdb/flott/internal/jobgraph"
)

// Schemas returns the column types that each step of each vertex of a valid graph yields. Step 0 is the source.
func Schemas(g *pb.JobGraph) ([][][]types.Type, error) {
	schemas := make([][][]types.Type, len(g.GetVertices()))
	for v, vertex := range g.GetVertices() {
		steps := make([][]types.Type, 1, 1+len(vertex.GetOperators()))
		steps[0] = sourceSchema(g, schemas, vertex)
		for i, op := range vertex.GetOperators() {
			out, err := operatorSchema(g, schemas, op, steps[i])
			if err != nil {
				return nil, err
			}
			steps = append(steps, out)
		}
		schemas[v] = steps
	}
	return schemas, nil
}

func edgeSchema(g *pb.JobGraph, schemas [][][]types.Type, edge uint32) []types.Type {
	steps := schemas[g.GetEdges()[edge].GetFrom()]
	return steps[len(steps)-1]
}

func sourceSchema(g *pb.JobGraph, schemas [][][]types.Type, vertex *pb.Vertex) []types.Type {
	if spec := vertex.GetScan(); spec != nil {
		columns := spec.GetTable().GetColumns()
		return xslices.Map(spec.GetColumns(), func(c uint32) types.Type { return jobgraph.Type(columns[c].GetType()) })
	}
	if spec := vertex.GetValues(); spec != nil {
		return jobgraph.Types(spec.GetTypes())
	}
	edges := vertex.GetInput().GetEdges()
	out := edgeSchema(g, schemas, edges[0])
	for _, edge := range edges[1:] {
		out = widest(out, edgeSchema(g, schemas, edge))
	}
	return out
}

// widest returns types that hold the rows of a and of b, whose columns differ at most in precision.
func widest(a, b []types.Type) []types.Type {
	out := slices.Clone(a)
	for c, t := range b {
		if t.Kind.IsText() && !t.Equal(out[c]) {
			out[c] = types.Of(t.Kind)
		} else if !t.Kind.IsText() && t.Precision > out[c].Precision {
			out[c] = t
		}
	}
	return out
}

func projectSchema(spec *pb.Project) []types.Type {
	return xslices.Map(spec.GetExprs(), func(e *pb.Expr) types.Type { return jobgraph.Type(e.GetType()) })
}

func operatorSchema(g *pb.JobGraph, schemas [][][]types.Type, spec *pb.Operator, in []types.Type) ([]types.Type, error) {
	switch op := spec.GetOp().(type) {
	case *pb.Operator_Project:
		return projectSchema(op.Project), nil
	case *pb.Operator_Expand:
		out := projectSchema(op.Expand.GetProjections()[0])
		for _, projection := range op.Expand.GetProjections()[1:] {
			out = widest(out, projectSchema(projection))
		}
		return out, nil
	case *pb.Operator_Sink:
		return connector.ReportTypes, nil
	case *pb.Operator_Window:
		return window.Schema(op.Window, in, user.Declared(g))
	case *pb.Operator_Aggregate:
		return group.Schema(op.Aggregate, in, user.Declared(g))
	case *pb.Operator_Generate:
		return generate.Schema(op.Generate, in, user.Declared(g))
	case *pb.Operator_Join:
		columns := join.Columns(op.Join.GetKind(), in, edgeSchema(g, schemas, op.Join.GetBuildEdge()))
		return operator.Pick(columns, op.Join.GetOutput()), nil
	default:
		return in, nil
	}
}
