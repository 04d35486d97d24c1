package function

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

// timePattern is a date and time pattern in Java's notation, such as yyyy-MM-dd.
type timePattern []patternField

// patternField is a run of one letter, or text if the letter is 0.
type patternField struct {
	letter byte
	width  int
	text   string
}

const (
	patternLetters  = "yuQMLdDEaHkhKmsSXxZ"
	maxPatternBytes = 1024
)

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func compileTimePattern(source string) (timePattern, error) {
	if len(source) > maxPatternBytes {
		return nil, fmt.Errorf("a time pattern may have at most %d bytes", maxPatternBytes)
	}
	var p timePattern
	quoted := false
	for s := source; s != ""; {
		size := 1
		switch c := s[0]; {
		case strings.HasPrefix(s, "''"):
			p, size = append(p, patternField{text: "'"}), 2
		case c == '\'':
			quoted = !quoted
		case quoted || !isLetter(c) && c != '[' && c != ']' && c != '%':
			p = append(p, patternField{text: s[:1]})
		default:
			size = len(s) - len(strings.TrimLeft(s, s[:1]))
			if size > widestRun(c) {
				return nil, fmt.Errorf("%.20q in the time pattern %.100q is not supported; use Java's letters %s, and quote other text", s[:size], source, patternLetters)
			}
			p = append(p, patternField{letter: c, width: size})
		}
		s = s[size:]
	}
	if quoted {
		return nil, fmt.Errorf("the time pattern %.100q has a quote that is not closed", source)
	}
	if mistake := p.mistake(); mistake != "" {
		return nil, patternMistake(source, mistake)
	}
	return p, nil
}

// has reports whether the pattern has a field of one of the letters.
func (p timePattern) has(letters string) bool {
	return slices.ContainsFunc(p, func(f patternField) bool { return f.is(letters) })
}

func (f patternField) is(letters string) bool { return strings.IndexByte(letters, f.letter) >= 0 }

// precision returns that of the timestamps that the pattern reads. A run of S takes more digits than it has letters.
func (p timePattern) precision() int32 {
	switch i := slices.IndexFunc(p, func(f patternField) bool { return f.letter == 'S' }); {
	case i < 0:
		return 3
	case p[i].width <= types.MicroPrecision:
		return types.MicroPrecision
	default:
		return types.NanoPrecision
	}
}

// widestRun returns how often a letter may be repeated.
func widestRun(letter byte) int {
	switch letter {
	case 'y', 'u', 'S':
		return 9
	case 'M', 'L', 'E':
		return 4
	case 'D', 'X', 'x', 'Z':
		return 3
	default:
		return 2 * int(bit(strings.IndexByte(patternLetters, letter) >= 0))
	}
}

// names returns the range of a field that is written in words, which is empty for any other.
func (f patternField) names() (first, last int) {
	switch {
	case f.letter == 'a':
		return 0, 1
	case f.letter == 'E':
		return 0, 6
	case (f.letter == 'M' || f.letter == 'L') && f.width > 2:
		return 1, 12
	}
	return 0, -1
}

func (f patternField) name(n int) string {
	name := time.Month(n).String
	switch f.letter {
	case 'a':
		return [...]string{"AM", "PM"}[n]
	case 'E':
		name = time.Weekday(n).String
	}
	if f.width < 4 {
		return name()[:3]
	}
	return name()
}

func (f patternField) isOffset() bool { return f.letter == 'X' || f.letter == 'x' || f.letter == 'Z' }

func (f patternField) isNumber() bool {
	_, last := f.names()
	return f.letter != 0 && last < 0 && !f.isOffset()
}

// of returns the field's number at a time.
func (f patternField) of(t time.Time) int {
	switch f.letter {
	case 'y', 'u':
		if f.width == 2 {
			return t.Year() % 100
		}
		return t.Year()
	case 'Q':
		return (int(t.Month()) + 2) / 3
	case 'M', 'L':
		return int(t.Month())
	case 'd':
		return t.Day()
	case 'D':
		return t.YearDay()
	case 'E':
		return int(t.Weekday())
	case 'a':
		return t.Hour() / 12
	case 'H':
		return t.Hour()
	case 'k':
		return (t.Hour()+23)%24 + 1
	case 'h':
		return (t.Hour()+11)%12 + 1
	case 'K':
		return t.Hour() % 12
	case 'm':
		return t.Minute()
	case 's':
		return t.Second()
	default:
		return t.Nanosecond() / int(unit(9-f.width))
	}
}

func (p timePattern) format(dst []byte, t time.Time) []byte {
	for _, f := range p {
		switch {
		case f.letter == 0:
			dst = append(dst, f.text...)
		case f.isOffset():
			dst = t.AppendFormat(dst, f.offsetLayout(t))
		case f.isNumber():
			n := int64(f.of(t))
			for digits := f.width - 1; digits > 0 && n < unit(digits); digits-- {
				dst = append(dst, '0')
			}
			dst = strconv.AppendInt(dst, n, 10)
		default:
			dst = append(dst, f.name(f.of(t))...)
		}
	}
	return dst
}

func (f patternField) offsetLayout(t time.Time) string {
	_, seconds := t.Zone()
	layouts := [...]string{"-07", "-0700", "-07:00"}
	if f.letter == 'X' {
		layouts = [...]string{"Z07", "Z0700", "Z07:00"}
	}
	if f.letter == 'Z' || f.width == 1 && seconds%3600 != 0 {
		return layouts[1]
	}
	return layouts[f.width-1]
}

// parse reads the start of s. Fields that the pattern lacks are those of 1970-01-01 00:00:00.
func (p timePattern) parse(s []byte) (result lexical.Written, rest []byte, ok bool) {
	var buffer [32]int
	numbers := buffer[:0]
	for i, f := range p {
		var n int
		switch {
		case f.letter == 0:
			s, ok = bytes.CutPrefix(s, []byte(f.text))
		case f.isOffset():
			result.Offset, s, ok = cutOffset(s)
			result.HasOffset = true
		case f.isNumber():
			n, s, ok = f.cutNumber(s, i+1 < len(p) && p[i+1].isNumber())
		default:
			n, s, ok = f.cutName(s)
		}
		if !ok {
			return result, nil, false
		}
		numbers = append(numbers, n)
	}
	t := p.assemble(numbers)
	// A day such as 30 February, or a weekday that belies the date, does not come back as it was read.
	for i, f := range p {
		if f.letter != 0 && f.letter != 'S' && !f.isOffset() && f.of(t) != numbers[i] {
			return result, nil, false
		}
	}
	result.Local = lexical.Moment{Micros: t.UnixMicro(), Nanos: int64(t.Nanosecond() % lexical.NanosPerMicro)}
	return result, s, onCalendar(result.Local.Micros)
}

// assemble makes a time of the number that was read for each field.
func (p timePattern) assemble(numbers []int) time.Time {
	year, quarter, month, day, yearDay := 1970, 1, 0, 1, 0
	var hour, afternoon, minute, second, nanos int
	for i, f := range p {
		switch n := numbers[i]; f.letter {
		case 'y', 'u':
			year = n + 2000*int(bit(f.width == 2))
		case 'Q':
			quarter = n
		case 'M', 'L':
			month = n
		case 'd':
			day = n
		case 'D':
			yearDay = n
		case 'a':
			afternoon = n
		case 'H', 'k':
			hour = n % 24
		case 'h', 'K':
			hour = n % 12
		case 'm':
			minute = n
		case 's':
			second = n
		case 'S':
			nanos = n
		}
	}
	if yearDay > 0 {
		month, day = 1, yearDay
	} else if month == 0 {
		month = quarter*3 - 2
	}
	if hour < 12 {
		hour += 12 * afternoon
	}
	return time.Date(year, time.Month(month), day, hour, minute, second, nanos, time.UTC)
}

// cutNumber reads digits: exactly the field's width if another number follows at once. A fraction is in nanoseconds.
func (f patternField) cutNumber(s []byte, abutting bool) (n int, rest []byte, ok bool) {
	most := 9
	if abutting {
		most = f.width
	}
	digits := 0
	for ; digits < min(most, len(s)) && s[digits]-'0' < 10; digits++ {
		n = n*10 + int(s[digits]-'0')
	}
	if f.letter == 'S' {
		n *= int(unit(9 - digits))
	}
	if (f.letter == 'y' || f.letter == 'u') && f.width != 2 && digits < f.width {
		return 0, nil, false // 24 is no yyyy, and certainly not the year 0024
	}
	return n, s[digits:], digits > 0 && n < 1e9 && (f.letter == 'S' || n < 1e4) && (!abutting || digits == most)
}

func (f patternField) cutName(s []byte) (n int, rest []byte, ok bool) {
	first, last := f.names()
	for n = first; n <= last; n++ {
		if name := f.name(n); len(s) >= len(name) && bytes.EqualFold(s[:len(name)], []byte(name)) {
			return n, s[len(name):], true
		}
	}
	return 0, nil, false
}

// cutOffset reads Z, +08, +0800 or +08:00.
func cutOffset(s []byte) (micros int64, rest []byte, ok bool) {
	if rest, ok := bytes.CutPrefix(s, []byte("Z")); ok {
		return 0, rest, true
	}
	if len(s) == 0 || s[0] != '+' && s[0] != '-' {
		return 0, nil, false
	}
	pair := patternField{width: 2}
	hours, rest, ok := pair.cutNumber(s[1:], true)
	micros = int64(hours) * lexical.MicrosPerHour
	if minutes, after, found := pair.cutNumber(bytes.TrimPrefix(rest, []byte(":")), true); found {
		micros, rest, ok = micros+int64(minutes)*lexical.MicrosPerMinute, after, ok && minutes < 60
	}
	if s[0] == '-' {
		micros = -micros
	}
	return micros, rest, ok && hours <= 18
}
