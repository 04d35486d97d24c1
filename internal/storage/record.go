package storage

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/jobid"
)

const (
	// workDirectory, in a table's directory, holds its commit record and the files that are being written.
	workDirectory = "_flott"
	recordName    = "commits"
	recordVersion = 1
	// recentCommits is how many writes a record remembers.
	recentCommits = 64
	// A committed file's name is the prefix, the id of its write, a hyphen and the name that its task gave it.
	filePrefix = "part-"
)

// ErrRecordChanged says that a record is no longer the version that was loaded.
var ErrRecordChanged = errors.New("the commit record was changed by another writer")

// RecordStore is a Store that can hold commit records, without which its tables cannot be written.
type RecordStore interface {
	// LoadRecord returns a small file's content and a tag of its version, or fs.ErrNotExist.
	LoadRecord(ctx context.Context, path string) (data []byte, tag string, err error)
	// SwapRecord atomically and durably replaces the version with that tag, or makes the file if the tag is empty.
	// If it finds another version, the error is ErrRecordChanged.
	SwapRecord(ctx context.Context, path, tag string, data []byte) error
}

// record names the files in a table's directory that are not part of the table. A write changes it three times:
//
//	pending   its files are hidden, and can be moved into place one by one
//	commit    its files are shown, and those that they replace are hidden
//	idle      the replaced files are gone
//
// The table is whole whichever step a crash interrupts, and the next write removes whatever is hidden.
type record struct {
	Version int `json:"version"`
	// Sequence counts the changes, and Stamp is new with each.
	Sequence int64  `json:"sequence"`
	Stamp    string `json:"stamp"`
	// Pending has the Unix time at which each write began to commit, or givenUp.
	Pending map[string]int64 `json:"pending,omitempty"`
	// Obsolete has the size of each replaced file, by its path below the directory.
	Obsolete map[string]int64 `json:"obsolete,omitempty"`
	Recent   []recentCommit   `json:"recent,omitempty"`
	// Shrunk is the sequence of the latest change that replaced files or followed their removal.
	Shrunk int64 `json:"shrunk,omitempty"`

	tag string
}

// givenUp marks a pending write that can no longer commit.
const givenUp = 0

type recentCommit struct {
	Write    string `json:"write"`
	Sequence int64  `json:"sequence"`
}

// loadRecord returns nil if the directory has never been written to.
func loadRecord(ctx context.Context, store RecordStore, directory string) (*record, error) {
	path := Join(directory, workDirectory, recordName)
	data, tag, err := store.LoadRecord(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := &record{tag: tag}
	switch err := json.Unmarshal(data, r); {
	case r.Version > recordVersion:
		return nil, fmt.Errorf("%s has format version %d, and this release reads version %d", path, r.Version, recordVersion)
	case err != nil || r.Version < 1:
		return nil, fmt.Errorf("%s is damaged; remove it to take all the files in %s as the table", path, directory)
	}
	return r, nil
}

func (r *record) save(ctx context.Context, store RecordStore, directory string) error {
	r.Version, r.Stamp = recordVersion, rand.Text()
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return store.SwapRecord(ctx, Join(directory, workDirectory, recordName), r.tag, append(data, '\n'))
}

func (r *record) idle() bool { return len(r.Pending)+len(r.Obsolete) == 0 }

// committedAt returns the sequence of a recent write's commit, or 0.
func (r *record) committedAt(write string) int64 {
	if i := slices.IndexFunc(r.Recent, func(c recentCommit) bool { return c.Write == write }); i >= 0 {
		return r.Recent[i].Sequence
	}
	return 0
}

func (r *record) replaced(directory string, f File) bool {
	below, _ := strings.CutPrefix(f.Path, strings.TrimSuffix(directory, "/")+"/")
	size, listed := r.Obsolete[below]
	return listed && size == f.Size
}

func (r *record) hides(directory string, f File) bool {
	_, pending := r.Pending[writeOf(f.Path)]
	return pending || r.replaced(directory, f)
}

// writeOf returns the id of the write that made a file, or "" for another program's file.
func writeOf(path string) string {
	rest, ok := strings.CutPrefix(path[strings.LastIndexByte(path, '/')+1:], filePrefix)
	if id, _, _ := strings.Cut(rest, "-"); ok && jobid.Valid(id) {
		return id
	}
	return ""
}

func parentOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }
