package sharing

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/udf/blob"
	"github.com/flottdb/flott/internal/udf/bundle"
)

func golden(t *testing.T) string {
	t.Helper()
	record, err := os.ReadFile("testdata/index-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(record)
}

func TestVersionOneIsReadAndWritten(t *testing.T) {
	bundles, err := decodeIndex([]byte(golden(t)))
	if err != nil || len(bundles) != 1 || bundles[0].Name != "geo.bundle" || bundles[0].Hash[31] != 0xab {
		t.Fatalf("%+v, %v", bundles, err)
	}
	if record, err := encodeIndex(bundles); string(record) != golden(t) {
		t.Errorf("%s, %v", record, err)
	}
}

func TestABadIndexIsNamedAndNothingChanges(t *testing.T) {
	good := golden(t)
	for record, want := range map[string]string{
		"": "damaged", "{}": "damaged", good[:len(good)/2]: "damaged", strings.Replace(good, "abab", "abac", 1): "checksum",
		`{"version": 2, "checksum": "other"}`: "version 2",
	} {
		path, store := filepath.Join(t.TempDir(), "index.json"), &blob.MemoryStore{}
		if os.WriteFile(path, []byte(record), 0o600) != nil || store.Put(bundle.Hash{1}, nil) != nil {
			t.Fatal("cannot fill the stores")
		}
		_, err := Open(IndexFile(path), store, config.Default(), zap.NewNop())
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", record, err, want)
		}
		after, _ := os.ReadFile(path)
		if blobs, _ := store.List(); !bytes.Equal(after, []byte(record)) || len(blobs) != 1 {
			t.Errorf("%.40q: a store changed", record)
		}
	}
}
