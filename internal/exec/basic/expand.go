package basic

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

type expand struct {
	stateless
	projections []operator.Operator
}

// NewExpand returns an operator that yields each row once through each projection.
func NewExpand(step *operator.Step, spec *pb.Expand) (operator.Operator, error) {
	e := &expand{}
	for _, projection := range spec.GetProjections() {
		op, err := NewProject(step, projection)
		if err != nil {
			return nil, err
		}
		e.projections = append(e.projections, op)
	}
	return e, nil
}

func (e *expand) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	for _, projection := range e.projections {
		if more, err := projection.Push(ctx, b); !more || err != nil {
			return false, err
		}
	}
	return true, nil
}
