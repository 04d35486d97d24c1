package flight

import (
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// shelf keeps things for clients, who may never come back. It discards one that has lain unused for the timeout,
// and those that have lain longest when it is full, so that clients that leak cannot lock others out.
type shelf[T any] struct {
	maxCount int
	maxBytes int64
	timeout  time.Duration
	// discard is called under the lock, for everything that leaves other than by take.
	discard func(T)

	mu    sync.Mutex
	items *simplelru.LRU[string, *shelved[T]]
	bytes int64
}

type shelved[T any] struct {
	value T
	bytes int64
	used  time.Time
	timer *time.Timer
}

func newShelf[T any](maxCount int, maxBytes int64, timeout time.Duration, discard func(T)) *shelf[T] {
	s := &shelf[T]{maxCount: maxCount, maxBytes: maxBytes, timeout: timeout, discard: discard}
	// It fails only for a size that is not positive. The extra place leaves eviction to trim.
	s.items, _ = simplelru.NewLRU(maxCount+1, func(_ string, item *shelved[T]) {
		item.timer.Stop()
		s.bytes -= item.bytes
	})
	return s
}

// put keeps a value under a name that is new.
func (s *shelf[T]) put(name string, value T, bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items.Add(name, &shelved[T]{value: value, bytes: bytes, used: time.Now(), timer: time.AfterFunc(s.timeout, func() { s.expire(name) })})
	s.bytes += bytes
	s.trim()
}

// resize notes a value's new size, and reports false if it is gone.
func (s *shelf[T]) resize(name string, bytes int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	item, ok := s.items.Get(name)
	if ok {
		s.bytes, item.bytes = s.bytes+bytes-item.bytes, bytes
		s.trim()
	}
	return ok
}

// trim spares the latest value, however large.
func (s *shelf[T]) trim() {
	for s.items.Len() > s.maxCount || s.bytes > s.maxBytes && s.items.Len() > 1 {
		_, oldest, _ := s.items.RemoveOldest()
		s.discard(oldest.value)
	}
}

func (s *shelf[T]) get(name string) (value T, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if item, ok := s.items.Get(name); ok {
		item.used = time.Now()
		return item.value, true
	}
	return value, false
}

// take removes a value, which is then the caller's.
func (s *shelf[T]) take(name string) (value T, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if item, ok := s.items.Peek(name); ok {
		s.items.Remove(name)
		return item.value, true
	}
	return value, false
}

// usedSince reports whether any value was put or got after a time.
func (s *shelf[T]) usedSince(since time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.items.Values(), func(item *shelved[T]) bool { return item.used.After(since) })
}

func (s *shelf[T]) expire(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	item, ok := s.items.Peek(name)
	if !ok {
		return
	}
	if left := s.timeout - time.Since(item.used); left > 0 {
		item.timer.Reset(left)
		return
	}
	s.items.Remove(name)
	s.discard(item.value)
}

func (s *shelf[T]) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, item := range s.items.Values() {
		s.discard(item.value)
	}
	s.items.Purge()
}
