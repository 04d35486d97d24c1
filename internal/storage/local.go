package storage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"
)

// How long after its last change a file counts as settled. Kernels stamp files from a clock that ticks every
// 1 to 10 ms, and some file systems keep only whole or even seconds.
const (
	settleTime       = 50 * time.Millisecond
	coarseSettleTime = 3 * time.Second
)

// local is the machine's file system. It makes system calls itself because package os adds several to each open.
type local struct{}

func (local) List(ctx context.Context, location string) ([]File, error) {
	path := location
	if strings.HasPrefix(path, "file:/") {
		path = path[len("file:"):]
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	var st unix.Stat_t
	now := time.Now()
	err = stat(path, &st)
	switch {
	case err == nil:
		return collect(ctx, nil, path, &st, now)
	case errors.Is(err, unix.ENOENT) && strings.ContainsAny(location, "*?[{"):
		return glob(ctx, path, now)
	default:
		return nil, fmt.Errorf("%s: %w", path, err)
	}
}

func glob(ctx context.Context, pattern string, now time.Time) ([]File, error) {
	base, rest := doublestar.SplitPattern(pattern)
	matches, err := doublestar.Glob(os.DirFS(base), rest, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	var files []File
	for _, match := range matches {
		if match != "." && slices.ContainsFunc(strings.Split(match, "/"), hidden) {
			continue
		}
		if files, err = visit(ctx, files, filepath.Join(base, match), now); err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: no file matches the pattern", pattern)
	}
	// A pattern can match both a directory and the files in it.
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(files, func(a, b File) bool { return a.Path == b.Path }), nil
}

func hidden(name string) bool { return name[0] == '_' || name[0] == '.' }

func visit(ctx context.Context, files []File, path string, now time.Time) ([]File, error) {
	if !utf8.ValidString(path) {
		return nil, fmt.Errorf("%q: the file's name is not valid UTF-8", path)
	}
	var st unix.Stat_t
	if err := stat(path, &st); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return collect(ctx, files, path, &st, now)
}

// collect appends a file, or every file below a directory.
func collect(ctx context.Context, files []File, path string, st *unix.Stat_t, now time.Time) ([]File, error) {
	if kind := st.Mode & unix.S_IFMT; kind == unix.S_IFREG {
		return append(files, describe(path, st, now)), nil
	} else if kind != unix.S_IFDIR {
		return nil, fmt.Errorf("%s is not a regular file or a directory", path)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	paths, err := children(describe(path, st, now))
	if err != nil {
		return nil, err
	}
	files = slices.Grow(files, len(paths))
	for _, child := range paths {
		if files, err = visit(ctx, files, child, now); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// describe turns a status that was taken after now into a File.
func describe(path string, st *unix.Stat_t, now time.Time) File {
	margin := settleTime
	if st.Ctim.Nsec == 0 {
		margin = coarseSettleTime
	}
	return File{
		Path: path, Size: st.Size, ModifiedNanos: st.Mtim.Nano(), ChangedNanos: st.Ctim.Nano(), Inode: st.Ino,
		Settled: now.UnixNano()-st.Ctim.Nano() > int64(margin),
	}
}

func stat(path string, st *unix.Stat_t) error {
	return uninterrupted(func() error { return unix.Stat(path, st) })
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (local) Open(_ context.Context, f File) (Reader, error) {
	r, now := &localReader{}, time.Now()
	err := uninterrupted(func() (err error) {
		// O_NONBLOCK keeps a pipe that took the file's place from blocking the task.
		r.fd, err = unix.Open(f.Path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	if r.file, err = r.status(f.Path, now); err == nil {
		// Inode numbers are left out: machines that share a mount need not agree on them.
		if r.file.Size == f.Size && r.file.ModifiedNanos == f.ModifiedNanos && r.file.ChangedNanos == f.ChangedNanos {
			return r, nil
		}
		err = changedError(f.Path)
	}
	r.Close()
	return nil, err
}

type localReader struct {
	fd   int
	file File
}

func (r *localReader) File() File { return r.file }

func (r *localReader) status(path string, now time.Time) (File, error) {
	var st unix.Stat_t
	if err := uninterrupted(func() error { return unix.Fstat(r.fd, &st) }); err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return describe(path, &st, now), nil
}

func (r *localReader) ReadRange(p []byte, offset int64) error {
	for len(p) > 0 {
		n, err := unix.Pread(r.fd, p, offset)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return fmt.Errorf("%s: %w", r.file.Path, err)
		case n == 0:
			return changedError(r.file.Path)
		}
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

// Verify ignores the change time: renaming another file over this one moves it, and leaves what is open whole.
func (r *localReader) Verify() error {
	current, err := r.status(r.file.Path, time.Time{})
	if err == nil && (current.Size != r.file.Size || current.ModifiedNanos != r.file.ModifiedNanos) {
		return changedError(r.file.Path)
	}
	return err
}

func (r *localReader) Close() {
	if r.fd >= 0 {
		_ = unix.Close(r.fd) // nothing was written
		r.fd = -1
	}
}
