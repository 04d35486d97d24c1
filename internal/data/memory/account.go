package memory

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
)

// A job's need falls by at most this fraction at each Review, since it may be between two files or waiting for a core.
const needDecay = 8

// Account is one job's use of a budget. It is safe for concurrent use.
type Account struct {
	budget     *Budget
	used, peak atomic.Int64
	// holders counts the reservations that make up spillable.
	spillable, holders atomic.Int64
	threshold          int64
	evict              func(error)

	// The budget's lock guards the rest. recentPinned is the most that was pinned since the last Review.
	pinned, recentPinned int64
	grant, need          int64
	evicted              bool
}

// SpillAbove makes each of the job's holders spill beyond so many bytes, however much room there is. 0 sets no such bound.
// It must precede the first reservation.
func (a *Account) SpillAbove(bytes int64) { a.threshold = cmp.Or(bytes, math.MaxInt64) }

// Budget returns the budget that the account draws on.
func (a *Account) Budget() *Budget { return a.budget }

// Used returns the bytes that the job has reserved.
func (a *Account) Used() int64 { return a.used.Load() }

// Peak returns the most that it has had reserved at once.
func (a *Account) Peak() int64 { return a.peak.Load() }

// Reserve opens an empty reservation. The name, such as "the hash join", appears in errors.
func (a *Account) Reserve(name string) *Reservation { return &Reservation{account: a, name: name} }

// Review returns the pinned memory that the job has needed lately, and gives up the part of its grant beyond that.
// Called at intervals, it starts from the grant, rises at once with use, and falls slowly.
func (a *Account) Review() int64 {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.need, a.recentPinned = max(a.recentPinned, a.need-a.need/needDecay), a.pinned
	a.set(a.pinned, min(a.grant, a.need))
	return a.need
}

// Close gives up the grant of a job that has ended.
func (a *Account) Close() {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	a.set(a.pinned, 0)
	b.admitted = slices.DeleteFunc(b.admitted, func(other *Account) bool { return other == a })
}

func (a *Account) set(pinned, grant int64) {
	a.budget.pinned.Add(pinned - a.pinned)
	a.budget.committed.Add(max(pinned, grant) - max(a.pinned, a.grant))
	a.pinned, a.grant = pinned, grant
}

func (a *Account) excess() int64 { return a.pinned - a.grant }

// add counts a change in either class, and takes what it adds from the revocable memory if need be.
func (a *Account) add(delta int64) {
	used := a.used.Add(delta)
	for peak := a.peak.Load(); used > peak && !a.peak.CompareAndSwap(peak, used); {
		peak = a.peak.Load()
	}
	if delta > 0 {
		a.budget.revoke()
	}
}

// share returns the spillable bytes that the job can count on while the other jobs stay.
func (a *Account) share() int64 {
	b := a.budget
	sharers := b.sharers.Load()
	if a.holders.Load() == 0 {
		sharers++
	}
	// The floor keeps a starved holder from spilling a file for every batch.
	return max(b.spillableLimit(), b.limit/4) / max(sharers, 1)
}
