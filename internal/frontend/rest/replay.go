package rest

import (
	"bytes"
	"io"
	"math"
	"sync"
	"time"
)

// The most bytes of pushed pages that are kept for one job, and for all.
const (
	replayJobBytes   = 8 << 20
	replayTotalBytes = 64 << 20
)

// replayBuffer keeps pushed pages that their clients may not have received. It refuses a page when it is full and
// evicts none before it expires, so a client that comes back in time always finds its place.
type replayBuffer struct {
	expiry time.Duration

	mu   sync.Mutex
	room int
	jobs map[string]*keptPages
}

type keptPages struct {
	byToken map[int][]byte
	bytes   int
	timer   *time.Timer
}

func newReplayBuffer(limit int, expiry time.Duration) *replayBuffer {
	return &replayBuffer{expiry: expiry, room: limit, jobs: map[string]*keptPages{}}
}

// keep stores a copy of a page, and reports false if there is no room for it.
func (b *replayBuffer) keep(job string, token int, page []byte) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	kept := b.jobs[job]
	if kept == nil {
		kept = &keptPages{byToken: map[int][]byte{}, timer: time.AfterFunc(b.expiry, func() { b.forget(job, math.MaxInt) })}
		b.jobs[job] = kept
	}
	kept.timer.Reset(b.expiry)
	if kept.byToken[token] != nil {
		return true
	}
	if len(page) > min(b.room, replayJobBytes-kept.bytes) {
		return false
	}
	kept.byToken[token] = bytes.Clone(page)
	kept.bytes += len(page)
	b.room -= len(page)
	return true
}

// copyTo writes a page if it is kept, and reports whether it is.
func (b *replayBuffer) copyTo(w io.Writer, job string, token int) bool {
	var page []byte
	b.mu.Lock()
	if kept := b.jobs[job]; kept != nil {
		page = kept.byToken[token]
	}
	b.mu.Unlock()
	if page == nil {
		return false
	}
	_, err := w.Write(page)
	return err == nil
}

// forget drops a job's pages before the token.
func (b *replayBuffer) forget(job string, before int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	kept := b.jobs[job]
	if kept == nil {
		return
	}
	for token, page := range kept.byToken {
		if token < before {
			delete(kept.byToken, token)
			kept.bytes -= len(page)
			b.room += len(page)
		}
	}
	if len(kept.byToken) == 0 {
		kept.timer.Stop()
		delete(b.jobs, job)
	}
}
