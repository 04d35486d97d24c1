package files_test

import (
	"maps"
	"os"
	"testing"

	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/fs/s3/s3test"
)

func TestDataBesideTheDataDirectory(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	formattest.Write(t, root+"/a.json", []byte(`{"a": 1}`))
	file := formattest.Write(t, root+"/flott-data/b.json", []byte(`{"a": 2}`))

	// A mini cluster that is given no data directory has none.
	s := start(t, root, nil, nil)
	s.gives("SELECT SUM(a) FROM '.'", "[3]")
	s.fails("SELECT * FROM '/proc/self/environ'", "/proc/self/environ belongs to the cluster itself")

	s = start(t, root, map[string]string{"cluster.data-dir": "./flott-data"}, nil)
	s.run("CREATE TABLE t (a INT) WITH ('path' = '$', 'format' = 'json')")
	s.gives("SELECT SUM(a) FROM '**/*.json'", "[1]")
	s.run("INSERT OVERWRITE t VALUES (5)")
	s.gives("SELECT SUM(a) FROM t", "[5]")
	s.fails("SELECT * FROM 'flott-data/b.json'", "cluster.data-dir")
	s.fails("INSERT INTO t /*+ OPTIONS('path' = 'flott-data/blobs') */ VALUES (1)", "cluster.data-dir")
	if _, err := os.Stat(file.Path); err != nil {
		t.Error(err)
	}
}

func TestAllowedPrefixesOnS3(t *testing.T) {
	b := s3test.New(t)
	for _, key := range []string{"in/t/a.csv", "in/results/a.csv", "in2/a.csv"} {
		b.Put(key, []byte("a\n1\n"))
	}
	settings := maps.Clone(b.Settings)
	maps.Copy(settings, map[string]string{
		"fs.allowed-paths": b.URL + "/in", "job-result-store.storage-path": b.URL + "/in/results", "execution.checkpointing.dir": b.URL + "/checkpoints",
		"short.cut.checkpoint.on.master": "false", "short.cut.checkpoint.on.slave": "false",
	})
	s := start(t, b.URL, settings, b.Put)
	s.gives("SELECT COUNT(*) FROM '$/in'", "[1]")
	s.gives("SELECT COUNT(*) FROM '$/in/*/a.csv'", "[1]")
	s.fails("SELECT * FROM '$/in/res*/a.csv'", "no file matches")
	s.fails("SELECT * FROM '$/in/results/a.csv'", "job-result-store.storage-path")
	for _, location := range []string{"$", "$/in2", "$/in*", "$/in/../in2/a.csv", "$/checkpoints"} {
		s.fails("SELECT * FROM '"+location+"'", location+" is outside the paths that queries may use (fs.allowed-paths)")
	}
	s.run("CREATE TABLE t WITH ('path' = '$/in/w', 'format' = 'csv') AS SELECT 7 AS a")
	s.run("INSERT OVERWRITE t VALUES (8)")
	s.gives("SELECT * FROM t", "[8]")
	s.fails("INSERT INTO t /*+ OPTIONS('path' = '$/in2') */ VALUES (1)", "fs.allowed-paths")
}
