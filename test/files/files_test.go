// Package files_test runs SQL over directories, partitions and S3 in an embedded cluster.
package files_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/fs/s3/s3test"
	"github.com/flottdb/flott/pkg/minicluster"
)

// session runs statements in which $ stands for a directory or a bucket.
type session struct {
	t       *testing.T
	cluster *minicluster.Cluster
	root    string
	put     func(name string, content []byte)
}

func start(t *testing.T, root string, settings map[string]string, put func(string, []byte)) session {
	cluster, err := minicluster.Start(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cluster.Close() })
	return session{t, cluster, root, put}
}

func onDisk(t *testing.T) session {
	root := t.TempDir()
	return start(t, root, nil, func(name string, content []byte) { formattest.Write(t, root+"/"+name, content) })
}

func inBucket(t *testing.T) session {
	b := s3test.New(t)
	return start(t, b.URL, b.Settings, b.Put)
}

func (s session) answer(statement string) string {
	rows, err := s.cluster.Query(s.t.Context(), strings.ReplaceAll(statement, "$", s.root))
	got := ""
	if err == nil {
		defer rows.Close()
		for rows.Next() {
			got += fmt.Sprint(rows.Values())
		}
		err = rows.Err()
	}
	if err != nil {
		return "error: " + strings.ReplaceAll(err.Error(), s.root, "$")
	}
	return got
}

func (s session) run(statement string) {
	s.t.Helper()
	if got := s.answer(statement); strings.HasPrefix(got, "error: ") {
		s.t.Fatalf("%s: %s", statement, got)
	}
}

func (s session) gives(statement, want string) {
	s.t.Helper()
	if got := s.answer(statement); got != want {
		s.t.Errorf("%s\n got %s\nwant %s", statement, got, want)
	}
}

func (s session) fails(statement, want string) {
	s.t.Helper()
	if got := s.answer(statement); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, want) {
		s.t.Errorf("%s\n got %s\nwant an error with %s", statement, got, want)
	}
}

func parquetOf[T any](t *testing.T, rows ...T) []byte {
	var out bytes.Buffer
	if err := parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(100_000)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestPartitionValues(t *testing.T)     { partitionValues(onDisk(t)) }
func TestPartitionValuesOnS3(t *testing.T) { partitionValues(inBucket(t)) }

func partitionValues(s session) {
	for i, value := range []string{"a%2Fb", "a+b", "__HIVE_DEFAULT_PARTITION__", "__DEFAULT_PARTITION__", "NULL", "007"} {
		s.put(fmt.Sprintf("t/p=%s/n=%d/day=2024-01-0%d/code=0%d/f.csv", value, -i, i+1, i), fmt.Appendf(nil, "v,w\n%d,x\n", i))
	}
	s.run("CREATE TABLE t (DAY_ INT, P STRING) WITH ('path' = '$/t', 'format' = 'csv')")
	s.run("CREATE TABLE flat (v INT, w STRING) WITH ('path' = '$/t', 'format' = 'csv')")
	s.fails("SHOW PARTITIONS flat", `table "flat" is not partitioned`)
	s.fails("SELECT * FROM t", `partition column "p", which its files do not hold; declare the table with PARTITIONED BY (p, n, day, code)`)
	s.run("CREATE TABLE u (code INT, v INT, P STRING, w STRING, `day` DATE, n DOUBLE) PARTITIONED BY (P, n, `day`, code) WITH ('path' = '$/t', 'format' = 'csv')")
	for _, table := range []string{"u", "'$/t'", "'$/t/*/*/*/*/*.csv'"} {
		s.gives("SELECT v, p, w FROM "+table+" ORDER BY v", "[0 a/b x][1 a+b x][2 <nil> x][3 <nil> x][4 NULL x][5 007 x]")
		s.gives("SELECT COUNT(*), SUM(n) FROM "+table+" WHERE p IS NULL", "[2 -5]")
	}
	s.gives("SELECT code, TYPEOF(n), TYPEOF(`day`) FROM '$/t' WHERE v = 5", "[05 BIGINT DATE]")
	s.gives("SELECT code FROM u WHERE v = 5", "[5]")
	s.gives("SELECT * FROM '$/t/p=007/n=-5/day=2024-01-06'", "[5 x 05]")
}

func TestPrunedFilesAreNotRead(t *testing.T)     { pruning(onDisk(t)) }
func TestPrunedFilesAreNotReadOnS3(t *testing.T) { pruning(inBucket(t)) }

func pruning(s session) {
	type row struct{ V int64 }
	s.put("t/n=0/day=2999-01-01/f.parquet", []byte("damaged"))
	s.put("t/n=1/day=2001-01-01/f.parquet", parquetOf(s.t, row{10}, row{11}))
	s.put("t/n=2/day=2002-01-01/f.parquet", parquetOf(s.t, row{20}))
	s.run("CREATE TABLE t (n INT, v BIGINT, `day` DATE) PARTITIONED BY (n, `day`) WITH ('path' = '$/t', 'format' = 'parquet')")
	s.gives("SHOW PARTITIONS t", "[n=0/day=2999-01-01][n=1/day=2001-01-01][n=2/day=2002-01-01]")
	for filter, want := range map[string]string{
		"n = 1": "[21]", "n > 0 AND v > 10": "[31]", "n IN (2, 3)": "[20]", "n = 9": "[<nil>]", "MOD(n, 2) = 1": "[21]",
		"CAST(`day` AS STRING) LIKE '200%'": "[41]", "YEAR(`day`) - n = 2000": "[41]", "`day` < CURRENT_DATE": "[41]",
		"n = 1 AND v = 10 OR n = 2 AND v = 20": "[30]", "n <> 0 AND 2 / n = 1": "[20]",
	} {
		s.gives("SELECT SUM(v) FROM t WHERE "+filter, want)
	}
	for _, filter := range []string{"n = 1 OR v = 20", "n + RAND() > 0.99999", "2 / n = 1"} {
		s.fails("SELECT SUM(v) FROM t WHERE "+filter, "$/t/n=0/day=2999-01-01/f.parquet")
	}
}

func TestParquetFilesMayHoldTheirPartitionColumn(t *testing.T) {
	s := onDisk(t)
	type row struct {
		P string
		V int64
	}
	s.put("t/p=1/f.parquet", parquetOf(t, row{"1", 10}))
	s.put("t/p=2/f.parquet", parquetOf(t, struct{ V int64 }{20}))
	s.gives("SELECT *, p || '!' FROM '$/t' WHERE v > 0 ORDER BY v", "[1 10 1!][2 20 2!]")
}

func TestBadLayoutsNameTheDirectory(t *testing.T) {
	s := onDisk(t)
	for _, name := range []string{"value/n=1", "value/n=one", "names/n=1", "names/m=1", "stray/n=1", "stray", "twice/n=1/n=2"} {
		s.put(name+"/f.csv", []byte("1\n"))
	}
	for directory, want := range map[string]string{
		"value": `$/value/n=one, partition column "n"`,
		"names": "$/names/m=1: the table is partitioned by (n), but the file f.csv here is partitioned by (m)",
		"stray": "$/stray: the table is partitioned by (n), but the file f.csv here is in no partition directory",
	} {
		s.run("CREATE TABLE t_" + directory + " (v INT, n INT) PARTITIONED BY (n) WITH ('path' = '$/" + directory + "', 'format' = 'csv')")
		s.fails("SELECT * FROM t_"+directory, want)
	}
	s.fails("SELECT * FROM '$/names'", "$/names/n=1: the table is partitioned by (m)")
	s.fails("SELECT * FROM '$/twice'", `$/twice: the table is partitioned by "n" twice`)
	s.fails("CREATE TABLE e (n INT) PARTITIONED BY (n) WITH ('path' = '$/e', 'format' = 'csv')", "every column is a partition column")
}

func TestManySmallFiles(t *testing.T)     { manyFiles(onDisk(t), 1000) }
func TestManySmallFilesOnS3(t *testing.T) { manyFiles(inBucket(t), 100) }

func manyFiles(s session, n int) {
	for i := range n {
		s.put(fmt.Sprintf("t/p=%d/%d.csv", i%2, i), fmt.Appendf(nil, "v\n%d\n", i))
	}
	s.gives("SELECT COUNT(*), SUM(v), SUM(p) FROM '$/t'", fmt.Sprint([]int{n, n * (n - 1) / 2, n / 2}))
	s.gives("SELECT COUNT(*) FROM (SELECT * FROM '$/t' LIMIT 3)", "[3]")
}

func TestLargeObjectsOnS3(t *testing.T) {
	s := inBucket(t)
	type row struct{ A, B, C int64 }
	rows, text := make([]row, 400_000), []byte("a,b,c\n")
	for i := range int64(len(rows)) {
		rows[i], text = row{i, -i, 7}, fmt.Appendf(text, "%d,%d,7\n", i, -i)
	}
	s.put("t.parquet", parquetOf(t, rows...))
	s.put("t.csv", text)
	for _, name := range []string{"t.parquet", "t.csv"} {
		s.gives("SELECT SUM(a), SUM(a + b + c) FROM '$/"+name+"'", "[79999800000 2800000]")
		s.gives("SELECT b FROM '$/"+name+"' WHERE a = 234567", "[-234567]")
	}
}

func TestCachesFollowAReplacedObjectOnS3(t *testing.T) {
	s := inBucket(t)
	for _, content := range []string{"1", "x"} {
		s.put("t.csv", []byte("v\n"+content+"\n"))
		for range 5 {
			s.gives("SELECT v FROM '$/t.csv'", "["+content+"]")
		}
	}
	s.fails("SET 's3.region' = 'other'", "cluster-level")
}

func TestEachClusterHasItsOwnCredentialsForS3(t *testing.T) {
	b := s3test.New(t)
	b.Put("t.csv", []byte("v\n1\n"))
	allowed := start(t, b.URL, b.Settings, nil)
	b.Settings["s3.secret-key"] = "wrong"
	refused := start(t, b.URL, b.Settings, nil)
	allowed.gives("SELECT v FROM '$/t.csv'", "[1]")
	refused.fails("SELECT v FROM '$/t.csv'", "$/t.csv: S3 refused access")
}

func TestWritingOnS3(t *testing.T) {
	s := inBucket(t)
	s.run("CREATE TABLE t (v INT, p STRING) PARTITIONED BY (p) WITH ('path' = '$/t', 'format' = 'parquet')")
	s.run("INSERT INTO t VALUES (1, 'a/b'), (2, NULL)")
	s.run("INSERT INTO t VALUES (3, 'NULL')")
	s.gives("SELECT * FROM t ORDER BY v", "[1 a/b][2 <nil>][3 NULL]")
	s.run("INSERT OVERWRITE t SELECT v + 10, p FROM t")
	s.gives("SELECT * FROM '$/t' ORDER BY v", "[11 a/b][12 <nil>][13 NULL]")
}
