package fs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// The process's umask decides who may read what is written, as with any other tool.
const fileMode, directoryMode = 0o666, 0o777

const privateFileMode, privateDirectoryMode = 0o600, 0o750

// openFile is os.OpenFile within the boundary.
func (l local) openFile(path string, flags int) (*os.File, error) {
	if l.private {
		return os.OpenFile(path, flags, privateFileMode)
	}
	fd, err := l.boundary.open(filepath.Clean(path), flags)
	if err != nil {
		return nil, pathError("open", path, err)
	}
	return os.NewFile(uintptr(fd), path), nil
}

// pathError words an error of the system as package os does.
func pathError(op, path string, err error) error {
	if errno, ok := err.(unix.Errno); ok { //nolint:errorlint // one that is wrapped has its path
		return &fs.PathError{Op: op, Path: path, Err: errno}
	}
	return err
}

func (l local) Create(_ context.Context, path string) (Writer, error) {
	if err := l.makeDirectory(filepath.Dir(path)); err != nil {
		return nil, err
	}
	file, err := l.openFile(path, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return nil, err
	}
	return &localWriter{File: file, store: l}, nil
}

// makeDirectory is os.MkdirAll with each new name made durable.
func (l local) makeDirectory(path string) error {
	var st unix.Stat_t
	resolved, err := l.boundary.find(path, &st)
	if errors.Is(err, unix.ENOENT) {
		err = l.makeResolved(resolved)
	}
	return pathError("mkdir", path, err)
}

func (l local) makeResolved(path string) error {
	parent, err := l.boundary.openResolved(filepath.Dir(path), searchOnly)
	if errors.Is(err, unix.ENOENT) && filepath.Dir(path) != path {
		if err = l.makeResolved(filepath.Dir(path)); err == nil {
			parent, err = l.boundary.openResolved(filepath.Dir(path), searchOnly)
		}
	}
	if err != nil {
		return err
	}
	defer unix.Close(parent)
	mode := uint32(directoryMode)
	if l.private {
		mode = privateDirectoryMode
	}
	if err := uninterrupted(func() error { return unix.Mkdirat(parent, filepath.Base(path), mode) }); errors.Is(err, unix.EEXIST) {
		return nil
	} else if err != nil {
		return err
	}
	fd, err := l.boundary.openResolved(filepath.Dir(path), unix.O_RDONLY)
	if err != nil {
		return err
	}
	directory := os.NewFile(uintptr(fd), filepath.Dir(path))
	return errors.Join(directory.Sync(), directory.Close())
}

type localWriter struct {
	*os.File
	store local
	ended bool
}

func (w *localWriter) Commit() error {
	err := errors.Join(w.Sync(), w.Close())
	w.ended = err == nil
	return err
}

func (w *localWriter) Abort() {
	if !w.ended {
		w.ended = true
		_, _ = w.Close(), w.store.remove(w.Name()) // the caller has a better error to report
	}
}

func (l local) Rename(_ context.Context, from, to string) error {
	if err := l.makeDirectory(filepath.Dir(to)); err != nil {
		return err
	}
	return pathError("rename", from+" "+to, l.boundary.at(from, func(source int, oldName string) error {
		return l.boundary.at(to, func(target int, newName string) error { return unix.Renameat(source, oldName, target, newName) })
	}))
}

func (l local) Remove(_ context.Context, path string) error { return l.remove(path) }

func (l local) remove(path string) error {
	return unlessMissing(pathError("remove", path, l.boundary.at(path, func(directory int, name string) error {
		err := unix.Unlinkat(directory, name, 0)
		if err != nil {
			if asDirectory := unix.Unlinkat(directory, name, unix.AT_REMOVEDIR); !errors.Is(asDirectory, unix.ENOTDIR) {
				return asDirectory
			}
		}
		return err
	})))
}

func (l local) RemoveAll(_ context.Context, directory string) error {
	if l.boundary == nil {
		return os.RemoveAll(directory)
	}
	return unlessMissing(pathError("remove", directory, l.boundary.at(filepath.Clean(directory), removeAllAt)))
}

// removeAllAt follows no link.
func removeAllAt(parent int, name string) error {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		return unix.Unlinkat(parent, name, 0)
	} else if err != nil {
		return err
	}
	directory := os.NewFile(uintptr(fd), name)
	defer directory.Close()
	names, err := directory.Readdirnames(0)
	if err != nil {
		return err
	}
	for _, child := range names {
		if err := unlessMissing(removeAllAt(fd, child)); err != nil {
			return err
		}
	}
	return unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
}

func (l local) Entries(_ context.Context, directory string) ([]Entry, error) {
	found, err := l.readDirectory(directory)
	if err != nil {
		return nil, unlessMissing(err)
	}
	entries := make([]Entry, 0, len(found))
	for _, entry := range found {
		info, err := entry.Info()
		if err == nil {
			entries = append(entries, Entry{Name: entry.Name(), Directory: entry.IsDir(), ModifiedNanos: info.ModTime().UnixNano()})
		} else if unlessMissing(err) != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (l local) Sync(_ context.Context, directory string) error {
	file, err := l.openFile(directory, unix.O_RDONLY)
	if err != nil {
		return unlessMissing(err)
	}
	return errors.Join(file.Sync(), file.Close())
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
