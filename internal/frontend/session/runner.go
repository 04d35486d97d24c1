package session

import (
	"cmp"
	"context"
	"errors"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// Runner plans statements and submits their jobs. It keeps no state, and is safe for concurrent use.
type Runner struct {
	Engine     *sql.Engine
	Dispatcher *dispatcher.Dispatcher
	// Scope returns the bundles that one statement sees.
	Scope func() *sharing.Scope
	Log   *zap.Logger
}

// Request is one statement. The runner fills in its Cluster and Bundles.
type Request struct {
	sql.Request
	// JobID, if set, names the statement's job. A job with that id is not run again.
	JobID string
	// Uploads, if set, replaces the runner's scope. UploadError says what is wrong with it, which a repeat does not mind.
	Uploads     *sharing.Scope
	UploadError error
	// Stopwatch, if it was started, has the phases that the request has been through.
	Stopwatch telemetry.Stopwatch
}

// Submit carries out a statement that needs no job, and submits the job of any other. ctx bounds only the call.
func (r Runner) Submit(ctx context.Context, caller auth.Caller, request Request) (_ *Result, err error) {
	s := dispatcher.Submission{Digest: request.Digest(), Bundles: request.Uploads, Stopwatch: request.Stopwatch}
	if s.Stopwatch.Began.IsZero() {
		s.Stopwatch = telemetry.StartStopwatch()
	}
	// A statement that has run may no longer plan, and has used up its uploads.
	if request.JobID != "" {
		var earlier *dispatcher.Job
		if s.ID, earlier, err = r.Earlier(ctx, caller, request.JobID, s.Digest); err != nil {
			return nil, err
		} else if earlier != nil {
			return repeatOf(earlier), nil
		}
	}
	if err := cmp.Or(r.Dispatcher.Accepting(), request.UploadError); err != nil {
		return nil, err
	}
	if s.Bundles == nil {
		s.Bundles = r.Scope()
		defer s.Bundles.Close()
	}
	overview := r.Dispatcher.Overview()
	request.Cluster, request.Bundles = sql.Cluster{TaskManagers: overview.TaskManagers, Cores: overview.Cores}, s.Bundles
	planned, err := r.Engine.Prepare(ctx, caller, request.Request)
	if err != nil {
		return nil, r.logged(err)
	} else if planned.Graph == nil {
		return &Result{Outcome: planned}, nil
	}
	s.Stopwatch.Lap("plan")
	s.Graph, s.Config, s.Files, s.System, s.Creates = planned.Graph, planned.Config, planned.Files, planned.System, planned.Creates
	s.Transient = planned.HasSummary() && (planned.Creates == nil || planned.Creates.Temporary)
	job, err := r.Dispatcher.Submit(ctx, caller, s)
	if errors.Is(err, dispatcher.ErrDuplicate) {
		return repeatOf(job), nil
	} else if err != nil {
		return nil, err
	}
	// A result may be kept for long, and need not keep its statement's catalog.
	planned.Columns, planned.System = job.Columns, nil
	return &Result{Outcome: planned, Job: job}, nil
}

// Find checks an id that a caller gave, and returns the job that has it, if any does.
func (r Runner) Find(ctx context.Context, caller auth.Caller, given string) (id string, job *dispatcher.Job, err error) {
	if id, err = dispatcher.ParseID(given); err == nil {
		job, err = r.Dispatcher.Find(ctx, caller, id)
	}
	return id, job, err
}

// Earlier is Find for a submission. It refuses the id of a job that was asked to do something else.
func (r Runner) Earlier(ctx context.Context, caller auth.Caller, given string, digest []byte) (id string, job *dispatcher.Job, err error) {
	if id, job, err = r.Find(ctx, caller, given); job != nil {
		err = job.CheckRepeat(digest)
	}
	return id, job, err
}

// Signature tells what a statement takes and yields, and runs nothing.
func (r Runner) Signature(ctx context.Context, caller auth.Caller, state *sql.SessionState, text string) (sql.Signature, error) {
	bundles := r.Scope()
	defer bundles.Close()
	signature, err := r.Engine.Signature(ctx, caller, sql.Request{SQL: text, Session: state, Bundles: bundles})
	return signature, r.logged(err)
}

// Browse lends visit the catalog as a session sees it.
func (r Runner) Browse(ctx context.Context, caller auth.Caller, state *sql.SessionState, visit func(sql.Browser)) error {
	bundles := r.Scope()
	defer bundles.Close()
	browser, err := r.Engine.Browse(ctx, caller, sql.Request{Session: state, Bundles: bundles})
	if err == nil {
		visit(browser)
	}
	return cmp.Or(err, ctx.Err())
}

func (r Runner) logged(err error) error {
	if err != nil && KindOf(err) == lifecycle.KindInternal {
		r.Log.Error("a statement failed", zap.Error(err))
	}
	return err
}

// KindOf classifies an error of this package. One that it does not know is the caller's mistake, as the planner's are.
// A protocol tells auth.ErrForbidden from the other mistakes.
func KindOf(err error) lifecycle.Kind {
	if failure, ok := errors.AsType[*lifecycle.Error](err); ok {
		return failure.Kind
	} else if errors.Is(err, sql.ErrInternal) || errors.Is(err, catalog.ErrStore) {
		return lifecycle.KindInternal
	}
	return lifecycle.KindCaller
}
