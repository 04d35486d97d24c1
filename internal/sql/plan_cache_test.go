package sql

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/catalog"
)

func engineWith(t *testing.T, tables *catalog.Catalog, keys map[string]string) *Engine {
	t.Helper()
	cfg, err := config.Default().With(keys)
	if err != nil {
		t.Fatal(err)
	}
	return NewEngine(tables, cfg)
}

func writeData(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// cachedGraph repeats a request until its files have settled and its plan comes from the cache.
func cachedGraph(t *testing.T, e *Engine, request Request) *pb.JobGraph {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		hits := e.PlanCacheStats().Hits
		outcome, err := e.Prepare(t.Context(), auth.Admin, request)
		if err != nil {
			t.Fatal(err)
		}
		if e.PlanCacheStats().Hits > hits {
			return outcome.Graph
		}
	}
	t.Fatalf("%s was never cached", request.SQL)
	return nil
}

// TestCachedPlansAreNeverStale changes one thing after a plan is cached, and compares with an engine that caches nothing.
func TestCachedPlansAreNeverStale(t *testing.T) {
	const files, view = "SELECT * FROM 'data'", "SELECT * FROM v"
	type change func(*testing.T, *Engine, *Request)
	write := func(path, text string) change {
		return func(t *testing.T, _ *Engine, _ *Request) { writeData(t, path, text) }
	}
	run := func(statements ...string) change {
		return func(t *testing.T, e *Engine, r *Request) {
			for _, statement := range statements {
				r.Session = prepare(t, e, statement).Session
			}
		}
	}
	for name, c := range map[string]struct {
		request Request
		change  change
	}{
		"file of the same size":  {Request{SQL: files}, write("data/a.csv", "n,s\n1.5,x\n")},
		"file of another schema": {Request{SQL: files}, write("data/a.csv", "n,s,more\n1,x,2\n")},
		"file below a view":      {Request{SQL: view}, write("data/a.csv", "n,s\n1.5,x\n")},
		"file added":             {Request{SQL: files}, write("data/b.csv", "n,s\n1.5,x\n")},
		"file added to a glob":   {Request{SQL: "SELECT * FROM 'data/*.csv'"}, write("data/b.csv", "n,s\n1.5,x\n")},
		"file removed":           {Request{SQL: files}, func(*testing.T, *Engine, *Request) { os.RemoveAll("data") }},
		"working directory":      {Request{SQL: files}, func(t *testing.T, _ *Engine, _ *Request) { t.Chdir("data") }},
		"table":                  {Request{SQL: "SELECT * FROM t"}, run("DROP TABLE t", "CREATE TABLE t (a STRING, b STRING) WITH ('path' = 'data')")},
		"view":                   {Request{SQL: view}, run("CREATE OR REPLACE VIEW v AS SELECT 2")},
		"temporary view":         {Request{SQL: view}, run("CREATE TEMPORARY VIEW v AS SELECT 2")},
		"database":               {Request{SQL: view}, run("USE other")},
		"session key":            {Request{SQL: files}, run("SET 'parallelism.default' = '3'")},
		"request key": {Request{SQL: files, Settings: map[string]string{"parallelism.default": "2"}},
			func(_ *testing.T, _ *Engine, r *Request) { r.Settings["parallelism.default"] = "3" }},
		"configuration": {Request{SQL: files}, func(t *testing.T, e *Engine, r *Request) {
			r.Config = engineWith(t, e.catalog, map[string]string{"parallelism.default": "3"}).config
		}},
		"parameter": {Request{SQL: "SELECT ?", Params: []Param{{Text: "1"}}},
			func(_ *testing.T, _ *Engine, r *Request) { r.Params[0].Text = "2" }},
		"parameter type": {Request{SQL: "SELECT ?", Params: []Param{{Text: "1"}}},
			func(_ *testing.T, _ *Engine, r *Request) { r.Params[0].Type = "STRING" }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeData(t, "data/a.csv", "n,s\n100,x\n")
			e := engineWith(t, catalog.New(), nil)
			run("CREATE TABLE t WITH ('path' = 'data')", "CREATE VIEW v AS SELECT n FROM t", "CREATE DATABASE other")(t, e, &Request{})
			old := cachedGraph(t, e, c.request)
			c.change(t, e, &c.request)
			got, gotErr := e.Prepare(t.Context(), auth.Admin, c.request)
			want, wantErr := engineWith(t, e.catalog, nil).Prepare(t.Context(), auth.Admin, c.request)
			if proto.Equal(old, want.Graph) {
				t.Fatal("the change leaves the plan as it was")
			}
			if !proto.Equal(got.Graph, want.Graph) || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
				t.Errorf("got %v, %v\nwant %v, %v", got.Graph, gotErr, want.Graph, wantErr)
			}
		})
	}
}

func TestAnotherClusterGetsAnotherPlan(t *testing.T) {
	e, request := engineWith(t, catalog.New(), nil), Request{SQL: "SELECT 1", Cluster: Cluster{TaskManagers: 1, Cores: 2}}
	old := cachedGraph(t, e, request)
	if request.Cluster.Cores = 8; cachedGraph(t, e, request) == old {
		t.Error("the plan for two cores was used for eight")
	}
}

func TestCachedPlansLeaveTheClockAndChanceToTheJob(t *testing.T) {
	e := engineWith(t, catalog.New(), nil)
	for _, call := range []string{"NOW()", "CURRENT_DATE", "LOCALTIME", "UNIX_TIMESTAMP()", "RAND()", "RAND_INTEGER(9)", "UUID()"} {
		text := prototext.Format(cachedGraph(t, e, Request{SQL: "SELECT CAST(" + call + " AS STRING) AS s"}))
		if !regexp.MustCompile(`"(NOW|CURRENT_\w+|LOCALTIME|UNIX_TIMESTAMP|RAND\w*|UUID)"`).MatchString(text) {
			t.Errorf("%s was evaluated by the planner:\n%s", call, text)
		}
	}
}

func TestRareStatementsPushNothingOut(t *testing.T) {
	e := engineWith(t, catalog.New(), map[string]string{config.PlanCacheEntries.Name(): "1"})
	kept := cachedGraph(t, e, Request{SQL: "SELECT 'kept'"})
	for i := range 2 * sightings {
		prepare(t, e, fmt.Sprint("SELECT ", i/2))
	}
	if prepare(t, e, "SELECT 'kept'").Graph != kept {
		t.Error("the plan was pushed out")
	}
}

func TestPlanCacheIsBounded(t *testing.T) {
	for _, c := range []struct {
		key, value  string
		least, most int
	}{
		{config.PlanCacheEntries.Name(), "3", 3, 3},
		{config.PlanCacheEntries.Name(), "0", 0, 0},
		{config.PlanCacheSize.Name(), "8kb", 1, 8},
	} {
		e := engineWith(t, catalog.New(), map[string]string{c.key: c.value})
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() {
				for i := range 150 {
					if _, err := e.Prepare(t.Context(), auth.Admin, Request{SQL: fmt.Sprint("SELECT ", i/3)}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		callers.Wait()
		if stats := e.PlanCacheStats(); stats.Entries < c.least || stats.Entries > c.most {
			t.Errorf("%s=%s: %+v", c.key, c.value, stats)
		}
	}
}

func TestOnlyQueriesAreCached(t *testing.T) {
	e := engineWith(t, catalog.New(), nil)
	for range 5 {
		if !prepare(t, e, "EXPLAIN ANALYZE SELECT 1").HasSummary() || prepare(t, e, "SHOW TABLES").Rows == nil {
			t.Fatal("a statement lost its result")
		}
	}
}
