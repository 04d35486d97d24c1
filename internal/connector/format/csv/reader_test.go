package csv

import (
	"bytes"
	reference "encoding/csv"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

type options = map[string]string

var (
	idAndText  = []types.Field{{Name: "id", Type: types.Of(types.Int)}, {Name: "s", Type: types.Of(types.String)}}
	threeTexts = []types.Field{
		{Name: "first", Type: types.Of(types.String)}, {Name: "second", Type: types.Of(types.String)}, {Name: "third", Type: types.Of(types.String)},
	}
)

func newFormat(t testing.TB, o options) *Format {
	f, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	return f.(*Format)
}

func write(t testing.TB, content string) fs.File {
	return formattest.Write(t, filepath.Join(t.TempDir(), "t.csv"), []byte(content))
}

// readEveryWay reads a file at several sizes of batch, window and part, which must agree on the rows or the error.
func readEveryWay(t *testing.T, f *Format, file fs.File, columns []types.Field) ([]string, error) {
	t.Helper()
	want, wantErr := formattest.Scan{Open: f.Open, Columns: columns, BatchSize: 2048}.Rows(t, file)
	for _, way := range []struct{ batch, window, stride int }{{1, 7, 1}, {3, 64, 13}, {100, 200, 1000}, {2, 8, 1 << 20}} {
		if file.Size > int64(way.stride)<<12 {
			continue
		}
		scan := formattest.Scan{Columns: columns, BatchSize: way.batch}
		scan.Open = func(r fs.Reader, part format.Part, request *format.Request) (format.Reader, error) {
			return f.open(r, part, request, way.window)
		}
		var err error
		if scan.Cuts, err = f.findBoundaries(t.Context(), fs.Local(), file, way.stride); err != nil && wantErr == nil {
			t.Fatal(err)
		}
		got, err := scan.Rows(t, file)
		if (err == nil) != (wantErr == nil) || err == nil && !slices.Equal(got, want) {
			t.Fatalf("%+v: got %q, %v; read whole: %q, %v", way, got, err, want, wantErr)
		}
		// Of two faults, the one that is met first depends on the batches.
		if err != nil && way.batch == 100 && file.Size < 64 && err.Error() != wantErr.Error() {
			t.Fatalf("%+v: got %v; read whole: %v", way, err, wantErr)
		}
	}
	return want, wantErr
}

func TestRows(t *testing.T) {
	for _, c := range []struct {
		name, content string
		options       options
		want          []string
	}{
		{"empty file", "", nil, nil},
		{"header alone", "id,s", nil, nil},
		{"BOM, CRLF, blank lines, no last break", "\xef\xbb\xbfID, S\r\n\r\n1,a\r\n\n2,\"b\"\r\n3,c", nil, []string{"1|a", "2|b", "3|c"}},
		{"BOM before a quote", "\xef\xbb\xbf\"1\",\"a\nb\"\n2,c\n", nil, []string{"1|a\nb", "2|c"}},
		{"CR alone", "1,a\r2,\"b\"\r", nil, []string{"1|a", "2|b"}},
		{"NULL and empty", "1,\n,\"\"\n\"\", \n", nil, []string{"1|<null>", "<null>|", "<null>| "}},
		{"quotes", "1,\"a\"\"\n2,b\"\n3,5\" nail\n4,\"x\"\n", nil, []string{"1|a\"\n2,b", "3|5\" nail", "4|x"}},
		{"header in another order", "s,extra,id\na,x,1\nb,y,2\n", nil, []string{"1|a", "2|b"}},
		{"header with one name changed", "id,label\n1,a\n", nil, []string{"1|a"}},
		{"data that equals a name", "1,id\n2,s\n", nil, []string{"1|id", "2|s"}},
		{"header that lacks a column", "s\na\n", nil, []string{"<null>|a"}},
		{"markers", "NA,NA\n\\N,\\N\n\"#N/A\",NULL\n", nil, []string{"<null>|NA", "<null>|\\N", "<null>|NULL"}},
		{"footer", "1,a\n\nSource: \"x\n2,b\n \n", options{optionSkipFooter: "2"}, []string{"1|a"}},
		{"joined under a stated header", "id,s\n1,a\nid,s\n2,b\n", options{optionHeader: "true"}, []string{"1|a", "2|b"}},
		{"stated header", "x,y\n1,a\n", options{optionHeader: "true"}, []string{"1|a"}},
		{"delimiter and quote", "1\t'a\tb'\n2\t\"\n", options{optionDelimiter: `\t`, optionQuote: "'"}, []string{"1|a\tb", "2|\""}},
		{"no quotes", "1,\"a\n2,b\"\n", options{optionNoQuote: "true"}, []string{"1|\"a", "2|b\""}},
		{"escapes", `1,a\,b` + "\n" + `\N,"c\"\n"` + "\n", options{optionEscape: `\`, optionNull: `\N`}, []string{"1|a,b", "<null>|c\"\n"}},
		{"null literal", "0,0\n1,\"0\"\n", options{optionNull: "0"}, []string{"<null>|<null>", "1|0"}},
		{"comments", "# it's \"\nid,s\n1,#a\n#2,b", options{optionComments: "true"}, []string{"1|#a"}},
		{"ignored errors", "x,a\n2\n3,c,d\n4,\"e\"f\n5,g\n", options{optionIgnoreErrors: "true"}, []string{"<null>|a", "2|<null>", "5|g"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := readEveryWay(t, newFormat(t, c.options), write(t, c.content), idAndText)
			if err != nil || !slices.Equal(got, c.want) {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestBlankLineIsNullInOneColumn(t *testing.T) {
	got, err := readEveryWay(t, newFormat(t, nil), write(t, "id\n1\n\r\n3\n"), idAndText[:1])
	if want := []string{"1", "<null>", "3"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestErrors(t *testing.T) {
	for content, want := range map[string]string{
		"1,\"a\r\nb\"\r\n\r\n2x,c\n": `t.csv, line 4, column "id": "2x" is not an INT`,
		"1,a\n3000000000,b\n":        `line 2, column "id": "3000000000" is not an INT`,
		"x,y\n1,a\n":                 "if this line is a header",
		"1,a\n2\n":                   "line 2: expected 2 fields, found 1",
		"1,a\n2,b,c\n":               "line 2: expected 2 fields, found 3",
		"1:a\n":                      "is 'csv.field-delimiter' right?",
		"1,a\n2,\"b\n3,c\n":          "line 2: a quoted field is never closed",
		"1,\"a\"b\n":                 "line 1: text follows a closing quote",
		"1,é\n2,caf\xe9\n":           `line 2, column "s": "caf\xe9" is not valid UTF-8`,
		"1,s\n2,t\n":                 optionHeader,
		"1,a\n# note\n":              optionComments,
		"1,a\n\nPrinted today\n":     optionSkipFooter,
		"1,a\r\r\n2, \"b, c\"\r\r\n": "line 2: a space stands before a quote",
		"\x1f\x8b\x08":               "truncated",
		"PK\x03\x04":                 "a zip archive",
	} {
		if _, err := readEveryWay(t, newFormat(t, nil), write(t, content), idAndText); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestRecordLimit(t *testing.T) {
	file := write(t, "1,a\n2,"+strings.Repeat("x", maxRecordBytes))
	_, err := formattest.Scan{Open: newFormat(t, nil).Open, Columns: idAndText, BatchSize: 8}.Rows(t, file)
	if !strings.Contains(fmt.Sprint(err), "line 2: the record is longer than the limit of 32 MiB") {
		t.Errorf("got %v", err)
	}
}

func randomText(random *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func TestReadsWhatEncodingCSVWritesAndSurvivesDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		var out bytes.Buffer
		var want []string
		w := reference.NewWriter(&out)
		w.UseCRLF = seed%2 == 0
		for range 20 {
			var row []string
			for range threeTexts {
				row = append(row, randomText(random, "abcdefg ,\"\n", 1+random.IntN(1<<random.IntN(7))))
			}
			if err := w.Write(row); err != nil {
				t.Fatal(err)
			}
			if want = append(want, strings.Join(row, "|")); w.UseCRLF {
				want[len(want)-1] = strings.ReplaceAll(want[len(want)-1], "\n", "\r\n")
			}
		}
		w.Flush()
		got, err := readEveryWay(t, newFormat(t, nil), formattest.Write(t, path, out.Bytes()), threeTexts)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, diff)
		}
		for range 4 {
			out.Bytes()[random.IntN(out.Len())] = randomText(random, "\",\r\n\\#\xff", 1)[0]
		}
		damaged := formattest.Write(t, path, out.Bytes())
		for _, o := range []options{nil, {optionIgnoreErrors: "true"}, {optionIgnoreErrors: "true", optionEscape: `\`, optionComments: "true"}} {
			if _, err := readEveryWay(t, newFormat(t, o), damaged, threeTexts); err != nil && !strings.Contains(err.Error(), "t.csv, line ") {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
}

func TestQuickNumbersAgreeWithLexical(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var texts []string
	for range 20000 {
		texts = append(texts, randomText(random, "00112345678999..-/:", 1+random.IntN(10)))
	}
	file, f := write(t, strings.Join(texts, "\n")), newFormat(t, options{optionIgnoreErrors: "true", optionThousands: ""})
	for _, typ := range []types.Type{types.Of(types.TinyInt), types.Of(types.BigInt), types.DecimalOf(5, 2), types.DecimalOf(30, 8)} {
		got, err := formattest.Scan{Open: f.Open, Columns: []types.Field{{Name: "x", Type: typ}}, BatchSize: 500}.Rows(t, file)
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range texts {
			want := "<null>"
			if value, err := lexical.Parse(text, typ); err == nil {
				want = string(lexical.Append(nil, vector.FromValues(typ, value), 0))
			}
			if got[i] != want {
				t.Fatalf("%q as %s: got %s, want %s", text, typ, got[i], want)
			}
		}
	}
}

func TestMarkAgreesWithPortableVersion(t *testing.T) {
	text := []byte(randomText(rand.New(rand.NewPCG(3, 4)), "ab,\"\r\n\\\x00\xac", 640))
	set := newFormat(t, options{optionEscape: `\`}).markedBytes()
	got, want := make([]uint64, 10), make([]uint64, 10)
	mark(got, text, &set)
	if markPortably(want, text, &set); !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}
