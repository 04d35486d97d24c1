package dispatcher

import (
	"errors"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/results"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/data/memory"
)

// schedule does what the scheduler asks for an event that began at a time. If that was the loss of a TaskManager, loss describes it.
func (d *Dispatcher) schedule(began time.Time, actions []scheduler.Action, loss *lifecycle.Error) {
	for _, a := range actions {
		j := d.active[a.Job]
		switch a.Verb {
		case scheduler.Deploy:
			d.deploy(j, began, a)
		case scheduler.Fail:
			if errors.Is(a.Reason, scheduler.ErrWorkerLost) {
				j.apply(j.life.Fail(loss))
			} else {
				j.apply(j.life.Fail(queueError(a.Reason, d.cfg)))
			}
		case scheduler.Halt:
			for _, id := range a.Workers {
				d.registry.members[id].send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Halt{Halt: &pb.Halt{Run: uint64(j.run)}}})
			}
		case scheduler.Release:
			if j.plan.supervisor != nil {
				j.take(results.NoTask, j.takeTail())
			}
			j.apply(j.life.TasksEnded())
		}
	}
}

// apply does what the job's lifecycle asks. The caller holds the lock.
func (j *Job) apply(actions []lifecycle.Action) {
	d := j.dispatcher
	for _, a := range actions {
		switch a.Verb {
		case lifecycle.Rewind:
			j.apply(j.life.Rewound(a.Cause, j.result.Rewind()))
		case lifecycle.Restart:
			j.modified = time.Now()
			d.metrics.restarts.Inc()
			d.log.Warn("job lost an attempt, and goes on", zap.String("job", j.ID), zap.Error(a.Cause))
		case lifecycle.Report:
			j.modified = time.Now()
			if a.Cause.Kind == lifecycle.KindInternal || a.Cause.Kind == lifecycle.KindUnavailable {
				d.log.Warn("job failed", zap.String("job", j.ID), zap.Error(a.Cause))
			}
		case lifecycle.Interrupt:
			j.plan.supervisor.interrupt()
		case lifecycle.Abort:
			j.result.Abort(a.Cause)
		case lifecycle.Halt:
			d.schedule(time.Now(), d.scheduler.Stop(j.run), nil)
		case lifecycle.EndAttempt:
			j.plan.supervisor.endAttempt()
		case lifecycle.Release:
			d.release(j)
		case lifecycle.Deliver:
			if j.Writes() {
				j.tail = encodeCount(j.written.Rows)
			}
			d.history.awaitReader(j, cap(j.tail))
			j.result.Complete(j.takeTail())
		case lifecycle.Retire:
			d.history.retire(j)
		}
	}
}

func (j *Job) stop(cause *lifecycle.Error) { j.apply(j.life.Stop(cause)) }

// take passes on a batch of the last vertex, unless it no longer counts.
func (j *Job) take(task int, rows []byte) {
	switch {
	case !j.life.TakesRows():
		memory.Free(rows)
	case j.plan.attempt != nil && j.Writes():
		j.plan.attempt.reports.Add(task, rows)
	default:
		j.result.Add(task, rows)
	}
}

func (j *Job) takeTail() (tail []byte) {
	tail, j.tail = j.tail, nil
	return tail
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
		j.stop(taskError(report.Failure))
	}
	// If this ends the job, the reader gets the last rows and the end together, and can answer in one write.
	j.tail = tail
	d.schedule(time.Now(), d.scheduler.Stopped(j.run, from.id), nil)
	j.take(results.NoTask, j.takeTail())
}

// release gives up all that a job holds, however it ended. No TaskManager runs a task of it any more.
func (d *Dispatcher) release(j *Job) {
	p, now, state := j.plan, time.Now(), j.life.State()
	delete(d.active, j.run)
	d.dequeue(j)
	p.bundles.Release()
	if p.supervisor == nil {
		p.record.ReplacePlan(j.outcome(now))
	}
	if j.done != nil {
		close(j.done)
	}
	j.watch.LapAt(p.phase, now)
	j.plan, j.ended, j.modified = nil, now, now
	if state == lifecycle.StateSuspended {
		return
	}
	d.history.count(j, state)
	d.metrics.jobs.WithLabelValues(string(state)).Inc()
	if entry := d.log.Check(zap.DebugLevel, "job ended"); entry != nil {
		entry.Write(zap.String("job", j.ID), zap.String("state", string(state)), zap.Duration("elapsed", now.Sub(j.submitted)))
	}
}

func (d *Dispatcher) dequeue(j *Job) {
	d.queuedBytes -= j.queuedBytes
	j.queuedBytes = 0
}
