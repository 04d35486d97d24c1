// Package csv reads delimited text into vectors, in parts that can be read in parallel, and infers its columns.
//
// A record ends at LF, CRLF or CR. A quote opens a quoted field only as the field's first byte, and is text elsewhere.
//
// What the options leave open is settled for each file by its first MiB, so all its parts are read alike: dialect.go finds
// the delimiter and quoting, title.go and header.go the start of the table, and style.go the spelling of numbers and dates.
// No row is dropped and no value changed on a likelihood: what the file does not prove is an error that names an option.
package csv

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/text"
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
	optionEncoding     = "csv.encoding"
	optionSkipRows     = "csv.skip-rows"
	optionSkipFooter   = "csv.skip-footer-rows"
	optionSkipRepeats  = "csv.skip-repeated-headers"
	optionUnitRows     = "csv.unit-rows"
	optionSkipEmpty    = "csv.skip-empty-rows"
	optionSkipTotals   = "csv.skip-total-rows"
	optionTrim         = "csv.trim-spaces"
	optionDecimal      = "csv.decimal-separator"
	optionThousands    = "csv.thousands-separator"
	optionDateFormat   = "csv.date-format"
	optionInferred     = "csv.inferred"
	optionPinned       = "csv.inferred-options"
	optionScientific   = "csv.write-bigdecimal-in-scientific-notation"
)

// untypedPrefix marks an entry of optionPinned that names no option but, escaped, a column whose type inference could only assume.
const untypedPrefix = "untyped:"

// Options lists the options that a table may have. The last two are Flink's, and concern writing and ARRAY columns, which are refused.
var Options = []string{
	optionDelimiter, optionQuote, optionNoQuote, optionEscape, optionComments, optionIgnoreErrors, optionNull, optionHeader,
	optionEncoding, optionSkipRows, optionUnitRows, optionSkipEmpty, optionSkipTotals, optionTrim, optionDecimal, optionThousands, optionDateFormat,
	optionSkipFooter, optionSkipRepeats, optionInferred, optionPinned, optionScientific, "csv.array-element-delimiter",
}

// choice is a switch that may be left to detection.
type choice uint8

const (
	auto choice = iota
	yes
	no
)

// Format is the CSV format with a table's options.
type Format struct {
	// quote and escape are 0 where there is none.
	delimiter, quote, escape byte
	// escapesQuotes limits the escape to the quotes of a quoted field, which is all that a file can prove of it.
	escapesQuotes                  bool
	comments, ignoreErrors         bool
	null                           string
	encoding                       text.Encoding
	skipRows, unitRows, footerRows int

	header, trim, skipEmpty, skipTotals, skipRepeats choice

	// decimal is 0 if it is open.
	decimal   byte
	thousands string
	dates     dateFormat

	// given marks what the user has stated. The rest is a default or comes from inference, and a file may overrule it.
	given struct{ delimiter, quoting, comments, encoding, skipRows, unitRows, footerRows, decimal, thousands, dates bool }
	// inferred marks columns that came from a sample, which the rest of the data must not silently contradict.
	inferred bool
	// screened marks a table whose rows inference has vouched for, so that the scan must hold later rows to the same checks.
	screened bool
	// untyped names the columns that are STRING only because the samples had no value of them.
	untyped []string
	// key spells the options for the name of a cached fact.
	key string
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
	pinned := strings.Split(options[optionPinned], ",")
	for _, entry := range pinned {
		if escaped, ok := strings.CutPrefix(entry, untypedPrefix); ok {
			name, err := url.QueryUnescape(escaped)
			if err != nil {
				return nil, fmt.Errorf("option '%s': %w", optionPinned, err)
			}
			f.untyped = append(f.untyped, name)
		}
	}
	var key []byte
	for i, name := range Options {
		if value, ok := options[name]; ok {
			if err := f.set(name, value, !slices.Contains(pinned, name)); err != nil {
				return nil, fmt.Errorf("option '%s': %w", name, err)
			}
			key = appendText(append(key, byte(i)), value)
		}
	}
	f.key = string(key)
	if _, ok := options[optionQuote]; ok && f.quote == 0 {
		return nil, fmt.Errorf("options '%s' and '%s' contradict each other", optionQuote, optionNoQuote)
	}
	if f.unitRows > 0 {
		if f.header == no {
			return nil, fmt.Errorf("options '%s' and '%s' contradict each other", optionUnitRows, optionHeader)
		}
		f.header = yes
	}
	if f.escape == f.quote {
		f.escape = 0 // a doubled quote is always understood
	}
	if f.delimiter == f.quote || f.delimiter == f.escape {
		return nil, fmt.Errorf("option '%s' must differ from the quote and escape characters", optionDelimiter)
	}
	if implied := map[string]byte{",": '.', ".": ','}[f.thousands]; implied != 0 {
		if f.given.decimal && f.decimal != implied {
			return nil, fmt.Errorf("options '%s' and '%s' must differ", optionDecimal, optionThousands)
		}
		f.decimal, f.given.decimal = implied, true
	}
	return f, nil
}

func (f *Format) set(name, value string, given bool) (err error) {
	switch name {
	case optionDelimiter:
		f.delimiter, err = parseCharacter(value)
		f.given.delimiter = given
	case optionQuote:
		f.quote, err = parseCharacter(value)
		f.given.quoting = true
	case optionEscape:
		f.escape, err = parseCharacter(value)
		f.given.quoting = true
	case optionNoQuote:
		var off bool
		if off, err = format.ParseSwitch(value); off {
			f.quote = 0
		}
		f.given.quoting = true
	case optionComments:
		f.comments, err = format.ParseSwitch(value)
		f.given.comments = true
	case optionScientific:
		_, err = format.ParseSwitch(value)
	case optionIgnoreErrors:
		f.ignoreErrors, err = format.ParseSwitch(value)
	case optionInferred:
		f.inferred, err = format.ParseSwitch(value)
		f.screened = f.inferred && !given
	case optionNull:
		f.null = value
	case optionHeader:
		f.header, err = parseChoice(value)
	case optionTrim:
		f.trim, err = parseChoice(value)
	case optionSkipEmpty:
		f.skipEmpty, err = parseChoice(value)
	case optionSkipTotals:
		f.skipTotals, err = parseChoice(value)
	case optionSkipRepeats:
		f.skipRepeats, err = parseChoice(value)
	case optionSkipFooter:
		f.footerRows, err = parseCount(value, maxFooterRows)
		f.given.footerRows = true
	case optionEncoding:
		f.encoding, err = text.ParseEncoding(value)
		f.given.encoding = true
	case optionSkipRows:
		f.skipRows, err = parseCount(value, sampleBytes)
		f.given.skipRows = true
	case optionUnitRows:
		f.unitRows, err = parseCount(value, maxTitles)
		f.given.unitRows = true
	case optionDecimal:
		if value != "." && value != "," {
			return fmt.Errorf("%q is not '.' or ','", value)
		}
		f.decimal, f.given.decimal = value[0], given
	case optionThousands:
		if !slices.Contains([]string{"", ",", ".", " ", "'"}, value) {
			return fmt.Errorf("%q is not a comma, a point, a space, an apostrophe or empty", value)
		}
		f.thousands, f.given.thousands = value, true
	case optionDateFormat:
		// An order that inference saw in one file proves nothing about another.
		if f.given.dates = given; given {
			f.dates, err = parseDateFormat(value)
		}
	}
	return err
}

func parseCharacter(value string) (byte, error) {
	c := format.Unescape(value)
	if len(c) != 1 || c[0] == 0 || c[0] >= 0x80 || isLineEnd(c[0]) {
		return 0, fmt.Errorf(`%q is not one ASCII character, such as ';' or '\t', other than a line break`, value)
	}
	return c[0], nil
}

func parseCount(value string, limit int) (int, error) {
	n, err := strconv.Atoi(value)
	if err != nil || n < 0 || n > limit {
		return 0, fmt.Errorf("%q is not a number from 0 to %d", value, limit)
	}
	return n, nil
}

func parseChoice(value string) (choice, error) {
	switch strings.ToLower(value) {
	case "auto":
		return auto, nil
	case "true":
		return yes, nil
	case "false":
		return no, nil
	default:
		return 0, fmt.Errorf("%q is not 'true', 'false' or 'auto'", value)
	}
}

func appendText(key []byte, s string) []byte {
	return append(append(strconv.AppendInt(key, int64(len(s)), 10), ':'), s...)
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func hasLineEnd(b []byte) bool { return bytes.IndexByte(b, '\n') >= 0 || bytes.IndexByte(b, '\r') >= 0 }
