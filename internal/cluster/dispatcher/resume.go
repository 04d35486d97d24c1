package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/recovery"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/exec/pipeline"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// Backlog returns the jobs that an earlier JobManager had not ended.
func (d *Dispatcher) Backlog() (recovery.Backlog, error) { return d.recovery.Backlog() }

// Resume goes on with the recoverable jobs of a backlog, ends the others, and removes the checkpoints that belong to none.
// Call it once, before any submission.
func (d *Dispatcher) Resume(backlog recovery.Backlog, bundles *sharing.SharedJarManager) error {
	for _, stored := range backlog.Plans {
		err := d.resume(stored, bundles.Adopt(stored.Bundles))
		if errors.Is(err, store.ErrUnreadable) || errors.Is(err, recovery.ErrUnfit) {
			backlog.Unreadable[stored.JobId] = err
		} else if err != nil {
			return fmt.Errorf("cannot resume job %s: %w", stored.JobId, err)
		}
	}
	for id, err := range backlog.Unreadable {
		d.log.Error("cannot resume a job", zap.String("job", id), zap.Error(err))
		d.locked(func() { d.unreadable[id] = errorf(lifecycle.KindInternal, "cannot resume job %s: %v", id, err) })
	}
	d.recovery.Sweep(backlog)
	return nil
}

func (d *Dispatcher) resume(stored *pb.ExecutionPlan, bundles sharing.Binding) error {
	j, err := d.rebuild(stored)
	if err != nil {
		return fmt.Errorf("%w; %w", err, recovery.ErrUnfit)
	}
	p, restarts := j.plan, 0
	p.bundles = bundles
	if ended, err := p.record.DropIfEnded(); err != nil {
		return err
	} else if ended {
		bundles.Release()
		return nil
	}
	if stored.Recovery != pb.ExecutionPlan_NONE {
		if restarts, err = j.restore(d.ctx); errors.Is(err, store.ErrFenced) || errors.Is(err, store.ErrUnreadable) || d.ctx.Err() != nil {
			return cmp.Or(err, d.ctx.Err())
		} else if err != nil {
			// One job's directory, which its client chose, must not keep the cluster from starting.
			return fmt.Errorf("%w; %w", err, recovery.ErrUnfit)
		}
		d.log.Info("resuming a job", zap.String("job", j.ID), zap.Int("losses", restarts))
	}
	committing := j.Writes() && (stored.Recovery == pb.ExecutionPlan_NONE || p.record.Coordinator.Completed(len(j.vertices)-1) != nil)
	j.watch.Export(d.metrics.phases)

	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errShutdown
	}
	d.enrol(j)
	d.active[j.run] = j
	var actions []lifecycle.Action
	j.life, actions = lifecycle.Resume(j.spec(), restarts, committing)
	d.supervise(j, false)
	j.apply(actions)
	return nil
}

func (d *Dispatcher) rebuild(stored *pb.ExecutionPlan) (*Job, error) {
	g := &pb.JobGraph{}
	if err := proto.Unmarshal(stored.Graph, g); err != nil {
		return nil, err
	}
	if err := pipeline.Validate(g); err != nil {
		return nil, err
	}
	cfg, err := d.cfg.WithJob(stored.Config)
	if err != nil {
		return nil, err
	}
	j := d.newJob(Submission{ID: stored.JobId, Digest: stored.Digest, Graph: g, Config: cfg, Stopwatch: telemetry.StartStopwatch()}, stored.Owner)
	j.submitted = time.Unix(0, stored.SubmittedUnixNanos)
	j.plan.record.Plan, j.plan.phase = stored, "checkpoint"
	j.plan.record.Persist()
	j.plan.opensBackend = stored.Recovery == pb.ExecutionPlan_STAGES
	if stored.Recovery != pb.ExecutionPlan_NONE {
		j.openCheckpoints(g)
	}
	sink := jobgraph.Sink(g)
	if sink == nil {
		return j, nil
	}
	var creates *catalog.Entry
	if stored.Creates != nil {
		if creates, err = catalog.DecodeEntry(stored.Creates); err != nil {
			return nil, fmt.Errorf("cannot read the table that it creates: %w", err)
		}
	}
	transaction, err := table.ProviderOf(sink.GetTable()).ResumeWrite(d.files, j.writeOf(g), stored.Overwritten)
	j.writeThrough(transaction, creates)
	return j, err
}

// restore takes over the stages that earlier JobManagers completed, and the losses that they had.
func (j *Job) restore(ctx context.Context) (restarts int, err error) {
	coordinator := j.plan.record.Coordinator
	if restarts, err = coordinator.Restore(ctx); err != nil {
		return 0, err
	}
	for i := range j.vertices {
		if completed := coordinator.Completed(i); completed != nil {
			j.vertices[i].checkpoint = completed.Id
			j.vertices[i].stats.Add(completed.Steps)
		}
	}
	if j.recovery == pb.ExecutionPlan_STAGES && !j.Writes() {
		j.result.ExpectStored(coordinator.Completed(len(j.vertices)-1) != nil)
	} else if !j.Writes() {
		j.result.BeginAgain()
	}
	return restarts, nil
}
