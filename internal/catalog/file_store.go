package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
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
		err = makeDir(dir)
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
	s.removeUnfinished()
	return s, nil
}

// removeUnfinished removes what a process that died in Save left behind. Failing to costs only space.
func (s *FileStore) removeUnfinished() {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), "."+recordName); ok && strings.Trim(rest, "0123456789") == "" {
			_ = os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
}

// Load implements Store.
func (s *FileStore) Load() ([]byte, bool, error) {
	record, err := os.ReadFile(s.String())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return record, err == nil, err
}

// Save implements Store.
func (s *FileStore) Save(record []byte) error {
	if !s.lock.Locked() {
		return fs.ErrClosed
	}
	// A table's options can hold secrets, so the file is its owner's alone.
	if err := renameio.WriteFile(s.String(), record, 0o600, renameio.WithTempDir(s.dir)); err != nil {
		return err
	}
	return syncDir(s.dir)
}

// Close implements Store.
func (s *FileStore) Close() error { return s.lock.Close() }

func (s *FileStore) String() string { return filepath.Join(s.dir, recordName) }

// makeDir is os.MkdirAll whose new directories outlast a crash.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(dir)
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return syncDir(parent)
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
