package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/flottdb/flott/internal/base/xslices"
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

// Export returns the catalog of a directory as one record without pages, which any Store can take as its root in one step.
// It changes nothing. If the directory has no catalog, the record is nil.
func Export(dir string) ([]byte, error) {
	s := &storage{store: &FileStore{dir: dir}}
	snapshot, err := s.load()
	if err != nil || s.root == nil {
		return nil, err
	}
	return seal(wholeVersion, snapshot)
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
func (s *FileStore) Save(record []byte) error { return s.write(s.String(), record) }

// SavePage implements Store.
func (s *FileStore) SavePage(name string, content []byte) error {
	return s.write(s.PagePath(name), content)
}

func (s *FileStore) write(path string, content []byte) error {
	if !s.lock.Locked() {
		return os.ErrClosed
	}
	// A directory that was removed took the lock with it, and must not be made anew.
	if _, err := os.Stat(s.dir); err != nil {
		return err
	}
	return fs.ReplacePrivate(path, content)
}

// LoadPage implements Store.
func (s *FileStore) LoadPage(name string) ([]byte, error) { return os.ReadFile(s.PagePath(name)) }

// RemovePage implements Store.
func (s *FileStore) RemovePage(name string) error { return os.Remove(s.PagePath(name)) }

// ListPages implements Store.
func (s *FileStore) ListPages() ([]string, error) {
	entries, err := os.ReadDir(s.PagePath(""))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return xslices.Map(entries, os.DirEntry.Name), err
}

// PagePath implements Store.
func (s *FileStore) PagePath(name string) string { return filepath.Join(s.dir, PagesDirectory, name) }

// Close implements Store.
func (s *FileStore) Close() error { return s.lock.Close() }

func (s *FileStore) String() string { return filepath.Join(s.dir, recordName) }
