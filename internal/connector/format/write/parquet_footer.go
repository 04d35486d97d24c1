package write

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	reader "github.com/flottdb/flott/internal/connector/format/parquet"
)

const (
	// boundBytes is the length to which a minimum or maximum is cut.
	boundBytes = 64
	// metadataGrowth is about how much larger a row group's metadata is in memory than in a file.
	metadataGrowth = 5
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

	footer  spec.FileMetaData
	indexes []pageIndex
	// footerBytes is the size of the footers of all the groups, and indexBytes that of their indexes.
	footerBytes, indexBytes int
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
func (f *parquetFile) put(p []byte) (offset int64, length int32) {
	_, _ = f.out.Write(p)
	f.size += int64(len(p))
	return f.size - int64(len(p)), int32(len(p))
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

// endGroup takes over the metadata in the tail. hasNaN tells which leaves must go without bounds.
func (f *parquetFile) endGroup(hasNaN []bool) error {
	defer func() { f.tail = nil }()
	end := len(f.tail) - 4 - len(reader.Magic)
	var footer spec.FileMetaData
	if err := decodeThrift(f.tail[end-int(binary.LittleEndian.Uint32(f.tail[end:])):end], &footer); err != nil {
		return err
	}
	for g := range footer.RowGroups {
		group := &footer.RowGroups[g]
		group.FileOffset += f.groupStart
		group.Ordinal = 0 // only encryption needs it, and it has 16 bits
		for leaf := range group.Columns {
			if err := f.adopt(&group.Columns[leaf], hasNaN[leaf]); err != nil {
				return err
			}
		}
	}
	// Decoding the mended footer anew lets go of the long bounds.
	mended, err := encodeThrift(&footer)
	if err != nil {
		return err
	}
	var kept spec.FileMetaData
	if err := decodeThrift(mended, &kept); err != nil {
		return err
	}
	kept.RowGroups, kept.NumRows = append(f.footer.RowGroups, kept.RowGroups...), f.footer.NumRows+kept.NumRows
	f.footer, f.footerBytes = kept, f.footerBytes+len(mended)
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
	f.indexes, f.indexBytes = append(f.indexes, index), f.indexBytes+len(index.bounds)+len(index.offsets)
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
	leaves := len(f.indexes) / max(len(f.footer.RowGroups), 1)
	chunk := func(i int) *spec.ColumnChunk { return &f.footer.RowGroups[i/leaves].Columns[i%leaves] }
	for i, index := range f.indexes {
		c := chunk(i)
		if c.ColumnIndexOffset, c.ColumnIndexLength = f.put(index.bounds); len(index.bounds) == 0 {
			c.ColumnIndexOffset = 0
		}
	}
	for i, index := range f.indexes {
		c := chunk(i)
		c.OffsetIndexOffset, c.OffsetIndexLength = f.put(index.offsets)
	}
	footer, err := encodeThrift(&f.footer)
	if err != nil {
		return err
	}
	if len(footer) > reader.MaxFooterBytes {
		return fmt.Errorf("%d row groups of %d columns need a Parquet footer of %d bytes, and the limit is %d MiB; "+
			"write fewer rows at a time, or partition the table", len(f.footer.RowGroups), leaves, len(footer), reader.MaxFooterBytes>>20)
	}
	f.put(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), reader.Magic...))
	return f.out.Flush()
}

func (f *parquetFile) footprint() int64 { return int64(metadataGrowth*f.footerBytes + f.indexBytes) }

func encodeThrift(value any) ([]byte, error) {
	return thrift.Marshal(new(thrift.CompactProtocol), value)
}

func decodeThrift(data []byte, into any) error {
	return thrift.Unmarshal(new(thrift.CompactProtocol), data, into)
}
