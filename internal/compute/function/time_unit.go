package function

import (
	"fmt"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

// timeUnit is a length of months or of microseconds. The zero value is no unit.
type timeUnit struct {
	months, micros int64
	// origin is a point at which a unit starts, in months since the year 0 or in microseconds since 1970.
	origin int64
}

// unitName respells a unit that a user gave as a string.
func unitName(text string) string { return strings.TrimSuffix(strings.ToUpper(text), "S") }

func unitNamed(text string) timeUnit { return timeUnits[unitName(text)] }

var timeUnits = map[string]timeUnit{
	"MILLENNIUM":  {months: 12000, origin: 12},
	"CENTURY":     {months: 1200, origin: 12},
	"DECADE":      {months: 120},
	"YEAR":        {months: 12},
	"QUARTER":     {months: 3},
	"MONTH":       {months: 1},
	"WEEK":        {micros: 7 * lexical.MicrosPerDay, origin: 3 * lexical.MicrosPerDay}, // a Sunday
	"DAY":         {micros: lexical.MicrosPerDay},
	"HOUR":        {micros: lexical.MicrosPerHour},
	"MINUTE":      {micros: lexical.MicrosPerMinute},
	"SECOND":      {micros: lexical.MicrosPerSecond},
	"MILLISECOND": {micros: 1000},
	"MICROSECOND": {micros: 1},
}

// unitFor reads a unit from an argument, and checks that values of a type have it.
func unitFor(arg Arg, t types.Type) (timeUnit, error) {
	if arg.Type.Kind != types.String || !arg.known() || !isDated(t.Kind) && t.Kind != types.Time {
		return timeUnit{}, errMismatch
	}
	u := unitNamed(arg.Const.Text)
	if u == (timeUnit{}) || t.Kind == types.Time && !u.withinDay() {
		return u, fmt.Errorf("%.100q is not a unit of %s", arg.Const.Text, t.Kind)
	}
	return u, nil
}

func (u timeUnit) withinDay() bool { return u.months == 0 && u.micros < lexical.MicrosPerDay }

// fromMonday makes a week start on Monday.
func (u timeUnit) fromMonday() timeUnit {
	if u.micros > lexical.MicrosPerDay {
		u.origin += lexical.MicrosPerDay
	}
	return u
}

// number returns which unit, counted from the origin, holds a timestamp.
func (u timeUnit) number(local int64) int64 {
	if u.months == 0 {
		return lexical.FloorDiv(local-u.origin, u.micros)
	}
	year, month, _ := lexical.Civil(lexical.FloorDiv(local, lexical.MicrosPerDay))
	return lexical.FloorDiv(int64(year*12+month-1)-u.origin, u.months)
}

// start returns the timestamp at which the unit of a number begins.
func (u timeUnit) start(number int64) int64 {
	if u.months == 0 {
		return number*u.micros + u.origin
	}
	months := number*u.months + u.origin
	return lexical.Days(int(lexical.FloorDiv(months, 12)), int(lexical.FloorMod(months, 12))+1, 1) * lexical.MicrosPerDay
}

// temporalType returns an argument's type, with a bare NULL or a string read as a date or timestamp.
func temporalType(arg Arg) types.Type {
	if arg.Type.Kind == types.Null || arg.Type.Kind == types.String {
		return readAs(arg, types.Of(types.Date))
	}
	return arg.Type
}

// microType is temporalType for a function whose answer does not depend on nanoseconds.
func microType(arg Arg) types.Type {
	t := temporalType(arg)
	if t.HasNanos() {
		return types.Of(t.Kind)
	}
	return t
}

// wallClock returns the timestamp that clocks show for a date, time or timestamp.
func wallClock(x int64, kind types.Kind, zone *time.Location) int64 {
	switch kind {
	case types.Date:
		return x * lexical.MicrosPerDay
	case types.TimestampLTZ:
		return lexical.ToLocal(x, zone)
	default:
		return x
	}
}
