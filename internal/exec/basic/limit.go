package basic

import (
	"context"
	"math"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

type limit struct {
	stateless
	next           operator.Output
	toSkip, toPass uint64
	out            vector.Batch
}

// NewLimit returns an operator that skips some rows and stops after some more.
func NewLimit(step *operator.Step, spec *pb.Limit) operator.Operator {
	l := &limit{next: step.Next, toSkip: spec.GetOffset(), toPass: math.MaxUint64}
	if spec.Count != nil {
		l.toPass = spec.GetCount()
	}
	return l
}

func (l *limit) Open(context.Context) (bool, error) { return l.toPass > 0, nil }

func (l *limit) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	rows := uint64(b.Rows())
	skipped := min(l.toSkip, rows)
	passed := min(l.toPass, rows-skipped)
	l.toSkip, l.toPass = l.toSkip-skipped, l.toPass-passed
	l.out = *b
	if passed < rows {
		l.out.Sel = b.Selected()[skipped : skipped+passed]
	}
	more, err := l.next.Push(ctx, &l.out)
	return more && l.toPass > 0, err
}
