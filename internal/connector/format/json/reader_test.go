package json

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/formattest"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
)

type options = map[string]string

var (
	bigint, varchar = types.Of(types.BigInt), types.Of(types.String)
	lenient         = options{optionIgnoreErrors: "true"}
)

func field(name string, t types.Type) types.Field { return types.Field{Name: name, Type: t} }

func arrayOf(t types.Type) types.Type { return types.Nested(types.Array, field("element", t)) }

func mapOf(key, value types.Type) types.Type {
	return types.Nested(types.Map, field("key", key), field("value", value))
}

func mustNew(t testing.TB, with options) format.Format {
	t.Helper()
	f, err := New(with)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func write(t testing.TB, content string) fs.File {
	t.Helper()
	return formattest.Write(t, filepath.Join(t.TempDir(), "t.json"), []byte(content))
}

// query reads a file, inferring its columns if there are none, and writes the rows as JSON lines.
type query struct {
	columns   []types.Field
	options   options
	partBytes int64
	optional  int
	zone      *time.Location
}

func (q *query) run(t testing.TB, file fs.File) (string, error) {
	t.Helper()
	f := mustNew(t, q.options)
	if q.columns == nil {
		columns, added, err := f.Infer(t.Context(), fs.Local(), []fs.File{file})
		if err != nil {
			return "", err
		}
		maps.Copy(added, q.options)
		q.columns, f = columns, mustNew(t, added)
	}
	var cuts []int64
	source, err := fs.Local().Open(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	if q.partBytes > 0 {
		if cuts, err = f.Cut(t.Context(), fs.Local(), file, q.partBytes); err != nil {
			return "", err
		}
	}
	account := memory.NewBudget(64 << 20).NewAccount()
	request := &format.Request{Columns: q.columns, Optional: q.optional, Zone: q.zone,
		BatchSize: 100, Buffers: format.Buffers{Reservation: account.Reserve("the scan")}}
	for c := range q.columns {
		request.Wanted = append(request.Wanted, c)
	}
	var out []byte
	for i, begin := 0, int64(0); i <= len(cuts) && err == nil; i++ {
		part := format.Part{Begin: begin}
		if i < len(cuts) {
			part.End, begin = cuts[i], cuts[i]
		}
		var r format.Reader
		if r, err = f.Open(source, part, request); err == nil {
			out, err = appendRows(out, r, q.columns)
			r.Close()
		}
	}
	if account.Used() != 0 {
		t.Errorf("%d bytes are still charged", account.Used())
	}
	return string(out), err
}

func appendRows(out []byte, r format.Reader, columns []types.Field) (_ []byte, err error) {
	b := vector.NewBatch(types.OfFields(columns))
	defer b.Release()
	encoder := resultformat.NDJSON.NewEncoder(columns, time.UTC)
	for {
		if b.Len, err = r.Next(); b.Len == 0 || err != nil {
			return out, err
		}
		for c, v := range b.Cols {
			if err := r.Load(c, v, nil); err != nil {
				return out, err
			}
		}
		if out, err = encoder.Append(out, b); err != nil {
			return out, err
		}
	}
}

// check takes want as rows separated by spaces, or after "!" as part of an error.
func (q query) check(t *testing.T, content, want string) {
	t.Helper()
	got, err := q.run(t, write(t, content))
	if message, fails := strings.CutPrefix(want, "!"); fails {
		if err == nil || !strings.Contains(err.Error(), message) || !strings.Contains(err.Error(), "t.json") {
			t.Errorf("%.80q: got %.200q and error %v, want an error with %q", content, got, err, message)
		}
	} else if got = strings.ReplaceAll(strings.TrimSpace(got), "\n", " "); err != nil || got != want {
		t.Errorf("%.80q: got %.400s and error %v, want %.400s", content, got, err, want)
	}
}

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

func TestLayouts(t *testing.T) {
	for _, content := range []string{
		"{\"a\":1}\n{\"a\":2}\n",
		"\xef\xbb\xbf{\"a\":1}\r\n\r\n \t{\"a\":2}",
		"{\"a\":1}\r{\"a\":2}\r",
		`{"a":1}{"a":2}`,
		"\ufeff{\"a\":1}\n\ufeff{\"a\":2}\n\ufeff",
		"{\"a\":1}" + strings.Repeat(" ", windowBytes-8) + "\ufeff{\"a\":2}",
		"{\n  \"a\" : 1\n}\n{\n  \"a\" : 2\n}\n",
		"[\n {\"a\": 1},\n {\"a\": 2}\n]\n",
		"[{\"a\":1}]\n[]\n[{\"\\u0061\":2}]",
		"\xff\xfe" + strings.Join(strings.Split("{\"a\":1}\n{\"a\":2}", ""), "\x00") + "\x00",
		gzipped("{\"a\":1}\n{\"a\"") + gzipped(":2}\n"),
	} {
		query{}.check(t, content, `{"a":1} {"a":2}`)
		query{partBytes: 1, options: lenient}.check(t, content, `{"a":1} {"a":2}`)
	}
	for _, content := range []string{"", " \n", "[]", "\xef\xbb\xbf"} {
		query{columns: []types.Field{field("a", bigint)}}.check(t, content, "")
		query{}.check(t, content, "!has no record with a field")
	}
}

func TestBareValues(t *testing.T) {
	for content, want := range map[string]string{
		"[3, null, 8]": `{"value":3} {"value":null} {"value":8}`,
		"20.5\r\n19":   `{"value":20.5} {"value":19.0}`,
		`["a", "b"]`:   `{"value":"a"} {"value":"b"}`,
		"[[1,2],[]]":   `{"value":[1,2]} {"value":[]}`,
		"[1,2]\n[3,4]": "!line 2: the first record is no JSON object",
		"1\n{\"a\":1}": "!line 2: the first record is no JSON object",
		"2024-12-31":   "!invalid JSON",
		"1" + strings.Repeat("\n", windowBytes-3) + "2345": `{"value":1} {"value":2345}`,
	} {
		query{partBytes: 1 << 10}.check(t, content, want)
	}
	columns := []types.Field{field("n", bigint), field("day", bigint)}
	query{columns: columns, optional: 1}.check(t, "7", `{"n":7,"day":null}`)
	query{options: lenient}.check(t, "[3, 5]", `{"value":3} {"value":5}`)
	query{options: lenient}.check(t, "[INFO] up\n3\n4 5\n6", `{"value":3} {"value":6}`)
	query{options: lenient}.check(t, "3\n{\"a\":1}", `{"a":1}`)
	query{columns: columns}.check(t, "7", "!a record must be a JSON object")
}

func TestOptionalColumns(t *testing.T) {
	q := query{columns: []types.Field{field("a", bigint), field("day", bigint)}, optional: 1, options: options{optionFailOnMissing: "true", optionInferred: "true"}}
	q.check(t, `{"a":1}`, `{"a":1,"day":null}`)
	q.check(t, `{"a":1} {"a":2,"Day":"07"}`, `{"a":1,"day":null} {"a":2,"day":7}`)
	q.check(t, `{"day":1}`, "!lacks this field")
	q.check(t, `{"a":1,"b":2}`, "!is not among those inferred")
}

func TestInstantWithoutOffsetIsInTheSessionsZone(t *testing.T) {
	q := query{columns: []types.Field{field("v", types.Of(types.TimestampLTZ))}, zone: time.FixedZone("", 3600)}
	q.check(t, records(`"2024-01-01 12:00:00" | "2024-01-01 12:00:00Z"`), `{"v":"2024-01-01 11:00:00"} {"v":"2024-01-01 12:00:00"}`)
}

func TestMissingMarkersInDeclaredColumns(t *testing.T) {
	query{columns: []types.Field{field("v", bigint)}}.check(t, records(`"N/A" | ""`), `{"v":null} {"v":null}`)
	query{columns: []types.Field{field("v", mapOf(bigint, bigint))}}.check(t, records(`{"NA":1}`), "!does not fit")
}

func TestMalformedFiles(t *testing.T) {
	columns := []types.Field{field("a", bigint)}
	for _, c := range []struct{ content, strict, lenient string }{
		{"{\"a\":1}\n{\"a\":2", "!line 2: the record is not closed; is the file truncated?", `{"a":1}`},
		{"{\"a\":1\n{\"a\":2}", "!line 1: the record is not closed", `{"a":2}`},
		{"{\"a\":\n{\"a\":2}\n{\"a\":3}", "!the record is not closed", `{"a":2} {"a":3}`},
		{"{\"a\":1}\n{\"a\":01}\n{\"a\":3}", `!line 2: invalid JSON: unexpected '1'`, `{"a":1} {"a":3}`},
		{"{\"b\":\"x\n\"}\n{\"a\":3}", `!line 1: invalid JSON: unexpected '\n'`, `{"a":3}`},
		{"[INFO] up\n7\n{\"a\":3}", "!line 1: invalid JSON", `{"a":3}`},
		{"{\"a\":3}\n7", "!line 2: a record must be a JSON object", `{"a":3}`},
		{"[{\"a\":1},\n", "!line 2: the array of records is not closed", "!is not closed"},
		{`[{"a":1},]`, "!has a comma after it", "!has a comma after it"},
		{`[{"a":1} {"a":2}]`, "!expected ',' or ']'", "!expected ',' or ']'"},
		{"{\n\"b\": x,\n\"c\":\n{\"a\":1}\n}", "!line 2: invalid JSON", "!line 2: invalid JSON"},
		{"{\"b\":[\n{\"a\":1},\n{\"a\":2},\n", "!line 1: the record is not closed", "!line 1: the record is not closed"},
		{"{\"\xe4\":1}", "!not valid UTF-8", `{"a":null}`},
		{`{"b":` + strings.Repeat("[", 1e5), "!line 1: arrays and objects nest deeper than the limit of 256", ""},
		{`[` + strings.Repeat(`{"a":1},`, 200) + `?]`, "!line 1, byte 1602: ", "!byte 1602"},
		{gzipped("{\"a\":1}\n")[:20], "!is truncated", "!is truncated"},
	} {
		query{columns: columns}.check(t, c.content, c.strict)
		query{columns: columns, options: lenient}.check(t, c.content, c.lenient)
	}
}

func TestDeclaredTypes(t *testing.T) {
	point := types.Nested(types.Row, field("x", bigint), field("tags", arrayOf(varchar)))
	for _, c := range []struct {
		t           types.Type
		value, want string
	}{
		{types.Of(types.Boolean), `true`, ""},
		{types.Of(types.TinyInt), `128`, `!line 1, column "v": 128 does not fit TINYINT`},
		{types.Of(types.Int), `"12"`, `12`},
		{types.Of(types.Int), `1.2e2`, `120`},
		{bigint, `-9223372036854775808`, ""},
		{bigint, `9223372036854775808`, "!does not fit BIGINT"},
		{bigint, `1.5`, "!does not fit BIGINT"},
		{bigint, `1.00000000000000000001`, "!does not fit BIGINT"},
		{bigint, `true`, "!does not fit BIGINT"},
		{bigint, `[1]`, "!does not fit BIGINT"},
		{arrayOf(types.Of(types.Double)), `["NaN","-Infinity",1.0E-4,-0.0,null]`, ""},
		{arrayOf(types.Of(types.Float)), `[NaN,-Infinity,0.1]`, `["NaN","-Infinity",0.1]`},
		{arrayOf(types.DecimalOf(38, 2)), `[1.50,123456789012345678901234567890123456.78]`, ""},
		{types.DecimalOf(5, 2), `1.5e1`, `15.00`},
		{varchar, `"\u00e4\ud83d\ude00\/\"\\\n\u0000é"`, `"ä😀/\"\\\n\u0000é"`},
		{varchar, `{"a": [1.50]}`, `"{\"a\": [1.50]}"`},
		{varchar, `"\ud83d!"`, `!\ud83d is half of a surrogate pair`},
		{varchar, `"\ude00\ud83d"`, "!half of a surrogate pair"},
		{varchar, "\"\xe4\"", "!not valid UTF-8"},
		{varchar, "[\"\xe4\"]", "!not valid UTF-8"},
		{arrayOf(types.Of(types.Bytes)), `["AP8=","","aGk="]`, ""},
		{types.Of(types.Bytes), `"?"`, "!is not base64"},
		{types.Of(types.Date), `"2024-02-29"`, ""},
		{types.Of(types.Date), `20240229`, "!does not fit DATE"},
		{types.Of(types.Time), `"01:02:03.5"`, ""},
		{types.Of(types.Timestamp), `"2024-02-29T01:02:03.12"`, `"2024-02-29 01:02:03.12"`},
		{types.Of(types.TimestampLTZ), `"2024-01-01 00:00:00+01"`, `"2023-12-31 23:00:00"`},
		{types.Of(types.IntervalMonths), `"+1-02"`, ""},
		{arrayOf(point), `[{"x":1,"tags":["a",null]},null,{"x":null,"tags":[]}]`, ""},
		{point, `{"other":1,"X":2}`, `{"x":2,"tags":null}`},
		{point, `{"X":2,"x":3}`, `{"x":3,"tags":null}`},
		{point, `{"x":2,"x":3}`, `!column "v.x": the object has this key more than once`},
		{point, `"x"`, `!the string "x" does not fit ROW`},
		{mapOf(bigint, point), `{"2":{"x":1,"tags":null},"1":null}`, ""},
		{mapOf(arrayOf(varchar), bigint), `{"[\"a\\n\"]":1,"[]":2}`, ""},
		{mapOf(varchar, bigint), `{"a":1,"b":2,"\u0061":3}`, "!key 'a': the object has this key more than once"},
		{mapOf(bigint, bigint), `{"null":1}`, "!does not fit BIGINT"},
	} {
		q, content := query{columns: []types.Field{field("v", c.t)}}, `{"v":`+c.value+`}`
		switch {
		case c.want == "":
			q.check(t, content, content)
		case c.want[0] != '!':
			q.check(t, content, `{"v":`+c.want+`}`)
		default:
			q.check(t, content, c.want)
			if q.options = lenient; c.t.Kind != types.Row {
				q.check(t, content, `{"v":null}`)
			}
		}
	}
}

func TestFieldsMatchByName(t *testing.T) {
	q := query{columns: []types.Field{field("id", bigint), field("ab", bigint), field("AB", bigint)}}
	q.check(t, `{"AB":3,"ID":1,"ab":2} {"Ab":4,"x":1,"x":2} {}`, `{"id":1,"ab":2,"AB":3} {"id":null,"ab":null,"AB":null} {"id":null,"ab":null,"AB":null}`)
	q.check(t, `{"ID":1,"Id":2}`, "!more than once")
	q.options = options{optionFailOnMissing: "true"}
	q.check(t, "{\"id\":null,\"ab\":2,\"AB\":3}\n{\"ab\":2,\"AB\":3}", `!line 2, column "id": the object lacks this field`)
}

func TestPartsAndWindows(t *testing.T) {
	var lines, pretty strings.Builder
	for i := range 3000 {
		text := strings.Repeat(`}\n{`, i%200)
		if i == 2000 {
			text = strings.Repeat("x", 3*windowBytes)
		}
		fmt.Fprintf(&lines, "{\"i\":%d,\"a\":[{\"s\":\"%s\"},{\"s\":null}]}\n", i, text)
		fmt.Fprintf(&pretty, "{\n\"i\": %d,\n\"a\": [\n{\"s\": \"%s\"},\n{}\n]\n}\n", i, text)
	}
	for _, content := range []string{lines.String(), "\xef\xbb\xbf" + pretty.String(), gzipped(lines.String())} {
		for _, partBytes := range []int64{0, 50_000} {
			if got, err := (&query{partBytes: partBytes}).run(t, write(t, content)); err != nil || got != lines.String() {
				t.Errorf("parts of %d: got %d bytes and error %v, want %d bytes", partBytes, len(got), err, lines.Len())
			}
		}
	}
	if cuts, err := mustNew(t, nil).Cut(t.Context(), fs.Local(), write(t, pretty.String()), 50_000); err != nil || len(cuts) < 20 {
		t.Errorf("got %d cuts and error %v", len(cuts), err)
	}
	q, faulty := query{columns: []types.Field{field("i", bigint)}, partBytes: 50_000}, lines.String()+`{"i":"x"}`
	q.check(t, "\xef\xbb\xbf"+faulty, "!line 3001, ")
	q.check(t, gzipped(faulty), "!line 3001, ")
}

func TestOnlySelectedRowsAreDecoded(t *testing.T) {
	scan := formattest.Scan{Open: mustNew(t, nil).Open, Columns: []types.Field{field("a", bigint)}, BatchSize: 2, Keep: func(row int) bool { return row != 1 }}
	if rows, err := scan.Rows(t, write(t, `{"a":1} {"a":"x"} {"a":3}`)); err != nil || fmt.Sprint(rows) != "[1 3]" {
		t.Errorf("got %v and error %v", rows, err)
	}
}

func TestLimits(t *testing.T) {
	query{columns: []types.Field{field("a", bigint)}}.check(t, "{}\n{\"a\":\""+strings.Repeat("x", maxRecordBytes), "!line 2: the record is longer than the limit of 32 MiB")
	wide := make([]types.Field, 1000)
	for i := range wide {
		wide[i] = field(fmt.Sprint("f", i), bigint)
	}
	q := query{columns: []types.Field{field("a", arrayOf(types.Nested(types.Row, wide...)))}}
	q.check(t, `{"a":[`+strings.Repeat("{},", 100_000)+"{}]}", "!memory")
}

func TestOptions(t *testing.T) {
	mustNew(t, options{optionTimestamps: "ISO-8601", optionNullKeyMode: "drop", optionNullKey: "x", "json.encode.ignore-null-fields": "TRUE"})
	for want, with := range map[string]options{
		"did you mean 'json.ignore-parse-errors'": {"json.ignore-parse-error": "true"},
		"is not 'SQL' or 'ISO-8601'":              {optionTimestamps: "RFC"},
		"is not 'true' or 'false'":                {optionFailOnMissing: "1"},
		"is not a positive number":                {optionSample: "0"},
		"contradict":                              {optionFailOnMissing: "true", optionIgnoreErrors: "true"},
	} {
		if _, err := New(with); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", with, err, want)
		}
	}
	query{options: options{optionEncoding: "windows-1252"}}.check(t, "{\"\xe4\":\"\x80\"}", `{"ä":"€"}`)
}
