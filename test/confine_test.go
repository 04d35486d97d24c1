package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/test/harness"
)

// confined is a cluster whose queries may use $/in and the sample, where $ stands for root.
type confined struct {
	*harness.Cluster
	t    *testing.T
	root string
}

func startConfined(t *testing.T, defines ...string) confined {
	root, err := os.MkdirTemp("", "confined-") //nolint:usetesting // the test's own directories are all allowed
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	for _, name := range []string{"in/t/a.csv", "in2/a.csv", "out/a.csv"} {
		formattest.Write(t, filepath.Join(root, name), []byte("a\n1\n"))
	}
	if err := os.Symlink("../out", filepath.Join(root, "in/link")); err != nil {
		t.Fatal(err)
	}
	sample := filepath.Dir(t.TempDir())
	defines = append(defines, "fs.allowed-paths="+root+"/in;s3://bucket/in;"+sample, "execution.checkpointing.dir="+root+"/checkpoints")
	return confined{harness.Start(t, 1, defines...), t, root}
}

func (c confined) expand(text string) string { return strings.ReplaceAll(text, "$", c.root) }

func (c confined) refuses(answer harness.Answer, what string, words ...string) {
	c.t.Helper()
	for _, word := range words {
		if answer.Status != http.StatusBadRequest || !strings.Contains(answer.Errors(), c.expand(word)) {
			c.t.Errorf("%s: want %q in %d %s", what, word, answer.Status, answer.Body)
		}
	}
}

// submit posts the graph that a client without any restriction compiles from a script.
func (c confined) submit(script string, edit *strings.Replacer) harness.Answer {
	path := filepath.Join(c.t.TempDir(), "job.json")
	if got := harness.Run(c.t, "client", "compile", "-e", c.expand(script), "-o", path); got.Status != 0 {
		c.t.Fatalf("%+v", got)
	}
	graph, _ := os.ReadFile(path)
	return c.Call(http.MethodPost, "/v1/jobs", edit.Replace(string(graph)), "Content-Type", "application/json")
}

func TestAllowedPathsConfineACluster(t *testing.T) {
	const key, csv = "fs.allowed-paths", "'format' = 'csv')"
	recoverable := []string{"short.cut.checkpoint.on.master=false", "short.cut.checkpoint.on.slave=false", "parallelism.default=2"}
	c := startConfined(t)
	c.Rows(c.expand("CREATE TABLE t (a INT) WITH ('path' = '$/in/w', " + csv))
	for statement, path := range map[string]string{
		"SELECT * FROM '$/out/a.csv'":                                          "$/out/a.csv",
		"SELECT * FROM 'file://$/in/../in2/none.csv'":                          "$/in2/none.csv",
		"SELECT * FROM '$/in*/a.csv'":                                          "$/in*/a.csv",
		"SELECT * FROM '$/in'":                                                 "$/in/link",
		"SELECT * FROM 's3://bucket/in2/*'":                                    "s3://bucket/in2/*",
		"SELECT * FROM t /*+ OPTIONS('path' = '$/out') */":                     "$/out",
		"EXPLAIN SELECT * FROM '$/in/link/a.csv'":                              "$/in/link/a.csv",
		"DESCRIBE '$/out/a.csv'":                                               "$/out/a.csv",
		"CREATE TEMPORARY TABLE u (a INT) WITH ('path' = '$/out', " + csv:      "$/out",
		"CREATE TABLE u WITH ('path' = '$/in/link/u', " + csv + " AS SELECT 1": "$/in/link/u",
		"INSERT OVERWRITE t /*+ OPTIONS('path' = '$/out') */ VALUES (2)":       "$/out",
		"SELECT * FROM '" + c.Dir + "/data/catalog.json'":                      "cluster.data-dir",
	} {
		c.refuses(c.Query(c.expand(statement)), statement, path, key)
	}
	for _, script := range []string{"SELECT * FROM '$/out/a.csv'", "CREATE TABLE o (a INT) WITH ('path' = '$/out', " + csv + "; INSERT INTO o VALUES (2)"} {
		c.refuses(c.submit(script, strings.NewReplacer()), script, "$/out", key)
	}

	var made struct{ Session json.RawMessage }
	if err := json.Unmarshal([]byte(c.Query(c.expand("CREATE TEMPORARY TABLE s (a STRING) WITH ('path' = '$/in/t', "+csv)).Body), &made); err != nil {
		t.Fatal(err)
	}
	altered := strings.ReplaceAll(string(made.Session), "/in/t", "/out")
	c.refuses(c.Call(http.MethodPost, "/v1/query", `{"sql": "SELECT * FROM s", "session": `+altered+`}`), "an altered session", "$/out", key)

	c.Rows(c.expand("CREATE TABLE p (a INT, k STRING) PARTITIONED BY (k) WITH ('path' = '$/in/p', " + csv))
	c.Rows("INSERT INTO p VALUES (1, '..'), (2, '/../../../out')", recoverable...)
	if got := c.Rows("SELECT k FROM p ORDER BY a", append(recoverable, c.expand("execution.checkpointing.dir=$/in/own"))...); got != `[[".."],["/../../../out"]]` {
		t.Errorf("the partitions are %s", got)
	}
	c.refuses(c.Query("SELECT * FROM p", append(recoverable, c.expand("execution.checkpointing.dir=$/in/link/c"))...), "checkpoints", "$/in/link/c", key)

	// A plan that is kept, and a table that is in the catalog, are judged again at each use.
	c.Rows(c.expand("CREATE TABLE kept WITH ('path' = '$/in/t')"))
	harness.Eventually(t, "the plan is kept", func() bool {
		return c.Rows("SELECT * FROM kept") == "[[1]]" && c.Metric(`flott_cache_hits_total{cache="plans"}`) > 0
	})
	if os.Rename(c.expand("$/in/t"), c.expand("$/t")) != nil || os.Symlink("../t", c.expand("$/in/t")) != nil {
		t.Fatal("cannot move the table")
	}
	c.refuses(c.Query("SELECT * FROM kept"), "a kept plan", "$/in/t", key)

	// A TaskManager goes by its own configuration.
	c.TaskManagers[0].Stop(os.Kill)
	if err := c.AwaitTaskManagers(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	if err := c.StartTaskManager(c.expand(key+"=$/in2"), "execution.checkpointing.dir="); err != nil || c.AwaitTaskManagers(t.Context(), 1) != nil {
		t.Fatal(err)
	}
	c.refuses(c.Query("SELECT * FROM p"), "a scan", "$/in/p", key)
	c.refuses(c.Query("INSERT INTO t VALUES (1)"), "a sink", "$/in/w", key)
	c.refuses(c.Query("SELECT 1", append(recoverable, c.expand("execution.checkpointing.dir=$/in/own"))...), "a state backend", "$/in/own", key)
	c.Rows("SELECT 1", recoverable...)
	if outside, _ := os.ReadDir(c.expand("$/out")); len(outside) != 1 {
		t.Errorf("the directory outside has %v", outside)
	}
}

func TestQueriesNeitherSetNorShowSecrets(t *testing.T) {
	const canary = "CANARY"
	c := startConfined(t, "s3.access-key=id"+canary, "s3.secret-key="+canary, "log.slow-query.threshold=1ns")
	var seen strings.Builder
	refuses := func(answer harness.Answer, what, word string) {
		t.Helper()
		c.refuses(answer, what, word)
		seen.WriteString(answer.Body)
	}
	for statement, word := range map[string]string{
		"SET 's3.secret-key' = 'CANARY'":                                                 "cluster-level",
		"SET 's3.secret-key' 'CANARY'":                                                   "a secret",
		"CREATE TABLE u WITH ('path' = 's3://bucket/in', 's3.secret-key' = 'CANARY')":    "unknown option",
		"SELECT * FROM 's3://bucket/in' /*+ OPTIONS('s3.endpoint' = 'http://CANARY') */": "unknown option",
		"SELECT * FROM 's3://id:CANARY@bucket/in'":                                       "the endpoint and credentials",
		"SELECT * FROM 's3://127.0.0.1:1/bucket/in'":                                     "the endpoint and credentials",
		"SELECT * FROM 's3://bucket/in?X-Amz-Signature=CANARY'":                          "no signed query",
		"CREATE TABLE u WITH ('path' = 's3://bucket/in?a=b&token=CANARY')":               "no signed query",
		"SELECT * FROM 's3://bucket#/in'":                                                "must name one bucket",
		"CREATE TABLE u WITH ('path' = 'https://id:CANARY@127.0.0.1/?Signature=CANARY')": "not supported",
	} {
		refuses(c.Query(statement), statement, word)
	}
	for _, key := range []string{"s3.endpoint", "s3.secret-key", "fs.allowed-paths", "cluster.data-dir"} {
		setting := fmt.Sprintf(`"config": {%q: %q}`, key, canary)
		refuses(c.Query("SELECT 1", key+"="+canary), "a request", "cluster-level")
		refuses(c.Call(http.MethodPost, "/v1/query", `{"sql": "SELECT 1", "session": {`+setting+`}}`), "a session", "cluster-level")
		refuses(c.submit("SET 'parallelism.default' = '1'; SELECT 1", strings.NewReplacer("parallelism.default", key)), "a graph", "cluster-level")
	}
	var opened struct{ SessionHandle string }
	_ = json.Unmarshal([]byte(c.Call(http.MethodPost, "/v1/sessions", `{"properties": {"s3.secret-key": "CANARY"}}`).Body), &opened)
	refuses(c.submit("SELECT * FROM '$/in/t' AS t", strings.NewReplacer(c.root, "s3://id:CANARY@bucket")), "a graph", "the endpoint and credentials")

	c.Rows("SELECT /*+ H('password' = 'CANARY') */ CHAR_LENGTH('s3://id:CANARY@bucket') AS marker")
	harness.Eventually(t, "the query is logged", func() bool { return strings.Contains(c.Logs(), "AS marker") })
	for _, route := range []string{"/v1/jobmanager/config", "/v1/jobs/overview", "/v1/sessions/" + opened.SessionHandle} {
		var answer json.RawMessage
		c.Get(route, &answer)
		seen.Write(answer)
	}
	for line := range strings.Lines(seen.String() + c.Rows("SET") + c.Logs()) {
		if at := strings.Index(line, canary); at >= 0 {
			t.Errorf("a secret shows in %.200s", line[max(at-100, 0):])
		}
	}
}

func TestMiniClusterReadsItsStandardInput(t *testing.T) {
	input, err := os.Open(formattest.Write(t, filepath.Join(t.TempDir(), "a.csv"), []byte("1\n2\n")).Path)
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	client := harness.Command(t, "client", "sql", "--format", "csv", "-e",
		"CREATE TABLE t (a INT) WITH ('path' = '/dev/stdin', 'format' = 'csv'); SELECT SUM(a) AS total FROM t")
	client.Stdin = input
	if got, err := client.CombinedOutput(); err != nil || !strings.HasSuffix(string(got), "total\n3\n") {
		t.Errorf("%s: %v", got, err)
	}
}

func TestDaemonRemovesOnlyWhatACrashLeft(t *testing.T) {
	tmp := t.TempDir()
	c := startBundleCluster(t, "io.tmp.dirs="+tmp)
	c.share(1)
	c.Rows(declarePlus)
	c.wantAddend(1)
	left := func() string {
		names, _ := filepath.Glob(filepath.Join(tmp, "*"))
		return strings.ReplaceAll(strings.Join(names, " "), tmp+"/", "")
	}
	code := left()
	if !strings.HasPrefix(code, "flott-code-") || strings.Contains(code, " ") {
		t.Fatalf("a running cluster has %q", code)
	}
	// No test can kill a daemon between its creating such a file and unlinking it.
	for _, name := range []string{"flott-spill-1", "flott-blob-2", "flott-graph-3", "flott-spill-notes"} {
		formattest.Write(t, filepath.Join(tmp, name), nil)
	}
	startAnother := func(want string) {
		t.Helper()
		if err := c.StartTaskManager(); err != nil || c.AwaitTaskManagers(t.Context(), 2) != nil {
			t.Fatal(err)
		}
		if got := left(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	startAnother(code + " flott-spill-notes")
	c.TaskManagers[0].Stop(os.Kill)
	if err := c.AwaitTaskManagers(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	startAnother("flott-spill-notes")
	c.wantAddend(1)
}
