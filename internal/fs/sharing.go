package fs

import (
	"context"
	"sync"

	"github.com/flottdb/flott/internal/base/cache"
)

// ManyFiles is the size from which a listing is worth a wait, to have it only once in memory.
const ManyFiles = 4096

// sharingKey is all that a listing depends on.
type sharingKey struct {
	boundary *Boundary
	remote   RemoteStore
	location string
}

// sharedListing is one location's listings, while somebody wants one.
type sharedListing struct {
	// turn is held while a listing is made or taken, and guards latest and its number.
	turn   chan struct{}
	latest Contents
	number int
	// sharingMu guards the count of the listings that have begun, and of the callers.
	begun, callers int
}

var (
	// fewFiles tells whether a location had few files when it was last listed.
	fewFiles = cache.New[string, bool](cache.Limits{Entries: 4096, Bytes: 4 << 20})

	sharingMu sync.Mutex
	sharing   = map[sharingKey]*sharedListing{}
)

// shareListing calls list, or returns what another call gave. A listing that is under way may lack a write that
// the caller has seen committed, so those who arrive during one wait for it to end, and share the next.
func shareListing(ctx context.Context, key sharingKey, list func() (Contents, error)) (contents Contents, err error) {
	few, _ := fewFiles.Get(key.location)
	if few {
		contents, err = list()
	} else {
		contents, err = listInTurn(ctx, key, list)
	}
	if err == nil && few != (len(contents.Files) < ManyFiles) {
		fewFiles.Put(key.location, !few, int64(entryBytes+len(key.location)))
	}
	return contents, err
}

func listInTurn(ctx context.Context, key sharingKey, list func() (Contents, error)) (Contents, error) {
	sharingMu.Lock()
	if sharing[key] == nil {
		sharing[key] = &sharedListing{turn: make(chan struct{}, 1)}
	}
	s := sharing[key]
	s.callers++
	stale := s.begun
	sharingMu.Unlock()
	defer func() {
		sharingMu.Lock()
		defer sharingMu.Unlock()
		if s.callers--; s.callers == 0 {
			delete(sharing, key)
		}
	}()

	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return Contents{}, ctx.Err()
	}
	if s.number > stale {
		return s.latest, nil
	}
	sharingMu.Lock()
	s.begun++
	number := s.begun
	sharingMu.Unlock()
	// A failure is not shared, since it may be that of the caller's own context.
	contents, err := list()
	if err == nil {
		s.latest, s.number = contents, number
	}
	return contents, err
}
