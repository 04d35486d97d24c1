package memory

import (
	"slices"
	"sync/atomic"
)

// Revocable is memory that no job wants at the moment, lent to a holder such as a cache. It is safe for concurrent use.
type Revocable struct {
	budget *Budget
	held   atomic.Int64
	revoke func(bytes int64)
}

// NewRevocable opens an empty loan. When jobs need the room, revoke must drop at least so many bytes, or all that it has,
// and Shrink by them before it returns. It runs on the goroutines of those jobs, perhaps on several at once,
// so the holder must not reserve memory for a job while it has a lock that revoke takes.
func (b *Budget) NewRevocable(revoke func(bytes int64)) *Revocable {
	r := &Revocable{budget: b, revoke: revoke}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.revocables = append(slices.Clip(b.revocables), r)
	return r
}

// Grow takes so many bytes more if they are free, and reports whether they were. It never calls revoke.
func (r *Revocable) Grow(bytes int64) bool {
	r.held.Add(bytes)
	if r.budget.revocable.Add(bytes) > r.budget.lendable() {
		r.Shrink(bytes)
		return false
	}
	return true
}

// Shrink gives bytes back.
func (r *Revocable) Shrink(bytes int64) {
	r.held.Add(-bytes)
	r.budget.revocable.Add(-bytes)
}

// Held returns the bytes on loan.
func (r *Revocable) Held() int64 { return r.held.Load() }

// Close ends the loan. The holder must have stopped using it, and have dropped what it held.
func (r *Revocable) Close() {
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.revocables = slices.DeleteFunc(slices.Clone(b.revocables), func(other *Revocable) bool { return other == r })
	r.Shrink(r.Held())
}

func (b *Budget) lendable() int64 {
	return max(b.reservable()-b.committed.Load()-b.spillable.Load(), 0)
}

// revoke takes back the revocable memory that no longer fits beside the jobs.
func (b *Budget) revoke() {
	if lent := b.revocable.Load(); lent == 0 || lent <= b.lendable() {
		return
	}
	b.mu.Lock()
	revocables := b.revocables
	b.mu.Unlock()
	for _, r := range revocables {
		if due := min(b.revocable.Load()-b.lendable(), r.Held()); due > 0 {
			r.revoke(due)
		}
	}
}
