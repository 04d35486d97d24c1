package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"
)

func (w walk) glob(ctx context.Context, pattern string) ([]File, error) {
	base, rest := doublestar.SplitPattern(pattern)
	var st unix.Stat_t
	resolved, err := w.boundary.find(base, &st)
	if refusal, ok := errors.AsType[*RefusedError](err); ok {
		return nil, &RefusedError{pattern, refusal.Owner}
	}
	matches, err := doublestar.Glob(globbed{w.local, base}, rest, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, named(pattern, err)
	}
	from, checked := origin{base, resolved}, base
	var paths []string
	for _, match := range matches {
		if match != "." && slices.ContainsFunc(strings.Split(match, "/"), Hidden) {
			continue
		}
		path := filepath.Join(base, match)
		paths = append(paths, path)
		if parent := filepath.Dir(path); w.boundary != nil && from != (origin{}) && parent != checked {
			checked = parent
			if resolved, _ := w.boundary.find(parent, &st); !within(parent, base) || resolved != from.resolve(parent) {
				from = origin{} // the pattern spells out a link
			}
		}
	}
	files, err := w.visitAll(ctx, nil, from, paths)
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

// globbed is os.DirFS within a boundary. The cluster's own files do not exist in it.
type globbed struct {
	store local
	base  string
}

func (g globbed) open(name string, flags int) (*os.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	file, err := g.store.openFile(filepath.Join(g.base, name), flags)
	if isOwn(err) {
		return nil, fs.ErrNotExist
	}
	return file, err
}

func (g globbed) Open(name string) (fs.File, error) {
	file, err := g.open(name, unix.O_RDONLY|unix.O_NONBLOCK)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (g globbed) ReadDir(name string) ([]fs.DirEntry, error) {
	return readSorted(g.open(name, unix.O_RDONLY|unix.O_DIRECTORY))
}

func (g globbed) Stat(name string) (fs.FileInfo, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrInvalid}
	}
	path := filepath.Join(g.base, name)
	var st unix.Stat_t
	switch _, err := g.store.boundary.find(path, &st); {
	case isOwn(err):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, named(path, err)
	default:
		return os.Stat(path)
	}
}
