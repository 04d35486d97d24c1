// Package catalog holds the cluster's table definitions as a series of immutable snapshots.
package catalog

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	pb "github.com/flottdb/flott/api/flott/v1"
)

// The catalog and the database that hold every table.
const (
	DefaultCatalog  = "default_catalog"
	DefaultDatabase = "default_database"
)

// The reasons why a change is refused.
var (
	ErrExists   = errors.New("already exists")
	ErrNotFound = errors.New("does not exist")
)

// Catalog is safe for concurrent use. Readers never wait for writers.
type Catalog struct {
	writing sync.Mutex
	current atomic.Pointer[Snapshot]
}

// New returns an empty catalog.
func New() *Catalog {
	c := &Catalog{}
	c.current.Store(&Snapshot{tables: map[string]*pb.Table{}})
	return c
}

// Snapshot returns the catalog as it is now.
func (c *Catalog) Snapshot() *Snapshot { return c.current.Load() }

// CreateTable adds a table, which nobody may change afterwards, or returns ErrExists.
func (c *Catalog) CreateTable(t *pb.Table) error {
	return c.update(func(next *Snapshot) error {
		if next.tables[t.GetName()] != nil {
			return ErrExists
		}
		next.tables[t.GetName()] = t
		return nil
	})
}

// DropTable removes the table with exactly this name, or returns ErrNotFound.
func (c *Catalog) DropTable(name string) error {
	return c.update(func(next *Snapshot) error {
		if next.tables[name] == nil {
			return ErrNotFound
		}
		delete(next.tables, name)
		return nil
	})
}

// update publishes a changed copy of the current snapshot, unless change fails.
func (c *Catalog) update(change func(next *Snapshot) error) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	current := c.Snapshot()
	next := &Snapshot{version: current.version + 1, tables: maps.Clone(current.tables)}
	if err := change(next); err != nil {
		return err
	}
	c.current.Store(next)
	return nil
}

// Snapshot is the catalog at one moment. A statement is planned against one snapshot.
type Snapshot struct {
	version uint64
	tables  map[string]*pb.Table
}

// Version counts the changes that led to the snapshot.
func (s *Snapshot) Version() uint64 { return s.version }

// Tables returns the table with exactly this name or, failing that, those that differ from it in letter case
// alone, sorted by name. The caller must not change them.
func (s *Snapshot) Tables(name string) []*pb.Table {
	if t := s.tables[name]; t != nil {
		return []*pb.Table{t}
	}
	var found []*pb.Table
	for other, t := range s.tables {
		if strings.EqualFold(other, name) {
			found = append(found, t)
		}
	}
	slices.SortFunc(found, func(a, b *pb.Table) int { return strings.Compare(a.GetName(), b.GetName()) })
	return found
}

// TableNames returns the name of every table, sorted.
func (s *Snapshot) TableNames() []string { return slices.Sorted(maps.Keys(s.tables)) }
