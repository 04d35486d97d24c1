package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flottdb/flott/internal/launch/minicluster/clustertest"
)

func runClient(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = Main(args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

const awkward = "SELECT * FROM (VALUES (1, 'a,\"b'), (22, ''), (3, NULL), (4, '界\x1b[2J')) AS t(n, s)"

func TestFormats(t *testing.T) {
	for format, want := range map[string]string{
		"csv":   "n,s\n1,\"a,\"\"b\"\n22,\"\"\n3,\n4,界\x1b[2J\n",
		"jsonl": `{"n":1,"s":"a,\"b"}` + "\n" + `{"n":22,"s":""}` + "\n" + `{"n":3,"s":null}` + "\n" + `{"n":4,"s":"界\u001b[2J"}` + "\n",
		"table": `+----+-------------+
|  n | s           |
+----+-------------+
|  1 | a,"b        |
| 22 |             |
|  3 | NULL        |
|  4 | 界\u001b[2J |
+----+-------------+
`,
	} {
		status, got, stderr := runClient("", "sql", "--format", format, "-e", awkward)
		if diff := cmp.Diff(want, got); status != 0 || stderr != "" || diff != "" {
			t.Errorf("%s: status %d, %s\n%s", format, status, stderr, diff)
		}
	}
}

func TestScriptStopsAtAnErrorAndPlacesIt(t *testing.T) {
	status, stdout, stderr := runClient("SELECT 1 AS a;\n\nSELECT 2 AS b; SELECT nope;\nSELECT 3 AS c", "sql", "--format", "csv")
	if status != 1 || stdout != "a\n1\nb\n2\n" || !strings.HasPrefix(stderr, "error: line 3, column 23: ") ||
		!strings.HasSuffix(stderr, "\n  SELECT 2 AS b; SELECT nope;\n"+strings.Repeat(" ", 24)+"^\n") {
		t.Errorf("status %d\n%s\n%s", status, stdout, stderr)
	}
}

func TestCompileSeesTheClustersCatalogAndLeavesItAlone(t *testing.T) {
	address, stop := clustertest.Serve(nil)
	defer stop()
	graph := filepath.Join(t.TempDir(), "graph")
	for _, step := range []struct {
		args []string
		want string
	}{
		{[]string{"sql", "-e", "CREATE DATABASE shop; CREATE TABLE shop.t WITH ('format' = 'csv', 'path' = '" + t.TempDir() + "') AS SELECT 7 AS n"}, ""},
		{[]string{"compile", "-o", graph, "-e", "USE shop; CREATE VIEW v AS SELECT n * 6 AS n FROM t; SELECT * FROM v"}, ""},
		{[]string{"run", "--format", "csv", graph}, "n\n42\n"},
		{[]string{"sql", "--format", "csv", "-e", "SELECT COUNT(*) AS n FROM information_schema.tables WHERE table_name = 'v'"}, "n\n0\n"},
	} {
		if status, stdout, stderr := runClient("", append(step.args, "-m", address)...); status != 0 || !strings.Contains(stdout, step.want) {
			t.Fatalf("%q: status %d\n%s\n%s", step.args, status, stdout, stderr)
		}
	}
}

func TestSettingsLastForTheSession(t *testing.T) {
	const epoch = "SELECT CAST(CAST('1970-01-01 00:00:00Z' AS TIMESTAMP_LTZ) AS TIMESTAMP) AS t;"
	_, stdout, stderr := runClient(epoch+"SET 'table.local-time-zone' = 'UTC';"+epoch+"RESET;"+epoch,
		"sql", "--format", "csv", "-D", "table.local-time-zone=Asia/Tokyo")
	if want := "t\n1970-01-01 09:00:00\nt\n1970-01-01 00:00:00\nt\n1970-01-01 09:00:00\n"; stdout != want {
		t.Errorf("got %s%s", stdout, stderr)
	}
}

func TestCompiledGraphRunsInEitherForm(t *testing.T) {
	for _, name := range []string{"job.graph", "job.json"} {
		path := filepath.Join(t.TempDir(), name)
		if status, _, stderr := runClient("", "compile", "-e", "SET 'execution.batch-size' = '1'; SELECT 6 * 7 AS n", "-o", path); status != 0 {
			t.Fatal(stderr)
		}
		if _, stdout, stderr := runClient("", "run", "--format", "csv", path); stdout != "n\n42\n" {
			t.Errorf("%s: got %s%s", name, stdout, stderr)
		}
	}
}

func TestExitStatus(t *testing.T) {
	graph := filepath.Join(t.TempDir(), "job.graph")
	for _, c := range []struct {
		args    []string
		status  int
		message string
	}{
		{nil, 2, "a command is needed"},
		{[]string{"sqll"}, 2, "unknown command"},
		{[]string{"sql", "--format", "xml"}, 2, "expected table, vertical, csv, json or jsonl"},
		{[]string{"sql", "-e", "SELECT 1", "-f", "x.sql"}, 2, "execute"},
		{[]string{"sql", "-D", "parallelism.defualt=2"}, 2, `did you mean "parallelism.default"`},
		{[]string{"sql", "-m", "nowhere"}, 2, "expected HOST:PORT"},
		{[]string{"compile", "-e", "SELECT 1"}, 2, "output"},
		{[]string{"sql", "--job-id", "abc", "-e", "SELECT 1"}, 2, "32 hexadecimal digits"},
		{[]string{"sql", "--job-id", strings.Repeat("a", 32), "-e", "SELECT 1; INSERT INTO t VALUES (1)"}, 2, "the script has 2"},
		{[]string{"sql", "--job-id", strings.Repeat("a", 32), "-e", "SHOW TABLES"}, 2, "the script has 0"},
		{[]string{"cancel"}, 2, "1 arg"},
		{[]string{"sql", "-e", "SELECT 1 / 0"}, 1, "division by zero"},
		{[]string{"sql", "-e", "SET 'rest.port' = '1'"}, 1, "cluster-level"},
		{[]string{"sql", "-e", "SELECT '\xff'"}, 1, "UTF-8"},
		{[]string{"sql", "-f", "absent.sql"}, 1, "absent.sql"},
		{[]string{"compile", "-e", "SELECT 1; SELECT 2", "-o", graph}, 1, "one query"},
		{[]string{"run", "cli_test.go"}, 1, "not a job graph"},
	} {
		status, stdout, stderr := runClient("", c.args...)
		if status != c.status || stdout != "" || !strings.Contains(stderr, c.message) {
			t.Errorf("%q: got status %d, %q and %q; want %d and %q", c.args, status, stdout, stderr, c.status, c.message)
		}
	}
}

func TestParamsAreValuesAndNeverText(t *testing.T) {
	_, stdout, stderr := runClient("", "sql", "--format", "csv",
		"-e", "SELECT ? AS s, ? + 1 AS n, '?' AS q; SELECT EXTRACT(YEAR FROM ?) + x AS y FROM (VALUES (1), (2), (3)) AS t(x) ORDER BY x LIMIT ? OFFSET ?",
		"--param", "'; DROP TABLE t --", "--param", "9007199254740992", "--param", `{"type": "DATE", "value": "2024-02-29"}`, "--param", "1", "--param", "2")
	if want := "s,n,q\n'; DROP TABLE t --,9007199254740993,?\ny\n2027\n"; stdout != want {
		t.Errorf("got %s%s", stdout, stderr)
	}
	if status, stdout, stderr := runClient("", "sql", "-e", "SELECT 1; SELECT ?, ?", "--param", "1"); status != 2 || stdout != "" || !strings.Contains(stderr, "has 2 and --param gives 1") {
		t.Errorf("status %d, %s%s", status, stdout, stderr)
	}
}

func TestMiniClusterKeepsItsCatalogOnlyWhereItIsTold(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	const script = "SHOW VIEWS; CREATE VIEW IF NOT EXISTS v AS SELECT 1; CREATE TEMPORARY VIEW w AS SELECT 1"
	runClient(script, "sql")
	if left, err := filepath.Glob("*"); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
	for _, want := range []string{"view name\n", "view name\nv\n"} {
		if _, stdout, stderr := runClient(script, "sql", "--format", "csv", "-D", "cluster.data-dir="+dir); stdout != want || stderr != "" {
			t.Errorf("got %s%s, want %s", stdout, stderr, want)
		}
	}
}

func TestCompileFollowsTheSession(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.graph")
	_, _, refusal := runClient("", "compile", "-o", path, "-e", `CREATE DATABASE d; USE d; SET 'table.local-time-zone' = 'Asia/Tokyo';
		CREATE TEMPORARY VIEW v AS SELECT CAST('1970-01-01 00:00:00Z' AS TIMESTAMP_LTZ) AS t; SELECT * FROM v`)
	if _, stdout, stderr := runClient("", "run", "--format", "csv", path); stdout != "t\n1970-01-01 09:00:00\n" {
		t.Errorf("got %s%s%s", refusal, stdout, stderr)
	}
}

func TestExplainAnalyzeRunsTheJob(t *testing.T) {
	const query = "EXPLAIN ANALYZE SELECT x, RANK() OVER (ORDER BY x) FROM (VALUES (3), (1), (2)) AS t(x) GROUP BY ROLLUP (x) HAVING 6 / COUNT(*) > "
	_, stdout, stderr := runClient(query+"0", "sql")
	for _, want := range []string{"== Logical Plan ==\n", " Window(RANK)  (rows: 4, bytes: ", " Expand(2 projections)  (rows: ", " Values  (rows: 3, ", "sorter: ", "\nPhases: receive "} {
		if !strings.Contains(stdout, want) {
			t.Errorf("no %q in\n%s%s", want, stdout, stderr)
		}
	}
	if status, stdout, stderr := runClient(query+"1 / (x - x)", "sql"); status != 1 || stdout != "" || !strings.Contains(stderr, "division by zero") {
		t.Errorf("status %d, %s%s", status, stdout, stderr)
	}
}

// The script is empty, so nothing connects.
func TestTokenInTheClearIsWarnedOfOnce(t *testing.T) {
	t.Setenv("FLOTT_CLIENT_TOKEN", "0123456789abcdef")
	for addresses, want := range map[string]int{"a.invalid:1,b.invalid:1": 1, "https://a.invalid:1": 0, "localhost:1": 0} {
		status, _, stderr := runClient("", "sql", "-m", addresses, "-e", "")
		if status != 0 || strings.Count(stderr, "warning: the token goes to") != want || strings.Contains(stderr, "0123") {
			t.Errorf("%s: status %d, %s", addresses, status, stderr)
		}
	}
}
