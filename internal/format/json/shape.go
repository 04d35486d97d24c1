package json

import (
	"github.com/flottdb/flott/internal/decimal"
	"github.com/flottdb/flott/internal/lexical"
	"github.com/flottdb/flott/internal/types"
)

// maxRowFields is the most keys that an inner object may have, over all records, to be a ROW and not a MAP.
const maxRowFields = 200

// shape sums up the values seen at one place in the records. The zero value has seen only null.
type shape struct {
	// kind is BIGINT, DECIMAL or DOUBLE for numbers, and STRING for a mixture.
	kind types.Kind
	// whole and fraction are the most digits that a number had.
	whole, fraction int
	// sawNumber is false while all that suggests a DOUBLE are strings such as "NaN".
	sawNumber, floating, needsDecimal bool

	// element is for an ARRAY or a MAP, and the rest for a ROW.
	element *shape
	names   []string
	fields  map[string]*shape
}

func isNumber(k types.Kind) bool { return k == types.BigInt || k == types.Double || k == types.Decimal }

// admit widens s for a value of a kind, and reports whether s is now anything but a STRING.
func (s *shape) admit(kind types.Kind) bool {
	switch low, high := min(s.kind, kind), max(s.kind, kind); {
	case low == high:
	case low == types.Null, isNumber(low) && isNumber(high), low == types.Date && high == types.Timestamp:
		s.kind = high
	case low == types.Map && high == types.Row:
		s.becomeMap()
	default:
		*s = shape{kind: types.String}
	}
	if s.element == nil && (s.kind == types.Array || s.kind == types.Map) {
		s.element = &shape{}
	}
	return s.kind != types.String
}

func (s *shape) becomeMap() {
	if s.kind == types.Map {
		return
	}
	element := &shape{}
	for _, name := range s.names {
		element.merge(s.fields[name], maxRowFields)
	}
	*s = shape{kind: types.Map, element: element}
}

// member returns the shape of a key's values in a ROW or a MAP. A ROW with more keys than the limit becomes a MAP.
func (s *shape) member(name []byte, limit int) (_ *shape, added bool) {
	if field := s.fields[string(name)]; field != nil {
		return field, false
	}
	if len(s.names) == limit {
		s.becomeMap()
	}
	if s.kind == types.Map {
		return s.element, false
	}
	if s.fields == nil {
		s.fields = map[string]*shape{}
	}
	field, key := &shape{}, string(name)
	s.names, s.fields[key] = append(s.names, key), field
	return field, true
}

func (s *shape) addNumber(number []byte) {
	d, kind := measure(number), types.BigInt
	if d.floating || d.fraction > 0 {
		kind = types.Double
	}
	if d.floating {
		if _, ok := lexical.ParseFloat(number, 64); !ok {
			kind = types.String
		}
	} else if d.fraction == 0 && d.whole > safeIntegerDigits {
		if _, ok := lexical.ParseInt(number); !ok {
			kind = types.Decimal
		}
	}
	if s.admit(kind) {
		s.mergeNumbers(&shape{whole: d.whole, fraction: d.fraction, sawNumber: true, floating: d.floating, needsDecimal: needsDecimal(number, d)})
	}
}

func (s *shape) addString(content []byte) {
	if kind := guessKind(content); s.admit(kind) && kind == types.Double {
		s.floating = true
	}
}

func (s *shape) mergeNumbers(other *shape) {
	s.whole, s.fraction = max(s.whole, other.whole), max(s.fraction, other.fraction)
	s.sawNumber, s.floating, s.needsDecimal = s.sawNumber || other.sawNumber, s.floating || other.floating, s.needsDecimal || other.needsDecimal
}

// merge adds what another shape has seen, and shares nothing with it.
func (s *shape) merge(other *shape, limit int) {
	if other.kind == types.Null || !s.admit(other.kind) {
		return
	}
	s.mergeNumbers(other)
	if other.element != nil {
		s.element.merge(other.element, maxRowFields)
	}
	for _, name := range other.names {
		field, _ := s.member([]byte(name), limit)
		field.merge(other.fields[name], maxRowFields)
	}
}

// size returns the number of shapes in s, and the bytes of their names.
func (s *shape) size() (shapes, nameBytes int) {
	if s.element != nil {
		shapes, nameBytes = s.element.size()
	}
	for name, field := range s.fields {
		n, bytes := field.size()
		shapes, nameBytes = shapes+n, nameBytes+bytes+len(name)
	}
	return shapes + 1, nameBytes
}

func (s *shape) columnType() types.Type {
	text := types.Of(types.String)
	mapOf := func(value types.Type) types.Type {
		return types.Nested(types.Map, types.Field{Name: "key", Type: text}, types.Field{Name: "value", Type: value})
	}
	switch s.kind {
	case types.Null:
		return text
	case types.Double, types.Decimal:
		return s.fractionType()
	case types.Array:
		return types.Nested(types.Array, types.Field{Name: "element", Type: s.element.columnType()})
	case types.Map:
		return mapOf(s.element.columnType())
	case types.Row:
		if len(s.names) == 0 {
			return mapOf(text)
		}
		return types.Nested(types.Row, s.columns()...)
	default:
		return types.Of(s.kind)
	}
}

// fractionType returns a type that keeps the digits of numbers that are not all BIGINTs.
func (s *shape) fractionType() types.Type {
	switch {
	case s.sawNumber && !s.needsDecimal:
		return types.Of(types.Double)
	case !s.floating && s.whole+s.fraction <= decimal.MaxPrecision:
		return types.DecimalOf(decimal.MaxPrecision, s.fraction)
	default:
		return types.Of(types.String)
	}
}

func (s *shape) columns() []types.Field {
	columns := make([]types.Field, len(s.names))
	for i, name := range s.names {
		columns[i] = types.Field{Name: name, Type: s.fields[name].columnType()}
	}
	return columns
}
