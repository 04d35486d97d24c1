package blob

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// DirStore is a Store in a directory that no other process uses. Each file is named by its hash.
type DirStore string

func (s DirStore) path(hash bundle.Hash) string { return filepath.Join(string(s), hash.String()) }

// Put implements Store.
func (s DirStore) Put(hash bundle.Hash, archive []byte) error {
	return fs.ReplacePrivate(s.path(hash), archive)
}

// Get implements Store.
func (s DirStore) Get(hash bundle.Hash) ([]byte, error) { return os.ReadFile(s.path(hash)) }

// Delete implements Store. It also removes what an interrupted Put left.
func (s DirStore) Delete(hash bundle.Hash) error {
	fs.RemoveUnfinished(s.path(hash))
	if err := os.Remove(s.path(hash)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// List implements Store. It includes the hashes of interrupted Puts, so that they are collected too.
func (s DirStore) List() (hashes []bundle.Hash, err error) {
	entries, err := os.ReadDir(string(s))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		name := strings.TrimPrefix(entry.Name(), fs.UnfinishedPrefix)
		if hash, err := bundle.ParseHash(name[:min(len(name), 2*len(bundle.Hash{}))]); err == nil {
			hashes = append(hashes, hash)
		}
	}
	return hashes, err
}
