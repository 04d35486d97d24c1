package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/flottdb/flott/internal/fs"
)

const (
	recordName = "catalog.json"
	lockName   = "catalog.lock"
)

// FileStore is a Store in a directory, which it locks until it is closed or its process dies.
type FileStore struct {
	dir  string
	lock *flock.Flock
}

// OpenFileStore makes the directory if it is missing, and fails if another FileStore has it.
func OpenFileStore(dir string) (*FileStore, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = fs.MakePrivateDirectory(dir)
	}
	if err != nil {
		return nil, err
	}
	s := &FileStore{dir: dir, lock: flock.New(filepath.Join(dir, lockName))}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("%s is in use by another JobManager", dir)
	}
	fs.RemoveUnfinished(s.String())
	return s, nil
}

// Load implements Store.
func (s *FileStore) Load() ([]byte, bool, error) {
	record, err := os.ReadFile(s.String())
	if errors.Is(err, os.ErrNotExist) {
		return nil, false, nil
	}
	return record, err == nil, err
}

// Save implements Store.
func (s *FileStore) Save(record []byte) error {
	if !s.lock.Locked() {
		return os.ErrClosed
	}
	// A directory that was removed took the lock with it, and must not be made anew.
	if _, err := os.Stat(s.dir); err != nil {
		return err
	}
	return fs.ReplacePrivate(s.String(), record)
}

// Close implements Store.
func (s *FileStore) Close() error { return s.lock.Close() }

func (s *FileStore) String() string { return filepath.Join(s.dir, recordName) }
