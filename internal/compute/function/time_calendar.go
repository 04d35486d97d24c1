package function

import (
	"fmt"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

func calendarFunctions() []definition {
	return []definition{
		fieldFunction("YEAR", "YEAR", "Gives the year.", "2024"),
		fieldFunction("QUARTER", "QUARTER", "Gives the quarter, from 1.", "1"),
		fieldFunction("MONTH", "MONTH", "Gives the month, from 1.", "2"),
		fieldFunction("WEEK", "WEEK", "Gives the ISO week.", "9", "WEEKOFYEAR"),
		fieldFunction("DAYOFYEAR", "DOY", "Gives the day of the year, from 1.", "60"),
		fieldFunction("DAYOFMONTH", "DAY", "Gives the day of the month.", "29", "DAY"),
		fieldFunction("DAYOFWEEK", "DOW", "Gives the day of the week, from 1 on Sunday.", "5"),
		fieldFunction("HOUR", "HOUR", "Gives the hour.", "13"),
		fieldFunction("MINUTE", "MINUTE", "Gives the minute.", "14"),
		fieldFunction("SECOND", "SECOND", "Gives the whole second.", "15"),
		{
			name: "DATE_TRUNC", traits: fallible, resolve: resolveTimeRounding(1, 0),
			kernel: func(c *Call) Kernel {
				return timeRoundingKernel(c, 1, unitNamed(c.Args[0].Const.Text).fromMonday(), false)
			},
			manual: Manual{
				"DATE_TRUNC('unit', date, time or timestamp)", "Is FLOOR to a unit, except that a week starts on Monday.",
				"DATE_TRUNC('quarter', DATE '2024-05-17')", "2024-04-01",
			},
		},
		{
			name: "TIMESTAMPADD", traits: fallible, resolve: exactly(3, resolveTimestampAdd), kernel: timestampAddKernel,
			manual: Manual{
				"TIMESTAMPADD(unit, integer, date, time or timestamp)", "Adds units as an interval does; a DATE becomes a TIMESTAMP if they are shorter than a day.",
				"TIMESTAMPADD(MONTH, 1, DATE '2024-01-31')", "2024-02-29",
			},
		},
		{
			name: "TIMESTAMPDIFF", traits: fallible, resolve: resolveDifference(types.Int), kernel: timestampDiffKernel,
			manual: Manual{
				"TIMESTAMPDIFF(unit, start, end), of dates, times or timestamps", "Counts the whole units from start to end, as an INT or, below a second, a BIGINT.",
				"TIMESTAMPDIFF(MONTH, DATE '2024-01-15', DATE '2024-03-14')", "1",
			},
		},
		{
			name: "DATEDIFF", aliases: []string{"DATE_DIFF"}, traits: fallible, resolve: either(resolveDifference(types.BigInt), resolveDated(2, types.Int)), kernel: dateDiffKernel,
			manual: Manual{
				"DATEDIFF(end, start), or DATEDIFF('unit', start, end)", "Counts the midnights, or the starts of a unit, between two dates or timestamps.",
				"DATEDIFF('month', DATE '2024-01-31', DATE '2024-02-01')", "1",
			},
		},
		{
			name: "LAST_DAY", traits: fallible, resolve: resolveDated(1, types.Date),
			kernel: func(c *Call) Kernel {
				month := timeUnit{months: 1}
				return intKernel(c, func(r row) (int64, error) {
					return month.start(month.number(c.wallClock(r, 0))+1)/lexical.MicrosPerDay - 1, nil
				})
			},
			manual: Manual{"LAST_DAY(date or timestamp)", "Gives the last DATE of the month.", "LAST_DAY(DATE '2024-02-10')", "2024-02-29"},
		},
	}
}

// wallClock returns the timestamp that the job's clocks show for an argument.
func (c *Call) wallClock(r row, arg int) int64 {
	return wallClock(r.moment(arg).Micros, c.Args[arg].Type.Kind, c.Zone)
}

// fieldFunction defines a short form of EXTRACT.
func fieldFunction(name, unit, summary, result string, aliases ...string) definition {
	return definition{
		name: name, aliases: aliases, traits: strict,
		resolve: exactly(1, func(args []Arg) ([]types.Type, types.Type, error) {
			t := microType(args[0])
			if extractor(unit, t.Kind, nil) == nil {
				return mismatch()
			}
			return []types.Type{t}, types.Of(types.BigInt), nil
		}),
		kernel: func(c *Call) Kernel { return mapInts(extractor(unit, c.Args[0].Type.Kind, c.Zone)) },
		manual: Manual{name + "(date, timestamp or other value with that field)", summary, name + "(TIMESTAMP '2024-02-29 13:14:15')", result},
	}
}

// resolveDated resolves a function of so many dates or timestamps.
func resolveDated(count int, result types.Kind) resolver {
	return exactly(count, func(args []Arg) ([]types.Type, types.Type, error) {
		params := make([]types.Type, len(args))
		for i, arg := range args {
			if params[i] = microType(arg); !isDated(params[i].Kind) {
				return mismatch()
			}
		}
		return params, types.Of(result), nil
	})
}

// resolveTimeRounding resolves a function of a value and a unit, which stand at the given places.
func resolveTimeRounding(value, unit int) resolver {
	return exactly(2, func(args []Arg) ([]types.Type, types.Type, error) {
		params := make([]types.Type, 2)
		params[value], params[unit] = temporalType(args[value]), args[unit].Type
		_, err := unitFor(args[unit], params[value])
		return params, microType(args[value]), err
	})
}

func timeRoundingKernel(c *Call, value int, u timeUnit, up bool) Kernel {
	kind := c.Result.Kind
	// start gives the start of the unit that holds x, or of a later one.
	start := func(x, later int64) int64 {
		local := wallClock(x, kind, c.Zone)
		rounded := u.start(u.number(local) + later)
		switch {
		case kind != types.TimestampLTZ:
			return localAs(kind, rounded)
		case u.withinDay():
			return x + rounded - local // keeps the offset, and so tells apart an hour that the clocks repeat
		default:
			return lexical.ToInstant(rounded, c.Zone)
		}
	}
	return intKernel(c, func(r row) (int64, error) {
		m := r.moment(value)
		if down := start(m.Micros, 0); !up || m == (lexical.Moment{Micros: down}) {
			return down, nil
		}
		return start(m.Micros, 1), nil
	})
}

func resolveTimestampAdd(args []Arg) ([]types.Type, types.Type, error) {
	count, _, err := takes(types.BigInt, 1, types.BigInt)(args[1:2])
	if err != nil {
		return mismatch()
	}
	t := temporalType(args[2])
	u, err := unitFor(args[0], t)
	if t.Kind == types.Date && u.withinDay() {
		t = types.Type{Kind: types.Timestamp}
	}
	result := t
	result.Precision = max(t.Precision, fractionDigits(u.micros))
	return []types.Type{args[0].Type, count[0], t}, result, err
}

// fractionDigits returns how many digits after the point so many microseconds need.
func fractionDigits(micros int64) int32 {
	digits := int32(types.MicroPrecision)
	for ; digits > 0 && micros%10 == 0; micros /= 10 {
		digits--
	}
	return digits
}

func timestampAddKernel(c *Call) Kernel {
	u, interval := unitNamed(c.Args[0].Const.Text), types.IntervalMicros
	if u.months > 0 {
		interval = types.IntervalMonths
	}
	move := mover(c.Result.Kind, interval, c.Zone)
	least, greatest := ValueRange(interval)
	return keepingNanos(c, 2, intKernel(c, func(r row) (int64, error) {
		by := decimal.Mul64(r.integer(1), u.months+u.micros)
		if !by.FitsPrecision(narrowDigits) || by.Int64() < least || by.Int64() > greatest {
			return 0, fmt.Errorf("the count %d is out of range", r.integer(1))
		}
		return move(r.integer(2), by.Int64()), nil
	}))
}

// resolveDifference resolves a function of a unit and two points in time. Fractions of a second count in a BIGINT.
func resolveDifference(result types.Kind) resolver {
	return exactly(3, func(args []Arg) ([]types.Type, types.Type, error) {
		t, ok := commonOfTwo(temporalType(args[1]), temporalType(args[2]))
		if !ok {
			return mismatch()
		}
		params := []types.Type{args[0].Type, t, t}
		if isNanosecond(args[0]) && (isDated(t.Kind) || t.Kind == types.Time) {
			return params, types.Of(types.BigInt), nil
		}
		u, err := unitFor(args[0], t)
		if fractionDigits(u.micros) > 0 {
			return params, types.Of(types.BigInt), err
		}
		return params, types.Of(result), err
	})
}

func timestampDiffKernel(c *Call) Kernel {
	if isNanosecond(c.Args[0]) {
		return nanosBetweenKernel(c)
	}
	u := unitNamed(c.Args[0].Const.Text)
	return intKernel(c, func(r row) (int64, error) {
		start, end := r.moment(1), r.moment(2)
		switch {
		case u.months > 0:
			start.Micros, end.Micros = c.wallClock(r, 1), c.wallClock(r, 2)
			return wholeMonths(start, end) / u.months, nil
		case c.Args[1].Type.Kind == types.Date:
			return (end.Micros - start.Micros) * lexical.MicrosPerDay / u.micros, nil
		default:
			return wholeMicros(start, end) / u.micros, nil
		}
	})
}

// wholeMonths returns the most months that can be added to the earlier timestamp without passing the later one.
func wholeMonths(start, end lexical.Moment) int64 {
	if end.Before(start) {
		return -wholeMonths(end, start)
	}
	month := timeUnit{months: 1}
	months := month.number(end.Micros) - month.number(start.Micros)
	days, clock := lexical.FloorDiv(start.Micros, lexical.MicrosPerDay), lexical.FloorMod(start.Micros, lexical.MicrosPerDay)
	start.Micros = lexical.AddMonths(days, months)*lexical.MicrosPerDay + clock
	return months - bit(end.Before(start))
}

func dateDiffKernel(c *Call) Kernel {
	u, start, end := timeUnit{micros: lexical.MicrosPerDay}, 1, 0
	if len(c.Args) == 3 {
		if isNanosecond(c.Args[0]) {
			return nanosBetweenKernel(c)
		}
		u, end = unitNamed(c.Args[0].Const.Text).fromMonday(), 2
	}
	return intKernel(c, func(r row) (int64, error) {
		from, to := c.wallClock(r, start), c.wallClock(r, end)
		if u.withinDay() && c.Args[start].Type.Kind == types.TimestampLTZ {
			to = from + r.moment(end).Micros - r.moment(start).Micros // the hours that passed, whatever the clocks did
		}
		return u.number(to) - u.number(from), nil
	})
}
