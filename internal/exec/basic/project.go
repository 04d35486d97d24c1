package basic

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// NewProject returns an operator that computes expressions.
func NewProject(step *operator.Step, spec *pb.Project) (operator.Operator, error) {
	var columns []uint32
	for _, e := range spec.GetExprs() {
		if ref, ok := e.GetNode().(*pb.Expr_Column); ok {
			columns = append(columns, ref.Column)
		}
	}
	if len(columns) == len(spec.GetExprs()) {
		return &reorder{next: step.Next, columns: columns}, nil
	}
	exprs, err := expr.CompileAll(spec.GetExprs(), step.In, step.Env())
	return &project{next: step.Next, exprs: exprs}, err
}

type project struct {
	stateless
	next  operator.Output
	exprs *expr.List
}

func (p *project) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	out, err := p.exprs.Eval(b)
	if err != nil {
		return false, err
	}
	return p.next.Push(ctx, out)
}

// reorder is a projection of bare columns, which keeps the selection and copies nothing.
type reorder struct {
	stateless
	next    operator.Output
	columns []uint32
	out     vector.Batch
}

func (r *reorder) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	r.out.View(b, r.columns)
	return r.next.Push(ctx, &r.out)
}
