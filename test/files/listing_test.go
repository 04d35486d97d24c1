package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// number puts a CSV file with one row. Powers of two make a sum tell which files were read.
func (s session) number(name string, v int) { s.put(name, fmt.Appendf(nil, "v\n%d\n", v)) }

func (s session) sums(wants map[string]int) {
	s.t.Helper()
	for path, want := range wants {
		s.gives("SELECT SUM(v) FROM '$/"+path+"'", fmt.Sprintf("[%d]", want))
	}
}

func (s session) link(name, target string) {
	s.t.Helper()
	path := filepath.Join(s.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.t.Fatal(err)
	}
	if err := os.Symlink(target, path); err != nil {
		s.t.Fatal(err)
	}
}

func TestBackupsAreLeftOut(t *testing.T)     { backups(onDisk(t)) }
func TestBackupsAreLeftOutOnS3(t *testing.T) { backups(inBucket(t)) }

func backups(s session) {
	for i, name := range []string{"a.csv", "sub/b.csv", "a.csv.bak", "a.csv~", "sub/b.BAK", "sub.bak/b.csv"} {
		s.number("t/"+name, 1<<i)
	}
	s.sums(map[string]int{"t": 3, "t/*": 3, "t/**/*.csv": 3, "t/a.csv*": 1, "t/sub.bak": 32})
	s.run("CREATE TABLE old (v INT) WITH ('path' = '$/t/*.csv.bak', 'format' = 'csv')")
	s.gives("SELECT v FROM old", "[4]")

	s.number("t/a.csv.orig", 64)
	s.fails("SELECT * FROM '$/t'", "$/t/a.csv.orig has another extension")
	s.sums(map[string]int{"t/**/*.csv": 3})
}

func TestUnderscores(t *testing.T)     { underscores(onDisk(t)) }
func TestUnderscoresOnS3(t *testing.T) { underscores(inBucket(t)) }

func underscores(s session) {
	for i, name := range []string{"a.csv", "_b.csv", ".c.csv", "_stage/d.csv", "_stage/_e.csv"} {
		s.number("t/"+name, 1<<i)
	}
	s.sums(map[string]int{
		"t": 1, "t/**/*.csv": 1, "t/_b.csv": 2, "t/_*.csv": 2, "t/.*.csv": 4, "t/{a,_b}.csv": 3, "t/_stage": 8, "t/_s*/*.csv": 8, "t/_*/_*": 16,
	})
	for i, name := range []string{"_dt=1/f.csv", "_dt=2/f.csv", "_dt=2/_SUCCESS", "_temporary/_dt=3/f.csv"} {
		s.number("p/"+name, 1<<i)
	}
	s.run("CREATE TABLE p (v INT, _dt INT) PARTITIONED BY (_dt) WITH ('path' = '$/p', 'format' = 'csv')")
	for _, table := range []string{"p", "'$/p'", "'$/p/*/*.csv'"} {
		s.gives("SELECT v, _dt FROM "+table+" ORDER BY v", "[1 1][2 2]")
	}
}

func TestBracketsInNames(t *testing.T)     { brackets(onDisk(t)) }
func TestBracketsInNamesOnS3(t *testing.T) { brackets(inBucket(t)) }

func brackets(s session) {
	for i, name := range []string{"run[1]/a[2].csv", "run[1]/a2.csv", "run1/a2.csv", "{x}/a.csv", "x/a.csv"} {
		s.number(name, 1<<i)
	}
	s.sums(map[string]int{
		"run[1]": 3, "run[1]/*.csv": 3, "run[1]/a[2].csv": 1, "run[1]/a[0-9].csv": 2, "run[0-9]/*.csv": 4, `run*/a\[2\].csv`: 1,
		`run\[1\]/*`: 3, "{x}/*.csv": 8, "{x,y}/*.csv": 16,
	})
	s.fails("SELECT * FROM '$/run*/b[2].csv'", "no file matches the pattern; a backslash escapes")
	s.fails("SELECT * FROM '$/run[/*.csv'", "a backslash escapes")
}

func TestLinkedFilesAreReadOnce(t *testing.T) {
	s := onDisk(t)
	s.number("t/w1/f.csv", 1)
	s.number("t/w2/f.csv", 2)
	s.number("elsewhere/f.csv", 4)
	s.link("t/current", "w2")
	s.link("t/first.csv", "w1/f.csv")
	s.link("t/x", "../elsewhere")
	s.link("t/y", "../elsewhere")
	s.sums(map[string]int{"t": 7, "t/*/f.csv": 7, "t/**/*.csv": 7, "t/current": 2, "t/*.csv": 1})
	if err := os.Link(s.root+"/t/w1/f.csv", s.root+"/t/w1/g.csv"); err != nil {
		t.Fatal(err)
	}
	s.sums(map[string]int{"t": 8})

	s.number("p/n=1/f.csv", 1)
	s.link("p/current", "n=1")
	s.gives("SELECT * FROM '$/p'", "[1 1]")
	s.link("p/n=2", "n=1")
	s.fails("SELECT * FROM '$/p'", "the symbolic link $/p/n=2 puts $/p/n=1/f.csv in a second partition")
}

func TestLinksThatLeadNowhere(t *testing.T) {
	s := onDisk(t)
	for directory, target := range map[string]string{"up": "..", "self": "link", "dangling": "gone"} {
		s.number(directory+"/sub/f.csv", 1)
		s.link(directory+"/sub/link", target)
		s.fails("SELECT * FROM '$/"+directory+"'", "$/"+directory+"/sub/link")
		s.sums(map[string]int{directory + "/*/*.csv": 1})
	}
	s.fails("SELECT * FROM '$/up/**/*.csv'", "leads back to a directory above it")
}

func TestLakeTablesAreRefused(t *testing.T)     { lakes(onDisk(t)) }
func TestLakeTablesAreRefusedOnS3(t *testing.T) { lakes(inBucket(t)) }

func lakes(s session) {
	data := parquetOf(s.t, struct{ V int64 }{1})
	for _, lake := range []struct{ kind, log, data string }{
		{"Delta", "_delta_log/00000000000000000000.json", ""},
		{"Iceberg", "metadata/v1.metadata.json", "/data"},
		{"Hudi", ".hoodie/hoodie.properties", ""},
	} {
		root := lake.kind + "/t"
		files := root + lake.data
		s.put(root+"/"+lake.log, []byte("{}"))
		s.put(files+"/n=1/m=1/f.parquet", data)
		for i, path := range []string{
			root, lake.kind, root + "/**/*.parquet", lake.kind + "/**/*.parquet", lake.kind + "/*" + lake.data + "/n=1/*/*.parquet",
			files + "/n=*/*/f*", files + "/n=1", files + "/n=1/m=1", files + "/n=1/m=1/*.parquet",
		} {
			name := fmt.Sprint(lake.kind, i)
			s.run("CREATE TABLE " + name + " (v BIGINT) WITH ('path' = '$/" + path + "', 'format' = 'parquet')")
			for _, table := range []string{name, "'$/" + path + "'"} {
				s.fails("SELECT v FROM "+table, lake.kind+" table, which Flott can neither read nor write")
			}
		}
		s.put(lake.kind+"/plain.parquet", data)
		s.sums(map[string]int{files + "/n=1/m=1/f.parquet": 1, lake.kind + "/*.parquet": 1, lake.kind + "/**/plain*": 1})
	}
	s.put("plain/data/f.parquet", data)
	s.put("plain/metadata/notes.json", []byte(`{"v": 2}`))
	s.sums(map[string]int{"plain/data": 1, "plain/**/*.parquet": 1})
}

func TestLinksIntoLakeTablesAreRefused(t *testing.T) {
	s := onDisk(t)
	s.put("delta/_delta_log/00000000000000000000.json", []byte("{}"))
	s.put("iceberg/metadata/v1.metadata.json", []byte("{}"))
	for kind, partition := range map[string]string{"Delta": "delta/n=1", "Iceberg": "iceberg/data/n=1"} {
		s.put(partition+"/f.parquet", parquetOf(t, struct{ V int64 }{1}))
		s.link("to"+kind+"/today", "../"+partition)
		for _, path := range []string{"", "/today", "/today/*.parquet", "/*/*.parquet"} {
			s.fails("SELECT * FROM '$/to"+kind+path+"'", kind+" table")
		}
	}
}
