// Package sqlscript runs the SQL scripts in testdata on a JobManager with two TaskManagers, each script under several
// settings that must all give its answers.
//
// A script is blocks with blank lines between them. Lines that start with # are comments, and $DIR is a folder for
// the script's files.
//
//	file t.csv             writes the following lines to $DIR/t.csv
//
//	bundle example.bundle  shares that bundle of package bundletest, or faulty.bundle
//
//	CREATE VIEW v AS ...   a statement that must succeed
//
//	SELECT a, b FROM v
//	----                   the rows, in any order, cells parted by " | "
//	1 | one
//	2 | NULL
//
// Words after the dashes: "ordered" compares the order too, "columns" expects a first line of names and types, "approx"
// rounds fractions to ten digits, and "error" expects a failure whose message holds the following text.
// The empty string is written as two single quotes, and a line break in a value as \n.
//
// Each setting gets a new cluster, unless the script shares bundles, which take seconds to compile. Such a script drops
// what it has created.
//
// With -rewrite, the first setting's answers replace those in the scripts. Review them as a diff.
package sqlscript

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/launch/minicluster/clustertest"
)

var rewrite = flag.Bool("rewrite", false, "replace the answers in the scripts")

type setting struct {
	name string
	keys map[string]string
	// encode, if set, makes a query travel as a job graph.
	encode   graphEncoding
	poisoned bool
}

const spillThreshold = "debug.spill.threshold"

var settings = []setting{
	{name: "default"},
	{name: "parallel-single-rows", keys: map[string]string{"parallelism.default": "3", "execution.batch-size": "1"}},
	{name: "no-rules", keys: map[string]string{
		"optimizer.disabled-rules": "all", "execution.sorter.code-generation.enabled": "false", "execution.join.runtime-filters.enabled": "false",
	}},
	{name: "protobuf", encode: asProtobuf, keys: map[string]string{
		"parallelism.default": "2", "execution.batch-size": "3", "short.cut.checkpoint.on.slave": "false",
	}},
	{name: "by-stages", keys: map[string]string{
		"parallelism.default": "3", "short.cut.checkpoint.on.master": "false", "short.cut.checkpoint.on.slave": "false",
	}},
	{name: "by-sorting", encode: asProtobuf, keys: map[string]string{
		"parallelism.default": "3", "execution.batch-size": "2", "execution.join.strategy": "sort", "execution.aggregate.strategy": "sort",
	}},
	{name: "json-no-rules", keys: map[string]string{"parallelism.default": "4", "optimizer.disabled-rules": "all"}, encode: asJSON},
	{name: "spilling", keys: map[string]string{spillThreshold: "1", "execution.batch-size": "2"}},
	{name: "poisoned", poisoned: true, keys: map[string]string{"parallelism.default": "2", "execution.batch-size": "2"}},
	{name: "spilling-poisoned", poisoned: true, keys: map[string]string{
		spillThreshold: "1", "parallelism.default": "2", "execution.join.strategy": "sort", "execution.aggregate.strategy": "sort",
	}},
}

type block struct {
	line int
	// head is the block's text as far as its dashes.
	head, sql string
	checked   bool
	words     []string
	want      []string
}

func parseScript(text string) []*block {
	var blocks []*block
	line := 1
	for part := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n\n") {
		b := &block{line: line}
		line += strings.Count(part, "\n") + 2
		for text := range strings.SplitSeq(part, "\n") {
			if b.checked {
				b.want = append(b.want, text)
				continue
			}
			b.head += text + "\n"
			if b.checked = strings.HasPrefix(text, "----"); b.checked {
				b.words = strings.Fields(text)[1:]
			} else if !strings.HasPrefix(text, "#") && text != "" {
				b.sql += text + "\n"
			}
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (b *block) has(word string) bool { return slices.Contains(b.words, word) }

// canonical sorts the rows if their order does not count.
func (b *block) canonical(lines []string) []string {
	lines = append([]string{}, lines...)
	if rows := lines; !b.has("ordered") {
		if b.has("columns") && len(rows) > 0 {
			rows = rows[1:]
		}
		slices.Sort(rows)
	}
	return lines
}

func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.sql")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".sql"), func(t *testing.T) {
			daemons := startDaemons
			if strings.Contains("\n"+readFile(t, path), "\nbundle ") {
				shared := startDaemons(t)
				daemons = func(testing.TB) *clustertest.Daemons { return shared }
			}
			for i, s := range settings {
				t.Run(s.name, func(t *testing.T) { runScript(t, path, connect(t, daemons(t), s), *rewrite && i == 0) })
			}
		})
	}
}

func TestSpillingSettingsSpill(t *testing.T) {
	for _, s := range settings {
		c := connect(t, startDaemons(t), s)
		for _, query := range []string{
			"SELECT x FROM t ORDER BY x", "SELECT x, COUNT(*) FROM t GROUP BY x", "SELECT * FROM t JOIN t AS u ON t.x = u.x", "SELECT RANK() OVER (ORDER BY x) FROM t",
		} {
			before := c.SpilledBytes()
			_, err := c.answer(t.Context(), "WITH t (x) AS (VALUES 3, 1, 2) "+query, false, false)
			if spilled := c.SpilledBytes() > before; err != nil || spilled != (s.keys[spillThreshold] != "") {
				t.Errorf("%s, under %s: spilled is %t, and the error %v", query, s.name, spilled, err)
			}
		}
	}
}

func runScript(t *testing.T, path string, c *cluster, record bool) {
	if c.poisoned {
		defer memory.Poison()()
	}
	dir, blocks := t.TempDir(), parseScript(readFile(t, path))
	for _, b := range blocks {
		if b.sql != "" && !b.writeFile(t, dir) && !c.addBundle(t, b) {
			b.check(t, path, c, dir, record)
		}
	}
	if record {
		var parts []string
		for _, b := range blocks {
			parts = append(parts, strings.TrimSuffix(b.head+strings.Join(b.want, "\n"), "\n"))
		}
		writeFile(t, path, strings.Join(parts, "\n\n")+"\n")
	}
}

// writeFile writes the block's file, if it is one.
func (b *block) writeFile(t testing.TB, dir string) bool {
	rest, ok := strings.CutPrefix(b.sql, "file ")
	if ok {
		name, content, _ := strings.Cut(rest, "\n")
		writeFile(t, filepath.Join(dir, name), content)
	}
	return ok
}

func (b *block) check(t *testing.T, path string, c *cluster, dir string, record bool) {
	got, err := c.answer(t.Context(), strings.ReplaceAll(strings.TrimSpace(b.sql), "$DIR", dir), b.has("columns"), b.has("approx"))
	for i := range got {
		got[i] = strings.ReplaceAll(got[i], dir, "$DIR")
	}
	switch {
	case err != nil && b.has("error"):
		message := strings.ReplaceAll(err.Error(), dir, "$DIR")
		if record && len(b.want) == 0 {
			b.want = []string{message}
		}
		if want := strings.Join(b.want, "\n"); want == "" || !strings.Contains(message, want) || strings.Contains(message, "internal error") {
			t.Errorf("%s:%d: %s\ngot the error %s\nwant          %s", path, b.line, b.sql, message, want)
		}
	case err != nil || b.has("error"):
		t.Errorf("%s:%d: %s\ngot %q and the error %v", path, b.line, b.sql, got, err)
	case b.checked && record:
		b.want = b.canonical(got)
	case b.checked:
		if diff := cmp.Diff(b.canonical(b.want), b.canonical(got)); diff != "" {
			t.Errorf("%s:%d: %s\n(-want +got)\n%s", path, b.line, b.sql, diff)
		}
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}
