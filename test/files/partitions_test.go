package files_test

import (
	"fmt"
	"testing"
)

// formats write a file with one row of two integers, named v and k.
var formats = map[string]func(t *testing.T, v, key int64) []byte{
	"csv":     func(_ *testing.T, v, key int64) []byte { return fmt.Appendf(nil, "v,k\n%d,%d\n", v, key) },
	"json":    func(_ *testing.T, v, key int64) []byte { return fmt.Appendf(nil, `{"v": %d, "k": %d}`, v, key) },
	"parquet": func(t *testing.T, v, key int64) []byte { return parquetOf(t, struct{ V, K int64 }{v, key}) },
}

func (s session) declare(name, columns, path, format string) {
	s.t.Helper()
	s.run(fmt.Sprintf("CREATE TABLE %s %s WITH ('path' = '$/%s', 'format' = '%s')", name, columns, path, format))
}

func (s session) withAndWithoutPruning(check func()) {
	for _, enabled := range []string{"false", "true"} {
		s.run("SET 'execution.scan.pruning.enabled' = '" + enabled + "'")
		check()
	}
}

func TestPartitionNamedInThePath(t *testing.T)     { namedInPath(onDisk(t)) }
func TestPartitionNamedInThePathOnS3(t *testing.T) { namedInPath(inBucket(t)) }

func namedInPath(s session) {
	for format, file := range formats {
		s.put(format+"/a=1/b=2/f."+format, file(s.t, 10, 20))
		s.gives("SELECT * FROM '$/"+format+"/a=1'", "[10 20 2]")
		s.gives("SELECT * FROM '$/"+format+"/{a=1}'", "[10 20 1 2]")
		for i, c := range []struct{ partitions, path, want string }{
			{"", "/a=1/b=2", `is named after the partition column "a"`},
			{"", "/a=1/b=2/*", `is named after the partition column "a"`},
			{"", "/a=1/b=2/f." + format, `is named after the partition column "a"`},
			{"PARTITIONED BY (b)", "/a=1", `is named after the partition column "a"`},
			{"PARTITIONED BY (a, b)", "/a=1", "must be the directories below the table's path"},
		} {
			name := fmt.Sprint(format, i)
			s.declare(name, "(v INT, k INT, a INT, b INT) "+c.partitions, format+c.path, format)
			s.fails("SELECT v, a FROM "+name, c.want)
		}
	}
}

func TestInferredPartitionTypes(t *testing.T) {
	s := onDisk(t)
	for i, c := range []struct{ first, second, want string }{
		{"9", "10", "BIGINT"}, {"01", "10", "STRING"}, {"9.5", "10", "DOUBLE"}, {"9.50", "10.25", "DECIMAL(38,2)"}, {"1.1", "1.10", "STRING"},
		{"true", "false", "BOOLEAN"}, {"2031-07-01", "NaT", "DATE"}, {"2031-07-01 01:30:00", "2031-07-01 02:30:00", "TIMESTAMP(6)"},
	} {
		s.number(fmt.Sprintf("%d/k=%s/f.csv", i, c.first), 1)
		s.number(fmt.Sprintf("%d/k=%s/f.csv", i, c.second), 2)
		s.gives(fmt.Sprintf("SELECT DISTINCT TYPEOF(k) FROM '$/%d'", i), "["+c.want+"]")
	}
}

func TestNullDirectories(t *testing.T) {
	s := onDisk(t)
	for i, value := range []string{"8", "11", "NULL", "None", "nan", "", "__HIVE_DEFAULT_PARTITION__"} {
		s.number("n/k="+value+"/f.csv", 1<<i)
	}
	s.declare("n", "(v INT, k INT) PARTITIONED BY (k)", "n", "csv")
	s.withAndWithoutPruning(func() {
		for _, table := range []string{"n", "'$/n'"} {
			s.gives("SELECT MIN(k), MAX(k), COUNT(k) FROM "+table, "[8 11 2]")
			s.gives("SELECT SUM(v) FROM "+table+" WHERE k IS NULL", "[124]")
		}
	})
	s.number("text/k=EU/f.csv", 1)
	s.number("text/k=NA/f.csv", 2)
	s.gives("SELECT k FROM '$/text' ORDER BY v", "[EU][NA]")
}

func TestFilesThatHoldTheirPartitionColumn(t *testing.T) {
	s := onDisk(t)
	const contradiction = "but its partition directory says"
	for format, file := range formats {
		for k := range int64(9) {
			s.put(fmt.Sprintf("%s/k=%d/f.%s", format, k, format), file(t, 10*k, k))
		}
		s.declare(format+"_declared", "(v INT, k INT) PARTITIONED BY (k)", format, format)
		s.declare(format+"_flat", "(v INT, k INT)", format, format)
		tables := []string{format + "_declared", "'$/" + format + "'"}
		s.withAndWithoutPruning(func() {
			for _, table := range tables {
				s.gives("SELECT * FROM "+table+" WHERE k = 2", "[20 2]")
				s.gives("SELECT SUM(k) FROM "+table, "[36]")
			}
		})
		s.put(format+"/k=4/f."+format, file(t, 41, 2))
		s.withAndWithoutPruning(func() {
			for _, table := range tables {
				s.fails("SELECT SUM(k) FROM "+table, "$/"+format+"/k=4/f."+format+" holds 2 for column")
				s.fails("SELECT v FROM "+table+" WHERE k = 4", contradiction)
			}
			s.fails("SELECT v FROM '$/"+format+"' WHERE k = 2", contradiction)
			s.gives("SELECT SUM(v) FROM "+format+"_flat WHERE k = 2", "[61]")
		})
		// The declaration says that the directory decides, so what it rules out is not read to the end.
		s.gives("SELECT v FROM "+format+"_declared WHERE k = 2", "[20]")

		s.put(format+"-null/k=1/f."+format, file(t, 10, 1))
		s.put(format+"-null/k=NULL/f."+format, file(t, 20, 0))
		s.declare(format+"_null", "(v INT, k INT) PARTITIONED BY (k)", format+"-null", format)
		s.withAndWithoutPruning(func() {
			s.fails("SELECT v FROM '$/"+format+"-null' WHERE k = 0", contradiction)
			s.fails("SELECT v FROM "+format+"_null WHERE k = 0", contradiction)
		})
	}
}

func TestPartitionWithoutAnOffsetIsInTheSessionsZone(t *testing.T) {
	s := onDisk(t)
	s.number("t/ts=2031-07-01 01%3A30%3A00/f.csv", 1)
	s.number("t/ts=2031-07-01 01%3A30%3A00Z/f.csv", 2)
	s.declare("t", "(v INT, ts TIMESTAMP_LTZ(0)) PARTITIONED BY (ts)", "t", "csv")
	for zone, shown := range map[string]string{"Asia/Tokyo": "2031-07-01 10:30:00", "America/Lima": "2031-06-30 20:30:00"} {
		s.run("SET 'table.local-time-zone' = '" + zone + "'")
		s.withAndWithoutPruning(func() {
			s.gives("SELECT CAST(ts AS STRING) FROM t ORDER BY v", "[2031-07-01 01:30:00]["+shown+"]")
			s.gives("SELECT v FROM t WHERE ts = CAST('2031-07-01 01:30:00' AS TIMESTAMP_LTZ(0))", "[1]")
		})
	}
}

func TestNanosecondsInPartitions(t *testing.T) {
	s := onDisk(t)
	for name, c := range map[string]struct{ kind, day, offset string }{
		"clock": {"TIME(9)", "", ""}, "moment": {"TIMESTAMP(9)", "2031-07-01 ", ""}, "instant": {"TIMESTAMP_LTZ(9)", "2031-07-01 ", "+00"},
	} {
		value := func(n int) string { return fmt.Sprintf("%s01:30:00.00000000%d%s", c.day, n, c.offset) }
		for n := 1; n <= 3; n++ {
			s.number(name+"/ts="+value(n)+"/f.csv", n)
		}
		s.declare("t_"+name, "(v INT, ts "+c.kind+") PARTITIONED BY (ts)", name, "csv")
		s.withAndWithoutPruning(func() {
			for _, table := range []string{"t_" + name, "'$/" + name + "'"} {
				s.gives("SELECT COUNT(DISTINCT ts), MIN(TYPEOF(ts)) FROM "+table, "[3 "+c.kind+"]")
				for operator, want := range map[string]string{"=": "[2]", "<": "[1]", ">": "[3]", "<>": "[4]"} {
					s.gives(fmt.Sprintf("SELECT SUM(v) FROM %s WHERE ts %s CAST('%s' AS %s)", table, operator, value(2), c.kind), want)
				}
			}
		})
	}
}
