package sql

import (
	"fmt"
	"testing"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// shelf holds, by the name of a bundle, the result type of its one function.
type shelf map[string]string

func (s shelf) Find(name string, _ *config.Config) (bundle.Reference, error) {
	if s[name] == "" {
		return bundle.Reference{}, fmt.Errorf("no bundle %q", name)
	}
	text := fmt.Appendf(nil, `{"version":1,"functions":[{"name":"twice","kind":"scalar","parameters":[{"type":"INT"}],"result":%q}]}`, s[name])
	manifest, err := bundle.ParseManifest(text)
	return bundle.Reference{Name: name, Hash: bundle.HashOf(text), Manifest: manifest}, err
}

func runWith(t *testing.T, e *Engine, request *Request, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		outcome, err := e.Prepare(t.Context(), auth.Admin, Request{SQL: statement, Session: request.Session, Bundles: request.Bundles})
		if err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
		if outcome.Session != nil {
			request.Session = outcome.Session
		}
	}
}

func TestStatementsAboutFunctionsAreRefusedWithTheCause(t *testing.T) {
	const from = " AS 'twice' USING JAR 'a'"
	e, request := engineWith(t, catalog.New(), nil), Request{Bundles: shelf{"a": "INT"}}
	runWith(t, e, &request, "CREATE FUNCTION Twice"+from, "CREATE FUNCTION IF NOT EXISTS twice"+from, "DROP FUNCTION IF EXISTS none.f",
		"CREATE TEMPORARY SYSTEM FUNCTION brief"+from, "CREATE DATABASE d", "CREATE FUNCTION d.f"+from)
	for statement, message := range map[string]string{
		"CREATE FUNCTION TWICE" + from:               `function "twice" already exists`,
		"CREATE FUNCTION upper" + from:               "UPPER is a built-in function",
		"CREATE FUNCTION count_if" + from:            "COUNT_IF is a built-in function",
		"CREATE SYSTEM FUNCTION d.g" + from:          "belongs to no database",
		"CREATE FUNCTION f AS 'twice' USING JAR 'b'": `line 1, column 40: no bundle "b"`,
		"CREATE FUNCTION f AS 'twise' USING JAR 'a'": `line 1, column 22: bundle "a" has no function "twise"; did you mean "twice"?`,
		"CREATE VIEW v AS SELECT brief(1)":           "only a TEMPORARY view can call it",
		"DROP FUNCTION twise":                        `did you mean "twice"?`,
		"DROP FUNCTION brief":                        "use DROP SYSTEM FUNCTION",
		"DROP TEMPORARY FUNCTION twice":              "is not temporary",
		"DROP DATABASE d":                            "is not empty",
		"SELECT twise(1)":                            `did you mean "twice"?`,
		"SELECT f(1)":                                "no function F",
		"SELECT twice('1', 2)":                       "TWICE takes (INT), not (",
		"SELECT twice(DISTINCT 1)":                   "TWICE is a scalar function",
		"SELECT * FROM TABLE(twice(1))":              "not a table function",
	} {
		request.SQL = statement
		wantRefusal(t, e, request, message)
	}
}

func TestCachedPlansFollowBundlesAndFunctions(t *testing.T) {
	bundles := shelf{"a": "INT", "b": "DOUBLE"}
	e, request := engineWith(t, catalog.New(), nil), Request{SQL: "SELECT f(1)", Bundles: bundles}
	want := func(result string) {
		t.Helper()
		g := cachedGraph(t, e, request)
		if got := jobgraph.Type(g.GetColumns()[0].GetType()).String(); got != result || len(g.GetFunctions()) != 1 {
			t.Errorf("got %s and %v, want %s", got, g.GetFunctions(), result)
		}
	}
	runWith(t, e, &request, "CREATE FUNCTION f AS 'twice' USING JAR 'a'")
	want("INT")
	bundles["a"] = "BIGINT"
	want("BIGINT")
	runWith(t, e, &request, "CREATE TEMPORARY SYSTEM FUNCTION f AS 'twice' USING JAR 'b'")
	want("DOUBLE")
	runWith(t, e, &request, "DROP TEMPORARY SYSTEM FUNCTION f")
	want("BIGINT")
	delete(bundles, "a")
	wantRefusal(t, e, request, `line 1, column 8: function f: no bundle "a"`)
}
