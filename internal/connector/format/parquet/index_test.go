package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

type event struct {
	ID    int64
	Word  string   `parquet:",dict"`
	Tags  []string `parquet:",list"`
	Place *struct {
		Code string `parquet:",dict"`
	}
}

func makeEvents(n int) (events []event, spelled []string) {
	for i := range n {
		e, place := event{ID: int64(i), Word: fmt.Sprint("w", i%9)}, "null"
		for tag := range i % 4 {
			e.Tags = append(e.Tags, fmt.Sprint("tag", i, tag))
		}
		if i%5 > 0 {
			e.Place = &struct {
				Code string `parquet:",dict"`
			}{e.Word}
			place = "(" + e.Word + ")"
		}
		events, spelled = append(events, e), append(spelled, fmt.Sprintf("%d|%s|%v|%s", i, e.Word, e.Tags, place))
	}
	return events, spelled
}

// idsBetween matches the first column against closed ranges.
func idsBetween(limits ...int64) func(func(int) format.Bounds) bool {
	return func(bounds func(int) format.Bounds) bool {
		b := bounds(0)
		for pair := range slices.Chunk(limits, 2) {
			if !b.HasRange || b.Min.Int <= pair[1] && b.Max.Int >= pair[0] {
				return true
			}
		}
		return false
	}
}

func TestPrunedPagesAreNotRead(t *testing.T) {
	events, spelled := makeEvents(60000)
	for version, path := range map[int]string{1: "t.parquet", 2: "s3://bucket/t.parquet"} {
		file := &memoryFile{path: path, content: encode(t, events, library.DataPageVersion(version), library.PageBufferSize(4096))}
		footer, _, err := Format{}.decodeFooter(file)
		if err != nil {
			t.Fatal(err)
		}
		q := query{batchSize: 100, mayMatch: idsBetween(7000, 8500, 31000, 31000, 59999, 59999)}
		for _, f := range footer.columns.fields {
			q.columns = append(q.columns, f.Field)
		}
		*file = memoryFile{path: path, content: file.content}
		rows, err := q.rows(t, file)
		if err != nil {
			t.Fatal(err)
		}
		var ids []int
		for _, row := range rows {
			var id int
			if _, err := fmt.Sscanf(row, "%d|", &id); err != nil || row != spelled[id] {
				t.Fatalf("%s: got %s, want %s", path, row, spelled[id])
			}
			ids = append(ids, id)
		}
		if slices.Index(ids, 8500)-slices.Index(ids, 7000) != 1500 || !slices.Contains(ids, 31000) || !slices.Contains(ids, 59999) {
			t.Errorf("%s: rows are missing", path)
		}
		if file.bytesRead > len(file.content)/3 || len(rows) > 4000 {
			t.Errorf("%s: read %d rows, and %d of %d bytes", path, len(rows), file.bytesRead, len(file.content))
		}
		if version == 2 && (file.unexpected != 1 || file.announcements != 2) {
			t.Errorf("%d reads were not among %d announcements; want the footer alone, and two", file.unexpected, file.announcements)
		}
	}
}

func TestOnlyWantedLeavesAreFetched(t *testing.T) {
	events, _ := makeEvents(500)
	file := &memoryFile{path: "s3://bucket/t.parquet", content: encode(t, events, library.MaxRowsPerRowGroup(250))}
	q := query{columns: []types.Field{{Name: "ID", Type: types.Of(types.BigInt)}}, batchSize: 100}
	if rows, err := q.rows(t, file); len(rows) != 500 || file.unexpected != 1 || file.announcements != 2 || len(file.expected) != 1 {
		t.Errorf("got %d rows, %v, %d unannounced reads, and %d announcements, the last %v", len(rows), err, file.unexpected, file.announcements, file.expected)
	}
}

// checkBounds reads a file's one column, and fails if a page's bounds exclude one of its rows. It returns how many had a range.
func checkBounds(t *testing.T, content []byte) (ranged int) {
	t.Helper()
	file := &memoryFile{content: content}
	footer, _, err := Format{}.decodeFooter(file)
	if err != nil {
		t.Fatal(err)
	}
	column := footer.columns.fields[0].Field
	opened, err := Format{}.Open(file, format.Part{}, &format.Request{Columns: []types.Field{column}, Wanted: []int{0}, BatchSize: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	r, v := opened.(*reader), vector.New(column.Type)
	var page pageBounds
	for row := range footer.rows {
		if _, err := r.Next(); err != nil || r.Load(0, v, nil) != nil {
			t.Fatal("cannot read the fixture", err)
		}
		if row == 0 {
			page.load(&r.indexes, &r.columns[0])
		}
		page.moveTo(row, &r.columns[0])
		b, value := page.bounds, v.Value(0)
		if value.Null && b.NoNulls || !value.Null && (b.AllNulls || b.HasRange && (value.Compare(b.Min) < 0 || value.Compare(b.Max) > 0)) {
			t.Fatalf("%s, row %d: %+v is outside %+v", column.Type, row, value, b)
		}
		if b.HasRange && page.pages != nil {
			ranged++
		}
	}
	return ranged
}

func oneColumn(t *testing.T, node library.Node, values []any, options ...library.WriterOption) []byte {
	var out bytes.Buffer
	w := library.NewWriter(&out, append(options, library.NewSchema("t", library.Group{"x": library.Optional(node)}), library.PageBufferSize(40))...)
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 300 {
		value := library.ValueOf(values[random.IntN(len(values))]).Level(0, 1, 0)
		if i/100 == 1 || random.IntN(8) == 0 {
			value = library.NullValue().Level(0, 0, 0)
		}
		if _, err := w.WriteRows([]library.Row{{value}}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestPageBoundsEncloseTheirRows(t *testing.T) {
	long := strings.Repeat("\xff", 20)
	for _, c := range []struct {
		node   library.Node
		values []any
	}{
		{library.Uint(32), []any{int32(-1), int32(0), int32(7), int32(math.MinInt32)}},
		{library.Uint(64), []any{int64(-1), int64(0), int64(7), int64(math.MinInt64)}},
		{library.Leaf(library.DoubleType), []any{math.NaN(), -1.0, 0.0, math.Copysign(0, -1), 4.0, math.Inf(1)}},
		{library.Leaf(library.ByteArrayType), []any{"", "é", "a" + long, "a" + long + "z", strings.Repeat("m", 40)}},
		{library.String(), []any{"", "a" + strings.Repeat("é", 20), "z"}},
		{library.Decimal(2, 9, library.Int32Type), []any{int32(-5), int32(5), int32(300)}},
		{library.Decimal(1, 4, library.FixedLenByteArrayType(2)), []any{[2]byte{255, 254}, [2]byte{0, 128}, [2]byte{0, 1}}},
		{library.TimestampAdjusted(library.Nanosecond, false), []any{int64(-1), int64(999), int64(1001)}},
	} {
		t.Run(c.node.Type().String(), func(t *testing.T) {
			if checkBounds(t, oneColumn(t, c.node, c.values)) == 0 {
				t.Error("no page has a range")
			}
		})
	}
	checkBounds(t, oneColumn(t, library.Int(64), []any{int64(5), int64(6)}, library.SkipPageBounds("x")))
}

// rewritten returns a file with changes to its footer and its first chunk's indexes.
func rewritten(t *testing.T, content []byte, change func(*spec.FileMetaData, *spec.ColumnIndex, *spec.OffsetIndex)) []byte {
	var meta spec.FileMetaData
	var bounds spec.ColumnIndex
	var offsets spec.OffsetIndex
	decode := func(at int64, size int32, into any) {
		if err := thrift.Unmarshal(new(thrift.CompactProtocol), content[at:at+int64(size)], into); err != nil {
			t.Fatal(err)
		}
	}
	size := binary.LittleEndian.Uint32(content[len(content)-trailerBytes:])
	decode(int64(len(content)-trailerBytes)-int64(size), int32(size), &meta)
	chunk := &meta.RowGroups[0].Columns[0]
	decode(chunk.ColumnIndexOffset, chunk.ColumnIndexLength, &bounds)
	decode(chunk.OffsetIndexOffset, chunk.OffsetIndexLength, &offsets)
	change(&meta, &bounds, &offsets)
	first := marshal(t, slices.Clone(content), &bounds)
	second := marshal(t, first, &offsets)
	chunk.ColumnIndexOffset, chunk.ColumnIndexLength = int64(len(content)), int32(len(first)-len(content))
	chunk.OffsetIndexOffset, chunk.OffsetIndexLength = int64(len(first)), int32(len(second)-len(first))
	return appendFooter(t, second, &meta)
}

func TestDoubtfulIndexesAreIgnored(t *testing.T) {
	content := oneColumn(t, library.Decimal(1, 4, library.FixedLenByteArrayType(2)), []any{[2]byte{0, 128}, [2]byte{0, 1}})
	for name, change := range map[string]func(*spec.FileMetaData, *spec.ColumnIndex, *spec.OffsetIndex){
		"a faulty writer": func(m *spec.FileMetaData, _ *spec.ColumnIndex, _ *spec.OffsetIndex) {
			m.CreatedBy = "parquet-cpp version 1.5.1-SNAPSHOT"
		},
		"no stated order": func(m *spec.FileMetaData, _ *spec.ColumnIndex, _ *spec.OffsetIndex) { m.ColumnOrders = nil },
		"false NULL pages": func(_ *spec.FileMetaData, c *spec.ColumnIndex, _ *spec.OffsetIndex) {
			for i := range c.NullPages {
				c.NullPages[i], c.NullCounts[i] = true, int64(i%2-1)
			}
		},
		"too few bounds": func(_ *spec.FileMetaData, c *spec.ColumnIndex, _ *spec.OffsetIndex) { c.MinValues = c.MinValues[1:] },
		"rows in disorder": func(_ *spec.FileMetaData, _ *spec.ColumnIndex, o *spec.OffsetIndex) {
			o.PageLocations[1].FirstRowIndex = 1 << 50
		},
		"a page elsewhere": func(_ *spec.FileMetaData, _ *spec.ColumnIndex, o *spec.OffsetIndex) {
			o.PageLocations[1].Offset = math.MaxInt64
		},
	} {
		if ranged := checkBounds(t, rewritten(t, content, change)); ranged > 0 {
			t.Errorf("%s: %d rows have a page's range", name, ranged)
		}
	}
}

func TestOffsetIndexMustAgreeWithPages(t *testing.T) {
	events, _ := makeEvents(1000)
	content := rewritten(t, encode(t, events, library.PageBufferSize(512)), func(_ *spec.FileMetaData, _ *spec.ColumnIndex, o *spec.OffsetIndex) {
		o.PageLocations[1].FirstRowIndex++
	})
	if _, err := (query{batchSize: 100, mayMatch: idsBetween(0, 0)}).rows(t, &memoryFile{content: content}); !strings.Contains(fmt.Sprint(err), "offset index") {
		t.Errorf("got %v", err)
	}
}
