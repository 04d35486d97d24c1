package function

import (
	"fmt"
	"time"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func extractFunctions() []definition {
	return []definition{{
		name: "EXTRACT", aliases: []string{"DATE_PART"}, traits: strict, resolve: resolveExtract,
		kernel: func(c *Call) Kernel {
			if c.Args[1].Type.HasNanos() {
				return intKernel(c, nanosOfSecond)
			}
			return onSecond(mapInts(extractor(unitName(c.Args[0].Const.Text), c.Args[1].Type.Kind, c.Zone)))
		},
		manual: Manual{
			"EXTRACT(unit FROM date, time, timestamp or interval), or DATE_PART('unit', value)",
			"Gives one field as a BIGINT; DOW counts from 1 on Sunday, ISODOW from 1 on Monday, and WEEK is the ISO week.",
			"EXTRACT(DOW FROM DATE '2024-01-31')", "4",
		},
	}}
}

// onSecond gives a kernel the arguments after the unit.
func onSecond(k Kernel) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error { return k(out, args[1:]) }
}

func resolveExtract(args []Arg) ([]types.Type, types.Type, error) {
	if len(args) != 2 || args[0].Type.Kind != types.String || !args[0].known() {
		return mismatch()
	}
	unit, t := unitName(args[0].Const.Text), args[1].Type
	if t.Kind == types.Null || t.Kind == types.String && args[1].known() {
		t = readAs(args[1], types.Of(types.Timestamp))
	}
	if t.HasNanos() && !isNanosecond(args[0]) {
		t = types.Of(t.Kind)
	}
	if extractor(unit, t.Kind, nil) == nil {
		return nil, types.Type{}, fmt.Errorf("cannot extract %.100s from %s", unit, t)
	}
	return []types.Type{args[0].Type, t}, types.Of(types.BigInt), nil
}

// extractor returns the function that reads a field from values of a kind, or nil if they have no such field.
func extractor(unit string, kind types.Kind, zone *time.Location) func(int64) int64 {
	ofDate, ofClock := dateFields[unit], clockFields[unit]
	switch {
	case kind == types.IntervalMonths && unit == "YEAR":
		return func(x int64) int64 { return x / 12 }
	case kind == types.IntervalMonths && unit == "MONTH":
		return func(x int64) int64 { return x % 12 }
	case kind == types.IntervalMicros && unit == "DAY":
		return func(x int64) int64 { return x / lexical.MicrosPerDay }
	case kind == types.Date && unit == "EPOCH":
		return func(x int64) int64 { return x * (lexical.MicrosPerDay / lexical.MicrosPerSecond) }
	case kind == types.Date && ofClock != nil:
		return func(int64) int64 { return 0 }
	case kind == types.Date:
		return ofDate
	case kind == types.Time || kind == types.IntervalMicros:
		return ofClock
	case !isDated(kind):
		return nil
	case unit == "EPOCH":
		return func(x int64) int64 { return lexical.FloorDiv(x, lexical.MicrosPerSecond) }
	case kind == types.Timestamp:
		zone = nil
	}
	switch {
	case ofDate != nil:
		return func(x int64) int64 { return ofDate(lexical.FloorDiv(lexical.ToLocal(x, zone), lexical.MicrosPerDay)) }
	case ofClock != nil:
		return func(x int64) int64 { return ofClock(lexical.FloorMod(lexical.ToLocal(x, zone), lexical.MicrosPerDay)) }
	}
	return nil
}

func yearOf(days int64) int64 {
	year, _, _ := lexical.Civil(days)
	return int64(year)
}

func monthOf(days int64) int64 {
	_, month, _ := lexical.Civil(days)
	return int64(month)
}

func dayOfMonth(days int64) int64 {
	_, _, day := lexical.Civil(days)
	return int64(day)
}

func dayOfYear(days int64) int64 { return days - lexical.Days(int(yearOf(days)), 1, 1) + 1 }

// isoWeekday counts from 1 on Monday. Day 0 was a Thursday.
func isoWeekday(days int64) int64 { return lexical.FloorMod(days+3, 7) + 1 }

// thursdayOf returns the day that decides which year an ISO week belongs to.
func thursdayOf(days int64) int64 { return days - isoWeekday(days) + 4 }

var dateFields = map[string]func(days int64) int64{
	"MILLENNIUM": func(d int64) int64 { return (yearOf(d) + 999) / 1000 },
	"CENTURY":    func(d int64) int64 { return (yearOf(d) + 99) / 100 },
	"DECADE":     func(d int64) int64 { return yearOf(d) / 10 },
	"YEAR":       yearOf,
	"ISOYEAR":    func(d int64) int64 { return yearOf(thursdayOf(d)) },
	"QUARTER":    func(d int64) int64 { return (monthOf(d) + 2) / 3 },
	"MONTH":      monthOf,
	"WEEK":       func(d int64) int64 { return (dayOfYear(thursdayOf(d)) + 6) / 7 },
	"DAY":        dayOfMonth,
	"DOY":        dayOfYear,
	"DOW":        func(d int64) int64 { return isoWeekday(d)%7 + 1 },
	"ISODOW":     isoWeekday,
}

var clockFields = map[string]func(micros int64) int64{
	"EPOCH":       func(x int64) int64 { return x / lexical.MicrosPerSecond },
	"HOUR":        func(x int64) int64 { return x / lexical.MicrosPerHour % 24 },
	"MINUTE":      func(x int64) int64 { return x / lexical.MicrosPerMinute % 60 },
	"SECOND":      func(x int64) int64 { return x / lexical.MicrosPerSecond % 60 },
	"MILLISECOND": func(x int64) int64 { return x / 1000 % 1000 },
	"MICROSECOND": func(x int64) int64 { return x % lexical.MicrosPerSecond },
	"NANOSECOND":  func(x int64) int64 { return x % lexical.MicrosPerSecond * 1000 },
}
