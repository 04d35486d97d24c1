package session

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/flottdb/flott/internal/base/auth"
)

// The errors of Registry.Put.
var (
	ErrFull   = errors.New("there is no room for another handle")
	ErrClosed = errors.New("no more handles are given out")
)

// Policy says what a Registry keeps, and for how long.
type Policy[T any] struct {
	// Noun names a value in a refusal, as in "session". Missing returns the error for a name that stands for none.
	Noun    string
	Missing func(name string) error
	// A value is discarded once it has been unused for Idle. MaxBytes and Idle are 0 for no bound.
	MaxCount int
	MaxBytes int64
	Idle     time.Duration
	// Evictable tells which values may make room for a new one, the longest unused first. If it is nil all may,
	// so that clients that leak cannot lock others out.
	Evictable func(T) bool
	// Discard, if set, is called under the lock for everything that is evicted, expires or is left at Close.
	Discard func(T)
}

// Registry keeps values under handles for clients, who may never come back. Only its owner and an admin can use a value.
// It is safe for concurrent use.
type Registry[T any] struct {
	policy Policy[T]

	mu      sync.Mutex
	entries *simplelru.LRU[string, *entry[T]]
	claimed map[string]*entry[T]
	bytes   int64
	closed  bool
}

type entry[T any] struct {
	value T
	owner string
	bytes int64
	used  time.Time
	timer *time.Timer
}

// NewRegistry returns an empty registry, which must be closed.
func NewRegistry[T any](policy Policy[T]) *Registry[T] {
	r := &Registry[T]{policy: policy, claimed: map[string]*entry[T]{}}
	// It fails only for a size that is not positive. Eviction is left to evict.
	r.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, e *entry[T]) {
		if r.bytes -= e.bytes; e.timer != nil {
			e.timer.Stop()
		}
	})
	return r
}

// Put keeps a value under a name that is new.
func (r *Registry[T]) Put(owner, name string, value T, bytes int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return ErrClosed
	} else if r.entries.Len() >= r.policy.MaxCount && !r.evict() {
		return ErrFull
	}
	e := &entry[T]{value: value, owner: owner, used: time.Now()}
	if r.policy.Idle > 0 {
		e.timer = time.AfterFunc(r.policy.Idle, func() { r.expire(name) })
	}
	r.entries.Add(name, e)
	r.resize(e, bytes)
	return nil
}

// Resize notes a value's new size.
func (r *Registry[T]) Resize(name string, bytes int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	e, ok := r.entries.Get(name)
	if !ok {
		return r.policy.Missing(name)
	}
	r.resize(e, bytes)
	return nil
}

// resize spares the only value, however large.
func (r *Registry[T]) resize(e *entry[T], bytes int64) {
	r.bytes, e.bytes = r.bytes+bytes-e.bytes, bytes
	for r.policy.MaxBytes > 0 && r.bytes > r.policy.MaxBytes && r.entries.Len() > 1 {
		if !r.evict() {
			return
		}
	}
}

func (r *Registry[T]) evict() bool {
	if name, _, ok := r.entries.GetOldest(); ok && r.policy.Evictable == nil {
		r.discard(name)
		return true
	}
	for _, name := range r.entries.Keys() {
		if e, _ := r.entries.Peek(name); r.policy.Evictable(e.value) {
			r.discard(name)
			return true
		}
	}
	return false
}

func (r *Registry[T]) discard(name string) {
	e, _ := r.entries.Peek(name)
	if r.entries.Remove(name); r.policy.Discard != nil {
		r.policy.Discard(e.value)
	}
}

func (r *Registry[T]) expire(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e, ok := r.entries.Peek(name); ok && time.Since(e.used) >= r.policy.Idle {
		r.discard(name)
	} else if ok {
		e.timer.Reset(r.policy.Idle - time.Since(e.used))
	}
}

// Peek returns a value, claimed or not, and does not count that as a use.
func (r *Registry[T]) Peek(caller auth.Caller, name string) (T, error) {
	return r.find(caller, name, func(*entry[T]) bool { return true })
}

// Get returns a value that is not claimed. Its time starts again.
func (r *Registry[T]) Get(caller auth.Caller, name string) (T, error) {
	return r.find(caller, name, func(e *entry[T]) bool {
		e.used = time.Now()
		_, ok := r.entries.Get(name)
		return ok
	})
}

// Claim makes a value the caller's, once. It is then neither counted nor discarded, and is in use until it is removed.
func (r *Registry[T]) Claim(caller auth.Caller, name string) (T, error) {
	return r.find(caller, name, func(e *entry[T]) bool {
		r.claimed[name] = e
		return r.entries.Remove(name)
	})
}

// find calls use under the lock, and takes the value for missing if that reports false.
func (r *Registry[T]) find(caller auth.Caller, name string, use func(*entry[T]) bool) (none T, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e, _ := r.entries.Peek(name)
	if e = cmp.Or(e, r.claimed[name]); e != nil && !caller.Sees(e.owner) {
		return none, caller.MustBeAdmin("using another caller's " + r.policy.Noun)
	} else if e == nil || !use(e) {
		return none, r.policy.Missing(name)
	}
	return e.value, nil
}

// Remove forgets a value without discarding it. It does not mind one that is gone, and leaves another caller's alone.
func (r *Registry[T]) Remove(caller auth.Caller, name string) {
	_, _ = r.find(caller, name, func(*entry[T]) bool {
		delete(r.claimed, name)
		r.entries.Remove(name)
		return true
	})
}

// Any reports whether a value is claimed, or passes a test that is given the time of its last use.
func (r *Registry[T]) Any(test func(value T, used time.Time) bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.claimed) > 0 || slices.ContainsFunc(r.entries.Values(), func(e *entry[T]) bool { return test(e.value, e.used) })
}

// Close discards every value that is not claimed, and takes no more.
func (r *Registry[T]) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	for _, name := range r.entries.Keys() {
		r.discard(name)
	}
}
