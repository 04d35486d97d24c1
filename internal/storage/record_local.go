package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 5 * time.Millisecond

// LoadRecord gives no tag, since a local record is only changed under its lock.
func (local) LoadRecord(_ context.Context, path string) ([]byte, string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	return data, "", err
}

func (l local) SwapRecord(ctx context.Context, path, _ string, data []byte) error {
	next := path + ".next"
	if err := l.Remove(ctx, next); err != nil {
		return err
	}
	w, err := l.Create(ctx, next)
	if err != nil {
		return err
	}
	defer w.Abort()
	if _, err := w.Write(data); err != nil {
		return err
	}
	if err := w.Commit(); err != nil {
		return err
	}
	if err := os.Rename(next, path); err != nil {
		return err
	}
	return l.Sync(ctx, filepath.Dir(path))
}

// lock keeps other processes from committing to a table. It ends with the process that holds it.
func (l local) lock(ctx context.Context, directory string) (*flock.Flock, error) {
	work := Join(directory, workDirectory)
	if err := l.makeDirectory(ctx, work); err != nil {
		return nil, err
	}
	lock := flock.New(Join(work, "lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(fileMode))
	_, err := lock.TryLockContext(ctx, lockRetry)
	return lock, err
}

// removeEmptyDirectories removes a directory and those above it, short of the table's, for as long as they are empty.
// Unlike os.Remove, Rmdir leaves a symbolic link alone.
func removeEmptyDirectories(table, directory string) {
	for len(directory) > len(table) && syscall.Rmdir(directory) == nil {
		directory = parentOf(directory)
	}
}
