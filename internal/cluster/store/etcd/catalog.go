package etcd

import (
	"context"

	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/fs"
)

// catalogStore is a catalog.Store. Only its root has a key, so a change of any size is one small transaction under the fence.
// Pages need no fence: one counts only while the root lists it, and its name is never used again.
type catalogStore struct {
	single
	pages store.Directory
}

func (s catalogStore) context() context.Context { return s.keyspace.term.ctx }

func (s catalogStore) SavePage(name string, content []byte) error {
	if err := s.pages.Put(s.context(), name, content); err == nil || s.context().Err() == nil {
		return err
	}
	return store.ErrFenced
}

func (s catalogStore) LoadPage(name string) ([]byte, error) {
	content, _, err := s.pages.Get(s.context(), name)
	return content, err
}

func (s catalogStore) RemovePage(name string) error { return s.pages.Remove(s.context(), name) }

func (s catalogStore) ListPages() ([]string, error) {
	names, err := s.pages.List(s.context(), "")
	if err != nil {
		return nil, err
	}
	unfinished, err := s.pages.List(s.context(), fs.UnfinishedPrefix)
	return append(names, unfinished...), err
}

func (s catalogStore) PagePath(name string) string { return s.pages.Path(name) }
