package dispatcher

import (
	"context"
	"errors"
	"os"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/recovery"
	"github.com/flottdb/flott/internal/cluster/results"
	"github.com/flottdb/flott/internal/cluster/statebackend"
	"github.com/flottdb/flott/internal/connector"
)

// supervisor sees a job through that has work for storage besides its tasks, which cannot be done under the lock.
// Such a job outlives its tasks: the supervisor commits or discards their files, stores the outcome, and only then ends it.
type supervisor struct {
	job    *Job
	plan   *plan
	record *recovery.Record
	locked func(work func())
	// ctx ends with the dispatcher. turn also ends when the job fails, and bounds a commit that is not sealed.
	ctx, turn context.Context
	interrupt context.CancelFunc
}

// attempt is one run of a supervised job: of one vertex if it runs by stages, and otherwise of them all.
type attempt struct {
	stage *pb.Stage // nil unless the job is recoverable
	// reports takes the rows of a job that writes a table, and is complete once no task is left.
	reports *results.Buffer
	ended   chan struct{}
}

// supervise gives a job a supervisor. The caller holds the lock. A job that cannot be recovered has one attempt,
// which is queued already, or else was lost with an earlier JobManager.
func (d *Dispatcher) supervise(j *Job, queued bool) {
	s := &supervisor{job: j, plan: j.plan, record: &j.plan.record, locked: d.locked, ctx: d.ctx}
	s.turn, s.interrupt = context.WithCancel(d.ctx)
	j.plan.supervisor = s
	work := s.settleLost
	if j.recovery != pb.ExecutionPlan_NONE {
		j.plan.phase, work = "checkpoint", s.runRecoverable
	} else if queued {
		a := s.beginAttempt(nil)
		work = func() *lifecycle.Error { return s.runOnce(a) }
	}
	d.supervisors.Go(func() {
		defer s.interrupt()
		s.conclude(work())
	})
}

// beginAttempt returns nil if the job has failed. The caller holds the lock.
func (s *supervisor) beginAttempt(stage *pb.Stage) *attempt {
	if !s.job.life.BeginAttempt() {
		return nil
	}
	a := &attempt{stage: stage, ended: make(chan struct{})}
	if s.job.Writes() {
		a.reports = results.NewBuffer(connector.ReportTypes, s.plan.resultCredit, s.job.credit)
	}
	s.plan.attempt = a
	return a
}

// endAttempt is called, under the lock, when no task of the attempt is left.
func (s *supervisor) endAttempt() {
	a := s.plan.attempt
	if a.reports != nil {
		a.reports.Complete(nil)
	}
	if s.job.recovery != pb.ExecutionPlan_NONE {
		s.job.enter("checkpoint")
	} else if !s.job.Writes() {
		s.job.enter("store")
	}
	close(a.ended)
}

func (s *supervisor) runOnce(a *attempt) *lifecycle.Error {
	if files, _ := s.await(a); s.job.Writes() {
		return s.commitError(s.commit(files))
	}
	return nil
}

func (s *supervisor) runRecoverable() *lifecycle.Error {
	last, coordinator := len(s.job.vertices)-1, s.record.Coordinator
	inherited := coordinator.Completed(last) != nil
	for vertex := range last + 1 {
		if due := vertex == last || s.job.recovery == pb.ExecutionPlan_STAGES; due && coordinator.Completed(vertex) == nil {
			if err := s.complete(vertex); err != nil {
				return err
			}
		}
	}
	if !s.job.Writes() {
		return s.deliver()
	}
	err := s.commit(coordinator.Completed(last).Files)
	// While no JobManager ran the job, another writer may have taken its staged files for a dead job's.
	if inherited && errors.Is(err, os.ErrNotExist) {
		s.locked(s.job.life.Unseal)
		if err := s.complete(last); err != nil {
			return err
		}
		err = s.commit(coordinator.Completed(last).Files)
	}
	return s.commitError(err)
}

// complete attempts a vertex until it has a checkpoint, or the job has failed.
func (s *supervisor) complete(vertex int) *lifecycle.Error {
	for s.failure() == nil {
		stage, err := s.record.Coordinator.Begin(s.ctx, vertex)
		if err != nil {
			return recovery.StoreError("cannot number the job's next attempt", err)
		}
		a := s.start(stage)
		if a == nil {
			break
		}
		if files, lost := s.await(a); lost {
			s.record.Warn("cannot remove the rows of a lost attempt", s.record.Coordinator.Abandon(s.ctx, s.job.dispatcher.files.Unconfined(), stage))
		} else if s.failure() == nil {
			return s.checkpoint(stage, files)
		}
	}
	return s.failure()
}

// start hands an attempt to the scheduler, under a new run number, unless the job has failed meanwhile.
func (s *supervisor) start(stage *pb.Stage) *attempt {
	j, d := s.job, s.job.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		j.apply(j.life.Fail(errShutdown)) // Close could not, if the job was sealed then
	}
	a, demand := s.beginAttempt(stage), s.plan.demand
	if a == nil {
		return nil
	}
	if j.recovery == pb.ExecutionPlan_STAGES {
		demand = s.plan.stageDemands[stage.Vertex]
		demand.Cost = s.plan.demand.Cost
	}
	delete(d.active, j.run)
	d.lastRun++
	j.run, d.active[d.lastRun] = d.lastRun, j
	j.enter("queue")
	d.schedule(time.Now(), d.scheduler.Continue(j.run, demand, j.watch.Mark), nil)
	return a
}

// await returns once no task of an attempt is left, whatever becomes of the job, with the files that it wrote.
func (s *supervisor) await(a *attempt) (files []*pb.WrittenFile, lost bool) {
	if a.reports != nil {
		files = collectFiles(a.reports, func(cause *lifecycle.Error) { s.locked(func() { s.job.stop(cause) }) })
	}
	<-a.ended
	s.locked(func() { lost = s.job.life.AttemptLost() })
	return files, lost
}

// checkpoint commits the manifest of an attempt that ended well.
func (s *supervisor) checkpoint(stage *pb.Stage, files []*pb.WrittenFile) *lifecycle.Error {
	if s.job.recovery == pb.ExecutionPlan_RESTART && !s.job.Writes() {
		return nil // the rows went straight to the client
	}
	v := &s.job.vertices[stage.Vertex]
	manifest := &pb.Checkpoint{Id: stage.Checkpoint, Vertex: stage.Vertex, CompletedUnixNanos: time.Now().UnixNano(), Steps: v.stats.Steps, Files: files}
	if err := s.record.Coordinator.Complete(s.ctx, manifest); err != nil {
		return recovery.StoreError("cannot store a checkpoint", err)
	}
	s.job.dispatcher.metrics.checkpoints.Inc()
	s.locked(func() { v.checkpoint = stage.Checkpoint })
	return nil
}

// deliver passes the rows of the last stage to the client, as fast as it reads them.
func (s *supervisor) deliver() *lifecycle.Error {
	j, last := s.job, len(s.job.vertices)-1
	if j.recovery != pb.ExecutionPlan_STAGES {
		return nil
	}
	s.locked(func() { j.enter("deliver") })
	err := statebackend.ReadResult(s.ctx, j.dispatcher.files.Unconfined(), s.record.Plan.Directory, s.record.Coordinator.Completed(last).Id, j.vertices[last].parallelism,
		func(encoded []byte) error { return j.result.Feed(s.ctx, encoded) })
	return recovery.StoreError("cannot read the result", err)
}

// commit changes the table, unless the job has failed. The job can be stopped while it waits for its turn.
// From then on its outcome rests with the table's storage alone.
func (s *supervisor) commit(files []*pb.WrittenFile) error {
	if s.failure() != nil {
		return nil
	}
	seal := func() (err error) {
		s.locked(func() {
			if err = s.job.dispatcher.leading(); err == nil && !s.job.life.BeginCommit() {
				err = context.Canceled
			}
		})
		return err
	}
	return s.plan.write.commit(s.turn, files, seal, func(err error) { s.record.Warn("cannot remove files that are no longer part of a table", err) })
}

func (s *supervisor) commitError(err error) *lifecycle.Error {
	var committing bool
	s.locked(func() { committing = s.job.life.Committing() })
	return commitError(err, committing && !s.record.Durable())
}

// settleLost ends a job that cannot be resumed. It has failed, unless its table had already taken its files.
func (s *supervisor) settleLost() *lifecycle.Error {
	if !s.job.Writes() {
		return lifecycle.ErrManagerLost
	}
	return s.plan.write.settle(s.ctx)
}

func (s *supervisor) failure() (err *lifecycle.Error) {
	s.locked(func() { err = s.job.life.Err() })
	return err
}

// conclude ends the job, of which no task is left. It fails with the cause, unless that is nil or it has failed before.
func (s *supervisor) conclude(cause *lifecycle.Error) {
	j := s.job
	var result *pb.JobResult
	var planKept bool
	s.locked(func() {
		if cause != nil {
			j.life.Unseal()
			j.apply(j.life.Fail(cause))
		}
		planKept, result = j.life.Conclude(), j.outcome(time.Now())
	})
	planKept = planKept || s.record.Finish(result)
	s.locked(func() {
		if planKept {
			s.plan.bundles.Bundles = nil // the stored plan still needs them
		}
		j.apply(j.life.Concluded(planKept))
	})
}
