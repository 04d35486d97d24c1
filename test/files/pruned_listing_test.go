package files_test

import (
	"fmt"
	"testing"

	"github.com/flottdb/flott/internal/fs"
)

func (s session) grid(n int) {
	for i := range n * n {
		s.put(fmt.Sprintf("g/a=%d/b=%d/f.csv", i/n, i%n), fmt.Appendf(nil, "%d\n", i))
	}
	s.run("CREATE TABLE g (v INT, a INT, b INT) PARTITIONED BY (a, b) WITH ('path' = '$/g', 'format' = 'csv')")
}

func TestPrunedListings(t *testing.T)     { prunedListings(onDisk(t)) }
func TestPrunedListingsOnS3(t *testing.T) { prunedListings(inBucket(t)) }

func prunedListings(s session) {
	s.grid(5)
	s.withAndWithoutPruning(func() {
		for condition, want := range map[string]string{
			"a = 3 AND b = 1": "[1 16]", "b = 4": "[5 70]", "a + b = 7": "[2 42]", "a = 9": "[0 <nil>]", "a = 1 AND b = 0 OR a = 2 AND v = 12": "[2 17]",
			"a = 0 OR b = 0": "[9 60]", "a < 2 AND 10 / (a + 1) > b + 5": "[5 10]",
		} {
			s.gives("SELECT COUNT(*), SUM(v) FROM g WHERE "+condition, want)
		}
		s.gives("SELECT x.v, y.v FROM g x, g y WHERE x.a = 1 AND x.b = 1 AND y.a = 4 AND y.b = 2", "[6 22]")
		s.gives("SELECT COUNT(*) FROM g x JOIN g y ON x.v = y.v WHERE x.a = 1", "[5]")
	})
	s.run("SET 'execution.scan.pruning.enabled' = 'true'")

	// The plan is kept from the third run on, and a new partition must still be found.
	for range 4 {
		s.gives("SELECT SUM(v) FROM g WHERE a = 2 AND b > 3", "[14]")
	}
	s.put("g/a=2/b=7/f.csv", []byte("100\n"))
	s.gives("SELECT SUM(v) FROM g WHERE a = 2 AND b > 3", "[114]")

	s.run("INSERT OVERWRITE g SELECT v + 1, a, b FROM g WHERE a = 2 AND b = 7")
	s.gives("SELECT SUM(v) FROM g WHERE a = 2 AND b > 3", "[115]")
	s.put("g/a=8/b=0/notes.md", []byte("5\n"))
	s.fails("SELECT SUM(v) FROM g WHERE a = 8", "notes.md has another extension")
	s.put("g/a=x/b=0/f.csv", []byte("5\n"))
	s.fails("SELECT SUM(v) FROM g WHERE a = 2", "a=x")
}

func TestOnlyThePartitionsThatAreReadAreListed(t *testing.T) {
	s := onDisk(t)
	s.grid(20)
	listed := func() uint64 {
		stats := fs.ListingCacheStats()
		return stats.Hits + stats.Misses
	}
	for statement, most := range map[string]uint64{
		// The table, a partition at each level, and two of those that are ruled out.
		"SELECT v FROM g WHERE a = 0 AND b = 7":                                      5,
		"SELECT x.v FROM g x, g y WHERE x.a = 0 AND x.b = 7 AND y.a = 2 AND y.b = 2": 10,
	} {
		before := listed()
		if s.gives(statement, "[7]"); listed()-before > most {
			t.Errorf("%s listed %d directories", statement, listed()-before)
		}
	}
}

func TestLinkIntoASkippedPartitionIsNotRead(t *testing.T) {
	s := onDisk(t)
	s.grid(3)
	s.link("g/latest", "a=2")
	s.gives("SELECT SUM(v) FROM g WHERE a = 1", "[12]")
}
