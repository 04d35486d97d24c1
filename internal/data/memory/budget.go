package memory

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
)

// Budget is a TaskManager's managed memory, which is held in three classes.
//
// Pinned memory cannot be given back before its holder ends. Each job's grant of it is set aside, and beyond that
// a job takes what is free. When nothing is, the job that is furthest over its grant fails, whichever job asked.
//
// Spillable memory is whatever that leaves, shared fairly between jobs and then between a job's holders: once it runs
// short, a holder above its share is refused at its next request, and spills. A short query is therefore never
// refused because of a large sort, which makes room within a batch.
//
// Revocable memory is what both leave. It is taken back as they grow, so no job spills or fails because of it.
type Budget struct {
	limit int64
	// committed is pinned plus the unused part of every grant. Both change only under mu.
	pinned, committed    atomic.Int64
	spillable, revocable atomic.Int64
	sharers              atomic.Int64 // accounts that hold spillable memory

	mu         sync.Mutex
	admitted   []*Account
	revocables []*Revocable // replaced, never changed in place
}

// NewBudget returns a budget of so many bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Limit returns the budget's size.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes that jobs have reserved.
func (b *Budget) Used() int64 { return b.pinned.Load() + b.spillable.Load() }

// Crowded reports whether so much is pinned that work which would pin more had better wait, if it can.
func (b *Budget) Crowded() bool { return b.pinned.Load() > b.limit/3 }

// reservable leaves a quarter for batches in flight, decoders and idle buffers, which are too small to reserve singly.
func (b *Budget) reservable() int64 { return b.limit - b.limit/4 }

func (b *Budget) spillableLimit() int64 { return b.reservable() - b.pinned.Load() }

// NewAccount opens an account without a grant, which no other job can evict.
func (b *Budget) NewAccount() *Account { return &Account{budget: b, threshold: math.MaxInt64} }

// Admit opens the account of a job, and sets its grant aside until Close.
// If a job with a better right needs the memory that it has pinned, that job calls evict, which must stop it and not block.
func (b *Budget) Admit(grant int64, evict func(error)) *Account {
	a := b.NewAccount()
	a.evict, a.need = evict, grant
	b.mu.Lock()
	a.set(0, grant)
	b.admitted = append(b.admitted, a)
	b.mu.Unlock()
	b.revoke()
	return a
}

// pin adds to an account's pinned bytes, unless it is the one to fail. It returns the eviction of those that fail in its place.
func (b *Budget) pin(a *Account, delta int64) (evictions []func(), ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if delta > 0 && a.evicted {
		return nil, false
	}
	a.set(a.pinned+delta, a.grant)
	for delta > 0 && b.committed.Load() > b.limit {
		greediest, leaving := b.greediest(a)
		if greediest == a && a.excess() > 0 && b.committed.Load()-leaving > b.limit {
			a.set(a.pinned-delta, a.grant)
			return evictions, false
		}
		// A grant that is not in use yet is no reason to stop a job.
		if greediest.excess() <= 0 || b.pinned.Load()-leaving <= b.limit {
			break
		}
		greediest.evicted = true
		err := &ExhaustedError{Holder: "the part of the job that cannot spill", Need: greediest.pinned, Budget: b.limit}
		evictions = append(evictions, func() { greediest.evict(err) })
	}
	a.recentPinned = max(a.recentPinned, a.pinned)
	return evictions, true
}

// greediest returns the account that is furthest over its grant, and the pinned bytes that evicted ones are about to give back.
func (b *Budget) greediest(asking *Account) (greediest *Account, leaving int64) {
	greediest = asking
	for _, a := range b.admitted {
		if a.evicted {
			leaving += a.pinned
		} else if a.excess() > greediest.excess() {
			greediest = a
		}
	}
	return greediest, leaving
}

// ExhaustedError reports that a holder which cannot spill does not fit.
type ExhaustedError struct {
	Holder       string
	Need, Budget int64
}

func (e *ExhaustedError) Error() string {
	return fmt.Sprintf("out of memory: %s needs %d MiB, which does not fit beside the other work in the TaskManager's %d MiB; "+
		"raise taskmanager.memory.managed.size", e.Holder, (e.Need+1<<20-1)>>20, e.Budget>>20)
}
