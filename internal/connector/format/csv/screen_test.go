package csv

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// writeAll makes a directory of files, which alternate names and contents.
func writeAll(t *testing.T, pairs ...string) (files []fs.File) {
	t.Helper()
	directory := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		files = append(files, formattest.Write(t, filepath.Join(directory, pair[0]), []byte(pair[1])))
	}
	return files
}

func TestRowsThatAreKept(t *testing.T) {
	for content, want := range map[string]string{
		"song,moods\nDawn,calm\nDusk,sad|slow|soft\nNoon,loud|fast|glad\n": "song STRING, moods STRING / Dawn|calm / Dusk|sad|slow|soft / Noon|loud|fast|glad",
		"moods\ncalm\nsad|slow|soft\nloud|fast|glad\n":                     "moods STRING / calm / sad|slow|soft / loud|fast|glad",
		",x\na,NA\nb,1.5\nc,2\n":                                           "column0 STRING, x DOUBLE / a|<null> / b|1.5 / c|2.0",
		",x\na,high\nb,1\n":                                                "column0 STRING, x STRING / a|high / b|1",
		"k,v\n#1 hit,2\n#fff,3\nx,4\n":                                     "k STRING, v BIGINT / #1 hit|2 / #fff|3 / x|4",
		"k,v\na,1\nb,2\nc,3\n":                                             "k STRING, v BIGINT / a|1 / b|2 / c|3",
		"id,film\n1,Up\n2,Jaws\n3,Total Recall\n":                          "id BIGINT, film STRING / 1|Up / 2|Jaws / 3|Total Recall",
		"k,v\n\na,1\n\nb,x\n":                                              "k STRING, v STRING / a|1 / b|x",
		"1,a,\n2,b\n":                                                      "column0 BIGINT, column1 STRING / 1|a / 2|b",
		"x,1900,2000\ny,1800,1950\n":                                       "column0 STRING, column1 BIGINT, column2 BIGINT / x|1900|2000 / y|1800|1950",
		"k,2021,2020\nx,1,2\n":                                             "k STRING, 2021 BIGINT, 2020 BIGINT / x|1|2",
		"k,2024-01-31\nx,1\n":                                              "k STRING, 2024-01-31 BIGINT / x|1",
		"p,s\n\\\\host\\new,\"a \\\"b\\\" c:\\tmp\"\n":                     `p STRING, s STRING / \\host\new|a "b" c:\tmp`,
		"n\r\r\n1\r\r\n\r\r\n2\r\r\n":                                      "n BIGINT / 1 / <null> / 2",
		"full name\nAda King\nMary Somerville\n":                           "full name STRING / Ada King / Mary Somerville",
	} {
		if got := query(t, nil, write(t, content)); got != want {
			t.Errorf("%q: got %s", content, got)
		}
	}
}

func TestColumnTypes(t *testing.T) {
	for values, want := range map[string]string{
		"1 NA null \\N": "BIGINT", "#N/A 2024-01-02": "DATE", "None true": "BOOLEAN", "NA NULL": "STRING", "NA EU": "STRING",
		"9:05 23:59:01": "TIME(6)", "3:1 2:0": "STRING", "1.2.10 3.11.24": "STRING",
		"１２．５ 3": "DOUBLE", "- (1)": "STRING", "$5 $10": "STRING", "1e5 3": "DOUBLE", "12E3 2.5": "DOUBLE", "12E3 45E1": "STRING", "0e12 7": "STRING",
		"+1.5 2": "DOUBLE", "+7 -2": "BIGINT", "+7 0": "BIGINT", "+7 +44": "STRING", "+4915112345678 0": "STRING",
		"1 18446744073709551616": "DECIMAL(38,0)", "1 " + strings.Repeat("9", 39): "STRING", "1 22 0.5 007": "STRING",
		"2024-01-02T03:04:05.123456000": "TIMESTAMP(6)", "2024-01-02 2024-01-02T03:04:05.1234567": "TIMESTAMP(9)",
		"01:02:03.000000001": "TIME(9)", "2024-01-02T03:04:05.123456789Z": "TIMESTAMP_LTZ(9)",
	} {
		got := query(t, options{optionHeader: "true"}, write(t, "v\n"+strings.ReplaceAll(values, " ", "\n")))
		if !strings.HasPrefix(got, "v "+want+" / ") || strings.Contains(want, "(9)") && !strings.Contains(got, ".1234567") && !strings.Contains(got, ".000000001") {
			t.Errorf("%s: got %s, want %s", values, got, want)
		}
	}
}

// Each doubt is an error that names an option, and that option settles it.
func TestOptionsSettleDoubts(t *testing.T) {
	for _, c := range []struct{ name, content, option, value, want string }{
		{"t.csv", "k,,\na,,\nb,x,y\nc,z,w\n", optionSkipRows, "0", "a|<null>|<null> / b|x|y / c|z|w"},
		{"t.csv", "a,,\nb,low,high\nc,1,2\n", optionSkipRows, "1", "c|1|2"},
		{"t.csv", "mm,10,20,30\na,1,5,2\n", optionHeader, "true", "a|1|5|2"},
		{"t.csv", "k,v\n1,1\n#2,2\n", optionComments, "true", "1|1"},
		{"t.csv", "k,v\na,1\nSource: x,\n", optionSkipFooter, "1", "a|1"},
		{"t.csv", "Staff\nname,city,team\na,b,c\n", optionSkipRows, "1", "a|b|c"},
		{"t.csv", "Staff\nname;city\na;b\n", optionSkipRows, "1", "a|b"},
		{"t.csv", "k,2030\na,1.5\nb,2\n", optionHeader, "true", "a|1.5 / b|2.0"},
		{"t.csv", "0,1,2\n5,3,8\n", optionHeader, "true", "5|3|8"},
		{"t.csv", "a,b,\nc,d,1\n", optionHeader, "false", "a|b|<null> / c|d|1"},
		{"t.csv", "Ada,York\nTom,York\n", optionHeader, "false", "Ada|York / Tom|York"},
		{"t.csv", "k,v\na,1\n,\nb,2\n", optionSkipEmpty, "false", "a|1 / <null>|<null> / b|2"},
		{"part-0.csv", "k,v\na,1\n,\n", optionSkipEmpty, "true", "a|1"},
		{"t.csv", "k,v\na,b\nk,v\nc,d\n", optionSkipRepeats, "true", "a|b / c|d"},
		{"t.csv", "k,v\na,1\nV,K\n2,b\n", optionSkipRepeats, "false", "a|1 / V|K / 2|b"},
		{"t.csv", "k,v\na,1\n# b,2\n", optionComments, "true", "a|1"},
		{"t.csv", "k,v\na,1\n# b,2\n", optionComments, "false", "a|1 / # b|2"},
		{"t.csv", "# by me, today\nk,v\na,b\n", optionComments, "true", "a|b"},
		{"t.csv", "k,v\na,1\n\nunit,kg\n", optionSkipFooter, "1", "a|1"},
		{"t.csv", "k,v\na,1\nb,2\n\nSource: the office,\n", optionSkipFooter, "1", "a|1 / b|2"},
		{"t.csv", "k\na\n(1 row)\n", optionSkipFooter, "1", "a"},
		{"t.csv", "k,v\na,1\nb,5\nTotal sold,6\nTotal Recall,2\n", optionSkipTotals, "true", "a|1 / b|5 / Total Recall|2"},
		{"t.csv", "k;v\na;1,5\nb;5\nИтого;6,5\n", optionSkipTotals, "true", "a|1.5 / b|5.0"},
		{"t.csv", "k,v\na,1\nb,5\nEast total,6\nc,2\nd,2\nWest total,4\nAll,10\n", optionSkipTotals, "true", "a|1 / b|5 / c|2 / d|2"},
		{"t.csv", "k,v\nGesamt,6\na,1\nb,5\n", optionSkipTotals, "true", "a|1 / b|5"},
		{"t.csv", "k,v\na,1\nb,5\n,6\n", optionSkipTotals, "false", "a|1 / b|5 / <null>|6"},
		{"t.csv", "k,v\na,10\nb,-\nc,9\n", optionNull, "-", "a|10 / b|<null> / c|9"},
		{"t.csv", "k,v\na,10\nb,(1)\n", optionNull, "(1)", "a|10 / b|<null>"},
		{"t.csv", "k,v\n1, \"a, b\"\n", optionTrim, "true", "1|a, b"},
		{"t.csv", "k,v\n1,\"\\\"a\\\\b\\\"\"\n", optionEscape, `\`, `1|"a\b"`},
		{"t.csv", "k,v\n1,5-Jan-24\n", optionDateFormat, "dd/MM/yy", "1|2024-01-05"},
		{"t.csv", "k,v\n1,11/30/99 8:15\n", optionDateFormat, "MM/dd/yy", "1|1999-11-30 08:15:00"},
		{"t.tsv", "k\tv\n1.250\t3,4\n", optionDecimal, ".", "1.25|3,4"},
		{"t.csv", "k,v\n1,\xb3\xf3d\x9f\n", optionEncoding, "windows-1250", "1|łódź"},
		{"t.csv", utf16("key,v\n1,a\n", unicode.LittleEndian, unicode.IgnoreBOM), optionEncoding, "utf-16le", "1|a"},
		{"t.tsv", "k,v\na,1\n", optionDelimiter, ",", "a|1"},
		{"t.csv", "k v\na 1\nb 2\n", optionDelimiter, " ", "a|1 / b|2"},
		{"t.csv", "k~v\na~b\n", optionDelimiter, "~", "a|b"},
		{"t.tsv", "k\tv\r\n1\t\"big\r\n2\t9\"\r\n", optionNoQuote, "true", `1|"big / 2|9"`},
	} {
		files := writeAll(t, c.name, c.content)
		if got := query(t, nil, files...); !strings.Contains(got, c.option) || !strings.Contains(got, c.name+", line ") {
			t.Errorf("%q: got %s, want an error that names %s", c.content, got, c.option)
		}
		if _, got, _ := strings.Cut(query(t, options{c.option: c.value}, files...), " / "); got != c.want {
			t.Errorf("%q with %s = %s: got %s, want %s", c.content, c.option, c.value, got, c.want)
		}
	}
}

func TestRowsBeyondTheSample(t *testing.T) {
	const rows = 300
	body := "k\tv\tlate\n" + strings.Repeat(strings.Repeat("x", 4000)+"\t2\tNA\n", rows)
	for _, c := range []struct{ end, want string }{
		{"y\tN/A\t9\n", "y|<null>|9"},
		{"y\t1\t\t\t\n\x1a", "y|1|<null>"},
		{"\uFEFFk\tv\tlate\n\uFEFF\"y\ny\"\t1\t3\n", "y\ny|1|3"},
		{"Total sold\t601\t1\n", "Total sold|601|1"},
		{fmt.Sprint("Suma\t", 2*rows, "\t\n\n\n"), "line 302: " + errTotal.Error()},
		{"# a\t1\t2\n", "line 302: " + errComment.Error()},
		{"\t\t\ny\t1\t2\n", "line 302: " + errEmptyRow.Error()},
		{"\"a\t1\t2\nb\"\t1\t2\n", "line 302: " + errMerged.Error()},
	} {
		for _, content := range []string{body + c.end, gzipped(body + c.end)} {
			got := query(t, nil, write(t, content))
			if isError := strings.HasPrefix(c.want, "line"); !strings.HasSuffix(got, c.want) || !isError && strings.Count(got, " / ") != rows+1 {
				t.Errorf("%q: got %s", c.end, got[max(len(got)-200, 0):])
			}
		}
	}
	if got := query(t, nil, write(t, body+"y\t1\t9\n")); !strings.HasPrefix(got, "k STRING, v BIGINT, late BIGINT") {
		t.Errorf("got %.50s", got)
	}
}

func TestProgramsOutputIsReadAsItStands(t *testing.T) {
	const rows = "first,second,third\nx,1,\ny,2,NA\nTotal,3,\n,,\n# a,b,c\n\"\uFEFFa\",\"b,c\nd,e\",f\n,,\n,,\n"
	want := []string{
		"first|second|third", "x|1|<null>", "y|2|NA", "Total|3|<null>", "<null>|<null>|<null>", "# a|b|c", "\uFEFFa|b,c\nd,e|f",
		"<null>|<null>|<null>", "<null>|<null>|<null>",
	}
	const header = "first,second,third\n"
	for _, c := range []struct {
		content string
		options options
		want    []string
	}{
		{rows, options{optionHeader: "false"}, want},
		{strings.TrimPrefix(rows, header), nil, want[1:]},
		{header + rows, nil, want},
		{",,\na,second,c\n", nil, []string{"<null>|<null>|<null>", "a|second|c"}},
		{header + rows, options{optionHeader: "true"}, want},
		{header + rows, options{optionHeader: "true", optionInferred: "true", optionDelimiter: ",", optionPinned: optionDelimiter}, want},
	} {
		if got, err := readEveryWay(t, newFormat(t, c.options), write(t, c.content), threeTexts); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%v: got %q, %v", c.options, got, err)
		}
	}
}

func TestDeclaredColumnsUnderAHeader(t *testing.T) {
	for content, want := range map[string]string{
		"id,s\n1,a\n2,b\n3,c\n":          "",
		"s,id\na,1\nb,4\nSubtotal,5\n":   optionSkipTotals,
		"key,label\n1,a\n":               optionHeader,
		"id\ts\n1\t\"a\n2\tb\"\n":        optionNoQuote,
		"id,s\n1,a\n\x1a2,b\n":           "0x1A",
		"id,gr\xf6\xdfe,x\n1,a,b\n":      optionEncoding,
		"Report,\nid,s\n1,a\n,\n2,b\n":   "",
		"id,s\n1,a\n2,b\n(2 rows)\n":     optionSkipFooter,
		"id,s\n1,a\n# replaced, twice\n": optionComments,
	} {
		if _, err := readEveryWay(t, newFormat(t, nil), write(t, content), idAndText); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
	if _, err := readEveryWay(t, newFormat(t, nil), write(t, "first,2nd,3rd\na,b,c\n"), threeTexts); !strings.Contains(fmt.Sprint(err), optionHeader) {
		t.Errorf("got %v", err)
	}
}

func TestFilesOfOneTable(t *testing.T) {
	for want, contents := range map[string][]string{
		"n DOUBLE, day DATE, more BIGINT / 1.0|2024-01-13|<null> / 2.5|2024-01-14|<null> / <null>|<null>|2 / 3.0|<null>|<null>": {
			"n,day\n1,13/01/2024\n", "Report\n\nDay;N\n01/14/2024;2,5\n", "", "more,n\n2,NA\n", "n\n3\n",
		},
		optionDateFormat:                    {"day\n13/01/2024\n", "day\n01/02/2024\n"},
		optionDecimal:                       {"k;n\na;1,5\n", "k;n\nb;1.234\n"},
		"only one seems to have a header":   {"k,n\na,1\n", "b,2\n"},
		"start with other names":            {"Ada,York\nTom,Bath\n", "Eve,York\nJoe,Hull\n"},
		"no header says which they are":     {"1,2\n", "1,2,3\n"},
		"a BIGINT, b BIGINT / 1|2 / 4|3":    {"a,b\n1,2\n", "b\ta\n3\t4\n"},
		"column0 DOUBLE, column1 BIGINT / ": {"1,5;2\n", "1,2\n"},
	} {
		var pairs []string
		for i, content := range contents {
			pairs = append(pairs, fmt.Sprint(i, ".csv"), content)
		}
		if got := query(t, nil, writeAll(t, pairs...)...); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", contents, got, want)
		}
	}
}

func TestTypesComeFromEveryFileInAnyOrder(t *testing.T) {
	pairs := []string{"a.csv", "n,zip\n0.5,1\n", "b.csv", "n,zip\n1,01\n"}
	for i := range samplesAtOnce + 10 {
		pairs = append(pairs, fmt.Sprint(i, ".csv"), "n,zip\n1,1\n")
	}
	files, random := writeAll(t, pairs...), rand.New(rand.NewPCG(1, 2))
	for range 3 {
		slices.Reverse(files)
		columns, _, err := newFormat(t, nil).Infer(t.Context(), fs.Local(), files)
		if err != nil || columns[0].Type.Kind != types.Double || columns[1].Type.Kind != types.String {
			t.Errorf("got %v, %v", columns, err)
		}
		random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	}
}

func TestWhyText(t *testing.T) {
	files := writeAll(t, "a.csv", "n,code,ok\n+1,1,1\n", "b.csv", "n,code,ok\n2,+49,1\nNA,+1,2\nsoon,+7,3\nlater,+8,4\n")
	for column, want := range map[string]string{"n": `b.csv, line 4, has "soon"`, "code": `b.csv, line 2, has "+49"`, "ok": "", "other": ""} {
		if got := newFormat(t, nil).WhyText(t.Context(), fs.Local(), files, column); !strings.HasSuffix(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %s", column, got)
		}
	}
}

func TestCheckColumns(t *testing.T) {
	for want, contents := range map[string][]string{
		"<nil>":                   {"a.csv", "first,second\n", "b.csv", "third,first,other\n"},
		`did you mean "thirds"?`:  {"a.csv", "thirds,first,second\n"},
		"has more, extra, which":  {"a.csv", "first,second,more,extra\n"},
		"<nil> for a partition":   {"a.csv", "day,first,second\n"},
		"<nil> for no header":     {"a.csv", "a,b,c\n"},
		"<nil> for a new column":  {"a.csv", "first,second\n"},
		`no column "third", and `: {"a.csv", "", "b.csv", "x,second,first\n"},
	} {
		err := newFormat(t, options{optionHeader: "true"}).CheckColumns(t.Context(), fs.Local(), writeAll(t, contents...), threeTexts, []string{"day"})
		if want, _, _ = strings.Cut(want, " for "); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", contents, err, want)
		}
	}
}

func TestOptionalColumnsMatchByNameOnly(t *testing.T) {
	columns := append(slices.Clone(idAndText), types.Field{Name: "day", Type: types.Of(types.Int)})
	for content, want := range map[string]string{
		"1,a\n": "1|a|<null>", "id,s\n1,a\n": "1|a|<null>", "Day;s;id\n7;a;1\n": "1|a|7", "id,day,label\n1,7,a\n": "1|a|7",
		"1,a,7\n": "expected 2 fields, found 3",
	} {
		rows, err := formattest.Scan{Open: newFormat(t, nil).Open, Columns: columns, Optional: 1, BatchSize: 8}.Rows(t, write(t, content))
		if got := fmt.Sprint(rows, err); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", content, got, want)
		}
	}
}

func TestInstantWithoutOffsetIsInTheZone(t *testing.T) {
	scan := formattest.Scan{
		Open: newFormat(t, nil).Open, Columns: []types.Field{{Name: "at", Type: types.Of(types.TimestampLTZ)}}, Zone: time.FixedZone("", 2*3600), BatchSize: 8,
	}
	got, err := scan.Rows(t, write(t, "2024-01-15 10:00:00\n15.01.2024 10:00\n2024-01-15T10:00:00Z\n"))
	if want := []string{"2024-01-15 08:00:00", "2024-01-15 08:00:00", "2024-01-15 10:00:00"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
