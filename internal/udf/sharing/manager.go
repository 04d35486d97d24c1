// Package sharing is the JobManager's side of bundles: the shared names, the uploads for single jobs,
// and the binding of names to archives that a job keeps.
package sharing

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/suggest"
	"github.com/flottdb/flott/internal/udf/blob"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/disk"
)

// An error of this package is the caller's mistake, unless it is ErrStore.
var (
	ErrStore    = errors.New("cannot store the bundle")
	ErrNotFound = errors.New("no shared bundle")
	ErrExists   = errors.New("a different bundle is shared")
	ErrFull     = errors.New("too many uploads wait for their jobs; try again later")
	// ErrGone means that a request refers to an archive that the JobManager has ceased to hold.
	ErrGone = errors.New("upload the bundle again")
)

// Shared is a bundle under a shared name. Its JSON form is stored, and is served by REST.
type Shared struct {
	Name     string           `json:"name"`
	Hash     bundle.Hash      `json:"hash"`
	Size     int64            `json:"size"`
	Added    time.Time        `json:"added"`
	Manifest *bundle.Manifest `json:"manifest"`
}

// SharedJarManager keeps the bundles of a cluster. It is safe for concurrent use, and no look-up waits for a store.
type SharedJarManager struct {
	// Blobs has a reference for each shared name, each waiting upload, and each bundle of a request or a job.
	Blobs *blob.Server

	cfg   *config.Config
	index IndexStore
	files *disk.Files
	// changing orders the changes of shared, which is replaced under both locks and never modified.
	changing sync.Mutex

	mu            sync.RWMutex
	shared        map[string]Shared
	uploads       map[string]*upload
	uploadedBytes int64
}

// New returns a manager that keeps its bundles in memory.
func New(cfg *config.Config, log *zap.Logger) *SharedJarManager {
	m, err := Open(noIndex{}, &blob.MemoryStore{}, cfg, log)
	if err != nil {
		panic(err)
	}
	return m
}

// Open returns the manager of the stores, and collects the archives that the index lacks.
// If it cannot read the index, it changes neither store. It keeps the archives of stored jobs too, for Adopt.
func Open(index IndexStore, store blob.Store, cfg *config.Config, log *zap.Logger, stored ...*pb.BoundBundle) (*SharedJarManager, error) {
	var bundles []Shared
	record, found, err := index.Load()
	if found {
		bundles, err = decodeIndex(record)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the index of shared bundles, %s: %w", index, err)
	}
	m := &SharedJarManager{cfg: cfg, index: index, files: disk.NewFiles(), shared: map[string]Shared{}, uploads: map[string]*upload{}}
	var held []blob.Held
	for _, b := range stored {
		if b.Origin != pb.BoundBundle_INSTALLED {
			held = append(held, blob.Held{Hash: bundle.Hash(b.Hash)})
		}
	}
	for _, b := range bundles {
		m.shared[b.Name], held = b, append(held, blob.Held{Hash: b.Hash, Size: b.Size})
	}
	if m.Blobs, err = blob.NewServer(store, held, log); err != nil {
		return nil, fmt.Errorf("cannot list the stored bundles: %w", err)
	}
	return m, nil
}

// Close drops the waiting uploads, and returns after the last change to the stores.
func (m *SharedJarManager) Close() {
	m.mu.RLock()
	waiting := slices.Collect(maps.Keys(m.uploads))
	m.mu.RUnlock()
	for _, id := range waiting {
		m.expire(id)
	}
	m.changing.Lock()
	defer m.changing.Unlock()
	m.Blobs.Close()
}

// List returns the shared bundles by name.
func (m *SharedJarManager) List() []Shared {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return sorted(m.shared)
}

func sorted(shared map[string]Shared) []Shared {
	list := slices.AppendSeq([]Shared{}, maps.Values(shared))
	slices.SortFunc(list, func(a, b Shared) int { return strings.Compare(a.Name, b.Name) })
	return list
}

// Get returns the bundle under a shared name.
func (m *SharedJarManager) Get(name string) (Shared, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.lookUp(name)
}

func (m *SharedJarManager) lookUp(name string) (Shared, error) {
	if b, ok := m.shared[name]; ok {
		return b, nil
	}
	if err := bundle.CheckName(name); err != nil {
		return Shared{}, err
	}
	if nearest, ok := suggest.Nearest(name, slices.Sorted(maps.Keys(m.shared))); ok {
		return Shared{}, fmt.Errorf("%w %q; did you mean %q?", ErrNotFound, name, nearest)
	}
	return Shared{}, fmt.Errorf("%w %q", ErrNotFound, name)
}

// check refuses a bad name or archive.
func check(name string, archive []byte) (bundle.Reference, error) {
	if err := bundle.CheckName(name); err != nil {
		return bundle.Reference{}, err
	}
	opened, err := bundle.Open(archive)
	if err != nil {
		return bundle.Reference{}, fmt.Errorf("bundle %q: %w", name, err)
	}
	return bundle.Reference{Name: name, Hash: opened.Hash, Manifest: opened.Manifest}, nil
}

// Add shares an archive, which nobody may change afterwards, and reports whether the name is new.
// It takes the place of a different archive only if told to replace.
func (m *SharedJarManager) Add(name string, archive []byte, replace bool) (added Shared, created bool, err error) {
	checked, err := check(name, archive)
	if err != nil {
		return Shared{}, false, err
	}
	m.changing.Lock()
	defer m.changing.Unlock()
	old, existed := m.shared[name]
	if existed && old.Hash != checked.Hash && !replace {
		return Shared{}, false, fmt.Errorf("%w as %q; PUT replaces it", ErrExists, name)
	}
	if err := m.Blobs.Put(checked.Hash, archive); err != nil {
		return Shared{}, false, fmt.Errorf("%w %q: %w", ErrStore, name, err)
	}
	if old.Hash == checked.Hash {
		m.Blobs.Release(old.Hash)
		return old, false, nil
	}
	added = Shared{Name: name, Hash: checked.Hash, Size: int64(len(archive)), Added: time.Now().UTC().Truncate(time.Second), Manifest: checked.Manifest}
	next := maps.Clone(m.shared)
	next[name] = added
	if err := m.save(next); err != nil {
		// A failed save may have replaced the record, so the archive stays until the old record is back for certain.
		if m.save(m.shared) == nil {
			m.Blobs.Release(added.Hash)
		}
		return Shared{}, false, err
	}
	if existed {
		m.Blobs.Release(old.Hash)
	}
	return added, !existed, nil
}

// Remove ends the sharing of a name. The jobs that have its archive keep it.
func (m *SharedJarManager) Remove(name string) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	old, err := m.lookUp(name)
	if err != nil {
		return err
	}
	next := maps.Clone(m.shared)
	delete(next, name)
	if err := m.save(next); err != nil {
		return err
	}
	m.Blobs.Release(old.Hash)
	return nil
}

func (m *SharedJarManager) save(next map[string]Shared) error {
	record, err := encodeIndex(sorted(next))
	if err == nil {
		err = m.index.Save(record)
	}
	if err != nil {
		return fmt.Errorf("%w index %s: %w", ErrStore, m.index, err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.shared = next
	return nil
}
