// Package govalue converts between SQL values and the Go values of the public packages.
package govalue

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// These four types are public through aliases, and so are kept compatible.
type (
	// Column describes one column of a result.
	Column struct {
		Name string
		// Type is spelled as in SQL, such as "DECIMAL(15,2)".
		Type string
	}

	// Decimal is an exact number in plain digits, such as "-12.50".
	Decimal string

	// Entry is one entry of a MAP. Not every key, such as a []byte, could be the key of a Go map.
	Entry struct{ Key, Value any }

	// Field is one field of a ROW.
	Field struct {
		Name  string
		Value any
	}
)

// FromVector returns one row of v, whose type is t. A TIMESTAMP_LTZ is shown in the zone.
func FromVector(v *vector.Vector, row int, t types.Type, zone *time.Location) (_ any, err error) {
	if v.IsNull(row) || !t.Kind.IsNested() {
		return fromValue(v.Value(row), t, zone)
	}
	part := func(child, at int) (value any) {
		if err == nil {
			value, err = FromVector(v.Children[child], at, t.Fields()[child].Type, zone)
		}
		return value
	}
	if t.Kind == types.Row {
		fields := make([]Field, len(t.Fields()))
		for i, f := range t.Fields() {
			fields[i] = Field{Name: f.Name, Value: part(i, row)}
		}
		return fields, err
	}
	first, end := v.Elements(row)
	if t.Kind == types.Map {
		entries := make([]Entry, end-first)
		for i := range entries {
			entries[i] = Entry{Key: part(0, first+i), Value: part(1, first+i)}
		}
		return entries, err
	}
	elements := make([]any, end-first)
	for i := range elements {
		elements[i] = part(0, first+i)
	}
	return elements, err
}

func fromValue(v types.Value, t types.Type, zone *time.Location) (any, error) {
	if v.Null {
		return nil, nil
	}
	switch t.Kind {
	case types.Boolean:
		return v.Int != 0, nil
	case types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.IntervalMonths:
		return v.Int, nil
	case types.Float, types.Double:
		return v.Float, nil
	case types.Decimal:
		return Decimal(lexical.Format(v, t)), nil
	case types.String:
		return v.Text, nil
	case types.Bytes:
		return []byte(v.Text), nil
	case types.Date:
		return time.UnixMicro(v.Int * lexical.MicrosPerDay).UTC(), nil
	case types.Timestamp:
		return lexical.MomentOfValue(v, t).Time(), nil
	case types.TimestampLTZ:
		return lexical.MomentOfValue(v, t).Time().In(zone), nil
	case types.Time:
		return time.Duration(lexical.MomentOfValue(v, t).TotalNanos().Int64()), nil
	case types.IntervalMicros:
		if limit := math.MaxInt64 / int64(time.Microsecond); v.Int > limit || v.Int < -limit {
			return nil, errors.New("the interval is too long for a time.Duration; cast it to STRING")
		}
		return time.Duration(v.Int) * time.Microsecond, nil
	default:
		return nil, fmt.Errorf("%s has no Go type", t)
	}
}
