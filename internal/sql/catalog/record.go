package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
)

const (
	// formatVersion must rise with every addition to the stored form, so that an older program refuses
	// the record and does not drop what it cannot read.
	formatVersion = 2
	// wholeVersion is that of a record which holds a Snapshot, and not a root.
	wholeVersion = 1
)

// envelope is the stored record. Only "version" is certain to mean the same in every version.
type envelope struct {
	Version int             `json:"version"`
	CRC32   uint32          `json:"crc32"` // of the bytes of Catalog
	Catalog json.RawMessage `json:"catalog"`
}

// root lists the pages of one revision.
type root struct {
	Revision uint64    `json:"revision,omitempty"`
	Pages    []pageRef `json:"pages,omitempty"`
}

func seal(version int, value any) ([]byte, error) {
	content, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `{"version":%d,"crc32":%d,"catalog":%s}`+"\n", version, crc32.ChecksumIEEE(content), content), nil
}

func unseal(record []byte) (e envelope, err error) {
	switch err := json.Unmarshal(record, &e); {
	case e.Version > formatVersion:
		return e, fmt.Errorf("a newer Flott wrote it in format version %d, and this one reads up to version %d", e.Version, formatVersion)
	case err != nil:
		return e, damaged(err)
	case e.Version < 1:
		return e, damaged(errors.New("it has no format version"))
	case crc32.ChecksumIEEE(e.Catalog) != e.CRC32:
		return e, damaged(errors.New("its checksum does not match"))
	}
	return e, nil
}

// whole returns the snapshot in a record of wholeVersion.
func (e envelope) whole() (*Snapshot, error) {
	s := &Snapshot{}
	err := decodeStrictly(e.Catalog, s)
	if err == nil {
		err = s.Validate()
	}
	if err == nil && s.Databases.Get(DefaultDatabase) == nil {
		err = errors.New("it lacks " + DefaultDatabase)
	}
	if err != nil {
		return nil, damaged(err)
	}
	return s, nil
}

func decodeStrictly(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func damaged(cause error) error {
	return fmt.Errorf("it is damaged (%w); restore it from a backup, or move it and %s away to start with an empty catalog", cause, PagesDirectory)
}
