package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/fs"
)

// Directory returns a job's own directory below root. Its name says whose the job is, so clusters can share a root.
func Directory(root, jobID, owner string) (string, error) {
	absolute, err := fs.Absolute(root)
	if err == nil && fs.IsGlob(absolute) {
		err = fmt.Errorf("%s is a pattern, and not a directory", absolute)
	}
	return fs.Join(absolute, jobID+"."+owner), err
}

// Root returns the directory that holds a job's.
func Root(directory string) string { return directory[:max(strings.LastIndexByte(directory, '/'), 1)] }

// RemoveDirectory removes a directory with all below it, if there is one.
func RemoveDirectory(ctx context.Context, fsys *fs.System, directory string) error {
	store, err := fsys.For(directory)
	if err != nil {
		return err
	}
	return store.RemoveAll(ctx, directory)
}

// RemoveOrphans removes an owner's directories below root whose jobs are orphans, and returns how many there were.
func RemoveOrphans(ctx context.Context, fsys *fs.System, root, owner string, isOrphan func(jobID string) bool) (removed int, err error) {
	store, err := fsys.For(root)
	if err != nil {
		return 0, err
	}
	entries, err := store.Entries(ctx, root)
	for _, entry := range entries {
		if jobID, ours := strings.CutSuffix(entry.Name, "."+owner); ours && entry.Directory && isOrphan(jobID) {
			err = errors.Join(err, store.RemoveAll(ctx, fs.Join(root, entry.Name)))
			removed++
		}
	}
	return removed, err
}
