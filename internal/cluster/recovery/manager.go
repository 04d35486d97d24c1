// Package recovery keeps in storage what lets a job outlast its JobManager: its plan, its checkpoints and its outcome.
// It knows the order in which they must be written and removed, and nothing of running jobs. Most calls wait for storage.
package recovery

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/checkpoint"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/fs"
)

// maxSweptRoots bounds the checkpoint directories that are remembered to have no orphans.
const maxSweptRoots = 1024

// Options are what a Manager works with.
type Options struct {
	Config *config.Config
	Log    *zap.Logger
	Files  *fs.System
	// Stores is nil if all is kept in memory.
	Stores *store.Jobs
	// Leading fails, without waiting, once another JobManager may lead.
	Leading func() error
	// Daemon says that no other JobManager is at work under this cluster id. Only then are orphans removed.
	Daemon bool
	// IsOrphan reports whether no job needs the checkpoints under an id.
	IsOrphan func(jobID string) bool
}

// Manager holds the stores of all jobs. It is safe for concurrent use.
type Manager struct {
	Options
	ctx context.Context
	// local is in memory, and takes the jobs that the configured stores do not.
	local      *store.Jobs
	owner      string // of checkpoint directories
	background sync.WaitGroup

	mu    sync.Mutex
	swept map[string]bool // the checkpoint directories that hold no orphans
}

// NewManager returns a manager whose work ends with ctx.
func NewManager(ctx context.Context, options Options) *Manager {
	m := &Manager{
		Options: options, ctx: ctx, local: store.InMemory(options.Files.Unconfined(), options.Config),
		owner: config.ClusterID.Get(options.Config), swept: map[string]bool{},
	}
	if m.Stores = cmp.Or(m.Stores, m.local); !m.Daemon {
		m.owner += ".embedded"
	}
	return m
}

// Wait returns once the work that calls have left running is done.
func (m *Manager) Wait() { m.background.Wait() }

// Outcome returns what is stored of a job that has ended, or nil.
func (m *Manager) Outcome(ctx context.Context, id string) (*pb.JobResult, error) {
	result, err := m.local.Results.Get(ctx, id)
	if result == nil && m.Stores != m.local {
		return m.Stores.Results.Get(ctx, id)
	}
	return result, err
}

// sweep removes the orphans in a checkpoint directory, unless it has before.
func (m *Manager) sweep(root string) {
	m.mu.Lock()
	due := m.Daemon && !m.swept[root] && len(m.swept) < maxSweptRoots
	if due {
		m.swept[root] = true
	}
	m.mu.Unlock()
	if due {
		m.removeOrphans(root)
	}
}

// SweepAgain is for when a TaskManager registers, which it does only once its earlier tasks have stopped. If it was frozen or
// cut off, those may have made a job's directory anew after the job had ended. It returns at once.
func (m *Manager) SweepAgain() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for root := range m.swept {
		m.background.Go(func() { m.removeOrphans(root) })
	}
}

func (m *Manager) removeOrphans(root string) {
	removed, err := checkpoint.RemoveOrphans(m.ctx, m.Files.Unconfined(), root, m.owner, m.IsOrphan)
	if err != nil {
		m.Log.Warn("cannot remove the checkpoints of jobs that are gone", zap.String("directory", root), zap.Error(err))
	} else if removed > 0 {
		m.Log.Info("removed the checkpoints of jobs that are gone", zap.String("directory", root), zap.Int("jobs", removed))
	}
}

// StoreError says what a failure of storage means for a job. It returns nil for nil.
func StoreError(failure string, err error) *lifecycle.Error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrFenced), errors.Is(err, context.Canceled):
		return lifecycle.ErrShutdown
	default:
		return lifecycle.Errorf(lifecycle.KindInternal, "%s: %v", failure, err)
	}
}
