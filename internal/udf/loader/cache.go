// Package loader runs the user functions of jobs. A loader is a pool of child processes for one set of bundles.
package loader

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/flottdb/flott/internal/base/cache"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// Bundle is one bundle of a job.
type Bundle struct {
	Name string
	Hash bundle.Hash
	// Read returns the archive. It is called only within Acquire, and only if the cache lacks the bundle.
	Read func(context.Context) ([]byte, error)
}

// Cache holds the loaders of a TaskManager. It is safe for concurrent use.
type Cache struct {
	memory       int64
	maxProcesses int
	callsPerJob  int
	maxIdle      int
	idleTimeout  time.Duration
	// patience is how long a job waits for its first child while no child at all is given back.
	patience time.Duration
	dir      codeDir

	mu           sync.Mutex
	closed       bool
	hits, misses uint64
	loaders      map[*loader]struct{}
	shared       map[string]*loader
	modules      map[bundle.Hash]*module
	// What nothing uses, oldest first, and the timer that evicts it.
	idleLoaders []*loader
	idleModules []*module
	evictor     *time.Timer
	// processes counts the children, with those about to start, and taken those that are in no idle list.
	processes, taken int
	children         map[*child]struct{}
	// returned, if anyone waits, is closed when a child is given back.
	returned chan struct{}
	// disposing counts the evictions whose processes and files are not gone yet.
	disposing sync.WaitGroup
}

type loader struct {
	// key is the sorted hashes, or empty for a private loader.
	key       string
	modules   []*module
	leases    int
	idleSince time.Time
	idle      []*child
	ended     bool
}

var errClosed = fault.Errorf("the loader is closed")

// NewCache returns an empty cache. It touches no file and starts nothing.
func NewCache(cfg *config.Config) *Cache {
	c := &Cache{
		memory: config.LoaderMemory.Get(cfg), maxProcesses: config.LoaderProcesses.Get(cfg), callsPerJob: runtime.GOMAXPROCS(0),
		maxIdle: config.LoaderMaxIdle.Get(cfg), idleTimeout: config.LoaderIdleTimeout.Get(cfg), patience: 10 * time.Second,
		loaders: map[*loader]struct{}{}, shared: map[string]*loader{}, modules: map[bundle.Hash]*module{}, children: map[*child]struct{}{},
	}
	c.maxProcesses = cmp.Or(c.maxProcesses, max(64, 8*c.callsPerJob))
	c.dir.parent = cmp.Or(config.TmpDir(cfg), os.TempDir())
	return c
}

// Acquire gives one job a loader for its bundles. Jobs share a loader only if they have the same set of hashes and
// all of them say that it is shareable. Children start when a function is first called.
func (c *Cache) Acquire(ctx context.Context, bundles []Bundle, shareable bool) (*Lease, error) {
	bundles = slices.Clone(bundles)
	slices.SortFunc(bundles, func(a, b Bundle) int { return bytes.Compare(a.Hash[:], b.Hash[:]) })
	bundles = slices.CompactFunc(bundles, func(a, b Bundle) bool { return a.Hash == b.Hash })
	var key []byte
	for i := 0; shareable && i < len(bundles); i++ {
		key = append(key, bundles[i].Hash[:]...)
	}
	l, err := c.join(string(key), bundles)
	if err != nil {
		return nil, err
	}
	lease := &Lease{cache: c, loader: l, bundles: bundles}
	for i, m := range l.modules {
		if err := m.store(ctx, &c.dir, bundles[i]); err != nil {
			lease.Release()
			return nil, err
		}
	}
	return lease, nil
}

// join counts one more lease of a loader, which it makes if need be.
func (c *Cache) join(key string, bundles []Bundle) (*loader, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	if l := c.shared[key]; l != nil {
		c.hits++
		l.leases++
		c.idleLoaders = without(c.idleLoaders, l)
		return l, nil
	}
	c.misses++
	l := &loader{key: key, leases: 1}
	for _, b := range bundles {
		m := c.modules[b.Hash]
		if m == nil {
			m = &module{hash: b.Hash, turn: make(chan struct{}, 1)}
			c.modules[b.Hash] = m
		}
		m.loaders++
		c.idleModules = without(c.idleModules, m)
		l.modules = append(l.modules, m)
	}
	c.loaders[l] = struct{}{}
	if key != "" {
		c.shared[key] = l
	}
	return l, nil
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

// Stats counts the acquisitions that found a loader and those that made one, and the loaders that there are.
func (c *Cache) Stats() cache.Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cache.Stats{Hits: c.hits, Misses: c.misses, Entries: len(c.loaders)}
}

// Processes returns the number of child processes.
func (c *Cache) Processes() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.processes
}

// Close ends every loader, fails the calls in progress and removes the compiled code.
func (c *Cache) Close() {
	c.mu.Lock()
	c.closed = true
	if c.evictor != nil {
		c.evictor.Stop()
	}
	var spare []*child
	for l := range c.loaders {
		spare = append(spare, c.end(l, time.Time{})...)
	}
	for ch := range c.children {
		ch.Kill()
	}
	c.announce()
	c.mu.Unlock()
	for _, ch := range spare {
		ch.Close()
	}
	c.disposing.Wait()
	c.dir.remove()
}
