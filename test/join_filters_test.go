package test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

const noJoinFilters = "execution.join.runtime-filters.enabled=false"

// startWithKeys has the tables t0 to t2, each in several Parquet files, with keys that overlap in part and some NULLs.
func startWithKeys(t *testing.T) *harness.Cluster {
	c := harness.Start(t, 2)
	for i, rows := range []int{6000, 900, 40} {
		c.Rows(fmt.Sprintf(`CREATE TABLE g%d (i INT) WITH ('connector' = 'datagen', 'fields.i.kind' = 'sequence', 'fields.i.start' = '1', 'fields.i.end' = '%d')`, i, rows))
		c.Rows(fmt.Sprintf(`CREATE TABLE t%d WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'parquet') AS
			SELECT NULLIF(i * %d %% 700, 14) AS a, CAST(i / 9 AS BIGINT) AS b, NULLIF(CAST(i %% 90 AS STRING), '3') AS s, CAST(i %% 50 AS DECIMAL(9,1)) AS d FROM g%[1]d`,
			i, filepath.Join(t.TempDir(), "t"), 7*i+1), "parallelism.default=3")
	}
	return c
}

func TestJoinFiltersReachScansOnEveryTaskManager(t *testing.T) {
	t.Parallel()
	c := startWithKeys(t)
	scan := regexp.MustCompile(`Scan\(t0\)  \(rows: (\d+),`)
	for sql, want := range map[string]string{
		"SELECT COUNT(*) FROM t0 JOIN t2 ON t0.b = t2.b WHERE t2.a < 200":                                           "17",
		"SELECT COUNT(*) FROM t2 WHERE EXISTS (SELECT 1 FROM t0 WHERE t0.b = t2.b) AND a < 200":                     "17",
		"SELECT COUNT(t0.a) FROM t2 LEFT JOIN t0 ON t0.b = t2.b WHERE t2.a < 200":                                   "17",
		"SELECT SUM(n) FROM (SELECT b, COUNT(*) AS n FROM t0 GROUP BY b) g JOIN t2 ON g.b = t2.b WHERE t2.a < 200":  "17",
		"SELECT COUNT(*) FROM (SELECT b FROM t0 ORDER BY a, b LIMIT 5000) g JOIN t2 ON g.b = t2.b WHERE t2.a < 200": "6000",
		"SELECT COUNT(t2.a) FROM t0 FULL JOIN t2 ON t0.b = t2.b AND t2.a < 200":                                     "6000",
	} {
		for _, parallelism := range []string{"1", "2", "5"} {
			profile := c.Rows("EXPLAIN ANALYZE "+sql, "parallelism.default="+parallelism)
			if got := scan.FindStringSubmatch(profile); got == nil || got[1] != want {
				t.Errorf("%s on %s tasks: want %s rows from t0 in %s", sql, parallelism, want, strings.ReplaceAll(profile, `"],["`, "\n"))
			}
		}
	}
}

// randomRelation returns a query with the tables' columns.
func randomRelation(r *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	if depth == 0 {
		return "SELECT * FROM " + pick("t0", "t1", "t2", "shared") + pick("", "", " WHERE a < 90", " WHERE b BETWEEN 2 AND 30", " WHERE s LIKE '1%'", " WHERE a + b = 9999")
	}
	x, y := "("+randomRelation(r, depth-1)+") x", "("+randomRelation(r, r.IntN(depth))+") y"
	on := pick("x.a = y.a", "x.a = y.b", "x.b = y.a AND x.s <> y.s", "x.s = y.s AND x.b = y.b", "x.d = y.d AND x.a = y.a", "x.a IS NOT DISTINCT FROM y.a")
	side := func() string { return pick("x", "y") }
	switch r.IntN(9) {
	case 0:
		return "SELECT a, COUNT(*) AS b, MAX(s) AS s, d FROM " + x + pick(" GROUP BY a, d", " GROUP BY ROLLUP (a, d)")
	case 1:
		return "SELECT a, COUNT(*) OVER (PARTITION BY " + pick("a", "s") + ") AS b, s, d FROM " + x
	case 2:
		return "SELECT * FROM " + x + " ORDER BY b, a, s, d LIMIT 50"
	case 3:
		return "SELECT * FROM " + x + " UNION ALL SELECT * FROM " + y
	case 4:
		return "SELECT * FROM " + x + " WHERE " + pick("", "NOT ", "x.b = 3 OR ") + "EXISTS (SELECT 1 FROM " + y + " WHERE " + on + ")"
	default:
		return fmt.Sprintf("SELECT DISTINCT %s.a, %s.b, %s.s, %s.d FROM %s %s JOIN %s ON %s", side(), side(), side(), side(), x, pick("", "", "LEFT", "RIGHT", "FULL"), y, on)
	}
}

func TestJoinFiltersChangeNoAnswer(t *testing.T) {
	t.Parallel()
	c, r := startWithKeys(t), rand.New(rand.NewPCG(1, 2))
	for i := range 150 {
		sql := fmt.Sprintf(`WITH shared AS (SELECT DISTINCT * FROM t1) SELECT COUNT(*), SUM(p.a), SUM(p.b), MAX(p.s), SUM(p.d) FROM (%s) p JOIN (%s) q ON p.%s = q.%[3]s`,
			randomRelation(r, 2), randomRelation(r, r.IntN(2)), []string{"a", "b", "s", "d"}[r.IntN(4)])
		parallelism := fmt.Sprint("parallelism.default=", i%4)
		if got, want := c.Rows(sql, parallelism), c.Rows(sql, parallelism, noJoinFilters); got != want {
			t.Errorf("%s with %s: got %s, want %s", sql, parallelism, got, want)
		}
	}
}
