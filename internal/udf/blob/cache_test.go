package blob

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/flottdb/flott/internal/udf/bundle"
)

// getter returns a function that gets a text through the cache, and says whether that took a download.
func getter(t *testing.T, c *Cache) func(text string, keep bool) bool {
	return func(text string, keep bool) (downloaded bool) {
		t.Helper()
		got, err := c.Get(t.Context(), bundle.HashOf([]byte(text)), keep, func(context.Context, bundle.Hash) ([]byte, error) {
			downloaded = true
			return []byte(text), nil
		})
		if err != nil || string(got) != text {
			t.Fatalf("got %q, %v; want %q", got, err, text)
		}
		return downloaded
	}
}

func TestCacheIsBoundedAndLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	c := NewCache(dir, 10)
	defer c.Clear()
	get := getter(t, c)
	for i, step := range []struct {
		text             string
		keep, downloaded bool
	}{
		{"aaaa", true, true}, {"aaaa", true, false}, {"bbbb", true, true}, {"aaaa", true, false}, {"cccc", true, true},
		{"aaaa", true, false}, {"bbbb", false, true}, {"bbbb", false, true}, {"more than ten", true, true}, {"cccc", true, false},
	} {
		if got := get(step.text, step.keep); got != step.downloaded {
			t.Errorf("step %d: downloaded is %v", i, got)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != 0 || c.Stats().Bytes != 8 {
		t.Errorf("files %v, %+v", files, c.Stats())
	}
}

func TestCacheChecksHashes(t *testing.T) {
	c, hash := NewCache(t.TempDir(), 100), bundle.HashOf([]byte("archive"))
	defer c.Clear()
	_, err := c.Get(t.Context(), hash, true, func(context.Context, bundle.Hash) ([]byte, error) { return []byte("other"), nil })
	if err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a wrong download: %v", err)
	}
	get := getter(t, c)
	get("archive", true)
	entry, _ := c.files.Peek(hash)
	if _, err := entry.file.WriteAt([]byte("X"), 2); err != nil {
		t.Fatal(err)
	}
	if !get("archive", true) || get("archive", true) {
		t.Error("a damaged entry was not downloaded exactly once more")
	}
}

func TestConcurrentJobsShareADownloadButNotACancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, hash, arrive, downloads := NewCache(t.TempDir(), 100), bundle.HashOf([]byte("archive")), make(chan struct{}), 0
		download := func(ctx context.Context, _ bundle.Hash) ([]byte, error) {
			downloads++
			select {
			case <-arrive:
				return []byte("archive"), nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		first, cancel := context.WithCancel(t.Context())
		var jobs sync.WaitGroup
		jobs.Go(func() {
			if _, err := c.Get(first, hash, false, download); !errors.Is(err, context.Canceled) {
				t.Errorf("the cancelled job: %v", err)
			}
		})
		synctest.Wait()
		for range 8 {
			jobs.Go(func() {
				if got, err := c.Get(t.Context(), hash, false, download); string(got) != "archive" {
					t.Errorf("got %q, %v", got, err)
				}
			})
		}
		synctest.Wait()
		cancel()
		synctest.Wait()
		close(arrive)
		jobs.Wait()
		if downloads != 2 {
			t.Errorf("%d downloads, want the cancelled one and one more", downloads)
		}
	})
}
