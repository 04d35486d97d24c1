package json

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/types"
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
		{`9007199254740993 | 1e3`, "STRING", `"9007199254740993" | "1e3"`},
		{`1e999`, "STRING", `"1e999"`},
		{`"007" | "1"`, "STRING", ""},
		{`"2024-02-29"`, "DATE", ""},
		{`"2023-02-29"`, "STRING", ""},
		{`"2024-02-29" | "2024-02-29T01:02:03"`, "TIMESTAMP(6)", `"2024-02-29 00:00:00" | "2024-02-29 01:02:03"`},
		{`"2024-02-29T01:02:03+01:00"`, "TIMESTAMP_LTZ(6)", `"2024-02-29 00:02:03"`},
		{`"2024-02-29T01:02:03Z" | "2024-02-29T01:02:03"`, "STRING", ""},
		{`"2024-02-29T01:02:03.123456789"`, "STRING", ""},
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
		`1 | 1.5`, `1 | "1"`, `1 | 9223372036854775808`, `true | 1`, `true | "true"`, `1.5 | 9007199254740993`, `1.5 | "1.5"`,
		`18446744073709551615 | 0.5`, `"2024-02-29" | "2024-02-29 01:02:03"`, `"2024-02-29 01:02:03" | "2024-02-29 01:02:03.0000001"`,
		`"2024-02-29T01:02:03Z" | "2024-02-29T01:02:03"`, `[1] | 1`, `{"a":1} | {"b":1}`, `{"a":1} | {"A":1}`, `1 | 2,"w":1`,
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
	query{options: options{optionSample: "1"}}.check(t, records(`null | 1,"w":null`), `{"v":null} {"v":"1"}`)
}

func TestInferenceCoversEveryFile(t *testing.T) {
	files := []storage.File{write(t, `{"b":1,"r":{"x":1}}`), write(t, ""), write(t, `[{"a":true,"b":0.5,"r":{"y":[1]}}]`)}
	columns, _, err := mustNew(t, nil).Infer(t.Context(), files)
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
		stats, err := mustNew(t, nil).Statistics(t.Context(), write(t, data), columns)
		if err != nil {
			t.Fatal(err)
		}
		if n := stats.Columns[1]; stats.Rows < 40_000 || stats.Rows > 60_000 || n.Distinct != 10 || n.Max.Int != 9 {
			t.Errorf("got %+v", stats)
		}
	}
}
