package test

import (
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flottdb/flott/internal/launch/sample"
	_ "github.com/flottdb/flott/pkg/sqldriver"
	"github.com/flottdb/flott/test/harness"
)

// spelled gives the values of every interface one form: no quotes, no trailing zeros, and nothing for NULL.
func spelled[T any](rows [][]T) (lines []string) {
	for _, row := range rows {
		var cells []string
		for _, value := range row {
			cell := strings.TrimSuffix(strings.Replace(fmt.Sprint(value), "<nil>", "", 1), " 00:00:00 +0000 UTC")
			if strings.Contains(cell, ".") {
				cell = strings.TrimSuffix(strings.TrimRight(cell, "0"), ".")
			}
			cells = append(cells, strings.ToLower(cell))
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

func shellRows(t *testing.T, c *harness.Cluster, query string) [][]string {
	outcome := harness.Run(t, "client", "sql", "-m", c.Address, "--format", "csv", "-e", query)
	rows, err := csv.NewReader(strings.NewReader(outcome.Stdout)).ReadAll()
	if err != nil || len(rows) == 0 {
		t.Fatal(err, outcome)
	}
	return rows[1:]
}

func driverRows(t *testing.T, db *sql.DB, query string) (all [][]any) {
	rows, err := db.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		row, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		err, all = rows.Scan(targets...), append(all, row)
	}
	if err != nil || rows.Err() != nil {
		t.Fatal(err, rows.Err())
	}
	return all
}

func gatewayRows(t *testing.T, c *harness.Cluster, query string) (all [][]any) {
	type reply struct {
		SessionHandle, OperationHandle, NextResultURI string
		Results                                       struct{ Data []struct{ Fields []any } }
	}
	call := func(method, path, body string) (r reply) {
		answer := c.Call(method, path, body)
		if err := json.Unmarshal([]byte(answer.Body), &r); err != nil || answer.Status != http.StatusOK {
			t.Fatal(err, answer)
		}
		return r
	}
	session := "/v2/sessions/" + call(http.MethodPost, "/v2/sessions", "").SessionHandle
	operation := call(http.MethodPost, session+"/statements", fmt.Sprintf(`{"statement": %q}`, query)).OperationHandle
	for uri := session + "/operations/" + operation + "/result/0?rowFormat=PLAIN_TEXT"; uri != ""; {
		page := call(http.MethodGet, uri, "{}")
		for _, row := range page.Results.Data {
			all = append(all, row.Fields)
		}
		uri = page.NextResultURI
	}
	return all
}

func TestEveryInterfaceGivesTheSameRows(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, 2)
	db, err := sql.Open("flott", "flott://"+c.Address)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for query, count := range map[string]int{
		sample.Query: 5,
		"SELECT * FROM sales WHERE id % 3 = 0 ORDER BY id":                                                                   33_334,
		"SELECT id, name FROM products WHERE price < 0":                                                                      0,
		`SELECT 9007199254740993, 12345678901234567890.125, -0.25e0, FALSE, CAST(NULL AS INT), 'é, "日本"', DATE '1969-12-31'`: 1,
		"SHOW TABLES": 2,
	} {
		want := spelled(shellRows(t, c, query))
		if len(want) != count {
			t.Errorf("%s has %d rows, want %d", query, len(want), count)
		}
		for name, got := range map[string][][]any{"database/sql": driverRows(t, db, query), "Flight SQL": c.FlightRows(query), "the gateway": gatewayRows(t, c, query)} {
			if diff := cmp.Diff(want, spelled(got)); diff != "" {
				t.Errorf("%s: -the shell +%s:\n%.1000s", query, name, diff)
			}
		}
	}
}
