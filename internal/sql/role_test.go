package sql

import (
	"errors"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/catalog"
)

func TestQueryRole(t *testing.T) {
	cfg, err := config.Default().With(map[string]string{"execution.checkpointing.dir": "/checkpoints"})
	if err != nil {
		t.Fatal(err)
	}
	tables := catalog.New()
	engine, with := NewEngine(tables, cfg), " WITH ('path' = '"+t.TempDir()+"', 'format' = 'csv')"
	// A statement's third run would enter the plan cache.
	for _, text := range []string{
		"CREATE TABLE t (a INT)" + with, "CREATE VIEW v AS SELECT 1 AS a", "CREATE DATABASE d",
		"INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (1)",
	} {
		if _, err := engine.Prepare(t.Context(), auth.Admin, Request{SQL: text}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := engine.Prepare(t.Context(), auth.Caller{}, Request{SQL: "SELECT 1"}); !errors.Is(err, auth.ErrForbidden) {
		t.Errorf("a caller without a role: %v", err)
	}
	ctx, reader, revision := t.Context(), auth.Caller{Name: "reader", Role: auth.RoleQuery}, tables.Snapshot().Revision
	for text, action := range map[string]string{
		"CREATE TABLE u (a INT)" + with:                         "CREATE TABLE",
		"CREATE TABLE IF NOT EXISTS t (a INT)" + with:           "CREATE TABLE",
		"CREATE TABLE u" + with + " AS SELECT 1 AS a":           "CREATE TABLE AS",
		"CREATE TEMPORARY TABLE u" + with + " AS SELECT 1 AS a": "CREATE TABLE AS",
		"CREATE OR REPLACE VIEW v AS SELECT 2 AS a":             "CREATE VIEW",
		"CREATE DATABASE e":                                     "CREATE DATABASE",
		"CREATE FUNCTION f AS 'f' USING JAR 'f.jar'":            "CREATE FUNCTION",
		"DROP TABLE t":                  "DROP TABLE",
		"DROP VIEW IF EXISTS v":         "DROP VIEW",
		"DROP FUNCTION f":               "DROP FUNCTION",
		"DROP DATABASE d":               "DROP DATABASE",
		"INSERT INTO t VALUES (1)":      "INSERT",
		"INSERT OVERWRITE t VALUES (1)": "INSERT",
		"SET 'execution.checkpointing.dir' = '/checkpoints/own'": "setting execution.checkpointing.dir",
	} {
		if _, err := engine.Prepare(ctx, reader, Request{SQL: text}); !errors.Is(err, auth.ErrForbidden) || !strings.HasPrefix(err.Error(), action+" needs") {
			t.Errorf("%s: %v", text, err)
		}
	}
	if outcome, err := engine.Prepare(ctx, reader, Request{SQL: "EXPLAIN ANALYZE INSERT INTO t VALUES (1)"}); err == nil || outcome.Graph != nil {
		t.Error("EXPLAIN ANALYZE planned a write")
	}
	elsewhere := map[string]string{"execution.checkpointing.dir": "/elsewhere"}
	moved, _ := cfg.WithJob(elsewhere)
	for _, request := range []Request{{Settings: elsewhere}, {Session: &SessionState{Config: elsewhere}}, {Config: moved}} {
		request.SQL = "SELECT 1"
		if _, err := engine.Prepare(ctx, reader, request); !errors.Is(err, auth.ErrForbidden) {
			t.Errorf("%+v: %v", request, err)
		}
	}
	session := &SessionState{}
	for _, text := range []string{
		"SELECT * FROM t", "EXPLAIN ANALYZE SELECT * FROM v", "EXPLAIN INSERT INTO t VALUES (1)", "SHOW CREATE TABLE t", "DESCRIBE t",
		"SET 'parallelism.default' = '2'", "SET 'execution.checkpointing.dir' = '/checkpoints'", "RESET",
		"CREATE TEMPORARY TABLE t (b INT)" + with, "DROP TABLE t", "CREATE TEMPORARY VIEW w AS SELECT 1 AS a", "DROP TEMPORARY VIEW w", "USE d",
	} {
		outcome, err := engine.Prepare(ctx, reader, Request{SQL: text, Session: session})
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if outcome.Session != nil {
			session = outcome.Session
		}
	}
	if tables.Snapshot().Revision != revision {
		t.Error("the catalog changed")
	}
}
