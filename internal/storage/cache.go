package storage

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	cacheBytes = 64 << 20
	// entryBytes is roughly what an entry costs beside its value and the text of its key.
	entryBytes = 256
)

type cacheKey struct {
	file File
	fact string
}

type cacheEntry struct {
	value any
	bytes int
}

// cache keeps the most recently used facts about files, within a number of bytes.
type cache struct {
	mu          sync.Mutex
	entries     *simplelru.LRU[cacheKey, cacheEntry]
	used, limit int
}

var facts = newCache(cacheBytes)

func newCache(limit int) *cache {
	c := &cache{limit: limit}
	// NewLRU fails only for a size below 1.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ cacheKey, e cacheEntry) { c.used -= e.bytes })
	return c
}

func (c *cache) get(key cacheKey) (any, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.entries.Get(key)
	return entry.value, ok
}

func (c *cache) put(key cacheKey, value any, bytes int) {
	bytes += entryBytes + len(key.file.Path) + len(key.fact)
	if bytes > c.limit {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, cacheEntry{value, bytes})
	for c.used += bytes; c.used > c.limit; {
		c.entries.RemoveOldest()
	}
}

// Cached returns a fact about one version of a file, calling learn unless the process remembers it. The fact's name
// must spell out everything else that the value depends on. learn returns the value, which is shared and must
// not be changed, and about how many bytes it takes. Nothing is remembered of a file that has not settled.
func Cached[T any](f File, fact string, learn func() (T, int, error)) (T, error) {
	key := cacheKey{f, fact}
	if value, ok := facts.get(key); ok {
		return value.(T), nil
	}
	value, bytes, err := learn()
	if err == nil && f.Settled {
		facts.put(key, value, bytes)
	}
	return value, err
}
