package session

import (
	"context"
	"time"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/sql"
)

// Result is a statement's result as batches, with no encoding in between. Once open, it must be closed.
// Only Cancel and Info are safe for concurrent use.
type Result struct {
	sql.Outcome
	// Job is nil if the statement needed none.
	Job *dispatcher.Job

	// repeat says that an earlier request submitted the job, and streaming that the rows come from it and not from the outcome.
	repeat, streaming bool
	detach            func() bool
}

func repeatOf(job *dispatcher.Job) *Result {
	return &Result{Outcome: sql.Outcome{Columns: job.Columns, Config: job.Config}, Job: job, repeat: true}
}

// Detachable reports whether the result is its job's rows. It may then stay unopened, for later requests to fetch by the job's id.
func (r *Result) Detachable() bool {
	return r.Job != nil && !r.HasSummary() && (!r.repeat || !r.Job.Writes())
}

// Open makes the caller the result's reader. It waits for the job of an EXPLAIN ANALYZE, a CREATE TABLE AS or a repeated write.
func (r *Result) Open(ctx context.Context) (err error) {
	if r.Job == nil {
		return nil
	} else if r.repeat && r.Job.Writes() {
		r.Rows, err = r.Job.Written(ctx)
		return err
	} else if err := r.Job.Claim(); err != nil {
		return err
	}
	if r.streaming = true; !r.HasSummary() {
		return nil
	} else if err := r.Discard(ctx); err != nil {
		return err
	}
	summary := r.Summary(profileOf(r.Job))
	r.Columns, r.Rows, r.Session, r.streaming = summary.Columns, summary.Rows, summary.Session, false
	return nil
}

// Streaming reports whether the rows are still to come from the job.
func (r *Result) Streaming() bool { return r.streaming }

// Ready reports whether Next would return at once.
func (r *Result) Ready() bool { return !r.streaming || r.Job.Ready() }

// Next returns a batch that is valid until the next call, or nil at the end.
func (r *Result) Next(ctx context.Context) (batch *vector.Batch, err error) {
	if r.streaming {
		return r.Job.Next(ctx)
	}
	if batch, r.Rows = r.Rows, nil; batch == nil || batch.Len == 0 {
		return nil, nil
	}
	return batch, nil
}

// Discard waits for the end of the rows, and closes the result.
func (r *Result) Discard(ctx context.Context) error { return r.each(ctx, func(*vector.Batch) {}) }

// Collect waits for the end of the rows, and then holds them all. A write's commit must not depend on whether anybody fetches its count.
func (r *Result) Collect(ctx context.Context) error {
	rows := vector.NewBatch(types.OfFields(r.Columns))
	err := r.each(ctx, rows.Append)
	r.Rows, r.streaming = rows, false
	return err
}

func (r *Result) each(ctx context.Context, visit func(*vector.Batch)) error {
	defer r.Close()
	for {
		batch, err := r.Next(ctx)
		if batch == nil {
			return err
		}
		visit(batch)
	}
}

// Zone returns the time zone in which to show the result's instants.
func (r *Result) Zone() *time.Location { return config.LocalTimeZone.Get(r.Config) }

// Info returns the figures of the job, which are zero if there is none.
func (r *Result) Info() dispatcher.JobInfo {
	if r.Job == nil {
		return dispatcher.JobInfo{}
	}
	return r.Job.Info()
}

// Cancel stops the job, and reports false if there is none to stop.
func (r *Result) Cancel() bool { return r.Job != nil && r.Job.Cancel() }

// CancelWith cancels the job if ctx ends before the result is closed.
func (r *Result) CancelWith(ctx context.Context) {
	if r.streaming {
		r.detach = context.AfterFunc(ctx, func() { r.Cancel() })
	}
}

// Close ends the job, if it is still running, as one whose client has left.
func (r *Result) Close() {
	if r.detach != nil {
		r.detach()
	}
	if r.streaming {
		r.Job.Close()
	}
}
