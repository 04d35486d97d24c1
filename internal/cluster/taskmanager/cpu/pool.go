// Package cpu shares a TaskManager's cores between its jobs. A goroutine computes only while it holds a token,
// and a free token goes to the waiting job that has used the least CPU, so a short query overtakes a long one.
package cpu

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A job is overtaken by one that has used under half as much, but never within its first headStart:
	// short queries would only interrupt each other.
	headStart = 500 * time.Microsecond
	// Equals, such as the tasks of one job, take turns of this length.
	turn = 10 * time.Millisecond
	// Jobs that have used this much are all equals, so that a newer long job cannot shut out an older one.
	longJob = 250 * time.Millisecond
	// A goroutine that has waited this long is served next, at most once a turn, however many short jobs arrive.
	starved = 100 * time.Millisecond

	nobody = math.MaxInt64
)

// Pool holds the tokens. It is safe for concurrent use.
type Pool struct {
	cores  int
	origin time.Time
	// least is the lowest rank among the waiters, or nobody.
	least atomic.Int64

	mu       sync.Mutex
	free     int
	waiters  []*Claim // oldest first
	relieved time.Duration
}

// NewPool returns a pool of so many tokens.
func NewPool(cores int) *Pool {
	p := &Pool{cores: cores, free: cores, origin: time.Now()}
	p.least.Store(nobody)
	return p
}

// Busy returns the number of tokens that are held.
func (p *Pool) Busy() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.cores - p.free
}

func (p *Pool) now() time.Duration { return time.Since(p.origin) }

// Share is one job's use of the pool.
type Share struct {
	pool *Pool
	used atomic.Int64
}

// NewShare returns the share of a job that has used nothing yet.
func (p *Pool) NewShare() *Share { return &Share{pool: p} }

func (s *Share) rank() int64 { return min(s.used.Load(), int64(longJob)) }

// acquire blocks until c has a token. With swap, c puts in the token that it holds, and competes for it.
func (p *Pool) acquire(ctx context.Context, c *Claim, swap bool) error {
	p.mu.Lock()
	c.starved = false
	if !swap && p.free > 0 {
		p.free--
		p.mu.Unlock()
		return nil
	}
	if c.granted == nil {
		c.granted = make(chan struct{}, 1)
	}
	c.queued = p.now()
	p.waiters = append(p.waiters, c)
	p.least.Store(min(p.least.Load(), c.share.rank()))
	if swap {
		p.passOn()
	}
	p.mu.Unlock()

	select {
	case <-c.granted:
		return nil
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.waiters, c); i >= 0 {
		p.remove(i)
	} else {
		<-c.granted
		p.passOn()
	}
	return ctx.Err()
}

func (p *Pool) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.passOn()
}

// passOn gives a token to the most deserving waiter, if there is any.
func (p *Pool) passOn() {
	if len(p.waiters) == 0 {
		p.free++
		return
	}
	next := 0
	if now := p.now(); now-p.waiters[0].queued >= starved && now-p.relieved >= turn {
		p.relieved, p.waiters[0].starved = now, true
	} else {
		next, _ = p.lowest()
	}
	p.waiters[next].granted <- struct{}{}
	p.remove(next)
}

func (p *Pool) remove(i int) {
	p.waiters = slices.Delete(p.waiters, i, i+1)
	_, rank := p.lowest()
	p.least.Store(rank)
}

func (p *Pool) lowest() (index int, rank int64) {
	rank = nobody
	var previous *Share
	for i, c := range p.waiters {
		if c.share == previous {
			continue
		}
		previous = c.share
		if r := c.share.rank(); r < rank {
			index, rank = i, r
		}
	}
	return index, rank
}
