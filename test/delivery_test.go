package test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/flottdb/flott/internal/launch/sample"
	"github.com/flottdb/flott/test/harness"
)

// flakyProxy stands before a cluster, and breaks the connection in the middle of its first answer for each token.
// It returns its address, and a count of the connections broken.
func flakyProxy(t *testing.T, c *harness.Cluster) (address string, broken func() int) {
	var mu sync.Mutex
	seen := map[string]bool{}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answer := c.Call(r.Method, r.URL.RequestURI(), string(body), "Content-Type", r.Header.Get("Content-Type"))
		w.WriteHeader(answer.Status)
		mu.Lock()
		drop := r.Method == http.MethodGet && !seen[r.URL.Path] && !strings.Contains(answer.Body, `"rows":[],"nextToken"`)
		if drop {
			seen[r.URL.Path] = true
		}
		mu.Unlock()
		if drop {
			_, _ = io.WriteString(w, answer.Body[:len(answer.Body)/2])
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, answer.Body)
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String(), func() int {
		mu.Lock()
		defer mu.Unlock()
		return len(seen)
	}
}

func TestClientResumesWithoutLosingOrRepeatingARow(t *testing.T) {
	const query = "SELECT s.id * 15 + p.id AS n FROM sales s, products p WHERE s.id < 50000 ORDER BY n"
	want := []byte("n\n")
	for n := range 50000 * len(sample.Products()) {
		want = fmt.Appendln(want, n)
	}
	c := harness.Start(t, 2)
	graph := compile(t, c, query, "job.graph")
	for _, args := range [][]string{
		{"run", graph, "-D", "client.result.delivery=push"},
		{"run", graph, "-D", "client.result.delivery=poll"},
		{"sql", "-e", "SET 'client.result.delivery' = 'poll';" + query},
	} {
		proxy, broken := flakyProxy(t, c)
		polls := c.Metric("flott_result_polls_total")
		got := harness.Run(t, "client", append(args, "-m", proxy, "--format", "csv", "-D", "retry.sleep.interval.in.mills=1")...)
		if got.Status != 0 || got.Stdout != string(want) || broken() < 2 {
			t.Errorf("%v: %d bytes of %d after %d broken connections: %s", args, len(got.Stdout), len(want), broken(), got.Stderr)
		}
		if polled := c.Metric("flott_result_polls_total") > polls; polled != strings.Contains(args[len(args)-1], "poll") {
			t.Errorf("%v: polled is %v", args, polled)
		}
	}
}

func TestPolledSQLKeepsItsSessionAndItsErrors(t *testing.T) {
	c := harness.Start(t, 1)
	got := harness.Run(t, "client", "sql", "-m", c.Address, "--format", "csv", "-D", "client.result.delivery=poll", "-D", "cluster.profile=olap", "--param", "7",
		"-e", "CREATE TEMPORARY VIEW v AS SELECT id FROM sales; SELECT id FROM v WHERE id = ?; SELECT id FROM v WHERE id < 0; SELECT SUM(1 / id) FROM v")
	if got.Status != 1 || got.Stdout != "id\n7\nid\n" || !strings.Contains(got.Stderr, "division by zero") {
		t.Errorf("%+v", got)
	}
}

func TestLocalSearch(t *testing.T) {
	const on = "client.local-search.enabled=true"
	c := harness.Start(t, 1, "table.local-time-zone=Asia/Tokyo")
	for _, step := range []struct {
		statement, define, want string
		jobs                    float64
	}{
		{"SELECT 6 * 7 AS x", "", "42", 0},
		{"SELECT 6 * 7 AS x", "cluster.data-dir=" + c.Dir + "/data", "42", 0},
		{"SELECT 6 * 7 AS x", "client.local-search.enabled=false", "42", 1},
		{"SELECT MAX(id) AS x FROM sales", "", "99999", 1},
		{"SELECT FROM_UNIXTIME(0) AS x", "", "1970-01-01 09:00:00", 1},
		{"SELECT FROM_UNIXTIME(0) AS x", "table.local-time-zone=UTC", "1970-01-01 00:00:00", 0},
		{"SET 'table.local-time-zone' = '+01:00'; SELECT FROM_UNIXTIME(0) AS x", "", "1970-01-01 01:00:00", 0},
	} {
		const finished = `flott_jobs_total{state="FINISHED"}`
		args, before := []string{"sql", "-m", c.Address, "-D", on, "--format", "csv", "-e", step.statement}, c.Metric(finished)
		if step.define != "" {
			args = append(args, "-D", step.define)
		}
		if got := harness.Run(t, "client", args...); got.Stdout != "x\n"+step.want+"\n" || c.Metric(finished)-before != step.jobs {
			t.Errorf("%+v: %+v after %v jobs", step, got, c.Metric(finished)-before)
		}
	}
	c.Stop()
	if got := harness.Run(t, "client", "sql", "-m", c.Address, "-e", "SELECT 1"); got.Status == 0 {
		t.Errorf("by default, with the cluster stopped: %+v", got)
	}
	if got := harness.Run(t, "client", "sql", "-m", c.Address, "-D", on, "--format", "csv", "-e", "SELECT 1 AS x; SELECT 1 / 0"); got.Stdout != "x\n1\n" || !strings.Contains(got.Stderr, "division by zero") {
		t.Errorf("with the cluster stopped: %+v", got)
	}
}
