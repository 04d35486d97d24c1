package sql

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/catalog"
)

// inSession runs statements that must succeed, and returns the last outcome with the session that they leave.
// The session passes through its JSON form each time, as it does over REST.
func inSession(t *testing.T, e *Engine, session *SessionState, statements ...string) (outcome Outcome) {
	t.Helper()
	for _, statement := range statements {
		var err error
		if outcome, err = e.Prepare(t.Context(), auth.Admin, Request{SQL: statement, Session: session}); err != nil {
			t.Fatalf("%.200s: %v", statement, err)
		}
		if outcome.Session != nil {
			text, err := json.Marshal(outcome.Session)
			if session = new(SessionState); err != nil || json.Unmarshal(text, session) != nil {
				t.Fatalf("%s: %v", text, err)
			}
		}
	}
	outcome.Session = session
	return outcome
}

// column joins the values of one of an outcome's columns of text.
func column(outcome Outcome, index int) string {
	values := make([]string, outcome.Rows.Len)
	for i := range values {
		values[i] = outcome.Rows.Cols[index].Value(i).Text
	}
	return strings.Join(values, " ")
}

func wantRefusal(t *testing.T, e *Engine, request Request, message string) {
	t.Helper()
	if _, err := e.Prepare(t.Context(), auth.Admin, request); err == nil || errors.Is(err, ErrInternal) || !strings.Contains(err.Error(), message) {
		t.Errorf("%.200s: got %.500v, want %q", request.SQL, err, message)
	}
}

func TestSessionsShareOnlyTheCatalog(t *testing.T) {
	e := NewEngine(catalog.New(), config.Default())
	first := inSession(t, e, nil, "CREATE DATABASE d", "USE d", "CREATE VIEW shared AS SELECT 1", "CREATE TEMPORARY VIEW mine AS SELECT 1").Session
	second := inSession(t, e, first, "DROP VIEW mine", "CREATE TEMPORARY TABLE other WITH ('path' = '/t')").Session
	for want, session := range map[string]*SessionState{"shared": nil, "mine shared": first, "other shared": second} {
		if got := column(inSession(t, e, session, "SHOW TABLES FROM d"), 0); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	inSession(t, e, nil, "DROP DATABASE d CASCADE")
	wantRefusal(t, e, Request{SQL: "SELECT * FROM shared", Session: first}, `the current database "d" no longer exists`)
	inSession(t, e, first, "SELECT 1", "USE default_database", "SHOW TABLES")
}

func TestTheNarrowestSettingWins(t *testing.T) {
	e := NewEngine(catalog.New(), config.Default())
	session := inSession(t, e, nil, "SET 'parallelism.default' = '2'", "SET execution.batch-size = 7", "SET 'client.result.delivery' = 'poll'").Session
	outcome, err := e.Prepare(t.Context(), auth.Admin, Request{SQL: "SELECT 1", Session: session, Settings: map[string]string{"parallelism.default": "3"}})
	if keys := outcome.Graph.GetConfig(); err != nil || len(keys) != 2 || keys["parallelism.default"] != "3" || keys["execution.batch-size"] != "7" {
		t.Errorf("got %v, %v", keys, err)
	}
	listed, shown := inSession(t, e, session, "SET").Rows, map[string]string{}
	for row := range listed.Len {
		shown[listed.Cols[0].Value(row).Text] = listed.Cols[1].Value(row).Text
	}
	if shown["client.result.delivery"] != "poll" || shown["execution.batch-size"] != "7" {
		t.Errorf("SET lists %v", shown)
	}
	for statement, left := range map[string]int{"RESET 'parallelism.default'": 2, "RESET": 0} {
		if keys := inSession(t, e, session, statement).Session.Config; len(keys) != left || len(session.Config) != 3 {
			t.Errorf("%s left %v, and the earlier session has %v", statement, keys, session.Config)
		}
	}
}

func TestAlteredSessionIsRefused(t *testing.T) {
	e := NewEngine(catalog.New(), config.Default())
	temporary := func(relation string) string {
		return `{"temporary": {"databases": {"default_database": {"relations": {"t": ` + relation + `}}}}}`
	}
	for text, message := range map[string]string{
		`{"config": {"rest.port": "1"}}`:                    "cluster-level",
		`{"database": "nowhere"}`:                           "no longer exists",
		`{"temporary": {"databases": {"d": null}}}`:         "bad session",
		temporary(`null`):                                   "bad session",
		temporary(`{}`):                                     "bad session",
		temporary(`{"table": {}}`):                          "path",
		temporary(`{"view": {"query": "DROP TABLE x"}}`):    "not a query",
		temporary(`{"view": {"query": "SELECT * FROM t"}}`): "refers to itself",
		temporary(`{"view": {"query": "SELECT 1 a", "columns": ["a", "b"], "renamed": ["a"]}}`): "create it again",
	} {
		var session SessionState
		if err := json.Unmarshal([]byte(text), &session); err != nil {
			t.Fatal(err)
		}
		wantRefusal(t, e, Request{SQL: "SELECT * FROM t", Session: &session}, message)
	}
}
