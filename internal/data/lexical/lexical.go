// Package lexical converts values to and from text, and holds the calendar arithmetic behind dates.
// Its parsers of single types allow spaces around a value, allocate nothing, and report false for anything else.
package lexical

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Parse reads a value of a type that is not nested. Text is taken as it is, and a TIMESTAMP_LTZ without an offset is in UTC.
func Parse(text string, t types.Type) (types.Value, error) {
	if t.Kind.IsText() {
		return types.Value{Text: text}, nil
	}
	v := vector.New(t)
	defer v.Release()
	v.Reset(1)
	if !ParseInto(v, 0, []byte(text), time.UTC) {
		return types.Value{}, Mismatch([]byte(text), t)
	}
	return v.Value(0), nil
}

// Mismatch returns the error for text that is no value of type t.
func Mismatch(text []byte, t types.Type) error {
	article := "a"
	if name := t.String(); name[0] == 'I' || name[0] == 'A' {
		article = "an"
	}
	return fmt.Errorf("%.100q is not %s %s", text, article, t)
}

// ParseInto reads b into a row of v, which lies in its own storage. Text is copied as it is.
func ParseInto(v *vector.Vector, row int, b []byte, zone *time.Location) (ok bool) {
	switch t := &v.Type; t.Kind {
	case types.String, types.Bytes:
		v.SetBytes(row, b)
		return true
	case types.Float, types.Double:
		v.Floats[row], ok = ParseFloat(b, floatBits(t.Kind))
	case types.Decimal:
		var d decimal.Int128
		d, ok = ParseDecimal(b, int(t.Precision), int(t.Scale))
		v.SetDecimal(row, d)
	case types.Time, types.Timestamp, types.TimestampLTZ:
		var m Moment
		m, ok = ParseMoment(b, t.Kind, zone)
		m.Store(v, row)
	case types.Null, types.Array, types.Map, types.Row:
	default:
		v.Ints[row], ok = parseWord(b, t)
	}
	return ok
}

// parseWord reads a value of a type that is held as an int64.
func parseWord(b []byte, t *types.Type) (n int64, ok bool) {
	switch t.Kind {
	case types.Boolean:
		value, ok := ParseBool(b)
		if value {
			return 1, ok
		}
		return 0, ok
	case types.Date:
		return ParseDate(b)
	case types.IntervalMonths:
		return ParseMonths(b)
	case types.IntervalMicros:
		return ParseMicros(b)
	default:
		n, ok = ParseInt(b)
		least, greatest := t.Kind.IntegerRange()
		return n, ok && least <= n && n <= greatest
	}
}

func floatBits(k types.Kind) int {
	if k == types.Float {
		return 32
	}
	return 64
}

// Append writes a row of v that is neither NULL nor nested. BYTES are written raw, and TIMESTAMP_LTZ in UTC.
func Append(dst []byte, v *vector.Vector, row int) []byte { return AppendIn(dst, v, row, time.UTC) }

// AppendIn is Append with TIMESTAMP_LTZ shown in a zone.
func AppendIn(dst []byte, v *vector.Vector, row int, zone *time.Location) []byte {
	switch v.Type.Kind {
	case types.String, types.Bytes:
		return append(dst, v.Bytes(row)...)
	case types.Float, types.Double:
		return AppendFloat(dst, v.Floats[row], floatBits(v.Type.Kind))
	case types.Decimal:
		return decimal.Append(dst, v.Decimal(row), int(v.Type.Scale))
	case types.Boolean:
		return AppendBool(dst, v.Ints[row] != 0)
	case types.Date:
		return AppendDate(dst, v.Ints[row])
	case types.Time:
		return MomentAt(v, row).AppendTime(dst)
	case types.Timestamp:
		return MomentAt(v, row).AppendTimestamp(dst)
	case types.TimestampLTZ:
		return MomentAt(v, row).ToLocal(zone).AppendTimestamp(dst)
	case types.IntervalMonths:
		return AppendMonths(dst, v.Ints[row])
	case types.IntervalMicros:
		return AppendMicros(dst, v.Ints[row])
	default:
		return strconv.AppendInt(dst, v.Ints[row], 10)
	}
}

// Format spells a value for a plan or a message, much as a SQL literal: 1.50, 'it is', DATE '2024-02-29', NULL.
func Format(value types.Value, t types.Type) string {
	switch {
	case value.Null:
		return "NULL"
	case t.Kind == types.String:
		return "'" + strings.ReplaceAll(value.Text, "'", "''") + "'"
	case t.Kind == types.Bytes:
		return "x'" + hex.EncodeToString([]byte(value.Text)) + "'"
	}
	v := vector.FromValues(t, value)
	defer v.Release()
	text := string(Append(nil, v, 0))
	switch t.Kind {
	case types.Boolean:
		return strings.ToUpper(text)
	case types.Date, types.Time, types.Timestamp, types.TimestampLTZ:
		return t.Kind.String() + " '" + text + "'"
	case types.IntervalMonths:
		return "INTERVAL '" + text + "' YEAR TO MONTH"
	case types.IntervalMicros:
		return "INTERVAL '" + text + "' DAY TO SECOND"
	default:
		return text
	}
}
