package fs

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/flottdb/flott/internal/base/config"
)

// Boundary decides which files a cluster's queries may reach: those within fs.allowed-paths, less the cluster's own.
// It is safe for concurrent use.
//
// A local path is judged by its real path, the one without symbolic links. That is then opened in a way that fails
// if it meets a link, so a link that appears after the judgement leads nowhere. Most paths are their own real paths,
// and for those the open is the only system call.
type Boundary struct {
	allowed     []string
	own         []config.OwnPath
	temporary   []string
	checkpoints string
	// confined is set if fs.allowed-paths is, and remote if anything is to be refused in S3.
	confined, remote bool
	anyBucket        bool
	inProcess        bool

	latest atomic.Pointer[survey]
}

// newBoundary returns the boundary that a cluster's configuration draws. It touches no file until it is used.
func newBoundary(cfg *config.Config) *Boundary {
	allowed := config.AllowedPaths.Get(cfg)
	anyBucket := len(allowed) == 0 || slices.Contains(allowed, config.AnyBucket)
	b := &Boundary{confined: len(allowed) > 0, remote: !anyBucket, anyBucket: anyBucket, inProcess: cfg.IsInProcess()}
	// What Absolute refuses names no file, to the cluster either.
	for _, location := range allowed {
		if path, err := Absolute(location); err == nil {
			b.allowed = append(b.allowed, path)
		}
	}
	for _, own := range cfg.OwnPaths() {
		var err error
		if own.Path, err = Absolute(own.Path); err != nil {
			continue
		}
		b.own, b.remote = append(b.own, own), b.remote || IsRemote(own.Path)
		if own.Source == config.CheckpointDir.Name() {
			b.checkpoints = own.Path
		}
	}
	for _, dir := range temporaryDirectories(cfg) {
		if path, err := filepath.Abs(dir); err == nil {
			b.temporary = append(b.temporary, path)
		}
	}
	return b
}

// IsOwnCheckpoints reports whether a location is in the checkpoint directory of the cluster's configuration.
func (s *System) IsOwnCheckpoints(location string) bool {
	path, err := Absolute(location)
	b := s.boundary
	return err == nil && b != nil && b.checkpoints != "" && Within(path, b.checkpoints) && !hasDots(path)
}

// Permit fails if a location, which need not exist, is beyond the boundary.
// It gives an early refusal, and is no licence to use the location other than through For.
func (s *System) Permit(location string) error {
	b := s.boundary
	if b == nil {
		return nil
	}
	path, err := Absolute(location)
	if err != nil {
		return err
	}
	if IsRemote(path) {
		return b.judgeRemote(path)
	}
	var st unix.Stat_t
	_, err = b.forPath(path).find(path, &st)
	if _, refused := errors.AsType[*RefusedError](err); refused {
		return err
	}
	return nil
}

// RefusedError says that a path is beyond the boundary. It tells nothing of what is there, or of where a link leads.
type RefusedError struct {
	Path string
	// Owner says what makes the path the cluster's own. It is empty for a path outside fs.allowed-paths.
	Owner string
}

func (e *RefusedError) Error() string {
	if e.Owner == "" {
		return fmt.Sprintf("%s is outside the paths that queries may use (%s)", e.Path, config.AllowedPaths.Name())
	}
	return fmt.Sprintf("%s belongs to the cluster itself (%s), and no query may use it, whatever %s says", e.Path, e.Owner, config.AllowedPaths.Name())
}

// isOwn reports whether an error refuses one of the cluster's own files, which a listing skips.
func isOwn(err error) bool {
	refusal, ok := errors.AsType[*RefusedError](err)
	return ok && refusal.Owner != ""
}

// named puts the path before an error of the system.
func named(path string, err error) error {
	if _, refused := errors.AsType[*RefusedError](err); refused {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Within reports whether a path is a directory or lies below it.
func Within(path, directory string) bool {
	n := len(directory)
	return len(path) >= n && path[:n] == directory && (len(path) == n || path[n] == '/' || directory == "/")
}

// forPath returns no boundary for the standard input of a mini cluster, which is its user's own.
func (b *Boundary) forPath(path string) *Boundary {
	if b != nil && b.inProcess && !b.confined && (path == "/dev/stdin" || path == "/dev/fd/0") {
		return nil
	}
	return b
}

// isRecordAbove reports whether a path is the commit record of a table of which only some partition is allowed.
// That partition cannot be read right without it, and a query is shown only the columns of the partition's files.
func (b *Boundary) isRecordAbove(path string) bool {
	table, ok := strings.CutSuffix(path, "/"+workDirectory+"/"+recordName)
	isBelow := func(allowed string) bool { return allowed != table && Within(allowed, table) }
	return ok && (slices.ContainsFunc(b.allowed, isBelow) || slices.ContainsFunc(b.survey().allowed, isBelow))
}

// find returns the real path of a clean, absolute one, and the status of its file. A nil boundary resolves nothing.
// If the error is the system's, the real path is where the file would be, and is within the boundary.
func (b *Boundary) find(path string, st *unix.Stat_t) (resolved string, err error) {
	if b == nil {
		return path, stat(path, st)
	}
	s := b.survey()
	if known, ok := s.recall(path); ok && stat(path, st) == nil && known.file == identityOf(st) && known.changed == st.Ctim {
		return known.resolved, nil
	}
	began := time.Now()
	resolved, lineage, err := resolve(path, st)
	if s.judge(path, resolved, lineage...) != nil || err == nil && s.mayBeStale(st) {
		// A link among the allowed paths, or a secret, may have been replaced a moment ago.
		s = b.resurvey()
		if refusal := s.judge(path, resolved, lineage...); refusal != nil {
			return "", refusal
		}
	}
	if err == nil && describe(path, st, began).Settled {
		s.remember(path, finding{resolved, identityOf(st), st.Ctim})
	}
	return resolved, err
}

// open opens the file at a clean, absolute path. The flags must not truncate.
func (b *Boundary) open(path string, flags int) (fd int, err error) {
	if b == nil {
		return uninterruptedInt(func() (int, error) { return unix.Open(path, flags|unix.O_CLOEXEC, fileMode) })
	}
	if b.survey().judge(path, path) == nil {
		if fd, err = openWithoutLinks(path, flags); !errors.Is(err, unix.ELOOP) {
			return fd, err
		}
	}
	var st unix.Stat_t
	resolved, err := b.find(path, &st)
	if err != nil && (flags&unix.O_CREAT == 0 || !errors.Is(err, unix.ENOENT)) {
		return -1, err
	}
	return b.openResolved(resolved, flags)
}

// openResolved opens a path that find returned, or a directory above one.
func (b *Boundary) openResolved(resolved string, flags int) (int, error) {
	if b == nil {
		return b.open(resolved, flags)
	}
	return openWithoutLinks(resolved, flags)
}

// judgeFile refuses one of the cluster's own files that goes by another name, such as a hard link.
func (b *Boundary) judgeFile(path string, st *unix.Stat_t) error {
	if b == nil {
		return nil
	}
	s := b.survey()
	if s.mayBeStale(st) {
		s = b.resurvey()
	}
	return s.judgeIdentity(path, identityOf(st))
}

// at calls do with the directory that holds a path, and the name in it. If the name is a link, it is not followed.
func (b *Boundary) at(path string, do func(directory int, name string) error) error {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if b != nil {
		var st unix.Stat_t
		resolved, lineage, err := resolve(parent, &st)
		if refusal := b.survey().judge(path, filepath.Join(resolved, name), lineage...); refusal != nil {
			return refusal
		}
		if parent = resolved; err != nil {
			return err
		}
	}
	directory, err := b.openResolved(parent, searchOnly)
	if err != nil {
		return err
	}
	defer unix.Close(directory)
	return uninterrupted(func() error { return do(directory, name) })
}
