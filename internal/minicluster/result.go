package minicluster

import (
	"context"

	"github.com/flottdb/flott/internal/jobmanager/dispatcher"
	"github.com/flottdb/flott/internal/jobmanager/rest"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/telemetry"
	"github.com/flottdb/flott/internal/vector"
)

// Result is a statement's result as batches, with no encoding in between. It must be closed.
type Result struct {
	sql.Outcome
	job    *dispatcher.Job // nil if the rows are the outcome's
	detach func() bool
}

// Execute starts a statement, whose job is cancelled if ctx ends. It fills in the request's Cluster and Bundles.
func (c *Cluster) Execute(ctx context.Context, request sql.Request) (*Result, error) {
	watch, overview := telemetry.StartStopwatch(), c.manager.Dispatcher.Overview()
	request.Cluster = sql.Cluster{TaskManagers: overview.TaskManagers, Cores: overview.Cores}
	bundles := c.manager.Bundles.LocalScope()
	defer bundles.Close()
	request.Bundles = bundles
	outcome, err := c.manager.Engine.Prepare(ctx, request)
	if err != nil {
		return nil, err
	}
	if outcome.Graph == nil {
		return &Result{Outcome: outcome}, nil
	}
	watch.Lap("plan")
	job, err := c.manager.Dispatcher.Submit(ctx, rest.Submission(outcome, bundles, watch))
	if err != nil {
		return nil, err
	}
	if outcome.Report == nil {
		outcome.Columns = job.Columns
		return &Result{Outcome: outcome, job: job, detach: context.AfterFunc(ctx, func() { job.Cancel() })}, nil
	}
	defer job.Close()
	report, err := rest.Analyze(ctx, job, outcome)
	if err != nil {
		return nil, err
	}
	report.Config = outcome.Config
	return &Result{Outcome: report}, nil
}

// Next returns a batch that is valid until the next call, or nil at the end.
func (r *Result) Next(ctx context.Context) (batch *vector.Batch, err error) {
	if r.job != nil {
		return r.job.Next(ctx)
	}
	batch, r.Rows = r.Rows, nil
	return batch, nil
}

// Close cancels the job if it has not ended.
func (r *Result) Close() {
	if r.job != nil {
		r.detach()
		r.job.Close()
	}
}
