// Package etcd has the stores of a JobManager that leads under high availability. Their keys are in etcd, and point
// to files in high-availability.storageDir. No call succeeds once the leader's election key is gone.
package etcd

import (
	"context"
	"fmt"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/blob"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// Leader is the winner of an election.
type Leader struct {
	Client *clientv3.Client
	// Prefix starts the cluster's keys, and ends with a slash.
	Prefix string
	// The leader's term lasts while Key has CreateRevision.
	Key            string
	CreateRevision int64
}

// Stores is all that survives a leader.
type Stores struct {
	Jobs    *store.Jobs
	Catalog catalog.Store
	Index   sharing.IndexStore
	Blobs   blob.Store
}

// Open returns the stores that cfg chooses, once for each term. ctx must end with the term.
// While etcd is away, calls wait until their own context or the term ends.
//
// Open refuses the directory of another cluster. It restores a catalog and shared bundles that etcd has lost, or else copies those in cluster.data-dir if
// the cluster has none. It then removes the files that etcd does not point to.
func Open(ctx context.Context, fsys *fs.System, leader Leader, cfg *config.Config, log *zap.Logger) (*Stores, error) {
	root, err := rootOf(cfg)
	if err != nil {
		return nil, err
	}
	t := &term{Leader: leader, ctx: ctx}
	var keyspaces []*keyspace
	newKeyspace := func(name string, kind store.Kind) *keyspace {
		s := &keyspace{term: t, prefix: leader.Prefix + "stores/" + name + "/", files: store.Directory{Files: fsys, Root: fs.Join(root, "etcd", name)}, kind: kind}
		keyspaces = append(keyspaces, s)
		return s
	}
	plans, results, checkpoints := newKeyspace("plans", store.KindPlan), newKeyspace("results", store.KindResult), newKeyspace("checkpoints", store.KindCheckpoint)
	tables, index := single{newKeyspace("catalog", store.KindCatalog)}, single{newKeyspace("bundle-index", store.KindBundleIndex)}
	archives := blobs{newKeyspace("bundles", store.KindBundle)}

	if err := claim(t, fsys, root, config.HAStorageTakeOver.Get(cfg), log, tables, index); err != nil {
		return nil, err
	}
	if err := restoreLost(ctx, tables.keyspace, index.keyspace, archives.keyspace, log); err != nil {
		return nil, err
	}
	if err := adoptCatalog(cfg, tables, log); err != nil {
		return nil, err
	}
	if err := adoptBundles(cfg, index, archives, log); err != nil {
		return nil, err
	}
	for _, s := range keyspaces {
		if err := s.sweep(ctx, log); err != nil {
			return nil, err
		}
	}

	jobs, err := store.OpenFiles(ctx, fsys, cfg, root, func(d store.Directory) store.Keyspace { return fenced{d, t} })
	if err != nil {
		return nil, err
	}
	if inEtcd(config.PlanStoreType.Get(cfg)) {
		jobs.Plans = store.PlansOn(plans)
	}
	if jobs.Plans.Durable() {
		jobs.Checkpoints = store.CheckpointsOn(checkpoints)
	}
	if inEtcd(config.ResultStoreType.Get(cfg)) {
		if jobs.Results, err = store.ResultsOn(ctx, results, cfg); err != nil {
			return nil, err
		}
	}
	pages := store.Directory{Files: fsys, Root: fs.Join(root, "etcd", catalog.PagesDirectory)}
	return &Stores{Jobs: jobs, Catalog: catalogStore{tables, pages}, Index: index, Blobs: archives}, nil
}

func inEtcd(storeType string) bool {
	return storeType == config.StoreEtcd || storeType == config.StoreAuto
}

// rootOf returns the cluster's own directory in high-availability.storageDir.
func rootOf(cfg *config.Config) (string, error) {
	key := config.HAStorageDir
	if key.Get(cfg) == "" {
		return "", fmt.Errorf("high availability needs %s: a directory or S3 prefix that every JobManager can reach", key.Name())
	}
	dir, err := fs.Absolute(key.Get(cfg))
	if err != nil {
		return "", fmt.Errorf("%s: %w", key.Name(), err)
	}
	return fs.Join(dir, config.ClusterID.Get(cfg)), nil
}
