package function

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

var defaultTimePattern = []byte("yyyy-MM-dd HH:mm:ss")

func timeTextFunctions() []definition {
	const text, integer = types.String, types.BigInt
	checkFormat, check := compiles(1, compileTimePattern), compiles(1, compileReadingPattern)
	toTimestamp, toInstant := takes(types.Timestamp, 1, text, text), either(takes(types.TimestampLTZ, 1, text, text, text), keepingExact(takes(types.TimestampLTZ, 1, types.Double, integer)))
	return []definition{
		{
			name: "DATE_FORMAT", traits: fallible, resolve: exactly(2, resolveDateFormat), check: checkDateFormat, kernel: dateFormatKernel,
			manual: Manual{"DATE_FORMAT(date, time or timestamp, pattern)", "Spells a value by a pattern.", "DATE_FORMAT(DATE '2024-02-29', 'EEE d MMM yyyy')", "Thu 29 Feb 2024"},
		},
		{
			name: "TO_DATE", traits: fallible, resolve: takes(types.Date, 1, text, text), check: check, kernel: parseTimeKernel,
			manual: Manual{"TO_DATE(string [, pattern])", "Reads a DATE, or gives NULL.", "TO_DATE('29/02/2024', 'dd/MM/yyyy')", "2024-02-29"},
		},
		{
			name: "TO_TIMESTAMP", traits: fallible, resolve: withFraction(toTimestamp), accepts: anyPrecision(toTimestamp), check: check, kernel: parseTimeKernel,
			manual: Manual{
				"TO_TIMESTAMP(string [, pattern])", "Reads a TIMESTAMP, or gives NULL. It keeps microseconds, or nanoseconds if the pattern has more than six S.",
				"TO_TIMESTAMP('20240229 1314', 'yyyyMMdd HHmm')", "2024-02-29 13:14:00.000",
			},
		},
		{
			name: "TO_TIMESTAMP_LTZ", traits: fallible, resolve: withFraction(toInstant), accepts: anyPrecision(toInstant), check: check,
			kernel: func(c *Call) Kernel {
				if c.Args[0].Type.Kind == types.String {
					return parseTimeKernel(c)
				}
				return epochKernel(c)
			},
			manual: Manual{
				"TO_TIMESTAMP_LTZ(number [, precision integer]), or TO_TIMESTAMP_LTZ(string [, pattern [, zone]])",
				"Gives the TIMESTAMP_LTZ of seconds (precision 0) or milliseconds (3, the default) since 1970, or of text; NULL if there is none.",
				"TO_TIMESTAMP_LTZ(1.5, 0)", "1970-01-01 00:00:01.500000",
			},
		},
		{
			name: "FROM_UNIXTIME", traits: fallible, resolve: keepingExact(takes(text, 1, types.Double, text)), check: checkFormat, kernel: dateFormatKernel,
			manual: Manual{"FROM_UNIXTIME(seconds number [, pattern])", "Spells seconds since 1970 in the job's zone.", "FROM_UNIXTIME(44)", "1970-01-01 00:00:44"},
		},
		{
			name: "UNIX_TIMESTAMP", traits: fallible, resolve: either(takes(integer, 0, text, text), resolveDated(1, integer)), check: check, kernel: unixTimestampKernel,
			manual: Manual{
				"UNIX_TIMESTAMP([string [, pattern]]), or UNIX_TIMESTAMP(date or timestamp)",
				"Gives the seconds since 1970 of a time in the job's zone, by default the job's start; text that is no such time gives NULL.",
				"UNIX_TIMESTAMP('1970-01-01 00:00:44')", "44",
			},
		},
		{
			name: "CONVERT_TZ", traits: fallible, resolve: takes(text, 3, text, text, text), kernel: convertZoneKernel,
			manual: Manual{
				"CONVERT_TZ(string, from zone, to zone)", "Respells a timestamp in another zone, or gives NULL if the string is none.",
				"CONVERT_TZ('1970-01-01 00:00:00', 'UTC', 'America/Los_Angeles')", "1969-12-31 16:00:00",
			},
		},
		{
			name: "TIMEZONE", traits: fallible, resolve: exactly(2, resolveAtZone), check: compiles(0, zoneNamed), kernel: atZoneKernel,
			manual: Manual{
				"timestamp AT TIME ZONE zone", "Gives the instant at which a zone's clocks show a TIMESTAMP, or the TIMESTAMP that they show at a TIMESTAMP_LTZ.",
				"TIMESTAMP '2024-01-01 09:00:00' AT TIME ZONE 'Asia/Tokyo'", "2024-01-01 00:00:00",
			},
		},
	}
}

func zoneNamed(name string) (*time.Location, error) {
	if zone, ok := config.ParseZone(name); ok {
		return zone, nil
	}
	return nil, fmt.Errorf("no time zone %.100q; use a name such as Europe/Berlin or an offset such as GMT+08:00", name)
}

// withFraction gives a resolver's result the digits after the point that its arguments can fill, and at least three.
func withFraction(resolve resolver) resolver {
	return func(args []Arg) ([]types.Type, types.Type, error) {
		params, result, err := resolve(args)
		switch {
		case err != nil:
		case args[0].Type.Kind.IsInteger():
			result.Precision = 3
		case len(args) > 1 && args[1].Type.Kind == types.String && args[1].known():
			pattern, _ := compileTimePattern(args[1].Const.Text)
			result.Precision = pattern.precision()
		}
		return params, result, err
	}
}

// anyPrecision admits a result of any precision, since the pattern may have become a literal after that was chosen.
func anyPrecision(resolve resolver) func([]Arg, types.Type) bool {
	return func(args []Arg, stated types.Type) bool {
		params, result, err := resolve(args)
		return err == nil && stated.Kind == result.Kind && args[0].Type.Kind == types.String &&
			slices.EqualFunc(args, params, func(arg Arg, param types.Type) bool { return arg.Type.SameValues(param) })
	}
}

func checkDateFormat(args []Arg) error {
	return compiles(1, func(source string) (timePattern, error) {
		p, err := compileTimePattern(source)
		if err == nil && args[0].Type.Kind == types.Date && p.has("m") && !p.has(hourLetters) {
			err = patternMistake(source, minutesForMonth)
		}
		return p, err
	})(args)
}

func resolveDateFormat(args []Arg) ([]types.Type, types.Type, error) {
	pattern, result, err := takes(types.String, 1, types.String)(args[1:])
	t := temporalType(args[0])
	if err != nil || !isDated(t.Kind) && t.Kind != types.Time {
		return mismatch()
	}
	return []types.Type{t, pattern[0]}, result, nil
}

func dateFormatKernel(c *Call) Kernel {
	kind, patterns := c.Args[0].Type.Kind, compiled[timePattern]{compile: compileTimePattern}
	zone := time.UTC
	if c.Zone != nil && (kind == types.TimestampLTZ || kind.IsNumeric()) {
		zone = c.Zone
	}
	return textKernel(c, func(dst []byte, r row) ([]byte, error) {
		pattern, err := patterns.of(r.textOr(1, defaultTimePattern))
		if err != nil {
			return nil, err
		}
		var m lexical.Moment
		var ok bool
		if !kind.IsNumeric() {
			m = r.moment(0)
			m.Micros = wallClock(m.Micros, kind, time.UTC)
		} else if m.Micros, ok = epochMicros(r, 0); !ok {
			return nil, fmt.Errorf("%s seconds since 1970 are out of range", show(r.args[0], r.i))
		}
		return pattern.format(dst, m.Time().In(zone)), nil
	})
}

// timeReader reads a row's first argument by the pattern that is its second, or else as ISO text.
type timeReader struct{ patterns compiled[timePattern] }

func newTimeReader() *timeReader {
	return &timeReader{compiled[timePattern]{compile: compileReadingPattern}}
}

// read gives errNull for text that is no time. What follows the part that the pattern covers is the rest.
func (t *timeReader) read(r row) (w lexical.Written, rest []byte, err error) {
	var ok bool
	if len(r.args) == 1 {
		w, ok = lexical.ParseWritten(r.text(0))
	} else {
		pattern, err := t.patterns.of(r.text(1))
		if err != nil {
			return w, nil, err
		}
		w, rest, ok = pattern.parse(r.text(0))
	}
	if !ok {
		return w, nil, errNull
	}
	return w, rest, nil
}

func parseTimeKernel(c *Call) Kernel {
	reader, zones := newTimeReader(), compiled[*time.Location]{compile: zoneNamed}
	return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		r, zone := row{args, i}, c.Zone
		if len(args) == 3 {
			var err error
			if zone, err = zones.of(r.text(2)); err != nil {
				return nullOrFailure(c, out, i, err)
			}
		}
		w, rest, err := reader.read(r)
		m := w.Local
		if c.Result.Kind == types.TimestampLTZ {
			m = w.Instant(zone)
		}
		if err == nil && (len(rest) > 0 || !onCalendar(m.Micros)) {
			err = errNull
		}
		if err != nil {
			return nullOrFailure(c, out, i, err)
		}
		storeLocal(out, i, m)
		return nil
	})
}

func onCalendar(micros int64) bool {
	return lexical.MinTimestamp <= micros && micros <= lexical.MaxTimestamp
}

// keepingExact spares a first argument that is an exact number its cast to DOUBLE.
func keepingExact(resolve resolver) resolver {
	return func(args []Arg) ([]types.Type, types.Type, error) {
		params, result, err := resolve(args)
		if err == nil && isExact(args[0].Type.Kind) {
			params[0] = args[0].Type
		}
		return params, result, err
	}
}

// epochMicros reads a row's first argument as seconds since 1970, or with a precision of 3 as milliseconds.
func epochMicros(r row, precision int) (int64, bool) {
	var micros decimal.Int128
	var ok bool
	if v, scale := r.args[0], types.MicroPrecision-precision; v.Type.Kind.IsFloat() {
		micros, ok = decimal.FromFloat64(v.Floats[r.i], scale)
	} else {
		micros, ok = decimal.Rescale(v.Decimal(r.i), int(v.Type.Scale), scale)
	}
	return micros.Int64(), ok && micros.Fits64() && onCalendar(micros.Int64())
}

func epochKernel(c *Call) Kernel {
	return intKernel(c, func(r row) (int64, error) {
		precision := r.integerOr(1, 3)
		if precision != 0 && precision != 3 {
			return 0, fmt.Errorf("the precision must be 0 or 3, not %d", precision)
		}
		micros, ok := epochMicros(r, int(precision))
		if !ok {
			return 0, errNull
		}
		return lexical.Truncate(micros, int(c.Result.Precision)), nil
	})
}

func unixTimestampKernel(c *Call) Kernel {
	reader := newTimeReader()
	return intKernel(c, func(r row) (int64, error) {
		var instant int64
		switch {
		case len(r.args) == 0:
			return c.Start.Unix(), nil
		case c.Args[0].Type.Kind == types.TimestampLTZ:
			instant = r.integer(0)
		case c.Args[0].Type.Kind != types.String:
			instant = lexical.ToInstant(c.wallClock(r, 0), c.Zone)
		default:
			w, rest, err := reader.read(r)
			if err != nil {
				return 0, err
			}
			// A pattern may leave out the finer fields, but not a PM or an offset that changes those that it read.
			if reader.patterns.value.has(hourLetters) && len(bytes.Trim(rest, "0123456789:. ")) > 0 {
				return 0, errNull
			}
			instant = w.Instant(c.Zone).Micros
		}
		return lexical.FloorDiv(instant, lexical.MicrosPerSecond), nil
	})
}

func convertZoneKernel(c *Call) Kernel {
	sources, targets := compiled[*time.Location]{compile: zoneNamed}, compiled[*time.Location]{compile: zoneNamed}
	return textKernel(c, func(dst []byte, r row) ([]byte, error) {
		from, err := sources.of(r.text(1))
		if err != nil {
			return nil, err
		}
		to, err := targets.of(r.text(2))
		if err != nil {
			return nil, err
		}
		w, ok := lexical.ParseWritten(r.text(0))
		local := w.Instant(from).ToLocal(to)
		if !ok || !onCalendar(local.Micros) {
			return nil, errNull
		}
		return local.AppendTimestamp(dst), nil
	})
}

func resolveAtZone(args []Arg) ([]types.Type, types.Type, error) {
	zone, _, err := takes(types.String, 1, types.String)(args[:1])
	t := temporalType(args[1])
	if err != nil || !isDated(t.Kind) {
		return mismatch()
	}
	result := types.Type{Kind: types.TimestampLTZ, Precision: t.Precision}
	if t.Kind == types.TimestampLTZ {
		result.Kind = types.Timestamp
	}
	return []types.Type{zone[0], t}, result, nil
}

func atZoneKernel(c *Call) Kernel {
	zones := compiled[*time.Location]{compile: zoneNamed}
	return keepingNanos(c, 1, intKernel(c, func(r row) (int64, error) {
		zone, err := zones.of(r.text(0))
		if c.Result.Kind == types.Timestamp {
			return lexical.ToLocal(r.integer(1), zone), err
		}
		return lexical.ToInstant(c.wallClock(r, 1), zone), err
	}))
}
