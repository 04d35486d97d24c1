package store

import (
	"context"
	"fmt"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/fs"
)

// InMemory returns the standalone plan store and the embedded result store.
// Checkpoints are files in their job's directory, or in memory if it has none.
func InMemory(fsys *fs.System, cfg *config.Config) *Jobs {
	return &Jobs{
		Plans:       &standalonePlans{plans: map[string]*pb.ExecutionPlan{}},
		Results:     &embeddedResults{kept: newRetention[*pb.JobResult](cfg, nil)},
		Checkpoints: &checkpointFactory{files: fsys},
	}
}

// Open returns the stores that cfg chooses for a JobManager without high availability, which must hold the lock
// of cluster.data-dir.
func Open(ctx context.Context, fsys *fs.System, cfg *config.Config) (*Jobs, error) {
	for _, key := range []config.Key[string]{config.PlanStoreType, config.ResultStoreType} {
		if key.Get(cfg) == config.StoreEtcd {
			return nil, fmt.Errorf("%s=%s needs %s=%s; without it, use %s",
				key.Name(), config.StoreEtcd, config.HAType.Name(), config.HAEtcd, config.StoreFile)
		}
	}
	return OpenFiles(ctx, fsys, cfg, config.DataDir.Get(cfg), func(d Directory) Keyspace { return d })
}

// OpenFiles returns the stores of InMemory, except that those of the type `file` are in directories below root.
// It reaches each directory through the keyspace that guard returns.
func OpenFiles(ctx context.Context, fsys *fs.System, cfg *config.Config, root string, guard func(Directory) Keyspace) (*Jobs, error) {
	open := func(parent, name string) (Keyspace, error) {
		path, err := fs.Absolute(fs.Join(parent, name))
		if err != nil {
			return nil, err
		}
		keyspace := guard(Directory{fsys, path})
		return keyspace, Directory{fsys, path}.RemoveUnfinished(ctx, keyspace)
	}
	jobs := InMemory(fsys, cfg)
	if config.PlanStoreType.Get(cfg) == config.StoreFile {
		keyspace, err := open(root, "plans")
		if err != nil {
			return nil, fmt.Errorf("cannot open the execution plan store: %w", err)
		}
		jobs.Plans = PlansOn(keyspace)
	}
	if config.ResultStoreType.Get(cfg) == config.StoreFile {
		if path := config.ResultStorePath.Get(cfg); path != "" {
			root = fs.Join(path, config.ClusterID.Get(cfg))
		}
		keyspace, err := open(root, "results")
		if err == nil {
			jobs.Results, err = ResultsOn(ctx, keyspace, cfg)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot open the job result store: %w", err)
		}
	}
	return jobs, nil
}
