package fs

import (
	"context"
	"fmt"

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
	if contents, ok := s.listed.get(location); ok {
		return contents, nil
	}
	store, err := s.For(location)
	if err != nil {
		return Contents{}, err
	}
	contents, err := listCommitted(ctx, store, location)
	if err != nil {
		s.listed.noteFailure()
		return Contents{}, err
	}
	return s.listed.put(location, contents), nil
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
