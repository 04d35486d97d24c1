package store

import (
	"context"
	"strings"

	"github.com/flottdb/flott/internal/fs"
)

// Directory is a Keyspace with a file for each record, in a local directory or under an S3 prefix.
// The first Put makes it.
type Directory struct {
	Files *fs.System
	// Root is spelled as fs.Absolute returns it.
	Root string
}

// Path returns the file of a record.
func (d Directory) Path(name string) string { return fs.Join(d.Root, name) }

// Put implements Keyspace.
func (d Directory) Put(ctx context.Context, name string, record []byte) error {
	files, err := d.Files.For(d.Root)
	if err != nil {
		return err
	}
	return fs.Replace(ctx, files, d.Path(name), record)
}

// Get implements Keyspace.
func (d Directory) Get(ctx context.Context, name string) (record []byte, place string, err error) {
	place = d.Path(name)
	files, err := d.Files.For(place)
	if err != nil {
		return nil, place, err
	}
	record, _, err = files.LoadRecord(ctx, place)
	return record, place, err
}

// Remove implements Keyspace.
func (d Directory) Remove(ctx context.Context, name string) error {
	files, err := d.Files.For(d.Root)
	if err != nil {
		return err
	}
	if err := files.Remove(ctx, d.Path(name)); err != nil {
		return err
	}
	return files.Sync(ctx, d.Root)
}

// List implements Keyspace. It has hidden files only if the prefix starts with a dot.
func (d Directory) List(ctx context.Context, prefix string) (names []string, err error) {
	files, err := d.Files.For(d.Root)
	if err != nil {
		return nil, err
	}
	entries, err := files.Entries(ctx, d.Root)
	for _, e := range entries {
		if !e.Directory && strings.HasPrefix(e.Name, prefix) && (prefix != "" || e.Name[0] != '.') {
			names = append(names, e.Name)
		}
	}
	return names, err
}

// RemoveUnfinished removes what interrupted Puts left. It does so through keyspace, which is d or a guard around it.
func (d Directory) RemoveUnfinished(ctx context.Context, keyspace Keyspace) error {
	if fs.IsRemote(d.Root) {
		return nil
	}
	names, err := d.List(ctx, fs.UnfinishedPrefix)
	for _, name := range names {
		if err := keyspace.Remove(ctx, name); err != nil {
			return err
		}
	}
	return err
}
