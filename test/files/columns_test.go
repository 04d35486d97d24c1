package files_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestMisspeltColumnIsRefusedAndNewOneIsNull(t *testing.T) {
	s := onDisk(t)
	type (
		early struct{ ID, Weight int64 }
		late  struct{ ID, Weight, Height int64 }
	)
	for format, files := range map[string][2][]byte{
		"csv":     {[]byte("id,weight\n1,5\n"), []byte("id,weight,height\n2,6,7\n")},
		"json":    {[]byte(`{"id": 1, "weight": 5}`), []byte(`{"id": 2, "weight": 6, "height": 7}`)},
		"parquet": {parquetOf(t, early{1, 5}), parquetOf(t, late{2, 6, 7})},
	} {
		s.put(format+"/n=1/f."+format, files[0])
		s.put(format+"/n=2/f."+format, files[1])
		s.declare(format+"_misspelt", "(wieght INT, id INT, n INT) PARTITIONED BY (n)", format, format)
		s.fails("SELECT SUM(wieght) FROM "+format+"_misspelt", `"wieght"`)
		s.declare(format+"_new", "(id INT, weight INT, height INT, colour STRING, n INT) PARTITIONED BY (n)", format, format)
		s.gives("SELECT * FROM "+format+"_new ORDER BY id", "[1 5 <nil> <nil> 1][2 6 7 <nil> 2]")
		// Only the partition that is ruled out has the column.
		s.declare(format+"_pruned", "(height INT, id INT, n INT) PARTITIONED BY (n)", format, format)
		s.gives("SELECT id, height FROM "+format+"_pruned WHERE n = 1", "[1 <nil>]")
	}
}

func TestMisspeltColumnIsRefusedBeyondTheJSONSample(t *testing.T) {
	s := onDisk(t)
	records := bytes.Repeat([]byte(`{"id": 1, "weight": 5, "note": "`+string(bytes.Repeat([]byte("x"), 1000))+`"}`+"\n"), 100)
	for i := range 300 {
		s.put(fmt.Sprintf("t/%03d.json", i), records)
	}
	s.declare("t", "(id INT, wieght INT)", "t", "json")
	s.fails("SELECT SUM(wieght) FROM t", `did you mean "weight"?`)
	s.put("t/150.json", append(records, `{"wieght": 3}`...))
	s.gives("SELECT SUM(wieght) FROM t", "[3]")
}

func TestInferenceIsTheSameWhereverAFileLies(t *testing.T) {
	s := onDisk(t)
	type (
		whole    struct{ V int32 }
		fraction struct{ V float64 }
		wider    struct{ V, W int64 }
	)
	const files = 40
	r := rand.New(rand.NewPCG(5, 6))
	for format, contents := range map[string][3][]byte{
		"csv":     {[]byte("v\n1\n"), []byte("v\n0.5\n"), []byte("w,v\n7,1\n")},
		"json":    {[]byte(`{"v": 1}`), []byte(`{"v": 0.5}`), []byte(`{"w": 7, "v": 1}`)},
		"parquet": {parquetOf(t, whole{1}), parquetOf(t, fraction{0.5}), parquetOf(t, wider{1, 7})},
	} {
		for round, places := range [][]int{{0, files - 1}, {files - 1, 0}, r.Perm(files), r.Perm(files)} {
			directory := fmt.Sprint(format, round)
			for i := range files {
				s.put(fmt.Sprintf("%s/%02d.%s", directory, i, format), contents[map[int]int{places[0]: 1, places[1]: 2}[i]])
			}
			s.gives("SELECT SUM(v), SUM(w), MIN(TYPEOF(v)), MIN(TYPEOF(w)) FROM '$/"+directory+"'", "[39.5 7 DOUBLE BIGINT]")
		}
	}
}

func TestCSVColumnWhoseFirstValueComesLate(t *testing.T) {
	s := onDisk(t)
	row := append(bytes.Repeat([]byte("x"), 1000), ",\n"...)
	for i := range 5 {
		s.put(fmt.Sprintf("t/%d.csv", i), append([]byte("note,v\n"), bytes.Repeat(row, 1200)...))
	}
	s.put("t/smallest.csv", fmt.Appendf(nil, "note,v\n%sx,9\nx,10\n", bytes.Repeat(row, 1100)))
	s.gives("SELECT MAX(v) FROM '$/t/smallest.csv'", "[10]")
	s.fails("SELECT MAX(v) FROM '$/t'", "smallest.csv, line 1102, column \"v\": \"9\" follows rows with no value")
	s.declare("t", "(note STRING, v BIGINT)", "t", "csv")
	s.gives("SELECT MAX(v) FROM t", "[10]")

	s.put("t/smallest.csv", fmt.Appendf(nil, "note,v\n%sx,late\n", bytes.Repeat(row, 1100)))
	s.declare("inferred", "", "t", "csv")
	s.run("INSERT INTO inferred VALUES ('x', 'later')")
	s.gives("SELECT MIN(v), MAX(v) FROM inferred", "[late later]")
}

func TestCSVDatesThatStayText(t *testing.T) {
	s := onDisk(t)
	s.put("t.csv", []byte("id,ts,born\n1,2031-07-01T01:30:00Z,1990-02-03\n2,2031-07-01 01:30:00,0000-00-00\n"))
	s.gives("SELECT DISTINCT TYPEOF(ts), TYPEOF(born) FROM '$/t.csv'", "[STRING STRING]")
	s.run("CREATE TABLE t (id INT, ts TIMESTAMP_LTZ, born DATE) WITH ('path' = '$/t.csv', 'format' = 'csv', 'csv.null-literal' = '0000-00-00')")
	s.gives("SELECT COUNT(ts), COUNT(born) FROM t", "[2 1]")
	s.run("CREATE TABLE u WITH ('path' = '$/t.csv', 'format' = 'csv', 'csv.null-literal' = '0000-00-00')")
	s.gives("SELECT DISTINCT TYPEOF(born) FROM u", "[DATE]")
}
