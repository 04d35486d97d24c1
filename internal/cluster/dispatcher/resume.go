package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/checkpoint"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/exec/pipeline"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/sharing"
)

var (
	errManagerLost = &Error{KindUnavailable, "the JobManager was lost while the job ran"}
	// errUnfit marks a stored plan that was read whole, and that this JobManager cannot run.
	errUnfit = errors.New("its plan was left untouched")
)

// Backlog is the jobs that an earlier JobManager had not ended.
type Backlog struct {
	plans      []*pb.ExecutionPlan
	unreadable map[string]error
}

// Backlog reads the plan store.
func (d *Dispatcher) Backlog() (Backlog, error) {
	backlog := Backlog{unreadable: map[string]error{}}
	ids, err := d.stores.Plans.JobIDs(d.ctx)
	if err != nil {
		return backlog, fmt.Errorf("cannot list the stored plans: %w", err)
	}
	for _, id := range ids {
		switch plan, err := d.stores.Plans.Get(d.ctx, id); {
		case errors.Is(err, store.ErrUnreadable):
			backlog.unreadable[id] = err
		case err != nil:
			return backlog, fmt.Errorf("cannot read the plan of job %s: %w", id, err)
		case slices.ContainsFunc(plan.GetBundles(), func(b *pb.BoundBundle) bool { return len(b.Hash) != len(bundle.Hash{}) }):
			backlog.unreadable[id] = fmt.Errorf("a bundle has no hash; %w", errUnfit)
		case plan != nil:
			backlog.plans = append(backlog.plans, plan)
		}
	}
	slices.SortFunc(backlog.plans, func(a, b *pb.ExecutionPlan) int { return cmp.Compare(a.SubmittedUnixNanos, b.SubmittedUnixNanos) })
	return backlog, nil
}

// Bundles returns the archives that the jobs need, which must outlast the opening of the bundle store.
func (b Backlog) Bundles() (bundles []*pb.BoundBundle) {
	for _, plan := range b.plans {
		bundles = append(bundles, plan.Bundles...)
	}
	return bundles
}

// Resume goes on with the recoverable jobs of a backlog, ends the others, and removes the checkpoints that belong to none.
// Call it once, before any submission.
func (d *Dispatcher) Resume(backlog Backlog, bundles *sharing.SharedJarManager) error {
	roots := []string{}
	if root := config.CheckpointDir.Get(d.cfg); root != "" {
		directory, err := checkpoint.Directory(root, "", d.owner)
		if err != nil {
			return fmt.Errorf("%s: %w", config.CheckpointDir.Name(), err)
		}
		roots = append(roots, checkpoint.Root(directory))
	}
	for _, stored := range backlog.plans {
		err := d.resume(stored, bundles.Adopt(stored.Bundles))
		if errors.Is(err, store.ErrUnreadable) || errors.Is(err, errUnfit) {
			backlog.unreadable[stored.JobId] = err
		} else if err != nil {
			return fmt.Errorf("cannot resume job %s: %w", stored.JobId, err)
		}
		if stored.Directory != "" {
			roots = append(roots, checkpoint.Root(stored.Directory))
		}
	}
	for id, err := range backlog.unreadable {
		d.log.Error("cannot resume a job", zap.String("job", id), zap.Error(err))
		d.locked(func() { d.unreadable[id] = errorf(KindInternal, "cannot resume job %s: %v", id, err) })
	}
	for _, root := range roots {
		d.sweep(root)
	}
	ids, err := d.stores.Checkpoints.JobIDs(d.ctx)
	for _, id := range ids {
		if d.isOrphan(id) {
			// The directory's name went with the plan. Any will do, since these records are not in it.
			err = errors.Join(err, checkpoint.NewCoordinator(d.stores.Checkpoints, id, "gone").Dispose(d.ctx))
		}
	}
	if err != nil {
		d.log.Warn("cannot remove the manifests of jobs that are gone", zap.Error(err))
	}
	return nil
}

func (d *Dispatcher) resume(stored *pb.ExecutionPlan, bundles sharing.Binding) error {
	j, err := d.rebuild(stored)
	if err != nil {
		return fmt.Errorf("%w; %w", err, errUnfit)
	}
	p := j.plan
	p.bundles = bundles
	if result, err := d.stores.Results.Get(d.ctx, j.ID); err != nil {
		return err
	} else if result != nil {
		// Starting again would only meet the same refusal, and the outcome keeps the plan from running.
		if err := d.stores.Plans.Remove(d.ctx, j.ID); errors.Is(err, fs.ErrPermission) {
			d.warnIf(err, j, "cannot remove a job's plan")
		} else if err != nil {
			return err
		}
		d.cleanUp(j, p)
		bundles.Release()
		return nil
	}
	if stored.Recovery != pb.ExecutionPlan_NONE {
		if err := j.restore(d.ctx); errors.Is(err, store.ErrFenced) || errors.Is(err, store.ErrUnreadable) || d.ctx.Err() != nil {
			return cmp.Or(err, d.ctx.Err())
		} else if err != nil {
			// One job's directory, which its client chose, must not keep the cluster from starting.
			return fmt.Errorf("%w; %w", err, errUnfit)
		}
		d.log.Info("resuming a job", zap.String("job", j.ID), zap.Int("losses", j.restarts))
	}
	// The table may have the write already, so it is too late for a cancel or a time-out to say that it has not.
	if p.writing != nil && (stored.Recovery == pb.ExecutionPlan_NONE || p.coordinator.Completed(len(j.vertices)-1) != nil) {
		p.sealed, p.writing.begun = true, true
	}
	j.watch.Export(d.metrics.phases)

	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errShutdown
	}
	d.enrol(j)
	d.active[j.run] = j
	if allowed := config.RecoveryAttempts.Get(j.Config); j.restarts > allowed {
		d.fail(j, gaveUp(errManagerLost, allowed))
	}
	d.supervisors.Go(func() { d.supervise(j, p) })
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
	j.submitted, j.state = time.Unix(0, stored.SubmittedUnixNanos), StateRestarting
	j.plan.stored, j.plan.stores, j.plan.phase = stored, d.stores, "checkpoint"
	j.plan.opensBackend = stored.Recovery == pb.ExecutionPlan_STAGES
	if stored.Recovery != pb.ExecutionPlan_NONE {
		d.buildCoordinator(j, g)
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
func (j *Job) restore(ctx context.Context) (err error) {
	p := j.plan
	if j.restarts, err = p.coordinator.Restore(ctx); err != nil {
		return err
	}
	for i := range j.vertices {
		if completed := p.coordinator.Completed(i); completed != nil {
			j.vertices[i].checkpoint = completed.Id
			j.vertices[i].stats.Add(completed.Steps)
		}
	}
	if p.stored.Recovery == pb.ExecutionPlan_STAGES && p.writing == nil {
		j.result.ExpectStored(p.coordinator.Completed(len(j.vertices)-1) != nil)
	} else if p.writing == nil {
		j.result.BeginAgain()
	}
	return nil
}

// settleLost ends a job that cannot be resumed. It has failed, unless its table had already taken its files.
func (d *Dispatcher) settleLost(j *Job, p *plan) {
	if p.writing == nil {
		d.failWith(j, errManagerLost)
		return
	}
	switch committed, err := p.writing.transaction.Settle(d.ctx); {
	case errors.Is(err, context.Canceled):
		d.failWith(j, errShutdown)
	case err != nil:
		d.failWith(j, errorf(KindInternal, "%v, and the table has either all of its rows or none: %v", errManagerLost, err))
	case committed:
		j.written.Rows = unknownRows
		if p.writing.creates != nil {
			d.failWith(j, p.commitError(d.catalog.Create(d.ctx, p.writing.creates, func() error { return nil })))
		}
	default:
		d.failWith(j, errManagerLost)
	}
}
