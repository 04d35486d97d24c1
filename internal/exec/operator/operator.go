// Package operator is the contract between the steps of a task's pipeline, and between a task and its TaskManager.
// The steps are in its subpackages, and package pipeline joins them.
package operator

import (
	"context"

	"github.com/flottdb/flott/internal/data/vector"
)

// Operator is one step of a pipeline. It is made with the step that follows it, to which it pushes its output.
// One goroutine calls all its methods.
type Operator interface {
	// Push hands the operator a batch of at least one row, perhaps with a selection. The batch is the caller's
	// again when Push returns, so an operator that keeps rows copies them, and none changes it.
	// It reports false once it wants no more input.
	Push(ctx context.Context, b *vector.Batch) (more bool, err error)
	// Finish says that the input has ended, whether or not the operator had had enough.
	// The operator pushes what it still holds. The pipeline then finishes the next step.
	Finish(ctx context.Context) error
	// Close frees the operator's memory and files. It is called once, however the task ends.
	Close()
}

// Opener is an Operator with work to do before the source starts, such as building a join's table.
// Every task of a vertex opens its operators in the same order.
type Opener interface {
	// Open reports false if no input can matter.
	Open(ctx context.Context) (more bool, err error)
}

// Output is the rest of the pipeline, as a step sees it. Its Push skips empty batches, notices cancellation, keeps the
// statistics and lets other jobs have the CPU. A step that works long between pushes calls Task.CPU.Yield itself.
type Output interface {
	Push(ctx context.Context, b *vector.Batch) (more bool, err error)
}

// Source is the start of a pipeline.
type Source interface {
	// Run pushes batches until there are none or out has had enough.
	Run(ctx context.Context, out Output) error
	// Close frees the source's memory and files. It is called once, however the task ends.
	Close()
}

// Drain pushes the batches that next yields, until there are none or out has had enough.
func Drain(ctx context.Context, next func(context.Context) (*vector.Batch, error), out Output) error {
	for {
		b, err := next(ctx)
		if b == nil || err != nil {
			return err
		}
		if more, err := out.Push(ctx, b); !more || err != nil {
			return err
		}
	}
}
