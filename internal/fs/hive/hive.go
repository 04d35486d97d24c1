// Package hive spells and parses the names of partition directories, such as day=2024-01-31.
package hive

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"
)

// The values that stand for NULL: Hive's, which most tools write and read, and Flink's.
const (
	hiveNull  = "__HIVE_DEFAULT_PARTITION__"
	flinkNull = "__DEFAULT_PARTITION__"
)

// Directory returns the name of the directory for a column's value, given as text. No program takes the name for a hidden one.
func Directory(column, value string, null bool) string {
	name := escape(nil, column, strings.HasPrefix(column, "_") || strings.HasPrefix(column, "."))
	name = append(name, '=')
	if null {
		return string(append(name, hiveNull...))
	}
	// Other tools take the word NULL for NULL too.
	return string(escape(name, value, value == hiveNull || value == flinkNull || strings.EqualFold(value, "NULL")))
}

// Escape returns text with the characters that Hive escapes, the slash among them, as %XX.
func Escape(text string) string { return string(escape(nil, text, false)) }

func escape(out []byte, text string, first bool) []byte {
	const digits = "0123456789ABCDEF"
	valid := utf8.ValidString(text)
	for i, c := range []byte(text) {
		if first && i == 0 || c < ' ' || c >= utf8.RuneSelf && !valid || strings.IndexByte("\"#%'*/:=?\\\x7f{}[]^", c) >= 0 {
			out = append(out, '%', digits[c>>4], digits[c&15])
		} else {
			out = append(out, c)
		}
	}
	return out
}

// Unescape decodes each %XX. Unlike in a URL, a plus sign and any other percent sign stand for themselves.
func Unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if decoded, err := hex.AppendDecode(out, []byte(text[i+1:i+3])); err == nil {
				out, i = decoded, i+2
				continue
			}
		}
		out = append(out, text[i])
	}
	return string(out)
}

// Level is what one directory's name says.
type Level struct {
	Column, Value string
	Null          bool
}

// Parse reads a directory's name, and reports whether it is that of a partition.
func Parse(name string) (Level, bool) {
	column, value, found := strings.Cut(name, "=")
	switch {
	case !found || column == "":
		return Level{}, false
	case value == hiveNull || value == flinkNull:
		return Level{Column: Unescape(column), Null: true}, true
	default:
		return Level{Column: Unescape(column), Value: Unescape(value)}, true
	}
}

// IsMissing reports whether a value is one that some program writes for NULL. In a column of text it is text.
func IsMissing(value string) bool {
	return slices.Contains([]string{"", "null", "na", "n/a", "#n/a", "<na>", `\n`, "none", "nan", "nat"}, strings.ToLower(value))
}
