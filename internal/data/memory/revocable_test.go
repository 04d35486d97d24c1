package memory

import (
	"math/rand/v2"
	"sync"
	"testing"
)

// blockCache keeps blocks of 1 MiB in revocable memory.
type blockCache struct {
	mu     sync.Mutex
	loan   *Revocable
	blocks int64
}

func newBlockCache(b *Budget) *blockCache {
	c := &blockCache{}
	c.loan = b.NewRevocable(func(bytes int64) {
		c.mu.Lock()
		defer c.mu.Unlock()
		dropped := min((bytes+mib-1)/mib, c.blocks)
		c.blocks -= dropped
		c.loan.Shrink(dropped * mib)
	})
	return c
}

func (c *blockCache) fill() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.loan.Grow(mib) {
		c.blocks++
	}
}

func TestRevocableMemoryGivesWayToEveryOtherUse(t *testing.T) {
	budget := NewBudget(100 * mib)
	cache := newBlockCache(budget)
	expect := func(when string, blocks int64) {
		t.Helper()
		if cache.blocks != blocks || cache.loan.Held() != blocks*mib {
			t.Fatalf("%s, the cache has %d blocks in %d bytes, want %d", when, cache.blocks, cache.loan.Held(), blocks)
		}
	}
	cache.fill()
	expect("alone", 75)
	job := budget.Admit(10*mib, nil)
	expect("beside a grant", 65)
	r := job.Reserve("the sort")
	if !r.Hold(60 * mib) {
		t.Error("the sort spills while the cache holds memory")
	}
	expect("beside a sort", 5)
	if err := r.Pin(100 * mib); err != nil {
		t.Error(err)
	}
	cache.fill()
	expect("in a full budget", 0)
	r.Release()
	job.Close()
	cache.fill()
	expect("after the job", 75)

	next := newBlockCache(budget)
	cache.loan.Close()
	if next.fill(); next.blocks != 75 {
		t.Errorf("a closed loan left %d MiB", next.blocks)
	}
}

func TestJobsGetTheSameAnswersBesideCaches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	plain, shared := NewBudget(100*mib), NewBudget(100*mib)
	caches := []*blockCache{newBlockCache(shared), newBlockCache(shared)}
	var pairs [][2]*Reservation
	for range 4 {
		pairs = append(pairs, [2]*Reservation{plain.NewAccount().Reserve("a"), shared.NewAccount().Reserve("a")})
	}
	for step := range 2000 {
		caches[random.IntN(2)].fill()
		pair, bytes := pairs[random.IntN(4)], random.Int64N(40*mib)>>random.IntN(5)
		request := []func(*Reservation, int64) bool{
			(*Reservation).Hold, (*Reservation).HoldLasting, func(r *Reservation, bytes int64) bool { return r.Pin(bytes) == nil },
		}[random.IntN(3)]
		if request(pair[0], bytes) != request(pair[1], bytes) {
			t.Fatalf("step %d: the caches changed the answer", step)
		}
		if cached := (caches[0].blocks + caches[1].blocks) * mib; cached > 0 && cached+shared.Used() > 75*mib {
			t.Fatalf("step %d: %d bytes are cached beside %d", step, cached, shared.Used())
		}
	}
}

func TestConcurrentJobsLeaveTheBudgetWhole(t *testing.T) {
	budget := NewBudget(100 * mib)
	cache := newBlockCache(budget)
	var jobs sync.WaitGroup
	for seed := range uint64(8) {
		jobs.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 200 {
				job := budget.Admit(5*mib, func(error) {})
				r := job.Reserve("a")
				if err := r.Pin(5 * mib); err != nil {
					t.Errorf("within the grant: %v", err)
				}
				cache.fill()
				r.Hold(random.Int64N(50 * mib))
				_ = r.Pin(random.Int64N(90 * mib))
				job.Review()
				r.Release()
				job.Close()
			}
		})
	}
	jobs.Wait()
	if cache.fill(); cache.blocks != 75 || budget.Used() != 0 || budget.sharers.Load() != 0 {
		t.Errorf("%d blocks are cached, and %d bytes used", cache.blocks, budget.Used())
	}
}
