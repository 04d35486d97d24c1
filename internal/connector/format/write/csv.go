package write

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/connector/format/text"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// HeaderOption says whether CSV files begin with the names of their columns.
const HeaderOption = "csv.header"

// dialect is how a table's CSV files are spelled.
type dialect struct {
	// quote and escape are 0 where there is none.
	delimiter, quote, escape byte
	null                     string
	comments, trim           bool
	// comma is set if it is the decimal separator.
	comma  bool
	header bool
}

func csvFormat(options map[string]string, columns []types.Field) (Format, error) {
	d, err := newDialect(options)
	if err != nil {
		return Format{}, err
	}
	f := Format{Extension: ".csv", NewEncoder: func(int64) Encoder { return newCSVEncoder(d, columns) }}
	if d.delimiter == '\t' {
		f.Extension = ".tsv"
	}
	return f, refuseKinds("CSV", columns, types.Array, types.Map, types.Row, types.Null)
}

// newDialect takes options that the reader has checked. It refuses any under which it cannot vouch for what is read back.
func newDialect(options map[string]string) (dialect, error) {
	d := dialect{delimiter: ',', quote: '"'}
	inferred := strings.Split(options["csv.inferred-options"], ",")
	for _, name := range slices.Sorted(maps.Keys(options)) {
		value, writable := options[name], true
		switch name {
		case "csv.field-delimiter":
			d.delimiter = format.Unescape(value)[0]
		case "csv.quote-character":
			d.quote = format.Unescape(value)[0]
		case "csv.escape-character":
			d.escape = format.Unescape(value)[0]
		case "csv.disable-quote-character":
			if strings.EqualFold(value, "true") {
				d.quote = 0
			}
		case "csv.allow-comments":
			d.comments = strings.EqualFold(value, "true")
		case "csv.null-literal":
			d.null = value
		case HeaderOption:
			d.header = strings.EqualFold(value, "true")
		case "csv.encoding":
			if err := requireUTF8(options, name); err != nil {
				return d, err
			}
		case "csv.trim-spaces":
			d.trim = strings.EqualFold(value, "true")
		case "csv.decimal-separator":
			d.comma = value == ","
		case "csv.thousands-separator":
			d.comma = d.comma || value == "."
		case "csv.date-format":
			writable = value == "yyyy-MM-dd" || slices.Contains(inferred, name)
		case "csv.skip-rows", "csv.unit-rows", "csv.skip-footer-rows":
			writable = value == "0"
		case "csv.skip-empty-rows", "csv.skip-total-rows", "csv.skip-repeated-headers", "csv.write-bigdecimal-in-scientific-notation":
			writable = !strings.EqualFold(value, "true")
		case "csv.inferred", "csv.inferred-options", "csv.ignore-parse-errors", "csv.array-element-delimiter":
		default:
			writable = false
		}
		if !writable {
			return d, fmt.Errorf("a table with '%s' = '%s' can be read but not written", name, value)
		}
	}
	if d.escape == d.quote {
		d.escape = 0
	}
	if d.comments && strings.HasPrefix(d.null, "#") || strings.ContainsAny(d.null, string([]byte{d.delimiter, d.quote, '\n', '\r'})) {
		return d, fmt.Errorf("option 'csv.null-literal': %q would not be read back as one field", d.null)
	}
	return d, nil
}

func requireUTF8(options map[string]string, name string) error {
	label, given := options[name]
	if encoding, err := text.ParseEncoding(label); given && (err != nil || !encoding.IsUTF8()) {
		return fmt.Errorf("a table with '%s' = '%s' can be read but not written; text is written in UTF-8", name, label)
	}
	return nil
}

type csvEncoder struct {
	textFile
	dialect
	columns []types.Field
	// special marks the bytes that a plain field cannot hold.
	special [256]bool
	started bool
	scratch []byte
	// err is why a row cannot be written.
	err error
}

func newCSVEncoder(d dialect, columns []types.Field) *csvEncoder {
	e := &csvEncoder{dialect: d, columns: columns}
	for _, c := range []byte{d.delimiter, d.quote, d.escape, '\n', '\r'} {
		e.special[c] = c != 0
	}
	if d.quote != 0 {
		// Quoting these keeps a reader that guesses the delimiter from guessing wrong.
		for _, c := range []byte(",;|\t") {
			e.special[c] = true
		}
	}
	return e
}

func (e *csvEncoder) Begin(w io.Writer) { e.out, e.started = w, false }

func (e *csvEncoder) End() error {
	if err := e.appendHeader(); err != nil {
		return err
	}
	return e.flush()
}

func (e *csvEncoder) Write(b *vector.Batch) error {
	if err := e.appendHeader(); err != nil {
		return err
	}
	e.started = true
	for row := range b.Len {
		start := len(e.pending)
		for c, v := range b.Cols {
			if v.IsNull(row) {
				e.pending = append(e.pending, e.null...)
			} else if field := e.spell(v, row); !e.appendField(field, c == 0) {
				return e.unspellable(c, field)
			}
			e.pending = append(e.pending, e.delimiter)
		}
		e.pending[len(e.pending)-1] = '\n'
		if err := e.endRecord(start); err != nil {
			return err
		}
	}
	return e.err
}

func (e *csvEncoder) unspellable(column int, field []byte) error {
	return fmt.Errorf("column %q: %.60q would not be read back the same without quotes; remove 'csv.disable-quote-character'", e.columns[column].Name, field)
}

// appendHeader does nothing unless the file still needs one.
func (e *csvEncoder) appendHeader() error {
	if e.started || !e.header {
		return nil
	}
	for c, column := range e.columns {
		if !e.appendField([]byte(column.Name), c == 0) {
			return e.unspellable(c, []byte(column.Name))
		}
		e.pending = append(e.pending, e.delimiter)
	}
	e.pending[len(e.pending)-1] = '\n'
	return nil
}

func (e *csvEncoder) spell(v *vector.Vector, row int) []byte {
	switch v.Type.Kind {
	case types.String:
		return v.Bytes(row)
	case types.Bytes:
		e.scratch = base64.StdEncoding.AppendEncode(e.scratch[:0], v.Bytes(row))
	case types.Date:
		if days := v.Ints[row]; days < lexical.MinDate || days > lexical.MaxDate {
			e.err = outsideYears(v, row)
		}
		e.scratch = lexical.AppendDate(e.scratch[:0], v.Ints[row])
	case types.Timestamp, types.TimestampLTZ:
		m := lexical.MomentAt(v, row)
		if m.Micros < lexical.MinTimestamp || m.Micros > lexical.MaxTimestamp {
			e.err = outsideYears(v, row)
		}
		// The offset makes an instant mean the same in every reader's time zone.
		if e.scratch = m.AppendTimestamp(e.scratch[:0]); v.Type.Kind == types.TimestampLTZ {
			e.scratch = append(e.scratch, "+00"...)
		}
	default:
		e.scratch = lexical.Append(e.scratch[:0], v, row)
		if e.comma && v.Type.Kind.IsNumeric() {
			if point := bytes.IndexByte(e.scratch, '.'); point >= 0 {
				e.scratch[point] = ','
			}
		}
	}
	return e.scratch
}

// appendField reports false if the dialect has no way to spell the field.
func (e *csvEncoder) appendField(field []byte, first bool) bool {
	likeNull := len(field) == 0 || string(field) == e.null
	padded := !likeNull && (field[0] == ' ' || field[len(field)-1] == ' ')
	misleading := likeNull || padded && e.trim || first && e.misleadsAtStart(field)
	special := slices.ContainsFunc(field, func(c byte) bool { return e.special[c] })
	switch {
	case e.quote != 0 && (misleading || special || padded):
		e.pending = append(e.pending, e.quote)
		e.appendEscaped(field)
		e.pending = append(e.pending, e.quote)
	case misleading || special && e.escape == 0:
		return false
	case special:
		e.appendEscaped(field)
	default:
		e.pending = append(e.pending, field...)
	}
	return true
}

// misleadsAtStart reports whether a line that begins so could pass for a comment, or its file for another kind of file.
func (e *csvEncoder) misleadsAtStart(field []byte) bool {
	switch field[0] {
	case '#':
		return e.comments || e.quote != 0
	case 0xef, 'P', 'B', 's':
		return slices.ContainsFunc([]string{"\uFEFF", "PAR1\x15", "PK\x03\x04", "BZh", "sep="}, func(start string) bool { return bytes.HasPrefix(field, []byte(start)) })
	default:
		return false
	}
}

func (e *csvEncoder) appendEscaped(field []byte) {
	for _, c := range field {
		switch {
		case !e.special[c], e.quote != 0 && c != e.quote && c != e.escape:
			e.pending = append(e.pending, c)
		case e.escape == 0:
			e.pending = append(e.pending, c, c)
		case c == '\n':
			e.pending = append(e.pending, e.escape, 'n')
		case c == '\r':
			e.pending = append(e.pending, e.escape, 'r')
		default:
			e.pending = append(e.pending, e.escape, c)
		}
	}
}
