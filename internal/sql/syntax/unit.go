package syntax

import "strings"

const (
	microsPerSecond = 1_000_000
	microsPerMinute = 60 * microsPerSecond
	microsPerHour   = 60 * microsPerMinute
	microsPerDay    = 24 * microsPerHour
)

// timeUnit is a unit of date and time arithmetic. One that has no length cannot make an interval.
type timeUnit struct {
	name           string
	months, micros int64
	abbreviations  string // separated by spaces
}

var timeUnits = [...]timeUnit{
	{name: "YEAR", months: 12, abbreviations: "Y YR YRS"},
	{name: "MONTH", months: 1, abbreviations: "MON MONS"},
	{name: "DAY", micros: microsPerDay, abbreviations: "D"},
	{name: "HOUR", micros: microsPerHour, abbreviations: "H HR HRS"},
	{name: "MINUTE", micros: microsPerMinute, abbreviations: "M MIN MINS"},
	{name: "SECOND", micros: microsPerSecond, abbreviations: "S SEC SECS"},
	{name: "QUARTER", months: 3},
	{name: "WEEK", micros: 7 * microsPerDay, abbreviations: "W"},
	{name: "MILLISECOND", micros: 1000, abbreviations: "MS MSEC MSECS"},
	{name: "MICROSECOND", micros: 1, abbreviations: "US USEC USECS"},
	{name: "NANOSECOND"},
	{name: "DECADE", months: 120},
	{name: "CENTURY", months: 1200, abbreviations: "CENTURIES"},
	{name: "MILLENNIUM", months: 12000, abbreviations: "MILLENNIA"},
	{name: "DOW", abbreviations: "DAYOFWEEK"},
	{name: "DOY", abbreviations: "DAYOFYEAR"},
	{name: "ISODOW"},
	{name: "ISOYEAR"},
	{name: "EPOCH"},
}

func (u *timeUnit) hasLength() bool { return u != nil && u.months+u.micros > 0 }

func (u *timeUnit) withinDay() bool { return u.micros > 0 && u.micros < microsPerDay }

// unitNamed returns the unit whose name, singular or plural, is word; or nil.
func unitNamed(word string) *timeUnit {
	word = strings.TrimSuffix(word, "S")
	for i := range timeUnits {
		if timeUnits[i].name == word {
			return &timeUnits[i]
		}
	}
	return nil
}

// unitAbbreviated is unitNamed for places where the word cannot be an alias, so that short forms are safe.
func unitAbbreviated(word string) *timeUnit {
	if unit := unitNamed(strings.TrimPrefix(word, "SQL_TSI_")); unit != nil {
		return unit
	}
	for i := range timeUnits {
		for abbreviation := range strings.FieldsSeq(timeUnits[i].abbreviations) {
			if abbreviation == word {
				return &timeUnits[i]
			}
		}
	}
	return nil
}

// unitArgument reads a unit, bare or as a string, and returns its name as a string.
func (p *parser) unitArgument() Expr {
	word := p.tok.key
	if p.tok.kind == tokenString && p.tok.text[0] == '\'' {
		word = unquote(p.capitals[p.tok.offset:p.tok.end()])
	}
	literal := &Literal{Pos: p.tok.pos, Kind: StringLiteral}
	if unit := unitAbbreviated(word); unit != nil {
		literal.Text = unit.name
		p.advance()
	} else {
		p.expected("a unit of time such as DAY")
	}
	return literal
}
