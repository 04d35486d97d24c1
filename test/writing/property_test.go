package writing

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// domain is a type and SQL for some of its values.
type domain struct {
	sqlType string
	values  []string
}

func texts(values ...string) []string {
	for i, v := range values {
		values[i] = fmt.Sprintf("DECODE(UNHEX('%x'), 'UTF-8')", v)
	}
	return values
}

func quoted(values string) (literals []string) {
	for v := range strings.SplitSeq(values, ";") {
		literals = append(literals, "'"+v+"'")
	}
	return literals
}

var awkward = domain{"STRING", texts("", " ", "NA", "NULL", "null", `\N`, "Total", "#x", "# x", "c0", "c1", "007", "1.10", "1,5", "2021-02-03", "true", "0", "-", `"`, `\`, "'a'",
	"a\nb", "\r", "\r\r\n", "a\tb;c|d", " é ", "\uFEFFa", "\x1a", "a\x00b\x00", "\x01", "sep=;", "PAR1", "BZh91AY&SY", "\x04\"M\x18", "{}", "a/b=%41", "..", "_x", "a~", "*", "__HIVE_DEFAULT_PARTITION__")}

var scalars = []domain{
	awkward, awkward, awkward, awkward,
	{"BOOLEAN", quoted("true;false")},
	{"TINYINT", quoted("-128;0;127")},
	{"SMALLINT", quoted("-32768;2021")},
	{"INT", quoted("-2147483648;0;1;2147483647")},
	{"BIGINT", quoted("-9223372036854775808;9007199254740993;0")},
	{"FLOAT", quoted("0.1;NaN;-Infinity;3.4028235e38;1e-45")},
	{"DOUBLE", quoted("NaN;Infinity;-0.0;1.234;0.30000000000000004;4.9e-324;1.7976931348623157e308")},
	{"DECIMAL(9,3)", quoted("1.234;-999999.999;0")},
	{"DECIMAL(18,0)", quoted("999999999999999999;-1")},
	{"DECIMAL(38,20)", quoted("-999999999999999999.99999999999999999999;0.00000000000000000001;1.10")},
	{"VARCHAR(3)", quoted("NA;a b;")},
	{"BYTES", []string{"UNHEX('')", "UNHEX('00FF80')", "UNHEX('3542CB')", "UNHEX('3689DE')"}},
	{"DATE", quoted("0001-01-01;1582-10-10;2021-02-03;9999-12-31")},
	{"TIME(0)", quoted("00:00:00;23:59:59")},
	{"TIME(9)", quoted("09:05:00.000000001;23:59:59.999999999")},
	{"TIMESTAMP(3)", quoted("0001-01-01 00:00:00;1969-12-31 23:59:59.999;9999-12-31 23:59:59.999")},
	{"TIMESTAMP(9)", quoted("1969-12-31 23:59:59.999999999;2021-02-03 04:05:06.000000001;2021-02-03 00:00:00")},
	{"TIMESTAMP_LTZ(6)", quoted("1800-01-01 00:00:00;2021-10-31T00:30:00Z;2021-10-31T01:30:00Z")},
	{"TIMESTAMP_LTZ(9)", quoted("2021-02-03 04:05:06.123456789;1901-01-01 00:00:00.000000001")},
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (d domain) some(random *rand.Rand) string {
	return fmt.Sprintf("CAST(%s AS %s)", pick(random, d.values), d.sqlType)
}

func (d domain) null() string { return fmt.Sprintf("CAST(NULL AS %s)", d.sqlType) }

func (d domain) someOrNull(random *rand.Rand) string {
	if random.IntN(4) == 0 {
		return d.null()
	}
	return d.some(random)
}

func randomDomain(random *rand.Rand, nesting int) domain {
	if nesting == 0 || random.IntN(2) == 0 {
		return pick(random, scalars)
	}
	a, b, key := randomDomain(random, nesting-1), randomDomain(random, nesting-1), pick(random, scalars)
	x, y := a.someOrNull(random), a.someOrNull(random)
	return pick(random, []domain{
		{"ARRAY<" + a.sqlType + ">", []string{"ARRAY[" + x + "]", "ARRAY[" + y + ", " + x + "]"}},
		{"ARRAY<STRING>", []string{"SPLIT('', ',')", "SPLIT(',', ',')"}},
		{"MAP<" + key.sqlType + ", " + a.sqlType + ">", []string{fmt.Sprintf("MAP[%s, %s, %s, %s]", key.some(random), x, key.some(random), y)}},
		{"ROW<a " + a.sqlType + ", b " + b.sqlType + ">", []string{"ROW(" + x + ", " + b.someOrNull(random) + ")", "ROW(" + a.null() + ", " + b.null() + ")"}},
	})
}

var spellings = []string{
	"'parquet'", "'parquet', 'parquet.compression' = 'zstd'", "'parquet', 'parquet.utc-timezone' = 'true'",
	"'json'", "'json', 'json.timestamp-format.standard' = 'ISO-8601', 'json.encode.ignore-null-fields' = 'true'",
	"'csv'", "'csv', 'csv.header' = 'true'", `'csv', 'csv.field-delimiter' = '\t', 'csv.header' = 'true', 'csv.null-literal' = '0'`,
	"'csv', 'csv.field-delimiter' = ';', 'csv.decimal-separator' = ',', 'csv.trim-spaces' = 'true', 'csv.allow-comments' = 'true'",
	`'csv', 'csv.escape-character' = '\', 'csv.null-literal' = '\N', 'csv.quote-character' = ''''`,
	`'csv', 'csv.escape-character' = '\', 'csv.disable-quote-character' = 'true'`,
}

// exact tells NULL from text, and shows where each string in a nested value ends.
const exact = "%[1]v %[1]q"

func TestWhateverCommitsReadsBack(t *testing.T) {
	c, random := start(t, map[string]string{"table.local-time-zone": "Europe/Berlin"}), rand.New(rand.NewPCG(5, 6))
	for n := range 15 * len(spellings) {
		format, path := spellings[n%len(spellings)], t.TempDir()
		nesting, partitioning := 2, ""
		if strings.HasPrefix(format, "'csv'") {
			nesting = 0
		}
		domains := make([]domain, 1+random.IntN(3))
		for i := range domains {
			domains[i] = randomDomain(random, nesting)
		}
		if random.IntN(3) == 0 {
			domains, partitioning = append(domains, pick(random, scalars)), fmt.Sprintf("PARTITIONED BY (c%d)", len(domains))
		}
		var columns []string
		for i, d := range domains {
			columns = append(columns, fmt.Sprintf("c%d %s", i, d.sqlType))
		}
		history := fmt.Sprintf("CREATE TABLE t%d (%s) %s WITH ('path' = '%s', 'format' = %s)", n, strings.Join(columns, ", "), partitioning, path, format)
		c.want("OK", history)
		var want []string
		for range 2 {
			values := randomRows(random, domains)
			written, err := c.rows(exact, values)
			if err != nil {
				t.Fatalf("%s: %v", values, err)
			}
			if _, err := c.try(fmt.Sprintf("INSERT INTO t%d %s", n, values)); err == nil {
				want, history = append(want, written...), history+";\n"+values
			} else if !strings.Contains(err.Error(), "without quotes") {
				t.Errorf("%s;\n%s: %v", history, values, err)
			}
		}
		if slices.Sort(want); len(want) == 0 {
			continue
		}
		for _, source := range []string{fmt.Sprint("t", n), "'" + path + "'"} {
			if got, err := c.rows(exact, "SELECT * FROM "+source); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s\nwrote %q\n%s has %q, %v", history, want, source, got, err)
			}
		}
	}
}

func randomRows(random *rand.Rand, domains []domain) string {
	rows := make([]string, 1+random.IntN(4))
	for r := range rows {
		values, blank := make([]string, len(domains)), random.IntN(6) == 0
		for i, d := range domains {
			if values[i] = d.someOrNull(random); blank {
				values[i] = d.null()
			}
		}
		rows[r] = "SELECT " + strings.Join(values, ", ")
	}
	return strings.Join(rows, " UNION ALL ")
}

func TestLongValuesReadBack(t *testing.T) {
	const long = `REPEAT('é"x,', 900000)`
	c := start(t, nil)
	for n, format := range []string{"'parquet'", "'json'", "'csv'", "'csv', 'csv.header' = 'false'"} {
		path := t.TempDir()
		c.want("1", fmt.Sprintf("CREATE TABLE t%d WITH ('path' = '%s', 'format' = %s) AS SELECT %s AS s, 1 AS n", n, path, format, long))
		c.want("1", fmt.Sprintf("INSERT INTO t%d VALUES ('short', 2)", n))
		for _, source := range []string{fmt.Sprint("t", n), "'" + path + "'"} {
			c.want("1", "SELECT n FROM "+source+" WHERE s = "+long)
			c.want("3", "SELECT SUM(n) FROM "+source)
		}
	}
}
