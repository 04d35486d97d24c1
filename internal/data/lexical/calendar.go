package lexical

import "time"

// Lengths of time in microseconds, and the range of dates and timestamps: the years 0001 to 9999.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour

	MinDate      = -719162
	MaxDate      = 2932896
	MinTimestamp = MinDate * MicrosPerDay
	MaxTimestamp = (MaxDate+1)*MicrosPerDay - 1
)

// The Gregorian calendar repeats every 400 years. Counting from a 1 March puts the leap day last.
const (
	daysPerEra  = 146097
	epochInEras = 719468 // days from 0000-03-01 to 1970-01-01
)

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }

// FloorMod is the remainder of FloorDiv, which is never negative.
func FloorMod(a, b int64) int64 { return a%b + (a%b)>>63&b }

// Days returns the days from 1970-01-01 to a valid date.
func Days(year, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	era := FloorDiv(int64(year), 400)
	y := uint32(int64(year) - era*400)
	return era*daysPerEra + int64(y*365+y/4-y/100+(153*uint32(month-3)+2)/5) + int64(day) - 1 - epochInEras
}

// Civil is the inverse of Days.
func Civil(days int64) (year, month, day int) {
	era := FloorDiv(days+epochInEras, daysPerEra)
	d := uint32(days + epochInEras - era*daysPerEra)
	y := (d - d/1460 + d/36524 - d/146096) / 365
	d -= 365*y + y/4 - y/100
	m := (5*d + 2) / 153
	year, month, day = int(era)*400+int(y), int(m)+3, int(d-(153*m+2)/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// DaysInMonth returns the length of a month.
func DaysInMonth(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	default:
		return 28
	}
}

// AddMonths moves a date by whole months, to the last day of a month that is too short.
func AddMonths(days, months int64) int64 {
	year, month, day := Civil(days)
	total := int64(year)*12 + int64(month) - 1 + months
	year, month = int(FloorDiv(total, 12)), int(FloorMod(total, 12))+1
	return Days(year, month, min(day, DaysInMonth(year, month)))
}

var fractionUnits = [...]int64{1e6, 1e5, 1e4, 1e3, 100, 10, 1}

// Truncate drops the fraction digits of a time or timestamp that lie past a precision.
func Truncate(micros int64, precision int) int64 {
	if precision >= len(fractionUnits)-1 {
		return micros
	}
	return micros - FloorMod(micros, fractionUnits[precision])
}

// ToLocal returns what the clocks of a zone show at an instant. A nil zone is UTC.
func ToLocal(instant int64, zone *time.Location) int64 {
	if zone == nil || zone == time.UTC {
		return instant
	}
	_, offset := time.UnixMicro(instant).In(zone).Zone()
	return instant + int64(offset)*MicrosPerSecond
}

// ToInstant is the inverse of ToLocal. As in Java, a time that the clocks skip or repeat takes the offset from before the change.
func ToInstant(local int64, zone *time.Location) int64 {
	offsetAt := func(instant int64) int64 { return ToLocal(instant, zone) - instant }
	before, after := offsetAt(local-MicrosPerDay), offsetAt(local+MicrosPerDay)
	if before != after && offsetAt(local-before) != before && offsetAt(local-after) == after {
		return local - after
	}
	return local - before
}
