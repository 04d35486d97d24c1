package jobmanager

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/s3"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/blob"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// Home is where a JobManager keeps what outlasts it.
type Home struct {
	Catalog catalog.Store
	Index   sharing.IndexStore
	Blobs   blob.Store
	Jobs    *store.Jobs
	// Files is the file system that those are on.
	Files *fs.System
	// Epoch is the leader's term, and Leading fails, without waiting, once that may be over. Both are zero without an election.
	Epoch   uint64
	Leading func() error
}

// LocalHome returns cluster.data-dir, which stays locked until its catalog is closed.
func LocalHome(ctx context.Context, cfg *config.Config) (Home, error) {
	dir, err := filepath.Abs(config.DataDir.Get(cfg))
	var tables *catalog.FileStore
	if err == nil {
		tables, err = catalog.OpenFileStore(dir)
	}
	if err != nil {
		return Home{}, fmt.Errorf("%w; check %s", err, config.DataDir.Name())
	}
	files := s3.System(cfg)
	jobs, err := store.Open(ctx, files.Unconfined(), cfg)
	if err != nil {
		files.Close()
		return Home{}, errors.Join(err, tables.Close())
	}
	return Home{Catalog: tables, Index: sharing.IndexFile(filepath.Join(dir, "shared-jars.json")), Blobs: blob.DirStore(filepath.Join(dir, "blobs")), Jobs: jobs, Files: files}, nil
}
