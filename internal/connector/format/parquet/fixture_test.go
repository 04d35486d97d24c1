package parquet

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

// cell is an entry of an INT32 leaf: its repetition level, definition level and value.
type cell [3]int

// fixture builds files that the library does not write.
type fixture struct {
	// schema is as in "optional a LIST { repeated x }". Every leaf is an INT32.
	schema string
	leaves [][]cell
	// pageCells cuts pages after so many entries, wherever a record stands.
	pageCells         int
	bitPacked, hadoop bool
	// claimed, if set, makes each page claim so many entries, with its last levels repeated.
	claimed int
}

// elements returns the schema, and each leaf's greatest levels.
func (f fixture) elements() (elements []spec.SchemaElement, greatest []cell) {
	repetitions := map[string]spec.FieldRepetitionType{"required": spec.Required, "optional": spec.Optional, "repeated": spec.Repeated}
	annotations := map[string]deprecated.ConvertedType{"LIST": deprecated.List, "MAP": deprecated.Map, "PAIRS": deprecated.MapKeyValue}
	words := strings.Fields(f.schema + " }")
	var group func(parent int, levels cell)
	group = func(parent int, levels cell) {
		for words[0] != "}" {
			e, own := spec.SchemaElement{Name: words[1], RepetitionType: thrift.New(repetitions[words[0]])}, levels
			if words[0] == "repeated" {
				own[0]++
			}
			if words[0] != "required" {
				own[1]++
			}
			if annotation, ok := annotations[words[2]]; ok {
				e.ConvertedType, words = thrift.New(annotation), words[1:]
			}
			elements[parent].NumChildren = thrift.New(elements[parent].NumChildren.V + 1)
			if words = words[2:]; words[0] == "{" {
				elements, words = append(elements, e), words[1:]
				group(len(elements)-1, own)
			} else {
				e.Type = thrift.New(spec.Int32)
				elements, greatest = append(elements, e), append(greatest, own)
			}
		}
		words = words[1:]
	}
	elements = []spec.SchemaElement{{Name: "root"}}
	group(0, cell{})
	return elements, greatest
}

func (f fixture) appendLevels(page []byte, cells []cell, kind, greatest int) []byte {
	width := bits.Len(uint(greatest))
	if width == 0 {
		return page
	}
	if f.bitPacked {
		packed := make([]byte, (len(cells)*width+7)/8)
		for bit := range len(cells) * width {
			packed[bit/8] |= byte(cells[bit/width][kind]>>(width-1-bit%width)&1) << (7 - bit%8)
		}
		return append(page, packed...)
	}
	var runs []byte
	for i, c := range cells {
		count := 1
		if i == len(cells)-1 {
			count = max(1, f.claimed-i)
		}
		runs = append(binary.AppendUvarint(runs, uint64(count)<<1), byte(c[kind]))
	}
	return append(binary.LittleEndian.AppendUint32(page, uint32(len(runs))), runs...)
}

// hadoopBlocks compresses a page in two framed blocks.
func hadoopBlocks(t testing.TB, page []byte) (out []byte) {
	for _, half := range [][]byte{page[:len(page)/2], page[len(page)/2:]} {
		block := make([]byte, lz4.CompressBlockBound(len(half)))
		n, err := lz4.CompressBlock(half, block, nil)
		if err != nil {
			t.Fatal(err)
		}
		out = append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(out, uint32(len(half))), uint32(n)), block[:n]...)
	}
	return out
}

func marshal(t testing.TB, out []byte, value any) []byte {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	if err != nil {
		t.Fatal(err)
	}
	return append(out, data...)
}

func (f fixture) appendPage(t testing.TB, out []byte, cells []cell, greatest cell) []byte {
	page := f.appendLevels(f.appendLevels(nil, cells, 0, greatest[0]), cells, 1, greatest[1])
	for _, c := range cells {
		if c[1] == greatest[1] {
			page = binary.LittleEndian.AppendUint32(page, uint32(c[2]))
		}
	}
	header := spec.DataPageHeader{NumValues: int32(max(len(cells), f.claimed)), DefinitionLevelEncoding: spec.RLE, RepetitionLevelEncoding: spec.RLE}
	if f.bitPacked {
		header.DefinitionLevelEncoding, header.RepetitionLevelEncoding = spec.BitPacked, spec.BitPacked
	}
	stored := page
	if f.hadoop {
		stored = hadoopBlocks(t, page)
	}
	out = marshal(t, out, &spec.PageHeader{UncompressedPageSize: int32(len(page)), CompressedPageSize: int32(len(stored)), DataPageHeader: thrift.New(header)})
	return append(out, stored...)
}

func (f fixture) bytes(t testing.TB) []byte {
	elements, greatest := f.elements()
	out, group := []byte(Magic), spec.RowGroup{}
	for leaf, cells := range f.leaves {
		meta := spec.ColumnMetaData{Type: spec.Int32, NumValues: int64(max(len(cells), f.claimed)), DataPageOffset: int64(len(out))}
		if f.hadoop {
			meta.Codec = spec.Lz4
		}
		for _, c := range cells {
			if leaf == 0 && c[0] == 0 {
				group.NumRows++
			}
		}
		for n := len(cells); len(cells) > 0; cells = cells[n:] {
			if f.pageCells > 0 {
				n = min(f.pageCells, len(cells))
			}
			out = f.appendPage(t, out, cells[:n], greatest[leaf])
		}
		meta.TotalCompressedSize = int64(len(out)) - meta.DataPageOffset
		group.Columns = append(group.Columns, spec.ColumnChunk{MetaData: meta})
	}
	return appendFooter(t, out, &spec.FileMetaData{Schema: elements, RowGroups: []spec.RowGroup{group}})
}

func appendFooter(t testing.TB, data []byte, meta *spec.FileMetaData) []byte {
	out := marshal(t, data, meta)
	return append(binary.LittleEndian.AppendUint32(out, uint32(len(out)-len(data))), Magic...)
}

// memoryFile is a file that notes how it is read.
type memoryFile struct {
	path     string
	content  []byte
	expected []fs.Span
	// unexpected counts the reads that no Expect announced.
	bytesRead, unexpected, announcements int
}

func (m *memoryFile) File() fs.File {
	return fs.File{Path: m.path, Size: int64(len(m.content))}
}
func (m *memoryFile) Verify() error { return nil }
func (m *memoryFile) Close()        {}

func (m *memoryFile) Expect(spans []fs.Span) {
	m.expected = spans
	m.announcements++
}

func (m *memoryFile) ReadRange(p []byte, offset int64) error {
	m.bytesRead += copy(p, m.content[offset:offset+int64(len(p))])
	for _, s := range m.expected {
		if offset >= s.Offset && offset+int64(len(p)) <= s.Offset+s.Length {
			return nil
		}
	}
	m.unexpected++
	return nil
}

// query reads a memoryFile under a budget of 16 MiB.
type query struct {
	// columns are the file's own if nil.
	columns   []types.Field
	batchSize int
	// skipBatch, if set, tells which batches are not loaded. Their rows are spelled "skipped".
	skipBatch func(batch int) bool
	mayMatch  func(bounds func(wanted int) format.Bounds) bool
	// enough, if set, ends the reading once there are so many rows.
	enough int
}

func (q query) rows(t testing.TB, file *memoryFile) (rows []string, err error) {
	t.Helper()
	if q.columns == nil {
		footer, _, err := Format{}.decodeFooter(file)
		if err != nil {
			return nil, err
		}
		for _, f := range footer.columns.fields {
			q.columns = append(q.columns, f.Field)
		}
	}
	account := memory.NewBudget(16 << 20).NewAccount()
	request := &format.Request{Columns: q.columns, BatchSize: q.batchSize, MayMatch: q.mayMatch, Buffers: format.Buffers{Reservation: account.Reserve("the scan")}}
	for c := range q.columns {
		request.Wanted = append(request.Wanted, c)
	}
	r, err := Format{}.Open(file, format.Part{}, request)
	if err != nil {
		return nil, err
	}
	loaded, copied := vector.NewBatch(types.OfFields(q.columns)), vector.NewBatch(types.OfFields(q.columns))
	defer func() {
		loaded.Release()
		copied.Release()
		if r.Close(); account.Used() != 0 {
			t.Errorf("%d bytes are still charged", account.Used())
		}
	}()
	for batch := 0; ; batch++ {
		if q.enough > 0 && len(rows) >= q.enough {
			return rows[:q.enough], nil
		}
		n, err := r.Next()
		if n == 0 || err != nil {
			return rows, err
		}
		if q.skipBatch != nil && q.skipBatch(batch) {
			for range n {
				rows = append(rows, "skipped")
			}
			continue
		}
		for c, v := range loaded.Cols {
			if err := r.Load(c, v, nil); err != nil {
				return rows, err
			}
			// Copying follows the spans and children under NULLs too.
			copied.Cols[c].Reset(0)
			copied.Cols[c].Append(v, vector.Sequence(n))
		}
		for row := range n {
			rows = append(rows, spellAll(copied.Cols, row, "|"))
		}
	}
}

func spellAll(vectors []*vector.Vector, row int, separator string) string {
	values := make([]string, len(vectors))
	for i, v := range vectors {
		values[i] = spell(v, row)
	}
	return strings.Join(values, separator)
}

func spell(v *vector.Vector, row int) string {
	switch {
	case v.IsNull(row):
		return "null"
	case v.Type.Kind == types.Row:
		return "(" + spellAll(v.Children, row, " ") + ")"
	case v.Type.Kind.IsNested():
		var elements []string
		for i := range v.Spans[row].Len {
			elements = append(elements, spellAll(v.Children, int(v.Spans[row].Off+i), "="))
		}
		return fmt.Sprint(elements)
	default:
		return string(lexical.Append(nil, v, row))
	}
}
