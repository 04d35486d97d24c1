package cpu

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/exec/operator"
)

// Claim is one goroutine's claim on the pool. It implements operator.CPU.
type Claim struct {
	share   *Share
	held    bool
	since   time.Duration // when the token was last taken or given up
	waited  time.Duration
	queued  time.Duration
	granted chan struct{}
	// starved is set while it has a token because it had waited too long.
	starved bool
}

// Run calls work once it has a token. If ctx ends first it calls it without one, so that work can wind up.
func (s *Share) Run(ctx context.Context, work func(*Claim)) {
	c := &Claim{share: s, since: s.pool.now()}
	_ = c.take(ctx, false) // work sees the error in ctx
	defer c.give()
	work(c)
}

// Confine calls work, and returns a panic as a *fault.Error.
func Confine(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &fault.Error{Cause: fmt.Errorf("internal error: %v", value), Stack: debug.Stack()}
		}
	}()
	return work()
}

// lap returns the time since the last lap.
func (c *Claim) lap() time.Duration {
	before := c.since
	c.since = c.share.pool.now()
	return c.since - before
}

func (c *Claim) take(ctx context.Context, swap bool) error {
	err := c.share.pool.acquire(ctx, c, swap)
	c.held = err == nil
	c.waited += c.lap()
	return err
}

func (c *Claim) give() {
	if c.held {
		c.held = false
		c.share.used.Add(int64(c.lap()))
		c.share.pool.release()
	}
}

// Yield offers the token to a job that has used less CPU, or to an equal whose turn has come.
func (c *Claim) Yield(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !c.held {
		return c.take(ctx, false)
	}
	least := c.share.pool.least.Load()
	if least == nobody {
		return nil
	}
	running := c.share.pool.now() - c.since
	// A single batch after each long wait would be no progress, so only a job that has barely begun may cut that turn short.
	if running < turn && c.starved && least >= int64(headStart) {
		return nil
	}
	if running < turn && min(c.share.used.Load()+int64(running), int64(longJob)) <= 2*least+int64(headStart) {
		return nil
	}
	c.share.used.Add(int64(c.lap()))
	return c.take(ctx, true)
}

// Wait gives up the token while wait blocks. If ctx ends, the goroutine winds up without one.
func (c *Claim) Wait(ctx context.Context, wait func() error) error {
	c.give()
	err := wait()
	if takeErr := c.take(ctx, false); err == nil {
		return takeErr
	}
	return err
}

// Waited returns the time spent without a token so far.
func (c *Claim) Waited() time.Duration { return c.waited }

// Cores returns the number of tokens in the pool.
func (c *Claim) Cores() int { return c.share.pool.cores }

// Parallel calls work for each i below n, on this goroutine and on as many others as get a token in time.
func (c *Claim) Parallel(ctx context.Context, n int, work func(context.Context, operator.CPU, int) error) error {
	return c.spread(ctx, n, min(n, c.Cores()), work)
}

// Concurrently is Parallel for calls that may wait for each other: none is held back until another has returned.
func (c *Claim) Concurrently(ctx context.Context, n int, work func(context.Context, operator.CPU, int) error) error {
	return c.spread(ctx, n, n, work)
}

func (c *Claim) spread(parent context.Context, n, goroutines int, work func(context.Context, operator.CPU, int) error) error {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	var (
		next  atomic.Int64
		once  sync.Once
		first error
	)
	loop := func(claim *Claim) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			err := claim.Yield(ctx)
			if err == nil {
				err = Confine(func() error { return work(ctx, claim, i) })
			}
			if err != nil {
				once.Do(func() { first = err })
				cancel()
				return
			}
		}
	}
	// Once all calls have begun, a helper that still waits for a token is not needed.
	recruiting, dismiss := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	for range goroutines - 1 {
		helpers.Go(func() { c.share.Run(recruiting, loop) })
	}
	loop(c)
	dismiss()
	if goroutines <= 1 {
		return first
	}
	return c.Wait(parent, func() error {
		helpers.Wait()
		return first
	})
}
