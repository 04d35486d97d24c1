// Package statement takes one SQL statement from its text to its rows, for every protocol that a JobManager speaks.
package statement

import (
	"context"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// Runner plans and runs statements. It is safe for concurrent use.
type Runner struct {
	Engine     *sql.Engine
	Dispatcher *dispatcher.Dispatcher
	// Scope returns the bundles that one statement sees.
	Scope func() *sharing.Scope
}

// Result is a statement's result as batches, with no encoding in between. It must be closed.
type Result struct {
	sql.Outcome
	// Job is nil if the rows are the outcome's.
	Job    *dispatcher.Job
	detach func() bool
}

// Start begins a statement, and cancels its job if ctx ends. It fills in the request's Cluster and Bundles.
// An error is a *dispatcher.Error, or else one of sql.Engine.Prepare.
func (r Runner) Start(ctx context.Context, caller auth.Caller, request sql.Request) (*Result, error) {
	if err := r.Dispatcher.Accepting(); err != nil {
		return nil, err
	}
	watch, overview := telemetry.StartStopwatch(), r.Dispatcher.Overview()
	bundles := r.Scope()
	defer bundles.Close()
	request.Cluster, request.Bundles = sql.Cluster{TaskManagers: overview.TaskManagers, Cores: overview.Cores}, bundles
	outcome, err := r.Engine.Prepare(ctx, caller, request)
	if err != nil {
		return nil, err
	}
	if outcome.Graph == nil {
		return &Result{Outcome: outcome}, nil
	}
	watch.Lap("plan")
	job, err := r.Dispatcher.Submit(ctx, caller, Submission(request, outcome, bundles, watch))
	if err == nil {
		err = job.Claim()
	}
	if err != nil {
		return nil, err
	}
	if !outcome.HasSummary() {
		outcome.Columns = job.Columns
		return &Result{Outcome: outcome, Job: job, detach: context.AfterFunc(ctx, func() { job.Cancel() })}, nil
	}
	defer job.Close()
	report, err := Analyze(ctx, job, outcome)
	if err != nil {
		return nil, err
	}
	report.Config = outcome.Config
	return &Result{Outcome: report}, nil
}

// Next returns a batch that is valid until the next call, or nil at the end.
func (r *Result) Next(ctx context.Context) (batch *vector.Batch, err error) {
	if r.Job != nil {
		return r.Job.Next(ctx)
	}
	batch, r.Rows = r.Rows, nil
	return batch, nil
}

// Complete waits for a write to commit, which must not depend on whether anybody fetches its count. It closes r, and returns
// a result that holds the rows.
func (r *Result) Complete(ctx context.Context) (*Result, error) {
	defer r.Close()
	complete := &Result{Outcome: sql.Outcome{Columns: r.Columns, Config: r.Config, Rows: vector.NewBatch(types.OfFields(r.Columns))}}
	for {
		batch, err := r.Next(ctx)
		if batch == nil {
			return complete, err
		}
		complete.Rows.Append(batch)
	}
}

// Close cancels the job if it has not ended.
func (r *Result) Close() {
	if r.Job != nil {
		r.detach()
		r.Job.Close()
	}
}

// Submission returns the job of a planned statement.
func Submission(request sql.Request, planned sql.Outcome, bundles *sharing.Scope, watch telemetry.Stopwatch) dispatcher.Submission {
	return dispatcher.Submission{
		Digest: request.Digest(), Graph: planned.Graph, Config: planned.Config, Files: planned.Files, Bundles: bundles, Stopwatch: watch,
		Creates: planned.Creates, Transient: planned.HasSummary() && (planned.Creates == nil || planned.Creates.Temporary),
	}
}

// Analyze discards the rows of the job of an EXPLAIN ANALYZE or a CREATE TABLE AS, and returns the statement's result.
func Analyze(ctx context.Context, job *dispatcher.Job, planned sql.Outcome) (sql.Outcome, error) {
	for {
		if batch, err := job.Next(ctx); err != nil {
			return sql.Outcome{}, err
		} else if batch == nil {
			return planned.Summary(profileOf(job.Info(), job.TaskManagerPhases())), nil
		}
	}
}
