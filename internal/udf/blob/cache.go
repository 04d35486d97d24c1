package blob

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/flottdb/flott/internal/base/cache"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// maxCached bounds the cache's open files.
const maxCached = 128

// Download fetches an archive from the JobManager.
type Download func(context.Context, bundle.Hash) ([]byte, error)

// Cache keeps downloaded archives in files that have no name, so that nothing is left of them however the process ends.
// It is safe for concurrent use.
type Cache struct {
	dir      string
	maxBytes int64

	mu      sync.Mutex
	files   *simplelru.LRU[bundle.Hash, cached]
	flights map[bundle.Hash]*flight
	stats   cache.Stats
}

type cached struct {
	file *os.File
	size int64
}

// flight is one look-up, which everyone who wants its hash meanwhile waits for.
type flight struct {
	done    chan struct{}
	archive []byte
	err     error
}

// NewCache returns an empty cache that takes up to maxBytes in dir.
func NewCache(dir string, maxBytes int64) *Cache {
	c := &Cache{dir: dir, maxBytes: maxBytes, flights: map[bundle.Hash]*flight{}}
	// NewLRU fails only for a size below 1.
	c.files, _ = simplelru.NewLRU(maxCached, func(_ bundle.Hash, e cached) {
		c.stats.Bytes -= e.size
		_ = e.file.Close()
	})
	return c
}

// Get returns an archive that has the hash, and must not be changed. It downloads one that is missing or damaged,
// and then keeps it if told to.
func (c *Cache) Get(ctx context.Context, hash bundle.Hash, keep bool, download Download) ([]byte, error) {
	for {
		c.mu.Lock()
		f, joined := c.flights[hash]
		if !joined {
			f = &flight{done: make(chan struct{}), err: errors.New("the download broke off")}
			c.flights[hash] = f
		}
		c.mu.Unlock()
		if !joined {
			defer c.land(hash, f)
			f.archive, f.err = c.find(ctx, hash, keep, download)
			return f.archive, f.err
		}
		select {
		case <-f.done:
			// A failure may be the other job's own, such as its cancellation.
			if f.err == nil {
				return f.archive, nil
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Cache) land(hash bundle.Hash, f *flight) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.flights, hash)
	close(f.done)
}

func (c *Cache) find(ctx context.Context, hash bundle.Hash, keep bool, download Download) ([]byte, error) {
	if archive := c.read(hash); archive != nil {
		return archive, nil
	}
	archive, err := download(ctx, hash)
	if err != nil {
		return nil, err
	}
	if bundle.HashOf(archive) != hash {
		return nil, errors.New("the downloaded archive is damaged")
	}
	if keep && int64(len(archive)) <= c.maxBytes {
		c.write(hash, archive)
	}
	return archive, nil
}

func (c *Cache) read(hash bundle.Hash) (archive []byte) {
	c.mu.Lock()
	e, ok := c.files.Get(hash)
	c.mu.Unlock()
	if ok {
		archive = make([]byte, e.size)
		_, err := e.file.ReadAt(archive, 0)
		ok = err == nil && bundle.HashOf(archive) == hash
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !ok {
		c.stats.Misses++
		c.files.Remove(hash)
		return nil
	}
	c.stats.Hits++
	return archive
}

// write gives up quietly: without a disk, jobs only download more often.
func (c *Cache) write(hash bundle.Hash, archive []byte) {
	file, err := spill.Unnamed(c.dir, "flott-blob-")
	if err != nil {
		return
	}
	if _, err := file.Write(archive); err != nil {
		_ = file.Close()
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files.Add(hash, cached{file, int64(len(archive))})
	c.stats.Bytes += int64(len(archive))
	for c.stats.Bytes > c.maxBytes {
		c.files.RemoveOldest()
	}
}

// Forget drops an archive.
func (c *Cache) Forget(hash bundle.Hash) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files.Remove(hash)
}

// Clear drops every archive.
func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files.Purge()
}

// Stats returns the counters as they are now. Its bytes are on disk.
func (c *Cache) Stats() cache.Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.stats
	stats.Entries = c.files.Len()
	return stats
}
