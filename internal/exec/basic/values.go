package basic

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/jobgraph"
)

type values struct {
	stateless
	step *operator.Step
	rows []*pb.Values_Row
}

// NewValues returns a source of this task's share of the rows, which is one of so many equal stretches.
func NewValues(step *operator.Step, spec *pb.Values, tasks int) operator.Source {
	rows := spec.GetRows()
	bound := func(task int) int { return (len(rows)*task + tasks - 1) / tasks }
	return &values{step: step, rows: rows[bound(step.Index):bound(step.Index+1)]}
}

func (v *values) Run(ctx context.Context, out operator.Output) error {
	b := v.step.Arena.NewBatch(v.step.Out)
	for rows := v.rows; len(rows) > 0; rows = rows[b.Len:] {
		b.Reset()
		b.Len = min(len(rows), v.step.BatchSize)
		for c, col := range b.Cols {
			for _, row := range rows[:b.Len] {
				if err := v.appendValue(col, row.GetValues()[c]); err != nil {
					return err
				}
			}
		}
		if more, err := out.Push(ctx, b); !more || err != nil {
			return err
		}
	}
	return nil
}

func (v *values) appendValue(col *vector.Vector, e *pb.Expr) error {
	if value, ok := jobgraph.LiteralValue(e); ok && !col.Type.Kind.IsNested() {
		col.Resize(col.Len() + 1)
		col.Set(col.Len()-1, value)
		return nil
	}
	var arena vector.Arena
	defer arena.Release()
	env := v.step.Env()
	env.Arena = &arena
	evaluator, err := expr.Compile(e, nil, env)
	if err != nil {
		return err
	}
	result, err := evaluator.Eval(&vector.Batch{Len: 1})
	if err == nil {
		col.Append(result, nil)
	}
	return err
}
