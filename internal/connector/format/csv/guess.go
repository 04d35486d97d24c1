package csv

import (
	"bytes"
	"net/netip"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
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
	// shortYear marks a year of two digits, and nanos a digit past microseconds.
	shortYear, nanos bool
}

func (g *guess) isTyped() bool { return g.kind != types.String && g.kind != types.Null }

// standsForValue reports whether a field takes the place of a value without saying which: a dash, a spreadsheet's error,
// or an amount such as (7.25) or 7.25-. It does not make its column text, which would sort wrongly, so reading it is an error.
func standsForValue(b []byte) bool {
	switch string(b) {
	case "-", "--", "\u2013", "\u2014", "?", ".", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!":
		return true
	}
	n := len(b) - 1
	if n > 1 && b[0] == '(' && b[n] == ')' {
		b, n = b[1:], n-1
	} else if n < 1 || b[n] != '-' {
		return false
	}
	return isDigit(b[0]) && len(bytes.Trim(b[:n], "0123456789.,")) == 0
}

// kindOf returns the kind that one field suggests.
func (f *Format) kindOf(cell string) types.Kind {
	var g guess
	if cell != f.null {
		g.add(f, []byte(cell))
	}
	return g.kind
}

func (g *guess) addField(w *window, s vector.Span) {
	if g.kind != types.String && !w.isNull(s) {
		g.add(w.Format, w.bytes(s))
	}
}

func (g *guess) add(f *Format, b []byte) {
	if b = bytes.TrimSpace(b); g.kind == types.String || g.addsNothing(b) || format.MeansMissing(b) || standsForValue(b) {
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
	g.nanos = g.nanos || kind.HasClock() && hasNanos(b)
	if g.kind = commonKind(g.kind, kind); g.signs&numberSigns == numberSigns {
		g.kind = types.String
	}
}

// addsNothing quickly tells the usual values that are like one that the guess has seen.
func (g *guess) addsNothing(b []byte) bool {
	if g.kind == types.Date {
		_, ok := lexical.ParseDate(b)
		return ok
	}
	whole := leadingDigits(b)
	if g.kind != types.Double || whole == 0 || len(b) > exactDigits || b[0] == '0' && (whole > 1 || !g.point.quantity) {
		return false
	}
	if whole == len(b) {
		return whole <= g.point.whole && (whole <= g.comma.whole || g.comma.misfit)
	}
	scale := len(b) - whole - 1
	return b[whole] == '.' && g.signs&signPoint != 0 && g.point.quantity && whole <= g.point.whole && 0 < scale && scale <= g.point.scale &&
		leadingDigits(b[whole+1:]) == scale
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
		if kind := f.dates.kindOf(b); kind != types.String {
			return kind
		}
	}
	// A date that the options do not fit is still a date, so that reading it is an error.
	if len(b) < len("1/2/24") {
		return types.String
	}
	iso, mark, asDay := dateFormat{order: dayFirst}.respell(first[:0], b)
	if asDay && mark == 0 {
		return isoKind(iso)
	}
	other, otherMark, asMonth := dateFormat{order: monthFirst}.respell(second[:0], b)
	switch {
	case !asDay && !asMonth:
		kind := shortYearKind(b)
		g.shortYear = g.shortYear || kind != types.String
		return kind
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
	nanos   bool
}

func (g *guess) verdict(f *Format, s style) verdict {
	v := verdict{g.kind, g.point, g.nanos}
	switch {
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
	v.kind, v.nanos = commonKind(v.kind, other.kind), v.nanos || other.nanos
	v.numbers.merge(other.numbers)
}

func (v *verdict) columnType() types.Type {
	switch {
	case v.kind == types.Null:
		return types.Of(types.String)
	case v.kind == types.Double:
		return v.numbers.columnType()
	case v.nanos && v.kind.HasClock():
		return types.Type{Kind: v.kind, Precision: types.NanoPrecision}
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
	case types.Time, types.Timestamp, types.TimestampLTZ:
		return (t.HasNanos() || !hasNanos(b)) && (t.Kind != types.TimestampLTZ || isoKind(b) == t.Kind)
	default:
		return true
	}
}

// suggestType names a type for a column that was inferred as t and then held a value that does not fit.
func (f *Format) suggestType(b []byte, t types.Type) types.Type {
	var g guess
	g.add(f, b)
	v := g.verdict(f, style{decimal: g.signs.decimal()})
	if t.Kind.IsNumeric() {
		v.merge(verdict{kind: types.Double, numbers: numbers{fraction: t.Kind != types.BigInt, inexact: t.Kind == types.Decimal, scale: int(t.Scale)}})
	} else {
		v.merge(verdict{kind: t.Kind})
	}
	if wider := v.columnType(); wider.String() != t.String() {
		return wider
	}
	return types.Of(types.String)
}
