package cpu

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/exec/operator"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func awaitWaiters(p *Pool, n int) {
	for {
		p.mu.Lock()
		waiting := len(p.waiters)
		p.mu.Unlock()
		if waiting == n {
			return
		}
		runtime.Gosched()
	}
}

func TestShortJobOvertakesAtTheNextYield(t *testing.T) {
	p, ctx := NewPool(1), t.Context()
	long := p.NewShare()
	long.used.Store(int64(longJob))
	long.Run(ctx, func(c *Claim) {
		var ran atomic.Bool
		go p.NewShare().Run(ctx, func(*Claim) { ran.Store(true) })
		awaitWaiters(p, 1)
		if err := c.Yield(ctx); err != nil || !ran.Load() {
			t.Errorf("after Yield: error %v, the short job ran: %t", err, ran.Load())
		}
	})
}

func TestTasksOfOneJobTakeTurns(t *testing.T) {
	p, ctx := NewPool(1), t.Context()
	share := p.NewShare()
	share.Run(ctx, func(c *Claim) {
		var ran atomic.Bool
		go share.Run(ctx, func(*Claim) { ran.Store(true) })
		for !ran.Load() {
			if err := c.Yield(ctx); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestLongJobIsNotStarved(t *testing.T) {
	p, ctx := NewPool(1), t.Context()
	long := p.NewShare()
	long.used.Store(int64(longJob))
	var order []string
	var jobs sync.WaitGroup
	p.NewShare().Run(ctx, func(*Claim) {
		jobs.Go(func() { long.Run(ctx, func(*Claim) { order = append(order, "long") }) })
		awaitWaiters(p, 1)
		jobs.Go(func() { p.NewShare().Run(ctx, func(*Claim) { order = append(order, "short") }) })
		awaitWaiters(p, 2)
		p.mu.Lock()
		p.waiters[0].queued -= starved
		p.relieved -= turn
		p.mu.Unlock()
	})
	jobs.Wait()
	if order[0] != "long" {
		t.Errorf("served %v", order)
	}
}

func TestCancelledWaiterWindsUpWithoutAToken(t *testing.T) {
	p := NewPool(1)
	ctx, cancel := context.WithCancel(t.Context())
	p.NewShare().Run(t.Context(), func(*Claim) {
		result := make(chan error)
		go p.NewShare().Run(ctx, func(c *Claim) { result <- c.Yield(ctx) })
		awaitWaiters(p, 1)
		cancel()
		if err := <-result; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
	if p.Busy() != 0 {
		t.Errorf("%d tokens are still held", p.Busy())
	}
}

func TestParallelKeepsToTheTokens(t *testing.T) {
	p := NewPool(3)
	var computing, calls atomic.Int32
	var jobs sync.WaitGroup
	for range 8 {
		jobs.Go(func() {
			p.NewShare().Run(t.Context(), func(c *Claim) {
				err := c.Parallel(t.Context(), 50, func(ctx context.Context, cpu operator.CPU, _ int) error {
					if computing.Add(1) > 3 {
						return errors.New("more goroutines compute than there are tokens")
					}
					runtime.Gosched()
					computing.Add(-1)
					calls.Add(1)
					return cpu.Wait(ctx, func() error { return nil })
				})
				if err != nil {
					t.Error(err)
				}
			})
		})
	}
	jobs.Wait()
	if calls.Load() != 400 || p.Busy() != 0 {
		t.Errorf("%d calls, and %d tokens still held", calls.Load(), p.Busy())
	}
}

func TestConcurrentCallsMayWaitForEachOther(t *testing.T) {
	p := NewPool(1)
	p.NewShare().Run(t.Context(), func(c *Claim) {
		var arrived sync.WaitGroup
		arrived.Add(4)
		err := c.Concurrently(t.Context(), 4, func(ctx context.Context, cpu operator.CPU, i int) error {
			arrived.Done()
			err := cpu.Wait(ctx, func() error { arrived.Wait(); return nil })
			if i == 2 {
				panic("boom")
			}
			return err
		})
		if p, ok := errors.AsType[*fault.Error](err); !ok || p.Error() != "internal error: boom" || p.Stack == nil {
			t.Errorf("got %v", err)
		}
	})
	if p.Busy() != 0 {
		t.Errorf("%d tokens are still held", p.Busy())
	}
}

// The clock is simulated, and a batch takes a millisecond.
func TestLongJobProgressesBesideAStreamOfShorterOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(1)
		work := func(share *Share, batches int) {
			share.Run(t.Context(), func(c *Claim) {
				for range batches {
					time.Sleep(time.Millisecond)
					_ = c.Yield(t.Context())
				}
			})
		}
		var done atomic.Bool
		var clients sync.WaitGroup
		for range 2 {
			clients.Go(func() {
				for !done.Load() {
					work(p.NewShare(), 50)
				}
			})
		}
		long, began := p.NewShare(), time.Now()
		long.used.Store(int64(longJob))
		work(long, 200)
		if took := time.Since(began); took > 4*time.Second {
			t.Errorf("200 ms of work took %s", took)
		}
		done.Store(true)
		clients.Wait()
	})
}
