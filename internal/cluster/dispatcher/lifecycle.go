package dispatcher

import (
	"errors"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/results"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/data/memory"
)

// schedule does what the scheduler asks for an event that began at a time. If that was the loss of a TaskManager, loss describes it.
func (d *Dispatcher) schedule(began time.Time, actions []scheduler.Action, loss *Error) {
	for _, a := range actions {
		j := d.active[a.Job]
		switch a.Verb {
		case scheduler.Deploy:
			d.deploy(j, began, a.Workers, a.Extra)
		case scheduler.Fail:
			if errors.Is(a.Reason, scheduler.ErrWorkerLost) {
				d.fail(j, loss)
			} else {
				d.fail(j, d.queueError(a.Reason))
			}
		case scheduler.Halt:
			for _, id := range a.Workers {
				d.registry.members[id].send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Halt{Halt: &pb.Halt{Run: uint64(j.run)}}})
			}
		case scheduler.Release:
			d.tasksEnded(j)
		}
	}
}

// stop ends an active job early.
func (d *Dispatcher) stop(j *Job, cause *Error) {
	d.fail(j, cause)
	d.schedule(time.Now(), d.scheduler.Stop(j.run), nil)
}

// abandon gives up a result that nobody will read, whether or not its job has ended.
func (d *Dispatcher) abandon(j *Job, cause *Error) {
	if j.plan != nil {
		d.stop(j, cause)
		return
	}
	if !j.Writes() {
		j.result.Abort(cause)
	}
	d.retire(j)
}

// fail keeps the first cause, since later ones follow from it, and tells the reader.
func (d *Dispatcher) fail(j *Job, cause *Error) {
	if j.err != nil || j.plan.sealed {
		return
	}
	if cause = d.absorb(j, cause); cause == nil {
		return
	}
	j.err, j.state, j.modified = cause, StateFailing, time.Now()
	if cause.Kind == KindCanceled {
		j.state = StateCancelling
	}
	if cause.Kind == KindInternal || cause.Kind == KindUnavailable {
		d.log.Warn("job failed", zap.String("job", j.ID), zap.Error(cause))
	}
	// The client of a write hears of its failure once its files are gone.
	if w := j.plan.writing; w != nil {
		if w.stopWaiting != nil {
			w.stopWaiting()
		}
		return
	}
	if cause == errShutdown && j.plan.resumable() {
		cause = errSuspended
	}
	j.result.Abort(cause)
}

// take passes on a batch of the last vertex, unless its attempt is lost.
func (j *Job) take(task int, rows []byte) {
	switch a := j.plan.attempt; {
	case a != nil && (a.lost != nil || a.over):
		memory.Free(rows)
	case a != nil && a.reports != nil:
		a.reports.Add(task, rows)
	default:
		j.result.Add(task, rows)
	}
}

// tasksEnded is called when no TaskManager runs a task of the job any more.
func (d *Dispatcher) tasksEnded(j *Job) {
	p, a := j.plan, j.plan.attempt
	if a == nil {
		d.release(j)
		return
	}
	j.take(results.NoTask, p.tail)
	if p.tail, a.over = nil, true; a.reports != nil {
		a.reports.Complete(nil)
	}
	if j.recovery != pb.ExecutionPlan_NONE {
		j.enter("checkpoint")
	} else if p.writing == nil {
		j.enter("store")
	}
	close(a.ended)
}

// enter ends the phase that the job is in.
func (j *Job) enter(phase string) {
	j.watch.Lap(j.plan.phase)
	j.plan.phase = phase
}

// stopped takes a TaskManager's last word on a job.
func (d *Dispatcher) stopped(from *taskManager, report *pb.RunStopped, tail []byte) {
	j := d.active[scheduler.JobID(report.Run)]
	if j == nil {
		memory.Free(tail)
		return
	}
	for i, stats := range report.Vertices[:min(len(report.Vertices), len(j.vertices))] {
		j.vertices[i].stats.Add(stats.Steps)
	}
	j.hostPhases = append(j.hostPhases, hostPhases{from.info.Id, report.Phases})
	j.peakMemory += report.PeakMemory
	j.exchanged += report.ExchangedBytes
	j.spooled += report.SpooledBytes
	if report.Failure != nil {
		d.stop(j, taskError(report.Failure))
	}
	// If this ends the job, the reader gets the last rows and the end together, and can answer in one write.
	j.plan.tail = tail
	d.schedule(time.Now(), d.scheduler.Stopped(j.run, from.id), nil)
	if j.plan != nil {
		j.take(results.NoTask, j.plan.tail)
		j.plan.tail = nil
	}
}

// release is the one way in which a job ends. No TaskManager runs a task of it any more.
func (d *Dispatcher) release(j *Job) {
	delete(d.active, j.run)
	d.dequeue(j)
	j.plan.bundles.Release()
	now, tail := time.Now(), j.plan.tail
	if p := j.plan; !p.sealed {
		// The job has no supervisor, so its stores are in memory and cannot fail.
		_, _ = p.stores.Results.Put(d.ctx, j.outcome(now)), p.stores.Plans.Remove(d.ctx, j.ID)
	}
	if j.done != nil {
		close(j.done)
	}
	j.watch.LapAt(j.plan.phase, now)
	j.plan, j.ended, j.modified = nil, now, now
	switch j.state {
	case StateFailing:
		j.state = StateFailed
	case StateCancelling:
		j.state = StateCanceled
	case StateSuspended:
		d.retire(j)
		return
	default:
		j.state = StateFinished
	}
	d.history.count(j, j.state)
	d.metrics.jobs.WithLabelValues(string(j.state)).Inc()
	if entry := d.log.Check(zap.DebugLevel, "job ended"); entry != nil {
		entry.Write(zap.String("job", j.ID), zap.String("state", string(j.state)), zap.Duration("elapsed", now.Sub(j.submitted)))
	}
	if j.err != nil {
		memory.Free(tail)
		d.retire(j)
		return
	}
	d.history.awaitReader(j, cap(tail))
	j.result.Complete(tail)
}

func (d *Dispatcher) dequeue(j *Job) {
	d.queuedBytes -= j.queuedBytes
	j.queuedBytes = 0
}

func (d *Dispatcher) retire(j *Job) {
	if !j.retired {
		j.retired = true
		d.history.retire(j)
	}
}
