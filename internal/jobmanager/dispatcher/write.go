package dispatcher

import (
	"context"
	"errors"
	"syscall"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/catalog"
	"github.com/flottdb/flott/internal/format/write"
	"github.com/flottdb/flott/internal/graph"
	"github.com/flottdb/flott/internal/jobmanager/results"
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// writing is the state of a job that ends in a sink. Such a job outlives its tasks: a goroutine of its own collects
// their reports, commits or discards their files, and only then ends the job and tells the client.
type writing struct {
	transaction *write.Transaction
	around      func(commit func() (int64, error)) error
	// reports takes the tasks' rows, and is complete once no task is left.
	reports *results.Buffer
	// committing is set, under the dispatcher's lock, when it is too late to stop the job.
	committing bool
}

func (j *Job) prepareWrite(ctx context.Context, s Submission) *Error {
	sink := graph.Sink(s.Graph)
	if sink == nil {
		return nil
	}
	transaction, err := write.Begin(ctx, s.Graph, sink, j.ID)
	if err != nil {
		return &Error{KindCaller, err.Error()}
	}
	j.plan.writing = &writing{transaction: transaction, around: s.Commit, reports: results.NewBuffer(write.ReportTypes, j.plan.resultCredit, j.credit)}
	return nil
}

// inbox returns where the rows of an active job's last vertex go.
func (j *Job) inbox() *results.Buffer {
	if w := j.plan.writing; w != nil {
		return w.reports
	}
	return j.result
}

// committing reports whether the job's outcome now rests with its table's storage alone.
func (j *Job) committing() bool {
	return j.plan != nil && j.plan.writing != nil && j.plan.writing.committing
}

// tasksEnded is called when no TaskManager runs a task of the job any more.
func (d *Dispatcher) tasksEnded(j *Job) {
	if j.plan.writing == nil {
		d.release(j)
		return
	}
	j.plan.writing.reports.Complete(j.plan.tail)
	j.plan.tail = nil
}

func (d *Dispatcher) conclude(j *Job, w *writing) {
	d.collect(j, w)
	d.mu.Lock()
	w.committing = j.err == nil
	d.mu.Unlock()

	var rows int64
	var err error
	commit := func() (_ int64, err error) {
		rows, err = w.transaction.Commit(d.ctx)
		return rows, err
	}
	if w.committing && w.around != nil {
		err = w.around(commit)
	} else if w.committing {
		_, err = commit()
	}
	if err := w.transaction.Discard(d.ctx); err != nil {
		d.log.Warn("cannot remove a job's staged files", zap.String("job", j.ID), zap.Error(err))
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	j.plan.writing = nil
	if err != nil {
		d.fail(j, commitError(err))
	}
	if j.err != nil {
		j.result.Abort(j.err)
	} else {
		j.plan.tail = encodeCount(rows)
	}
	d.release(j)
}

// collect returns once no task is left, whatever becomes of the job.
func (d *Dispatcher) collect(j *Job, w *writing) {
	defer w.reports.CloseStream()
	for {
		switch reports, err := w.reports.Next(context.Background()); {
		case err != nil:
			d.mu.Lock()
			d.stop(j, errorf(KindInternal, "cannot decode the list of files written: %v", err))
			d.mu.Unlock()
		case reports == nil:
			return
		default:
			w.transaction.Add(reports)
		}
	}
}

func commitError(err error) *Error {
	switch {
	case errors.Is(err, context.Canceled):
		return errShutdown
	case errors.Is(err, catalog.ErrStore), errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EIO):
		return &Error{KindInternal, err.Error()}
	default:
		return &Error{KindCaller, err.Error()}
	}
}

func encodeCount(rows int64) []byte {
	count := &vector.Batch{Cols: []*vector.Vector{vector.FromValues(types.Of(types.BigInt), types.Value{Int: rows})}, Len: 1}
	defer count.Release()
	encoded := count.Encode(nil)
	tail := memory.Alloc[byte](len(encoded))
	copy(tail, encoded)
	return tail
}
