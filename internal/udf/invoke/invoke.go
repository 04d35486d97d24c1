// Package invoke is all that operators see of a loader: the way to call user functions.
package invoke

import (
	"context"

	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// Functions finds the user functions of one job. It is safe for concurrent use.
type Functions interface {
	// Function returns a function of one of the job's bundles. It starts nothing.
	Function(hash bundle.Hash, name string) (Function, error)
}

// Function calls one user function, by the methods of its kind. It is safe for concurrent use.
//
// Arguments have the types of the signature's parameters. Only the rows of args that count are passed, less those
// with a NULL for a parameter that is not nullable. Every out is the caller's, has the right type, is not also an
// input, and is Reset by the call. A call returns as soon as its context ends. Errors name the function.
//
// The state of an aggregate is a BYTES value that the caller keeps. NULL is the state of a group without rows.
type Function interface {
	// Signature returns the function's entry in the manifest.
	Signature() *bundle.Function
	// Scalar gives out args.Len rows, row for row. Those that were not passed are NULL.
	Scalar(ctx context.Context, args *vector.Batch, out *vector.Vector) error
	// Accumulate makes out the states after each row i of args is added to row groups[i] of states.
	// groups has args.Len elements. Every state crosses twice, so pass only those that the batch touches.
	Accumulate(ctx context.Context, states *vector.Vector, groups []int32, args *vector.Batch, out *vector.Vector) error
	// Merge is Accumulate for a batch whose one column holds states. It skips the NULL ones.
	Merge(ctx context.Context, states *vector.Vector, groups []int32, partials *vector.Batch, out *vector.Vector) error
	// Finish makes out the result of each state.
	Finish(ctx context.Context, states, out *vector.Vector) error
	// Table returns a cursor over the output for all rows of args, in batches of at most limit rows.
	// args must stay as it is until the first Next has returned.
	Table(args *vector.Batch, limit int) Cursor
}

// Cursor is the output of a table function. It is not safe for concurrent use.
type Cursor interface {
	// Next makes out the next rows, and returns for each the row of args that it came from, in ascending order.
	// The slice is valid until the next call, and is empty only at the end.
	Next(ctx context.Context, out *vector.Batch) (sources []int32, err error)
	// Close stops the function. It must be called, and may be called again.
	Close()
}
