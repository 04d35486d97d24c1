package etcd

import (
	"errors"
	"io/fs"

	"github.com/flottdb/flott/internal/udf/bundle"
)

// currentName is the name of the one record of a single.
const currentName = "current"

// single is a shelf with one record. It is a catalog.Store and a sharing.IndexStore.
type single struct{ shelf *shelf }

func (s single) Load() (record []byte, found bool, err error) {
	record, _, err = s.shelf.kind.Load(s.shelf.term.ctx, s.shelf, currentName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return record, err == nil, err
}

func (s single) Save(record []byte) error {
	return s.shelf.Put(s.shelf.term.ctx, currentName, s.shelf.kind.Seal(record))
}

func (single) Close() error { return nil }

func (s single) String() string { return s.shelf.place(currentName) }

// blobs is a blob.Store whose records are named by their hashes.
type blobs struct{ shelf *shelf }

func (b blobs) Put(hash bundle.Hash, archive []byte) error {
	return b.shelf.Put(b.shelf.term.ctx, hash.String(), b.shelf.kind.Seal(archive))
}

func (b blobs) Get(hash bundle.Hash) ([]byte, error) {
	archive, _, err := b.shelf.kind.Load(b.shelf.term.ctx, b.shelf, hash.String())
	return archive, err
}

func (b blobs) Delete(hash bundle.Hash) error {
	return b.shelf.kind.Discard(b.shelf.term.ctx, b.shelf, hash.String())
}

func (b blobs) List() (hashes []bundle.Hash, err error) {
	names, err := b.shelf.List(b.shelf.term.ctx, "")
	for _, name := range names {
		if hash, err := bundle.ParseHash(name); err == nil {
			hashes = append(hashes, hash)
		}
	}
	return hashes, err
}
