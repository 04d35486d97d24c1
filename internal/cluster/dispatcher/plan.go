package dispatcher

import (
	"context"
	"fmt"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/jobid"
	"github.com/flottdb/flott/internal/cluster/checkpoint"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// maxSweptRoots bounds the checkpoint directories that are remembered to have no orphans.
const maxSweptRoots = 1024

// plan is what a job needs only until it has ended.
type plan struct {
	stored       *pb.ExecutionPlan
	stores       *store.Jobs
	coordinator  *checkpoint.Coordinator // nil under short.cut.checkpoint.on.master
	opensBackend bool                    // false under short.cut.checkpoint.on.slave
	edges        int
	resultCredit int64
	demand       scheduler.Demand
	stageDemands []scheduler.Demand
	writing      *writing // nil if the job writes no table
	bundles      sharing.Binding

	// The dispatcher's lock guards the rest.
	phase   string   // the one that the job is in
	attempt *attempt // nil unless the job is supervised
	splits  splitAssigner
	hosts   []*taskManager
	tail    []byte
	// done is what each host has last reported of the current run.
	done map[scheduler.WorkerID]uint32
	// sealed is set when it is too late to stop the job.
	sealed bool
}

// supervised reports whether a job needs a goroutine of its own.
func (p *plan) supervised() bool {
	return p.writing != nil || p.stored.Directory != "" || p.stores.Plans.Durable() || p.stores.Results.Durable()
}

// chooseRecovery applies the two short-cuts.
func (d *Dispatcher) chooseRecovery(j *Job) *Error {
	stored, root := j.plan.stored, config.CheckpointDir.Get(j.Config)
	master, slave := config.ShortCutOnMaster.Get(j.Config), config.ShortCutOnSlave.Get(j.Config)
	j.plan.opensBackend = !slave
	if root == "" || master && slave {
		return nil
	}
	directory, err := checkpoint.Directory(root, j.ID, d.owner)
	if d.files.IsOwnCheckpoints(root) {
		// A TaskManager confines the checkpoints of a job that has the key.
		delete(stored.Config, config.CheckpointDir.Name())
	} else if err == nil {
		err = d.files.Permit(root)
	}
	if err != nil {
		return errorf(KindCaller, "%s: %v", config.CheckpointDir.Name(), err)
	}
	if stored.Directory = directory; !master && slave {
		stored.Recovery = pb.ExecutionPlan_RESTART
	} else if !master {
		stored.Recovery = pb.ExecutionPlan_STAGES
	}
	return nil
}

// buildCoordinator is the work that short.cut.checkpoint.on.master skips.
func (d *Dispatcher) buildCoordinator(j *Job, g *pb.JobGraph) {
	p := j.plan
	p.coordinator, j.recovery = checkpoint.NewCoordinator(p.stores.Checkpoints, j.ID, p.stored.Directory), p.stored.Recovery
	if j.recovery == pb.ExecutionPlan_STAGES {
		p.stageDemands = stageDemands(g)
	}
	d.metrics.coordinators.Inc()
}

// store puts a new job's plan where the configuration says.
func (d *Dispatcher) store(ctx context.Context, j *Job, s Submission) *Error {
	p := j.plan
	if !s.Transient && (p.stored.Recovery != pb.ExecutionPlan_NONE || !config.StoreRecoverableOnly.Get(d.cfg)) {
		p.stores = d.stores
	}
	if !config.ShortCutOnMaster.Get(j.Config) {
		d.buildCoordinator(j, s.Graph)
		if p.stored.Recovery == pb.ExecutionPlan_STAGES && p.writing == nil {
			j.result.ExpectStored(false)
		}
		j.watch.Lap("checkpoint")
	}
	if p.stored.Directory != "" {
		d.sweep(checkpoint.Root(p.stored.Directory))
		// A job that had the id before, and whose plan was lost, must not pass for this one's beginning.
		if s.ID != "" {
			if err := d.removeCheckpoints(p); err != nil {
				return storeError(fmt.Sprintf("cannot use %s", config.CheckpointDir.Name()), err)
			}
		}
	}
	if !p.stores.Plans.Durable() {
		return storeError("cannot store the job's plan", p.stores.Plans.Put(ctx, p.stored))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.ctx, cancel)()
	if err := p.stores.Plans.Put(ctx, p.stored); err != nil {
		return d.unstore(j, p, storeError("cannot store the job's plan", err))
	}
	return nil
}

// unstore takes back the plan of a job that is refused, and returns what to tell its client.
func (d *Dispatcher) unstore(j *Job, p *plan, refusal *Error) *Error {
	err := p.stores.Plans.Remove(d.ctx, j.ID)
	d.warnIf(err, j, "cannot remove the plan of a job that was refused")
	if err != nil && p.resumable() && p.writing != nil {
		return errorf(KindUnavailable, "%v; job %s may be in the plan store all the same, and the next JobManager would then run it", refusal, j.ID)
	}
	return refusal
}

// sweep removes the orphans in a checkpoint directory, unless it has before.
func (d *Dispatcher) sweep(root string) {
	var done bool
	d.locked(func() {
		if done = d.swept == nil || d.swept[root] || len(d.swept) >= maxSweptRoots; !done {
			d.swept[root] = true
		}
	})
	if !done {
		d.removeOrphans(root)
	}
}

// sweepAgain is for when a TaskManager registers, which it does only once its earlier tasks have stopped. If it was frozen or
// cut off, those may have made a job's directory anew after the job had ended. The caller holds the lock.
func (d *Dispatcher) sweepAgain() {
	for root := range d.swept {
		d.supervisors.Go(func() { d.removeOrphans(root) })
	}
}

func (d *Dispatcher) removeOrphans(root string) {
	removed, err := checkpoint.RemoveOrphans(d.ctx, d.files.Unconfined(), root, d.owner, d.isOrphan)
	if err != nil {
		d.log.Warn("cannot remove the checkpoints of jobs that are gone", zap.String("directory", root), zap.Error(err))
	} else if removed > 0 {
		d.log.Info("removed the checkpoints of jobs that are gone", zap.String("directory", root), zap.Int("jobs", removed))
	}
}

func (d *Dispatcher) isOrphan(id string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	j := d.history.jobs[id]
	return jobid.Valid(id) && (j == nil || j.plan == nil && j.state != StateSuspended) && d.unreadable[id] == nil && !d.closed && d.leading() == nil
}
