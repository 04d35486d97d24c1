package rest

import (
	"bytes"
	"math"
	"sync"
	"time"
)

// pageStore keeps encoded pages that their clients may not have received. It refuses a page when it is full and
// evicts none before it expires, so a client that comes back in time always finds its place.
type pageStore struct {
	resultBytes int
	expiry      time.Duration

	mu      sync.Mutex
	room    int
	results map[string]*keptPages
}

type keptPages struct {
	byToken map[int][]byte
	bytes   int
	timer   *time.Timer
}

// newPageStore returns a store of at most totalBytes, and resultBytes for one result, whose pages expire when none has been added for so long.
func newPageStore(totalBytes, resultBytes int, expiry time.Duration) *pageStore {
	return &pageStore{resultBytes: resultBytes, expiry: expiry, room: totalBytes, results: map[string]*keptPages{}}
}

// Keep stores a copy of a page, and reports false if there is no room for it.
func (s *pageStore) Keep(result string, token int, page []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := s.results[result]
	if kept == nil {
		kept = &keptPages{byToken: map[int][]byte{}, timer: time.AfterFunc(s.expiry, func() { s.Forget(result, math.MaxInt) })}
		s.results[result] = kept
	}
	kept.timer.Reset(s.expiry)
	if kept.byToken[token] != nil {
		return true
	}
	if len(page) > min(s.room, s.resultBytes-kept.bytes) {
		return false
	}
	kept.byToken[token] = bytes.Clone(page)
	kept.bytes += len(page)
	s.room -= len(page)
	return true
}

// Get returns a page, which must not be changed, and reports whether it is kept.
func (s *pageStore) Get(result string, token int) (page []byte, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if kept := s.results[result]; kept != nil {
		page, ok = kept.byToken[token]
	}
	return page, ok
}

// Forget drops a result's pages before the token.
func (s *pageStore) Forget(result string, before int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := s.results[result]
	if kept == nil {
		return
	}
	for token, page := range kept.byToken {
		if token < before {
			delete(kept.byToken, token)
			kept.bytes -= len(page)
			s.room += len(page)
		}
	}
	if len(kept.byToken) == 0 {
		kept.timer.Stop()
		delete(s.results, result)
	}
}
