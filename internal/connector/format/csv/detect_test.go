package csv

import (
	"bytes"
	"compress/gzip"
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// query infers a table, and spells its columns and then each row, or else the error.
func query(t *testing.T, o options, files ...fs.File) string {
	t.Helper()
	columns, inferred, err := newFormat(t, o).Infer(t.Context(), fs.Local(), files)
	if err != nil {
		return err.Error()
	}
	all := options{}
	maps.Copy(all, o)
	maps.Copy(all, inferred)
	var names []string
	for _, c := range columns {
		names = append(names, c.Name+" "+c.Type.String())
	}
	lines := []string{strings.Join(names, ", ")}
	for _, file := range files {
		rows, err := readEveryWay(t, newFormat(t, all), file, columns)
		if err != nil {
			return err.Error()
		}
		lines = append(lines, rows...)
	}
	return strings.Join(lines, " / ")
}

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

func utf16(content string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(content)
	return encoded
}

func TestOneTableInManySpellings(t *testing.T) {
	const plain = "id,name,price,day\n1,Zoë,1234.5,2024-01-15\n2,\"a, b\",-0.25,2024-02-03\n"
	const rows = "1|Zoë|1234.5|2024-01-15 / 2|a, b|-0.25|2024-02-03"
	columns := []types.Field{
		{Name: "id", Type: types.Of(types.BigInt)}, {Name: "name", Type: types.Of(types.String)},
		{Name: "price", Type: types.Of(types.Double)}, {Name: "day", Type: types.Of(types.Date)},
	}
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	for name, content := range map[string]string{
		"gzip":                  gzipped(byteOrderMark + plain),
		"UTF-16":                utf16(plain, unicode.LittleEndian, unicode.UseBOM),
		"UTF-16, big end first": gzipped(utf16(plain, unicode.BigEndian, unicode.UseBOM)),
		"doubled CR":            swap("\n", "\r\r\n"),
		"DOS end of file":       swap("\n", "\r\n") + "\x1a",
		"DOS end of stream":     gzipped(strings.TrimSpace(plain) + "\x1a\x1a"),
		"joined":                swap("15\n", "15\nid,name,price,day\n"),
		"joined with marks":     swap("15\n", "15\n\uFEFF\"id\",\"name\",\"price\",\"day\"\r\n"),
		"inner mark":            swap("\n2,", "\n\uFEFF\"2\","),
		"uneven trailing":       swap("15\n", "15,,\n"),
		"even remark":           "# a, b, c, d\n" + plain,
		"Hive":                  swap(", ", ", ", ",", "\x01"),
		"sep line":              byteOrderMark + "sep=:\r\n" + swap(", ", ", ", ",", ":"),
		"title":                 "Sales, 2024\n\n" + plain,
		"saved title":           "Sales,,,\n,,,\n" + plain + ",,,\n,,,\r\n",
		"remarks":               "# from: a, b\n# to: c\n" + plain,
		"group names":           "Who,,What,\n" + plain,
		"line of spaces":        swap("15\n", "15\n  \n"),
		"trailing delimiters":   swap("\n", ",,\r\n"),
		"trailing in data":      swap("15\n", "15,\n", "03\n", "03,\n"),
		"trailing in header":    swap("day\n", "day,\n"),
		"padding":               "id , name  , price , day\n 1 , Zoë   , 1234.5, 2024-01-15\n 2 , \"a, b\" , -0.25 , 2024-02-03\n",
		"German":                "id;name;price;day\n1;Zoë;1.234,5;15.01.2024\n2;a, b;-0,25;03.02.2024\n",
		"French":                "id;name;price;day\n1;Zoë;1\u202f234,5;15/01/2024\n2;a, b;\u22120,25;03/02/2024\n",
		"American":              swap("1234.5", `"1,234.5"`, "2024-01-15", "1/15/2024", "2024-02-03", "2/3/2024"),
		"month names":           swap("2024-01-15", "15-JAN-2024", "2024-02-03", `"February 3, 2024"`),
		"year first":            swap("2024-01-15", "2024/01/15", "2024-02-03", "2024.02.03"),
	} {
		t.Run(name, func(t *testing.T) {
			file := write(t, content)
			if got, want := query(t, nil, file), "id BIGINT, name STRING, price DOUBLE, day DATE / "+rows; got != want {
				t.Errorf("inferred: got %s", got)
			}
			if got, err := readEveryWay(t, newFormat(t, nil), file, columns); err != nil || strings.Join(got, " / ") != rows {
				t.Errorf("declared: got %q, %v", got, err)
			}
		})
	}
}

func TestInferredValues(t *testing.T) {
	for _, c := range []struct {
		content string
		options options
		want    string
	}{
		{"a,b\n1.234,x\n", nil, "a DOUBLE, b STRING / 1.234|x"},
		{"a;b\n1,234;0,5\n", nil, "a DOUBLE, b DOUBLE / 1.234|0.5"},
		{"a;b\n1.234;x\n0,5;y\n", nil, "a DOUBLE, b STRING / 1234.0|x / 0.5|y"},
		{"a,b\n\"1,234\",0.5\n", nil, "a BIGINT, b DOUBLE / 1234|0.5"},
		{"a;b\n1,234;x\n", options{optionDecimal: ","}, "a DOUBLE, b STRING / 1.234|x"},
		{"a;b\n1.234;x\n", options{optionThousands: "."}, "a BIGINT, b STRING / 1234|x"},
		{"a;b\n1,5;1.5\n2.5;2\n", nil, "a STRING, b DOUBLE / 1,5|1.5 / 2.5|2.0"},
		{"1,5;2,5\n3,5;4,5\n", nil, "column0 DOUBLE, column1 DOUBLE / 1.5|2.5 / 3.5|4.5"},
		{"a,b,c\n\"1,2\",192.168.100.200,555 123 456\n", nil, "a STRING, b STRING, c STRING / 1,2|192.168.100.200|555 123 456"},
		{"a,b\n0.12345678901234567891,0.30000000000000004\n", nil, "a DECIMAL(38,20), b DOUBLE / 0.12345678901234567891|0.30000000000000004"},
		{"a,b\n1e-400,1.000000000000000056e-01\n", nil, "a STRING, b DOUBLE / 1e-400|0.1"},
		{"a,b\n01/02/2024,13/02/2024\n", nil, "a DATE, b DATE / 2024-02-01|2024-02-13"},
		{"a\n01/02/24 1:05 PM\n", options{optionDateFormat: "MM/dd/yy"}, "a TIMESTAMP(6) / 2024-01-02 13:05:00"},
		{"a\n20240229\n", options{optionDateFormat: "yyyyMMdd"}, "a DATE / 2024-02-29"},
		{"a,b\n13/01/2024,12:05 AM\n01/13/2024,1:00 pm\n", nil, "a DATE, b TIME(6) / 2024-01-13|00:05:00 / 2024-01-13|13:00:00"},
		{"a,b\n,kg\nx,1\ny,2\n", options{optionUnitRows: "1"}, "a STRING, b BIGINT / x|1 / y|2"},
		{"land,2020,2021\nx,1,2\n", nil, "land STRING, 2020 BIGINT, 2021 BIGINT / x|1|2"},
		{"007,x\n008,y\n", nil, "column0 STRING, column1 STRING / 007|x / 008|y"},
		{"a,,a\nx,y,z\n", nil, "a STRING, column1 STRING, a_1 STRING / x|y|z"},
		{"a,b\n x ,1\n,\n,\n", nil, "a STRING, b BIGINT /  x |1"},
		{"a,b\n x ,1\n,\n", options{optionTrim: "true", optionSkipEmpty: "false"}, "a STRING, b BIGINT / x|1 / <null>|<null>"},
		{"a,b\nx,1\ny,2\nTotal,3\n", options{optionSkipTotals: "true"}, "a STRING, b BIGINT / x|1 / y|2"},
		{"a,b\nx,1\ny,2\nTotal,7\n", nil, "a STRING, b BIGINT / x|1 / y|2 / Total|7"},
		{"\"open\nx,y\na,b\n1,2\n", options{optionSkipRows: "2"}, "a BIGINT, b BIGINT / 1|2"},
		{"a,b\n\"x\\\"y\",1\n", nil, "a STRING, b BIGINT / x\"y|1"},
		{"a\tb\n\"x\" y\t1\n", nil, "a STRING, b BIGINT / \"x\" y|1"},
		{"'a','b'\n'x,y',1\n", nil, "a STRING, b BIGINT / x,y|1"},
		{"a\n\xcf\xf0\xe8\xe2\xe5\xf2\n", options{optionEncoding: "windows-1251"}, "a STRING / Привет"},
	} {
		if got := query(t, c.options, write(t, c.content)); got != c.want {
			t.Errorf("%q: got %s, want %s", c.content, got, c.want)
		}
	}
}

func TestDoubtNamesLineAndOption(t *testing.T) {
	for content, want := range map[string][2]string{
		"a;b\n1;x\n1.234;y\n":            {`line 3, column "a": "1.234" may mean 1.234 or 1234`, optionDecimal},
		"a,b\n\"1,234\",x\n":             {`line 2, column "a": "1,234" may mean 1234 or 1.234`, optionDecimal},
		"a\n01/01/2024\n01/02/2024\n":    {`line 3, column "a": "01/02/2024" may mean 2024-02-01 or 2024-01-02`, optionDateFormat},
		"a,b\n13.01.2024,01/02/2024\n":   {`line 2, column "b"`, optionDateFormat},
		"a\n\xcf\xf0\xe8\xe2\xe5\xf2\n":  {`line 2, column "a"`, optionEncoding},
		"\xcf\xf0\xe8\xe2\xe5\xf2\n1\n":  {"line 1", optionEncoding},
		"a,b\n,kg\nx,1\ny,2\n":           {"line 2", optionUnitRows},
		"id,5\n1,2\n":                    {"line 1", optionHeader},
		"name\nSmith, J\nDoe, K\n":       {"line 1", optionSkipRows},
		"a,b\nx,1.5\ny,2\nTotal:,3.50\n": {"line 4", optionSkipTotals},
	} {
		if got := query(t, nil, write(t, content)); !strings.Contains(got, want[0]) || !strings.Contains(got, want[1]) {
			t.Errorf("%q: got %s, want %q", content, got, want)
		}
	}
}

func TestValueBeyondTheSample(t *testing.T) {
	for _, c := range [][3]string{
		{"x", "caf\xe9", optionEncoding},
		{"13/01/2024", "01/13/2024", optionDateFormat},
		{"0,5", "1,000.5", optionDecimal},
		{"2024-01-01 00:00:00.5", "2024-01-01 00:00:00.000000001", "`v` TIMESTAMP(9)"},
		{"15.01.2024", "15.01.24", optionDateFormat},
		{"0.5", "0.12345678901234567891", "`v` DECIMAL(38,20)"},
		{"0.12345678901234567891", "0.123456789012345678912", "`v` DECIMAL(38,21)"},
		{"true", "1", "`v` STRING"},
	} {
		file := write(t, gzipped("v;s\n"+strings.Repeat(c[0]+";"+strings.Repeat("x", 6000)+"\n", 200)+c[1]+";y\n"))
		if got := query(t, nil, file); !strings.Contains(got, `line 202, column "v"`) || !strings.Contains(got, c[2]) {
			t.Errorf("%q: got %.300s", c, got)
		}
	}
}

func TestDeclaredColumnsReadWhatProgramsWrite(t *testing.T) {
	price := []types.Field{{Name: "s", Type: types.Of(types.String)}, {Name: "price", Type: types.DecimalOf(9, 3)}}
	for _, c := range []struct {
		content string
		options options
		columns []types.Field
		want    string
	}{
		{"sep=;\ns\n\n\"\"\na;b\n", options{optionHeader: "false"}, price[:1], "sep=; / s / <null> /  / a;b"},
		{"first,,\n,,\nfirst,second,third\n", options{optionHeader: "false"}, threeTexts, "first|<null>|<null> / <null>|<null>|<null> / first|second|third"},
		{"1,5;1.234\n", options{optionDelimiter: ";"}, price, "1,5|1.234"},
		{"a;1.234\nb;0,5\n", options{optionDelimiter: ";"}, price, "a|1234.000 / b|0.500"},
		{"a;\"b;c,1\nd;e\";f,2\n", nil, price, "a;\"b;c|1.000 / d;e\";f|2.000"},
		{"a|1|\n b |2|\n", nil, price, "a|1.000 /  b |2.000"},
	} {
		if got, err := readEveryWay(t, newFormat(t, c.options), write(t, c.content), c.columns); err != nil || strings.Join(got, " / ") != c.want {
			t.Errorf("%q: got %q, %v; want %s", c.content, got, err, c.want)
		}
	}
}
