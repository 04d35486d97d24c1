package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flottdb/flott/internal/cache"
)

// listAttempts bounds how often a listing starts again because files were replaced meanwhile.
const listAttempts = 100

// records holds commit records by their tables' directories.
type records map[string]*record

// lastRecords has those seen after the latest listing of each location, which is also before the next.
var lastRecords = cache.New[string, records](cache.Limits{Entries: 4096, Bytes: 16 << 20})

type pinKey struct{}

// Pin returns a context under which a location is listed once, so that the scans of a job all see the same files.
func Pin(ctx context.Context) context.Context { return context.WithValue(ctx, pinKey{}, &sync.Map{}) }

// listCommitted lists a location as it was at one moment between commits.
func listCommitted(ctx context.Context, store Store, location string) ([]File, error) {
	pinned, ok := ctx.Value(pinKey{}).(*sync.Map)
	if !ok {
		return listSnapshot(ctx, store, location)
	}
	path, err := Absolute(location)
	if err != nil {
		return nil, err
	}
	if files, ok := pinned.Load(path); ok {
		return slices.Clone(files.([]File)), nil
	}
	files, err := listSnapshot(ctx, store, location)
	if err == nil {
		pinned.Store(path, slices.Clone(files))
	}
	return files, err
}

// listSnapshot takes no lock. A listing is good if the records after it say that it cannot have missed a file.
func listSnapshot(ctx context.Context, store Store, location string) ([]File, error) {
	before, _ := lastRecords.Get(location)
	for attempt := range listAttempts {
		files, listErr := store.List(ctx, location)
		after, err := recordsOver(ctx, store, location, files)
		if err != nil || len(after) == 0 {
			return files, cmp.Or(listErr, err)
		}
		lastRecords.Put(location, after, after.bytes())
		missing := errors.Is(listErr, fs.ErrNotExist)
		switch {
		case listErr != nil && !missing:
			return nil, listErr
		case !after.vouch(before, attempt > 0):
		case listErr == nil:
			return slices.DeleteFunc(files, func(f File) bool { return after.hide(before, f) }), nil
		case IsRemote(location):
			return nil, nil // an object store has no empty directories
		case after.idle() && attempt > 1:
			return nil, listErr
		}
		before = after
		if err := pause(ctx, time.Duration(attempt)*time.Millisecond); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s was overwritten each time that it was listed; run the query again", location)
}

func pause(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// recordsOver loads the record of a location, and those of the tables that its written files lie in.
func recordsOver(ctx context.Context, store Store, location string, files []File) (found records, err error) {
	keeper, ok := store.(RecordStore)
	path, err := Absolute(location)
	if !ok || err != nil || len(files) == 1 && files[0].Path == path {
		return nil, err
	}
	var directories []string
	if !IsGlob(path) {
		directories = append(directories, path)
	}
	for _, f := range files {
		if writeOf(f.Path) != "" {
			directories = append(directories, abovePartitions(parentOf(f.Path)))
		}
	}
	slices.Sort(directories)
	for _, directory := range slices.Compact(directories) {
		r, err := loadRecord(ctx, keeper, directory)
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
	for strings.Contains(directory[len(parentOf(directory)):], "=") {
		directory = parentOf(directory)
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
		if !a.idle() && a.hides(directory, f) || a.Sequence > since && a.committedAt(writeOf(f.Path)) > since {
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
		total += entryBytes + perItem*int64(len(r.Pending)+len(r.Obsolete)+len(r.Recent))
	}
	return total
}
