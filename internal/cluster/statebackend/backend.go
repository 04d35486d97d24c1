// Package statebackend is the tasks' state backend: it keeps the rows of an edge in files that every daemon can reach,
// so that they outlast the TaskManager that made them. docs/recovery.md has the layout and the format.
package statebackend

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/fs"
)

// resultEdge stands for the way from the last vertex to the client.
const resultEdge = -1

// Error is a failure of the backend's storage or of a file in it. It is not the fault of the query.
type Error struct{ cause error }

func (e *Error) Error() string { return "checkpoint storage: " + e.cause.Error() }

func (e *Error) Unwrap() error { return e.cause }

// storageError marks an error of a store. One that the store only passed on, from the task's own context, stays as it is.
func storageError(err error) error {
	if _, refused := errors.AsType[*fs.RefusedError](err); refused {
		return err // the job chose the directory
	}
	if _, marked := errors.AsType[*Error](err); err == nil || marked || errors.Is(err, context.Canceled) {
		return err
	}
	return &Error{err}
}

// Backend serves the tasks that one TaskManager has of one run.
type Backend struct {
	fsys *fs.System
	spec *pb.StateBackend
}

// Open does no I/O. Without a directory the backend keeps nothing itself, and rows wait in memory and in spill files.
func Open(fsys *fs.System, spec *pb.StateBackend) *Backend { return &Backend{fsys, spec} }

// Shared reports whether the backend has a directory. A nil backend has none.
func (b *Backend) Shared() bool { return b != nil && b.spec.Directory != "" }

// Stage returns the one vertex that the run consists of, or nil if it is pipelined.
func (b *Backend) Stage() *pb.Stage {
	if b == nil {
		return nil
	}
	return b.spec.Stage
}

// AttemptDirectory returns where, in a job's directory, the rows of a checkpoint are.
func AttemptDirectory(directory string, checkpoint uint64) string {
	return fs.Join(directory, "chk-"+strconv.FormatUint(checkpoint, 10))
}

func fileName(edge, producer int) string {
	if edge == resultEdge {
		return fmt.Sprintf("result-%d", producer)
	}
	return fmt.Sprintf("edge-%d-%d", edge, producer)
}

// lend returns a context under which a store waits without the task's CPU token, and charges it for its buffers.
func lend(ctx context.Context, task *operator.Task, charge func(bytes int64) error) context.Context {
	return fs.WithTask(ctx, fs.Task{Wait: task.CPU.Wait, Charge: charge})
}

func yielded(task *operator.Task, vertex int) []types.Type {
	steps := task.Schemas[vertex]
	return steps[len(steps)-1]
}
