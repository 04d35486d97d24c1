package etcd

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/fs"
)

const (
	// identityName names both the key under the cluster's prefix and the file in its directory.
	identityName = "identity"
	// unmarked stands for the identity of a directory that has no such file.
	unmarked = "unmarked"
)

// claim fails unless root is this cluster's directory, because a leader removes the files that its etcd does not point to.
// The directory is the cluster's if it holds the same random identity as etcd. etcd's own cluster ID would not do:
// it follows from the members' addresses and token, so two etcds can share it and a restored one can have another.
//
// A directory without an identity is marked, unless etcd points to none of the files that it holds of the singles.
func claim(t *term, fsys *fs.System, root, takeOver string, log *zap.Logger, singles ...single) error {
	key, path := t.Prefix+identityName, fs.Join(root, identityName)
	files, err := fsys.For(path)
	if err != nil {
		return err
	}
	seen, err := t.get(t.ctx, key)
	if err != nil {
		return err
	}
	var ours []byte
	if seen != nil {
		if ours, err = store.KindIdentity.Unseal(seen.Value, "etcd key "+key); err != nil {
			return err
		}
	}

	owner, foreign := []byte(unmarked), true
	marked, tag, err := files.LoadRecord(t.ctx, path)
	if errors.Is(err, os.ErrNotExist) {
		foreign, err = allLost(t.ctx, singles)
	} else if err == nil {
		owner, err = store.KindIdentity.Unseal(marked, path)
	}
	switch {
	case err != nil:
		return err
	case seen != nil && string(owner) == string(ours):
		return nil
	case foreign && takeOver != string(owner):
		return fmt.Errorf("%s belongs to a cluster with another etcd or prefix; give this one its own %s or %s, or, if this etcd replaces that one, set %s=%s",
			root, config.HAStorageDir.Name(), config.ClusterID.Name(), config.HAStorageTakeOver.Name(), owner)
	}

	// A new identity makes the setting that allowed a take-over useless for another. The key comes first, so that the next
	// leader can finish after an interruption.
	if foreign || seen == nil {
		ours = []byte(rand.Text())
	}
	record := store.KindIdentity.Seal(ours)
	if _, err := t.change(t.ctx, key, seen, clientv3.OpPut(key, string(record))); err != nil {
		return err
	}
	if err := swap(t.ctx, files, path, tag, marked, record); err != nil {
		return fmt.Errorf("cannot mark %s as this cluster's: %w", root, err)
	}
	if foreign {
		log.Warn("took over the storage directory of another etcd", zap.String("directory", root), zap.ByteString("from", owner))
	}
	return nil
}

// swap writes a file unless it has changed since it was read. S3 compares the tag, and a local file needs a lock.
func swap(ctx context.Context, files fs.Store, path, tag string, read, record []byte) error {
	if !fs.IsRemote(path) {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		lock := flock.New(path+".lock", flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		if _, err := lock.TryLockContext(ctx, firstPause); err != nil {
			return err
		}
		defer lock.Close()
		if now, _, err := files.LoadRecord(ctx, path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		} else if !bytes.Equal(now, read) {
			return fs.ErrRecordChanged
		}
	}
	return files.SwapRecord(ctx, path, tag, record)
}

// allLost reports whether the singles have files, and etcd points to none of them.
func allLost(ctx context.Context, singles []single) (bool, error) {
	found := false
	for _, s := range singles {
		lost, err := s.keyspace.lost(ctx)
		if err != nil {
			return false, err
		}
		if len(lost) > 0 {
			found = true
		} else if _, _, err := s.keyspace.Get(ctx, currentName); err == nil {
			return false, nil
		}
	}
	return found, nil
}
