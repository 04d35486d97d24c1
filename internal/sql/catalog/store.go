package catalog

// Store keeps one record for one Catalog, which makes one call at a time.
type Store interface {
	// Load returns the record, if one was ever saved.
	Load() (record []byte, found bool, err error)
	// Save replaces the record, and returns once that will outlast a crash. Whatever happens, a later Load
	// finds either this record or the one before it, whole.
	Save(record []byte) error
	Close() error
	// String names the record's place, for messages.
	String() string
}

// MemoryStore is a Store that ends with its process. The zero value is empty.
type MemoryStore struct{ record []byte }

// Load implements Store.
func (s *MemoryStore) Load() ([]byte, bool, error) { return s.record, s.record != nil, nil }

// Save implements Store.
func (s *MemoryStore) Save(record []byte) error {
	s.record = record
	return nil
}

// Close implements Store.
func (*MemoryStore) Close() error { return nil }

func (*MemoryStore) String() string { return "memory" }
