package memory

import (
	"cmp"
	"fmt"
	"math"
	"sync/atomic"
)

// Budget is a TaskManager's managed memory. Holders charge it through reservations of two sorts.
//
// Pinned memory cannot be given back before its holder ends. A request for it fails only when pinned memory
// alone would pass the limit. Spillable memory is whatever that leaves, shared fairly: once it runs short,
// a holder above an equal share is refused at its next request, and spills. A short query is therefore never
// refused because of a large sort, which makes room within a batch.
type Budget struct {
	limit     int64
	pinned    atomic.Int64
	spillable atomic.Int64
	holders   atomic.Int64 // spillable reservations that hold something
}

// NewBudget returns a budget of so many bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Limit returns the budget's size.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes reserved.
func (b *Budget) Used() int64 { return b.pinned.Load() + b.spillable.Load() }

// Crowded reports whether so much is pinned that work which would pin more had better wait, if it can.
func (b *Budget) Crowded() bool { return b.pinned.Load() > b.limit/3 }

// spillableLimit leaves a quarter for batches in flight, decoders and idle buffers, which are too small to reserve singly.
func (b *Budget) spillableLimit() int64 { return b.limit - b.limit/4 - b.pinned.Load() }

// NewAccount opens the account of one job.
func (b *Budget) NewAccount() *Account { return &Account{budget: b, threshold: math.MaxInt64} }

// Account is one job's use of a budget. It is safe for concurrent use.
type Account struct {
	budget     *Budget
	used, peak atomic.Int64
	threshold  int64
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

func (a *Account) add(delta int64) {
	used := a.used.Add(delta)
	for peak := a.peak.Load(); used > peak && !a.peak.CompareAndSwap(peak, used); {
		peak = a.peak.Load()
	}
}

// Reserve opens an empty reservation. The name, such as "the hash join", appears in errors.
func (a *Account) Reserve(name string) *Reservation { return &Reservation{account: a, name: name} }

// Reservation is the memory of one holder. It is not safe for concurrent use.
type Reservation struct {
	account           *Account
	name              string
	pinned, spillable int64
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

// Pin sets the holder's pinned bytes. On an error they stay as they were.
func (r *Reservation) Pin(bytes int64) error {
	delta, budget := bytes-r.pinned, r.account.budget
	if delta == 0 {
		return nil
	}
	if budget.pinned.Add(delta) > budget.limit && delta > 0 {
		budget.pinned.Add(-delta)
		return &ExhaustedError{Holder: r.name, Need: bytes, Budget: budget.limit}
	}
	r.pinned = bytes
	r.account.add(delta)
	return nil
}

// Hold sets the holder's spillable bytes, and reports whether it may keep them. If not, it must spill and call Hold again
// with what is left. Call it for every batch, grown or not: that is how a large holder learns that others need room.
func (r *Reservation) Hold(bytes int64) bool {
	budget := r.account.budget
	switch {
	case r.spillable == 0 && bytes > 0:
		budget.holders.Add(1)
	case r.spillable > 0 && bytes == 0:
		budget.holders.Add(-1)
	}
	total := budget.spillable.Add(bytes - r.spillable)
	r.account.add(bytes - r.spillable)
	r.spillable = bytes
	return total <= budget.spillableLimit() && bytes <= r.account.threshold || bytes <= r.Share()
}

// HoldLasting is Hold for memory that the holder can decline to take but cannot give back early, such as a join's table.
// It grants less, so that several such holders leave room for those that come later.
func (r *Reservation) HoldLasting(bytes int64) bool {
	r.Hold(bytes)
	budget := r.account.budget
	limit := budget.spillableLimit()
	return budget.spillable.Load() <= limit && bytes <= min(limit/2, r.account.threshold) || bytes <= r.Share()/4
}

// Share returns the spillable bytes that the holder can count on while the other holders stay.
func (r *Reservation) Share() int64 {
	budget := r.account.budget
	holders := budget.holders.Load()
	if r.spillable == 0 {
		holders++
	}
	// The floor keeps a starved holder from spilling a file for every batch.
	return min(max(budget.spillableLimit(), budget.limit/4)/max(holders, 1), r.account.threshold)
}

// Limit returns the size of the whole budget.
func (r *Reservation) Limit() int64 { return r.account.budget.limit }

// Release gives everything back.
func (r *Reservation) Release() {
	r.Hold(0)
	_ = r.Pin(0) // shrinking cannot fail
}
