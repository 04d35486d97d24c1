package csv

import (
	"bytes"
	"net/netip"

	"github.com/flottdb/flott/internal/types"
)

// signs are the conventions that some values can only be read by.
type signs uint8

const (
	signPoint signs = 1 << iota
	signComma
	signDayFirst
	signMonthFirst

	numberSigns = signPoint | signComma
	dateSigns   = signDayFirst | signMonthFirst
)

// guess sums up the fields seen of a column.
type guess struct {
	// kind is DOUBLE for all numbers, and NULL before the first value.
	kind types.Kind
	// point and comma are the numbers under each decimal separator.
	point, comma numbers
	signs        signs
	// dateMark stands between the numbers of the dates that need an order.
	dateMark byte
	// spaced tells that a number has a plain space in it, as a telephone number may.
	spaced bool
}

// kindOf returns the kind that one field suggests.
func (f *Format) kindOf(cell string) types.Kind {
	var g guess
	if cell != f.null {
		g.add(f, []byte(cell))
	}
	return g.kind
}

func (g *guess) add(f *Format, b []byte) {
	if b = bytes.TrimSpace(b); len(b) == 0 || g.kind == types.String {
		return
	}
	var kind types.Kind
	switch {
	case bytes.EqualFold(b, []byte("true")) || bytes.EqualFold(b, []byte("false")):
		kind = types.Boolean
	case isClock(b):
		kind = types.Time
	default:
		if kind = g.addDate(f, b); kind == types.String && g.addNumber(f, b) {
			kind = types.Double
		}
	}
	if g.kind = commonKind(g.kind, kind); g.signs&numberSigns == numberSigns {
		g.kind = types.String
	}
}

func (g *guess) addNumber(f *Format, b []byte) bool {
	if bytes.Count(b, []byte(".")) == 3 && !f.given.decimal {
		if _, err := netip.ParseAddr(string(b)); err == nil {
			return false
		}
	}
	var space [48]byte
	read := func(decimal byte) (n numbers) {
		plain, ok := f.respellNumber(space[:0], b, decimal)
		if !ok || f.given.decimal && f.decimal != decimal {
			return numbers{misfit: true}
		}
		n.add(plain)
		return n
	}
	point, comma := read('.'), read(',')
	switch {
	case point.misfit && comma.misfit:
		return false
	case point.misfit:
		g.signs |= signComma
	case comma.misfit:
		g.signs |= signPoint
	}
	g.point.merge(point)
	g.comma.merge(comma)
	g.spaced = g.spaced || bytes.IndexByte(b, ' ') >= 0
	return true
}

func (g *guess) addDate(f *Format, b []byte) types.Kind {
	var first, second [48]byte
	if f.given.dates {
		if iso, _, ok := f.dates.respell(first[:0], b); ok {
			return isoKind(iso)
		}
		return types.String
	}
	if len(b) < len("1/2/2024") {
		return types.String
	}
	iso, mark, asDay := dateFormat{order: dayFirst}.respell(first[:0], b)
	if asDay && mark == 0 {
		return isoKind(iso)
	}
	other, otherMark, asMonth := dateFormat{order: monthFirst}.respell(second[:0], b)
	switch {
	case !asDay && !asMonth:
		return types.String
	case !asDay:
		iso, mark, g.signs = other, otherMark, g.signs|signMonthFirst
	case !asMonth:
		g.signs |= signDayFirst
	}
	// What dates of one spelling prove says nothing about those of another.
	if g.dateMark != 0 && g.dateMark != mark {
		g.signs |= dateSigns
	}
	g.dateMark = mark
	return isoKind(iso)
}

// commonKind returns the kind that holds values of two guessed kinds.
func commonKind(a, b types.Kind) types.Kind {
	switch low, high := min(a, b), max(a, b); {
	case low == high, low == types.Null, low == types.Date && high == types.Timestamp:
		return high
	default:
		return types.String
	}
}

// verdict is what a column's values are, once their conventions are settled.
type verdict struct {
	kind    types.Kind
	numbers numbers
}

func (g *guess) verdict(f *Format, s style) verdict {
	v := verdict{g.kind, g.point}
	switch {
	case g.signs&dateSigns == dateSigns:
		v.kind = types.String
	case g.kind != types.Double:
	case g.signs&signComma != 0 && f.delimiter == ',' && !f.given.decimal:
		v.kind = types.String // "1,2" among commas is as likely a list
	case s.decimal == ',':
		v.numbers = g.comma
	case s.decimal == 0:
		v.numbers.merge(g.comma)
	}
	if g.spaced && !v.numbers.fraction && !f.given.thousands && v.kind == types.Double {
		v.kind = types.String
	}
	return v
}

func (v *verdict) merge(other verdict) {
	v.kind = commonKind(v.kind, other.kind)
	v.numbers.merge(other.numbers)
}

func (v *verdict) columnType() types.Type {
	switch v.kind {
	case types.Null:
		return types.Of(types.String)
	case types.Double:
		return v.numbers.columnType()
	default:
		return types.Of(v.kind)
	}
}

// keepsMeaning reports whether text, which parses as a type, would also have let that type be inferred.
func keepsMeaning(b []byte, t *types.Type) bool {
	switch t.Kind {
	case types.BigInt, types.Double, types.Decimal:
		return keepsNumber(b, t)
	case types.Boolean:
		return len(bytes.TrimSpace(b)) >= len("true")
	case types.TimestampLTZ:
		return isoKind(b) == t.Kind
	default:
		return true
	}
}

// suggestType names a type for a column that was inferred as t and then held a value that does not fit.
func (f *Format) suggestType(b []byte, t types.Type) types.Type {
	var g guess
	g.add(f, b)
	v := g.verdict(f, style{decimal: g.signs.decimal()})
	if isNumeric(t.Kind) {
		v.merge(verdict{types.Double, numbers{fraction: t.Kind != types.BigInt, inexact: t.Kind == types.Decimal, scale: int(t.Scale)}})
	} else {
		v.merge(verdict{kind: t.Kind})
	}
	if wider := v.columnType(); wider.String() != t.String() {
		return wider
	}
	return types.Of(types.String)
}

func isNumeric(k types.Kind) bool { return types.TinyInt <= k && k <= types.Decimal }
