package loader

import (
	"context"
	"fmt"
	"time"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/udf/abi"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/host"
	"github.com/flottdb/flott/internal/udf/invoke"
)

// Lease is one job's use of a loader. It is safe for concurrent use.
//
// A job takes a child for each call. So that jobs whose functions loop leave children for the others, a job runs
// at most one call for each core, and a second one only while half of the allowed children are free. A table
// function that has more rows parks its child between calls. A parked child does not count as a call, since the
// operators downstream may need a child before they take further rows.
type Lease struct {
	cache  *Cache
	loader *loader
	// bundles are in the order of the loader's modules.
	bundles []Bundle

	// These are under the cache's lock.
	calls, parked int
	released      bool
}

type child struct {
	*host.Process
	// loaded says which of the loader's modules have started.
	loaded []bool
	parked bool
	// Scratch space for a request and its reply.
	request []byte
	rows    []int32
	column  abi.Column
	views   []abi.Column
}

// Function returns a function of one of the job's bundles.
func (l *Lease) Function(hash bundle.Hash, name string) (invoke.Function, error) {
	for position, m := range l.loader.modules {
		if m.hash != hash {
			continue
		}
		signature, number := m.manifest.Find(name)
		if signature == nil {
			return nil, fmt.Errorf("bundle %s has no function %q", l.bundles[position].Name, name)
		}
		return &function{lease: l, signature: signature, module: uint32(position), number: uint32(number)}, nil
	}
	return nil, fmt.Errorf("function %q is in bundle %s, which the job does not list", name, hash)
}

// Release ends the lease, and with it a private loader. It may be called again.
func (l *Lease) Release() {
	l.cache.mu.Lock()
	if l.released {
		l.cache.mu.Unlock()
		return
	}
	l.released = true
	l.cache.leave(l.loader)
}

// take returns a child for one call, and whether it has just started.
func (l *Lease) take(ctx context.Context) (ch *child, fresh bool, err error) {
	c := l.cache
	for ctx.Err() == nil {
		c.mu.Lock()
		if l.released || c.closed {
			c.mu.Unlock()
			return nil, false, errClosed
		}
		if l.calls == 0 && c.taken < c.maxProcesses || l.calls < c.callsPerJob && c.taken < c.maxProcesses/2 {
			return l.takeFree()
		}
		if c.returned == nil {
			c.returned = make(chan struct{})
		}
		returned := c.returned
		var impatient <-chan time.Time
		if l.calls == 0 {
			impatient = time.After(c.patience)
		}
		c.mu.Unlock()
		select {
		case <-returned:
		case <-ctx.Done():
		case <-impatient:
			return nil, false, fault.Errorf("all %d processes for user functions have been busy for %s; cancel a job or raise %s",
				c.maxProcesses, c.patience, config.LoaderProcesses.Name())
		}
	}
	return nil, false, context.Cause(ctx)
}

// takeFree takes an idle child, or starts one, if need be in place of another loader's idle one.
// The caller holds the lock, which takeFree releases.
func (l *Lease) takeFree() (ch *child, fresh bool, err error) {
	c := l.cache
	l.calls++
	c.taken++
	if ch = l.loader.pop(); ch != nil {
		c.mu.Unlock()
		return ch, false, nil
	}
	var displaced *child
	for other := range c.loaders {
		if c.processes < c.maxProcesses {
			break
		}
		if displaced = other.pop(); displaced != nil {
			c.forget(displaced)
		}
	}
	c.processes++
	c.mu.Unlock()
	if displaced != nil {
		displaced.Close()
	}

	dirs := xslices.Map(l.loader.modules, func(m *module) string { return m.dir })
	process, err := host.Start(dirs, c.memory)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		l.calls--
		c.taken--
		c.processes--
		c.announce()
		return nil, false, fault.Errorf("starting its process: %w", err)
	}
	ch = &child{Process: process, loaded: make([]bool, len(dirs))}
	c.children[ch] = struct{}{}
	if c.closed {
		ch.Kill()
	}
	return ch, true, nil
}

func (l *loader) pop() *child {
	last := len(l.idle) - 1
	if last < 0 {
		return nil
	}
	ch := l.idle[last]
	l.idle[last], l.idle = nil, l.idle[:last]
	return ch
}

// park keeps a child for a cursor.
func (l *Lease) park(ch *child) error {
	c := l.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if most := (c.maxProcesses + 1) / 2; l.parked >= most {
		return fmt.Errorf("the job has more than %d table functions in progress; lower parallelism.default or raise %s", most, config.LoaderProcesses.Name())
	}
	l.calls--
	l.parked++
	ch.parked = true
	c.announce()
	return nil
}

// give returns a child to the pool if it is sound and the caller trusts its state, and ends it otherwise.
func (l *Lease) give(ch *child, trusted bool) {
	ch.Trim()
	if cap(ch.request) > 2*chunkBytes {
		ch.request, ch.column = nil, abi.Column{}
	}
	clear(ch.views)
	c := l.cache
	c.mu.Lock()
	if ch.parked {
		l.parked--
	} else {
		l.calls--
	}
	ch.parked = false
	c.taken--
	keep := trusted && !ch.Broken() && !l.loader.ended
	if keep {
		l.loader.idle = append(l.loader.idle, ch)
	} else {
		c.forget(ch)
	}
	c.announce()
	c.mu.Unlock()
	if !keep {
		ch.Close()
	}
}

// forget stops counting a child that is about to be closed.
func (c *Cache) forget(ch *child) {
	delete(c.children, ch)
	c.processes--
}

// announce wakes those who wait for a child.
func (c *Cache) announce() {
	if c.returned != nil {
		close(c.returned)
		c.returned = nil
	}
}
