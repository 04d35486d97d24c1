package jobmanager

import (
	"os"
	"testing"

	"github.com/flottdb/flott/internal/fs"
)

// A plan is kept from a statement's third run on.
func TestStatementListsItsTableOnce(t *testing.T) {
	r := newRig(t, keys{"short.cut.checkpoint.on.master": "true", "short.cut.checkpoint.on.slave": "true"})
	r.must(os.Mkdir(r.path("t"), 0o700))
	r.must(os.WriteFile(r.path("t", "a.csv"), []byte("n\n20\n22\n"), 0o600))
	listings := func() uint64 {
		stats := fs.ListingCacheStats()
		return stats.Hits + stats.Misses
	}
	for run := range 5 {
		before := listings()
		r.expect(r.query("", "SELECT SUM(a.n) FROM '"+r.path("t")+"' a JOIN '"+r.path("t")+"' b ON a.n = b.n"), "[[42]]")
		if got := listings() - before; got != 1 {
			t.Errorf("run %d listed the directory %d times", run, got)
		}
	}
}
