package test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/bundletest"
	"github.com/flottdb/flott/test/harness"
)

const (
	declarePlus = "CREATE FUNCTION plus AS 'plus' USING JAR 'tiny.bundle'"
	// callPlus yields what the bundle adds.
	callPlus     = "SELECT MAX(plus(CAST(id AS INT)) - id) AS n FROM products"
	sharable     = `pipeline.sharable-jar-name-patterns=other;tiny\..*`
	preinstalled = "pipeline.upload-user-jars-via-blobs.disabled=true"
)

// bundleCluster has one TaskManager.
type bundleCluster struct {
	*harness.Cluster
	t *testing.T
}

func startBundleCluster(t *testing.T, defines ...string) bundleCluster {
	return bundleCluster{harness.Start(t, 1, defines...), t}
}

// writeTiny returns the path of a tiny.bundle in dir.
func writeTiny(t *testing.T, dir string, addend int) string {
	t.Helper()
	path := filepath.Join(dir, "tiny.bundle")
	if err := os.WriteFile(path, bundletest.Tiny(t, addend), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (c bundleCluster) share(addend int) {
	c.t.Helper()
	if _, err := c.Client.ShareBundle(c.t.Context(), "tiny.bundle", bundletest.Tiny(c.t, addend)); err != nil {
		c.t.Fatal(err)
	}
}

func (c bundleCluster) unshare() {
	c.t.Helper()
	if err := c.Client.RemoveBundle(c.t.Context(), "tiny.bundle"); err != nil {
		c.t.Fatal(err)
	}
}

func (c bundleCluster) wantAddend(want int, settings ...string) {
	c.t.Helper()
	if got := c.Rows(callPlus, settings...); got != fmt.Sprintf("[[%d]]", want) {
		c.t.Fatalf("plus adds %s, want %d", got, want)
	}
}

// client runs the program against the cluster, and returns the last word that it prints.
func (c bundleCluster) client(args ...string) string {
	c.t.Helper()
	return lastWord(c.t, append(args, "-m", c.Address)...)
}

func lastWord(t *testing.T, args ...string) string {
	t.Helper()
	got := harness.Run(t, "client", args...)
	if got.Status != 0 {
		t.Fatalf("client %q: %+v", args, got)
	}
	words := strings.Fields(". " + got.Stdout)
	return words[len(words)-1]
}

// sql runs a statement through the program, with key=value settings.
func (c bundleCluster) sql(statement string, settings ...string) string {
	c.t.Helper()
	args := []string{"sql", "--format", "csv", "-e", statement}
	for _, setting := range settings {
		args = append(args, "-D", setting)
	}
	return c.client(args...)
}

func (c bundleCluster) workerMetric(series string) float64 {
	c.t.Helper()
	return c.MetricAt(c.TaskManagerAddress(), series)
}

// traffic is bytes moved, and loaders found and started.
type traffic struct{ uploaded, downloaded, hits, misses int }

func (c bundleCluster) wantTraffic(want traffic) {
	c.t.Helper()
	got := traffic{
		int(c.Metric("flott_bundle_uploaded_bytes_total")), int(c.workerMetric("flott_bundle_downloaded_bytes_total")),
		int(c.workerMetric(`flott_cache_hits_total{cache="loaders"}`)), int(c.workerMetric(`flott_cache_misses_total{cache="loaders"}`)),
	}
	if got != want {
		c.t.Errorf("got %+v, want %+v", got, want)
	}
}

func (c bundleCluster) awaitBlobs(want int) {
	c.t.Helper()
	harness.Eventually(c.t, fmt.Sprint(want, " blobs"), func() bool {
		files, _ := os.ReadDir(filepath.Join(c.Dir, "data", "blobs"))
		return len(files) == want && c.Metric("flott_blobs") == float64(want)
	})
}

func wantRefusal(t *testing.T, answer harness.Answer, status int, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if answer.Status != status || !strings.Contains(answer.Errors(), part) {
			t.Errorf("got %d %.300s, want %d and %q", answer.Status, answer.Body, status, part)
		}
	}
}

func TestTheSecondJobMovesNoBytesAndStartsNoLoader(t *testing.T) {
	c, size := startBundleCluster(t), len(bundletest.Tiny(t, 1))
	jars := "pipeline.jars=" + writeTiny(t, t.TempDir(), 1)
	c.sql(declarePlus, jars, sharable)
	for job := range 3 {
		if got := c.sql(callPlus, jars, sharable); got != "1" {
			t.Errorf("plus adds %s", got)
		}
		c.wantTraffic(traffic{size, size, job, 1})
	}
	c.wantAddend(1)
	c.wantTraffic(traffic{size, size, 3, 1})
	c.Rows("SELECT COUNT(*) FROM products")
	if got := c.workerMetric(`flott_task_phase_seconds_count{phase="loader"}`); got != 4 {
		t.Errorf("%v jobs had a loader phase, want the 4 with a bundle", got)
	}
	if got := c.sql(callPlus, "pipeline.jars="+writeTiny(t, t.TempDir(), 2), sharable); got != "2" {
		t.Errorf("with a changed file, plus adds %s", got)
	}
	c.wantAddend(2)
}

func TestPrivateBundlesComeFirstAndVanish(t *testing.T) {
	c := startBundleCluster(t, "blob.upload.timeout=2s")
	jars := "pipeline.jars=" + writeTiny(t, t.TempDir(), 7)
	if got := c.Call(http.MethodPost, "/v1/job-jars?name=unused", string(bundletest.Tiny(t, 9))); got.Status != http.StatusCreated {
		t.Errorf("%+v", got)
	}
	c.sql(declarePlus, jars)
	wantRefusal(t, c.Query(callPlus, jars), http.StatusBadRequest, `no shared bundle "tiny.bundle"`)
	c.share(1)
	for range 3 {
		c.wantAddend(1)
		if got := c.sql(callPlus, jars); got != "7" {
			t.Errorf("the job's own plus adds %s", got)
		}
	}
	if got := c.sql("SET 'pipeline.jars' = '/missing/x'; RESET 'pipeline.jars'; " + callPlus); got != "1" {
		t.Errorf("after RESET, plus adds %s", got)
	}
	c.awaitBlobs(1)
	harness.Eventually(t, "only the shared loader to be left", func() bool { return c.workerMetric("flott_taskmanager_loader_processes") == 1 })
	if misses, cached := c.workerMetric(`flott_cache_misses_total{cache="loaders"}`), c.workerMetric(`flott_cache_entries{cache="blobs"}`); misses != 4 || cached != 1 {
		t.Errorf("%v loaders were started, and %v blobs are cached", misses, cached)
	}
	if got := lastWord(t, "sql", "--format", "csv", "-D", jars, "-e", declarePlus+"; SELECT plus(1)"); got != "8" {
		t.Errorf("in a mini cluster, plus(1) is %s", got)
	}
}

func TestSharingSwitches(t *testing.T) {
	size, jars := len(bundletest.Tiny(t, 1)), "pipeline.jars="+writeTiny(t, t.TempDir(), 1)
	for setting, want := range map[string]struct {
		traffic
		blobs int
	}{
		"cluster.user-jar-sharing.enabled=false":         {traffic{3 * size, size, 0, 2}, 0},
		"cluster.user-classloader-sharing.enabled=false": {traffic{size, size, 0, 2}, 1},
	} {
		t.Run(setting, func(t *testing.T) {
			c := startBundleCluster(t, setting, sharable)
			if got := c.sql(declarePlus+";"+callPlus+";"+callPlus, jars); got != "1" {
				t.Errorf("plus adds %s", got)
			}
			c.wantTraffic(want.traffic)
			c.awaitBlobs(want.blobs)
		})
	}
}

func TestJobsKeepTheirBundleAndNewOnesSeeAReplacement(t *testing.T) {
	c := startBundleCluster(t, "taskmanager.numberOfTaskSlots=1")
	c.share(1)
	c.Rows(declarePlus)
	const rows = 6_000_000
	statement := fmt.Sprint("SELECT plus(CAST(a.id - b.id AS INT)) + b.id - a.id + 1000000000 AS n FROM sales a, sales b LIMIT ", rows)
	_, running, err := c.Open(http.MethodPost, "/v1/query", harness.QueryBody(statement), "Accept", "text/csv")
	if err != nil {
		t.Fatal(err)
	}
	defer running.Close()
	c.share(2)
	queued := make(chan harness.Answer)
	go func() { queued <- c.Query(callPlus) }()
	c.AwaitJob("CREATED")
	c.unshare()
	c.awaitBlobs(2)
	old := 0
	for lines := bufio.NewScanner(running); lines.Scan(); {
		if string(lines.Bytes()) == "1000000001" {
			old++
		}
	}
	if answer := <-queued; old != rows || !strings.Contains(answer.Body, "[[2]]") {
		t.Errorf("the running job had %d rows from its bundle, and the queued one answered %s", old, answer.Body)
	}
	c.awaitBlobs(0)

	graph := filepath.Join(t.TempDir(), "plus.graph")
	lastWord(t, "compile", "-D", "pipeline.jars="+writeTiny(t, t.TempDir(), 1), "-e", declarePlus+"; SELECT plus(0)", "-o", graph)
	for addend := 3; addend < 5; addend++ {
		c.client("bundle", "add", writeTiny(t, t.TempDir(), addend))
		for range 4 {
			c.wantAddend(addend)
		}
		if got := c.client("run", "--format", "csv", graph); got != fmt.Sprint(addend) {
			t.Errorf("the saved graph adds %s, want %d", got, addend)
		}
	}
	c.client("compile", "-e", declarePlus+"; SELECT plus(10)", "-o", graph)
	if got := c.client("run", "--format", "csv", "-D", "pipeline.jars="+writeTiny(t, t.TempDir(), 9), graph); got != "19" {
		t.Errorf("with a bundle of its own, the saved graph gives %s", got)
	}
}

func TestPreinstalledBundles(t *testing.T) {
	dir := t.TempDir()
	path := writeTiny(t, dir, 1)
	c := startBundleCluster(t, "cluster.bundle-dir="+dir)
	c.Rows(declarePlus, preinstalled)
	c.wantAddend(1, preinstalled)
	for _, jar := range []string{path, "/missing/tiny.bundle"} {
		c.sql(callPlus, preinstalled, sharable, "pipeline.jars="+jar)
	}
	c.wantTraffic(traffic{0, 0, 2, 1})
	got := harness.Run(t, "client", "sql", "-m", c.Address, "-e", callPlus, "-D", preinstalled, "-D", "pipeline.jars="+writeTiny(t, t.TempDir(), 2))
	if got.Status != 1 || !strings.Contains(got.Stderr, `"tiny.bundle" is different on the JobManager`) {
		t.Errorf("%+v", got)
	}
	writeTiny(t, dir, 3)
	c.wantAddend(3, preinstalled)

	c.TaskManagers[0].Stop(syscall.SIGTERM)
	other := t.TempDir()
	if err := errors.Join(c.AwaitTaskManagers(t.Context(), 0), c.StartTaskManager("cluster.bundle-dir="+other), c.AwaitTaskManagers(t.Context(), 1)); err != nil {
		t.Fatal(err)
	}
	var list struct{ TaskManagers []struct{ ID string } }
	c.Get("/v1/taskmanagers", &list)
	wantRefusal(t, c.Query(callPlus, preinstalled), http.StatusBadRequest, `"tiny.bundle" is missing`, list.TaskManagers[0].ID)
	writeTiny(t, other, 3)
	c.wantAddend(3, preinstalled)
	writeTiny(t, other, 4)
	wantRefusal(t, c.Query(callPlus, preinstalled), http.StatusBadRequest, `"tiny.bundle" is different`, list.TaskManagers[0].ID)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, c.Query(callPlus, preinstalled), http.StatusBadRequest, `"tiny.bundle" is missing`, "the JobManager")
}

func TestSharedBundlesOutlastAKilledJobManager(t *testing.T) {
	c := startBundleCluster(t)
	c.share(1)
	c.Rows(declarePlus)
	c.share(2)
	c.Call(http.MethodPost, "/v1/job-jars?name=orphan", string(bundletest.Tiny(t, 9)))
	c.JobManager.Stop(syscall.SIGKILL)
	if err := errors.Join(c.StartJobManager(t.Context()), c.AwaitTaskManagers(t.Context(), 1)); err != nil {
		t.Fatal(err)
	}
	c.awaitBlobs(1)
	stored := filepath.Join(c.Dir, "data", "blobs", bundle.HashOf(bundletest.Tiny(t, 2)).String())
	if err := os.Rename(stored, stored+"-aside"); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, c.Query(callPlus), http.StatusInternalServerError, "tiny.bundle", "add the bundle again")
	if err := os.Rename(stored+"-aside", stored); err != nil {
		t.Fatal(err)
	}
	c.wantAddend(2)
	if got := harness.Run(t, "client", "bundle", "list", "-m", c.Address); !strings.Contains(got.Stdout, "plus, spin") {
		t.Errorf("%+v", got)
	}
	c.client("bundle", "remove", "tiny.bundle")
	if got := harness.Run(t, "client", "bundle", "remove", "tiny.bundle", "-m", c.Address); got.Status != 1 {
		t.Errorf("%+v", got)
	}
	c.awaitBlobs(0)
}

func TestSharedJarRoutes(t *testing.T) {
	c := startBundleCluster(t)
	var jar bytes.Buffer
	writer := zip.NewWriter(&jar)
	if _, err := writer.Create("META-INF/MANIFEST.MF"); err != nil || writer.Close() != nil {
		t.Fatal("cannot write a JAR")
	}
	one, two := string(bundletest.Tiny(t, 1)), string(bundletest.Tiny(t, 2))
	for _, step := range []struct {
		method, path, body string
		status             int
		part               string
	}{
		{"GET", "", "", 200, `"jars":[]`},
		{"POST", "?name=a%20b%25", one, 201, `"name":"a b%"`},
		{"POST", "?name=a%20b%25", one, 200, bundle.HashOf([]byte(one)).String()},
		{"POST", "?name=a%20b%25", two, 409, "PUT replaces it"},
		{"PUT", "/a%20b%25", two, 200, bundle.HashOf([]byte(two)).String()},
		{"GET", "/a%20b%25", "", 200, `"spin"`},
		{"DELETE", "/a%20b%25", "", 200, "{}"},
		{"GET", "/a%20b%25", "", 404, "no shared bundle"},
		{"POST", "", one, 400, "no name"},
		{"PUT", "/a/b", one, 400, "path separator"},
		{"PUT", "/..%2Fb", one, 400, "path separator"},
		{"PUT", "/a%5Cb", one, 400, "path separator"},
		{"PUT", "/a.jar", jar.String(), 400, "Java JAR"},
		{"PUT", "/a", one[:len(one)/2], 400, "damaged"},
		{"PUT", "/a", strings.Repeat("x", bundle.MaxSize+1), 413, "64 MiB"},
	} {
		if got := c.Call(step.method, "/v1/shared-jars"+step.path, step.body); got.Status != step.status || !strings.Contains(got.Body, step.part) {
			t.Errorf("%s %s: %+v", step.method, step.path, got)
		}
	}
	for name, status := range map[string]int{"form.bundle": 201, "dir/form.bundle": 400} {
		form := "--B\r\nContent-Disposition: form-data; name=jarfile; filename=\"" + name + "\"\r\n\r\n" + one + "\r\n--B--\r\n"
		if got := c.Call(http.MethodPost, "/v1/shared-jars", form, "Content-Type", "multipart/form-data; boundary=B"); got.Status != status {
			t.Errorf("%s: %+v", name, got)
		}
	}
	wantRefusal(t, c.Call(http.MethodPost, "/v1/query?upload=unknown", harness.QueryBody("SELECT 1")), http.StatusGone, "upload the bundle again")
	wantRefusal(t, c.Call(http.MethodPost, "/v1/query?shared=x", harness.QueryBody("SELECT 1")), http.StatusBadRequest, "HASH:NAME")
	c.awaitBlobs(1)
}

func TestALoopingFunctionIsCancelledWhileOtherCallsGoOn(t *testing.T) {
	c := startBundleCluster(t)
	c.share(1)
	c.Rows(declarePlus)
	c.Rows("CREATE FUNCTION spin AS 'spin' USING JAR 'tiny.bundle'")
	looping := make(chan harness.Answer)
	go func() { looping <- c.Query("SELECT spin(1)") }()
	id := c.AwaitJob("RUNNING")
	harness.Eventually(t, "the loop to start", func() bool { return c.workerMetric("flott_taskmanager_loader_processes") == 1 })
	for call := range 20 {
		c.wantAddend(1)
		if call == 10 {
			c.client("cancel", id)
		}
	}
	wantRefusal(t, <-looping, http.StatusConflict, "cancelled")
	c.AwaitIdle()
	if got := c.workerMetric("flott_taskmanager_loader_processes"); got != 1 {
		t.Errorf("%v processes, want only that of the other calls", got)
	}
}

func TestAddingAndRemovingLeavesEverythingLevel(t *testing.T) {
	tmp := t.TempDir()
	c := startBundleCluster(t, "io.tmp.dirs="+tmp, "loader.max-idle=2", "cache.plans.max-entries=4", "jobmanager.history.max-jobs=4",
		"job-result-store.max-results=4", "debug.pprof.enabled=true")
	c.share(0)
	c.Rows(declarePlus)
	usage := func() map[string]float64 {
		c.awaitBlobs(0)
		now := map[string]float64{"processes": c.workerMetric("flott_taskmanager_loader_processes")}
		for daemon, address := range map[string]string{"JobManager ": c.Address, "TaskManager ": c.TaskManagerAddress()} {
			// The second collection empties the pools. Each scrape leaves garbage, which the next must not count.
			live := func(metric string) float64 {
				for range 2 {
					c.GetAt(address, "/debug/pprof/heap?gc=1")
				}
				return c.MetricAt(address, metric)
			}
			now[daemon+"goroutines"] = c.MetricAt(address, "go_goroutines")
			now[daemon+"descriptors"] = c.MetricAt(address, "process_open_fds")
			now[daemon+"hundreds of heap objects"] = live("go_memstats_heap_objects") / 100
			now[daemon+"hundreds of heap kB"] = live("go_memstats_heap_alloc_bytes") / 100_000
		}
		for _, dir := range []string{tmp, filepath.Join(c.Dir, "data")} {
			_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error { now["files"]++; return nil })
		}
		return now
	}
	const warm, slack = 20, 15
	var before map[string]float64
	for round := range warm + 200 {
		if round == warm {
			before = usage()
		}
		c.share(round)
		c.wantAddend(round)
		c.unshare()
	}
	for what, after := range usage() {
		if after > before[what]+slack {
			t.Errorf("%s grew from %.0f to %.0f", what, before[what], after)
		}
	}
}
