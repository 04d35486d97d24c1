package fs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/base/cache"
)

// listAttempts bounds how often a listing starts again because files were replaced meanwhile.
const listAttempts = 100

// records holds commit records by their tables' directories.
type records map[string]*record

// lastRecords has those seen after the latest listing of each location, which is also before the next.
var lastRecords = cache.New[string, records](cache.Limits{Entries: 4096, Bytes: 16 << 20})

// listCommitted lists a location as it was at one moment between commits.
func listCommitted(ctx context.Context, store Store, location string, pruner Pruner) (Contents, error) {
	path, err := Absolute(location)
	if err != nil {
		return Contents{}, err
	}
	listing, found, err := listVouched(ctx, store, location, path, pruner)
	if len(listing.Links) > 0 && len(listing.Skipped) > 0 {
		// A link may lead into a partition that was skipped, and only all the files tell which of them it repeats.
		listing, found, err = listVouched(ctx, store, location, path, Pruner{})
	}
	if err != nil {
		return Contents{}, err
	}
	return contentsOf(ctx, store, listing, found)
}

// listVouched takes no lock. A listing is good if the records after it say that it cannot have missed a file.
func listVouched(ctx context.Context, store Store, location, path string, pruner Pruner) (Listing, records, error) {
	before, _ := lastRecords.Get(location)
	for attempt := range listAttempts {
		l, listErr := store.List(ctx, location, pruner)
		if listErr != nil {
			l = Listing{Base: path, IsGlob: IsGlob(path)}
		}
		after, err := recordsOver(ctx, store, &l, before)
		if err != nil || len(after) == 0 {
			return l, nil, cmp.Or(listErr, err)
		}
		lastRecords.Put(location, after, after.bytes())
		missing := errors.Is(listErr, fs.ErrNotExist)
		switch {
		case listErr != nil && !missing:
			return l, nil, listErr
		case l.IsFile():
			return l, after, nil
		case !after.vouch(before, attempt > 0):
		case listErr == nil:
			l.Files = slices.DeleteFunc(l.Files, func(f File) bool { return after.hide(before, f) })
			return l, after, nil
		case IsRemote(location):
			return l, after, nil // an object store has no empty directories
		case after.idle() && attempt > 1:
			return l, nil, listErr
		}
		before = after
		if err := Pause(ctx, time.Duration(attempt)*time.Millisecond); err != nil {
			return l, nil, err
		}
	}
	return Listing{}, nil, fmt.Errorf("%s was overwritten each time that it was listed; run the query again", location)
}

// Pause waits for some time, or until ctx ends.
func Pause(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// recordsOver loads the record of a location, and those of the tables that its files may lie in.
func recordsOver(ctx context.Context, store Store, l *Listing, earlier records) (found records, err error) {
	if l.IsFile() && !IsWritten(l.Base) {
		return nil, nil
	}
	var directories []string
	base := l.Base
	if l.IsFile() {
		base = ParentOf(base)
	}
	if !l.IsGlob {
		directories = append(directories, base)
	}
	for _, mark := range l.Marks {
		if nameOf(mark) == workDirectory && (!l.IsGlob || l.hasFileIn(ParentOf(mark))) {
			directories = append(directories, ParentOf(mark))
		}
	}
	written := false
	for _, f := range l.Files {
		if IsWritten(f.Path) {
			directories, written = append(directories, abovePartitions(ParentOf(f.Path))), true
		}
	}
	// The location may be a partition, even one whose files were all replaced, and its table may be named like one.
	if written || len(l.Files) > 0 && isPartition(nameOf(base)) && !IsRemote(base) {
		for directories = append(directories, base); isPartition(nameOf(base)); directories = append(directories, base) {
			base = ParentOf(base)
		}
	}
	slices.Sort(directories)
	for _, directory := range slices.Compact(directories) {
		r, err := reloadRecord(ctx, store, directory, earlier[directory])
		if err != nil {
			return nil, err
		}
		if r != nil && found == nil {
			found = records{directory: r}
		} else if r != nil {
			found[directory] = r
		}
	}
	return found, nil
}

func abovePartitions(directory string) string {
	for isPartition(nameOf(directory)) {
		directory = ParentOf(directory)
	}
	return directory
}

// vouch reports whether a listing between two sets of records has all the files of the earlier. If that is fresh,
// and so not older than the query, writes that only added files may have committed since.
func (after records) vouch(before records, fresh bool) bool {
	for directory, a := range after {
		switch b := before[directory]; {
		case b == nil:
			return false
		case a.Stamp == b.Stamp:
		case !fresh || a.Sequence <= b.Sequence || a.Shrunk > b.Sequence:
			return false
		case len(a.Recent) == recentCommits && a.Recent[0].Sequence > b.Sequence:
			return false
		}
	}
	return true
}

// hide reports whether a file was no part of its table at the time of the earlier records.
func (after records) hide(before records, f File) bool {
	for directory, a := range after {
		since := before[directory].Sequence
		if !a.idle() && a.hides(directory, f) || a.Sequence > since && a.commitOf(writeOf(f.Path)).Sequence > since {
			return true
		}
	}
	return false
}

func (after records) idle() bool {
	for _, r := range after {
		if !r.idle() {
			return false
		}
	}
	return true
}

func (after records) bytes() (total int64) {
	const perItem = 128
	for _, r := range after {
		total += entryBytes + 2*int64(len(r.stored)) + perItem*int64(len(r.Pending)+len(r.Obsolete)+len(r.Recent))
	}
	return total
}
