package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// A record is a header and a payload. The header has the magic, the kind, the format version, and the CRC-32 of
// the record's other bytes. Numbers are big-endian.
const (
	magic                                     = "FLOTTREC"
	kindAt, versionAt, checksumAt, headerSize = 8, 10, 12, 16
	formatVersion                             = 1
)

// Kind says what a record's payload is. The numbers are stored.
type Kind uint16

// The kinds of record.
const (
	KindPlan        Kind = 1
	KindResult      Kind = 2
	KindCheckpoint  Kind = 3
	KindCounter     Kind = 4
	KindPointer     Kind = 5
	KindCatalog     Kind = 6
	KindBundleIndex Kind = 7
	KindBundle      Kind = 8
	KindIdentity    Kind = 9
)

var kindNames = [...]string{
	KindPlan: "execution plan", KindResult: "job result", KindCheckpoint: "checkpoint", KindCounter: "attempt counter",
	KindPointer: "pointer", KindCatalog: "catalog", KindBundleIndex: "index of shared bundles", KindBundle: "bundle",
	KindIdentity: "cluster identity",
}

func (k Kind) String() string {
	if k == 0 || int(k) >= len(kindNames) {
		return fmt.Sprintf("record of kind %d", uint16(k))
	}
	return kindNames[k]
}

// KindOf returns the kind that a record claims to be, or 0 if it has no header.
func KindOf(record []byte) Kind {
	if len(record) < headerSize || !bytes.HasPrefix(record, []byte(magic)) {
		return 0
	}
	return Kind(binary.BigEndian.Uint16(record[kindAt:]))
}

// Seal returns the record of a payload.
func (k Kind) Seal(payload []byte) []byte {
	record := append(make([]byte, headerSize, headerSize+len(payload)), payload...)
	copy(record, magic)
	binary.BigEndian.PutUint16(record[kindAt:], uint16(k))
	binary.BigEndian.PutUint16(record[versionAt:], formatVersion)
	binary.BigEndian.PutUint32(record[checksumAt:], checksum(record))
	return record
}

// Unseal returns the payload of a record of this kind. Any error is ErrUnreadable, and names place.
func (k Kind) Unseal(record []byte, place string) ([]byte, error) {
	if KindOf(record) == 0 {
		return nil, k.Damaged(place, "it has no header")
	}
	// A newer format may have another checksum, so the version comes first.
	switch version := binary.BigEndian.Uint16(record[versionAt:]); {
	case version > formatVersion:
		return nil, fmt.Errorf("the %s in %s has format version %d, newer than the %d that this Flott reads; %w",
			k, place, version, formatVersion, ErrUnreadable)
	case binary.BigEndian.Uint32(record[checksumAt:]) != checksum(record):
		return nil, k.Damaged(place, "its checksum is wrong")
	case KindOf(record) != k:
		return nil, k.Damaged(place, "its kind is "+KindOf(record).String())
	}
	return record[headerSize:], nil
}

// Damaged returns the ErrUnreadable of a record of this kind.
func (k Kind) Damaged(place, reason string) error {
	return fmt.Errorf("the %s in %s is damaged: %s; %w", k, place, reason, ErrUnreadable)
}

func checksum(record []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(record[:checksumAt]), crc32.IEEETable, record[headerSize:])
}
