// Package types defines the logical SQL types and single values of them.
package types

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/decimal"
)

// Kind is a type without its parameters. The numbers are those of the job graph.
type Kind uint8

// The kinds. Numeric ones are in the order in which they widen, but for Decimal.
const (
	Null Kind = iota
	Boolean
	TinyInt
	SmallInt
	Int
	BigInt
	Float
	Double
	Decimal
	String
	Bytes
	Date           // days since 1970-01-01
	Time           // microseconds since midnight
	Timestamp      // microseconds since 1970-01-01 00:00:00, in no zone
	TimestampLTZ   // microseconds since the epoch
	IntervalMonths // months
	IntervalMicros // microseconds
	Array
	Map
	Row
)

// The fraction digits of a time or timestamp: by default, and at most.
const (
	MicroPrecision = 6
	NanoPrecision  = 9
)

var kindNames = [...]string{
	"NULL", "BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL", "STRING", "BYTES", "DATE",
	"TIME", "TIMESTAMP", "TIMESTAMP_LTZ", "INTERVAL YEAR TO MONTH", "INTERVAL DAY TO SECOND", "ARRAY", "MAP", "ROW",
}

func (k Kind) String() string { return kindNames[k] }

// IsInteger reports whether k is TINYINT, SMALLINT, INT or BIGINT.
func (k Kind) IsInteger() bool { return k >= TinyInt && k <= BigInt }

// IsFloat reports whether k is FLOAT or DOUBLE.
func (k Kind) IsFloat() bool { return k == Float || k == Double }

// IsNumeric reports whether k is an integer, a float or DECIMAL.
func (k Kind) IsNumeric() bool { return k >= TinyInt && k <= Decimal }

// IsText reports whether values of k are runs of bytes.
func (k Kind) IsText() bool { return k == String || k == Bytes }

// HasClock reports whether k is TIME, TIMESTAMP or TIMESTAMP_LTZ.
func (k Kind) HasClock() bool { return k >= Time && k <= TimestampLTZ }

// IsNested reports whether k is ARRAY, MAP or ROW.
func (k Kind) IsNested() bool { return k >= Array }

// IntegerRange returns the least and greatest value of an integer kind.
func (k Kind) IntegerRange() (least, greatest int64) {
	least = -1 << (8<<(k-TinyInt) - 1)
	return least, ^least
}

// Type is a logical type. Every type admits NULL. Compare types with Equal or SameValues.
type Type struct {
	Kind Kind
	// Padded marks CHAR(n) and BINARY(n).
	Padded bool
	// Rounded marks a DECIMAL that comes of a quotient, a mean or a float. Its last digits are not exact, so arithmetic may
	// round them again. Only planning knows the mark: it is neither compared nor stored.
	Rounded bool
	Scale   int16
	// Precision is the digits of a DECIMAL, the fraction digits of a time,
	// or the length limit of a STRING or BYTES (0 for none).
	Precision int32
	fields    *[]Field
}

// Field is a named type: a column, or a part of a nested type.
type Field struct {
	Name string
	Type Type
}

// Of returns the usual type of a kind: times have microseconds, text no limit, and DECIMAL is DECIMAL(10,0).
func Of(k Kind) Type {
	switch k {
	case Time, Timestamp, TimestampLTZ:
		return Type{Kind: k, Precision: MicroPrecision}
	case Decimal:
		return DecimalOf(10, 0)
	default:
		return Type{Kind: k}
	}
}

// DecimalOf returns DECIMAL(precision, scale).
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: int32(precision), Scale: int16(scale)}
}

// Nested returns an ARRAY of one field, a MAP of a key and a value field, or a ROW.
func Nested(k Kind, fields ...Field) Type { return Type{Kind: k, fields: &fields} }

// HasNanos reports whether t is a time or timestamp finer than microseconds. Its values count nanoseconds.
// 64 bits of those span only the years 1678 to 2261, so they are held as a DECIMAL's digits are.
func (t Type) HasNanos() bool { return t.Precision > MicroPrecision && t.Kind.HasClock() }

// CanBeWide reports whether values of t may need 128 bits, and so lie in Value.Decimal.
func (t Type) CanBeWide() bool { return t.Kind == Decimal || t.HasNanos() }

// Fields returns the parts of a nested type.
func (t Type) Fields() []Field {
	if t.fields == nil {
		return nil
	}
	return *t.fields
}

// OfFields returns the type of each field.
func OfFields(fields []Field) []Type {
	return xslices.Map(fields, func(f Field) Type { return f.Type })
}

// Equal reports whether the types are the same in every parameter.
func (t Type) Equal(u Type) bool {
	return t.Kind == u.Kind && t.Padded == u.Padded && t.Scale == u.Scale && t.Precision == u.Precision &&
		slices.EqualFunc(t.Fields(), u.Fields(), func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// SameValues reports whether the same bits mean the same value in both types,
// so that they can be compared or mixed without a cast.
func (t Type) SameValues(u Type) bool {
	return t.Kind == u.Kind && t.Scale == u.Scale && t.HasNanos() == u.HasNanos() &&
		slices.EqualFunc(t.Fields(), u.Fields(), func(a, b Field) bool { return a.Type.SameValues(b.Type) })
}

// Validate checks the type's parameters.
func (t Type) Validate() error {
	if t.Kind > Row {
		return fmt.Errorf("unknown type number %d", t.Kind)
	}
	fields := len(t.Fields())
	switch {
	case t.Kind == Decimal:
		if t.Precision < 1 || t.Precision > decimal.MaxPrecision || t.Scale < 0 || int32(t.Scale) > t.Precision {
			return fmt.Errorf("%s needs a precision from 1 to %d and a scale from 0 to the precision", t, decimal.MaxPrecision)
		}
	case t.Scale != 0 || t.Precision < 0:
		return fmt.Errorf("%s cannot have precision %d and scale %d", t.Kind, t.Precision, t.Scale)
	case t.Kind.HasClock() && t.Precision > NanoPrecision:
		return fmt.Errorf("%s is finer than the supported precision of %d", t, NanoPrecision)
	}
	if t.Kind == Array && fields != 1 || t.Kind == Map && fields != 2 || t.Kind.IsNested() != (fields > 0) {
		return fmt.Errorf("%s cannot have %d fields", t.Kind, fields)
	}
	for _, f := range t.Fields() {
		if err := f.Type.Validate(); err != nil {
			return err
		}
	}
	return nil
}

// String spells the type as SQL does.
func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case Time, Timestamp, TimestampLTZ:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Precision)
	case String, Bytes:
		return t.textName()
	case Array, Map, Row:
		parts := make([]string, len(t.Fields()))
		for i, f := range t.Fields() {
			parts[i] = f.Type.String()
			if t.Kind == Row {
				parts[i] = "`" + strings.ReplaceAll(f.Name, "`", "``") + "` " + parts[i]
			}
		}
		return t.Kind.String() + "<" + strings.Join(parts, ", ") + ">"
	default:
		return t.Kind.String()
	}
}

func (t Type) textName() string {
	if t.Precision == 0 && !t.Padded {
		return t.Kind.String()
	}
	name := "CHAR"
	if t.Kind == Bytes {
		name = "BINARY"
	}
	if !t.Padded {
		name = "VAR" + name
	}
	return fmt.Sprintf("%s(%d)", name, t.Precision)
}
