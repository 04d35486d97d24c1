package json

import (
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

// maxRowFields is the most keys that an inner object may have, over all records, to be a ROW and not a MAP.
const maxRowFields = 200

// shape sums up the values seen at one place in the records. The zero value has seen only null.
type shape struct {
	// kind is BIGINT, DECIMAL or DOUBLE for numbers, and STRING for a mixture.
	kind types.Kind
	// whole and fraction are the most digits that a number had.
	whole, fraction int
	// sawNumber is false while all that suggests a number are strings, such as "12" or "NaN".
	sawNumber, needsDecimal bool
	// sawMissing marks a string such as "N/A", which is NULL among numbers or dates and text elsewhere.
	sawMissing, sawNanos bool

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
	case low == types.Null, isNumber(low) && isNumber(high), widensTo(low, high):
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
	*s = shape{kind: types.Map, element: element, sawMissing: s.sawMissing}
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

func (s *shape) addNumber(number []byte, quoted bool) {
	d, kind := measure(number), types.BigInt
	if d.floating || d.fraction > 0 {
		kind = types.Double
	} else if d.whole > safeIntegerDigits {
		if _, ok := lexical.ParseInt(number); !ok {
			kind = types.Decimal
		}
	}
	if s.admit(kind) {
		s.mergeScalars(&shape{whole: d.whole, fraction: d.fraction, sawNumber: !quoted, needsDecimal: needsDecimal(number, d)})
	}
}

func (s *shape) addString(content []byte) {
	switch {
	case format.MeansMissing(content):
		s.sawMissing = true
	case spellsNumber(content):
		s.addNumber(content, true)
	case s.admit(guessKind(content)):
		s.sawNanos = s.sawNanos || len(subMicros(content)) > 0
	}
}

func (s *shape) mergeScalars(other *shape) {
	s.whole, s.fraction = max(s.whole, other.whole), max(s.fraction, other.fraction)
	s.sawNumber, s.needsDecimal = s.sawNumber || other.sawNumber, s.needsDecimal || other.needsDecimal
	s.sawMissing, s.sawNanos = s.sawMissing || other.sawMissing, s.sawNanos || other.sawNanos
}

// merge adds what another shape has seen, and shares nothing with it.
func (s *shape) merge(other *shape, limit int) {
	if other.kind != types.Null && !s.admit(other.kind) {
		return
	}
	s.mergeScalars(other)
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
	switch kind := s.kind; {
	case s.isUntyped() || kind.IsNested() && s.sawMissing:
		return text
	case kind == types.Double || kind == types.Decimal:
		// Numbers that no type holds are DOUBLE too, and the scan refuses those that it would change.
		if s.needsDecimal && s.whole+s.fraction <= decimal.MaxPrecision {
			return types.DecimalOf(decimal.MaxPrecision, s.fraction)
		}
		return types.Of(types.Double)
	case kind == types.Array:
		return types.Nested(types.Array, types.Field{Name: "element", Type: s.element.columnType()})
	case kind == types.Map:
		return mapOf(s.element.columnType())
	case kind == types.Row && len(s.names) == 0:
		return mapOf(text)
	case kind == types.Row:
		return types.Nested(types.Row, s.columns()...)
	case s.sawNanos:
		return types.Type{Kind: kind, Precision: types.NanoPrecision}
	default:
		return types.Of(kind)
	}
}

// isUntyped reports whether s is a STRING that one more number would have made a number.
func (s *shape) isUntyped() bool { return s.kind == types.Null || isNumber(s.kind) && !s.sawNumber }

// appendUntyped adds the paths, as a decoder has them, at and below s that are untyped.
func (s *shape) appendUntyped(paths []string, path string) []string {
	switch {
	case s.isUntyped():
		return append(paths, path)
	case s.element != nil:
		return s.element.appendUntyped(paths, path+"[]")
	case s.kind == types.Row && len(s.names) == 0:
		return append(paths, path+"[]")
	}
	for _, name := range s.names {
		paths = s.fields[name].appendUntyped(paths, path+"."+name)
	}
	return paths
}

func (s *shape) columns() []types.Field {
	return xslices.Map(s.names, func(name string) types.Field { return types.Field{Name: name, Type: s.fields[name].columnType()} })
}
