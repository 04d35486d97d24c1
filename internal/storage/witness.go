package storage

import (
	"context"
	"slices"
	"sync"
)

// Witness notes the files that some work has listed, to tell later whether the work would come out the same.
// It is safe for concurrent use.
type Witness struct {
	mu        sync.RWMutex
	locations map[string]*Contents
	// unsure is set by a failure, by a file that had not settled, and by one that changed during the work.
	unsure bool
}

type witnessKey struct{}

// Watch returns a context under which List and Open report to a new Witness.
func Watch(ctx context.Context) (context.Context, *Witness) {
	w := &Witness{locations: map[string]*Contents{}}
	return context.WithValue(ctx, witnessKey{}, w), w
}

func noteListing(ctx context.Context, location string, contents *Contents) {
	w, ok := ctx.Value(witnessKey{}).(*Witness)
	if !ok {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if earlier, listed := w.locations[location]; listed {
		w.unsure = w.unsure || !earlier.equal(contents)
		return
	}
	w.locations[location] = new(contents.clone())
	w.unsure = w.unsure || slices.ContainsFunc(contents.Files, func(f File) bool { return !f.Settled })
}

func noteFailure(ctx context.Context) {
	if w, ok := ctx.Value(witnessKey{}).(*Witness); ok {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.unsure = true
	}
}

// Sure reports whether any change to what the work saw could be noticed. If not, Holds is never true.
func (w *Witness) Sure() bool {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return !w.unsure
}

// Holds lists the locations again, and reports whether each has the same versions of the same files.
// The context must not be the one that Watch returned.
func (w *Witness) Holds(ctx context.Context) bool {
	w.mu.RLock()
	defer w.mu.RUnlock()
	for location, seen := range w.locations {
		if now, err := ListContents(ctx, location); err != nil || !now.equal(seen) {
			return false
		}
	}
	return !w.unsure
}

// Bytes estimates the memory that the Witness takes.
func (w *Witness) Bytes() int64 {
	const perFile = 64
	w.mu.RLock()
	defer w.mu.RUnlock()
	bytes := entryBytes
	for location, contents := range w.locations {
		bytes += entryBytes + len(location) + len(contents.Latest)
		for _, f := range contents.Files {
			bytes += perFile + len(f.Path)
		}
	}
	return int64(bytes)
}
