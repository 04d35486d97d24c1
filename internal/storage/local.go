package storage

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// How long after its last change a file counts as settled. Kernels stamp files from a clock that ticks every
// 1 to 10 ms, and some file systems keep only whole or even seconds.
const (
	settleTime       = 50 * time.Millisecond
	coarseSettleTime = 3 * time.Second
)

// local is the machine's file system. It makes system calls itself because package os adds several to each open.
type local struct {
	boundary *Boundary // nil if there is none
}

func (l local) List(ctx context.Context, location string) ([]File, error) {
	path, err := Absolute(location)
	if err != nil {
		return nil, err
	}
	var st unix.Stat_t
	w := walk{local: local{l.boundary.forPath(path)}, now: time.Now()}
	resolved, err := w.boundary.find(path, &st)
	switch {
	case err == nil:
		return w.collect(ctx, nil, origin{path, resolved}, &st)
	case errors.Is(err, unix.ENOENT) && IsGlob(location):
		return w.glob(ctx, path)
	default:
		return nil, named(path, err)
	}
}

// walk is a listing that began at some time.
type walk struct {
	local
	now time.Time
	// shared is set once the walk is one of several goroutines.
	shared bool
}

// origin is a path with its real path. That of a directory gives the real paths below it, up to the next link.
// The zero value gives none.
type origin struct{ path, resolved string }

func (o origin) resolve(below string) string {
	if o.path == o.resolved {
		return below
	}
	return filepath.Join(o.resolved, below[len(o.path):])
}

// visitAll appends the files of some paths in order, using every core if they are many.
func (w walk) visitAll(ctx context.Context, files []File, from origin, paths []string) (_ []File, err error) {
	const pathsPerPart = 64
	if !w.shared && len(paths) >= 4*pathsPerPart {
		parts, worker := make([][]File, (len(paths)+pathsPerPart-1)/pathsPerPart), walk{local: w.local, now: w.now, shared: true}
		err := spread(ctx, len(parts), min(len(parts), cores), func(ctx context.Context, i int) (err error) {
			parts[i], err = worker.visitAll(ctx, nil, from, paths[i*pathsPerPart:min(len(paths), (i+1)*pathsPerPart)])
			return err
		})
		files := slices.Grow(files, len(paths))
		for _, part := range parts {
			files = append(files, part...)
		}
		return files, err
	}
	var s *survey
	if w.boundary != nil && from != (origin{}) {
		s = w.boundary.survey()
	}
	files = slices.Grow(files, len(paths))
	for _, path := range paths {
		var st unix.Stat_t
		resolved, err := w.locate(s, from, path, &st)
		switch {
		case isOwn(err):
			continue
		case !utf8.ValidString(path):
			return nil, fmt.Errorf("%q: the file's name is not valid UTF-8", path)
		case err != nil:
			return nil, named(path, err)
		}
		if files, err = w.collect(ctx, files, origin{path, resolved}, &st); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// locate is Boundary.find. Given a survey, it takes one system call for a path that is no link.
func (w walk) locate(s *survey, from origin, path string, st *unix.Stat_t) (string, error) {
	if s == nil || lstat(path, st) != nil || st.Mode&unix.S_IFMT == unix.S_IFLNK || s.mayBeStale(st) {
		return w.boundary.find(path, st)
	}
	resolved := from.resolve(path)
	return resolved, s.judge(path, resolved, identityOf(st))
}

// collect appends a file, or every file below a directory.
func (w walk) collect(ctx context.Context, files []File, at origin, st *unix.Stat_t) ([]File, error) {
	if kind := st.Mode & unix.S_IFMT; kind == unix.S_IFREG {
		return append(files, describe(at.path, st, w.now)), nil
	} else if kind != unix.S_IFDIR {
		return nil, fmt.Errorf("%s is not a regular file or a directory", at.path)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	paths, err := w.children(describe(at.path, st, w.now))
	if err != nil {
		return nil, err
	}
	return w.visitAll(ctx, files, at, paths)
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

func lstat(path string, st *unix.Stat_t) error {
	return uninterrupted(func() error { return unix.Lstat(path, st) })
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (l local) Open(_ context.Context, f File) (Reader, error) {
	boundary, now := l.boundary.forPath(f.Path), time.Now()
	// O_NONBLOCK keeps a pipe that took the file's place from blocking the task.
	fd, err := boundary.open(filepath.Clean(f.Path), unix.O_RDONLY|unix.O_NONBLOCK)
	if errors.Is(err, unix.ENOENT) {
		return nil, fmt.Errorf("%s changed while the query was running, or this machine cannot see it: %w", f.Path, err)
	} else if err != nil {
		return nil, named(f.Path, err)
	}
	r := &localReader{fd: fd}
	var st unix.Stat_t
	if err = r.status(f.Path, &st); err == nil {
		err = boundary.judgeFile(f.Path, &st)
	}
	if err == nil {
		// Inode numbers are left out: machines that share a mount need not agree on them.
		if r.file = describe(f.Path, &st, now); r.file.Size == f.Size && r.file.ModifiedNanos == f.ModifiedNanos && r.file.ChangedNanos == f.ChangedNanos {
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

func (r *localReader) status(path string, st *unix.Stat_t) error {
	if err := uninterrupted(func() error { return unix.Fstat(r.fd, st) }); err != nil {
		return named(path, err)
	}
	return nil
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
	var st unix.Stat_t
	err := r.status(r.file.Path, &st)
	if err == nil && (st.Size != r.file.Size || st.Mtim.Nano() != r.file.ModifiedNanos) {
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
