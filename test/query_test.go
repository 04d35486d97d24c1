package test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/launch/sample"
	"github.com/flottdb/flott/test/harness"
)

type categoryTotal struct {
	category     string
	sales, cents int64
}

func (c categoryTotal) revenue() string { return fmt.Sprintf("%d.%02d", c.cents/100, c.cents%100) }

// sampleAnswer works out sample.Query without the engine.
func sampleAnswer() []categoryTotal {
	totals, products := map[string]categoryTotal{}, sample.Products()
	for _, sale := range sample.Sales() {
		if int64(sale.SoldOn) >= lexical.Days(2024, 7, 1) {
			p := products[sale.ProductID]
			totals[p.Category] = categoryTotal{p.Category, totals[p.Category].sales + 1, totals[p.Category].cents + p.PriceCents*int64(sale.Quantity)}
		}
	}
	return slices.SortedFunc(maps.Values(totals), func(a, b categoryTotal) int { return cmp.Compare(b.cents, a.cents) })
}

func sampleCSV() string {
	text := "category,sales,revenue\n"
	for _, row := range sampleAnswer() {
		text += fmt.Sprintf("%s,%d,%s\n", row.category, row.sales, row.revenue())
	}
	return text
}

func TestJoinGroupAndSortOnTwoTaskManagers(t *testing.T) {
	c := harness.Start(t, 2)
	for _, settings := range [][]string{nil, {spread}, {"parallelism.default=3", "execution.batch-size=7"}} {
		if got := c.Call(http.MethodPost, "/v1/query", harness.QueryBody(sample.Query, settings...), "Accept", "text/csv"); got.Body != sampleCSV() {
			t.Errorf("with %v got\n%s\nwant\n%s", settings, got.Body, sampleCSV())
		}
	}

	got := harness.Run(t, "client", "sql", "-m", c.Address, "-D", spread, "--format", "json", "-e", sample.Query)
	var result struct {
		JobID string
		Stats struct {
			TaskManagers int
			Sorters      []string
		}
	}
	if err := json.Unmarshal([]byte(got.Stdout), &result); err != nil || result.Stats.TaskManagers != 2 || len(result.Stats.Sorters) == 0 {
		t.Fatalf("%v: %+v", err, got)
	}
	if got := harness.Run(t, "client", "profile", "-m", c.Address, result.JobID); !strings.Contains(got.Stdout, result.Stats.Sorters[0]) {
		t.Errorf("profile: %+v", got)
	}

	answer := c.Call(http.MethodPost, "/v1/query", harness.QueryBody("SELECT * FROM sales", spread), "Accept", "application/vnd.apache.arrow.stream")
	reader, err := ipc.NewReader(strings.NewReader(answer.Body))
	if err != nil {
		t.Fatal(err)
	}
	rows := 0
	for reader.Next() {
		rows += int(reader.RecordBatch().NumRows())
	}
	if rows != len(sample.Sales()) || reader.Err() != nil {
		t.Errorf("the Arrow stream has %d rows: %v", rows, reader.Err())
	}
}

func TestBadInputFailsItsJobAlone(t *testing.T) {
	c := harness.Start(t, 2)
	parquet, err := os.ReadFile(filepath.Join(c.Dir, "sales.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	write := func(name string, content []byte) string {
		path := filepath.Join(c.Dir, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	cut := write("cut.parquet", parquet[:len(parquet)/2])
	clear(parquet[4 : len(parquet)/2])
	zeroed := write("zeroed.parquet", parquet)
	c.Rows("CREATE TABLE bad (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '" + write("bad.csv", []byte("1\n2\nx\n")) + "')")

	for sql, want := range map[string]string{
		"SELECT 1 +\nFROM sales":                       "line 2, column 1",
		"SELECT quantty FROM sales":                    `did you mean "quantity"`,
		"SELECT * FROM sale":                           `did you mean "sales"`,
		"SELECT * FROM '" + c.Dir + "/absent.parquet'": "absent.parquet",
		"SELECT * FROM '" + cut + "'":                  "cut.parquet",
		"SELECT SUM(quantity) FROM '" + zeroed + "'":   "zeroed.parquet",
		"SELECT SUM(n) FROM bad":                       "bad.csv, line 3",
		"SELECT SUM(1 / (id - 77777)) FROM sales":      "division by zero",
	} {
		if got := c.Query(sql, spread); got.Status != http.StatusBadRequest || !strings.Contains(got.Errors(), want) {
			t.Errorf("%s: got %+v, want 400 with %q", sql, got, want)
		}
		c.AwaitIdle()
	}
	if got := c.Rows("SELECT COUNT(*) FROM sales", spread); got != "[[100000]]" {
		t.Errorf("afterwards got %s", got)
	}
}

func TestLateFailureNeverLooksComplete(t *testing.T) {
	c := harness.Start(t, 1)
	body := harness.QueryBody("SELECT a.id, 1 / (a.id - 99999), p.name, a.region FROM sales a, products p", "parallelism.default=1")
	var result struct {
		Rows   []json.RawMessage
		Errors []string
		Stats  any
	}
	got := c.Call(http.MethodPost, "/v1/query", body)
	if err := json.Unmarshal([]byte(got.Body), &result); err != nil || len(result.Rows) == 0 || len(result.Errors) != 1 || result.Stats != nil {
		t.Errorf("JSON: %v, %d rows, errors %v, stats %v", err, len(result.Rows), result.Errors, result.Stats)
	}
	for _, accept := range []string{"text/csv", "application/x-ndjson", "application/vnd.apache.arrow.stream"} {
		if got := c.Call(http.MethodPost, "/v1/query", body, "Accept", accept); got.Status != http.StatusOK || got.Err == nil {
			t.Errorf("%s: status %d and error %v after %d bytes", accept, got.Status, got.Err, len(got.Body))
		}
	}
}
