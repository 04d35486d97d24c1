package sql

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector/table"
	"github.com/flottdb/flott/internal/sql/catalog"
)

// shipped returns the graph of a query over one system table, and the rows and bytes that its splits carry.
func shipped(t *testing.T, e *Engine, request Request) (g *pb.JobGraph, rows int64, bytes int) {
	t.Helper()
	outcome, err := e.Prepare(t.Context(), auth.Admin, request)
	if err != nil {
		t.Fatal(err)
	}
	scan := outcome.Graph.Vertices[0].GetScan()
	resolved, err := table.ResolveWith(t.Context(), outcome.Files, outcome.System, scan.GetTable())
	if err != nil {
		t.Fatal(err)
	}
	splits, err := resolved.Splits(t.Context(), scan, 1, expr.Env{Config: outcome.Config})
	if err != nil {
		t.Fatal(err)
	}
	for _, split := range splits {
		rows, bytes = rows+split.End, bytes+len(split.Rows)
	}
	return outcome.Graph, rows, bytes
}

// execute runs statements in a request's session, which it updates.
func execute(t *testing.T, e *Engine, request *Request, statements ...string) {
	t.Helper()
	for _, text := range statements {
		outcome, err := e.Prepare(t.Context(), auth.Admin, Request{SQL: text, Session: request.Session})
		if err != nil {
			t.Fatal(err)
		}
		request.Session = cmp.Or(outcome.Session, request.Session)
	}
}

// withTables returns an engine whose tables t0, t1... have ten columns each.
func withTables(t *testing.T, count int) *Engine {
	e := engineWith(t, catalog.New(), nil)
	execute(t, e, &Request{}, "CREATE TABLE t0 (a INT, b INT, c INT, d INT, e INT, f STRING, g STRING, h STRING, i DATE, j DATE) WITH ('path' = 't.csv')")
	err := e.catalog.Update(func(s *catalog.Snapshot) (*catalog.Snapshot, error) {
		for i := range count {
			s = s.WithRelation(catalog.DefaultDatabase, fmt.Sprint("t", i), s.Relations(catalog.DefaultDatabase).Get("t0"))
		}
		return s, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestInformationSchemaShipsWhatTheFilterMayWant(t *testing.T) {
	e := withTables(t, 2000)
	for filter, want := range map[string]int64{
		"TRUE": 20000, "table_name = 't7'": 10, "table_name IN ('t1', 't2', 't2', 'T3', NULL)": 20, "table_name = 't1' OR table_name = 't2' AND column_name = 'a'": 20,
		"table_name LIKE 't199_'": 100, "UPPER(table_name) = 'T5'": 10, "table_schema <> 'default_database'": 0, "table_name = 't1' OR column_name = 'a'": 20000,
	} {
		g, rows, bytes := shipped(t, e, Request{SQL: "SELECT * FROM information_schema.columns WHERE " + filter})
		if rows != want || proto.Size(g) > 2000 || bytes > 300+20*int(rows) {
			t.Errorf("%s: %d rows in %d bytes, and a graph of %d", filter, rows, bytes, proto.Size(g))
		}
	}
}

func TestStatementsAllocateAlikeInAnyCatalog(t *testing.T) {
	allocations := func(tables int) float64 {
		e := withTables(t, tables)
		return testing.AllocsPerRun(4, func() {
			execute(t, e, &Request{}, "DROP VIEW IF EXISTS v", "CREATE VIEW v AS SELECT a FROM T7", "DROP VIEW v")
			shipped(t, e, Request{SQL: "SELECT * FROM information_schema.columns WHERE table_name = ?", Params: []Param{{Text: "t7", Type: "STRING"}}})
		})
	}
	if small, large := allocations(500), allocations(10000); large > 1.5*small {
		t.Errorf("%v allocations became %v", small, large)
	}
}

func TestKeptPlanReadsItsOwnStatementsCatalog(t *testing.T) {
	e, request := withTables(t, 2), Request{SQL: "SELECT * FROM information_schema.`tables`"}
	for i, change := range []string{"CREATE VIEW v AS SELECT 1", "CREATE TEMPORARY VIEW w AS SELECT 1", "CREATE TEMPORARY VIEW x AS SELECT 1"} {
		execute(t, e, &request, change)
		kept := cachedGraph(t, e, request)
		if g, rows, _ := shipped(t, e, request); g != kept || rows != int64(3+i) {
			t.Errorf("after %s: %d rows", change, rows)
		}
	}
}

func TestSystemTableOfAnUntrustedGraph(t *testing.T) {
	e := withTables(t, 1)
	g, _, _ := shipped(t, e, Request{SQL: "SELECT * FROM information_schema.columns"})
	source, err := e.SystemTables(t.Context(), auth.Admin, g, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"tables": "other columns", "none": "no table"} {
		spec := proto.CloneOf(g.Vertices[0].GetScan().GetTable())
		spec.Name = name
		if _, err := table.ResolveWith(t.Context(), nil, source, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSavedGraphTakesItsTemporaryObjectsOnlyToTheJobManager(t *testing.T) {
	e, request := withTables(t, 1), Request{SQL: "SELECT * FROM information_schema.`tables`"}
	execute(t, e, &request, "CREATE TEMPORARY VIEW mine AS SELECT 1")
	outcome, err := e.Prepare(t.Context(), auth.Admin, request)
	if err != nil {
		t.Fatal(err)
	}
	g, err := outcome.SavedGraph()
	if err != nil {
		t.Fatal(err)
	}
	spec := g.Vertices[0].GetScan().GetTable()
	source, err := e.SystemTables(t.Context(), auth.Admin, g, nil)
	if err != nil || !proto.Equal(g, outcome.Graph) || strings.Contains(g.String(), "mine") {
		t.Fatalf("got %v, %v", g, err)
	}
	if rows, err := source.Table(spec); err != nil || rows.Estimate() != 2 {
		t.Errorf("got %v, %v", rows, err)
	}
	spec.Options[sessionOption] = `{"databases": {"d": null}}`
	if _, err := e.SystemTables(t.Context(), auth.Admin, g, nil); err == nil {
		t.Error("took a database without content")
	}
}
