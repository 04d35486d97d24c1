// Package csv reads delimited text into vectors, in parts that can be read in parallel, and infers its columns.
//
// A record ends at LF, CRLF or CR. A quote opens a quoted field only as the field's first byte, and is text elsewhere.
package csv

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/format"
)

const (
	optionDelimiter    = "csv.field-delimiter"
	optionQuote        = "csv.quote-character"
	optionNoQuote      = "csv.disable-quote-character"
	optionEscape       = "csv.escape-character"
	optionComments     = "csv.allow-comments"
	optionIgnoreErrors = "csv.ignore-parse-errors"
	optionNull         = "csv.null-literal"
	optionHeader       = "csv.header"
	optionInferred     = "csv.inferred"
)

// Options lists the options that a table may have. The last two are Flink's, and do not change how flat columns are read.
var Options = []string{
	optionDelimiter, optionQuote, optionNoQuote, optionEscape, optionComments, optionIgnoreErrors, optionNull,
	optionHeader, optionInferred, "csv.array-element-delimiter", "csv.write-bigdecimal-in-scientific-notation",
}

type headerMode uint8

const (
	headerAuto headerMode = iota
	headerPresent
	headerAbsent
)

// Format is the CSV format with a table's options.
type Format struct {
	// quote and escape are 0 where there is none.
	delimiter, quote, escape byte
	delimiterGiven           bool
	comments, ignoreErrors   bool
	null                     string
	header                   headerMode
	// inferred marks columns that came from a sample, which the rest of the data must not silently contradict.
	inferred bool
}

// New checks a table's options and applies them.
func New(options map[string]string) (format.Format, error) {
	f := &Format{delimiter: ',', quote: '"'}
	if len(options) == 0 {
		return f, nil
	}
	if err := format.CheckOptions("csv", options, Options); err != nil {
		return nil, err
	}
	noQuote := false
	for _, name := range Options {
		value, given := options[name]
		if !given {
			continue
		}
		var err error
		switch name {
		case optionDelimiter:
			f.delimiter, err = parseCharacter(value)
			f.delimiterGiven = true
		case optionQuote:
			f.quote, err = parseCharacter(value)
		case optionEscape:
			f.escape, err = parseCharacter(value)
		case optionNoQuote:
			noQuote, err = parseSwitch(value)
		case optionComments:
			f.comments, err = parseSwitch(value)
		case optionIgnoreErrors:
			f.ignoreErrors, err = parseSwitch(value)
		case optionInferred:
			f.inferred, err = parseSwitch(value)
		case optionNull:
			f.null = value
		case optionHeader:
			f.header, err = parseHeaderMode(value)
		}
		if err != nil {
			return nil, fmt.Errorf("option '%s': %w", name, err)
		}
	}
	if _, given := options[optionQuote]; given && noQuote {
		return nil, fmt.Errorf("options '%s' and '%s' contradict each other", optionQuote, optionNoQuote)
	}
	if noQuote {
		f.quote = 0
	}
	if f.escape == f.quote {
		f.escape = 0 // a doubled quote is always understood
	}
	if f.delimiter == f.quote || f.delimiter == f.escape {
		return nil, fmt.Errorf("option '%s' must differ from the quote and escape characters", optionDelimiter)
	}
	return f, nil
}

func parseCharacter(value string) (byte, error) {
	text := value
	if unquoted, err := strconv.Unquote(`"` + value + `"`); err == nil {
		text = unquoted
	}
	if len(text) != 1 || text[0] == 0 || text[0] >= 0x80 || isLineEnd(text[0]) {
		return 0, fmt.Errorf(`%q is not one ASCII character, such as ';' or '\t', other than a line break`, value)
	}
	return text[0], nil
}

func parseSwitch(value string) (bool, error) {
	on := strings.EqualFold(value, "true")
	if !on && !strings.EqualFold(value, "false") {
		return false, fmt.Errorf("%q is not 'true' or 'false'", value)
	}
	return on, nil
}

func parseHeaderMode(value string) (headerMode, error) {
	switch strings.ToLower(value) {
	case "auto":
		return headerAuto, nil
	case "true":
		return headerPresent, nil
	case "false":
		return headerAbsent, nil
	default:
		return 0, fmt.Errorf("%q is not 'true', 'false' or 'auto'", value)
	}
}

// appendKey spells the options for the name of a cached fact.
func (f *Format) appendKey(key []byte) []byte {
	key = append(key, f.delimiter, f.quote, f.escape, byte(f.header))
	for _, on := range [...]bool{f.delimiterGiven, f.comments, f.ignoreErrors, f.inferred} {
		key = strconv.AppendBool(key, on)
	}
	return appendText(key, f.null)
}

func appendText(key []byte, text string) []byte {
	return append(append(strconv.AppendInt(key, int64(len(text)), 10), ':'), text...)
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

const byteOrderMark = "\xef\xbb\xbf"

var foreignStarts = [...]struct{ magic, what string }{
	{"\x1f\x8b", "compressed with gzip, which is not supported; decompress it first"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd, which is not supported; decompress it first"},
	{"PK\x03\x04", "a zip archive, which is not supported; unpack it first"},
	{"\xff\xfe", "in UTF-16, which is not supported; convert it to UTF-8"},
	{"\xfe\xff", "in UTF-16, which is not supported; convert it to UTF-8"},
	{"PAR1\x15", "a Parquet file; declare 'format' = 'parquet'"},
}

// CheckStart refuses a file whose first bytes show that it is not plain UTF-8 text.
func CheckStart(path string, head []byte) error {
	for _, start := range foreignStarts {
		if bytes.HasPrefix(head, []byte(start.magic)) {
			return fmt.Errorf("%s is %s", path, start.what)
		}
	}
	return nil
}
