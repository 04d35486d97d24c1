package disk

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/bundletest"
)

func TestAFileIsHashedAgainOnlyWhenItChanges(t *testing.T) {
	files, path := NewFiles(), filepath.Join(t.TempDir(), "a[1].bundle")
	for addend := range 2 {
		archive, stamp := bundletest.Tiny(t, addend), time.Unix(1e9, 0)
		if os.WriteFile(path, archive, 0o600) != nil || os.Chtimes(path, stamp, stamp) != nil {
			t.Fatal("cannot write the bundle")
		}
		for hits, tries := files.Stats().Hits, 0; files.Stats().Hits == hits; tries++ {
			if got, err := files.Describe(path); err != nil || got.Hash != bundle.HashOf(archive) || tries > 1000 {
				t.Fatalf("version %d, try %d: %v, %v", addend, tries, got, err)
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	if _, err := files.Describe(filepath.Dir(path)); err == nil {
		t.Error("a directory passed for a bundle")
	}
}

func TestPatternsMatchWholeNames(t *testing.T) {
	for pattern, want := range map[string]bool{`.*\.bundle`: true, `geo|geo-1\.bundle`: true, `geo.*?`: true, `geo`: false, `1\.bundle`: false} {
		if got, err := Sharable("geo-1.bundle", []string{"x", pattern}); got != want || err != nil {
			t.Errorf("%s: %v, %v", pattern, got, err)
		}
	}
	if _, err := Sharable("a", []string{"a", "*.bundle"}); err == nil {
		t.Error("a bad pattern passed")
	}
}

func TestTwoJarsCannotHaveOneName(t *testing.T) {
	if jars, err := Jars([]string{"/a/x", "file:///a/x"}); err != nil || len(jars) != 1 || jars["x"] != "/a/x" {
		t.Errorf("%v, %v", jars, err)
	}
	if _, err := Jars([]string{"/a/x", "/b/x"}); err == nil {
		t.Error("they can")
	}
}
