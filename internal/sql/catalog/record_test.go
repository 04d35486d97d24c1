package catalog

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/data/types"
)

// golden uses every field of the stored form.
func golden() *Snapshot {
	tags := types.Nested(types.Array, types.Field{Name: "element", Type: types.Type{Kind: types.String, Precision: 3, Padded: true}})
	return &Snapshot{Revision: 3, SystemFunctions: MapOf(map[string]*Function{"twice": {Bundle: "maths.bundle", Export: "double"}}), Databases: MapOf(map[string]*Database{
		DefaultDatabase: {Functions: MapOf(map[string]*Function{"add_one": {Bundle: "example.bundle", Export: "add_one"}})},
		"shop": {Comment: "Sales <é>", Options: map[string]string{"owner": "finance"}, Relations: MapOf(map[string]*Relation{
			"orders": {Comment: "One row an order", Table: &Table{
				Path: "/data/orders", Format: "csv", Options: map[string]string{"csv.field-delimiter": "|"},
				PrimaryKey: []string{"id"}, PartitionedBy: []string{"id"},
				Columns: []Column{
					{Name: "id", Type: Type{types.Of(types.BigInt)}, NotNull: true},
					{Name: "total", Type: Type{types.DecimalOf(15, 2)}, Comment: "In euros"},
					{Name: "tags", Type: Type{tags}},
				},
			}},
			"totals": {View: &View{Query: "SELECT total FROM `shop`.orders", Columns: []string{"amount"}, Renamed: []string{"total"}}},
		})},
	})}
}

func spelled(t *testing.T, s *Snapshot) string {
	t.Helper()
	record, err := seal(wholeVersion, s)
	if err != nil {
		t.Fatal(err)
	}
	return string(record)
}

// contents returns a directory's files by their paths in it, without its lock.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == lockName {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// wantStored opens a directory, which that must not change.
func wantStored(t *testing.T, dir string, want *Snapshot) *Catalog {
	t.Helper()
	before := contents(t, dir)
	c, err := openDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	if got := spelled(t, c.Snapshot()); got != spelled(t, want) || !maps.Equal(before, contents(t, dir)) {
		t.Fatalf("got %s from %v", got, contents(t, dir))
	}
	return c
}

// The files in testdata are never rewritten: users have ones like them. A new version adds files.
func TestFormatVersion1BecomesVersion2(t *testing.T) {
	dir := t.TempDir()
	record, err := os.ReadFile("testdata/version1.json")
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, recordName), record, 0o600)); err != nil || spelled(t, golden()) != string(record) {
		t.Fatal(err, spelled(t, golden()))
	}
	c := wantStored(t, dir, golden())
	if err := errors.Join(put(c, "v", someView()), c.Close()); err != nil {
		t.Fatal(err)
	}
	want := golden().WithRelation(DefaultDatabase, "v", someView())
	want.Revision++
	wantStored(t, dir, want)
	// That is what makes a release which reads only version 1 refuse the directory.
	if root := contents(t, dir)[recordName]; !strings.HasPrefix(root, `{"version":2,`) {
		t.Errorf("the root is %s", root)
	}
}

func copyOfVersion2(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/version2")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFormatVersion2(t *testing.T) {
	dir := copyOfVersion2(t)
	stored := wantStored(t, dir, golden()).storage.pages[0]
	fresh := &storage{store: &MemoryStore{}, pageOf: map[key]*page{}}
	if err := fresh.save(empty(), golden()); err != nil || fresh.pages[0].CRC32 != stored.CRC32 {
		t.Errorf("got %v and %s", err, fresh.pages[0].seal())
	}
	if record, err := Export(dir); err != nil || string(record) != spelled(t, golden()) {
		t.Errorf("exported %s, %v", record, err)
	}
}

func TestEveryCutFlippedBitAndMissingFileIsNamed(t *testing.T) {
	version1 := t.TempDir()
	if err := os.WriteFile(filepath.Join(version1, recordName), []byte(spelled(t, golden())), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{version1, copyOfVersion2(t)} {
		for name, content := range contents(t, dir) {
			refused := func(damaged []byte) {
				t.Helper()
				store := &watchedStore{}
				for other, content := range contents(t, dir) {
					record := []byte(content)
					if other == name {
						record = damaged
					}
					if other == recordName {
						store.record = record
					} else if record != nil {
						store.pages = map[string][]byte{filepath.Base(other): record}
					}
				}
				store.step = func(func() error) error { t.Fatal("a damaged catalog was changed"); return nil }
				if _, err := Open(store); err == nil || name != recordName && !strings.Contains(err.Error(), filepath.Base(name)) {
					t.Fatalf("%s as %q gave %v", name, damaged, err)
				}
			}
			for i := range len(content) - 1 {
				flipped := []byte(content)
				flipped[i] ^= 1
				refused(flipped)
				refused(flipped[:i])
			}
			if dir != version1 {
				refused(nil)
			}
		}
	}
}

func TestStartRemovesWhatACrashLeft(t *testing.T) {
	dir := copyOfVersion2(t)
	want, orphan := contents(t, dir), strings.Repeat("A", 26)+".jsonl"
	want[PagesDirectory+"/"+orphan+".bak"] = "{"
	for _, name := range []string{orphan, ".unfinished-" + orphan + ".XYZ", orphan + ".bak"} {
		if err := os.WriteFile(filepath.Join(dir, PagesDirectory, name), []byte("{"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := openDir(dir)
	if err != nil || c.Close() != nil || !maps.Equal(contents(t, dir), want) {
		t.Errorf("got %v and %v", err, contents(t, dir))
	}
}
