package dispatcher

import (
	"context"
	"errors"
	"strings"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/checkpoint"
	"github.com/flottdb/flott/internal/cluster/results"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/data/types"
)

// patience is how long a client waits for the stores to take the end of a job that could not be resumed anyway,
// and how long Close waits for them.
const patience = time.Second

// conclude ends a supervised job that runs no task any more. Its outcome is stored before its plan is removed, and the
// plan before its checkpoints, so after a crash between any two the next JobManager does not run it again.
func (d *Dispatcher) conclude(j *Job, p *plan) {
	var result *pb.JobResult
	var suspended bool
	d.locked(func() {
		p.sealed, result, suspended = true, j.outcome(time.Now()), j.err == errShutdown && (p.resumable() || p.inDoubt())
	})
	switch {
	case suspended:
	case p.resumable():
		if suspended = !d.record(j, p, result); !suspended {
			d.cleanUp(j, p)
		}
	default:
		d.cleanUp(j, p)
		recorded := make(chan struct{})
		d.supervisors.Go(func() {
			defer close(recorded)
			d.record(j, p, result)
		})
		select {
		case <-recorded:
		case <-time.After(patience):
		}
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	if suspended {
		// The stored plan still needs its bundles. Whatever else went wrong here, the next JobManager has the last word.
		p.bundles.Bundles = nil
		if j.err != nil {
			j.err, j.state = errSuspended, StateSuspended
		}
	}
	if j.err != nil {
		j.result.Abort(j.err)
	} else if j.written != nil {
		p.tail = encodeCount(j.written.Rows)
	}
	d.release(j)
}

// resumable reports whether another JobManager would go on with the job.
func (p *plan) resumable() bool {
	return p.stored.Recovery != pb.ExecutionPlan_NONE && p.stores.Plans.Durable()
}

// inDoubt reports whether another JobManager would have to ask the table what became of the job.
func (p *plan) inDoubt() bool {
	return p.writing != nil && p.writing.begun && p.stores.Plans.Durable()
}

// record stores a job's outcome, and reports whether its plan is gone.
func (d *Dispatcher) record(j *Job, p *plan, result *pb.JobResult) bool {
	var err error
	if p.stores.Results.Durable() || p.stores.Plans.Durable() {
		err = d.leading()
	}
	if err == nil {
		err = p.stores.Results.Put(d.ctx, result)
	}
	if errors.Is(err, store.ErrFenced) || errors.Is(err, context.Canceled) {
		return false
	}
	if errors.Is(err, store.ErrNotEvicted) {
		d.log.Warn("the job result store keeps growing", zap.Error(err))
		err = nil
	}
	// Left in place, the plan would run again.
	d.warnIf(err, j, "cannot store a job's outcome")
	err = p.stores.Plans.Remove(d.ctx, j.ID)
	d.warnIf(err, j, "cannot remove a job's plan")
	return err == nil
}

// cleanUp removes the files of a job that has ended. What it cannot remove is an orphan for a later start.
func (d *Dispatcher) cleanUp(j *Job, p *plan) {
	if p.writing != nil {
		d.warnIf(p.writing.transaction.Discard(d.ctx), j, "cannot remove a job's staged files")
	}
	if p.stored.Directory != "" {
		d.warnIf(d.removeCheckpoints(p), j, "cannot remove a job's checkpoints")
	}
}

func (d *Dispatcher) removeCheckpoints(p *plan) (err error) {
	if p.coordinator != nil {
		if err = p.coordinator.Dispose(d.ctx); errors.Is(err, store.ErrUnreadable) {
			return err
		}
	}
	// No fence guards the directory, and the next leader may be running a job with the same id in it.
	if d.leading() != nil {
		return errors.Join(err, store.ErrFenced)
	}
	return errors.Join(err, checkpoint.RemoveDirectory(d.ctx, d.files.Unconfined(), p.stored.Directory))
}

var causes = map[Kind]pb.JobResult_Cause{KindCaller: pb.JobResult_CALLER, KindUnavailable: pb.JobResult_UNAVAILABLE, KindTimeout: pb.JobResult_TIMEOUT}

// outcome describes a job that nothing can change any more.
func (j *Job) outcome(ended time.Time) *pb.JobResult {
	result := &pb.JobResult{
		JobId: j.ID, Name: j.name, Outcome: pb.JobResult_FINISHED, SubmittedUnixNanos: j.submitted.UnixNano(), EndedUnixNanos: ended.UnixNano(), Write: j.written,
		Owner: j.Owner, Digest: j.digest,
	}
	if j.err != nil {
		result.Outcome, result.Cause, result.Message = pb.JobResult_FAILED, causes[j.err.Kind], strings.ToValidUTF8(j.err.Message, "\uFFFD")
		if j.err.Kind == KindCanceled {
			result.Outcome = pb.JobResult_CANCELED
		}
		if j.err == ErrClientLeft {
			result.Cause = pb.JobResult_CLIENT_LEFT
		}
	}
	return result
}

// recall makes a job that has ended from its stored outcome. A query's rows are not among that.
func (d *Dispatcher) recall(result *pb.JobResult) *Job {
	j := &Job{
		ID: result.JobId, Owner: result.Owner, Config: d.cfg, dispatcher: d, name: result.Name, digest: result.Digest, state: StateFinished, written: result.Write,
		submitted: time.Unix(0, result.SubmittedUnixNanos), ended: time.Unix(0, result.EndedUnixNanos),
	}
	j.modified, j.watch.Mark = j.ended, j.ended
	if j.written != nil {
		j.Columns = []types.Field{{Name: j.written.Column, Type: countTypes[0]}}
	}
	j.result = results.NewBuffer(countTypes, 0, nil)
	switch {
	case result.Cause == pb.JobResult_CLIENT_LEFT:
		j.state, j.err = StateCanceled, ErrClientLeft
	case result.Outcome == pb.JobResult_CANCELED:
		j.state, j.err = StateCanceled, &Error{KindCanceled, result.Message}
	case result.Outcome != pb.JobResult_FINISHED:
		j.state, j.err = StateFailed, &Error{KindInternal, result.Message}
		for kind, cause := range causes {
			if cause == result.Cause {
				j.err.Kind = kind
			}
		}
	case j.written != nil:
		j.result.Complete(encodeCount(j.written.Rows))
	default:
		j.result.Abort(errorf(KindGone, "job %s has finished, and its rows are no longer kept; a new id runs it again", j.ID))
	}
	if j.err != nil {
		j.result.Abort(j.err)
	}
	return j
}
