package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

const (
	// Magic starts and ends a Parquet file.
	Magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerBytes   = 8
	// MaxFooterBytes bounds a footer.
	MaxFooterBytes = 64 << 20
	maxGroupRows   = 1 << 40
	// footerGrowth is about how much larger a footer is in memory than in its file.
	footerGrowth = 5
	// So much of a file's end is read at once, in the hope that it holds the footer.
	localTailBytes, remoteTailBytes = 8 << 10, 256 << 10
)

// footer is a file's checked metadata. It is shared and never changes.
type footer struct {
	columns fieldSet
	groups  []rowGroup
	rows    int64
}

// footerFacts names the cached footer for each zoneRule, on which types depend.
var footerFacts = [...]string{writersZone: "parquet footer", localZone: "parquet footer, local", utcZone: "parquet footer, UTC"}

func (p Format) loadFooter(r fs.Reader) (*footer, error) {
	return fs.Cached(r.File(), footerFacts[p.zone], func() (*footer, int, error) { return p.decodeFooter(r) })
}

// decodeFooter returns a file's footer and about how many bytes it takes.
func (p Format) decodeFooter(r fs.Reader) (*footer, int, error) {
	data, err := readFooter(r)
	if err != nil {
		return nil, 0, err
	}
	f, err := p.parseFooter(data, r.File().Size-trailerBytes-int64(len(data)))
	if err != nil {
		return nil, 0, fmt.Errorf("%s: cannot read the Parquet footer: %w", r.File().Path, err)
	}
	return f, footerGrowth * len(data), nil
}

func readFooter(r fs.Reader) ([]byte, error) {
	file := r.File()
	room := file.Size - trailerBytes - int64(len(Magic))
	tail := make([]byte, trailerBytes)
	if room >= 0 {
		guess := int64(localTailBytes)
		if fs.IsRemote(file.Path) {
			guess = remoteTailBytes
		}
		tail = make([]byte, min(guess, file.Size))
		if err := r.ReadRange(tail, file.Size-int64(len(tail))); err != nil {
			return nil, err
		}
	}
	tail, trailer := tail[:len(tail)-trailerBytes], tail[len(tail)-trailerBytes:]
	size := int64(binary.LittleEndian.Uint32(trailer))
	switch magic := string(trailer[4:]); {
	case magic == encryptedMagic:
		return nil, fmt.Errorf("%s: %w", file.Path, errEncrypted)
	case magic != Magic:
		return nil, fmt.Errorf("%s is not a Parquet file, or is truncated: it does not end in %s", file.Path, Magic)
	case size > room:
		return nil, fmt.Errorf("%s is damaged: it has %d bytes, and claims a footer of %d", file.Path, file.Size, size)
	case size > MaxFooterBytes:
		return nil, fmt.Errorf("%s: its footer of %d bytes is over the limit of %d MiB", file.Path, size, MaxFooterBytes>>20)
	}
	data := make([]byte, size)
	missing := len(data) - len(tail)
	if missing <= 0 {
		copy(data, tail[-missing:])
		return data, nil
	}
	copy(data[missing:], tail)
	return data, r.ReadRange(data[:missing], file.Size-trailerBytes-size)
}

var errEncrypted = errors.New("encrypted Parquet files are not supported")

func (p Format) parseFooter(data []byte, dataEnd int64) (*footer, error) {
	var meta fileMetadata
	if _, err := decodeThrift(data, &meta); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if meta.Encryption.Valid {
		return nil, errEncrypted
	}
	columns, leaves, err := parseSchema(meta.Schema, p.dialectOf(&meta))
	if err != nil {
		return nil, err
	}
	f := &footer{columns: columns, groups: meta.RowGroups}
	for i, leaf := range leaves {
		leaf.ordered = len(meta.ColumnOrders) == len(leaves) && meta.ColumnOrders[i].ByType.Valid && !misorders(meta.Writer, leaf)
		leaf.allNull = true
	}
	for g, group := range f.groups {
		if len(group.Chunks) != len(leaves) || group.Rows < 0 || group.Rows > maxGroupRows {
			return nil, fmt.Errorf("row group %d claims %d rows and %d of %d columns", g, group.Rows, len(group.Chunks), len(leaves))
		}
		f.rows += group.Rows
		for i, leaf := range leaves {
			if err := checkChunk(leaf, &group.Chunks[i], group.Rows, dataEnd); err != nil {
				return nil, fmt.Errorf("row group %d, column %q: %w", g, leaf.Name, err)
			}
			meta := &group.Chunks[i].Meta
			leaf.allNull = leaf.allNull && (group.Rows == 0 || leaf.Type.Kind == types.Null || leaf.defined > 0 && meta.Statistics.Nulls.V == meta.Values)
		}
	}
	for _, column := range columns.fields {
		column.allNull = column.allNull || f.rows == 0
	}
	return f, nil
}

func checkChunk(f *field, chunk *columnChunk, rows, dataEnd int64) error {
	meta := &chunk.Meta
	switch start := meta.start(); {
	case rows == 0:
		return nil
	case chunk.OtherFile != "":
		return errors.New("data in another file is not supported")
	case meta.Type != f.physical:
		return fmt.Errorf("it holds %s, and the schema says %s", meta.Type, f.physical)
	case meta.Values < rows || meta.Values > rows && f.repetition == 0:
		return fmt.Errorf("it claims %d values for %d rows", meta.Values, rows)
	case start < int64(len(Magic)) || meta.Bytes <= 0 || meta.Bytes > dataEnd-start:
		return errors.New("its data lies outside the file")
	}
	return nil
}

// start returns the offset of the chunk's first page. Some writers give a dictionary offset of 0 for none.
func (m *chunkMetadata) start() int64 {
	if m.DictionaryOffset > 0 && (m.DictionaryOffset < m.DataOffset || m.DataOffset == 0) {
		return m.DictionaryOffset
	}
	return m.DataOffset
}
