package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/storage"
)

const (
	// Magic starts and ends a Parquet file.
	Magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerBytes   = 8
	maxFooterBytes = 64 << 20
	maxGroupRows   = 1 << 40
	// footerGrowth is about how much larger a footer is in memory than in its file.
	footerGrowth = 5
)

// footer is a file's checked metadata. It is shared and never changes.
type footer struct {
	fields []field
	groups []rowGroup
	rows   int64
	// byName and byLowerName give positions in fields, or -1 for a name that several have.
	byName, byLowerName map[string]int
}

func cachedFooter(file storage.File, decode func() (*footer, int, error)) (*footer, error) {
	return storage.Cached(file, "parquet footer", decode)
}

func loadFooter(r storage.Reader) (*footer, error) {
	return cachedFooter(r.File(), func() (*footer, int, error) { return decodeFooter(r) })
}

// decodeFooter returns a file's footer and about how many bytes it takes.
func decodeFooter(r storage.Reader) (*footer, int, error) {
	data, err := readFooter(r)
	if err != nil {
		return nil, 0, err
	}
	f, err := parseFooter(data, r.File().Size-trailerBytes-int64(len(data)))
	if err != nil {
		return nil, 0, fmt.Errorf("%s: cannot read the Parquet footer: %w", r.File().Path, err)
	}
	return f, footerGrowth * len(data), nil
}

func readFooter(r storage.Reader) ([]byte, error) {
	file := r.File()
	var trailer [trailerBytes]byte
	room := file.Size - trailerBytes - int64(len(Magic))
	if room >= 0 {
		if err := r.ReadRange(trailer[:], file.Size-trailerBytes); err != nil {
			return nil, err
		}
	}
	size := int64(binary.LittleEndian.Uint32(trailer[:]))
	switch magic := string(trailer[4:]); {
	case magic == encryptedMagic:
		return nil, fmt.Errorf("%s: %w", file.Path, errEncrypted)
	case magic != Magic:
		return nil, fmt.Errorf("%s is not a Parquet file, or is truncated: it does not end in %s", file.Path, Magic)
	case size > room:
		return nil, fmt.Errorf("%s is damaged: it has %d bytes, and claims a footer of %d", file.Path, file.Size, size)
	case size > maxFooterBytes:
		return nil, fmt.Errorf("%s: its footer of %d bytes is over the limit of %d MiB", file.Path, size, maxFooterBytes>>20)
	}
	data := make([]byte, size)
	return data, r.ReadRange(data, file.Size-trailerBytes-size)
}

var errEncrypted = errors.New("encrypted Parquet files are not supported")

func parseFooter(data []byte, dataEnd int64) (*footer, error) {
	var meta fileMetadata
	if _, err := decodeThrift(data, &meta); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if meta.Encryption.Valid {
		return nil, errEncrypted
	}
	fields, leaves, err := parseSchema(meta.Schema)
	if err != nil {
		return nil, err
	}
	f := &footer{fields: fields, groups: meta.RowGroups, byName: map[string]int{}, byLowerName: map[string]int{}}
	for i := range fields {
		fields[i].ordered = len(meta.ColumnOrders) == leaves && meta.ColumnOrders[fields[i].leaf].ByType.Valid
		index(f.byName, fields[i].Name, i)
		index(f.byLowerName, strings.ToLower(fields[i].Name), i)
	}
	for g, group := range f.groups {
		if len(group.Chunks) != leaves || group.Rows < 0 || group.Rows > maxGroupRows {
			return nil, fmt.Errorf("row group %d claims %d rows and %d of %d columns", g, group.Rows, len(group.Chunks), leaves)
		}
		f.rows += group.Rows
		for i := range fields {
			if err := checkChunk(&fields[i], &group.Chunks[fields[i].leaf], group.Rows, dataEnd); err != nil {
				return nil, fmt.Errorf("row group %d, column %q: %w", g, fields[i].Name, err)
			}
		}
	}
	return f, nil
}

func index(positions map[string]int, name string, position int) {
	if _, taken := positions[name]; taken {
		position = -1
	}
	positions[name] = position
}

func checkChunk(f *field, chunk *columnChunk, rows, dataEnd int64) error {
	meta := &chunk.Meta
	switch start := meta.start(); {
	case f.Type.Kind.IsNested() || rows == 0:
		return nil
	case chunk.OtherFile != "":
		return errors.New("data in another file is not supported")
	case meta.Type != f.physical:
		return fmt.Errorf("it holds %s, and the schema says %s", meta.Type, f.physical)
	case meta.Values != rows:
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

// find returns the field with a name, in another letter case if need be, or nil if there is none.
func (f *footer) find(name string) (*field, error) {
	i, ok := f.byName[name]
	if !ok {
		i, ok = f.byLowerName[strings.ToLower(name)]
	}
	switch {
	case !ok:
		return nil, nil
	case i < 0:
		return nil, errors.New("the file has several columns of that name")
	}
	return &f.fields[i], nil
}
