package csv

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

// dateOrder is the order of a date's parts. The zero value leaves it open.
type dateOrder uint8

const (
	dayFirst dateOrder = iota + 1
	monthFirst
	yearFirst
)

// dateFormat is what a date's own spelling cannot tell.
type dateFormat struct {
	order dateOrder
	// shortYears allows years of two digits, and compact dates without separators.
	shortYears, compact bool
}

// parseDateFormat reads a pattern such as dd/MM/yyyy. Which separators it has does not matter.
func parseDateFormat(pattern string) (dateFormat, error) {
	var letters []rune
	for _, r := range strings.ToLower(pattern) {
		if !strings.ContainsRune("/.-, ", r) && (len(letters) == 0 || letters[len(letters)-1] != r) {
			letters = append(letters, r)
		}
	}
	order := map[string]dateOrder{"dmy": dayFirst, "mdy": monthFirst, "ymd": yearFirst}[string(letters)]
	if order == 0 {
		return dateFormat{}, fmt.Errorf("%q is not a date format such as 'dd/MM/yyyy', 'MM/dd/yy' or 'yyyyMMdd'; leave out the time of day", pattern)
	}
	return dateFormat{order, strings.Count(strings.ToLower(pattern), "y") == 2, !strings.ContainsAny(pattern, "/.-, ")}, nil
}

// datePart is a number as it is written, or a month that was named.
type datePart struct{ value, digits int }

func cutDatePart(b []byte, maxDigits int) (p datePart, rest []byte) {
	for p.digits < min(len(b), maxDigits) && isDigit(b[p.digits]) {
		p.value, p.digits = 10*p.value+int(b[p.digits]-'0'), p.digits+1
	}
	n := 0
	for n < len(b) && (b[n]|0x20)-'a' < 26 {
		n++
	}
	for month := time.January; month <= time.December && n >= 3; month++ {
		if name := month.String(); (n == 3 || n == len(name) || n == 4 && month == time.September) && bytes.EqualFold(b[:n], []byte(name[:n])) {
			return datePart{value: int(month)}, b[n:]
		}
	}
	return p, b[p.digits:]
}

// cutDate splits off a date's three parts. separator is the byte after the first.
func (d dateFormat) cutDate(b []byte) (parts [3]datePart, separator byte, rest []byte, ok bool) {
	widths, yearDigits := [3]int{4, 4, 4}, 4
	if d.shortYears {
		yearDigits = 2
	}
	compact := d.compact && leadingDigits(b) == 4+yearDigits
	if compact {
		if widths = [3]int{2, 2, yearDigits}; d.order == yearFirst {
			widths = [3]int{yearDigits, 2, 2}
		}
	}
	for i := range parts {
		if parts[i], rest = cutDatePart(b, widths[i]); len(rest) == len(b) {
			return parts, 0, nil, false
		}
		if b = rest; i == 2 || compact {
			continue
		}
		b = bytes.TrimLeft(rest, "/.-, ")
		named := parts[0].digits == 0 || i == 1 && parts[1].digits == 0
		// Numbers alone need the same mark twice, and more than a space.
		if len(b) == len(rest) || len(rest)-len(b) > 2 || i == 1 && !named && (rest[0] != separator || separator == ' ' || separator == ',') {
			return parts, 0, nil, false
		}
		if i == 0 {
			separator = rest[0]
		}
	}
	return parts, separator, rest, true
}

// respell appends a date, and any time after it, in the ISO spelling. If it took the format's order to read the date,
// separator is the mark between its numbers.
func (d dateFormat) respell(dst, b []byte) (_ []byte, separator byte, ok bool) {
	parts, mark, rest, ok := d.cutDate(bytes.TrimSpace(b))
	var year, month, day datePart
	switch {
	case !ok:
		return dst, 0, false
	case parts[0].digits == 4 || d.order == yearFirst && d.shortYears && parts[0].digits == 2:
		year, month, day = parts[0], parts[1], parts[2]
		// 2024.1.5 is more often a version.
		ok = mark != '.' || d.order == yearFirst || month.digits == 2 && day.digits == 2
	case parts[0].digits == 0:
		month, day, year = parts[0], parts[1], parts[2]
	case parts[1].digits == 0:
		day, month, year = parts[0], parts[1], parts[2]
	case d.order == dayFirst:
		day, month, year, separator = parts[0], parts[1], parts[2], mark
	case d.order == monthFirst:
		month, day, year, separator = parts[0], parts[1], parts[2], mark
	}
	if year.digits == 2 && d.shortYears {
		year = datePart{1969 + (year.value+31)%100, 4}
	}
	if !ok || year.digits != 4 || year.value == 0 || month.digits > 2 || month.value < 1 || month.value > 12 ||
		day.digits == 0 || day.digits > 2 || day.value < 1 || day.value > lexical.DaysInMonth(year.value, month.value) {
		return dst, 0, false
	}
	dst = lexical.AppendDate(dst, lexical.Days(year.value, month.value, day.value))
	if len(rest) == 0 {
		return dst, separator, true
	}
	clock := bytes.TrimLeft(rest, "T, ")
	dst, ok = respellClock(append(dst, ' '), clock)
	return dst, separator, ok && len(clock) < len(rest)
}

// respellClock appends a time of day, turning one with AM or PM into one of 24 hours.
func respellClock(dst, b []byte) ([]byte, bool) {
	b = bytes.TrimSpace(b)
	n := len(b) - len("PM")
	if n < 0 || b[n+1]|0x20 != 'm' || b[n]|0x20 != 'a' && b[n]|0x20 != 'p' {
		return append(dst, b...), true
	}
	hour, rest := cutDatePart(bytes.TrimSpace(b[:n]), 2)
	if hour.digits == 0 || hour.value < 1 || hour.value > 12 {
		return dst, false
	}
	if hour.value %= 12; b[n]|0x20 == 'p' {
		hour.value += 12
	}
	return append(append(dst, byte('0'+hour.value/10), byte('0'+hour.value%10)), rest...), true
}

// isoKind returns the kind of a date or timestamp in the ISO spelling, or STRING.
func isoKind(b []byte) types.Kind {
	if _, ok := lexical.ParseDate(b); ok {
		return types.Date
	}
	if _, ok := lexical.ParseTimestamp(b); ok {
		return types.Timestamp
	}
	if _, ok := lexical.ParseInstant(b, time.UTC); ok {
		return types.TimestampLTZ
	}
	return types.String
}

// kindOf returns the kind of a date or timestamp in this format, or STRING.
func (d dateFormat) kindOf(b []byte) types.Kind {
	var space [48]byte
	if iso, _, ok := d.respell(space[:0], b); ok {
		return isoKind(iso)
	}
	return types.String
}

// shortYearKind returns the kind of a date whose year has two digits, in any order, or STRING.
func shortYearKind(b []byte) types.Kind {
	// 3.11.24 is more often a version.
	parts, mark, _, ok := dateFormat{}.cutDate(b)
	if !ok || mark == '.' && (parts[0].digits == 1 || parts[1].digits == 1) || parts[2].digits != 2 {
		return types.String
	}
	for order := dayFirst; order <= yearFirst; order++ {
		if kind := (dateFormat{order: order, shortYears: true}).kindOf(b); kind != types.String {
			return kind
		}
	}
	return types.String
}

// isClock reports whether text is a time of day. 3:1 is a score.
func isClock(b []byte) bool {
	var space [32]byte
	clock, ok := respellClock(space[:0], b)
	if _, rest, _ := bytes.Cut(clock, []byte(":")); !ok || leadingDigits(rest) != 2 || len(rest) > 2 && leadingDigits(rest[3:]) != 2 {
		return false
	}
	_, ok = lexical.ParseTime(clock)
	return ok
}

// hasNanos reports whether a time or timestamp has a digit other than 0 past its microseconds.
func hasNanos(b []byte) bool {
	if bytes.IndexByte(b, '.') < 0 {
		return false
	}
	fraction := b[bytes.LastIndexByte(b, '.')+1:]
	n := leadingDigits(fraction)
	return n > types.MicroPrecision && len(bytes.TrimRight(fraction[types.MicroPrecision:n], "0")) > 0
}
