package write

import (
	"bytes"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/flottdb/flott/internal/connector/format/formattest"
	reader "github.com/flottdb/flott/internal/connector/format/parquet"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// encodeColumn writes a file with a column named v, and a batch for each vector. In Parquet each is a row group.
func encodeColumn(name string, options map[string]string, batches ...*vector.Vector) ([]byte, error) {
	f, err := NewFormat(name, options, []types.Field{{Name: "v", Type: batches[0].Type}})
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	e := f.NewEncoder(1)
	e.Begin(&out)
	for _, v := range batches {
		if err := e.Write(&vector.Batch{Cols: []*vector.Vector{v}, Len: v.Len()}); err != nil {
			return nil, err
		}
	}
	err = e.End()
	return out.Bytes(), err
}

func openParquet(t *testing.T, batches ...*vector.Vector) (*parquet.File, []byte) {
	t.Helper()
	content, err := encodeColumn("parquet", nil, batches...)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	return file, content
}

func TestLongValuesGetShortBounds(t *testing.T) {
	text := types.Of(types.String)
	want := []string{strings.Repeat("é", 3<<20), "a", strings.Repeat("z", 9<<20), strings.Repeat("y", 100), "b"}
	var values []types.Value
	for _, s := range want {
		values = append(values, types.Value{Text: s})
	}
	file, content := openParquet(t, vector.FromValues(text, values[:1]...), vector.FromValues(text, values[1:]...))
	stats := file.Metadata().RowGroups[0].Columns[0].MetaData.Statistics
	if low, high := string(stats.MinValue), string(stats.MaxValue); low != strings.Repeat("é", 32) || high != strings.Repeat("é", 31)+"ê" {
		t.Errorf("the bounds are %.100q and %.100q", low, high)
	}
	if pages := file.ColumnIndexes()[1]; len(pages.MaxValues) != 2 || string(pages.MaxValues[0]) != strings.Repeat("z", 63)+"{" {
		t.Errorf("the pages' maximums are %.100q", pages.MaxValues)
	}
	scan := formattest.Scan{Open: reader.Format{}.Open, Columns: []types.Field{{Name: "v", Type: text}}, BatchSize: 1}
	got, err := scan.Rows(t, formattest.Write(t, filepath.Join(t.TempDir(), "a.parquet"), content))
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("read %.20q, %v", got, err)
	}
}

func TestShortBoundsEncloseTheirValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "\x7f", "é", "\ud7ff", "\ufffd", "\uffff", "\U0010ffff", "\xff", "\x80", "\xc3"}
	for range 5000 {
		var value []byte
		for usable := pieces[random.IntN(7):][:1+random.IntN(4)]; len(value) < boundBytes+8; {
			value = append(value, usable[random.IntN(len(usable))]...)
		}
		below := shortBelow(value)
		above, ok := shortAbove(value)
		if bytes.Compare(below, value) > 0 || ok && bytes.Compare(above, value) < 0 || max(len(below), len(above)-1) > boundBytes ||
			utf8.Valid(value) && (!utf8.Valid(below) || !utf8.Valid(above)) {
			t.Fatalf("%q lies between %q and %q", value, below, above)
		}
	}
	if above, ok := shortAbove(bytes.Repeat([]byte{0xff}, 100)); ok {
		t.Errorf("%q is no maximum", above)
	}
}

func TestChunkWithNaNHasNoBounds(t *testing.T) {
	for _, kind := range []types.Kind{types.Float, types.Double} {
		one, nan := types.Value{Float: 1}, types.Value{Float: math.NaN()}
		file, _ := openParquet(t, vector.FromValues(types.Of(kind), one, nan, types.Value{Null: true}), vector.FromValues(types.Of(kind), one))
		for g, group := range file.Metadata().RowGroups {
			chunk := group.Columns[0]
			stats, bounded := chunk.MetaData.Statistics, g == 1
			if (stats.MinValue != nil) != bounded || (stats.MaxValue != nil) != bounded || (chunk.ColumnIndexOffset != 0) != bounded || stats.NullCount != int64(1-g) {
				t.Errorf("%s, row group %d: %+v", kind, g, chunk)
			}
		}
	}
}

func TestParquetKeepsNanoseconds(t *testing.T) {
	nanos := types.Type{Kind: types.Timestamp, Precision: 9}
	file, _ := openParquet(t, vector.FromValues(nanos, lexical.Moment{Micros: 5, Nanos: 7}.Value(nanos)))
	rows := make([]parquet.Row, 1)
	if n, _ := file.RowGroups()[0].Rows().ReadRows(rows); n != 1 || rows[0][0].Int64() != 5007 || !strings.Contains(file.Schema().String(), "NANOS") {
		t.Errorf("read %v of %s", rows, file.Schema())
	}
	_, err := encodeColumn("parquet", nil, vector.FromValues(nanos, lexical.Moment{Micros: lexical.MaxTimestamp}.Value(nanos)))
	if err == nil || !strings.Contains(err.Error(), "leaves out 9999-12-31") {
		t.Errorf("got %v", err)
	}
}

func TestParquetRefusesWhatItCouldNotRead(t *testing.T) {
	deep := types.Of(types.Int)
	for range reader.MaxSchemaDepth / 2 {
		deep = types.Nested(types.Array, types.Field{Name: "element", Type: deep})
	}
	if _, err := encodeColumn("parquet", nil, vector.New(deep)); err == nil || !strings.Contains(err.Error(), "101 deep") {
		t.Errorf("got %v", err)
	}
	late := vector.FromValues(types.Of(types.Date), types.Value{Int: lexical.MaxDate + 1})
	if _, err := encodeColumn("parquet", nil, late); err == nil || !strings.Contains(err.Error(), "10000-01-01 lies outside") {
		t.Errorf("got %v", err)
	}
	var file parquetFile
	file.begin(&bytes.Buffer{})
	file.footer.CreatedBy = strings.Repeat("x", reader.MaxFooterBytes)
	if err := file.end(); err == nil || !strings.Contains(err.Error(), "the limit is 64 MiB") {
		t.Errorf("got %v", err)
	}
}
