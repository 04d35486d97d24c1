// Package storage lists and reads the files behind tables, and caches what is learnt from them.
package storage

import (
	"context"
	"fmt"
	"strings"
)

// File identifies one version of a file.
type File struct {
	Path                        string
	Size                        int64
	ModifiedNanos, ChangedNanos int64
	Inode                       uint64
	// Settled promises that any later version will differ in some field.
	// That is not so of a file changed within the last few ticks of its file system's clock.
	Settled bool
}

// Store is a place that holds files.
type Store interface {
	// List returns the files of a location, which is a file, a directory or a glob, in the order of their paths.
	// It skips the names below the location that start with "_" or ".". An empty directory is not an error.
	List(ctx context.Context, location string) ([]File, error)
	// Open fails if the file is no longer the version that was listed.
	Open(ctx context.Context, f File) (Reader, error)
}

// Reader is an open file. Its errors name the file.
type Reader interface {
	// File returns the version that is open.
	File() File
	// ReadRange fills p from an offset. The range must lie within the file.
	ReadRange(p []byte, offset int64) error
	// Verify fails if the file has been written to since it was opened.
	Verify() error
	Close()
}

// For returns the store that holds a location.
func For(location string) (Store, error) {
	scheme, _, found := strings.Cut(location, "://")
	if !found || scheme == "file" || strings.Contains(scheme, "/") {
		return local{}, nil
	}
	return nil, fmt.Errorf("%s: %s storage is not supported; use a path that every TaskManager can read", location, scheme)
}

// List lists a location in its store.
func List(ctx context.Context, location string) ([]File, error) {
	store, err := For(location)
	if err != nil {
		return nil, err
	}
	files, err := store.List(ctx, location)
	if err != nil {
		noteFailure(ctx)
		return nil, err
	}
	noteListing(ctx, location, files)
	return files, nil
}

// Open opens a file in its store.
func Open(ctx context.Context, f File) (Reader, error) {
	store, err := For(f.Path)
	if err != nil {
		return nil, err
	}
	r, err := store.Open(ctx, f)
	if err != nil {
		noteFailure(ctx)
	}
	return r, err
}

func changedError(path string) error {
	return fmt.Errorf("%s changed while the query was running; run the query again", path)
}
