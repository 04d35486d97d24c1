// Package metamorphic runs random queries on random tables under many settings, which must all give the same rows.
// The rows need not be known: a wrong answer shows as a difference between two ways to compute it.
//
//	go test ./test/metamorphic -timeout 0 -seed 100 -seeds 20 -queries 500
//
// A seed fixes the tables and each query, so a failure can be repeated alone with the -run pattern that it prints.
package metamorphic

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/launch/minicluster/clustertest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 1, "how many seeds to run, each with tables of its own")
	queries   = flag.Int("queries", 250, "how many queries to run for each seed")
)

type keys = map[string]string

type setting struct {
	name string
	// keys are job-level configuration keys.
	keys keys
	// taskManagers is 1 unless given.
	taskManagers int
	// textFiles reads the tables from CSV and JSON, and not from Parquet.
	textFiles bool
	poisoned  bool
}

const spillThreshold = "debug.spill.threshold"

// settings lists the ways to run a query. The others are compared with the first, which is the plainest.
// A switch that must not change results gets a line here.
var settings = []setting{
	{name: "plain", keys: keys{
		"optimizer.disabled-rules": "all", "execution.scan.pruning.enabled": "false", "execution.join.runtime-filters.enabled": "false", "parallelism.default": "1",
	}},
	{name: "default"},
	{name: "no-pruning", keys: keys{"execution.scan.pruning.enabled": "false", "execution.join.runtime-filters.enabled": "false"}},
	{name: "text-files", textFiles: true},
	{name: "single-rows", keys: keys{"execution.batch-size": "1"}},
	{name: "parallel", keys: keys{"parallelism.default": "3", "execution.batch-size": "65"}},
	{name: "three-taskmanagers", taskManagers: 3, keys: keys{"parallelism.default": "4"}},
	{name: "by-sorting", keys: keys{"execution.join.strategy": "sort", "execution.aggregate.strategy": "sort", "parallelism.default": "2"}},
	{name: "generic-sorter", keys: keys{"execution.sorter.code-generation.enabled": "false", "execution.aggregate.strategy": "sort"}},
	{name: "spilling", poisoned: true, keys: keys{spillThreshold: "2kb", "execution.batch-size": "32"}},
	{name: "spilling-in-parallel", taskManagers: 3, poisoned: true, keys: keys{spillThreshold: "2kb", "parallelism.default": "2", "optimizer.disabled-rules": "all"}},
	{name: "poisoned", poisoned: true, keys: keys{"execution.batch-size": "7", "parallelism.default": "2"}},
}

func TestSettingsAgree(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { runSeed(t, seed) })
	}
}

func runSeed(t *testing.T, seed uint64) {
	tables := randomTables(rand.New(rand.NewPCG(seed, 0)))
	b := newBench(t, tables, rand.New(rand.NewPCG(seed, 1)))
	var tried, ran, withRows int
	spilled := map[string]int{}
	for i := range *queries {
		t.Run(fmt.Sprint("query=", i), func(t *testing.T) {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(2+i))), tables: tables}
			sql, ordered := g.statement()
			tried++
			want, refusal := b.answer(t, settings[0], sql, ordered)
			if refusal != nil {
				t.Logf("%v\n%s", refusal, sql)
			} else if ran++; len(want) > 1 {
				withRows++
			}
			for _, s := range settings[1:] {
				before := b.cluster(s).SpilledBytes()
				got, err := b.answer(t, s, sql, ordered)
				if b.cluster(s).SpilledBytes() > before {
					spilled[s.name]++
				}
				if fault := compare(want, refusal, got, err); fault != "" {
					t.Fatalf("seed %d: %q %v differs from %q\n%s\n\n%s\nRepeat it with: go test ./test/metamorphic -seed %[1]d -queries %[7]d -run '//query=%[8]d$'",
						seed, s.name, s.keys, settings[0].name, sql, fault, i+1, i)
				}
			}
		})
	}
	t.Logf("of %d queries, %d ran and %d had rows; so many spilled: %v", tried, ran, withRows, spilled)
	if tried < 50 || t.Failed() {
		return // too few to judge the generator by
	}
	if ran < tried*97/100 || withRows < tried*2/5 {
		t.Error("too few queries ran, or had rows")
	}
	for _, s := range settings {
		if s.keys[spillThreshold] != "" && spilled[s.name] < tried/4 {
			t.Errorf("too few queries spilled under %q", s.name)
		}
	}
}

// compare describes how two outcomes differ. Both may be refusals, but not internal errors.
func compare(want []string, wantErr error, got []string, err error) string {
	if errs := fmt.Sprintf("the first gave the error %v, and this one %v", wantErr, err); (wantErr == nil) != (err == nil) || strings.Contains(errs, "internal error") {
		return errs
	}
	if slices.Equal(want, got) {
		return ""
	}
	return fmt.Sprintf("%d and %d rows (-first +this)\n%.3000s", len(want)-1, len(got)-1, cmp.Diff(want, got))
}

// bench is a cluster for each number of TaskManagers. All have the same tables, in the databases parquet_files and text_files.
type bench map[int]*clustertest.Daemons

func (b bench) cluster(s setting) *clustertest.Daemons { return b[max(s.taskManagers, 1)] }

func newBench(t *testing.T, tables []table, r *rand.Rand) bench {
	dir := t.TempDir()
	declarations := []string{"CREATE DATABASE parquet_files", "CREATE DATABASE text_files"}
	var all []stored
	for i, table := range tables {
		for _, s := range []stored{{database: "parquet_files", format: "parquet"}, {database: "text_files", format: []string{"csv", "json"}[i%2]}} {
			s.table, s.dir, s.partitioned = table, filepath.Join(dir, s.database, table.name), r.IntN(3) == 0
			if err := os.MkdirAll(s.dir, 0o700); err != nil {
				t.Fatal(err)
			}
			all, declarations = append(all, s), append(declarations, s.declaration())
		}
	}
	b := bench{}
	mustRun := func(s setting, statements []string) {
		for _, statement := range statements {
			if _, err := read(b.cluster(s).Client.Query(t.Context(), statement, nil)); err != nil {
				t.Fatalf("%.500s: %v", statement, err)
			}
		}
	}
	for _, s := range settings {
		if n := max(s.taskManagers, 1); b[n] == nil {
			b[n] = clustertest.Start(t, n, nil)
			mustRun(s, declarations)
		}
	}
	for _, s := range all {
		if mustRun(settings[0], s.inserts()); r.IntN(4) > 0 {
			s.shrinkPages(t)
		}
	}
	return b
}

// answer returns a query's column types and then its rows, which are sorted unless their order is fixed.
func (b bench) answer(t *testing.T, s setting, sql string, ordered bool) ([]string, error) {
	if s.poisoned {
		defer memory.Poison()()
	}
	session := b.cluster(s).Client.NewSession(s.keys)
	if session.StartIn("parquet_files"); s.textFiles {
		session.StartIn("text_files")
	}
	lines, err := read(session.Query(t.Context(), sql))
	if err != nil {
		return nil, err
	}
	if !ordered {
		slices.Sort(lines[1:])
	}
	return lines, nil
}

func read(rows *client.Rows, err error) ([]string, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	lines := []string{fmt.Sprint(rows.Columns)}
	for rows.Next() {
		cells := slices.Clone(rows.Cells())
		for i, cell := range cells {
			if string(cell) == "-0.0" { // either zero may stand for a group of both
				cells[i] = cell[1:]
			}
		}
		lines = append(lines, string(bytes.Join(cells, []byte(" | "))))
	}
	return lines, rows.Err()
}
