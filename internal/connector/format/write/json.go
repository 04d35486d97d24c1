package write

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	optionTimestamps    = "json.timestamp-format.standard"
	optionOmitNulls     = "json.encode.ignore-null-fields"
	optionFailOnMissing = "json.fail-on-missing-field"
	optionNullKeyMode   = "json.map-null-key.mode"
)

// jsonStyle is what a table's options say of its text.
type jsonStyle struct {
	// clock stands between a date and its time, and utc after an instant.
	clock     byte
	utc       string
	omitNulls bool
}

func jsonFormat(options map[string]string, columns []types.Field) (Format, error) {
	if err := requireUTF8(options, "json.encoding"); err != nil {
		return Format{}, err
	}
	style := jsonStyle{clock: ' ', utc: "+00", omitNulls: strings.EqualFold(options[optionOmitNulls], "true")}
	switch strings.ToUpper(options[optionTimestamps]) {
	case "SQL":
		style.utc = "Z"
	case "ISO-8601":
		style.clock, style.utc = 'T', "Z"
	}
	if style.omitNulls && strings.EqualFold(options[optionFailOnMissing], "true") {
		return Format{}, fmt.Errorf("option '%s' writes rows that '%s' refuses to read; remove one of them", optionOmitNulls, optionFailOnMissing)
	}
	record := types.Nested(types.Row, columns...)
	if mode, given := options[optionNullKeyMode]; given && !strings.EqualFold(mode, "FAIL") && contains(record, types.Map) {
		return Format{}, fmt.Errorf("option '%s' must be 'FAIL' to write a MAP, since a NULL key is an error wherever a MAP is made", optionNullKeyMode)
	}
	newEncoder := func(int64) Encoder {
		return &jsonEncoder{jsonStyle: style, record: jsonPartOf(types.Field{Type: record})}
	}
	return Format{".json", newEncoder}, refuseKinds("JSON", columns, types.Null)
}

// jsonPart is a column or a part of one.
type jsonPart struct {
	// label is the name in quotes, with a colon.
	label []byte
	parts []jsonPart
}

func jsonPartOf(f types.Field) jsonPart {
	return jsonPart{label: append(resultformat.AppendString(nil, f.Name), ':'), parts: xslices.Map(f.Type.Fields(), jsonPartOf)}
}

type jsonEncoder struct {
	textFile
	jsonStyle
	record jsonPart
	// keys has the places in the text of the keys of the open MAPs.
	keys [][2]int
	// err is why the row cannot be written.
	err error
}

func (e *jsonEncoder) Begin(w io.Writer) { e.out = w }

func (e *jsonEncoder) End() error { return e.flush() }

func (e *jsonEncoder) Write(b *vector.Batch) error {
	for row := range b.Len {
		start := len(e.pending)
		if e.pending = append(e.appendObject(e.pending, &e.record, b.Cols, row), '\n'); e.err != nil {
			return e.err
		}
		if err := e.endRecord(start); err != nil {
			return err
		}
	}
	return nil
}

// closeList ends members that each have a comma after them.
func closeList(dst []byte, closer byte) []byte {
	return append(bytes.TrimSuffix(dst, []byte(",")), closer)
}

func (e *jsonEncoder) appendObject(dst []byte, p *jsonPart, fields []*vector.Vector, row int) []byte {
	dst = append(dst, '{')
	for i, v := range fields {
		if !e.omitNulls || !v.IsNull(row) {
			dst = append(e.appendValue(append(dst, p.parts[i].label...), &p.parts[i], v, row), ',')
		}
	}
	return closeList(dst, '}')
}

func (e *jsonEncoder) appendValue(dst []byte, p *jsonPart, v *vector.Vector, row int) []byte {
	switch kind := v.Type.Kind; {
	case v.IsNull(row):
		return append(dst, "null"...)
	case kind == types.String:
		return appendQuoted(dst, v.Bytes(row))
	case kind <= types.Decimal && (!kind.IsFloat() || math.Abs(v.Floats[row]) <= math.MaxFloat64):
		return lexical.Append(dst, v, row)
	case kind == types.Row:
		return e.appendObject(dst, p, v.Children, row)
	case kind == types.Map:
		return e.appendMap(dst, p, v, row)
	case kind == types.Array:
		dst = append(dst, '[')
		for element, end := v.Elements(row); element < end; element++ {
			dst = append(e.appendValue(dst, &p.parts[0], v.Children[0], element), ',')
		}
		return closeList(dst, ']')
	default:
		return append(e.appendText(append(dst, '"'), v, row), '"')
	}
}

// appendText spells a value that JSON has no form for.
func (e *jsonEncoder) appendText(dst []byte, v *vector.Vector, row int) []byte {
	switch kind := v.Type.Kind; kind {
	case types.Bytes:
		return base64.StdEncoding.AppendEncode(dst, v.Bytes(row))
	case types.Date:
		if v.Ints[row] < lexical.MinDate || v.Ints[row] > lexical.MaxDate {
			e.err = outsideYears(v, row)
		}
		return lexical.AppendDate(dst, v.Ints[row])
	case types.Timestamp, types.TimestampLTZ:
		m := lexical.MomentAt(v, row)
		if m.Micros < lexical.MinTimestamp || m.Micros > lexical.MaxTimestamp {
			e.err = outsideYears(v, row)
		}
		dst = m.AppendTime(append(lexical.AppendDate(dst, lexical.FloorDiv(m.Micros, lexical.MicrosPerDay)), e.clock))
		if kind == types.TimestampLTZ {
			dst = append(dst, e.utc...)
		}
		return dst
	default:
		return lexical.Append(dst, v, row)
	}
}

func appendQuoted(dst, text []byte) []byte {
	return resultformat.AppendString(dst, unsafe.String(unsafe.SliceData(text), len(text)))
}

func (e *jsonEncoder) appendMap(dst []byte, p *jsonPart, v *vector.Vector, row int) []byte {
	outer := len(e.keys)
	dst = append(dst, '{')
	for entry, end := v.Elements(row); entry < end; entry++ {
		start := len(dst)
		// A key of any type must be a string.
		if dst = e.appendValue(dst, &p.parts[0], v.Children[0], entry); dst[start] != '"' {
			bare := len(dst)
			dst = appendQuoted(dst, dst[start:])
			dst = append(dst[:start], dst[bare:]...)
		}
		e.keys = append(e.keys, [2]int{start, len(dst)})
		dst = append(e.appendValue(append(dst, ':'), &p.parts[1], v.Children[1], entry), ',')
	}
	// A Parquet file may repeat a key, which would not read back.
	keys, compare := e.keys[outer:], func(a, b [2]int) int { return bytes.Compare(dst[a[0]:a[1]], dst[b[0]:b[1]]) }
	slices.SortFunc(keys, compare)
	for i := 1; i < len(keys) && e.err == nil; i++ {
		if compare(keys[i-1], keys[i]) == 0 {
			e.err = fmt.Errorf("a MAP has the key %.100s twice, which a JSON object cannot; write Parquet instead", dst[keys[i][0]:keys[i][1]])
		}
	}
	e.keys = e.keys[:outer]
	return closeList(dst, '}')
}
