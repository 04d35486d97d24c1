package catalog

import (
	"io/fs"
	"maps"
	"slices"
)

// PagesDirectory names the directory in which a Store has its pages.
const PagesDirectory = "catalog-pages"

// Store keeps a root record and its pages for one Catalog, which makes one call at a time.
type Store interface {
	// Load returns the root, if one was ever saved.
	Load() (record []byte, found bool, err error)
	// Save replaces the root, and returns once that will outlast a crash. Whatever happens, a later Load
	// finds either this record or the one before it, whole.
	Save(record []byte) error
	// SavePage adds a page, and returns once that will outlast a crash.
	SavePage(name string, content []byte) error
	LoadPage(name string) ([]byte, error)
	RemovePage(name string) error
	// ListPages includes what an interrupted SavePage left.
	ListPages() ([]string, error)
	Close() error
	// String and PagePath name the places of the root and of a page, for messages.
	String() string
	PagePath(name string) string
}

// MemoryStore is a Store that ends with its process. The zero value is empty.
type MemoryStore struct {
	record []byte
	pages  map[string][]byte
}

// Load implements Store.
func (s *MemoryStore) Load() ([]byte, bool, error) { return s.record, s.record != nil, nil }

// Save implements Store.
func (s *MemoryStore) Save(record []byte) error {
	s.record = record
	return nil
}

// SavePage implements Store.
func (s *MemoryStore) SavePage(name string, content []byte) error {
	if s.pages == nil {
		s.pages = map[string][]byte{}
	}
	s.pages[name] = content
	return nil
}

// LoadPage implements Store.
func (s *MemoryStore) LoadPage(name string) ([]byte, error) {
	if content, ok := s.pages[name]; ok {
		return content, nil
	}
	return nil, fs.ErrNotExist
}

// RemovePage implements Store.
func (s *MemoryStore) RemovePage(name string) error {
	delete(s.pages, name)
	return nil
}

// ListPages implements Store.
func (s *MemoryStore) ListPages() ([]string, error) { return slices.Sorted(maps.Keys(s.pages)), nil }

// Close implements Store.
func (*MemoryStore) Close() error { return nil }

func (*MemoryStore) String() string { return "memory" }

// PagePath implements Store.
func (*MemoryStore) PagePath(name string) string { return name }
