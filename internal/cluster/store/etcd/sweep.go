package etcd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/cluster/store"
)

// strays is the files that were written for a record, and that its key does not point to.
type strays struct {
	name  string
	files []string
	// lost is set if the record has no key, or one that points to a missing file.
	lost bool
}

// strays must not run beside a Put. It lists the files before it reads the pointers under the fence,
// so it finds none of a later leader's.
func (s *keyspace) strays(ctx context.Context) (found []strays, err error) {
	all, err := s.files.List(ctx, "")
	if err != nil {
		return nil, err
	}
	byOwner := map[string][]string{}
	for _, file := range all {
		if name := ownerOf(file); name != "" {
			byOwner[name] = append(byOwner[name], file)
		}
	}
	for name, files := range byOwner {
		kv, err := s.term.get(ctx, s.prefix+name)
		if err != nil {
			return nil, err
		}
		target, _ := s.target(name, kv.GetValue()) // an unreadable pointer is not lost, and sweep leaves its files
		lost := kv == nil || target != "" && !slices.Contains(files, target)
		if files = slices.DeleteFunc(files, func(file string) bool { return file == target }); len(files) > 0 {
			found = append(found, strays{name, files, lost})
		}
	}
	return found, nil
}

// sweep removes the files that no pointer names. It leaves those that are unreadable, and those of a record that is.
func (s *keyspace) sweep(ctx context.Context, log *zap.Logger) error {
	if err := s.files.RemoveUnfinished(ctx, fenced{s.files, s.term}); err != nil {
		return err
	}
	found, err := s.strays(ctx)
	for _, record := range found {
		_, _, failure := s.kind.Load(ctx, s, record.name)
		if failure == nil || errors.Is(failure, fs.ErrNotExist) {
			failure = nil
			for _, file := range record.files {
				failure = errors.Join(failure, s.kind.Discard(ctx, s.files, file))
			}
		}
		if failure != nil {
			log.Warn("cannot remove a file that etcd does not point to", zap.Error(failure))
		}
	}
	return err
}

// restore stores a lost record again from its files. It makes a copy, which no earlier leader knows of.
func (s *keyspace) restore(ctx context.Context, lost strays, log *zap.Logger) error {
	var record []byte
	for i, file := range lost.files {
		payload, _, err := s.kind.Load(ctx, s.files, file)
		if err != nil {
			return fmt.Errorf("etcd has lost the %s, and its file cannot take its place: %w", s.kind, err)
		}
		sealed := s.kind.Seal(payload)
		if i > 0 && !bytes.Equal(record, sealed) {
			return fmt.Errorf("etcd has lost the %s, and %s holds several versions of it; move all but the right one, usually the newest, out of there",
				s.kind, s.files.Root)
		}
		record = sealed
	}
	if err := s.Put(ctx, lost.name, record); err != nil {
		return err
	}
	log.Warn("etcd had lost a record, which was restored from its file", zap.Stringer("kind", s.kind), zap.String("file", s.files.Path(lost.files[0])))
	return nil
}

// lost returns the records that only a file remembers.
func (s *keyspace) lost(ctx context.Context) ([]strays, error) {
	found, err := s.strays(ctx)
	return slices.DeleteFunc(found, func(record strays) bool { return !record.lost }), err
}

// restoreLost mends what the loss of etcd's data, or its return to a backup, did to the catalog and the shared bundles.
// Bundles come before their index, so that after an interruption the next leader starts again.
func restoreLost(ctx context.Context, catalog, index, bundles *keyspace, log *zap.Logger) error {
	lostIndex, err := index.lost(ctx)
	if err != nil {
		return err
	}
	keyspaces := []*keyspace{catalog}
	if len(lostIndex) > 0 {
		keyspaces = append(keyspaces, bundles, index)
	}
	for _, s := range keyspaces {
		lost, err := s.lost(ctx)
		if err != nil {
			return err
		}
		for _, record := range lost {
			// A damaged bundle fails only the queries that use it, and sweep reports it.
			if err := s.restore(ctx, record, log); err != nil && (s != bundles || !errors.Is(err, store.ErrUnreadable)) {
				return err
			}
		}
	}
	return nil
}
