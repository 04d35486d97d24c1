package fs

import (
	"context"
	"fmt"
	"slices"

	"github.com/flottdb/flott/internal/base/config"
)

// System is the files that its holder may reach, on this machine and in S3. There is no other way to a file.
// It is safe for concurrent use.
type System struct {
	// boundary is nil if the System is unconfined, and remote if it has no S3.
	boundary *Boundary
	remote   RemoteStore
	// listed is nil unless the System is a snapshot.
	listed *listed
}

// RemoteStore is an object store.
type RemoteStore interface {
	Store
	Close()
}

// NewSystem returns the files that a cluster's queries may use. It takes over the store, which may be nil.
func NewSystem(cfg *config.Config, remote RemoteStore) *System {
	return &System{boundary: newBoundary(cfg), remote: remote}
}

// Local returns all the files of this machine. No location that a query chose may be given to it.
func Local() *System { return &System{} }

// Unconfined returns s without its boundary, for the cluster's own stores and checkpoints.
// No location that a query chose may be given to it.
func (s *System) Unconfined() *System { return &System{remote: s.remote} }

// Close ends the use of S3, for s and for every System that was derived from it.
func (s *System) Close() {
	if s.remote != nil {
		s.remote.Close()
	}
}

// For returns the store that holds a location.
func (s *System) For(location string) (Store, error) {
	switch err := Check(location); {
	case err != nil:
		return nil, err
	case !IsRemote(location):
		return local{boundary: s.boundary}, nil
	case s.remote == nil:
		return nil, fmt.Errorf("%s: only a cluster can reach S3 storage", location)
	case s.boundary != nil && s.boundary.remote:
		return confinedRemote{s.remote, s.boundary}, nil
	default:
		return s.remote, nil
	}
}

// List returns a location as it was at one moment between commits.
func (s *System) List(ctx context.Context, location string) (Contents, error) {
	return s.ListPruned(ctx, location, Pruner{})
}

// ListPruned is List for a caller that does not need the partitions that a pruner rules out, though it may get them.
// A snapshot lists a location again only if it has skipped a partition that is now needed.
func (s *System) ListPruned(ctx context.Context, location string, pruner Pruner) (Contents, error) {
	earlier := s.listed.get(location)
	if earlier != nil && !slices.ContainsFunc(earlier.Skipped, func(directory string) bool { return !pruner.Skips(directory) }) {
		return *earlier, nil
	}
	store, err := s.For(location)
	if err != nil {
		return Contents{}, err
	}
	var contents Contents
	list := func() (Contents, error) { return listCommitted(ctx, store, location, pruner) }
	if pruner.RulesOut == nil {
		contents, err = shareListing(ctx, sharingKey{s.boundary, s.remote, location}, list)
	} else {
		contents, err = list()
	}
	if err != nil {
		s.listed.noteFailure()
		return Contents{}, err
	}
	return s.listed.put(location, earlier, contents), nil
}

// Open opens a file in its store.
func (s *System) Open(ctx context.Context, f File) (Reader, error) {
	store, err := s.For(f.Path)
	if err != nil {
		return nil, err
	}
	r, err := store.Open(ctx, f)
	if err != nil {
		s.listed.noteFailure()
	}
	return r, err
}
