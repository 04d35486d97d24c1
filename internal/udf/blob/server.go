package blob

import (
	"errors"
	"fmt"
	"sync"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/udf/bundle"
)

// Server counts the references to each archive of a Store, and deletes one when its last is released.
// It is safe for concurrent use. Retain and Release never wait for the store.
type Server struct {
	// Collected, if set before the first Release, learns of each deletion.
	Collected func(bundle.Hash)

	store Store
	log   *zap.Logger
	// writing orders Put and Delete, so that an archive that returns is not deleted by its earlier collection.
	writing    sync.Mutex
	collecting sync.WaitGroup

	mu      sync.Mutex
	closed  bool
	entries map[bundle.Hash]entry
}

type entry struct {
	references int
	size       int64
}

// Held is a reference that was made before the Server started.
type Held struct {
	Hash bundle.Hash
	Size int64
}

// NewServer returns a server with the given references, and deletes every other archive of the store.
func NewServer(store Store, held []Held, log *zap.Logger) (*Server, error) {
	s := &Server{store: store, log: log, entries: map[bundle.Hash]entry{}}
	for _, h := range held {
		s.entries[h.Hash] = entry{s.entries[h.Hash].references + 1, h.Size}
	}
	stored, err := store.List()
	for _, hash := range stored {
		s.collect(hash)
	}
	return s, err
}

// Put stores an archive and takes a reference to it. It rewrites one that is there, which mends any damage.
func (s *Server) Put(hash bundle.Hash, archive []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return errors.New("the JobManager is shutting down")
	}
	if err := s.store.Put(hash, archive); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries[hash] = entry{s.entries[hash].references + 1, int64(len(archive))}
	return nil
}

// Retain takes one more reference to an archive that has one.
func (s *Server) Retain(hash bundle.Hash) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries[hash] = entry{s.referenced(hash).references + 1, s.entries[hash].size}
}

// Release gives up a reference.
func (s *Server) Release(hash bundle.Hash) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.referenced(hash)
	e.references--
	s.entries[hash] = e
	if e.references == 0 && !s.closed {
		s.collecting.Go(func() { s.collect(hash) })
	}
}

func (s *Server) referenced(hash bundle.Hash) entry {
	e := s.entries[hash]
	if e.references == 0 {
		panic("blob: no reference to " + hash.String())
	}
	return e
}

func (s *Server) collect(hash bundle.Hash) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	wanted := s.entries[hash].references > 0
	s.mu.Unlock()
	if wanted {
		return
	}
	if err := s.store.Delete(hash); err != nil {
		s.log.Warn("cannot delete an unused bundle; the next start will try again", zap.Error(err))
	}
	s.mu.Lock()
	delete(s.entries, hash)
	s.mu.Unlock()
	if s.Collected != nil {
		s.Collected(hash)
	}
}

// Get returns an archive that has its hash. The bytes must not be changed.
func (s *Server) Get(hash bundle.Hash) ([]byte, error) {
	archive, err := s.store.Get(hash)
	if err != nil {
		return nil, fmt.Errorf("the JobManager cannot read its copy; add the bundle again: %w", err)
	}
	if bundle.HashOf(archive) != hash {
		return nil, fmt.Errorf("the JobManager's copy, blob %s, is damaged; add the bundle again", hash)
	}
	return archive, nil
}

// Usage returns the number and the size of the stored archives.
func (s *Server) Usage() (blobs int, bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.entries {
		bytes += e.size
	}
	return len(s.entries), bytes
}

// Close returns once the server has made its last change to the store.
func (s *Server) Close() {
	s.writing.Lock()
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.writing.Unlock()
	s.collecting.Wait()
}
