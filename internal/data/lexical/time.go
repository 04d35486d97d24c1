package lexical

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/data/types"
)

// scanner reads the fields of a date or time. After a mistake it stays failed.
type scanner struct {
	rest   []byte
	failed bool
	// nanos is what the last clock had past its microseconds.
	nanos int64
}

// number reads from fewest to most digits, whose value must not pass limit.
func (s *scanner) number(fewest, most, limit int) int {
	n, i := 0, 0
	for ; i < most && i < len(s.rest) && s.rest[i]-'0' <= 9; i++ {
		n = n*10 + int(s.rest[i]-'0')
	}
	s.rest = s.rest[i:]
	s.failed = s.failed || i < fewest || n > limit
	return n
}

func (s *scanner) skip(c byte) bool {
	if len(s.rest) == 0 || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) expect(c byte) { s.failed = !s.skip(c) || s.failed }

func (s *scanner) done() bool { return !s.failed && len(s.rest) == 0 }

func (s *scanner) date() int64 {
	year := s.number(4, 4, 9999)
	s.expect('-')
	month := s.number(1, 2, 12)
	s.expect('-')
	day := s.number(1, 2, DaysInMonth(year, month))
	s.failed = s.failed || year == 0 || month == 0 || day == 0
	return Days(year, month, day)
}

func (s *scanner) clock() int64 {
	micros := int64(s.number(1, 2, 23)) * MicrosPerHour
	s.expect(':')
	micros += int64(s.number(1, 2, 59)) * MicrosPerMinute
	if !s.skip(':') {
		return micros
	}
	micros += int64(s.number(1, 2, 59)) * MicrosPerSecond
	if s.skip('.') {
		before := len(s.rest)
		fraction := s.number(1, 6, math.MaxInt)
		micros += int64(fraction) * fractionUnits[before-len(s.rest)]
		before = len(s.rest)
		fraction = s.number(0, 3, math.MaxInt)
		s.nanos = int64(fraction) * fractionUnits[3+before-len(s.rest)]
	}
	return micros
}

func (s *scanner) timestamp() int64 {
	micros := s.date() * MicrosPerDay
	if s.skip(' ') || s.skip('T') || s.skip('t') {
		micros += s.clock()
	}
	return micros
}

func (s *scanner) sign() int64 {
	if s.skip('-') {
		return -1
	}
	s.skip('+')
	return 1
}

// offset reads Z, UTC, +hh, +hhmm or +hh:mm.
func (s *scanner) offset() int64 {
	s.skip(' ')
	if rest := string(s.rest); rest == "Z" || rest == "z" || rest == "UTC" {
		s.rest = nil
		return 0
	}
	before := len(s.rest)
	sign := s.sign()
	s.failed = s.failed || len(s.rest) == before
	micros := int64(s.number(2, 2, 18)) * MicrosPerHour
	if s.skip(':') || len(s.rest) > 0 {
		micros += int64(s.number(2, 2, 59)) * MicrosPerMinute
	}
	return sign * micros
}

// ParseDate reads 2024-02-29 or 2024-2-29 as days since 1970.
func ParseDate(b []byte) (int64, bool) {
	if len(b) == 10 && b[4] == '-' && b[7] == '-' {
		d0, d1, d2, d3, d5, d6, d8, d9 := b[0]-'0', b[1]-'0', b[2]-'0', b[3]-'0', b[5]-'0', b[6]-'0', b[8]-'0', b[9]-'0'
		if max(d0, d1, d2, d3, d5, d6, d8, d9) <= 9 {
			year, month, day := int(d0*10+d1)*100+int(d2*10+d3), int(d5*10+d6), int(d8*10+d9)
			return Days(year, month, day), year > 0 && uint(month-1) < 12 && uint(day-1) < uint(DaysInMonth(year, month))
		}
	}
	s := scanner{rest: trim(b)}
	days := s.date()
	return days, s.done()
}

// ParseTime reads 01:02, 01:02:03 or 01:02:03.12 as microseconds since midnight.
func ParseTime(b []byte) (int64, bool) {
	s := scanner{rest: trim(b)}
	micros := s.clock()
	return micros, s.done()
}

// ParseTimestamp reads a date, and perhaps a time after a space or a T, as microseconds since 1970.
func ParseTimestamp(b []byte) (int64, bool) {
	s := scanner{rest: trim(b)}
	micros := s.timestamp()
	return micros, s.done()
}

// ParseInstant reads a timestamp that is in the given zone, unless it ends in an offset such as Z or +02:00.
func ParseInstant(b []byte, zone *time.Location) (int64, bool) {
	m, ok := ParseMoment(b, types.TimestampLTZ, zone)
	return m.Micros, ok
}

// ParseMoment reads a TIME, a TIMESTAMP or a TIMESTAMP_LTZ, as ParseTime, ParseTimestamp and ParseInstant do, with its nanoseconds.
func ParseMoment(b []byte, kind types.Kind, zone *time.Location) (Moment, bool) {
	if kind == types.Time {
		s := scanner{rest: trim(b)}
		micros := s.clock()
		return Moment{Micros: micros, Nanos: s.nanos}, s.done()
	}
	w, ok := ParseWritten(b)
	if kind == types.Timestamp {
		return w.Local, ok && !w.HasOffset
	}
	m := w.Instant(zone)
	return m, ok && MinTimestamp <= m.Micros && m.Micros <= MaxTimestamp
}

// Written is a timestamp as some text gives it.
type Written struct {
	Local Moment
	// Offset is the distance of the clock from UTC in microseconds, if HasOffset.
	Offset    int64
	HasOffset bool
}

// ParseWritten reads a date, perhaps a time, and perhaps an offset.
func ParseWritten(b []byte) (w Written, ok bool) {
	s := scanner{rest: trim(b)}
	w.Local.Micros = s.timestamp()
	w.Local.Nanos = s.nanos
	if w.HasOffset = len(s.rest) > 0; w.HasOffset {
		w.Offset = s.offset()
	}
	return w, s.done()
}

// Instant returns the instant that is meant. The zone counts only where there is no offset.
func (w Written) Instant(zone *time.Location) Moment {
	if w.HasOffset {
		return Moment{Micros: w.Local.Micros - w.Offset, Nanos: w.Local.Nanos}
	}
	return w.Local.ToInstant(zone)
}

// FractionDigits returns the precision that holds a time as it is written. Zeros past the microseconds do not count.
func FractionDigits(text string) int32 {
	_, fraction, _ := strings.Cut(text, ".")
	fraction = fraction[:len(fraction)-len(strings.TrimLeft(fraction, "0123456789"))]
	if len(strings.TrimRight(fraction, "0")) <= types.MicroPrecision {
		return int32(min(len(fraction), types.MicroPrecision))
	}
	return int32(min(len(fraction), types.NanoPrecision))
}

// ParseMonths reads an interval of years and months, such as +1-02.
func ParseMonths(b []byte) (int64, bool) {
	s := scanner{rest: trim(b)}
	sign := s.sign()
	months := int64(s.number(1, 9, math.MaxInt)) * 12
	s.expect('-')
	months = sign * (months + int64(s.number(1, 2, 11)))
	return months, s.done() && months == int64(int32(months))
}

// ParseMicros reads an interval of days and a time, such as +1 02:03:04.5.
func ParseMicros(b []byte) (int64, bool) {
	s := scanner{rest: trim(b)}
	sign := s.sign()
	micros := int64(s.number(1, 9, math.MaxInt64/MicrosPerDay)) * MicrosPerDay
	if s.skip(' ') {
		micros += s.clock()
	}
	return sign * micros, s.done() && micros >= 0
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// AppendDate writes 2024-02-29. A file may hold a year outside 0001 to 9999, which is written in full.
func AppendDate(dst []byte, days int64) []byte {
	year, month, day := Civil(days)
	if uint(year) <= 9999 {
		dst = appendPair(appendPair(dst, year/100), year%100)
	} else {
		dst = strconv.AppendInt(dst, int64(year), 10)
	}
	return appendPair(append(appendPair(append(dst, '-'), month), '-'), day)
}

// AppendTime writes 01:02:03, and a fraction without its trailing zeros.
func AppendTime(dst []byte, micros int64) []byte {
	micros = FloorMod(micros, MicrosPerDay)
	seconds, fraction := int(micros/MicrosPerSecond), int(micros%MicrosPerSecond)
	dst = append(appendPair(dst, seconds/3600), ':')
	dst = append(appendPair(dst, seconds/60%60), ':')
	dst = appendPair(dst, seconds%60)
	if fraction == 0 {
		return dst
	}
	dst = appendPair(appendPair(appendPair(append(dst, '.'), fraction/10000), fraction/100%100), fraction%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// AppendTimestamp writes 2024-02-29 01:02:03.12.
func AppendTimestamp(dst []byte, micros int64) []byte {
	return AppendTime(append(AppendDate(dst, FloorDiv(micros, MicrosPerDay)), ' '), micros)
}

func appendSign(dst []byte, n int64) (out []byte, size uint64) {
	if n < 0 {
		return append(dst, '-'), -uint64(n)
	}
	return append(dst, '+'), uint64(n)
}

// AppendMonths writes an interval of years and months: +1-02.
func AppendMonths(dst []byte, months int64) []byte {
	dst, size := appendSign(dst, months)
	return appendPair(append(strconv.AppendUint(dst, size/12, 10), '-'), int(size%12))
}

// AppendMicros writes an interval of days and a time: +1 02:03:04.5.
func AppendMicros(dst []byte, micros int64) []byte {
	dst, size := appendSign(dst, micros)
	return AppendTime(append(strconv.AppendUint(dst, size/MicrosPerDay, 10), ' '), int64(size%MicrosPerDay))
}
