package sharing

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/udf/blob"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/bundletest"
)

func wantBlobs(t *testing.T, m *SharedJarManager, want int) {
	t.Helper()
	synctest.Wait()
	if got, _ := m.Blobs.Usage(); got != want {
		t.Errorf("%d blobs, want %d", got, want)
	}
}

func TestAnUploadServesOneRequestOrExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := config.Default()
		m, private := New(cfg, zap.NewNop()), bundletest.Tiny(t, 2)
		_, _, err := m.Add("x", bundletest.Tiny(t, 1), false)
		used, err1 := m.Upload("x", private)
		unused, err2 := m.Upload("y", bundletest.Tiny(t, 3))
		scope := m.Scope()
		if err := errors.Join(err, err1, err2, scope.AddUpload(used)); err != nil {
			t.Fatal(err)
		}
		binding, err := scope.Bind([]*pb.BundleRef{{Name: "x"}}, cfg)
		if err != nil || bundle.Hash(binding.Bundles[0].Hash) != bundle.HashOf(private) || binding.Bundles[0].Origin != pb.BoundBundle_PRIVATE {
			t.Fatalf("the job's own bundle did not come first: %v, %v", binding.Bundles, err)
		}
		scope.Close()
		wantBlobs(t, m, 3)
		time.Sleep(config.UploadTimeout.Get(cfg))
		wantBlobs(t, m, 2)
		for _, id := range []string{used, unused} {
			if err := scope.AddUpload(id); !errors.Is(err, ErrGone) {
				t.Errorf("got %v", err)
			}
		}
		binding.Release()
		wantBlobs(t, m, 1)
	})
}

// fullOnce fails its next Save if told to.
type fullOnce struct {
	noIndex
	full bool
}

func (f *fullOnce) Save([]byte) error {
	if f.full {
		f.full = false
		return errors.New("no space left")
	}
	return nil
}

func TestAChangeThatIsNotStoredDoesNotHappen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		index := &fullOnce{}
		m, _ := Open(index, &blob.MemoryStore{}, config.Default(), zap.NewNop())
		first, _, _ := m.Add("x", bundletest.Tiny(t, 1), true)
		index.full = true
		_, _, replacing := m.Add("x", bundletest.Tiny(t, 2), true)
		index.full = true
		removing := m.Remove("x")
		if got, _ := m.Get("x"); !errors.Is(replacing, ErrStore) || !errors.Is(removing, ErrStore) || got != first {
			t.Errorf("%v, %v, %+v", replacing, removing, got)
		}
		wantBlobs(t, m, 1)
	})
}

func TestOnlyALocalScopeOpensJars(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.bundle")
	if err := os.WriteFile(path, bundletest.Tiny(t, 1), 0o600); err != nil {
		t.Fatal(err)
	}
	for pattern, shared := range map[string]int{"y.*": 0, "x.*": 1} {
		cfg, _ := config.Default().With(map[string]string{config.Jars.Name(): path, config.SharableJarPatterns.Name(): pattern})
		m := New(cfg, zap.NewNop())
		if _, err := m.Scope().Find("x.bundle", cfg); !errors.Is(err, ErrNotFound) {
			t.Errorf("got %v", err)
		}
		scope := m.LocalScope()
		_, err := scope.Find("x.bundle", cfg)
		scope.Close()
		m.Close()
		if blobs, _ := m.Blobs.Usage(); err != nil || blobs != shared || len(m.List()) != shared {
			t.Errorf("%s: %v, %d blobs, %v", pattern, err, blobs, m.List())
		}
	}
}
