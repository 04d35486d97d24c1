package fs

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
)

// confinedRemote is an object store within a boundary.
type confinedRemote struct {
	store    RemoteStore
	boundary *Boundary
}

// judgeRemote refuses an S3 location by its text. A pattern must begin with an allowed prefix.
func (b *Boundary) judgeRemote(location string) error {
	absolute, err := Absolute(location)
	if err != nil {
		return err
	}
	if !b.anyBucket && (hasDots(absolute) || !slices.ContainsFunc(b.allowed, func(allowed string) bool { return Within(absolute, allowed) })) {
		return &RefusedError{Path: location}
	}
	for _, own := range b.own {
		if IsRemote(own.Path) && Within(normalKey(absolute), normalKey(own.Path)) {
			return &RefusedError{location, own.Source}
		}
	}
	return nil
}

// hasDots reports whether a key would climb, were a service to take it for a file's path, as some do.
func hasDots(location string) bool {
	return slices.Contains(strings.FieldsFunc(location, func(c rune) bool { return c == '/' || c == '\\' }), "..")
}

// normalKey spells a location as such a service would, with the bucket as in a host name.
func normalKey(absolute string) string {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(absolute, "s3://"), "/")
	return path.Join("/", strings.ToLower(bucket), key)
}

func (c confinedRemote) List(ctx context.Context, location string, pruner Pruner) (Listing, error) {
	if err := c.boundary.judgeRemote(location); err != nil {
		return Listing{}, err
	}
	l, err := c.store.List(ctx, location, pruner)
	l.Files = slices.DeleteFunc(l.Files, func(f File) bool { return isOwn(c.boundary.judgeRemote(f.Path)) })
	l.Marks = slices.DeleteFunc(l.Marks, func(path string) bool { return isOwn(c.boundary.judgeRemote(path)) })
	if err == nil && len(l.Files) == 0 && l.IsGlob {
		err = NoMatchError(location)
	}
	return l, err
}

func (c confinedRemote) Open(ctx context.Context, f File) (Reader, error) {
	if err := c.boundary.judgeRemote(f.Path); err != nil {
		return nil, err
	}
	return c.store.Open(ctx, f)
}

func (c confinedRemote) Create(ctx context.Context, path string) (Writer, error) {
	if err := c.boundary.judgeRemote(path); err != nil {
		return nil, err
	}
	return c.store.Create(ctx, path)
}

func (c confinedRemote) Rename(ctx context.Context, from, to string) error {
	if err := cmp.Or(c.boundary.judgeRemote(from), c.boundary.judgeRemote(to)); err != nil {
		return err
	}
	return c.store.Rename(ctx, from, to)
}

func (c confinedRemote) Remove(ctx context.Context, path string) error {
	if err := c.boundary.judgeRemote(path); err != nil {
		return err
	}
	return c.store.Remove(ctx, path)
}

func (c confinedRemote) RemoveAll(ctx context.Context, directory string) error {
	if err := c.boundary.judgeRemote(directory); err != nil {
		return err
	}
	return c.store.RemoveAll(ctx, directory)
}

func (c confinedRemote) Entries(ctx context.Context, directory string) ([]Entry, error) {
	if err := c.boundary.judgeRemote(directory); err != nil {
		return nil, err
	}
	return c.store.Entries(ctx, directory)
}

// Sync sends no request.
func (c confinedRemote) Sync(ctx context.Context, directory string) error {
	return c.store.Sync(ctx, directory)
}

func (c confinedRemote) LoadRecord(ctx context.Context, path string) ([]byte, string, error) {
	if err := c.boundary.judgeRemote(path); err != nil && !c.boundary.isRecordAbove(path) {
		return nil, "", err
	}
	return c.store.LoadRecord(ctx, path)
}

func (c confinedRemote) SwapRecord(ctx context.Context, path, tag string, data []byte) error {
	if err := c.boundary.judgeRemote(path); err != nil {
		return err
	}
	return c.store.SwapRecord(ctx, path, tag, data)
}
