package dispatcher

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/results"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/cluster/statebackend"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/connector"
)

// attempt is one run of a supervised job: of one vertex if it runs by stages, and otherwise of them all.
type attempt struct {
	stage *pb.Stage // nil unless the job is recoverable
	// reports takes the rows of a job that writes a table, and is complete once no task is left.
	reports *results.Buffer
	ended   chan struct{}
	// The dispatcher's lock guards these. lost is why the attempt failed, if the job goes on.
	over bool
	lost *Error
}

func (j *Job) newAttempt(stage *pb.Stage) *attempt {
	a := &attempt{stage: stage, ended: make(chan struct{})}
	if j.plan.writing != nil {
		a.reports = results.NewBuffer(connector.ReportTypes, j.plan.resultCredit, j.credit)
	}
	return a
}

// supervise sees a job through that has work for storage besides its tasks, which cannot be done under the lock.
func (d *Dispatcher) supervise(j *Job, p *plan) {
	switch {
	case p.stored.Recovery != pb.ExecutionPlan_NONE:
		d.runRecoverable(j, p)
	case p.attempt == nil:
		d.settleLost(j, p)
	default:
		if files, ok := d.await(j, p.attempt); ok && p.writing != nil {
			d.failWith(j, p.commitError(d.commit(j, p, files)))
		}
	}
	d.conclude(j, p)
}

func (d *Dispatcher) runRecoverable(j *Job, p *plan) {
	last := len(j.vertices) - 1
	if p.stored.Recovery == pb.ExecutionPlan_STAGES {
		for vertex := range last {
			if p.coordinator.Completed(vertex) == nil && !d.complete(j, p, vertex) {
				return
			}
		}
	}
	inherited := p.coordinator.Completed(last) != nil
	if !inherited && !d.complete(j, p, last) {
		return
	}
	if p.writing == nil {
		d.deliver(j, p)
		return
	}
	err := d.commit(j, p, p.coordinator.Completed(last).Files)
	// While no JobManager ran the job, another writer may have taken its staged files for a dead job's.
	if inherited && errors.Is(err, fs.ErrNotExist) {
		d.locked(func() { p.sealed = false })
		if !d.complete(j, p, last) {
			return
		}
		err = d.commit(j, p, p.coordinator.Completed(last).Files)
	}
	d.failWith(j, p.commitError(err))
}

// complete attempts a vertex until it has a checkpoint, and reports false if the job has failed.
func (d *Dispatcher) complete(j *Job, p *plan, vertex int) bool {
	for !d.failed(j) {
		stage, err := p.coordinator.Begin(d.ctx, vertex)
		if err != nil {
			d.failWith(j, storeError("cannot number the job's next attempt", err))
			return false
		}
		a := d.start(j, stage)
		if a == nil {
			return false
		}
		if files, ok := d.await(j, a); ok {
			return d.checkpoint(j, p, stage, files)
		}
		if a.lost != nil {
			d.warnIf(p.coordinator.Abandon(d.ctx, d.files.Unconfined(), stage), j, "cannot remove the rows of a lost attempt")
		}
	}
	return false
}

// start hands an attempt to the scheduler, under a new run number, unless the job has failed meanwhile.
func (d *Dispatcher) start(j *Job, stage *pb.Stage) *attempt {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		d.fail(j, errShutdown) // Close could not, if the job was sealed then
	}
	if j.err != nil {
		return nil
	}
	p, demand := j.plan, j.plan.demand
	if p.stored.Recovery == pb.ExecutionPlan_STAGES {
		demand = p.stageDemands[stage.Vertex]
	}
	delete(d.active, j.run)
	d.lastRun++
	j.run, d.active[d.lastRun] = d.lastRun, j
	a := j.newAttempt(stage)
	p.attempt = a
	j.enter("queue")
	d.schedule(time.Now(), d.scheduler.Continue(j.run, demand, j.watch.Mark), nil)
	return a
}

// await returns once no task of an attempt is left, with the files that it wrote and whether it ended well.
func (d *Dispatcher) await(j *Job, a *attempt) (files []*pb.WrittenFile, ok bool) {
	if a.reports != nil {
		files = d.collect(j, a.reports)
	}
	<-a.ended
	return files, !d.failed(j) && a.lost == nil
}

// checkpoint commits the manifest of an attempt that ended well.
func (d *Dispatcher) checkpoint(j *Job, p *plan, stage *pb.Stage, files []*pb.WrittenFile) bool {
	if p.stored.Recovery == pb.ExecutionPlan_RESTART && p.writing == nil {
		return true // the rows went straight to the client
	}
	v := &j.vertices[stage.Vertex]
	manifest := &pb.Checkpoint{Id: stage.Checkpoint, Vertex: stage.Vertex, CompletedUnixNanos: time.Now().UnixNano(), Steps: v.stats.Steps, Files: files}
	if err := p.coordinator.Complete(d.ctx, manifest); err != nil {
		d.failWith(j, storeError("cannot store a checkpoint", err))
		return false
	}
	d.metrics.checkpoints.Inc()
	d.locked(func() { v.checkpoint = stage.Checkpoint })
	return true
}

// deliver passes the rows of the last stage to the client, as fast as it reads them.
func (d *Dispatcher) deliver(j *Job, p *plan) {
	if p.stored.Recovery != pb.ExecutionPlan_STAGES {
		return
	}
	d.locked(func() { j.enter("deliver") })
	last := len(j.vertices) - 1
	err := statebackend.ReadResult(d.ctx, d.files.Unconfined(), p.stored.Directory, p.coordinator.Completed(last).Id, j.vertices[last].parallelism,
		func(encoded []byte) error { return j.result.Feed(d.ctx, encoded) })
	d.failWith(j, storeError("cannot read the result", err))
}

// absorb lets a job outlive the failure of its running attempt. Otherwise it returns the job's error.
func (d *Dispatcher) absorb(j *Job, cause *Error) *Error {
	p := j.plan
	if p.stored.Recovery == pb.ExecutionPlan_NONE || p.attempt == nil || cause.Kind != KindUnavailable || cause == errShutdown || cause == errReadBefore {
		return cause
	}
	switch {
	case p.attempt.lost != nil:
		// The news of a failure travels on another link than that of the run's end, and may come after it.
		return nil
	case p.attempt.over:
		return cause
	case j.restarts >= config.RecoveryAttempts.Get(j.Config):
		return gaveUp(cause, j.restarts)
	case p.writing == nil && !j.result.Rewind():
		return partlyRead(cause)
	}
	p.attempt.lost, j.state, j.modified = cause, StateRestarting, time.Now()
	j.restarts++
	d.metrics.restarts.Inc()
	d.log.Warn("job lost an attempt, and goes on", zap.String("job", j.ID), zap.Error(cause))
	return nil
}

// errReadBefore ends a job that began again although its reader has pages from an earlier JobManager.
var errReadBefore = partlyRead(errManagerLost)

func partlyRead(cause *Error) *Error {
	return errorf(KindUnavailable, "%v; the job cannot start again, since some of its rows have been read (%s)", cause, config.ShortCutOnSlave.Name())
}

func gaveUp(cause *Error, restarts int) *Error {
	return errorf(KindUnavailable, "%v; the job had already outlived %d losses (%s)", cause, restarts, config.RecoveryAttempts.Name())
}

// runs reports whether the current attempt includes a vertex.
func (p *plan) runs(vertex int) bool {
	return p.stored.Recovery != pb.ExecutionPlan_STAGES || int(p.attempt.stage.Vertex) == vertex
}

func stageDemands(g *pb.JobGraph) []scheduler.Demand {
	demands := make([]scheduler.Demand, len(g.Vertices))
	for i := range demands {
		demands[i] = demandOf(&pb.JobGraph{Vertices: g.Vertices[i : i+1]})
	}
	return demands
}

func (d *Dispatcher) locked(work func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	work()
}

func (d *Dispatcher) failed(j *Job) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return j.err != nil
}

// failWith is how a supervisor ends its job while no task runs. The cause may be nil.
func (d *Dispatcher) failWith(j *Job, cause *Error) {
	if cause != nil {
		d.locked(func() {
			j.plan.sealed = false
			d.fail(j, cause)
		})
	}
}

func (d *Dispatcher) warnIf(err error, j *Job, message string) {
	if err != nil {
		d.log.Warn(message, zap.String("job", j.ID), zap.Error(err))
	}
}

func storeError(failure string, err error) *Error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrFenced), errors.Is(err, context.Canceled):
		return errShutdown
	default:
		return errorf(KindInternal, "%s: %v", failure, err)
	}
}
