package fs

import (
	"context"
	"math"
	"time"

	"github.com/flottdb/flott/internal/base/cache"
	"github.com/flottdb/flott/internal/base/config"
)

const (
	// These are the defaults of the keys that SizeCaches reads.
	defaultFactBytes, defaultListingBytes = 64 << 20, 16 << 20
	// entryBytes is roughly what an entry costs beside its value and the text of its key.
	entryBytes = 256
)

type factKey struct {
	file File
	fact string
}

var (
	facts = cache.New[factKey, any](upTo(defaultFactBytes))
	// listings has the names in each version of a directory.
	listings = cache.New[File, []child](upTo(defaultListingBytes))
)

// upTo has patience because each query goes through the files of its table in the same order.
func upTo(bytes int64) cache.Limits {
	return cache.Limits{Entries: math.MaxInt, Bytes: bytes, Patience: time.Minute}
}

// SizeCaches applies the limits that cfg sets explicitly. The whole process shares the caches, so a default must not
// undo what another cluster in it has set.
func SizeCaches(cfg *config.Config) {
	if config.FooterCacheSize.IsSet(cfg) {
		facts.Resize(upTo(config.FooterCacheSize.Get(cfg)))
	}
	if config.ListingCacheSize.IsSet(cfg) {
		listings.Resize(upTo(config.ListingCacheSize.Get(cfg)))
	}
}

// FactCacheStats describes the cache behind Cached: Parquet footers and samples of CSV files.
func FactCacheStats() cache.Stats { return facts.Stats() }

// ListingCacheStats describes the cache of the names in directories.
func ListingCacheStats() cache.Stats { return listings.Stats() }

// Cached returns a fact about one version of a file, calling learn unless the process remembers it. The fact's name
// must spell out everything else that the value depends on. learn returns the value, which is shared and must
// not be changed, and about how many bytes it takes. Nothing is remembered of a file that has not settled.
func Cached[T any](f File, fact string, learn func() (T, int, error)) (T, error) {
	key := factKey{f, fact}
	if value, ok := facts.Get(key); ok {
		return value.(T), nil
	}
	value, bytes, err := learn()
	if err == nil && f.Settled {
		facts.Put(key, value, int64(bytes+entryBytes+len(f.Path)+len(fact)))
	}
	return value, err
}

// CachedFrom is Cached for a fact that is read from the file, which it opens only if it must.
func CachedFrom[T any](ctx context.Context, s *System, f File, fact string, learn func(Reader) (T, int, error)) (T, error) {
	return Cached(f, fact, func() (none T, _ int, _ error) {
		r, err := s.Open(ctx, f)
		if err != nil {
			return none, 0, err
		}
		defer r.Close()
		return learn(r)
	})
}
