// Package basic holds the steps that keep no rows: filter, project, limit, constant rows and the reading of edges.
package basic

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// stateless completes a step that has nothing to flush or free.
type stateless struct{}

func (stateless) Finish(context.Context) error { return nil }
func (stateless) Close()                       {}

type filter struct {
	stateless
	next      operator.Output
	condition *expr.Filter
	out       vector.Batch
}

// NewFilter returns an operator that narrows each batch's selection.
func NewFilter(step *operator.Step, spec *pb.Filter) (operator.Operator, error) {
	condition, err := expr.CompileFilter(spec.GetCondition(), step.In, step.Env())
	return &filter{next: step.Next, condition: condition}, err
}

func (f *filter) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	sel, err := f.condition.Select(b)
	if err != nil {
		return false, err
	}
	if len(sel) == b.Len {
		sel = nil
	}
	f.out = vector.Batch{Cols: b.Cols, Len: b.Len, Sel: sel}
	return f.next.Push(ctx, &f.out)
}
