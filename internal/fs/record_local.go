package fs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

const lockRetry = 5 * time.Millisecond

// LoadRecord gives no tag, since a local record is only changed under its lock.
func (l local) LoadRecord(_ context.Context, path string) ([]byte, string, error) {
	file, err := l.openFile(path, unix.O_RDONLY|unix.O_NONBLOCK)
	if _, refused := errors.AsType[*RefusedError](err); refused && l.boundary.isRecordAbove(path) {
		file, err = local{}.openFile(path, unix.O_RDONLY|unix.O_NONBLOCK)
	}
	if errors.Is(err, unix.ENOTDIR) {
		return nil, "", fs.ErrNotExist
	} else if err != nil {
		return nil, "", err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return data, "", err
}

func (l local) SwapRecord(ctx context.Context, path, _ string, data []byte) error {
	return Replace(ctx, l, path, data)
}

// lock keeps other processes from committing to a table. It ends with the process that holds it.
func (l local) lock(ctx context.Context, directory string) (io.Closer, error) {
	work := Join(directory, workDirectory)
	if err := l.makeDirectory(work); err != nil {
		return nil, err
	}
	file, err := l.openFile(Join(work, "lock"), unix.O_CREAT|unix.O_RDWR)
	if err != nil {
		return nil, err
	}
	for err = ctx.Err(); err == nil; err = Pause(ctx, lockRetry) {
		err = uninterrupted(func() error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) })
		if err == nil {
			return file, nil
		} else if !errors.Is(err, unix.EWOULDBLOCK) {
			break
		}
	}
	_ = file.Close() // nothing was written
	return nil, pathError("lock", file.Name(), err)
}

// removeEmptyDirectories removes a directory and those above it, short of the table's, for as long as they are empty.
// It leaves a symbolic link alone.
func (l local) removeEmptyDirectories(table, directory string) {
	remove := func(parent int, name string) error { return unix.Unlinkat(parent, name, unix.AT_REMOVEDIR) }
	for len(directory) > len(table) && l.boundary.at(directory, remove) == nil {
		directory = ParentOf(directory)
	}
}
