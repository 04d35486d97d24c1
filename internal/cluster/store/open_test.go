package store_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/fs"
)

func TestOpenRefuses(t *testing.T) {
	for want, given := range map[string]settings{
		"execution-plan-store.type=etcd needs high-availability.type=etcd": {"execution-plan-store.type": "etcd"},
		"job-result-store.type=etcd needs high-availability.type=etcd":     {"job-result-store.type": "etcd"},
		"hdfs storage is not supported":                                    {"job-result-store.type": "file", "job-result-store.storage-path": "hdfs://results"},
	} {
		if _, err := store.Open(t.Context(), fs.Local(), configOf(t, given)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOpenRemovesOnlyUnfinishedFiles(t *testing.T) {
	b := newBackend(t, "file", nil, nil)
	for _, dir := range []string{"plans", "results"} {
		check(t, os.Mkdir(filepath.Join(b.local, dir), 0o700))
		for _, name := range []string{".unfinished-X", "notes.txt"} {
			check(t, os.WriteFile(filepath.Join(b.local, dir, name), []byte("FLOTT"), 0o600))
		}
	}
	equal(t, must(b.open().Plans.JobIDs(b.ctx))(t))
	equal(t, slices.Sorted(maps.Keys(b.everything())), b.local+"/plans/notes.txt", b.local+"/results/notes.txt")
}

func TestClustersShareAResultPath(t *testing.T) {
	b := newBackend(t, "file", nil, nil)
	b.settings["job-result-store.storage-path"] = t.TempDir()
	b.finish(b.open(), "q")
	equal(t, b.remembered(b.open(settings{"high-availability.cluster-id": "other"}), "q"))
	equal(t, b.remembered(b.open(), "q"), "q")
}

func TestRecordUnderAnotherName(t *testing.T) {
	b := newBackend(t, "file", nil, nil)
	jobs := b.open()
	b.fill(jobs)
	for want, kind := range map[string]store.Kind{"under another name": store.KindPlan, "its kind is job result": store.KindResult} {
		_, record := b.only(kind)
		check(t, os.WriteFile(b.local+"/plans/b", record.content, 0o600))
		if _, err := jobs.Plans.Get(b.ctx, "b"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		check(t, os.Remove(b.local+"/plans/b"))
	}
}

// smallQuery is all that a query in memory asks of the stores. Nothing in it can fail.
func smallQuery(t testing.TB) func() {
	jobs, ctx, next := store.InMemory(fs.Local(), config.Default()), t.Context(), 0
	results := make([]*pb.JobResult, 30000)
	for i := range results {
		results[i] = &pb.JobResult{JobId: strconv.Itoa(i)}
	}
	plan := &pb.ExecutionPlan{JobId: "a"}
	return func() {
		next = (next + 1) % len(results)
		jobs.Checkpoints.Open(plan.JobId, "")
		_, _, _ = jobs.Plans.Put(ctx, plan), jobs.Results.Put(ctx, results[next]), jobs.Plans.Remove(ctx, plan.JobId)
	}
}

func TestMemoryEncodesNothing(t *testing.T) {
	if allocations := testing.AllocsPerRun(1000, smallQuery(t)); allocations > 2 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkSmallQuery(b *testing.B) {
	run := smallQuery(b)
	for b.Loop() {
		run()
	}
}
