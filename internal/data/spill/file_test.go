package spill

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func TestBatchesComeBackAndDamageIsNoticed(t *testing.T) {
	var device Device
	store := &Store{Dirs: []string{t.TempDir()}, Wrap: func(d Device) Device { device = d; return d }}
	file, err := store.Create()
	if err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(store.Dirs[0]); len(left) > 0 {
		t.Errorf("a crash would leave %v", left)
	}
	text := types.Of(types.String)
	words := []string{"first", "second"}
	for _, word := range words {
		if err := file.Write(&vector.Batch{Cols: []*vector.Vector{vector.FromValues(text, types.Value{Text: word})}, Len: 1}); err != nil {
			t.Fatal(err)
		}
	}
	b, offset := vector.NewBatch([]types.Type{text}), int64(0)
	for _, word := range words {
		if offset, err = file.ReadAt(offset, b); err != nil || string(b.Cols[0].Bytes(0)) != word {
			t.Fatalf("reading %q: %v", word, err)
		}
	}
	if _, err := device.WriteAt([]byte{'X'}, 18); err != nil {
		t.Fatal(err)
	}
	if _, err := file.ReadAt(0, b); err == nil || !strings.Contains(err.Error(), "damaged at byte 0: wrong checksum") {
		t.Errorf("got %v", err)
	}
	file.Close()
	if store.Open() != 0 || store.Written() != offset {
		t.Errorf("%d files open, %d bytes written", store.Open(), store.Written())
	}
}

func TestMissingDirectoryNamesTheKey(t *testing.T) {
	store := &Store{Dirs: []string{filepath.Join(t.TempDir(), "gone")}}
	if _, err := store.Create(); err == nil || !strings.Contains(err.Error(), "gone (io.tmp.dirs)") {
		t.Errorf("got %v", err)
	}
}
