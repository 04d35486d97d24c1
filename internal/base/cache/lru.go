// Package cache keeps recently used values within a count and a number of bytes.
package cache

import (
	"math"
	"sync"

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
}

type entry[V any] struct {
	value V
	bytes int64
}

// LRU forgets what was used longest ago. It is safe for concurrent use.
type LRU[K comparable, V any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[K, entry[V]]
	limits  Limits
	stats   Stats
}

// New returns an empty cache.
func New[K comparable, V any](limits Limits) *LRU[K, V] {
	c := &LRU[K, V]{limits: limits}
	// NewLRU fails only for a size below 1.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ K, e entry[V]) { c.stats.Bytes -= e.bytes })
	return c
}

// Get returns the value of a key.
func (c *LRU[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries.Get(key)
	if ok {
		c.stats.Hits++
	} else {
		c.stats.Misses++
	}
	return e.value, ok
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
	if bytes <= c.limits.Bytes {
		c.entries.Add(key, entry[V]{value, bytes})
		c.stats.Bytes += bytes
		c.trim()
	}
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
