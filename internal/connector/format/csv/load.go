package csv

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func (r *reader) Load(wanted int, v *vector.Vector, sel []int32) error {
	if r.layout.field(r.request.Wanted[wanted]) < 0 {
		v.Fill(types.Value{Null: true}, r.rows)
		return nil
	}
	cells := r.cells[(wanted+1)*r.stride:][:r.rows]
	v.Reset(r.rows)
	if sel == nil {
		sel = vector.Sequence(r.rows)
	}
	if v.Type.Kind == types.String {
		copy(v.Spans, cells)
		v.Data = r.text
		if err := r.checkUntyped(wanted, cells, sel); err != nil {
			return err
		}
	}
	// Quick loops take the common spellings, and stop at each field that needs more care.
	for sel = r.loadCommon(wanted, v, cells, sel); len(sel) > 0; sel = r.loadCommon(wanted, v, cells, sel[1:]) {
		row := int(sel[0])
		switch err := r.loadField(wanted, v, row, cells[row]); {
		case err == nil:
		case r.ignoreErrors && errors.Is(err, errUnreadable):
			v.SetNull(row)
		default:
			return r.explain(wanted, cells[row], err)
		}
	}
	return nil
}

// checkUntyped fails at a number or date in a column that inference saw no value of, since as text it would sort wrongly.
func (r *reader) checkUntyped(wanted int, cells []vector.Span, sel []int32) error {
	name := r.request.Columns[r.request.Wanted[wanted]].Name
	if !slices.Contains(r.table.untyped, name) {
		return nil
	}
	for _, row := range sel {
		s := cells[row]
		if r.isNull(s) {
			continue
		}
		if t := r.suggestType(r.bytes(s), types.Of(types.Null)); t.Kind != types.String {
			return r.explain(wanted, s, fmt.Errorf("%.100q follows rows with no value, from which the column was inferred as STRING; %s",
				r.bytes(s), r.declaration(name, t)))
		}
	}
	return nil
}

// loadCommon loads the selected rows up to the first that is unusual, and returns those that are left.
func (r *reader) loadCommon(wanted int, v *vector.Vector, cells []vector.Span, sel []int32) []int32 {
	switch t := v.Type; {
	case t.Kind == types.String:
		return r.loadStrings(cells, sel)
	case r.null != "" && isDigit(r.null[len(r.null)-1]):
		return sel
	case t.Kind.IsInteger():
		return r.loadInts(v, cells, sel)
	case t.Kind == types.Decimal && !v.Wide && !r.inferred && t.Scale <= 8 && r.takesPoint(wanted, t.Scale >= 3):
		return r.loadDecimals(v, cells, sel)
	case t.Kind == types.Date:
		for i, row := range sel {
			var ok bool
			if v.Ints[row], ok = lexical.ParseDate(r.bytes(cells[row])); !ok {
				return sel[i:]
			}
		}
		return nil
	default:
		return sel
	}
}

// loadStrings has only to find the fields that may be NULL or invalid, since the spans are in place.
func (r *reader) loadStrings(cells []vector.Span, sel []int32) []int32 {
	if !r.checkedText {
		r.checkedText, r.validText = true, utf8.Valid(r.text[r.batchStart:r.at])
	}
	if !r.validText {
		return sel
	}
	nullLength := uint32(len(r.null))
	for i, row := range sel {
		if size := cells[row].Len; size == 0 || size == nullLength {
			return sel[i:]
		}
	}
	return nil
}

// digitsValue reads the first 1 to 8 bytes of a little-endian word as a number, and reports whether all are digits.
func digitsValue(word uint64, n uint32) (int64, bool) {
	word = (word ^ 0x3030303030303030) << ((64 - 8*n) & 63)
	ok := (word|(word+0x7676767676767676))&0x8080808080808080 == 0
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32), ok
}

// wordAt may read into the padding after the text.
func wordAt(text []byte, at uint32) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

func (r *reader) loadInts(v *vector.Vector, cells []vector.Span, sel []int32) []int32 {
	text, values, inferred := r.text, v.Ints, r.inferred
	_, greatest := v.Type.Kind.IntegerRange()
	for i, row := range sel {
		s := cells[row]
		word := wordAt(text, s.Off)
		x, ok := digitsValue(word, s.Len)
		if !ok || s.Len-1 >= 8 || x > greatest || inferred && byte(word) == '0' && s.Len > 1 {
			return sel[i:]
		}
		values[row] = x
	}
	return nil
}

// loadDecimals takes numbers of up to eight bytes, without a sign, that need no rounding.
func (r *reader) loadDecimals(v *vector.Vector, cells []vector.Span, sel []int32) []int32 {
	text, values, scale := r.text, v.Ints, uint32(v.Type.Scale)
	limit := decimal.Pow10(min(int(v.Type.Precision), 18)).Int64()
	for i, row := range sel {
		s := cells[row]
		word, digits, fraction := wordAt(text, s.Off), s.Len, uint32(0)
		others := word ^ 0x2e2e2e2e2e2e2e2e
		if point := uint32(bits.TrailingZeros64((others-0x0101010101010101)&^others&0x8080808080808080)) / 8; point < s.Len {
			whole := uint64(1)<<(8*point&63) - 1
			word, digits, fraction = word&whole|word>>8&^whole, s.Len-1, s.Len-1-point
		}
		x, ok := digitsValue(word, digits)
		if !ok || s.Len > 8 || digits == 0 || fraction > scale {
			return sel[i:]
		}
		if x *= decimal.Pow10(int(scale - fraction)).Int64(); x >= limit {
			return sel[i:]
		}
		values[row] = x
	}
	return nil
}

// takesPoint reports whether a number may be read as programs write it. That of a doubtful one depends on the style.
func (r *reader) takesPoint(wanted int, doubtful bool) bool {
	s := &r.styles[wanted]
	return !doubtful && r.decimal != ',' || s.decimal == '.' || s.decimal == 0 && s.trusted == '.'
}

// loadField loads any field. It returns errUnreadable for one that is no value of v's type.
func (r *reader) loadField(wanted int, v *vector.Vector, row int, s vector.Span) error {
	text, kind, ok := r.bytes(s), v.Type.Kind, true
	switch {
	case r.isNull(s):
		v.SetNull(row)
	case kind == types.String:
		ok = r.validText || utf8.Valid(text)
	case kind == types.Bytes:
		start := v.GrowData(base64.StdEncoding.DecodedLen(len(text)))
		n, err := base64.StdEncoding.Decode(v.Data[start:], text)
		v.Spans[row], ok = vector.Span{Off: uint32(start), Len: uint32(n)}, err == nil
	case len(text) > 0 && (!kind.IsNumeric() || r.takesPoint(wanted, mayBeGrouped(text))) && lexical.ParseInto(v, row, text, r.zone):
		ok = !r.inferred || keepsMeaning(text, &v.Type)
	case format.MeansMissing(text) || string(text) == "NaN" && !kind.IsFloat() || string(text) == r.null && !isDigit(text[len(text)-1]):
		// Outside text, these can only mean NULL, even in quotes.
		v.SetNull(row)
	case kind.IsNumeric() || types.Date <= kind && kind <= types.TimestampLTZ:
		return r.loadRespelled(wanted, v, row, text)
	default:
		ok = false
	}
	if !ok {
		return errUnreadable
	}
	return nil
}

// loadRespelled loads a number or a date as people write it.
func (r *reader) loadRespelled(wanted int, v *vector.Vector, row int, text []byte) (err error) {
	if !r.styles[wanted].known {
		if err := r.learnStyle(wanted); err != nil {
			return err
		}
	}
	if r.respelled, err = r.respell(r.respelled[:0], text, v.Type.Kind, r.styles[wanted]); err != nil {
		return err
	}
	if !lexical.ParseInto(v, row, r.respelled, r.zone) || r.inferred && !keepsMeaning(r.respelled, &v.Type) {
		return errUnreadable
	}
	return nil
}

func parses(text []byte, t types.Type) bool {
	v := vector.New(t)
	defer v.Release()
	v.Reset(1)
	return lexical.ParseInto(v, 0, text, time.UTC)
}

func (r *reader) explain(wanted int, s vector.Span, err error) error {
	column := r.request.Columns[r.request.Wanted[wanted]]
	if errors.Is(err, errUnreadable) {
		err = r.mismatch(column, r.styles[wanted], s)
	}
	return fmt.Errorf("%s, column %q: %w", r.place(int(s.Off)), column.Name, err)
}

func (r *reader) mismatch(column types.Field, style style, s vector.Span) error {
	text := r.bytes(s)
	err := lexical.Mismatch(text, column.Type)
	var alone guess
	alone.add(&Format{}, text)
	switch {
	case !utf8.Valid(text):
		return encodingError(text)
	case column.Type.Kind == types.Bytes:
		return fmt.Errorf("%.100q is not base64", text)
	case style.decimal != 0 && column.Type.Kind.IsNumeric() && alone.signs.decimal() != 0 && alone.signs.decimal() != style.decimal:
		return fmt.Errorf("%w with '%c' as the '%s'", err, style.decimal, optionDecimal)
	case style.dates.order != 0 && !column.Type.Kind.IsNumeric() && alone.dateMark != 0 && style.dates.kindOf(text) == types.String:
		return fmt.Errorf("%w: its day and month are not in the order of the first rows, or of the '%s'", err, optionDateFormat)
	case alone.shortYear && !style.dates.shortYears && !column.Type.Kind.IsNumeric():
		return fmt.Errorf("%.100q has a year of two digits; set '%s' to its order, such as 'dd/MM/yy', 'MM/dd/yy' or 'yy/MM/dd'", text, optionDateFormat)
	case standsForValue(bytes.TrimSpace(text)):
		return fmt.Errorf("%w; if it means NULL, set '%s' to it, and else declare the column as STRING", err, optionNull)
	case r.inferred:
		return fmt.Errorf("%w, the type inferred from the first rows; %s", err, r.declaration(column.Name, r.suggestType(text, column.Type)))
	case r.start+int64(s.Off) < r.layout.doubtfulEnd:
		return fmt.Errorf("%w; if this line is a header, set '%s' = 'true'", err, optionHeader)
	default:
		return err
	}
}

func (r *reader) declaration(column string, t types.Type) string {
	return fmt.Sprintf("declare the columns with CREATE TABLE t (..., `%s` %s, ...) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv')",
		column, t, r.file.File().Path)
}
