// Package writing tests, on a mini cluster, that tables read back as they were written, and that a write loses no file.
package writing

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/flottdb/flott/internal/fs/s3/s3test"
	"github.com/flottdb/flott/pkg/minicluster"
)

type cluster struct {
	*minicluster.Cluster
	t *testing.T
}

func start(t *testing.T, settings map[string]string) cluster {
	t.Helper()
	c, err := minicluster.Start(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return cluster{c, t}
}

// try returns the first column of a statement's rows.
func (c cluster) try(statement string, params ...any) (values []string, err error) {
	rows, err := c.Query(c.t.Context(), statement, params...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		values = append(values, fmt.Sprint(rows.Values()[0]))
	}
	return values, rows.Err()
}

func (c cluster) want(want, statement string, params ...any) {
	c.t.Helper()
	if got, err := c.try(statement, params...); err != nil || strings.Join(got, " ") != want {
		c.t.Errorf("%s: got %v and the error %v, want %s", statement, got, err, want)
	}
}

// A reader that detects a file's dialect must not be misled by what the fields hold.
func TestAwkwardTextReadsBackFromCSV(t *testing.T) {
	pieces := []string{"a", "b", "B", "Total", `"`, `\`, `\"`, "'", ",", ";", "\t", "|", " ", "\n", "\r", "#", "1.234", "é", "\uFEFF", "sep=;", "\x00", "NULL"}
	c, random := start(t, nil), rand.New(rand.NewPCG(1, 2))
	dialects := []string{"", ", 'csv.header' = 'true'", ", 'csv.header' = 'false'", `, 'csv.field-delimiter' = '\t'`, `, 'csv.escape-character' = '\', 'csv.null-literal' = 'NULL'`}
	for n := range 15 {
		names, options := []string{"a", "b", "c"}[:1+n%3], dialects[n%len(dialects)]
		path := filepath.Join(t.TempDir(), "t")
		c.want("OK", fmt.Sprintf("CREATE TABLE t%d (%s STRING) WITH ('path' = '%s', 'format' = 'csv'%s)", n, strings.Join(names, " STRING, "), path, options))
		for range 25 {
			var params []any
			var tuples, want []string
			for range 1 + random.IntN(3) {
				row := make([]string, len(names))
				for i := range row {
					for range random.IntN(3) {
						row[i] += pieces[random.IntN(len(pieces))]
					}
					if params = append(params, row[i]); random.IntN(4) == 0 {
						params[len(params)-1], row[i] = nil, "~"
					}
				}
				tuples, want = append(tuples, "("+strings.Repeat(", ?", len(names))[2:]+")"), append(want, strings.Join(row, "&"))
			}
			c.want(fmt.Sprint(len(want)), fmt.Sprintf("INSERT OVERWRITE t%d VALUES %s", n, strings.Join(tuples, ", ")), params...)
			got, err := c.try(fmt.Sprintf("SELECT COALESCE(%s, '~') FROM t%d", strings.Join(names, ", '~') || '&' || COALESCE("), n))
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("with the options %q, wrote %q and read %q, %v", options, want, got, err)
			}
		}
	}
}

const numbers = `WITH digit AS (SELECT * FROM (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) AS v (d)),
	thousand AS (SELECT a.d * 100 + b.d * 10 + c.d AS n FROM digit a, digit b, digit c)
	SELECT a.n * 1000 + b.n AS n FROM thousand a, thousand b WHERE a.n < 300`

func TestManyRowsAndPartitionsFitInLittleMemory(t *testing.T) {
	c := start(t, map[string]string{"taskmanager.memory.managed.size": "48mb", "parallelism.default": "2"})
	for name, partitioning := range map[string]string{"whole": "", "parts": "PARTITIONED BY (k)"} {
		c.want("300000", fmt.Sprintf("CREATE TABLE %s %s WITH ('path' = '%s', 'format' = 'parquet') AS SELECT n, n %% 1500 AS k, REPEAT(MD5(CAST(n AS STRING)), 5) AS s FROM (%s)",
			name, partitioning, filepath.Join(t.TempDir(), "t"), numbers))
		c.want("44999850000", "SELECT SUM(CAST(n AS BIGINT)) FROM "+name+" WHERE k = n % 1500 AND s = REPEAT(MD5(CAST(n AS STRING)), 5)")
	}
}

func TestExplainInsertWritesNothing(t *testing.T) {
	c := start(t, nil)
	c.want("OK", fmt.Sprintf("CREATE TABLE t (n INT, k INT) PARTITIONED BY (k) WITH ('path' = '%s', 'format' = 'json')", t.TempDir()))
	plan, err := c.try("EXPLAIN INSERT OVERWRITE t VALUES (1, 2)")
	if err != nil || !strings.Contains(plan[0], "Sink(t, OVERWRITE)") {
		t.Errorf("%s, %v", plan, err)
	}
	// Run often enough for a query's plan to be kept.
	for range 5 {
		c.want("1", "INSERT INTO t PARTITION (k = ?) VALUES (?)", 3, 4)
	}
	c.want("60", "SELECT SUM(n * k) FROM t")
}

func TestTablesOnS3(t *testing.T) {
	bucket := s3test.New(t)
	c, other := start(t, bucket.Settings), start(t, bucket.Settings)
	with := fmt.Sprintf("PARTITIONED BY (k) WITH ('path' = '%s/t', 'format' = 'parquet')", bucket.URL)
	c.want("0", "CREATE TABLE t "+with+" AS SELECT 1 AS n, 'a' || '' AS k LIMIT 0")
	c.want("0", "SELECT COUNT(*) FROM t")
	c.want("OK", "DROP TABLE t")
	var writers sync.WaitGroup
	for _, writer := range []cluster{c, other} {
		writer.want("OK", "CREATE TABLE t (n INT, k STRING) "+with)
		writers.Go(func() {
			for range 4 {
				writer.want("2", "INSERT INTO t VALUES (1, 'a b/c'), (10, NULL)")
			}
		})
	}
	writers.Wait()
	c.want("88", "SELECT SUM(n) FROM t")
	if _, err := c.try("INSERT OVERWRITE t SELECT n / (n - 10), k FROM t"); err == nil {
		t.Error("a division by zero was written")
	}
	c.want("1", "INSERT OVERWRITE t SELECT SUM(n) * 100, k FROM t WHERE k IS NOT NULL GROUP BY k")
	other.want("880", "SELECT SUM(n) FROM t")
}
