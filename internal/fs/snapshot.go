package fs

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Snapshot returns a System that lists each location once, so that a statement plans and runs on the same files.
func (s *System) Snapshot() *System {
	return &System{boundary: s.boundary, remote: s.remote, listed: &listed{}}
}

// Live returns a System that lists anew each time, and does not keep the listings of a snapshot in memory.
func (s *System) Live() *System { return &System{boundary: s.boundary, remote: s.remote} }

// listed is what a snapshot has seen. A nil one keeps nothing.
type listed struct {
	mu       sync.Mutex
	listings Listings
	failed   bool
}

func (l *listed) get(location string) *Contents {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.listings[location]
}

// put replaces an earlier listing, which may be nil. It returns the whole listing that another call has put meanwhile, if one has.
func (l *listed) put(location string, earlier *Contents, contents Contents) Contents {
	if l == nil {
		return contents
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.listings == nil {
		l.listings = Listings{}
	}
	if other := l.listings[location]; other != earlier && len(other.Skipped) == 0 {
		return *other
	}
	l.listings[location] = &contents
	return contents
}

func (l *listed) noteFailure() {
	if l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.failed = true
	}
}

// Listings are the contents of some locations at one time. They never change.
type Listings map[string]*Contents

// Listings returns what a snapshot has listed so far. It reports false if a change to that could go unnoticed,
// because a call failed or a file had not settled.
func (s *System) Listings() (Listings, bool) {
	s.listed.mu.Lock()
	defer s.listed.mu.Unlock()
	for _, contents := range s.listed.listings {
		if slices.ContainsFunc(contents.Files, func(f File) bool { return !f.Settled }) {
			return nil, false
		}
	}
	return maps.Clone(s.listed.listings), !s.listed.failed
}

// HoldIn reports whether a System lists the same versions of the same files.
func (l Listings) HoldIn(ctx context.Context, s *System) bool {
	for location, seen := range l {
		var pruner Pruner
		if len(seen.Skipped) > 0 {
			skipped := make(map[string]bool, len(seen.Skipped))
			for _, directory := range seen.Skipped {
				skipped[directory], pruner.Depth = true, max(pruner.Depth, strings.Count(directory[len(seen.Base):], "/"))
			}
			pruner.RulesOut = func(directory string) bool { return skipped[directory] }
		}
		if now, err := s.ListPruned(ctx, location, pruner); err != nil || !now.equal(seen) {
			return false
		}
	}
	return true
}

// Bytes estimates the memory that the listings take.
func (l Listings) Bytes() int64 {
	const perFile = 64
	bytes := entryBytes
	for location, contents := range l {
		bytes += entryBytes + len(location) + len(contents.Latest)
		for _, f := range contents.Files {
			bytes += perFile + len(f.Path)
		}
		for _, directory := range contents.Skipped {
			bytes += perFile + len(directory)
		}
	}
	return int64(bytes)
}
