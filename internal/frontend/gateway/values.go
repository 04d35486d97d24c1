package gateway

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// rowFormat is one of the two ways in which Flink spells values.
type rowFormat string

const (
	formatJSON rowFormat = "JSON"
	formatText rowFormat = "PLAIN_TEXT"
)

func (f rowFormat) appendRows(dst []byte, columns []types.Field, b *vector.Batch, zone *time.Location) []byte {
	var text []byte
	for _, row := range b.Selected() {
		dst = append(separate(dst, len(dst), ","), `{"kind":"INSERT","fields":[`...)
		for c, v := range b.Cols {
			if dst = separate(dst, c, ","); f == formatJSON || v.IsNull(int(row)) || v.Type.Kind == types.Null {
				dst = appendJSON(dst, &columns[c].Type, v, int(row), zone)
			} else {
				text = appendText(text[:0], columns[c].Type, v, int(row), zone)
				dst = resultformat.AppendString(dst, string(text))
			}
		}
		dst = append(dst, "]}"...)
	}
	return dst
}

// appendJSON differs from REST's spelling only where Flink does.
func appendJSON(dst []byte, t *types.Type, v *vector.Vector, row int, zone *time.Location) []byte {
	if v.IsNull(row) {
		return append(dst, "null"...)
	}
	switch t.Kind {
	case types.Decimal:
		return appendStripped(dst, lexical.Append(nil, v, row))
	case types.Timestamp, types.TimestampLTZ:
		// Flink gives the time in the session's zone, in spite of the Z, and its driver relies on that.
		start := len(dst)
		dst = lexical.AppendIn(append(dst, '"'), v, row, zone)
		if dst[start+bytes.IndexByte(dst[start:], ' ')] = 'T'; t.Kind == types.TimestampLTZ {
			dst = append(dst, 'Z')
		}
		return append(dst, '"')
	case types.IntervalMonths:
		return strconv.AppendInt(dst, v.Ints[row], 10)
	case types.IntervalMicros:
		return strconv.AppendInt(dst, v.Ints[row]/1000, 10)
	case types.Array, types.Map, types.Row:
		return resultformat.AppendNested(dst, t, v, row, zone, appendJSON)
	}
	return resultformat.AppendJSON(dst, t, v, row, zone)
}

// appendStripped spells a decimal as Java does once its trailing zeros are gone: 1.5, 1E+2, 1.2E-7.
func appendStripped(dst, plain []byte) []byte {
	unsigned, negative := bytes.CutPrefix(plain, []byte("-"))
	whole, fraction, _ := bytes.Cut(unsigned, []byte("."))
	fraction = bytes.TrimRight(fraction, "0")
	significant := bytes.TrimLeft(append(bytes.Clone(whole), fraction...), "0")
	digits, exponent := bytes.TrimRight(significant, "0"), len(significant)-len(fraction)-1
	if len(digits) == 0 {
		return append(dst, '0')
	}
	if negative {
		dst = append(dst, '-')
	}
	if len(digits) == len(significant) && exponent >= -6 {
		return append(separate(append(dst, whole...), len(fraction), "."), fraction...)
	}
	return fmt.Appendf(separate(append(dst, digits[0]), len(digits)-1, "."), "%sE%+d", digits[1:], exponent)
}

// appendText spells a value as Flink's client prints it.
func appendText(dst []byte, t types.Type, v *vector.Vector, row int, zone *time.Location) []byte {
	if v.IsNull(row) || t.Kind == types.Null {
		return append(dst, "NULL"...)
	}
	fields, start := t.Fields(), len(dst)
	switch t.Kind {
	case types.Boolean:
		return append(dst, bytes.ToUpper(lexical.Append(nil, v, row))...)
	case types.Bytes:
		return append(hex.AppendEncode(append(dst, "x'"...), v.Bytes(row)), '\'')
	case types.Timestamp, types.TimestampLTZ:
		return padFraction(lexical.AppendIn(dst, v, row, zone), start, int(t.Precision))
	case types.IntervalMicros:
		return padFraction(lexical.Append(dst, v, row), start, 3)
	case types.Row:
		dst = append(dst, '(')
		for f, field := range fields {
			dst = appendText(separate(dst, f, ", "), field.Type, v.Children[f], row, zone)
		}
		return append(dst, ')')
	case types.Array, types.Map:
		brackets := "[]"
		if t.Kind == types.Map {
			brackets = "{}"
		}
		dst = append(dst, brackets[0])
		first, end := v.Elements(row)
		for i := first; i < end; i++ {
			dst = separate(dst, i-first, ", ")
			for f, field := range fields {
				dst = appendText(separate(dst, f, "="), field.Type, v.Children[f], i, zone)
			}
		}
		return append(dst, brackets[1])
	default:
		return lexical.Append(dst, v, row)
	}
}

// padFraction gives the seconds that end dst, in a value that begins at start, at least so many digits after the point.
func padFraction(dst []byte, start, digits int) []byte {
	_, fraction, found := bytes.Cut(dst[start:], []byte("."))
	if !found && digits > 0 {
		dst = append(dst, '.')
	}
	return append(dst, "000000000"[:max(digits-len(fraction), 0)]...)
}
