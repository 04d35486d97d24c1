package fs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/base/jobid"
)

const (
	// An object store has no lock that ends with its holder, so a commit there counts as dead once it is this old.
	commitLease = time.Hour
	// Staged files are taken for a dead job's when none of that job's has changed for this long.
	stagingLease = 24 * time.Hour
)

var errSomeStay = errors.New("a removal was refused")

// tidy removes the files that the record hides for good, and then their entries. ended says that c's own write has.
func (c *commit) tidy(ctx context.Context, ended bool) error {
	var seen *record
	err := c.update(ctx, func(r *record) (changed bool, _ error) {
		for write, began := range r.Pending {
			if began != givenUp && (write != c.ID || ended) && (c.alone || time.Since(time.Unix(began, 0)) > commitLease) {
				r.Pending[write], changed = givenUp, true
			}
		}
		seen = r
		return changed, nil
	})
	if err != nil {
		return err
	}
	maps.DeleteFunc(seen.Pending, func(_ string, began int64) bool { return began != givenUp })
	if seen.idle() {
		return nil
	}
	refusal := c.removeHidden(ctx, seen)
	if refusal != nil && !errors.Is(refusal, errSomeStay) {
		return refusal
	}
	err = c.update(ctx, func(r *record) (bool, error) {
		entries := len(r.Pending) + len(r.Obsolete)
		maps.DeleteFunc(r.Obsolete, func(path string, _ int64) bool { _, gone := seen.Obsolete[path]; return gone })
		// Without a lock, a writer that was given up may yet move a file into place, so only it may drop its entry.
		maps.DeleteFunc(r.Pending, func(write string, _ int64) bool {
			_, gone := seen.Pending[write]
			return gone && (c.alone || ended && write == c.ID)
		})
		r.Shrunk = r.Sequence
		return len(r.Pending)+len(r.Obsolete) < entries, nil
	})
	return cmp.Or(refusal, err)
}

// removeHidden goes by a listing, so that no record can make it remove a file outside the table.
// A replaced file behind a symbolic link is left, and dropped from r so that its entry is left too.
// So is a file whose removal is refused, and the error is then errSomeStay.
func (c *commit) removeHidden(ctx context.Context, r *record) error {
	l, err := c.list(ctx)
	if err != nil {
		return err
	}
	var files []File
	for _, f := range l.Files {
		if r.replaced(c.Directory, f) && l.LinkTo(f.Path) != "" {
			delete(r.Obsolete, pathBelow(c.Directory, f.Path))
		} else if r.hides(c.Directory, f) {
			files = append(files, f)
		}
	}
	left, refusal := RemoveEach(ctx, files, func(ctx context.Context, i int) error { return c.store.Remove(ctx, files[i].Path) })
	stay := map[string]bool{}
	for _, f := range left {
		stay[f.Path] = true
		delete(r.Obsolete, pathBelow(c.Directory, f.Path))
		delete(r.Pending, writeOf(f.Path))
	}
	maps.DeleteFunc(c.replaced, func(path string, _ bool) bool { return !stay[path] })
	if refusal != nil && !errors.Is(refusal, fs.ErrPermission) {
		return refusal
	}
	if err := c.syncParents(ctx, files); err != nil {
		return err
	}
	for write := range r.Pending {
		if write != c.ID && jobid.Valid(write) {
			_ = Write{c.System, c.Directory, write}.Discard(ctx) // sweep tries again
		}
	}
	if c.alone {
		for _, f := range files {
			local{boundary: c.System.boundary}.removeEmptyDirectories(c.Directory, ParentOf(f.Path))
		}
	}
	if refusal != nil {
		return fmt.Errorf("%w: %w", errSomeStay, refusal)
	}
	return nil
}

// sweep removes the staged files of jobs whose JobManager died. Failing to costs only space.
func (c *commit) sweep(ctx context.Context) (failure error) {
	if c.alone {
		local{boundary: c.System.boundary}.removeUnfinished(ctx, Join(c.Directory, workDirectory, recordName))
	}
	writes, _ := c.store.Entries(ctx, Join(c.Directory, workDirectory))
	for _, entry := range writes {
		other := Write{c.System, c.Directory, entry.Name}
		if !entry.Directory || !jobid.Valid(other.ID) || other.ID == c.ID {
			continue
		}
		staged, err := c.store.Entries(ctx, other.StagingPath(""))
		recent := func(e Entry) bool { return time.Since(time.Unix(0, e.ModifiedNanos)) < stagingLease }
		if err == nil && !slices.ContainsFunc(append(staged, entry), recent) {
			failure = cmp.Or(failure, other.Discard(ctx))
		}
	}
	return failure
}
