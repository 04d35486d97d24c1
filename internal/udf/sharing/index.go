package sharing

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/udf/bundle"
)

const indexVersion = 1

// IndexStore keeps the one record that lists the shared bundles. It gets one call at a time.
type IndexStore interface {
	// Load returns the record, if one was ever saved.
	Load() (record []byte, found bool, err error)
	// Save replaces the record, and returns once that will outlast a crash.
	Save(record []byte) error
	// String names the record's place, for messages.
	String() string
}

// IndexFile is an IndexStore at a path that no other process uses.
type IndexFile string

// Load implements IndexStore.
func (f IndexFile) Load() ([]byte, bool, error) {
	fs.RemoveUnfinished(string(f))
	record, err := os.ReadFile(string(f))
	if errors.Is(err, os.ErrNotExist) {
		return nil, false, nil
	}
	return record, err == nil, err
}

// Save implements IndexStore.
func (f IndexFile) Save(record []byte) error {
	return fs.ReplacePrivate(string(f), record)
}

func (f IndexFile) String() string { return string(f) }

// noIndex is the IndexStore of a manager that ends with its process.
type noIndex struct{}

func (noIndex) Load() ([]byte, bool, error) { return nil, false, nil }
func (noIndex) Save([]byte) error           { return nil }
func (noIndex) String() string              { return "memory" }

// index is the stored record. It has a checksum because a wrong digit in a hash would get a bundle collected.
type index struct {
	Version int `json:"version"`
	// Checksum is the CRC-32 of Bundles without white space.
	Checksum uint32          `json:"checksum"`
	Bundles  json.RawMessage `json:"bundles"`
}

func encodeIndex(bundles []Shared) ([]byte, error) {
	list, err := json.Marshal(bundles)
	if err != nil {
		return nil, err
	}
	record, err := json.MarshalIndent(index{Version: indexVersion, Checksum: crc32.ChecksumIEEE(list), Bundles: list}, "", "  ")
	return append(record, '\n'), err
}

func decodeIndex(record []byte) (bundles []Shared, err error) {
	var stored index
	err = json.Unmarshal(record, &stored)
	if stored.Version > indexVersion {
		return nil, fmt.Errorf("it has format version %d, newer than the %d that this Flott reads", stored.Version, indexVersion)
	}
	if err == nil {
		bundles, err = stored.bundles()
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return bundles, nil
}

func (stored index) bundles() (bundles []Shared, err error) {
	var list bytes.Buffer
	if stored.Version < 1 || json.Compact(&list, stored.Bundles) != nil || crc32.ChecksumIEEE(list.Bytes()) != stored.Checksum {
		return nil, errors.New("its version or its checksum is wrong")
	}
	if err := json.Unmarshal(list.Bytes(), &bundles); err != nil {
		return nil, err
	}
	for _, b := range bundles {
		if bundle.CheckName(b.Name) != nil || b.Manifest == nil {
			return nil, fmt.Errorf("the entry %.100q has a bad name or no manifest", b.Name)
		}
	}
	return bundles, nil
}
