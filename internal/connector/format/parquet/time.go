package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	julianDayEpoch = 2440588
	// The first day of the Gregorian calendar, 1582-10-15, and 1900-01-01.
	gregorianStart, centuryStart = -141427, -25567
	// infinite, or its negation, stands for an infinite date or timestamp on its way to becoming text.
	infinite = math.MaxInt64
)

// TimeRange returns the least and greatest date, in days, or time or timestamp, in microseconds, that a file may hold.
func TimeRange(kind types.Kind) (least, greatest int64) {
	// An instant is in range if it is so in some zone.
	const farthestOffset = 18 * lexical.MicrosPerHour
	// Files do hold timestamps after the year 9999. Only the very last ones stand for infinity, or overflow in a zone.
	const latest = math.MaxInt64 - 30*lexical.MicrosPerDay
	switch kind {
	case types.Date:
		return lexical.MinDate, lexical.MaxDate
	case types.Time:
		return 0, lexical.MicrosPerDay - 1
	case types.TimestampLTZ:
		return lexical.MinTimestamp - farthestOffset, latest
	default:
		return lexical.MinTimestamp, latest
	}
}

// timeRules says how the stored numbers of a date, time or timestamp become values.
type timeRules struct {
	// unit is that of a time or timestamp in an integer.
	unit time.Duration
	// The numbers from least to greatest are ordinary: in range, and the same in every calendar. An INT96's are microseconds.
	least, greatest int64
	// infinity is the number that stands for it, or 0.
	infinity int64
	calendar calendar
	// anyYear lets a value outside TimeRange pass.
	anyYear bool
}

func isTemporal(k types.Kind) bool { return k == types.Date || k.HasClock() }

// setTimeRules completes a leaf of a temporal type.
func (f *field) setTimeRules(d *dialect) {
	perDay := int64(lexical.MicrosPerDay)
	switch kind := f.Type.Kind; {
	case kind == types.Date:
		f.calendar, f.infinity, perDay = d.dates, math.MaxInt32, 1
	case f.physical == spec.Int96:
		f.calendar = d.int96s
	case kind == types.Time:
	case f.unit == time.Nanosecond:
		if f.least, f.greatest = math.MinInt64, math.MaxInt64; d.nanosHaveInfinity {
			f.least, f.greatest, f.infinity = 1-math.MaxInt64, math.MaxInt64-1, math.MaxInt64
		}
		return
	case kind == types.TimestampLTZ:
		f.calendar, f.infinity = d.instants, math.MaxInt64
	default:
		f.infinity = math.MaxInt64
	}
	f.least, f.greatest = TimeRange(f.Type.Kind)
	if f.calendar == julian || f.calendar != gregorian && f.Type.Kind == types.Date {
		f.least = gregorianStart * perDay
	} else if f.calendar != gregorian {
		f.least = centuryStart * perDay
	}
	switch f.unit {
	case time.Millisecond:
		f.least, f.greatest = f.least/1000, f.greatest/1000
	case time.Nanosecond:
		f.greatest = (f.greatest+1)*lexical.NanosPerMicro - 1
	}
}

// provesOrdinary reports whether a chunk's statistics spare its dates or timestamps a check.
func (f *field) provesOrdinary(stats *chunkStatistics) bool {
	if kind := f.Type.Kind; kind != types.Date && !isTimestamp(kind) || f.physical == spec.Int96 {
		return false
	}
	low, high := stats.signedExtremes()
	if len(low) != f.width || len(high) != f.width {
		return false
	}
	number := func(data []byte) int64 {
		if f.physical == spec.Int32 {
			return int64(int32(binary.LittleEndian.Uint32(data)))
		}
		return int64(binary.LittleEndian.Uint64(data))
	}
	return f.least <= number(low) && number(low) <= number(high) && number(high) <= f.greatest
}

// finishTimes turns stored integers into values.
func (f *field) finishTimes(values []int64, ordinary bool) (err error) {
	if !ordinary && f.checkRange(values, f.least, f.greatest) != nil {
		for i := 0; i < len(values) && err == nil; i++ {
			values[i], err = f.finishTime(values[i])
		}
	} else if f.unit == time.Millisecond {
		for i := range values {
			values[i] *= 1000
		}
	}
	return err
}

// finishTime converts a number that may not be ordinary.
func (f *field) finishTime(x int64) (int64, error) {
	scale := int64(1)
	if f.unit == time.Millisecond {
		scale = 1000
	}
	switch {
	case f.least <= x && x <= f.greatest:
		return x * scale, nil
	case f.infinity != 0 && (x == f.infinity || x <= -f.infinity):
		if !f.anyYear {
			return 0, fmt.Errorf("the file holds an infinite value, which %s cannot; declare the column as STRING to read it as 'infinity'", f.Type.Kind)
		}
		return infinite * (x>>63 | 1), nil
	case f.Type.Kind == types.Time || x*scale/scale != x:
		return 0, fmt.Errorf("the stored value %d is out of range for %s", x, f.Type)
	}
	value, perDay := x*scale, int64(lexical.MicrosPerDay)
	if f.Type.Kind == types.Date {
		perDay = 1
	}
	if day := lexical.FloorDiv(value, perDay); x < f.least && f.calendar != gregorian {
		if f.calendar != julian {
			return 0, f.calendarError(day)
		}
		value += (fromJulian(day) - day) * perDay
	}
	if least, greatest := TimeRange(f.Type.Kind); !f.anyYear && (value < least || value > greatest) {
		return 0, fmt.Errorf("the file holds a value on %s, outside the range of the years 1 to 9999; declare the column as STRING to read it",
			lexical.AppendDate(nil, lexical.FloorDiv(value, perDay)))
	}
	return value, nil
}

func (f *field) calendarError(day int64) error {
	remedy := "rewrite the file with Spark 3.1 or later, in the rebase mode CORRECTED"
	if f.calendar == julianZoneless {
		remedy = "set '" + optionUTC + "' = 'true' if Spark ran in UTC, or " + remedy
	}
	year, _, _ := lexical.Civil(day)
	return fmt.Errorf("a value in the year %d cannot be told exactly, because Spark may have written it in its legacy calendar; %s", year, remedy)
}

// fromJulian returns the Gregorian day with the year, month and day that a day has in the Julian calendar.
// As in Spark, a 29 February that only the Julian calendar has becomes 1 March.
func fromJulian(day int64) int64 {
	// Counting from the Julian 1 March of the year 0 puts the leap day last.
	const epoch, daysPerCycle = 719470, 4*365 + 1
	year := lexical.FloorDiv(4*(day+epoch)+3, daysPerCycle)
	return lexical.Days(int(year), 3, 1) + day + epoch - lexical.FloorDiv(daysPerCycle*year, 4)
}

func (f *field) readInt96s(v *vector.Vector, data []byte) (err error) {
	const maxDay = math.MaxInt64/lexical.MicrosPerDay - 1
	hasNanos := f.Type.HasNanos()
	for i := range v.Len() {
		nanos, day := int64(binary.LittleEndian.Uint64(data[12*i:])), int64(int32(binary.LittleEndian.Uint32(data[12*i+8:])))-julianDayEpoch
		// Spark's latest years overflow when it writes them, and overflow back here.
		m := lexical.Moment{Micros: day*lexical.MicrosPerDay + lexical.FloorDiv(nanos, 1000), Nanos: lexical.FloorMod(nanos, 1000)}
		if hasNanos && (day > maxDay || day < -maxDay) || !hasNanos && m.Nanos != 0 {
			return fmt.Errorf("the stored INT96 %x is out of range for %s", data[12*i:][:12], f.Type)
		}
		if m.Micros < f.least || m.Micros > f.greatest {
			if m.Micros, err = f.finishTime(m.Micros); err != nil {
				return err
			}
		}
		if hasNanos {
			v.SetDecimal(i, m.TotalNanos())
		} else {
			v.Ints[i] = m.Micros
		}
	}
	return nil
}

// readIntervals takes each value's months, or else its days and milliseconds, since no type has both.
func (f *field) readIntervals(v *vector.Vector, data []byte) error {
	const maxDays = math.MaxInt64/lexical.MicrosPerDay - 50
	for i := range v.Ints {
		part := func(n int) int64 { return int64(binary.LittleEndian.Uint32(data[intervalBytes*i+4*n:])) }
		months, days, millis := part(0), part(1), part(2)
		fits := months == 0 && days <= maxDays
		if v.Ints[i] = days*lexical.MicrosPerDay + millis*1000; f.Type.Kind == types.IntervalMonths {
			v.Ints[i], fits = months, months <= math.MaxInt32 && days == 0 && millis == 0
		}
		if !fits {
			return fmt.Errorf("an interval of %d months, %d days and %d milliseconds is no %s; "+
				"declare the column as the other kind of interval if all its values are such, or as BYTES", months, days, millis, f.Type)
		}
	}
	return nil
}
