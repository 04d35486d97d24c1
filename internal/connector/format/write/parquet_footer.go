package write

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	reader "github.com/flottdb/flott/internal/connector/format/parquet"
)

const (
	// boundBytes is the length to which a minimum or maximum is cut.
	boundBytes = 64
	// A file is full once its metadata takes this much memory.
	maxMetadataBytes = 16 << 20
	pageIndexBytes   = int(unsafe.Sizeof(pageIndex{}))
)

// parquetFile joins row groups into a file. The library keeps whole values as bounds and overlooks NaN, with no way to
// amend them. So it writes each row group as a file of its own, whose pages pass through and whose tail is mended here.
type parquetFile struct {
	out *bufio.Writer
	// size is the bytes written to out. The library's file starts at groupStart, and has had groupBytes before its tail.
	size, groupStart, groupBytes int64
	// tail takes what the library writes while inTail.
	tail   []byte
	inTail bool

	// footer lacks the row groups, which stay encoded: decoded, they are several times larger.
	footer  spec.FileMetaData
	groups  [][]byte
	indexes []pageIndex
	// metadataBytes is the size of the groups and the indexes.
	metadataBytes int
}

// pageIndex holds the encoded indexes of a chunk. Its bounds are empty if it has none.
type pageIndex struct{ bounds, offsets []byte }

func (f *parquetFile) begin(w io.Writer) {
	out := f.out
	if out == nil {
		out = bufio.NewWriterSize(w, 32<<10)
	}
	out.Reset(w)
	*f = parquetFile{out: out}
	f.put([]byte(reader.Magic))
}

// put leaves a failure for the next Write or Flush of out to report.
func (f *parquetFile) put(p []byte) {
	_, _ = f.out.Write(p)
	f.size += int64(len(p))
}

func (f *parquetFile) beginGroup() {
	f.groupStart, f.groupBytes, f.inTail = f.size-int64(len(reader.Magic)), 0, false
}

// Write takes the library's file.
func (f *parquetFile) Write(p []byte) (int, error) {
	if f.inTail {
		f.tail = append(f.tail, p...)
		return len(p), nil
	}
	magic := int(min(max(int64(len(reader.Magic))-f.groupBytes, 0), int64(len(p))))
	f.groupBytes += int64(len(p))
	n, err := f.out.Write(p[magic:])
	f.size += int64(n)
	return magic + n, err
}

// mendTail returns the footer in the tail, and keeps its indexes. hasNaN tells which leaves must go without bounds.
func (f *parquetFile) mendTail(hasNaN []bool) (*spec.FileMetaData, error) {
	defer func() { f.tail = nil }()
	end := len(f.tail) - 4 - len(reader.Magic)
	footer := &spec.FileMetaData{}
	if err := decodeThrift(f.tail[end-int(binary.LittleEndian.Uint32(f.tail[end:])):end], footer); err != nil {
		return nil, err
	}
	for g := range footer.RowGroups {
		group := &footer.RowGroups[g]
		group.FileOffset += f.groupStart
		group.Ordinal = 0 // only encryption needs it, and it has 16 bits
		for leaf := range group.Columns {
			if err := f.adopt(&group.Columns[leaf], hasNaN[leaf]); err != nil {
				return nil, err
			}
		}
	}
	return footer, nil
}

// addGroups takes over a mended footer that has all the columns.
func (f *parquetFile) addGroups(footer *spec.FileMetaData) error {
	for g := range footer.RowGroups {
		group, err := encodeThrift(&footer.RowGroups[g])
		if err != nil {
			return err
		}
		f.groups, f.metadataBytes = append(f.groups, group), f.metadataBytes+cap(group)
	}
	footer.RowGroups, footer.NumRows = nil, f.footer.NumRows+footer.NumRows
	f.footer = *footer
	return nil
}

// adopt moves a chunk to its place in the file, and mends its bounds.
func (f *parquetFile) adopt(chunk *spec.ColumnChunk, hasNaN bool) (err error) {
	var bounds spec.ColumnIndex
	var offsets spec.OffsetIndex
	if err := decodeThrift(f.tail[chunk.ColumnIndexOffset-f.groupBytes:][:chunk.ColumnIndexLength], &bounds); err != nil {
		return err
	}
	if err := decodeThrift(f.tail[chunk.OffsetIndexOffset-f.groupBytes:][:chunk.OffsetIndexLength], &offsets); err != nil {
		return err
	}
	meta := &chunk.MetaData
	if meta.DataPageOffset += f.groupStart; meta.DictionaryPageOffset != 0 {
		meta.DictionaryPageOffset += f.groupStart
	}
	for i := range offsets.PageLocations {
		offsets.PageLocations[i].Offset += f.groupStart
	}
	var index pageIndex
	if hasNaN || !shortenBounds(&meta.Statistics, &bounds) {
		meta.Statistics = spec.Statistics{NullCount: meta.Statistics.NullCount}
	} else if index.bounds, err = encodeThrift(&bounds); err != nil {
		return err
	}
	index.offsets, err = encodeThrift(&offsets)
	f.indexes, f.metadataBytes = append(f.indexes, index), f.metadataBytes+pageIndexBytes+cap(index.bounds)+cap(index.offsets)
	return err
}

// shortenBounds widens the long bounds of a chunk and its pages to short ones, and reports whether there are such.
func shortenBounds(chunk *spec.Statistics, pages *spec.ColumnIndex) bool {
	for i := range pages.MinValues {
		if max(len(pages.MinValues[i]), len(pages.MaxValues[i])) <= boundBytes {
			continue
		}
		pages.BoundaryOrder = spec.Unordered
		above, ok := shortAbove(pages.MaxValues[i])
		if !ok {
			return false
		}
		pages.MinValues[i], pages.MaxValues[i] = shortBelow(pages.MinValues[i]), above
	}
	above, ok := shortAbove(chunk.MaxValue)
	chunk.MinValue, chunk.MaxValue = shortBelow(chunk.MinValue), above
	return ok
}

// shortBelow returns a prefix of a value, which is UTF-8 if the value is.
func shortBelow(value []byte) []byte {
	if len(value) <= boundBytes {
		return value
	}
	end := boundBytes
	for end > boundBytes-utf8.UTFMax && !utf8.RuneStart(value[end]) {
		end--
	}
	return value[:end]
}

// shortAbove returns the value if it is short, and else a short one above it, which is UTF-8 if the value is.
func shortAbove(value []byte) ([]byte, bool) {
	if len(value) <= boundBytes {
		return value, true
	}
	for prefix := shortBelow(value); len(prefix) > 0; {
		last, size := utf8.DecodeLastRune(prefix)
		lastByte := prefix[len(prefix)-1]
		prefix = prefix[:len(prefix)-size]
		switch isText := size > 1 || last < utf8.RuneSelf; {
		case isText && utf8.ValidRune(last+1):
			return utf8.AppendRune(bytes.Clone(prefix), last+1), true
		case !isText && lastByte < 0xff:
			return append(bytes.Clone(prefix), lastByte+1), true
		}
	}
	return nil, false
}

// end writes the indexes and the footer.
func (f *parquetFile) end() error {
	boundsAt := f.size
	for _, index := range f.indexes {
		f.put(index.bounds)
	}
	offsetsAt := f.size
	for _, index := range f.indexes {
		f.put(index.offsets)
	}
	head, rest, err := f.splitFooter()
	if err != nil {
		return err
	}
	footerAt, indexes := f.size, f.indexes
	f.put(head)
	for _, encoded := range f.groups {
		var group spec.RowGroup
		if err := decodeThrift(encoded, &group); err != nil {
			return err
		}
		for leaf := range group.Columns {
			c, index := &group.Columns[leaf], indexes[leaf]
			c.ColumnIndexOffset, c.ColumnIndexLength = boundsAt, int32(len(index.bounds))
			c.OffsetIndexOffset, c.OffsetIndexLength = offsetsAt, int32(len(index.offsets))
			if len(index.bounds) == 0 {
				c.ColumnIndexOffset = 0
			}
			boundsAt, offsetsAt = boundsAt+int64(len(index.bounds)), offsetsAt+int64(len(index.offsets))
		}
		indexes = indexes[len(group.Columns):]
		if encoded, err = encodeThrift(&group); err != nil {
			return err
		}
		f.put(encoded)
	}
	f.put(rest)
	size := f.size - footerAt
	if size > reader.MaxFooterBytes {
		return fmt.Errorf("%d row groups of %d columns need a Parquet footer of %d bytes, and the limit is %d MiB; lower execution.batch-size",
			len(f.groups), len(f.indexes)/max(len(f.groups), 1), size, reader.MaxFooterBytes>>20)
	}
	f.put(append(binary.LittleEndian.AppendUint32(nil, uint32(size)), reader.Magic...))
	return f.out.Flush()
}

// splitFooter returns what comes before the row groups in the encoded footer, and what comes after.
func (f *parquetFile) splitFooter() (head, rest []byte, err error) {
	whole, err := encodeThrift(&f.footer)
	if err != nil {
		return nil, nil, err
	}
	before, err := encodeThrift(&struct {
		Version int32                `thrift:"1,required"`
		Schema  []spec.SchemaElement `thrift:"2,required"`
		NumRows int64                `thrift:"3,required"`
	}{f.footer.Version, f.footer.Schema, f.footer.NumRows})
	if err != nil {
		return nil, nil, err
	}
	// Where that ends with a stop byte, the footer has the header of its fourth field, and then the one byte of an empty list.
	out := bytes.NewBuffer(bytes.Clone(whole[:len(before)]))
	err = new(thrift.CompactProtocol).NewWriter(out).WriteList(thrift.List{Size: int32(len(f.groups)), Type: thrift.STRUCT})
	return out.Bytes(), whole[len(before)+1:], err
}

func (f *parquetFile) full() bool { return f.metadataBytes >= maxMetadataBytes }

func (f *parquetFile) footprint() int64 {
	return int64(f.metadataBytes) + int64(cap(f.footer.Schema))*int64(unsafe.Sizeof(spec.SchemaElement{}))
}

func encodeThrift(value any) ([]byte, error) {
	return thrift.Marshal(new(thrift.CompactProtocol), value)
}

func decodeThrift(data []byte, into any) error {
	return thrift.Unmarshal(new(thrift.CompactProtocol), data, into)
}
