package syntax

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
)

// maxIntervalBytes keeps the exact arithmetic on an interval's text cheap.
const maxIntervalBytes = 256

// atInterval reports whether the current word, INTERVAL, starts a literal and is not a column.
func (p *parser) atInterval() bool {
	switch next := p.peek(1); next.key {
	case "(", "?":
		return true
	case "+", "-":
		value := p.peek(2)
		return value.kind == tokenString || isPlainNumber(value) && unitNamed(p.peek(3).key).hasLength()
	default:
		return next.kind == tokenString || isPlainNumber(next)
	}
}

func isPlainNumber(t token) bool { return t.kind == tokenInteger || t.kind == tokenDecimal }

func (p *parser) interval() Expr {
	pos := p.advance()
	if p.is("(") || p.is("?") {
		count, unit := p.primary(), p.intervalUnit()
		one := &Interval{Pos: pos, Months: unit.months, Micros: unit.micros, YearMonth: unit.months > 0, Clock: unit.withinDay()}
		return &Binary{Pos: pos, Op: OpMultiply, Left: count, Right: one}
	}
	negative := !p.accept("+") && p.accept("-")
	textPos, text, quoted := p.tok.pos, p.tok.text, p.tok.kind == tokenString
	if quoted {
		text = p.stringValue("a string")
	} else {
		p.advance()
	}
	var first, last *timeUnit
	if !quoted || unitNamed(p.tok.key).hasLength() {
		first, last = p.intervalQualifier()
	}
	if p.err != nil {
		return &Interval{}
	}
	value, err := evaluateInterval(text, first, last, negative)
	if err != nil {
		p.failf(textPos, "bad interval '%s': %v", shorten(text), err)
	}
	value.Pos = pos
	return &value
}

// intervalQualifier reads unit [TO unit]. With no TO, last is first.
func (p *parser) intervalQualifier() (first, last *timeUnit) {
	pos := p.tok.pos
	first = p.intervalUnit()
	// The TO of FLOOR(t + INTERVAL '1' HOUR TO DAY) is not the interval's.
	if !p.is("TO") {
		return first, first
	}
	if next := unitNamed(p.peek(1).key); next != nil && fieldsBetween(first, next) == nil {
		if p.peek(2).key != ")" {
			p.failf(pos, "an interval cannot run from %s to %s", first.name, next.name)
		}
		return first, first
	}
	p.advance()
	return first, p.intervalUnit()
}

// intervalUnit reads a unit and its precision, which has no effect: any value that fits is accepted.
func (p *parser) intervalUnit() *timeUnit {
	unit := unitNamed(p.tok.key)
	if !unit.hasLength() {
		p.expected("a unit of time such as DAY")
		return &timeUnits[0]
	}
	if p.advance(); p.is("(") {
		parenthesised(p, p.typeArgument)
	}
	return unit
}

// intervalField is one number of an interval such as '1 02:03:04' DAY TO SECOND.
type intervalField struct {
	unit      string
	separator string // before it, unless it leads
	limit     int64  // above its values, unless it leads
	example   string
}

var intervalFields = [...]intervalField{
	{unit: "YEAR", example: "1"},
	{unit: "MONTH", separator: "-", limit: 12, example: "06"},
	{unit: "DAY", example: "1"},
	{unit: "HOUR", separator: " ", limit: 24, example: "12"},
	{unit: "MINUTE", separator: ":", limit: 60, example: "30"},
	{unit: "SECOND", separator: ":", limit: 60, example: "45"},
}

// fieldsBetween returns the fields of first TO last, or nil if there is no such interval type.
func fieldsBetween(first, last *timeUnit) []intervalField {
	from := slices.IndexFunc(intervalFields[:], func(f intervalField) bool { return f.unit == first.name })
	to := slices.IndexFunc(intervalFields[:], func(f intervalField) bool { return f.unit == last.name })
	if from < 0 || to <= from || (first.months > 0) != (last.months > 0) {
		return nil
	}
	return intervalFields[from : to+1]
}

// intervalSum adds up the parts of an interval exactly.
type intervalSum struct {
	months, micros big.Rat
	hasDayTime     bool
	hasClock       bool
}

// evaluateInterval reads text in the units first TO last or, if those are nil, in the units that it names itself.
func evaluateInterval(text string, first, last *timeUnit, negative bool) (Interval, error) {
	if len(text) > maxIntervalBytes {
		return Interval{}, errors.New("it is too long")
	}
	text = strings.TrimSpace(text)
	var sum intervalSum
	switch first {
	case nil:
		text, ago := strings.CutSuffix(strings.ToUpper(text), " AGO")
		if !sum.addPhrase(text) {
			return Interval{}, errors.New("expected numbers with units, such as '1 day 2 hours', or a unit after the string")
		}
		negative = negative != ago
	case last:
		n, ok := parseSigned(text)
		if !ok {
			return Interval{}, errors.New("expected a number")
		}
		sum.add(n, first)
	default:
		if fields := fieldsBetween(first, last); !sum.addFields(text, fields) {
			example := fields[0].example
			for _, field := range fields[1:] {
				example += field.separator + field.example
			}
			return Interval{}, errors.New("expected " + first.name + " TO " + last.name + ", such as '" + example + "'")
		}
	}
	return sum.result(negative)
}

func (s *intervalSum) add(n *big.Rat, unit *timeUnit) {
	total, length := &s.months, unit.months
	if unit.micros > 0 {
		total, length, s.hasDayTime = &s.micros, unit.micros, true
		s.hasClock = s.hasClock || unit.withinDay()
	}
	total.Add(total, n.Mul(n, big.NewRat(length, 1)))
}

// addFields adds text such as '-1 02:03', whose sign applies to every field.
func (s *intervalSum) addFields(text string, fields []intervalField) bool {
	text, negative := cutSign(text)
	for i, field := range fields {
		number := text
		if i+1 < len(fields) {
			number, text, _ = strings.Cut(text, fields[i+1].separator)
		}
		n, ok := parseUnsigned(number)
		if !ok || !n.IsInt() && field.unit != "SECOND" || i > 0 && n.Cmp(big.NewRat(field.limit, 1)) >= 0 {
			return false
		}
		if negative {
			n.Neg(n)
		}
		s.add(n, unitNamed(field.unit))
	}
	return true
}

// addPhrase adds text such as '1 YEAR -2MONS 03:04:05', in which each part has its own sign.
func (s *intervalSum) addPhrase(text string) bool {
	words := strings.Fields(text)
	for i := 0; i < len(words); i++ {
		if colons := strings.Count(words[i], ":"); colons > 0 {
			clock := fieldsBetween(unitNamed("HOUR"), unitNamed("SECOND"))
			if colons >= len(clock) || !s.addFields(words[i], clock[:colons+1]) {
				return false
			}
			continue
		}
		name := strings.TrimLeft(words[i], "+-.0123456789")
		n, ok := parseSigned(strings.TrimSuffix(words[i], name))
		if name == "" && i+1 < len(words) {
			i++
			name = words[i]
		}
		unit := unitAbbreviated(name)
		if !ok || !unit.hasLength() {
			return false
		}
		s.add(n, unit)
	}
	return len(words) > 0
}

func (s *intervalSum) result(negative bool) (Interval, error) {
	months, micros := s.months.Num(), s.micros.Num()
	switch {
	case !s.months.IsInt():
		return Interval{}, errors.New("it is not a whole number of months")
	case !s.micros.IsInt():
		return Interval{}, errors.New("it is not a whole number of microseconds")
	case months.CmpAbs(big.NewInt(math.MaxInt32)) > 0 || micros.CmpAbs(big.NewInt(math.MaxInt64)) > 0:
		return Interval{}, errors.New("it is out of range")
	}
	value := Interval{Months: months.Int64(), Micros: micros.Int64(), YearMonth: !s.hasDayTime, Clock: s.hasClock}
	if negative {
		value.Months, value.Micros = -value.Months, -value.Micros
	}
	return value, nil
}

func cutSign(text string) (rest string, negative bool) {
	if rest, negative = strings.CutPrefix(text, "-"); negative {
		return rest, true
	}
	return strings.TrimPrefix(text, "+"), false
}

func parseSigned(text string) (*big.Rat, bool) {
	text, negative := cutSign(text)
	n, ok := parseUnsigned(text)
	if ok && negative {
		n.Neg(n)
	}
	return n, ok
}

// parseUnsigned reads digits with an optional point, and none of the other forms that big.Rat takes.
func parseUnsigned(text string) (*big.Rat, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	if digitsLength(whole) < len(whole) || digitsLength(fraction) < len(fraction) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}
