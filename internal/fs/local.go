package fs

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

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
	// private keeps what is made from other users. It needs a nil boundary.
	private bool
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

// uninterruptedInt is uninterrupted for a call that returns a descriptor or a count.
func uninterruptedInt(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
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
