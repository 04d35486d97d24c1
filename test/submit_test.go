package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/launch/sample"
	"github.com/flottdb/flott/test/harness"
)

// compile writes the graph of a query over the sample and returns its path.
func compile(t *testing.T, c *harness.Cluster, query, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	script := strings.Join(c.Tables, ";") + ";" + query
	if got := harness.Run(t, "client", "compile", "-D", spread, "-e", script, "-o", path); got.Status != 0 {
		t.Fatalf("%+v", got)
	}
	return path
}

func TestCompiledGraphRunsByEveryRoute(t *testing.T) {
	c := harness.Start(t, 2)
	graph := compile(t, c, sample.Query, "job.graph")
	for route, enabled := range map[string]bool{"bytes": false, "file": true} {
		for _, delivery := range []string{"push", "poll"} {
			series := fmt.Sprintf("flott_job_graph_submissions_total{route=%q}", route)
			submissions, polls := c.Metric(series), c.Metric("flott_result_polls_total")
			got := harness.Run(t, "client", "run", "-m", c.Address, "--format", "csv", graph, "-D", "retry.sleep.interval.in.mills=1",
				"-D", fmt.Sprint("client.job.graph.local.file.enabled=", enabled), "-D", "client.result.delivery="+delivery)
			if got.Stdout != sampleCSV() {
				t.Errorf("%s, %s: %+v", route, delivery, got)
			}
			submissions, polls = c.Metric(series)-submissions, c.Metric("flott_result_polls_total")-polls
			if submissions != 1 || (polls > 0) != (delivery == "poll") {
				t.Errorf("%s, %s: counted %v submissions and %v polls", route, delivery, submissions, polls)
			}
		}
	}
	failing := compile(t, c, "SELECT SUM(1 / id) FROM sales", "job.graph")
	if got := harness.Run(t, "client", "run", "-m", c.Address, failing); got.Status != 1 || !strings.Contains(got.Stderr, "division by zero") {
		t.Errorf("%+v", got)
	}
}

func TestByteRouteNeedsNoTemporaryDirectory(t *testing.T) {
	const asBytes = "client.job.graph.local.file.enabled=false"
	// Not even root can write below a device.
	nowhere, writable := filepath.Join(os.DevNull, "tmp"), t.TempDir()
	t.Setenv("TMPDIR", nowhere)
	c := harness.Start(t, 1)
	run := []string{"run", "-m", c.Address, "--format", "csv", compile(t, c, sample.Query, "job.graph")}
	if got := harness.Run(t, "client", append(run, "-D", asBytes)...); got.Stdout != sampleCSV() {
		t.Errorf("as bytes: %+v", got)
	}
	for dir, want := range map[string]string{nowhere: "cannot write the job graph", writable: "cannot store the uploaded job graph"} {
		got := harness.Run(t, "client", append(run, "-D", "io.tmp.dirs="+dir)...)
		if got.Status != 1 || !strings.Contains(got.Stderr, want) || !strings.Contains(got.Stderr, nowhere) || !strings.Contains(got.Stderr, asBytes) {
			t.Errorf("through a file in %s: %+v", dir, got)
		}
	}
}

func TestPushResumesWithoutLosingOrRepeatingARow(t *testing.T) {
	c := harness.Start(t, 2)
	graph, err := os.ReadFile(compile(t, c, "SELECT s.id * 15 + p.id AS n FROM sales s, products p ORDER BY n", "job.json"))
	if err != nil {
		t.Fatal(err)
	}
	var job struct{ JobID string }
	if got := c.Call(http.MethodPost, "/v1/jobs", string(graph), "Content-Type", "application/json"); json.Unmarshal([]byte(got.Body), &job) != nil || got.Status != http.StatusAccepted {
		t.Fatalf("%+v", got)
	}
	// Take one page from each connection and drop it, while the JobManager has pushed further ones.
	next, connections := 0, 0
	for token := new(0); token != nil; connections++ {
		_, stream, err := c.Open(http.MethodGet, fmt.Sprintf("/v1/jobs/%s/stream/%d", job.JobID, *token), "")
		if err != nil {
			t.Fatal(err)
		}
		var page struct {
			Rows      [][1]int
			NextToken *int
			Errors    []string
		}
		if err := json.NewDecoder(stream).Decode(&page); err != nil || page.Errors != nil {
			t.Fatalf("token %d: %v %v", *token, err, page.Errors)
		}
		stream.Close()
		for _, row := range page.Rows {
			if row[0] != next {
				t.Fatalf("got row %d, want %d", row[0], next)
			}
			next++
		}
		token = page.NextToken
	}
	if want := len(sample.Sales()) * len(sample.Products()); next != want || connections < 3 {
		t.Errorf("got %d rows over %d connections, want %d over several", next, connections, want)
	}
}

func TestPushedPageThatHasExpiredIsNotBlamedOnTheRequest(t *testing.T) {
	c := harness.Start(t, 1, "rest.result.idle-timeout=2s")
	var job struct{ JobID string }
	// More than a task may send unread, and less than is kept of pushed pages.
	body := `{"sql": "SELECT s.id FROM sales s, products p WHERE p.id < 9", "paged": true, "config": {"parallelism.default": "1"}}`
	if got := c.Call(http.MethodPost, "/v1/query", body); json.Unmarshal([]byte(got.Body), &job) != nil || job.JobID == "" {
		t.Fatalf("%+v", got)
	}
	path := "/v1/jobs/" + job.JobID
	pushed := c.Call(http.MethodGet, path+"/stream/0", "").Body
	pages := strings.Count(pushed, "\n")
	if pages < 2 || !strings.Contains(pushed, `"stats"`) {
		t.Fatalf("want the whole result in several pages, got %d pages and %d bytes", pages, len(pushed))
	}
	harness.Eventually(t, "the expiry", func() bool { return c.Call(http.MethodGet, path+"/result/0", "").Status != http.StatusOK })
	wantRefusal(t, c.Call(http.MethodGet, path+"/stream/0", ""), http.StatusConflict, "read nothing for 2s")
	wantRefusal(t, c.Call(http.MethodGet, fmt.Sprint(path, "/result/", pages), ""), http.StatusBadRequest, "there is no page")
	wantRefusal(t, c.Call(http.MethodGet, path+"/result/0", ""), http.StatusBadRequest, "a later one has been asked for")
}
