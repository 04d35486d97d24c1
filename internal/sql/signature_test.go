package sql

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/sql/catalog"
)

func TestSignature(t *testing.T) {
	e := NewEngine(catalog.New(), config.Default())
	with := " WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '" + t.TempDir() + "')"
	if _, err := e.Prepare(t.Context(), auth.Admin, Request{SQL: "CREATE TABLE t (n INT, s STRING, d DATE, x DOUBLE)" + with}); err != nil {
		t.Fatal(err)
	}
	before := e.catalog.Snapshot()
	for text, want := range map[string]string{
		"SELECT ?, CAST(? AS DATE)":                                   "[STRING DATE] -> [STRING DATE]",
		"SELECT n + ? FROM t WHERE s LIKE ? AND d BETWEEN ? AND ?":    "[INT STRING DATE DATE] -> [INT]",
		"SELECT s FROM t WHERE n IN (?, ?) AND ? LIMIT ? OFFSET ?":    "[INT INT BOOLEAN BIGINT BIGINT] -> [STRING]",
		"SELECT s FROM t WHERE n IN (SELECT n FROM t WHERE x > ?)":    "[DOUBLE] -> [STRING]",
		"SELECT DATE_TRUNC(?, d), LAG(n, ?) OVER (ORDER BY d) FROM t": "[STRING BIGINT] -> [DATE INT]",
		"INSERT INTO t (d, n) VALUES (?, ?)":                          "[DATE INT] -> []",
		"CREATE TABLE u" + with + " AS SELECT n FROM t WHERE d = ?":   "[DATE] -> []",
		"EXPLAIN INSERT INTO t SELECT ?, s, d, ? FROM t":              "[INT DOUBLE] -> [STRING]",
		"DESCRIBE SELECT n FROM t WHERE n = ?":                        "[INT] -> [STRING STRING BOOLEAN STRING STRING STRING]",
		"SHOW TABLES":                                                 "[] -> [STRING]",
		"SET":                                                         "[] -> [STRING STRING]",
		"DROP TABLE t":                                                "[] -> []",
		"SELECT missing FROM t WHERE d > ? LIMIT ?":                   `no column "missing"`,
	} {
		signature, err := e.Signature(t.Context(), auth.Admin, Request{SQL: text})
		got := fmt.Sprint(signature.Params, " -> ", types.OfFields(signature.Columns))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || err == nil && signature.Update != (len(signature.Columns) == 0) {
			t.Errorf("%s: got %s (update: %t), want %s", text, got, signature.Update, want)
		}
	}
	if e.catalog.Snapshot() != before {
		t.Error("the catalog changed")
	}
}
