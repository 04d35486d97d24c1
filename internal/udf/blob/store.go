// Package blob keeps the archives of bundles by their hash: with reference counts on the JobManager, and in a cache on each TaskManager.
package blob

import (
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/flottdb/flott/internal/udf/bundle"
)

// Store holds archives. Get may be called at any time, and the other methods one at a time.
type Store interface {
	// Put adds or rewrites an archive, and returns once that will outlast a crash. Nobody changes the bytes afterwards.
	Put(hash bundle.Hash, archive []byte) error
	// Get returns bytes that must not be changed, and does not check them.
	Get(hash bundle.Hash) ([]byte, error)
	Delete(hash bundle.Hash) error
	List() ([]bundle.Hash, error)
}

// MemoryStore is a Store that ends with its process. The zero value is empty.
type MemoryStore struct {
	mu       sync.Mutex
	archives map[bundle.Hash][]byte
}

// Put implements Store.
func (s *MemoryStore) Put(hash bundle.Hash, archive []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.archives == nil {
		s.archives = map[bundle.Hash][]byte{}
	}
	s.archives[hash] = archive
	return nil
}

// Get implements Store.
func (s *MemoryStore) Get(hash bundle.Hash) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if archive, ok := s.archives[hash]; ok {
		return archive, nil
	}
	return nil, fs.ErrNotExist
}

// Delete implements Store.
func (s *MemoryStore) Delete(hash bundle.Hash) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.archives, hash)
	return nil
}

// List implements Store.
func (s *MemoryStore) List() ([]bundle.Hash, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.archives)), nil
}
