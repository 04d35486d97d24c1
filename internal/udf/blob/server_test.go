package blob

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/udf/bundle"
)

func TestServerCollectsOrphansAndMendsDamage(t *testing.T) {
	dir, kept, orphan := t.TempDir(), bundle.HashOf([]byte("kept")), bundle.HashOf([]byte("orphan")).String()
	for _, name := range []string{kept.String(), orphan, ".unfinished-" + bundle.HashOf(nil).String() + ".X"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("damaged"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s, err := NewServer(DirStore(dir), []Held{{kept, 4}}, zap.NewNop())
	if files, _ := os.ReadDir(dir); err != nil || len(files) != 1 {
		t.Fatalf("%v, %v", files, err)
	}
	if _, err := s.Get(kept); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
	if err := s.Put(kept, []byte("kept")); err != nil {
		t.Fatal(err)
	}
	s.Release(kept)
	s.collecting.Wait()
	if got, err := s.Get(kept); string(got) != "kept" {
		t.Errorf("got %q, %v", got, err)
	}
	s.Release(kept)
	s.Close()
	if files, _ := os.ReadDir(dir); len(files) != 0 {
		t.Errorf("left %v", files)
	}
}

func TestCollectionSparesAnArchiveThatHasReturned(t *testing.T) {
	s, _ := NewServer(&MemoryStore{}, nil, zap.NewNop())
	hash := bundle.HashOf([]byte("a"))
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			for range 2000 {
				err := s.Put(hash, []byte("a"))
				if err == nil {
					_, err = s.Get(hash)
				}
				if err != nil {
					t.Error(err)
					return
				}
				s.Release(hash)
			}
		})
	}
	users.Wait()
	s.Close()
	if blobs, bytes := s.Usage(); blobs != 0 || bytes != 0 {
		t.Errorf("%d blobs of %d bytes are left", blobs, bytes)
	}
}
