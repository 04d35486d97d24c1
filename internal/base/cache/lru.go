// Package cache keeps recently used values within a count and a number of bytes.
package cache

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Stats describes a cache's use so far, and its contents.
type Stats struct {
	Hits, Misses uint64
	Entries      int
	Bytes        int64
}

// Limits bound a cache. If either is zero, it keeps nothing.
type Limits struct {
	Entries int
	Bytes   int64
	// Patience, if set, suits a cache that is read in cycles, in which plain LRU forgets each entry just before it is wanted.
	// While the oldest entry has been used within that time, a full cache takes only one in admitOneIn of the new ones.
	Patience time.Duration
}

const admitOneIn = 8

type entry[V any] struct {
	value V
	bytes int64
	used  time.Time // only with Patience
}

// LRU forgets what was used longest ago. It is safe for concurrent use.
type LRU[K comparable, V any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[K, *entry[V]]
	limits  Limits
	stats   Stats
	// contenders counts the entries that came while the cache was full of recent ones.
	contenders uint
}

// New returns an empty cache.
func New[K comparable, V any](limits Limits) *LRU[K, V] {
	c := &LRU[K, V]{limits: limits}
	// NewLRU fails only for a size below 1.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ K, e *entry[V]) { c.stats.Bytes -= e.bytes })
	return c
}

// Get returns the value of a key.
func (c *LRU[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries.Get(key)
	if !ok {
		c.stats.Misses++
		return value, false
	}
	c.stats.Hits++
	c.touch(e)
	return e.value, true
}

func (c *LRU[K, V]) touch(e *entry[V]) {
	if c.limits.Patience > 0 {
		e.used = time.Now()
	}
}

// GetValid is Get for values that can go out of date. It drops one that valid rejects, and counts that as a miss.
// valid runs without the cache's lock.
func (c *LRU[K, V]) GetValid(key K, valid func(V) bool) (value V, ok bool) {
	c.mu.Lock()
	e, found := c.entries.Get(key)
	c.mu.Unlock()
	ok = found && valid(e.value)

	c.mu.Lock()
	defer c.mu.Unlock()
	if ok {
		c.stats.Hits++
		return e.value, true
	}
	if c.stats.Misses++; found {
		c.entries.Remove(key)
	}
	return value, false
}

// Put keeps a value that takes so many bytes with its key, unless that is more than the whole cache may.
func (c *LRU[K, V]) Put(key K, value V, bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	if bytes <= c.limits.Bytes && c.admits(bytes) {
		e := &entry[V]{value: value, bytes: bytes}
		c.touch(e)
		c.entries.Add(key, e)
		c.stats.Bytes += bytes
		c.trim()
	}
}

func (c *LRU[K, V]) admits(bytes int64) bool {
	_, oldest, ok := c.entries.GetOldest()
	if !ok || c.stats.Bytes+bytes <= c.limits.Bytes || c.limits.Patience == 0 || time.Since(oldest.used) > c.limits.Patience {
		return true
	}
	c.contenders++
	return c.contenders%admitOneIn == 0
}

// Resize sets new limits, and forgets what exceeds them.
func (c *LRU[K, V]) Resize(limits Limits) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.limits = limits
	c.trim()
}

func (c *LRU[K, V]) trim() {
	for c.stats.Bytes > c.limits.Bytes || c.entries.Len() > c.limits.Entries {
		c.entries.RemoveOldest()
	}
}

// Stats returns the counters as they are now.
func (c *LRU[K, V]) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.stats
	stats.Entries = c.entries.Len()
	return stats
}
