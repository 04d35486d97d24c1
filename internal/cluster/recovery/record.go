package recovery

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/checkpoint"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/connector"
)

// Patience is how long a client waits for the stores to take the end of a job that could not be resumed anyway,
// and how long a JobManager that stops waits for them.
const Patience = time.Second

// Record is all that one job has in storage. It is not safe for concurrent use.
//
// The outcome is stored before the plan is removed, and the plan is removed before the checkpoints,
// so after a crash between any two the next JobManager does not run the job again.
type Record struct {
	Plan *pb.ExecutionPlan
	// Coordinator is nil until OpenCheckpoints, and Transaction unless the job writes a table.
	Coordinator *checkpoint.Coordinator
	Transaction connector.Transaction

	manager *Manager
	stores  *store.Jobs
}

// Record returns the record of a plan, which is in memory until Persist.
func (m *Manager) Record(plan *pb.ExecutionPlan) Record {
	return Record{Plan: plan, manager: m, stores: m.local}
}

// Persist chooses the configured stores, before anything is stored.
func (r *Record) Persist() { r.stores = r.manager.Stores }

// Durable reports whether the plan outlasts the JobManager.
func (r *Record) Durable() bool { return r.stores.Plans.Durable() }

// InMemory reports whether the job can end with no wait for storage.
func (r *Record) InMemory() bool {
	return r.Transaction == nil && r.Plan.Directory == "" && !r.Durable() && !r.stores.Results.Durable()
}

func (r *Record) resumable() bool { return r.Plan.Recovery != pb.ExecutionPlan_NONE && r.Durable() }

// ChooseMode applies the two short-cuts of a new job's configuration to its plan.
func (r *Record) ChooseMode(cfg *config.Config) error {
	files, root := r.manager.Files, config.CheckpointDir.Get(cfg)
	master, slave := config.ShortCutOnMaster.Get(cfg), config.ShortCutOnSlave.Get(cfg)
	if root == "" || master && slave {
		return nil
	}
	directory, err := checkpoint.Directory(root, r.Plan.JobId, r.manager.owner)
	if files.IsOwnCheckpoints(root) {
		// A TaskManager confines the checkpoints of a job that has the key.
		delete(r.Plan.Config, config.CheckpointDir.Name())
	} else if err == nil {
		err = files.Permit(root)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", config.CheckpointDir.Name(), err)
	}
	if r.Plan.Directory = directory; !master && slave {
		r.Plan.Recovery = pb.ExecutionPlan_RESTART
	} else if !master {
		r.Plan.Recovery = pb.ExecutionPlan_STAGES
	}
	return nil
}

// OpenCheckpoints builds the coordinator.
func (r *Record) OpenCheckpoints() {
	r.Coordinator = checkpoint.NewCoordinator(r.stores.Checkpoints, r.Plan.JobId, r.Plan.Directory)
}

// Store stores a new job's plan. If the caller chose the id, another job may have had it before.
func (r *Record) Store(ctx context.Context, chosenID bool) *lifecycle.Error {
	if r.Plan.Directory != "" {
		r.manager.sweep(checkpoint.Root(r.Plan.Directory))
		// A job that had the id before, and whose plan was lost, must not pass for this one's beginning.
		if chosenID {
			if err := r.removeCheckpoints(); err != nil {
				return StoreError("cannot use "+config.CheckpointDir.Name(), err)
			}
		}
	}
	if !r.Durable() {
		return StoreError("cannot store the job's plan", r.stores.Plans.Put(ctx, r.Plan))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.manager.ctx, cancel)()
	if err := r.stores.Plans.Put(ctx, r.Plan); err != nil {
		return r.Withdraw(StoreError("cannot store the job's plan", err))
	}
	return nil
}

// Withdraw takes back the plan of a job that is refused, and returns what to tell its client.
func (r *Record) Withdraw(refusal *lifecycle.Error) *lifecycle.Error {
	err := r.removePlan()
	r.Warn("cannot remove the plan of a job that was refused", err)
	if err != nil && r.resumable() && r.Transaction != nil {
		return lifecycle.Errorf(lifecycle.KindUnavailable, "%v; job %s may be in the plan store all the same, and the next JobManager would then run it", refusal, r.Plan.JobId)
	}
	return refusal
}

// DropIfEnded removes what is left of a job of the backlog, if its outcome is stored.
func (r *Record) DropIfEnded() (ended bool, err error) {
	if result, err := r.stores.Results.Get(r.manager.ctx, r.Plan.JobId); err != nil || result == nil {
		return false, err
	}
	// Starting again would only meet the same refusal, and the outcome keeps the plan from running.
	if err := r.removePlan(); errors.Is(err, os.ErrPermission) {
		r.Warn("cannot remove a job's plan", err)
	} else if err != nil {
		return false, err
	}
	r.cleanUp()
	return true, nil
}

// Finish stores a job's outcome and removes all else. It reports whether the plan stays for the next JobManager to resume.
func (r *Record) Finish(result *pb.JobResult) (planKept bool) {
	if r.resumable() {
		if !r.ReplacePlan(result) {
			return true
		}
		r.cleanUp()
		return false
	}
	r.cleanUp()
	stored := make(chan struct{})
	r.manager.background.Go(func() {
		defer close(stored)
		r.ReplacePlan(result)
	})
	select {
	case <-stored:
	case <-time.After(Patience):
	}
	return false
}

// ReplacePlan stores a job's outcome, and reports whether its plan is gone. It is all of Finish for a record that is InMemory.
func (r *Record) ReplacePlan(result *pb.JobResult) bool {
	var err error
	if r.stores.Results.Durable() || r.Durable() {
		err = r.manager.Leading()
	}
	if err == nil {
		err = r.stores.Results.Put(r.manager.ctx, result)
	}
	if errors.Is(err, store.ErrFenced) || errors.Is(err, context.Canceled) {
		return false
	}
	if errors.Is(err, store.ErrNotEvicted) {
		r.manager.Log.Warn("the job result store keeps growing", zap.Error(err))
		err = nil
	}
	// Left in place, the plan would run again.
	r.Warn("cannot store a job's outcome", err)
	err = r.removePlan()
	r.Warn("cannot remove a job's plan", err)
	return err == nil
}

func (r *Record) removePlan() error { return r.stores.Plans.Remove(r.manager.ctx, r.Plan.JobId) }

// cleanUp removes the files of a job that has ended. What it cannot remove is an orphan for a later start.
func (r *Record) cleanUp() {
	if r.Transaction != nil {
		r.Warn("cannot remove a job's staged files", r.Transaction.Discard(r.manager.ctx))
	}
	if r.Plan.Directory != "" {
		r.Warn("cannot remove a job's checkpoints", r.removeCheckpoints())
	}
}

func (r *Record) removeCheckpoints() (err error) {
	m := r.manager
	if r.Coordinator != nil {
		if err = r.Coordinator.Dispose(m.ctx); errors.Is(err, store.ErrUnreadable) {
			return err
		}
	}
	// No fence guards the directory, and the next leader may be running a job with the same id in it.
	if m.Leading() != nil {
		return errors.Join(err, store.ErrFenced)
	}
	return errors.Join(err, checkpoint.RemoveDirectory(m.ctx, m.Files.Unconfined(), r.Plan.Directory))
}

// Warn logs a failure of storage that does not change the job's outcome, unless err is nil.
func (r *Record) Warn(message string, err error) {
	if err != nil {
		r.manager.Log.Warn(message, zap.String("job", r.Plan.JobId), zap.Error(err))
	}
}
