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
	path, err := Absolute(location)
	if err != nil {
		return nil, err
	}
	var st unix.Stat_t
	w := walk{now: time.Now()}
	err = stat(path, &st)
	switch {
	case err == nil:
		return w.collect(ctx, nil, path, &st)
	case errors.Is(err, unix.ENOENT) && IsGlob(location):
		return w.glob(ctx, path)
	default:
		return nil, fmt.Errorf("%s: %w", path, err)
	}
}

// walk is a listing that began at some time.
type walk struct {
	now time.Time
	// shared is set once the walk is one of several goroutines.
	shared bool
}

func (w walk) glob(ctx context.Context, pattern string) ([]File, error) {
	base, rest := doublestar.SplitPattern(pattern)
	matches, err := doublestar.Glob(os.DirFS(base), rest, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	var paths []string
	for _, match := range matches {
		if match == "." || !slices.ContainsFunc(strings.Split(match, "/"), Hidden) {
			paths = append(paths, filepath.Join(base, match))
		}
	}
	files, err := w.visitAll(ctx, nil, paths)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: no file matches the pattern", pattern)
	}
	// A pattern can match both a directory and the files in it.
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(files, func(a, b File) bool { return a.Path == b.Path }), nil
}

// visitAll appends the files of some paths in order, using every core if they are many.
func (w walk) visitAll(ctx context.Context, files []File, paths []string) (_ []File, err error) {
	const pathsPerPart = 64
	if !w.shared && len(paths) >= 4*pathsPerPart {
		parts, worker := make([][]File, (len(paths)+pathsPerPart-1)/pathsPerPart), walk{now: w.now, shared: true}
		err := spread(ctx, len(parts), min(len(parts), cores), func(ctx context.Context, i int) (err error) {
			parts[i], err = worker.visitAll(ctx, nil, paths[i*pathsPerPart:min(len(paths), (i+1)*pathsPerPart)])
			return err
		})
		files := slices.Grow(files, len(paths))
		for _, part := range parts {
			files = append(files, part...)
		}
		return files, err
	}
	files = slices.Grow(files, len(paths))
	for _, path := range paths {
		if files, err = w.visit(ctx, files, path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (w walk) visit(ctx context.Context, files []File, path string) ([]File, error) {
	if !utf8.ValidString(path) {
		return nil, fmt.Errorf("%q: the file's name is not valid UTF-8", path)
	}
	var st unix.Stat_t
	if err := stat(path, &st); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return w.collect(ctx, files, path, &st)
}

// collect appends a file, or every file below a directory.
func (w walk) collect(ctx context.Context, files []File, path string, st *unix.Stat_t) ([]File, error) {
	if kind := st.Mode & unix.S_IFMT; kind == unix.S_IFREG {
		return append(files, describe(path, st, w.now)), nil
	} else if kind != unix.S_IFDIR {
		return nil, fmt.Errorf("%s is not a regular file or a directory", path)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	paths, err := children(describe(path, st, w.now))
	if err != nil {
		return nil, err
	}
	return w.visitAll(ctx, files, paths)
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
	if errors.Is(err, unix.ENOENT) {
		return nil, fmt.Errorf("%s changed while the query was running, or this machine cannot see it: %w", f.Path, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	if r.file, err = r.status(f.Path, now); err == nil {
		// Inode numbers are left out: machines that share a mount need not agree on them.
		if r.file.Size == f.Size && r.file.ModifiedNanos == f.ModifiedNanos && r.file.ChangedNanos == f.ChangedNanos {
			return r, nil
		}
		err = ChangedError(f.Path)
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
			return ChangedError(r.file.Path)
		}
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

// Verify ignores the change time: renaming another file over this one moves it, and leaves what is open whole.
func (r *localReader) Verify() error {
	current, err := r.status(r.file.Path, time.Time{})
	if err == nil && (current.Size != r.file.Size || current.ModifiedNanos != r.file.ModifiedNanos) {
		return ChangedError(r.file.Path)
	}
	return err
}

func (r *localReader) Close() {
	if r.fd >= 0 {
		_ = unix.Close(r.fd) // nothing was written
		r.fd = -1
	}
}
