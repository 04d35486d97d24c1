package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
)

// formatVersion must rise with every addition to the stored form, so that an older program refuses
// the record and does not drop what it cannot read.
const formatVersion = 1

// envelope is the stored record. Only "version" is certain to mean the same in every version.
type envelope struct {
	Version int             `json:"version"`
	CRC32   uint32          `json:"crc32"` // of the bytes of Catalog
	Catalog json.RawMessage `json:"catalog"`
}

func encode(s *Snapshot) ([]byte, error) {
	content, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `{"version":%d,"crc32":%d,"catalog":%s}`+"\n", formatVersion, crc32.ChecksumIEEE(content), content), nil
}

func decode(record []byte) (*Snapshot, error) {
	var e envelope
	err := json.Unmarshal(record, &e)
	if e.Version > formatVersion {
		return nil, fmt.Errorf("a newer Flott wrote it in format version %d, and this one reads up to version %d", e.Version, formatVersion)
	}
	s := &Snapshot{}
	if err == nil {
		err = e.open(s)
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged (%w); restore it from a backup, or move it away to start with an empty catalog", err)
	}
	return s, nil
}

func (e envelope) open(s *Snapshot) error {
	if e.Version < 1 {
		return errors.New("it has no format version")
	}
	if crc32.ChecksumIEEE(e.Catalog) != e.CRC32 {
		return errors.New("its checksum does not match")
	}
	decoder := json.NewDecoder(bytes.NewReader(e.Catalog))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(s); err != nil {
		return err
	}
	if s.Databases[DefaultDatabase] == nil {
		return errors.New("it lacks " + DefaultDatabase)
	}
	return s.Validate()
}
