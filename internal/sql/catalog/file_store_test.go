package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func openDir(dir string) (*Catalog, error) {
	store, err := OpenFileStore(dir)
	if err != nil {
		return nil, err
	}
	return Open(store)
}

func TestDirectoryHasOneOwnerAtATime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	first, err := openDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := openDir(dir); err == nil || !strings.Contains(err.Error(), dir+" is in use") {
		t.Errorf("a second owner got %v", err)
	}
	unfinished := filepath.Join(dir, ".unfinished-"+recordName+".X")
	if err := errors.Join(put(first, "v", someView()), first.Close(), os.WriteFile(unfinished, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := put(first, "late", someView()); !errors.Is(err, ErrStore) {
		t.Errorf("a change after Close gave %v", err)
	}
	second, err := openDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	if _, err := os.Stat(unfinished); !errors.Is(err, fs.ErrNotExist) || !slices.Equal(names(second), []string{"v"}) {
		t.Errorf("got %v, and %v for the unfinished file", names(second), err)
	}
}

func TestUnreadableFileIsNamedAndLeftAlone(t *testing.T) {
	// One directory serves every case, so each failure must also release the lock.
	dir := t.TempDir()
	path := filepath.Join(dir, recordName)
	for content, cause := range map[string]string{
		"":                                     "damaged",
		"null":                                 "no format version",
		`{"version":1,"crc32":1,"catalog":{}}`: "checksum",
		`{"version":3,"crc32":"other"}`:        "format version 3",
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := openDir(dir); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gave %v", content, err)
		}
		if after, err := os.ReadFile(path); err != nil || string(after) != content {
			t.Errorf("%q became %q, %v", content, after, err)
		}
	}
}
