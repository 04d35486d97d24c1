package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

type row struct {
	Plain  int64   `parquet:"plain,plain"`
	Delta  int32   `parquet:"delta,delta"`
	Coded  *int64  `parquet:"coded,dict"`
	Split  float64 `parquet:"split,split"`
	Flag   *bool   `parquet:"flag"`
	Text   *string `parquet:"text,plain"`
	Sized  string  `parquet:"sized"`
	Shared string  `parquet:"shared,delta"`
	Word   *string `parquet:"word,dict"`
}

func sometimes[T any](random *rand.Rand, i int, value T) (*T, string) {
	// Long stretches are all NULL or free of it.
	if stretch := i / 150 % 3; stretch == 1 || stretch == 2 && random.IntN(3) == 0 {
		return nil, "<null>"
	}
	return &value, fmt.Sprint(value)
}

func makeRows(n int) (rows []row, spelled []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		r := row{
			Plain: int64(random.Uint64()), Delta: int32(random.Uint32()) >> (i / 30 % 32), Split: float64(i) / 4,
			Sized: strings.Repeat("é", i%5), Shared: fmt.Sprint("prefix", i),
		}
		var coded, flag, text, word string
		r.Coded, coded = sometimes(random, i, random.Int64N(300))
		r.Flag, flag = sometimes(random, i, random.IntN(2) == 0)
		r.Text, text = sometimes(random, i, strings.Repeat("x€", random.IntN(9)))
		r.Word, word = sometimes(random, i, fmt.Sprint("w", i/20%7))
		rows = append(rows, r)
		spelled = append(spelled, fmt.Sprintf("%d|%d|%s|%s|%s|%s|%s|%s|%s",
			r.Plain, r.Delta, coded, lexical.AppendFloat(nil, r.Split, 64), flag, text, r.Sized, r.Shared, word))
	}
	return rows, spelled
}

func encode[T any](t testing.TB, rows []T, options ...library.WriterOption) []byte {
	var out bytes.Buffer
	if err := library.Write(&out, rows, options...); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func write(t testing.TB, content []byte) fs.File {
	return formattest.Write(t, filepath.Join(t.TempDir(), "t.parquet"), content)
}

func inferredScan(t *testing.T, file fs.File) (formattest.Scan, error) {
	columns, _, err := Format{}.Infer(t.Context(), fs.Local(), []fs.File{file})
	return formattest.Scan{Open: Format{}.Open, Columns: columns, BatchSize: 100}, err
}

var codecs = []compress.Codec{&library.Uncompressed, &library.Snappy, &library.Gzip, &library.Zstd, &library.Lz4Raw, &library.Brotli}

func TestEncodingsCodecsAndSelections(t *testing.T) {
	rows, spelled := makeRows(1500)
	for i, codec := range codecs {
		for version := 1; version <= 2; version++ {
			file := write(t, encode(t, rows, library.Compression(codec), library.DataPageVersion(version),
				library.PageBufferSize(200<<i), library.MaxRowsPerRowGroup(700), library.DictionaryMaxBytes(600)))
			scan, err := inferredScan(t, file)
			if err != nil {
				t.Fatal(err)
			}
			if scan.Cuts, err = (Format{}).Cut(t.Context(), fs.Local(), file, 1); len(scan.Cuts) != 2 {
				t.Fatalf("cuts %v, %v", scan.Cuts, err)
			}
			for _, scan.BatchSize = range []int{1, 13, 2048} {
				for _, scan.Keep = range []func(int) bool{nil, func(i int) bool { return i%7 == 3 }, func(i int) bool { return i%331 > 320 }} {
					var want []string
					for i, text := range spelled {
						if scan.Keep == nil || scan.Keep(i) {
							want = append(want, text)
						}
					}
					if got, err := scan.Rows(t, file); err != nil || !slices.Equal(got, want) {
						t.Fatalf("%s, version %d, batches of %d: %v\n%s", codec, version, scan.BatchSize, err, cmp.Diff(want, got))
					}
				}
			}
		}
	}
}

func oneValue(t *testing.T, node library.Node, value any, options ...library.WriterOption) fs.File {
	return write(t, oneValueBytes(t, node, value, options...))
}

func oneValueBytes(t *testing.T, node library.Node, value any, options ...library.WriterOption) []byte {
	var out bytes.Buffer
	w := library.NewWriter(&out, append(options, library.NewSchema("t", library.Group{"x": node}))...)
	if _, err := w.WriteRows([]library.Row{{library.ValueOf(value).Level(0, 0, 0)}}); err != nil || w.Close() != nil {
		t.Fatal("cannot write the fixture", err)
	}
	return out.Bytes()
}

func TestLogicalTypes(t *testing.T) {
	for _, c := range []struct {
		node  library.Node
		value any
		want  string
	}{
		{library.Int(8), int32(-128), "TINYINT -128"},
		{library.Uint(8), int32(255), "SMALLINT 255"},
		{library.Uint(32), int32(-1), "BIGINT 4294967295"},
		{library.Uint(64), int64(-1), "DECIMAL(20,0) 18446744073709551615"},
		{library.Leaf(library.FloatType), float32(0.1), "FLOAT 0.1"},
		{library.Decimal(2, 9, library.Int32Type), int32(-5), "DECIMAL(9,2) -0.05"},
		{library.Decimal(1, 6, library.FixedLenByteArrayType(3)), [3]byte{255, 255, 254}, "DECIMAL(6,1) -0.2"},
		{library.Decimal(0, 38, library.FixedLenByteArrayType(16)), [16]byte{7: 1}, "DECIMAL(38,0) 18446744073709551616"},
		{library.Date(), int32(-1), "DATE 1969-12-31"},
		{library.Time(library.Millisecond), int32(1500), "TIME(3) 00:00:01.5"},
		{library.Timestamp(library.Millisecond), int64(1), "TIMESTAMP_LTZ(3) 1970-01-01 00:00:00.001"},
		{library.TimestampAdjusted(library.Nanosecond, false), int64(-1), "TIMESTAMP(9) 1969-12-31 23:59:59.999999999"},
		{library.Leaf(library.Int96Type), deprecated.Int96{2001, 0, 1721426}, "TIMESTAMP(9) 0001-01-01 00:00:00.000002001"},
		{library.UUID(), [16]byte{0: 0xab, 15: 1}, "STRING ab000000-0000-0000-0000-000000000001"},
	} {
		file := oneValue(t, c.node, c.value)
		scan, err := inferredScan(t, file)
		if err != nil {
			t.Fatal(err)
		}
		rows, err := scan.Rows(t, file)
		if got := fmt.Sprint(scan.Columns[0].Type, " ", strings.Join(rows, "")); got != c.want {
			t.Errorf("got %s, %v; want %s", got, err, c.want)
		}
	}
}

func TestHalfFloat(t *testing.T) {
	for bits, want := range map[uint16]float64{0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 1: 0x1p-24, 0xfc00: math.Inf(-1)} {
		if got := halfFloat(bits); got != want {
			t.Errorf("%#x: got %v, want %v", bits, got, want)
		}
	}
}

func TestDeclaredTypes(t *testing.T) {
	cents := library.Decimal(2, 18, library.Int64Type)
	for _, c := range []struct {
		node     library.Node
		value    any
		name     string
		declared types.Type
		want     string
	}{
		{library.Int(32), int32(7), "X", types.Of(types.BigInt), "[7]"},
		{library.Int(32), int32(7), "other", types.Of(types.String), "[<null>]"},
		{library.Int(64), int64(7), "x", types.DecimalOf(3, 2), "[7.00]"},
		{library.Int(64), int64(1 << 31), "x", types.Of(types.Int), `t.parquet, column "x": the BIGINT 2147483648 cannot be read as INT`},
		{library.Int(64), int64(1<<53 + 1), "x", types.Of(types.Double), "without loss"},
		{cents, int64(150), "x", types.Of(types.Double), "[1.5]"},
		{cents, int64(155), "x", types.DecimalOf(9, 1), "without loss"},
		{library.Leaf(library.DoubleType), 0.1, "x", types.Of(types.Float), "without loss"},
		{library.Date(), int32(1), "x", types.Of(types.Timestamp), "[1970-01-02 00:00:00]"},
		{library.Timestamp(library.Microsecond), int64(1), "x", types.Type{Kind: types.Timestamp, Precision: 3}, "without loss"},
		{library.String(), "7", "x", types.Of(types.Int), "the file holds STRING, which cannot be read as INT"},
		{library.Repeated(library.Int(32)), int32(1), "x", types.Of(types.Int), "the file holds ARRAY<INT>, which cannot be read as INT"},
	} {
		scan := formattest.Scan{Open: Format{}.Open, Columns: []types.Field{{Name: c.name, Type: c.declared}}, BatchSize: 4}
		if got := fmt.Sprint(scan.Rows(t, oneValue(t, c.node, c.value))); !strings.Contains(got, c.want) {
			t.Errorf("%v as %s: got %s, want %s", c.value, c.declared, got, c.want)
		}
	}
}

func TestChecksum(t *testing.T) {
	content := encode(t, []struct{ S string }{{"a"}, {"marker"}, {"z"}})
	content[bytes.Index(content, []byte("marker"))] ^= 1
	file := write(t, content)
	scan, _ := inferredScan(t, file)
	if _, err := scan.Rows(t, file); !strings.Contains(fmt.Sprint(err), "checksum") {
		t.Errorf("got %v", err)
	}
}

// withoutChecksums turns each page's checksum into a field of another type, so that damage reaches the decoders.
func withoutChecksums(t testing.TB, content []byte) []byte {
	footer, err := Format{}.footerOf(t.Context(), fs.Local(), write(t, content))
	if err != nil {
		t.Fatal(err)
	}
	for _, chunk := range footer.groups[0].Chunks {
		for at := int(chunk.Meta.start()); at < int(chunk.Meta.start()+chunk.Meta.Bytes); {
			var header pageHeader
			size, err := decodeThrift(content[at:], &header)
			if err != nil {
				t.Fatal(err)
			}
			fields := varints{data: content[at:]}
			for range 6 {
				fields.unsigned()
			}
			if header.Checksum.Valid {
				fields.data[0]++
			}
			at += size + int(header.StoredBytes)
		}
	}
	return content
}

func TestDamageFailsByName(t *testing.T) {
	rows, _ := makeRows(400)
	path, random, failures := filepath.Join(t.TempDir(), "t.parquet"), rand.New(rand.NewPCG(5, 6)), 0
	for i, codec := range append(codecs, &library.Uncompressed) {
		whole := withoutChecksums(t, encode(t, rows[250:], library.Compression(codec), library.DataPageVersion(1+i/3%2), library.PageBufferSize(300)))
		for run := range 250 {
			content := slices.Clone(whole)
			for range 1 + run%4 {
				content[random.IntN(len(content))] = []byte{0, 0xff, 0x7f, byte(random.Uint32())}[random.IntN(4)]
			}
			if run%50 == 0 {
				content = content[:run]
			}
			file := formattest.Write(t, path, content)
			scan, err := inferredScan(t, file)
			if err == nil {
				_, err = Format{}.Statistics(t.Context(), fs.Local(), file, scan.Columns)
			}
			if err == nil {
				scan.Keep = func(row int) bool { return run%2 == 0 || row > 110 }
				_, err = scan.Rows(t, file)
			}
			if err != nil {
				if failures++; !strings.Contains(err.Error(), path) {
					t.Fatalf("%s, run %d: %v", codec, run, err)
				}
			}
		}
	}
	if failures < 500 {
		t.Errorf("only %d damaged files failed", failures)
	}
}

func TestFalseThriftClaims(t *testing.T) {
	for name, data := range map[string][]byte{
		"long list":    {0x29, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07, 0},
		"deep nesting": bytes.Repeat([]byte{0x1c}, 1<<20),
	} {
		if _, err := decodeThrift(data, &fileMetadata{}); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
