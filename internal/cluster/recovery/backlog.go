package recovery

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/checkpoint"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// ErrUnfit marks a stored plan that was read whole, and that this JobManager cannot run.
var ErrUnfit = errors.New("its plan was left untouched")

// Backlog is the jobs that an earlier JobManager had not ended.
type Backlog struct {
	Plans      []*pb.ExecutionPlan // oldest first
	Unreadable map[string]error
	root       string // of the cluster's own checkpoints
}

// Backlog reads the plan store.
func (m *Manager) Backlog() (Backlog, error) {
	backlog := Backlog{Unreadable: map[string]error{}}
	if root := config.CheckpointDir.Get(m.Config); root != "" {
		directory, err := checkpoint.Directory(root, "", m.owner)
		if err != nil {
			return backlog, fmt.Errorf("%s: %w", config.CheckpointDir.Name(), err)
		}
		backlog.root = checkpoint.Root(directory)
	}
	ids, err := m.Stores.Plans.JobIDs(m.ctx)
	if err != nil {
		return backlog, fmt.Errorf("cannot list the stored plans: %w", err)
	}
	for _, id := range ids {
		switch plan, err := m.Stores.Plans.Get(m.ctx, id); {
		case errors.Is(err, store.ErrUnreadable):
			backlog.Unreadable[id] = err
		case err != nil:
			return backlog, fmt.Errorf("cannot read the plan of job %s: %w", id, err)
		case slices.ContainsFunc(plan.GetBundles(), func(b *pb.BoundBundle) bool { return len(b.Hash) != len(bundle.Hash{}) }):
			backlog.Unreadable[id] = fmt.Errorf("a bundle has no hash; %w", ErrUnfit)
		case plan != nil:
			backlog.Plans = append(backlog.Plans, plan)
		}
	}
	slices.SortFunc(backlog.Plans, func(a, b *pb.ExecutionPlan) int { return cmp.Compare(a.SubmittedUnixNanos, b.SubmittedUnixNanos) })
	return backlog, nil
}

// Bundles returns the archives that the jobs need, which must outlast the opening of the bundle store.
func (b Backlog) Bundles() (bundles []*pb.BoundBundle) {
	for _, plan := range b.Plans {
		bundles = append(bundles, plan.Bundles...)
	}
	return bundles
}

// Sweep removes the checkpoints that belong to no job. Call it once IsOrphan knows the jobs of the backlog.
func (m *Manager) Sweep(backlog Backlog) {
	if backlog.root != "" {
		m.sweep(backlog.root)
	}
	for _, plan := range backlog.Plans {
		if plan.Directory != "" {
			m.sweep(checkpoint.Root(plan.Directory))
		}
	}
	ids, err := m.Stores.Checkpoints.JobIDs(m.ctx)
	for _, id := range ids {
		if m.IsOrphan(id) {
			// The directory's name went with the plan. Any will do, since these records are not in it.
			err = errors.Join(err, checkpoint.NewCoordinator(m.Stores.Checkpoints, id, "gone").Dispose(m.ctx))
		}
	}
	if err != nil {
		m.Log.Warn("cannot remove the manifests of jobs that are gone", zap.Error(err))
	}
}
