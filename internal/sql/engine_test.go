package sql

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"google.golang.org/protobuf/proto"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/catalog"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the transcripts in testdata")

// newEngine returns an engine with two small tables and a large one, and the directory of their files.
func newEngine(t testing.TB) (*Engine, string) {
	t.Helper()
	e, dir := NewEngine(catalog.New(), config.Default()), t.TempDir()
	for _, table := range []struct {
		name, columns string
		rows          int
		row           func(i int) string
	}{
		{"small", "k STRING, v INT", 20, func(i int) string { return fmt.Sprintf("k%d,%d", i%4, i) }},
		{"shops", "id INT, city STRING", 100, func(i int) string { return fmt.Sprintf("%d,c%d", i, i%10) }},
		{"sales", "id INT, shop INT, price DECIMAL(9,2)", 200_000, func(i int) string { return fmt.Sprintf("%06d,%02d,%d.50", i, i%100, i%7) }},
	} {
		var data strings.Builder
		for i := range table.rows {
			data.WriteString(table.row(i) + "\n")
		}
		path := filepath.Join(dir, table.name+".csv")
		if err := os.WriteFile(path, []byte(data.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		prepare(t, e, fmt.Sprintf("CREATE TABLE %s (%s) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv')", table.name, table.columns, path))
	}
	return e, dir
}

func prepare(t testing.TB, e *Engine, statement string) Outcome {
	t.Helper()
	outcome, err := e.Prepare(t.Context(), auth.Admin, Request{SQL: statement})
	if err != nil {
		t.Fatalf("%.200s: %v", statement, err)
	}
	return outcome
}

// TestTranscripts replays testdata/*.txt. A line that starts with "> " is a statement, and what follows it is the
// answer: an error, a text, or a job's columns. Before the statement, "[key=value ...]" sets job-level keys, or
// with "taskmanagers" the size of the cluster. Lines that start with "#" are comments.
func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			e, dir := newEngine(t)
			var got strings.Builder
			for line := range strings.Lines(string(want)) {
				if strings.HasPrefix(line, "#") {
					got.WriteString(line)
				} else if statement, ok := strings.CutPrefix(line, "> "); ok {
					text := answer(t, e, strings.ReplaceAll(statement, "$DIR", dir))
					got.WriteString(line + strings.TrimSpace(strings.ReplaceAll(text, dir, "$DIR")) + "\n\n")
				}
			}
			if *rewrite {
				if err := os.WriteFile(file, []byte(got.String()), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(want), got.String()); diff != "" {
				t.Errorf("the transcript differs; if that is right, run with -rewrite:\n%s", diff)
			}
		})
	}
}

func answer(t *testing.T, e *Engine, statement string) string {
	request, keys := Request{SQL: statement, Cluster: Cluster{TaskManagers: 1, Cores: 4}}, map[string]string{}
	if rest, ok := strings.CutPrefix(statement, "["); ok {
		var settings string
		settings, request.SQL, _ = strings.Cut(rest, "] ")
		for setting := range strings.FieldsSeq(settings) {
			if _, err := fmt.Sscanf(setting, "taskmanagers=%d", &request.Cluster.TaskManagers); err != nil {
				key, value, _ := strings.Cut(setting, "=")
				keys[key] = value
			}
		}
	}
	var err error
	if request.Config, err = config.Default().WithJob(keys); err != nil {
		t.Fatal(err)
	}
	outcome, err := e.Prepare(t.Context(), auth.Admin, request)
	switch {
	case errors.Is(err, ErrInternal):
		t.Fatalf("%s: %v", statement, err)
	case err != nil:
		return "error: " + err.Error()
	case outcome.Graph == nil:
		return outcome.Rows.Cols[0].Value(0).Text
	}
	var columns []string
	for _, c := range jobgraph.Fields(outcome.Graph.GetColumns()) {
		columns = append(columns, c.Name+" "+c.Type.String())
	}
	return strings.Join(columns, ", ")
}

func TestNestedOperandsGrowLinearly(t *testing.T) {
	e, _ := newEngine(t)
	for _, nest := range []struct{ innermost, level string }{
		{"v > 1", "(%s) BETWEEN FALSE AND TRUE"},
		{"v", "CASE %s WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END"},
		{"SUM(v)", "CASE %s WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END"},
		{"v > 1", "(%s) IN (TRUE, NULL)"},
	} {
		const depth = 100
		expr := nest.innermost
		for range depth {
			expr = fmt.Sprintf(nest.level, expr)
		}
		if size := proto.Size(prepare(t, e, "SELECT "+expr+" FROM small").Graph); size > 2000*depth {
			t.Errorf("%s, %d deep, makes a graph of %d bytes", nest.level, depth, size)
		}
	}
}

func TestJobCarriesItsNameAndKeys(t *testing.T) {
	keys := map[string]string{"parallelism.default": "3"}
	cfg, err := config.Default().WithJob(keys)
	if err != nil {
		t.Fatal(err)
	}
	g := prepare(t, NewEngine(catalog.New(), cfg), "SELECT '"+strings.Repeat("é", maxNameBytes)+"x'").Graph
	if !cmp.Equal(g.GetConfig(), keys) || !strings.HasSuffix(g.GetName(), "é...") || len(g.GetName()) > maxNameBytes+3 {
		t.Errorf("got name %q and keys %v", g.GetName(), g.GetConfig())
	}
}

func TestFailuresThatAreNotTheCallers(t *testing.T) {
	core, logs := observer.New(zap.ErrorLevel)
	broken := NewEngine(nil, config.Default())
	broken.Log = zap.New(core)
	if _, err := broken.Prepare(t.Context(), auth.Admin, Request{SQL: "SELECT 1"}); !errors.Is(err, ErrInternal) {
		t.Errorf("a panic gave %v", err)
	}
	if logged := logs.All(); len(logged) != 1 || !strings.Contains(logged[0].ContextMap()["stack"].(string), "Snapshot") {
		t.Errorf("the log lacks the place of the panic: %v", logged)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := NewEngine(catalog.New(), config.Default()).Prepare(ctx, auth.Admin, Request{SQL: "SELECT 1"}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

func BenchmarkPrepareSmallQuery(b *testing.B) {
	e, _ := newEngine(b)
	e.plans.enabled = false
	b.ReportAllocs()
	for b.Loop() {
		if _, err := e.Prepare(b.Context(), auth.Admin, Request{SQL: "SELECT k, COUNT(*), SUM(v) FROM small WHERE v > 5 GROUP BY k ORDER BY k"}); err != nil {
			b.Fatal(err)
		}
	}
}
