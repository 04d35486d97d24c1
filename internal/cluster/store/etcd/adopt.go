package etcd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/blob"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// What a JobManager without high availability keeps in cluster.data-dir.
const localCatalog, localIndex, localBlobs = "catalog.json", "shared-jars.json", "blobs"

// adopt copies a local file into an empty store, and leaves the original. read returns its record, or nil if there is none.
func adopt(path string, into single, log *zap.Logger, read func() ([]byte, error)) error {
	if kv, err := into.keyspace.term.get(into.keyspace.term.ctx, into.keyspace.prefix+currentName); kv != nil || err != nil {
		return err
	}
	record, err := read()
	if err == nil {
		if record == nil {
			return nil
		}
		err = into.Save(record)
	}
	if err != nil {
		return fmt.Errorf("cannot take over the %s in %s: %w", into.keyspace.kind, path, err)
	}
	log.Info("copied into the high-availability storage; the original is no longer used", zap.String("file", path))
	return nil
}

// adoptCatalog gives a cluster that turns high availability on the catalog that it had.
func adoptCatalog(cfg *config.Config, into single, log *zap.Logger) error {
	dir := config.DataDir.Get(cfg)
	return adopt(filepath.Join(dir, localCatalog), into, log, func() ([]byte, error) { return catalog.Export(dir) })
}

// adoptBundles does the same for the shared bundles. Their index comes last, and so marks a complete copy.
func adoptBundles(cfg *config.Config, index single, archives blobs, log *zap.Logger) error {
	dir := config.DataDir.Get(cfg)
	path := filepath.Join(dir, localIndex)
	return adopt(path, index, log, func() ([]byte, error) {
		record, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		manager, err := sharing.Open(inMemory(record), &blob.MemoryStore{}, cfg, log)
		if err != nil {
			return nil, err
		}
		defer manager.Close()
		for _, shared := range manager.List() {
			archive, err := blob.DirStore(filepath.Join(dir, localBlobs)).Get(shared.Hash)
			if errors.Is(err, fs.ErrNotExist) {
				log.Warn("a shared bundle has no archive; add it again", zap.String("bundle", shared.Name), zap.Error(err))
				continue
			}
			if err == nil {
				err = archives.Put(shared.Hash, archive)
			}
			if err != nil {
				return nil, err
			}
		}
		return record, nil
	})
}

func inMemory(record []byte) *catalog.MemoryStore {
	memory := &catalog.MemoryStore{}
	_ = memory.Save(record) // it cannot fail
	return memory
}
