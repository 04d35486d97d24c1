package loader

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/base/cache"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func newCache(t *testing.T) *Cache {
	c := NewCache(config.Default())
	c.dir.parent = t.TempDir()
	t.Cleanup(c.Close)
	return c
}

func storedModules(c *Cache) int {
	dirs, _ := filepath.Glob(filepath.Join(c.dir.parent, "*", "*"))
	return len(dirs)
}

func runOnce(t *testing.T, c *Cache, shareable bool, name string) {
	t.Helper()
	lease := acquire(t, c, shareable, identity(t, name))
	expect(t, scalar(t, find(t, lease, name), batch(ints(1))), "1")
	lease.Release()
}

func TestSharing(t *testing.T) {
	c := newCache(t)
	a, b := identity(t, "a"), identity(t, "b")
	both := acquire(t, c, true, a, b)
	expect(t, scalar(t, find(t, both, "a"), batch(ints(1))), "1")
	expect(t, scalar(t, find(t, both, "b"), batch(ints(2))), "2")
	both.Release()
	if acquire(t, c, true, b, a, b).loader != both.loader {
		t.Error("the same set got another loader")
	}
	if acquire(t, c, true, a).loader == both.loader || acquire(t, c, false, a, b).loader == both.loader {
		t.Error("another set or a private job got the shared loader")
	}
	unread := source(a)
	unread.Read = nil
	private, err := c.Acquire(t.Context(), []Bundle{unread}, false)
	check(t, err)
	scalar(t, find(t, private, "a"), batch(ints(1)))
	private.Release()
	if got, want := c.Stats(), (cache.Stats{Hits: 1, Misses: 4, Entries: 3}); got != want || c.Processes() != 1 {
		t.Errorf("got %+v and %d children, want %+v and 1", got, c.Processes(), want)
	}
}

func TestFailedAcquireLeavesNothing(t *testing.T) {
	c := newCache(t)
	wrong, unreadable := source(identity(t, "a")), source(identity(t, "a"))
	wrong.Hash[0]++
	unreadable.Read = func(context.Context) ([]byte, error) { return nil, errors.New("no such blob") }
	for want, b := range map[string]Bundle{"the job needs": wrong, "no such blob": unreadable, "test.bundle: the archive is damaged": source([]byte("x"))} {
		_, err := c.Acquire(t.Context(), []Bundle{b}, true)
		expectError(t, err, want)
	}
	if len(c.loaders)+len(c.modules) != 0 {
		t.Errorf("%d loaders and %d modules are left", len(c.loaders), len(c.modules))
	}
	runOnce(t, c, true, "a")
}

func TestIdleLoadersAreBoundedAndEvicted(t *testing.T) {
	c := newCache(t)
	c.maxIdle = 2
	for i := range 8 {
		runOnce(t, c, true, fmt.Sprint("f", i))
	}
	if loaders, children, modules := c.Stats().Entries, c.Processes(), storedModules(c); loaders != 2 || children != 2 || modules != 4 {
		t.Errorf("there are %d loaders, %d children and %d modules", loaders, children, modules)
	}
	c.idleTimeout = 5 * time.Millisecond
	runOnce(t, c, true, "last")
	await(t, "eviction", func() bool { return c.Stats().Entries+c.Processes()+storedModules(c) == 0 })
}

func TestProcessesAreBounded(t *testing.T) {
	c := newCache(t)
	c.maxProcesses, c.patience = 1, time.Millisecond
	runOnce(t, c, true, "a")
	runOnce(t, c, true, "b")
	if n := c.Processes(); n != 1 {
		t.Errorf("there are %d children", n)
	}
	holder := acquire(t, c, true, identity(t, "a"))
	ch, _, err := holder.take(t.Context())
	check(t, err)
	defer holder.give(ch, true)
	f := find(t, acquire(t, c, true, identity(t, "b")), "b")
	expectError(t, f.Scalar(t.Context(), batch(ints(1)), vector.New(types.Of(types.Int))), "raise loader.max-processes")
}

func TestDeadIdleChildIsReplaced(t *testing.T) {
	c := newCache(t)
	runOnce(t, c, true, "a")
	for ch := range c.children {
		ch.Close()
	}
	runOnce(t, c, true, "a")
}

func TestAbandonedCodeIsRemoved(t *testing.T) {
	c, neighbour := newCache(t), newCache(t)
	neighbour.dir.parent = c.dir.parent
	runOnce(t, neighbour, true, "a")
	abandoned := filepath.Join(c.dir.parent, "flott-code-1")
	check(t, os.MkdirAll(abandoned+"/module", 0o700))
	for _, dir := range []string{abandoned, neighbour.dir.lock.Path()} {
		check(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Hour)))
	}
	runOnce(t, c, true, "a")
	if _, err := os.Stat(abandoned); err == nil || storedModules(c) != 2 {
		t.Errorf("the abandoned directory gives %v, and there are %d modules", err, storedModules(c))
	}
}
