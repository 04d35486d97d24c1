package etcd

import (
	"errors"
	"io/fs"

	"github.com/flottdb/flott/internal/udf/bundle"
)

// currentName is the name of the one record of a single.
const currentName = "current"

// single is a keyspace with one record. It is a sharing.IndexStore, and holds the catalog's root.
type single struct{ keyspace *keyspace }

func (s single) Load() (record []byte, found bool, err error) {
	record, _, err = s.keyspace.kind.Load(s.keyspace.term.ctx, s.keyspace, currentName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return record, err == nil, err
}

func (s single) Save(record []byte) error {
	return s.keyspace.Put(s.keyspace.term.ctx, currentName, s.keyspace.kind.Seal(record))
}

func (single) Close() error { return nil }

func (s single) String() string { return s.keyspace.place(currentName) }

// blobs is a blob.Store whose records are named by their hashes.
type blobs struct{ keyspace *keyspace }

func (b blobs) Put(hash bundle.Hash, archive []byte) error {
	return b.keyspace.Put(b.keyspace.term.ctx, hash.String(), b.keyspace.kind.Seal(archive))
}

func (b blobs) Get(hash bundle.Hash) ([]byte, error) {
	archive, _, err := b.keyspace.kind.Load(b.keyspace.term.ctx, b.keyspace, hash.String())
	return archive, err
}

func (b blobs) Delete(hash bundle.Hash) error {
	return b.keyspace.kind.Discard(b.keyspace.term.ctx, b.keyspace, hash.String())
}

func (b blobs) List() (hashes []bundle.Hash, err error) {
	names, err := b.keyspace.List(b.keyspace.term.ctx, "")
	for _, name := range names {
		if hash, err := bundle.ParseHash(name); err == nil {
			hashes = append(hashes, hash)
		}
	}
	return hashes, err
}
