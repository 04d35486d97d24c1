package fs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

func (l local) List(ctx context.Context, location string, pruner Pruner) (Listing, error) {
	path, err := Absolute(location)
	if err != nil {
		return Listing{}, err
	}
	var st unix.Stat_t
	w := walk{local: local{boundary: l.boundary.forPath(path)}, now: time.Now(), found: Listing{Base: path}}
	resolved, err := w.boundary.find(path, &st)
	switch {
	case err == nil:
		w.pruner = pruner
		err = w.collect(ctx, place{path: path, resolved: resolved, pattern: Everything}, &st)
	case errors.Is(err, unix.ENOENT) && IsGlob(location):
		err = w.glob(ctx, path)
	default:
		err = named(path, err)
	}
	slices.Sort(w.found.Links)
	return w.found, err
}

// walk is a listing that began at some time. It follows symbolic links.
type walk struct {
	local
	pruner Pruner
	now    time.Time
	found  Listing
	// shared is set once the walk is one of several goroutines.
	shared bool
}

// place is a file or directory that a walk has reached.
type place struct {
	// The real path of a directory gives those below it, up to the next link.
	path, resolved string
	pattern        Pattern
	// above are the directories that the walk came through.
	above []identity
}

func (p *place) resolve(below string) string {
	if p.path == p.resolved {
		return below
	}
	return filepath.Join(p.resolved, below[len(p.path):])
}

func (w *walk) glob(ctx context.Context, glob string) error {
	var st unix.Stat_t
	base, rest := SplitPattern(glob, func(directory string) bool {
		_, err := w.boundary.find(directory, &st)
		return err == nil
	})
	resolved, err := w.boundary.find(base, &st)
	if refusal, ok := errors.AsType[*RefusedError](err); ok {
		return &RefusedError{glob, refusal.Owner}
	} else if errors.Is(err, unix.ENOENT) {
		return NoMatchError(glob)
	} else if err != nil {
		return named(glob, err)
	}
	pattern, err := ParsePattern(rest)
	if err != nil {
		return named(glob, err)
	}
	w.found.Base, w.found.IsGlob = base, true
	if err := w.collect(ctx, place{path: base, resolved: resolved, pattern: pattern}, &st); err != nil || len(w.found.Files) > 0 {
		return err
	}
	return NoMatchError(glob)
}

// collect adds a file, or the files below a directory, that the pattern selects.
func (w *walk) collect(ctx context.Context, at place, st *unix.Stat_t) error {
	switch kind := st.Mode & unix.S_IFMT; {
	case kind == unix.S_IFDIR:
	case !at.pattern.all:
		return nil
	case kind != unix.S_IFREG:
		return fmt.Errorf("%s is not a regular file or a directory", at.path)
	case !utf8.ValidString(at.path):
		return fmt.Errorf("%q: the file's name is not valid UTF-8", at.path)
	default:
		w.found.Files = append(w.found.Files, describe(at.path, st, w.now))
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	children, err := w.children(describe(at.path, st, w.now))
	if err != nil {
		return err
	}
	at.above = append(slices.Clip(at.above), identityOf(st))
	return w.visitAll(ctx, at, children)
}

// visitAll collects some of a directory's children in order, using every core if they are many.
func (w *walk) visitAll(ctx context.Context, directory place, children []child) error {
	const perPart = 64
	if directory.pattern.all {
		w.found.Files = slices.Grow(w.found.Files, len(children))
	}
	if !w.shared && len(children) >= 4*perPart {
		parts := slices.Repeat([]walk{{local: w.local, pruner: w.pruner, now: w.now, shared: true}}, (len(children)+perPart-1)/perPart)
		err := spread(ctx, len(parts), min(len(parts), cores), func(ctx context.Context, i int) error {
			return parts[i].visitAll(ctx, directory, children[i*perPart:min(len(children), (i+1)*perPart)])
		})
		for _, part := range parts {
			f := &w.found
			f.Files, f.Marks, f.Links = append(f.Files, part.found.Files...), append(f.Marks, part.found.Marks...), append(f.Links, part.found.Links...)
			f.Skipped = append(f.Skipped, part.found.Skipped...)
		}
		return err
	}
	var s *survey
	if w.boundary != nil {
		s = w.boundary.survey()
	}
	for _, c := range children {
		if err := w.visit(ctx, s, &directory, c); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) visit(ctx context.Context, s *survey, directory *place, c child) (err error) {
	isLink := c.kind == fs.ModeSymlink
	mayBeDirectory := isLink || c.kind.IsDir()
	at := place{path: c.path, pattern: directory.pattern.Step(c.name, mayBeDirectory), above: directory.above}
	if !at.pattern.all && (!mayBeDirectory || !at.pattern.mayLeadOn()) {
		if isMark(c.name) {
			w.found.Marks = append(w.found.Marks, c.path)
		}
		return nil
	}
	if c.kind.IsDir() && w.pruner.Skips(c.path) {
		w.found.Skipped = append(w.found.Skipped, c.path)
		return nil
	}
	var st unix.Stat_t
	switch at.resolved, err = w.locate(s, directory, c.path, &st); {
	case isOwn(err), errors.Is(err, unix.ENOENT) && isLink && !at.pattern.all:
		return nil
	case err != nil:
		return named(c.path, err)
	}
	if isLink {
		w.found.Links = append(w.found.Links, c.path)
		if st.Mode&unix.S_IFMT != unix.S_IFDIR {
			at.pattern = directory.pattern.Step(c.name, false)
		} else if at.pattern.isEndless() && slices.Contains(at.above, identityOf(&st)) {
			return fmt.Errorf("the symbolic link %s leads back to a directory above it; remove it, or choose the files with a glob", c.path)
		}
	}
	return w.collect(ctx, at, &st)
}

// locate is Boundary.find. Given a survey, it takes one system call for a path that is no link.
func (w *walk) locate(s *survey, directory *place, path string, st *unix.Stat_t) (string, error) {
	if s == nil || lstat(path, st) != nil || st.Mode&unix.S_IFMT == unix.S_IFLNK || s.mayBeStale(st) {
		return w.boundary.find(path, st)
	}
	resolved := directory.resolve(path)
	return resolved, s.judge(path, resolved, identityOf(st))
}
