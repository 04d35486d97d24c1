package loader

import (
	"os"
	"slices"
	"time"
)

// leave counts one lease less. The caller holds the lock, which leave releases.
func (c *Cache) leave(l *loader) {
	var spare []*child
	now := time.Now()
	if l.leases--; l.leases == 0 && !l.ended {
		if l.key == "" || slices.ContainsFunc(l.modules, (*module).missing) {
			spare = c.end(l, now)
		} else {
			l.idleSince = now
			c.idleLoaders = append(c.idleLoaders, l)
		}
	}
	c.evict(now, spare)
}

// end forgets a loader and returns its idle children, for the caller to close once it has released the lock.
func (c *Cache) end(l *loader, now time.Time) []*child {
	delete(c.loaders, l)
	delete(c.shared, l.key)
	c.idleLoaders = without(c.idleLoaders, l)
	for _, m := range l.modules {
		if m.loaders--; m.loaders > 0 {
			continue
		}
		if m.missing() {
			delete(c.modules, m.hash)
		} else {
			m.idleSince = now
			c.idleModules = append(c.idleModules, m)
		}
	}
	spare := l.idle
	l.idle, l.ended = nil, true
	for _, ch := range spare {
		c.forget(ch)
	}
	return spare
}

// evict ends what has been idle too long or is too much, and closes the spare children too.
// The caller holds the lock, which evict releases.
func (c *Cache) evict(now time.Time, spare []*child) {
	if c.closed {
		c.mu.Unlock()
		return
	}
	next := time.Duration(0)
	due := func(idle int, since time.Time) bool {
		left := c.idleTimeout - now.Sub(since)
		if idle > c.maxIdle || left <= 0 {
			return true
		}
		if next == 0 || left < next {
			next = left
		}
		return false
	}
	for len(c.idleLoaders) > 0 && due(len(c.idleLoaders), c.idleLoaders[0].idleSince) {
		spare = append(spare, c.end(c.idleLoaders[0], now)...)
	}
	var dirs []string
	for len(c.idleModules) > 0 && due(len(c.idleModules), c.idleModules[0].idleSince) {
		m := c.idleModules[0]
		c.idleModules = without(c.idleModules, m)
		delete(c.modules, m.hash)
		dirs = append(dirs, m.dir)
	}
	if next > 0 && c.evictor == nil {
		c.evictor = time.AfterFunc(next, func() {
			c.mu.Lock()
			c.evict(time.Now(), nil)
		})
	} else if next > 0 {
		c.evictor.Reset(next)
	}
	c.disposing.Add(1)
	defer c.disposing.Done()
	c.mu.Unlock()
	for _, ch := range spare {
		ch.Close()
	}
	for _, dir := range dirs {
		os.RemoveAll(dir)
	}
}
