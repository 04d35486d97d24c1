package fs

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/flottdb/flott/internal/base/config"
)

const (
	// surveyLife is how long the real paths of the configured ones are taken to stay the same.
	surveyLife  = time.Second
	maxFindings = 4096
	maxLinks    = 40
)

// survey is where the local paths of a Boundary led at one time.
type survey struct {
	taken    time.Time
	confined bool
	allowed  []string
	own      []ownPlace
	// hasSecrets is set if any of own is a file, and linked has those that a link could swap for an older file.
	hasSecrets bool
	linked     []linkedFile

	renewed  atomic.Bool
	mu       sync.RWMutex
	findings map[string]finding
}

// ownPlace is a real path with all below it or, if prefix is set, every path that begins so.
type ownPlace struct {
	path   string
	prefix bool
	file   identity // zero if there is none
	owner  string
}

type linkedFile struct {
	path string
	file identity
}

// finding is a real path that was judged, which stands while its path leads to the same version of the same file.
type finding struct {
	resolved string
	file     identity
	changed  unix.Timespec
}

// identity is what os.SameFile compares.
type identity struct{ device, inode uint64 }

func identityOf(st *unix.Stat_t) identity { return identity{uint64(st.Dev), st.Ino} } //nolint:unconvert // narrower on macOS

// survey returns the latest, unless that is out of date.
func (b *Boundary) survey() *survey {
	s := b.latest.Load()
	// Only one caller renews an old survey, so a mount that hangs holds up no others.
	if s == nil || time.Since(s.taken) > surveyLife && !s.renewed.Swap(true) || slices.ContainsFunc(s.linked, linkedFile.moved) {
		return b.resurvey()
	}
	return s
}

func (l linkedFile) moved() bool {
	var st unix.Stat_t
	if stat(l.path, &st) != nil {
		return l.file != identity{}
	}
	return l.file != identityOf(&st)
}

func (b *Boundary) resurvey() *survey {
	s := &survey{taken: time.Now(), confined: b.confined, findings: map[string]finding{}}
	var st unix.Stat_t
	// A path that does not exist yet is where it would be.
	locate := func(path string) (string, identity) {
		resolved, _, err := resolve(path, &st)
		if err != nil {
			return resolved, identity{}
		}
		return resolved, identityOf(&st)
	}
	for _, path := range b.allowed {
		if !IsRemote(path) {
			resolved, _ := locate(path)
			s.allowed = append(s.allowed, resolved)
		}
	}
	for _, dir := range b.temporary {
		resolved, _ := locate(dir)
		for _, name := range temporaryNames {
			s.own = append(s.own, ownPlace{path: filepath.Join(resolved, name), prefix: true, owner: config.TmpDirs.Name()})
		}
	}
	for _, own := range b.own {
		if IsRemote(own.Path) {
			continue
		}
		resolved, file := locate(own.Path)
		s.own = append(s.own, ownPlace{path: resolved, file: file, owner: own.Source})
		if !own.File {
			continue
		}
		s.hasSecrets = true
		// Kubernetes keeps each version of a mounted secret in a directory such as ..2024_01_31, and swaps a link.
		if volume, _, versioned := strings.Cut(resolved, "/.."); versioned {
			s.own = append(s.own, ownPlace{path: volume + "/..", prefix: true, owner: own.Source})
		} else if resolved != own.Path && !isSystem(resolved) {
			// A pipe, as in --config <(...), has no real path, and would always seem to have moved.
			s.linked = append(s.linked, linkedFile{own.Path, file})
		}
	}
	b.latest.Store(s)
	return s
}

// mayBeStale reports whether a file could be a hard link to a secret that is newer than the survey.
func (s *survey) mayBeStale(st *unix.Stat_t) bool {
	return s.hasSecrets && st.Nlink > 1 && st.Mode&unix.S_IFMT == unix.S_IFREG && !describe("", st, s.taken).Settled
}

// judge refuses a path by its real path, and by the files and directories on the way there.
func (s *survey) judge(path, resolved string, lineage ...identity) error {
	if s.confined && !slices.ContainsFunc(s.allowed, func(allowed string) bool { return Within(resolved, allowed) }) {
		return &RefusedError{Path: path}
	}
	if isSystem(path) || isSystem(resolved) {
		return &RefusedError{path, "the system's view of its process and machine"}
	}
	for i := range s.own {
		if own := &s.own[i]; Within(resolved, own.path) || own.prefix && strings.HasPrefix(resolved, own.path) {
			return &RefusedError{path, own.owner}
		}
	}
	for _, file := range lineage {
		if err := s.judgeIdentity(path, file); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) judgeIdentity(path string, file identity) error {
	for i := range s.own {
		if own := &s.own[i]; own.file == file && file != (identity{}) {
			return &RefusedError{path, own.owner}
		}
	}
	return nil
}

func isSystem(path string) bool {
	return Within(path, "/proc") || Within(path, "/sys") || Within(path, "/dev") && !Within(path, "/dev/shm")
}

func (s *survey) recall(path string) (finding, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	f, ok := s.findings[path]
	return f, ok
}

func (s *survey) remember(path string, f finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.findings) < maxFindings {
		s.findings[strings.Clone(path)] = f
	}
}

// resolve follows the links in an absolute path, and returns the identity of each name in the result and the status of the last.
// Unlike filepath.EvalSymlinks, it tells where a path would lead even if it fails.
func resolve(path string, st *unix.Stat_t) (resolved string, lineage []identity, err error) {
	resolved = "/"
	for links := 0; path != ""; {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(resolved, name)
		if name == "" || name == "." || name == ".." {
			if next != resolved {
				resolved, lineage = next, lineage[:len(lineage)-1]
			}
			continue
		}
		if err := lstat(next, st); err != nil {
			return filepath.Join(next, path), lineage, err
		}
		if st.Mode&unix.S_IFMT != unix.S_IFLNK {
			resolved, lineage = next, append(lineage, identityOf(st))
			continue
		}
		target, err := readlink(next)
		if links++; err == nil && links > maxLinks {
			err = unix.ELOOP
		}
		if err != nil {
			return next, lineage, err
		}
		if path = target + "/" + path; filepath.IsAbs(target) {
			resolved, lineage = "/", lineage[:0]
		}
	}
	if err = lstat(resolved, st); err == nil && len(lineage) > 0 {
		lineage[len(lineage)-1] = identityOf(st)
	}
	return resolved, lineage, err
}

func readlink(path string) (string, error) {
	var target [unix.PathMax]byte
	n, err := uninterruptedInt(func() (int, error) { return unix.Readlink(path, target[:]) })
	return string(target[:max(n, 0)]), err
}
