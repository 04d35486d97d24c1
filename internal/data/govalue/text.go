package govalue

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"time"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

// FromText returns a value that is neither NULL nor nested, from its spelling in a result without JSON's quotes.
// A TIMESTAMP_LTZ must be spelled in UTC, and is shown in the zone.
func FromText(text []byte, t types.Type, zone *time.Location) (any, error) {
	var v types.Value
	var ok bool
	switch t.Kind {
	case types.String:
		return string(text), nil
	case types.Decimal:
		return Decimal(text), nil
	case types.Bytes:
		return base64.StdEncoding.AppendDecode([]byte{}, text)
	case types.Boolean:
		if value, ok := lexical.ParseBool(text); ok {
			return value, nil
		}
	case types.TinyInt, types.SmallInt, types.Int, types.BigInt:
		v.Int, ok = lexical.ParseInt(text)
	case types.Float:
		v.Float, ok = lexical.ParseFloat(text, 32)
	case types.Double:
		v.Float, ok = lexical.ParseFloat(text, 64)
	case types.Date:
		v.Int, ok = parseDate(text)
	case types.Time:
		var m lexical.Moment
		m, ok = lexical.ParseMoment(text, types.Time, nil)
		t.Precision = types.NanoPrecision
		v = m.Value(t)
	case types.Timestamp, types.TimestampLTZ:
		date, clock, _ := bytes.Cut(text, []byte(" "))
		days, dateOK := parseDate(date)
		m, clockOK := lexical.ParseMoment(clock, types.Time, nil)
		m.Micros += days * lexical.MicrosPerDay
		t.Precision = types.NanoPrecision
		v, ok = m.Value(t), dateOK && clockOK
	case types.IntervalMonths:
		v.Int, ok = lexical.ParseMonths(text)
	case types.IntervalMicros:
		v.Int, ok = lexical.ParseMicros(text)
	}
	if !ok {
		return nil, lexical.Mismatch(text, t)
	}
	return fromValue(v, t, zone)
}

// parseDate also reads the years outside 0001 to 9999, which a file may hold.
func parseDate(text []byte) (int64, bool) {
	const leapYear = "2000"
	days, ok := lexical.ParseDate(text)
	if end := len(text) - len("-01-01"); !ok && end > 0 {
		year, err := strconv.Atoi(string(text[:end]))
		days, ok = lexical.ParseDate(append([]byte(leapYear), text[end:]...))
		_, month, day := lexical.Civil(days)
		return lexical.Days(year, month, day), ok && err == nil
	}
	return days, ok
}
