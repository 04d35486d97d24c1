package loader

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/host"
)

// module is an unpacked bundle: a directory of its module and, once a child has loaded it, its compiled code.
type module struct {
	hash bundle.Hash
	// turn is held while the module is stored or first loaded, so that each happens once.
	turn             chan struct{}
	stored, compiled atomic.Bool
	// manifest and dir are set before stored is.
	manifest *bundle.Manifest
	dir      string

	// These are under the cache's lock.
	loaders   int
	idleSince time.Time
}

func (m *module) missing() bool { return !m.stored.Load() }

// once runs step unless done is set, and sets it if step succeeds. Others wait meanwhile.
func (m *module) once(ctx context.Context, done *atomic.Bool, step func() error) (ran bool, err error) {
	if done.Load() {
		return false, nil
	}
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	if done.Load() {
		return false, nil
	}
	err = step()
	done.Store(err == nil)
	return true, err
}

func (m *module) store(ctx context.Context, dir *codeDir, source Bundle) error {
	_, err := m.once(ctx, &m.stored, func() error {
		archive, err := source.Read(ctx)
		if err != nil {
			return err
		}
		b, err := bundle.Open(archive)
		if err != nil {
			return fmt.Errorf("bundle %s: %w", source.Name, err)
		}
		if b.Hash != m.hash {
			return fmt.Errorf("bundle %s has the hash %s, and the job needs %s", source.Name, b.Hash, m.hash)
		}
		if m.dir, err = dir.add(b.Module); err != nil {
			return fault.Errorf("unpacking bundle %s: %w", source.Name, err)
		}
		m.manifest = b.Manifest
		return nil
	})
	return err
}

// load starts the module in a child. The first to do so compiles it for all.
func (m *module) load(ctx context.Context, process *host.Process, position uint32) error {
	step := func() error { return process.Load(ctx, position) }
	if ran, err := m.once(ctx, &m.compiled, step); ran || err != nil {
		return err
	}
	return step()
}

// codeDir is a private directory for modules, made when first needed. It is locked for as long as it is used,
// which tells it from one that a killed process has left.
type codeDir struct {
	parent string

	mu      sync.Mutex
	lock    *flock.Flock
	removed bool
}

// add returns a new directory that holds the module.
func (d *codeDir) add(module []byte) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.removed {
		return "", errClosed
	}
	if d.lock == nil {
		if err := d.create(); err != nil {
			return "", err
		}
	}
	dir, err := os.MkdirTemp(d.lock.Path(), "")
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, host.ModuleFile), module, 0o600); err != nil {
		os.RemoveAll(dir)
		return "", err
	}
	return dir, nil
}

func (d *codeDir) create() error {
	parent, err := filepath.Abs(d.parent)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	fs.RemoveLeftoversIn(parent)
	path, err := os.MkdirTemp(parent, fs.CodePrefix)
	if err != nil {
		return err
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		os.Remove(path)
		return err
	}
	d.lock = lock
	return nil
}

func (d *codeDir) remove() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lock != nil {
		os.RemoveAll(d.lock.Path())
		d.lock.Close()
	}
	d.lock, d.removed = nil, true
}
