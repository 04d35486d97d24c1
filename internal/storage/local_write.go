package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// The process's umask decides who may read what is written, as with any other tool.
const fileMode, directoryMode = 0o666, 0o777

func (l local) Create(ctx context.Context, path string) (Writer, error) {
	if err := l.makeDirectory(ctx, filepath.Dir(path)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return nil, err
	}
	return &localWriter{File: file}, nil
}

// makeDirectory is os.MkdirAll with each new name made durable.
func (l local) makeDirectory(ctx context.Context, path string) error {
	err := os.Mkdir(path, directoryMode)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		if err = l.makeDirectory(ctx, parent); err == nil {
			err = os.Mkdir(path, directoryMode)
		}
	}
	switch {
	case err == nil:
		return l.Sync(ctx, filepath.Dir(path))
	case errors.Is(err, fs.ErrExist):
		return nil
	default:
		return err
	}
}

type localWriter struct {
	*os.File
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
		_, _ = w.Close(), os.Remove(w.Name()) // the caller has a better error to report
	}
}

func (l local) Rename(ctx context.Context, from, to string) error {
	if err := l.makeDirectory(ctx, filepath.Dir(to)); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func (local) Remove(_ context.Context, path string) error { return unlessMissing(os.Remove(path)) }

func (local) RemoveAll(_ context.Context, directory string) error { return os.RemoveAll(directory) }

func (local) Entries(_ context.Context, directory string) ([]Entry, error) {
	found, err := os.ReadDir(directory)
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

func (local) Sync(_ context.Context, directory string) error {
	file, err := os.Open(directory)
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
