package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

const spillRows = 300_000

// startSmall returns a cluster with little memory, and a table t in which i counts from 1 and s is i as 60 digits.
func startSmall(t *testing.T, taskManagers int) *harness.Cluster {
	t.Helper()
	c := harness.Start(t, taskManagers, "taskmanager.memory.managed.size=24mb")
	c.Rows(fmt.Sprintf(`CREATE TABLE g (i BIGINT) WITH ('connector' = 'datagen', 'fields.i.kind' = 'sequence',
		'fields.i.start' = '1', 'fields.i.end' = '%d')`, spillRows))
	c.Rows(fmt.Sprintf(`CREATE TABLE t WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv') AS
		SELECT i, LPAD(CAST(i AS STRING), 60, '0') AS s FROM g`, filepath.Join(c.Dir, "t")))
	return c
}

func TestManySpillingQueriesAtOnce(t *testing.T) {
	const n = spillRows
	queries := map[string][]int{
		"SELECT COUNT(*), MAX(c) FROM (SELECT s, COUNT(*) AS c FROM t GROUP BY s)":                                                {n, 1},
		"SELECT COUNT(*), COUNT(b.s) FROM t a FULL JOIN t b ON a.s = b.s AND a.i > 10":                                            {n + 10, n},
		"SELECT i, CHAR_LENGTH(s) FROM t ORDER BY s DESC LIMIT 1 OFFSET 200000":                                                   {n - 200_000, 60},
		"SELECT COUNT(*), MAX(CHAR_LENGTH(l)) FROM (SELECT LISTAGG(s) AS l FROM t GROUP BY i % 100)":                              {100, n/100*61 - 1},
		`SELECT SUM(CARDINALITY(a)), SUM(a[1] - a[30000]) FROM (SELECT ARRAY_AGG(i ORDER BY i DESC) AS a FROM t GROUP BY i % 10)`: {n, 10 * (n - 10)},
		`SELECT CAST(MAX(2 * m) AS BIGINT), COUNT(*) FROM (SELECT MEDIAN(i) OVER () AS m FROM t)`:                                 {n + 1, n},
		// One group has nearly all the rows.
		`SELECT CAST(MAX(m) AS BIGINT), COUNT(*) FROM (SELECT PERCENTILE(i + j, 1) AS m FROM t,
			(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) AS v(j) GROUP BY LEAST(i, 1000))`: {n + 9, 1000},
		`SELECT CAST(SUM(2 * r - i) AS BIGINT), CAST(MAX(i - m) AS BIGINT) FROM (SELECT i, MEDIAN(i) OVER (ORDER BY i) AS r,
			MEDIAN(i) OVER (ORDER BY i ROWS 5000 PRECEDING) AS m FROM t)`: {n, 2500},
		// One key has all the rows of one side, and all the keys of the next join are NULL.
		`SELECT COUNT(*), COUNT(DISTINCT b.s) FROM (SELECT i - 1 AS k, s FROM t) a
			JOIN (SELECT i / 1000000 AS k, s FROM t) b ON a.k = b.k AND a.s <= b.s`: {n, n},
		`SELECT COUNT(a.s), COUNT(b.s) FROM (SELECT NULLIF(i, i) AS k, s FROM t) a
			FULL JOIN (SELECT NULLIF(i, i) AS k, s FROM t) b ON a.k = b.k`: {n, n},
		// One partition has all the rows.
		`SELECT SUM(i - CAST(m AS BIGINT)), SUM(CAST(l AS BIGINT) - i) FROM (SELECT i, LEAD(s, 100000) OVER (ORDER BY i) AS l,
			MIN(s) OVER (ORDER BY i ROWS 40 PRECEDING) AS m FROM t)`: {40*n - 40*41/2, (n - 100_000) * 100_000},
		`SELECT MAX(r), SUM(i - CAST(f AS BIGINT)) FROM (SELECT i, SUM(i) OVER (ORDER BY i) AS r,
			FIRST_VALUE(s) OVER (ORDER BY i RANGE 5000 PRECEDING) AS f FROM t)`: {n * (n + 1) / 2, 5000*n - 5000*5001/2},
	}
	for _, taskManagers := range []int{1, 2} {
		c := startSmall(t, taskManagers)
		var running sync.WaitGroup
		for sql, want := range queries {
			running.Go(func() {
				var got struct{ Rows json.RawMessage }
				answer := c.Query(sql, "parallelism.default=2")
				if json.Unmarshal([]byte(answer.Body), &got) != nil || string(got.Rows) != fmt.Sprintf("[[%d,%d]]", want[0], want[1]) {
					t.Errorf("%s on %d TaskManagers: %.300s, want %v", sql, taskManagers, answer.Body, want)
				}
			})
		}
		running.Wait()
		address := c.TaskManagerAddress()
		if c.MetricAt(address, "flott_taskmanager_spilled_bytes_total") == 0 {
			t.Error("nothing was spilled")
		}
		harness.Eventually(t, "memory and spill files to be freed", func() bool {
			return c.MetricAt(address, "flott_taskmanager_memory_used_bytes")+c.MetricAt(address, "flott_taskmanager_spill_files") == 0
		})
	}
}

func TestAResultLargerThanMemoryFailsAlone(t *testing.T) {
	c := startSmall(t, 1)
	got := c.Query("SELECT CHAR_LENGTH(LISTAGG(s || s || s)) FROM t GROUP BY i / 1000000")
	if got.Status != http.StatusServiceUnavailable || !strings.Contains(got.Errors(), "taskmanager.memory.managed.size") {
		t.Errorf("%+v", got)
	}
	if got := c.Rows("SELECT COUNT(DISTINCT s) FROM t"); got != fmt.Sprintf("[[%d]]", spillRows) {
		t.Error(got)
	}
}
