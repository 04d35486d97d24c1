package exchange

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// linger bounds how long rows wait in a buffer that is not full.
const linger = 10 * time.Millisecond

// flusher sends part-filled buffers, so that a trickle of rows arrives while its producer computes or waits.
// A node has one timer for all its senders, and most short queries find it already set. The zero value is ready.
type flusher struct {
	mu      sync.Mutex
	senders map[*sender]struct{}
	timer   *time.Timer
	armed   bool
}

func (f *flusher) watch(s *sender) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.senders == nil {
		f.senders, f.armed = map[*sender]struct{}{}, true
		f.timer = time.AfterFunc(linger, f.tick)
	}
	f.senders[s] = struct{}{}
	if !f.armed {
		f.armed = true
		f.timer.Reset(linger)
	}
}

func (f *flusher) forget(s *sender) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.senders, s)
}

func (f *flusher) tick() {
	f.mu.Lock()
	senders := slices.Collect(maps.Keys(f.senders))
	f.mu.Unlock()
	for _, s := range senders {
		s.flushPartial()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.armed = len(f.senders) > 0; f.armed {
		f.timer.Reset(linger)
	}
}

func (f *flusher) stop() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.timer != nil {
		f.timer.Stop()
	}
}
