package json

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
)

// records makes a record of each value, which are separated by " | ".
func records(values string) string {
	return `{"v":` + strings.ReplaceAll(values, " | ", "}\n{\"v\":") + "}\n"
}

func manyKeys(n int) string {
	keys := make([]string, n)
	for i := range keys {
		keys[i] = fmt.Sprintf(`"k%d":%d`, i, i)
	}
	return "{" + strings.Join(keys, ",") + "}"
}

func TestInferredTypes(t *testing.T) {
	for _, c := range []struct{ values, want, read string }{
		{`null`, "STRING", ""},
		{`true | null`, "BOOLEAN", ""},
		{`1 | -9223372036854775808`, "BIGINT", ""},
		{`1 | 0.30000000000000004`, "DOUBLE", `1.0 | 0.30000000000000004`},
		{`"NaN" | 1.5 | "-Infinity"`, "DOUBLE", ""},
		{`"NaN"`, "STRING", ""},
		{`1 | 18446744073709551615`, "DECIMAL(38,0)", ""},
		{`9007199254740993 | 0.5`, "DECIMAL(38,1)", `9007199254740993.0 | 0.5`},
		{`12345678901234567.89`, "DECIMAL(38,2)", ""},
		{`9007199254740993 | 1e3 | 25e-2`, "DECIMAL(38,2)", `9007199254740993.00 | 1000.00 | 0.25`},
		{`9 | "10"`, "BIGINT", `9 | 10`},
		{`9 | "010"`, "STRING", `"9" | "010"`},
		{`"9" | "10"`, "STRING", ""},
		{`"NA" | 9 | "#N/A" | "\\N" | ""`, "BIGINT", `null | 9 | null | null | null`},
		{`"NULL" | "2024-2-9"`, "DATE", `null | "2024-02-09"`},
		{`"NA" | "EU"`, "STRING", ""},
		{`"NA" | "9"`, "STRING", ""},
		{`"NA" | [1]`, "STRING", `"NA" | "[1]"`},
		{`"9:05" | "10:30"`, "TIME(6)", `"09:05:00" | "10:30:00"`},
		{`"16:9"`, "STRING", ""},
		{`"007" | "1"`, "STRING", ""},
		{`"2024-02-29"`, "DATE", ""},
		{`"2023-02-29"`, "STRING", ""},
		{`"2024-02-29" | "2024-02-29T01:02:03"`, "TIMESTAMP(6)", `"2024-02-29 00:00:00" | "2024-02-29 01:02:03"`},
		{`"2024-02-29T01:02:03+01:00"`, "TIMESTAMP_LTZ(6)", `"2024-02-29 00:02:03"`},
		{`"2024-02-29T01:02:03Z" | "2024-02-29T01:02:03"`, "TIMESTAMP_LTZ(6)", `"2024-02-29 01:02:03" | "2024-02-29 01:02:03"`},
		{`"2024-02-29T01:02:03.123456789"`, "TIMESTAMP(9)", `"2024-02-29 01:02:03.123456789"`},
		{`"01:02:03"`, "TIME(6)", ""},
		{`1.50 | "a" | [1] | {"b":true}`, "STRING", `"1.50" | "a" | "[1]" | "{\"b\":true}"`},
		{`[]`, "ARRAY<STRING>", ""},
		{`[[1],[]] | [null]`, "ARRAY<ARRAY<BIGINT>>", ""},
		{`{}`, "MAP<STRING, STRING>", ""},
		{`{"b":1} | {"a":"x","B":2}`, "ROW<`b` BIGINT, `a` STRING, `B` BIGINT>", `{"b":1,"a":null,"B":null} | {"b":null,"a":"x","B":2}`},
		{manyKeys(maxRowFields+1) + ` | {"z":1}`, "MAP<STRING, BIGINT>", ""},
	} {
		if c.read == "" {
			c.read = c.values
		}
		var q query
		got, err := q.run(t, write(t, records(c.values)))
		if err != nil || q.columns[0].Type.String() != c.want || got != records(c.read) {
			t.Errorf("%.80s: got %v, %.200q and error %v, want %s", c.values, q.columns, got, err, c.want)
		}
	}
}

func TestLateDataIsNotLost(t *testing.T) {
	for _, values := range []string{
		`1 | 1.5`, `1 | "01"`, `null | 1`, `"NA" | 1`, `[] | [1]`, `{} | {"a":1}`, `{"a":"1"} | {"a":2}`,
		`1 | 9223372036854775808`, `true | 1`, `true | "true"`, `1.5 | 9007199254740993`,
		`18446744073709551615 | 0.5`, `"2024-02-29" | "2024-02-29 01:02:03"`, `"2024-02-29 01:02:03" | "2024-02-29 01:02:03.0000001"`,
		`"2024-02-29T01:02:03" | "2024-02-29T01:02:03Z"`, `[1] | 1`, `{"a":1} | {"b":1}`, `{"a":1} | {"A":1}`, `1 | 2,"w":1`,
	} {
		file := write(t, records(values))
		_, err := (&query{options: options{optionSample: "1"}}).run(t, file)
		if err == nil || !strings.Contains(err.Error(), "t.json, line 2") || !strings.Contains(err.Error(), widenAdvice) {
			t.Errorf("%s: got error %v", values, err)
		}
		if _, err := (&query{options: options{optionSample: "all"}}).run(t, file); err != nil {
			t.Errorf("%s: the advice gives %v", values, err)
		}
	}
	query{options: options{optionSample: "1"}}.check(t, records(`null | "a","w":null`), `{"v":null} {"v":"a"}`)
}

func TestNumbersThatNoTypeHoldsAreRefused(t *testing.T) {
	for _, values := range []string{`1e999`, `9007199254740993 | NaN`, strings.Repeat("7", 39)} {
		query{}.check(t, records(values), "!DOUBLE would change")
	}
}

func TestTypesDoNotDependOnTheOrderOfFiles(t *testing.T) {
	var files []fs.File
	for value := range strings.SplitSeq(`null 1 0.5 "2" "NA" "x" true 1e30 18446744073709551615 "2024-02-29" "2024-02-29T01:02:03.0000001" `+
		`"2024-02-29T01:02:03Z" [] [1] ["NA"] {} {"a":1} {"a":"NA"} `+manyKeys(maxRowFields+1), " ") {
		files = append(files, write(t, records(value)))
	}
	f, random := mustNew(t, nil), rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		pick := func() fs.File { return files[random.IntN(len(files))] }
		a, b, c := pick(), pick(), pick()
		one, _, err := f.Infer(t.Context(), fs.Local(), []fs.File{a, b, c})
		other, _, otherErr := f.Infer(t.Context(), fs.Local(), []fs.File{c, a, b})
		if err != nil || otherErr != nil || !one[0].Type.Equal(other[0].Type) {
			t.Fatalf("got %v, %v and %v, %v", one, err, other, otherErr)
		}
	}
}

func TestWhyText(t *testing.T) {
	for values, want := range map[string]string{
		`1 | null | "N/A" | "2" | "pending" | "x"`: `t.json, line 5, has "pending"`,
		`1 | true`:          `t.json, line 2, has true`,
		`null | "9" | "10"`: `t.json, line 2, has "9"`,
		`null`:              "",
	} {
		got := (&Format{}).WhyText(t.Context(), fs.Local(), []fs.File{write(t, records("3")), write(t, records(values))}, "v")
		if !strings.HasSuffix(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}

func TestMisspeltColumns(t *testing.T) {
	files := []fs.File{write(t, `{"id":1,"amount":2,"place":{"city":"a"},"note":null} {"id":2}`)}
	place := func(name string) types.Field { return field("place", types.Nested(types.Row, field(name, bigint))) }
	for _, c := range []struct {
		f       Format
		columns []types.Field
		want    string
	}{
		{Format{}, []types.Field{field("ID", bigint), field("error", bigint), field("note", place("x").Type)}, "<nil>"},
		{Format{}, []types.Field{field("id", bigint), field("amout", bigint)}, `did you mean "amount"`},
		{Format{sampleRecords: 1}, []types.Field{field("id", bigint), field("amout", bigint)}, `did you mean "amount"`},
		{Format{}, []types.Field{place("citty")}, `did you mean "place.city"`},
		{Format{}, []types.Field{field("other", bigint)}, "not declared: id, amount"},
	} {
		if got := fmt.Sprint(c.f.CheckColumns(t.Context(), fs.Local(), files, c.columns, nil)); !strings.Contains(got, c.want) {
			t.Errorf("%v: got %s, want %s", c.columns, got, c.want)
		}
	}
}

func TestInferenceCoversEveryFile(t *testing.T) {
	files := []fs.File{write(t, `{"b":1,"r":{"x":1}}`), write(t, ""), write(t, `[{"a":true,"b":0.5,"r":{"y":[1]}}]`)}
	columns, _, err := mustNew(t, nil).Infer(t.Context(), fs.Local(), files)
	want := "ROW<`b` DOUBLE, `r` ROW<`x` BIGINT, `y` ARRAY<BIGINT>>, `a` BOOLEAN>"
	if got := types.Nested(types.Row, columns...).String(); err != nil || got != want {
		t.Errorf("got %s and error %v, want %s", got, err, want)
	}
}

func TestInferenceIsBounded(t *testing.T) {
	query{}.check(t, manyKeys(maxColumns+1), "!too many keys")
	deep := strings.Repeat("[", 100) + strings.Repeat("]", 100)
	const kept = maxTypeDepth - 1
	query{}.check(t, records(deep), `{"v":`+deep[:kept]+`"`+deep[kept:len(deep)-kept]+`"`+deep[len(deep)-kept:]+"}")
}

func TestStatistics(t *testing.T) {
	var content strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&content, "{\"n\":%d,\"a\":[%d]}\n", 9-i%10, 1e6+i*7919%1e6)
	}
	columns := []types.Field{field("a", arrayOf(bigint)), field("n", bigint)}
	for _, data := range []string{content.String(), gzipped(content.String())} {
		stats, err := mustNew(t, nil).Statistics(t.Context(), fs.Local(), write(t, data), columns)
		if err != nil {
			t.Fatal(err)
		}
		if n := stats.Columns[1]; stats.Rows < 40_000 || stats.Rows > 60_000 || n.Distinct != 10 || n.Max.Int != 9 {
			t.Errorf("got %+v", stats)
		}
	}
}
