package metamorphic

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// kind is a family of types that have a common type, so that any two of its values can share a column.
type kind int

const (
	boolean kind = iota
	integer
	decimal
	float
	text
	binary
	date
	timeOfDay
	timestamp
	instant
	kinds
)

// scalarType is a column type with the values that tables and literals draw from, as CAST reads them.
// They are few, so that joins match and groups have several rows. They ascend, so that a table can be clustered by them.
type scalarType struct {
	column, name string
	kind         kind
	values       []string
}

var long = strings.Repeat("a long shared prefix ", 4)

var scalarTypes = []scalarType{
	{"bo", "BOOLEAN", boolean, []string{"false", "true"}},
	{"i8", "TINYINT", integer, strings.Fields("-128 -1 0 1 2 3 7 127")},
	{"i16", "SMALLINT", integer, strings.Fields("-32768 -129 -1 0 1 2 3 5 256 32767")},
	{"i32", "INT", integer, strings.Fields("-2147483648 -7 -1 0 1 2 3 4 10 65536 16777217 2147483647")},
	{"i64", "BIGINT", integer, strings.Fields("-9223372036854775808 -1 0 1 2 3 10 4294967296 9007199254740992 9007199254740993 9223372036854775807")},
	{"d9", "DECIMAL(9,2)", decimal, strings.Fields("-9999999.99 -1.5 -0.01 0 0.1 1 1.5 2 2.25 10 9999999.99")},
	{"d18", "DECIMAL(18,0)", decimal, strings.Fields("-999999999999999999 -1 0 1 2 3 9007199254740993 999999999999999999")},
	{"d38", "DECIMAL(38,10)", decimal, strings.Fields("-99999999999999999999.9999999999 -922337203.6854775809 -1.5 0 0.0000000001 0.1 1 1.5 2 " +
		"1844674407.3709551616 9223372036854775807 99999999999999999999.9999999999")},
	{"f32", "FLOAT", float, strings.Fields("-Infinity -1.5 -0.0 0.0 0.1 1 1.5 2 16777216 3.4e38 Infinity NaN")},
	{"f64", "DOUBLE", float, strings.Fields("-Infinity -1e308 -1.5 -0.0 0.0 5e-324 0.1 1 1.5 2 3 9007199254740992 Infinity NaN")},
	{"s", "STRING", text, []string{"", " ", "1", "2", "A", "NULL", "a", "a\n\"b\", c", "a ", long, long + "x", long + "y", "ab", "abcdefgh", "abcdefghi", "b%", "é", "😀"}},
	{"b", "BYTES", binary, []string{"", "00", "0000", "61", "6100", "7F", "80", "FF", strings.Repeat("FF", 70)}},
	{"dt", "DATE", date, strings.Fields("0001-01-01 1582-10-10 1969-12-31 1970-01-01 2024-01-31 2024-02-29 2024-03-01 9999-12-31")},
	{"tm", "TIME(6)", timeOfDay, strings.Fields("00:00:00 00:00:00.000001 12:00:00 12:30:00.5 23:59:59.999999")},
	{"t3", "TIMESTAMP(3)", timestamp, strings.Fields("0001-01-01T00:00:00 1969-12-31T23:59:59.999 1970-01-01T00:00:00 2024-02-29T00:00:00 " +
		"2024-02-29T12:00:00.001 9999-12-31T23:59:59.999")},
	{"t9", "TIMESTAMP(9)", timestamp, strings.Fields("1677-09-22T00:00:00 1969-12-31T23:59:59.999999999 1970-01-01T00:00:00 1970-01-01T00:00:00.000000001 " +
		"2024-02-29T00:00:00 2024-02-29T12:00:00.001 2024-02-29T12:00:00.001000001 2262-04-11T00:00:00")},
	{"tz", "TIMESTAMP_LTZ(6)", instant, strings.Fields("1969-12-31T23:59:59.999999 1970-01-01T00:00:00 2024-02-29T00:00:00 2024-02-29T12:00:00.001 2024-03-31T02:30:00")},
}

// read converts an expression that spells one of the type's values.
func (t scalarType) read(spelling string) string {
	if t.kind == binary {
		return "UNHEX(" + spelling + ")"
	}
	return fmt.Sprintf("CAST(%s AS %s)", spelling, t.name)
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }
