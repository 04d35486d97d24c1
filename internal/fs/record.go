package fs

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/jobid"
)

const (
	// workDirectory, in a table's directory, holds its commit record and the files that are being written.
	workDirectory = "_flott"
	recordName    = "commits"
	recordVersion = 2
	// recentCommits is how many writes a record remembers.
	recentCommits = 64
	// A committed file's name is the prefix, the id of its write, a hyphen and the name that its task gave it.
	filePrefix = "part-"
)

// ErrRecordChanged says that a record is no longer the version that was loaded.
var ErrRecordChanged = errors.New("the commit record was changed by another writer")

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
	// Definitions says how the table's files were written, by the DefinitionID that ends their names.
	// Latest is that of the last write. Version 1 has neither, and nothing is known of how its files were written.
	Definitions map[string]json.RawMessage `json:"definitions,omitempty"`
	Latest      string                     `json:"latest,omitempty"`

	tag string
	// stored is the content that was loaded.
	stored []byte
}

// givenUp marks a pending write that can no longer commit.
const givenUp = 0

type recentCommit struct {
	Write    string `json:"write"`
	Sequence int64  `json:"sequence"`
	Digest   []byte `json:"digest,omitempty"`
}

// CommittedDigest returns the Digest of the change that the table took under the write's id, or nil if its record has none.
func (w Write) CommittedDigest(ctx context.Context) ([]byte, error) {
	store, err := w.System.For(w.Directory)
	if err != nil {
		return nil, err
	}
	r, err := loadRecord(ctx, store, w.Directory)
	if r == nil || err != nil {
		return nil, err
	}
	return r.commitOf(w.ID).Digest, nil
}

// loadRecord returns nil if the directory has never been written to.
func loadRecord(ctx context.Context, store Store, directory string) (*record, error) {
	return reloadRecord(ctx, store, directory, nil)
}

// reloadRecord is loadRecord, but returns an earlier result instead of parsing the same content again.
func reloadRecord(ctx context.Context, store Store, directory string, earlier *record) (*record, error) {
	path := Join(directory, workDirectory, recordName)
	data, tag, err := store.LoadRecord(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	} else if earlier != nil && bytes.Equal(data, earlier.stored) {
		return earlier, nil
	}
	r := &record{tag: tag, stored: data}
	switch err := json.Unmarshal(data, r); {
	case r.Version > recordVersion:
		return nil, fmt.Errorf("%s has format version %d, and this release reads up to version %d", path, r.Version, recordVersion)
	case err != nil || r.Version < 1:
		return nil, fmt.Errorf("%s is damaged; remove it to take all the files in %s as the table", path, directory)
	}
	return r, nil
}

func (r *record) save(ctx context.Context, store Store, directory string) error {
	r.Version, r.Stamp = recordVersion, rand.Text()
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return store.SwapRecord(ctx, Join(directory, workDirectory, recordName), r.tag, append(data, '\n'))
}

func (r *record) idle() bool { return len(r.Pending)+len(r.Obsolete) == 0 }

// commitOf returns a recent write's commit, or the zero value.
func (r *record) commitOf(write string) recentCommit {
	if i := slices.IndexFunc(r.Recent, func(c recentCommit) bool { return c.Write == write }); i >= 0 {
		return r.Recent[i]
	}
	return recentCommit{}
}

func (r *record) replaced(directory string, f File) bool {
	size, listed := r.Obsolete[pathBelow(directory, f.Path)]
	return listed && size == f.Size
}

func (r *record) hides(directory string, f File) bool {
	_, pending := r.Pending[writeOf(f.Path)]
	return pending || r.replaced(directory, f)
}

// writeOf returns the id of the write that made a file, or "" for another program's file.
func writeOf(path string) string {
	rest, ok := strings.CutPrefix(nameOf(path), filePrefix)
	if id, _, _ := strings.Cut(rest, "-"); ok && jobid.Valid(id) {
		return id
	}
	return ""
}

// IsWritten reports whether a file has the name that a commit gave it, in any release.
func IsWritten(path string) bool { return writeOf(path) != "" }

// WrittenName returns a path that a commit could give to a file in a directory.
func WrittenName(directory, extension string) string {
	return Join(directory, filePrefix+strings.Repeat("0", jobid.Length)+"-0"+extension)
}

// DefinitionID returns what ends the names of the files that are written under a definition, before their extension.
func DefinitionID(definition []byte) string {
	sum := sha256.Sum256(definition)
	return hex.EncodeToString(sum[:6])
}

// definitionOf returns the part of a written file's name that may be a DefinitionID.
func definitionOf(path string) string {
	if !IsWritten(path) {
		return ""
	}
	name := nameOf(path)
	return strings.TrimSuffix(name[strings.LastIndexByte(name, '-')+1:], filepath.Ext(name))
}

func pathBelow(directory, path string) string {
	return strings.TrimPrefix(path, strings.TrimSuffix(directory, "/")+"/")
}

func nameOf(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// ParentOf returns a path up to its last slash. Unlike path.Dir, it leaves the two slashes of a scheme alone.
func ParentOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }
