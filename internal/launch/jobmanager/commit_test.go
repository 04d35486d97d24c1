package jobmanager

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/store"
)

// lockTable takes a table's lock as a commit of another process does.
func (r *rig) lockTable(name string) *flock.Flock {
	r.must(os.MkdirAll(r.path(name, "_flott"), 0o700))
	lock := flock.New(r.path(name, "_flott", "lock"))
	r.must(lock.Lock())
	r.Cleanup(func() { _ = lock.Unlock() })
	return lock
}

// awaitCommit returns once a commit has opened the lock that lockTable holds.
func (r *rig) awaitCommit(lock *flock.Flock) {
	r.await("a commit", func() bool {
		open, _ := filepath.Glob("/proc/self/fd/*")
		holders := 0
		for _, descriptor := range open {
			if path, _ := os.Readlink(descriptor); path == lock.Path() {
				holders++
			}
		}
		return holders > 1 || len(open) == 0
	})
}

func TestWriteThatWaitsForItsTableCanBeStopped(t *testing.T) {
	for _, cut := range []bool{false, true} {
		r := newRig(t, shortCuts(cut, cut))
		r.csvTable()
		lock := r.lockTable("t")
		r.submit("INSERT INTO t VALUES (1)")
		r.awaitCommit(lock)
		if !r.job().Cancel() {
			t.Fatal("it was too late")
		}
		if _, err := r.job().Written(t.Context()); err == nil {
			t.Error("it committed")
		}
		timed := map[string]any{"sql": "INSERT INTO t VALUES (2)", "config": keys{config.QueryTimeout.Name(): "300ms"}}
		r.expect(r.call(http.MethodPost, "/v1/query", timed), "did not end within")
		r.must(lock.Unlock())
		r.expect(r.query("", "INSERT INTO t VALUES (4)"), "200 [[1]]")
		r.expect(r.query("", "SELECT SUM(i) FROM t"), "200 [[4]]")
	}
}

func TestCreateTableAsThatWaitsHoldsOnlyItsName(t *testing.T) {
	r := newRig(t, shortCuts(true, true))
	create := func(name, directory string) string {
		return fmt.Sprintf("CREATE TABLE %s WITH ('path' = '%s', 'format' = 'csv') AS SELECT 1 AS i", name, r.path(directory))
	}
	later := func(sql string) <-chan answer {
		done := make(chan answer, 1)
		go func() { done <- r.query("", sql) }()
		return done
	}
	r.expect(r.query("", "CREATE DATABASE d"), "200")
	lock := r.lockTable("t")
	first := later(create("d.t", "t"))
	r.awaitCommit(lock)
	rival, drop := later(create("d.t", "rival")), later("DROP DATABASE d")
	for _, sql := range []string{"CREATE DATABASE e", "DROP DATABASE e", "CREATE VIEW v AS SELECT 1", create("u", "u")} {
		r.expect(r.query("", sql), "200")
	}
	r.must(lock.Unlock())
	r.expect(<-first, "200 [[1]]")
	r.expect(<-rival, "already exists")
	r.expect(<-drop, "is not empty")
	if written, _ := filepath.Glob(r.path("rival", "*.csv")); written != nil {
		t.Errorf("the rival committed %s", written)
	}
}

// undeletable is a plan store in a bucket that refuses deletes.
type undeletable struct{ store.ExecutionPlanStore }

func (undeletable) Remove(context.Context, string) error { return fs.ErrPermission }

func TestPlanThatCannotBeRemovedNeitherRunsAgainNorPreventsAStart(t *testing.T) {
	r := newRig(t, shortCuts(false, false))
	r.csvTable()
	for range 2 {
		r.stop()
		r.start(func(home *Home) { home.Jobs.Plans = undeletable{home.Jobs.Plans} })
		r.expect(r.query(jobID, "INSERT INTO t VALUES (1)"), "200 [[1]]")
	}
	r.expect(r.query("", "SELECT COUNT(*) FROM t"), "200 [[1]]")
}
