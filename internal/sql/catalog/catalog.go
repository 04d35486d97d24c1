// Package catalog holds the cluster's databases, tables, views and functions as a series of immutable snapshots,
// and keeps the latest in a Store, entry by entry.
package catalog

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
)

// The only catalog, the database that always exists, and the one that describes the others.
const (
	DefaultCatalog    = "default_catalog"
	DefaultDatabase   = "default_database"
	InformationSchema = "information_schema"
)

// ErrStore marks a change that was not made because the store failed.
var ErrStore = errors.New("the catalog could not be stored, and is unchanged")

// Catalog is safe for concurrent use. Readers never wait for writers.
type Catalog struct {
	// storage is nil for a catalog in memory.
	storage *storage
	writing sync.Mutex
	current atomic.Pointer[Snapshot]
	// reserved has the names that Create holds. writing guards it.
	reserved []*reservation
}

// New returns an empty catalog that lives in memory.
func New() *Catalog {
	c := &Catalog{}
	c.current.Store(empty())
	return c
}

// Open returns the catalog that a store holds, or an empty one if it holds none. Once it has read all of that,
// it removes the pages that interrupted changes left. The catalog owns the store, which is closed if Open fails.
func Open(store Store) (*Catalog, error) {
	c := &Catalog{storage: &storage{store: store}}
	stored, err := c.storage.load()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read the catalog in %s, and left it untouched: %w", store, err), store.Close())
	}
	// The process that wrote the root may have died before that was durable.
	if len(c.storage.unused) > 0 && store.Save(c.storage.root) == nil {
		c.storage.removeUnused()
	}
	c.current.Store(stored)
	return c, nil
}

// Close waits for a change that is being stored, and releases the store.
func (c *Catalog) Close() error {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.storage == nil {
		return nil
	}
	return c.storage.store.Close()
}

// Snapshot returns the catalog as it is now.
func (c *Catalog) Snapshot() *Snapshot { return c.current.Load() }

// Update stores and then publishes the snapshot that change derives from the current one, unless that is
// the current one itself or change fails. All the entries that differ are stored in one atomic step.
// No other change happens meanwhile. It refuses a change to a reserved name.
func (c *Catalog) Update(change func(current *Snapshot) (*Snapshot, error)) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	current := c.Snapshot()
	next, err := change(current)
	if err != nil || next == current {
		return err
	}
	for _, r := range c.reserved {
		if next.Databases.Get(r.database) == nil || next.Relations(r.database).Get(r.name) != current.Relations(r.database).Get(r.name) {
			return reservedError{r}
		}
	}
	next.Revision = current.Revision + 1
	if c.storage != nil {
		if err := c.storage.save(current, next); err != nil {
			return fmt.Errorf("%w: %w", ErrStore, err)
		}
	}
	c.current.Store(next)
	return nil
}
