package parquet

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
)

// checkAnyFile fails on a panic, on memory left charged, on an error without the file's name,
// and on rows that depend on the batch size, on what was skipped or on what a buffer held before.
func checkAnyFile(t *testing.T, content []byte) {
	file := &memoryFile{path: "t.parquet", content: content}
	read := func(q query) ([]string, bool) {
		q.enough = 200 // a few bytes can stand for billions of rows
		rows, err := q.rows(t, file)
		if err != nil && !strings.Contains(err.Error(), file.path) {
			t.Fatalf("the error does not name the file: %v", err)
		}
		return rows, err == nil
	}
	want, whole := read(query{batchSize: 64})
	defer memory.Poison()()
	if got, ok := read(query{batchSize: 3, skipBatch: func(batch int) bool { return batch%3 == 1 }}); ok && whole {
		if !slices.EqualFunc(got, want, func(got, want string) bool { return got == want || got == "skipped" }) {
			t.Fatalf("in small batches the rows are\n%q, and in large ones\n%q", got, want)
		}
	}
	read(query{batchSize: 8, mayMatch: idsBetween(7, 12)})
	if footer, _, err := (Format{}).decodeFooter(file); err == nil && footer.rows > 0 {
		for _, f := range footer.columns.fields {
			if f.refusal == nil && !f.Type.Kind.IsNested() && f.Type.Kind != types.Null {
				f.summarize(file, footer)
			}
		}
	}
}

// seedFile is a small file, cut in two so that a fuzzer can work on one part while the other stays whole.
type seedFile struct{ body, footer []byte }

func (s seedFile) bytes() []byte {
	return append(binary.LittleEndian.AppendUint32(slices.Concat(s.body, s.footer), uint32(len(s.footer))), Magic...)
}

func seedFiles(f *testing.F) (seeds []seedFile) {
	type annotated struct {
		Day    int32     `parquet:",date"`
		At     time.Time `parquet:",timestamp(nanosecond)"`
		Price  int64     `parquet:",decimal(2:18)"`
		Wide   [16]byte  `parquet:",decimal(4:38)"`
		Key    [16]byte  `parquet:",uuid"`
		Small  uint8
		Labels map[string]float32
	}
	rows, _ := makeRows(320)
	events, _ := makeEvents(20)
	files := [][]byte{encode(f, []annotated{{Day: 1, At: time.Unix(1, 2), Price: -5, Labels: map[string]float32{"a": 1}}})}
	for i, codec := range codecs {
		files = append(files, encode(f, rows[310:], library.Compression(codec), library.DataPageVersion(1+i%2)))
	}
	for version := 1; version <= 2; version++ {
		files = append(files, encode(f, events, library.DataPageVersion(version), library.PageBufferSize(64)))
	}
	for i := range files {
		files[i] = withoutChecksums(f, files[i])
	}
	for seed := range uint64(4) {
		nested, _ := randomFixture(rand.New(rand.NewPCG(seed, 8)))
		nested.hadoop = seed == 0
		files = append(files, nested.bytes(f))
	}
	for _, content := range files {
		end := len(content) - trailerBytes
		start := end - int(binary.LittleEndian.Uint32(content[end:]))
		seeds = append(seeds, seedFile{content[:start], content[start:end]})
	}
	return seeds
}

func FuzzFooter(f *testing.F) {
	seeds := seedFiles(f)
	for i, seed := range seeds {
		f.Add(uint8(i), seed.footer)
	}
	f.Fuzz(func(t *testing.T, choice uint8, footer []byte) {
		checkAnyFile(t, seedFile{seeds[int(choice)%len(seeds)].body, footer}.bytes())
	})
}

// FuzzPages covers page headers, levels, dictionaries, every codec and the page index.
func FuzzPages(f *testing.F) {
	seeds := seedFiles(f)
	for i, seed := range seeds {
		f.Add(uint8(i), seed.body)
	}
	f.Fuzz(func(t *testing.T, choice uint8, body []byte) {
		seed := seeds[int(choice)%len(seeds)]
		seed.body = slices.Clone(seed.body)
		copy(seed.body, body)
		checkAnyFile(t, seed.bytes())
	})
}

// twelveBytes is PLAIN data in any physical type: as an INT96 it is a time in 1970, and as a BYTE_ARRAY it has eight bytes.
var twelveBytes = []byte{8, 0, 0, 0, 0, 0, 0, 0, 0x8c, 0x3d, 0x25, 0}

// pageFile returns a file whose one column has one data page, after a dictionary of two entries.
func pageFile(t testing.TB, physical spec.Type, encoding spec.Encoding, count int32, values []byte) []byte {
	entries := bytes.Repeat(twelveBytes, 2)
	size := int32(len(entries))
	out := marshal(t, []byte(Magic), &spec.PageHeader{
		Type: spec.DictionaryPage, UncompressedPageSize: size, CompressedPageSize: size, DictionaryPageHeader: thrift.New(spec.DictionaryPageHeader{NumValues: 2}),
	})
	size = int32(len(values))
	out = marshal(t, append(out, entries...), &spec.PageHeader{
		UncompressedPageSize: size, CompressedPageSize: size, DataPageHeader: thrift.New(spec.DataPageHeader{NumValues: count, Encoding: encoding}),
	})
	out = append(out, values...)
	chunk := spec.ColumnMetaData{Type: physical, NumValues: int64(count), DataPageOffset: int64(len(Magic)), TotalCompressedSize: int64(len(out) - len(Magic))}
	return appendFooter(t, out, &spec.FileMetaData{
		Schema: []spec.SchemaElement{
			{Name: "root", NumChildren: thrift.New[int32](1)},
			{Name: "x", Type: thrift.New(physical), TypeLength: thrift.New[int32](3), RepetitionType: thrift.New(spec.Required)},
		},
		RowGroups: []spec.RowGroup{{NumRows: int64(count), Columns: []spec.ColumnChunk{{MetaData: chunk}}}},
	})
}

// FuzzEncodings reads bytes as the values of a page, in each encoding and physical type.
func FuzzEncodings(f *testing.F) {
	add := func(physical spec.Type, encoding spec.Encoding) func([]byte, error) {
		return func(values []byte, err error) {
			if err == nil {
				_, err = query{batchSize: 4}.rows(f, &memoryFile{content: pageFile(f, physical, encoding, 4, values)})
			}
			if err != nil {
				f.Fatalf("the seed for %s in %s: %v", physical, encoding, err)
			}
			f.Add(uint8(physical), uint8(encoding), uint8(4), values)
		}
	}
	text, ends := []byte("aababcabd..."), []uint32{0, 1, 3, 6, 9}
	for physical := range spec.FixedLenByteArray + 1 {
		add(physical, spec.RLEDictionary)([]byte{1, 2, 1, 3, 0b101}, nil)
		add(physical, spec.Plain)(bytes.Repeat(twelveBytes, 4), nil)
	}
	add(spec.Boolean, spec.RLE)([]byte{4, 0, 0, 0, 2, 1, 3, 0b101}, nil)
	add(spec.Int32, spec.DeltaBinaryPacked)(library.DeltaBinaryPacked.EncodeInt32(nil, []int32{1, -7, 1 << 30, 0}))
	add(spec.Int64, spec.DeltaBinaryPacked)(library.DeltaBinaryPacked.EncodeInt64(nil, []int64{1, -7, 1 << 62, 0}))
	add(spec.ByteArray, spec.DeltaLengthByteArray)(library.DeltaLengthByteArray.EncodeByteArray(nil, text[:9], ends))
	add(spec.ByteArray, spec.DeltaByteArray)(library.DeltaByteArray.EncodeByteArray(nil, text[:9], ends))
	add(spec.FixedLenByteArray, spec.DeltaByteArray)(library.DeltaByteArray.EncodeFixedLenByteArray(nil, text, 3))
	add(spec.Double, spec.ByteStreamSplit)(library.ByteStreamSplit.EncodeDouble(nil, []float64{1, -0.1, 1e300, 0}))
	add(spec.FixedLenByteArray, spec.ByteStreamSplit)(text, nil)
	f.Fuzz(func(t *testing.T, physical, encoding, count uint8, values []byte) {
		checkAnyFile(t, pageFile(t, spec.Type(physical%8), spec.Encoding(encoding%10), int32(count), values))
	})
}

// FuzzSnappy holds the decoder to the library's answers, and to its buffers.
func FuzzSnappy(f *testing.F) {
	for _, text := range []string{"a", strings.Repeat("ab", 100), strings.Repeat("a longer phrase that repeats, ", 9) + "and an end"} {
		f.Add(s2.EncodeSnappyBetter(nil, []byte(text)))
	}
	f.Add([]byte{5, 0, 'a', 3<<2 | 3, 1, 0, 0, 0}) // an offset of four bytes
	f.Fuzz(func(t *testing.T, block []byte) {
		size, err := s2.DecodedLen(block)
		if err != nil || size > maxExpansion(spec.Snappy, len(block)) {
			return
		}
		space := bytes.Repeat([]byte{0xaa}, size+format.Padding)
		err = decodeSnappy(space[:size], slices.Grow(slices.Clone(block), format.Padding))
		if bytes.Count(space[size+16:], []byte{0xaa}) != format.Padding-16 {
			t.Fatal("wrote past the padding")
		}
		// The library also takes the extensions of S2, so only what is accepted is compared.
		if want, refusal := s2.Decode(nil, block); err == nil && (refusal != nil || !bytes.Equal(space[:size], want)) {
			t.Fatalf("got %q, and the library %q and %v", space[:size], want, refusal)
		}
		again := make([]byte, len(block), len(block)+format.Padding)
		if err := decodeSnappy(again, slices.Grow(s2.EncodeSnappy(nil, block), format.Padding)); err != nil || !bytes.Equal(again, block) {
			t.Fatalf("compressed and read back, the input is %q: %v", again, err)
		}
	})
}
