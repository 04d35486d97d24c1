package fs

import (
	"context"
	"fmt"
	"io"
	"slices"
)

// File identifies one version of a file.
type File struct {
	Path                        string
	Size                        int64
	ModifiedNanos, ChangedNanos int64
	Inode                       uint64
	// ETag is an object's entity tag. Objects have no change time and no inode.
	ETag string
	// Settled promises that any later version will differ in some field.
	// That is not so of a file changed within the last few ticks of its file system's clock.
	Settled bool
}

// Listing is what a store finds at a location.
type Listing struct {
	Files []File
	// Base is the file or directory that the location names or, if IsGlob, the directory that its pattern starts from.
	Base   string
	IsGlob bool
	// Marks are the paths, in Base and the directories below it, that mark their directory as a table, as _delta_log does.
	Marks []string
	// Links are the symbolic links below Base that were followed, in order.
	Links []string
	// Skipped are the partition directories that a Pruner ruled out, in order.
	Skipped []string
}

// Pruner rules out the partition directories of a table that need not be listed. The zero value rules out none.
type Pruner struct {
	// Depth is how far below the table's directory RulesOut can decide.
	Depth int
	// RulesOut takes the path of a directory named column=value. It is safe for concurrent use.
	RulesOut func(directory string) bool
}

// Skips reports whether a directory need not be listed.
func (p Pruner) Skips(directory string) bool {
	return p.RulesOut != nil && isPartition(nameOf(directory)) && p.RulesOut(directory)
}

// LinkTo returns the symbolic link through which a listed file was reached, or "".
func (l *Listing) LinkTo(path string) string {
	for len(l.Links) > 0 && len(path) > len(l.Base) {
		if _, found := slices.BinarySearch(l.Links, path); found {
			return path
		}
		path = ParentOf(path)
	}
	return ""
}

// IsFile reports whether the location names one file.
func (l *Listing) IsFile() bool { return len(l.Files) == 1 && l.Files[0].Path == l.Base }

// Store is a place that holds files.
type Store interface {
	// List returns the files of a location, which is a file, a directory or a glob, in the order of their names.
	// Pattern says which names below the location it skips. An empty directory is not an error.
	// It may leave out what the pruner rules out below a directory.
	List(ctx context.Context, location string, pruner Pruner) (Listing, error)
	// Open fails if the file is no longer the version that was listed.
	Open(ctx context.Context, f File) (Reader, error)

	// The other methods take paths as Absolute and Join return them.

	// Create starts a file whose name is not in use, making the directories above it. A local file is visible at once,
	// and an object on Commit.
	Create(ctx context.Context, path string) (Writer, error)
	// Rename moves one file, making the directories above its new name and replacing a file that has it. It is atomic
	// locally. An object is copied and then removed. If there is no such file, the error is fs.ErrNotExist.
	Rename(ctx context.Context, from, to string) error
	// Remove deletes a file or an empty directory, if there is one. If that is refused, the error is fs.ErrPermission.
	Remove(ctx context.Context, path string) error
	// RemoveAll deletes a directory with all below it, if there is one.
	RemoveAll(ctx context.Context, directory string) error
	// Entries returns the names in a directory, hidden ones too, in order. A directory that does not exist has none.
	Entries(ctx context.Context, directory string) ([]Entry, error)
	// Sync makes the names in a directory durable, after files were created in it, renamed or removed.
	Sync(ctx context.Context, directory string) error
	// LoadRecord returns a small file's content and a tag of its version, or fs.ErrNotExist.
	LoadRecord(ctx context.Context, path string) (data []byte, tag string, err error)
	// SwapRecord atomically and durably replaces the version with that tag, or makes the file if the tag is empty.
	// If it finds another version, the error is ErrRecordChanged.
	SwapRecord(ctx context.Context, path, tag string, data []byte) error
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

// Writer is a new file. Its errors name the file. Only one goroutine may use it at a time.
type Writer interface {
	io.Writer
	// Commit makes the content durable, and ends the Writer's life.
	Commit() error
	// Abort discards the file. It does nothing after a Commit that succeeded.
	Abort()
}

// Entry is a name in a directory.
type Entry struct {
	Name      string
	Directory bool
	// ModifiedNanos is 0 for a directory in an object store.
	ModifiedNanos int64
}

// ChangedError says that a file is no longer the version that was listed.
func ChangedError(path string) error {
	return fmt.Errorf("%s changed while the query was running; run the query again", path)
}
