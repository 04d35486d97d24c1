package fs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/base/config"
)

func putFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func sizesIn(t *testing.T, dir string) (sizes []int64) {
	t.Helper()
	files, err := listFiles(t.Context(), Local(), dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		sizes = append(sizes, f.Size)
	}
	return sizes
}

// cachedDirectory returns a directory with a file of one byte and a subdirectory, both of whose listings are cached.
func cachedDirectory(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if !stampsDirectories(dir) {
		t.Skip("listings of this file system are not cached")
	}
	putFile(t, filepath.Join(dir, "a"), "1")
	if err := os.Mkdir(filepath.Join(dir, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(2 * coarseSettleTime); time.Now().Before(deadline); time.Sleep(settleTime / 5) {
		before := ListingCacheStats()
		if sizesIn(t, dir); ListingCacheStats().Hits == before.Hits+2 {
			return dir
		}
	}
	t.Fatal("the listings were never cached")
	return ""
}

func TestCachedListingsAreNeverStale(t *testing.T) {
	for name, c := range map[string]struct {
		path, text string // no text removes the file
		want       []int64
	}{
		"added":       {"b", "22", []int64{1, 2}},
		"added below": {"sub/b", "22", []int64{1, 2}},
		"rewritten":   {"a", "333", []int64{3}},
		"removed":     {"a", "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			dir := cachedDirectory(t)
			if path := filepath.Join(dir, c.path); c.text != "" {
				putFile(t, path, c.text)
			} else if err := os.Remove(path); err != nil {
				t.Fatal(err)
			}
			if got := sizesIn(t, dir); !slices.Equal(got, c.want) {
				t.Errorf("got the sizes %v, want %v", got, c.want)
			}
		})
	}
}

func TestFilesAddedWithinOneTickAreListed(t *testing.T) {
	dir := t.TempDir()
	for i := range 26 {
		putFile(t, filepath.Join(dir, string(rune('a'+i))), "1")
		if got := len(sizesIn(t, dir)); got != i+1 {
			t.Fatalf("got %d files, want %d", got, i+1)
		}
	}
}

func TestKeysTurnTheCachesOff(t *testing.T) {
	if config.FooterCacheSize.Get(config.Default()) != defaultFactBytes || config.ListingCacheSize.Get(config.Default()) != defaultListingBytes {
		t.Error("the caches do not start at their keys' defaults")
	}
	dir := cachedDirectory(t)
	cfg, err := config.Default().With(map[string]string{config.FooterCacheSize.Name(): "0", config.ListingCacheSize.Name(): "0"})
	if err != nil {
		t.Fatal(err)
	}
	defer facts.Resize(upTo(defaultFactBytes))
	defer listings.Resize(upTo(defaultListingBytes))
	SizeCaches(cfg)
	SizeCaches(config.Default())
	sizesIn(t, dir)
	if _, err := Cached(File{Settled: true}, "one", func() (int, int, error) { return 1, 8, nil }); err != nil {
		t.Fatal(err)
	}
	if l, f := ListingCacheStats(), FactCacheStats(); l.Entries+f.Entries != 0 {
		t.Errorf("kept %+v and %+v", l, f)
	}
}

func BenchmarkList(b *testing.B) {
	dir := b.TempDir()
	for i := range 1000 {
		putFile(b, filepath.Join(dir, fmt.Sprintf("part-%04d.csv", i)), "1")
	}
	time.Sleep(2 * settleTime)
	for name, bytes := range map[string]int64{"uncached": 0, "cached": defaultListingBytes} {
		b.Run(name, func(b *testing.B) {
			listings.Resize(upTo(bytes))
			defer listings.Resize(upTo(defaultListingBytes))
			for b.Loop() {
				if _, err := listFiles(b.Context(), Local(), dir); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
