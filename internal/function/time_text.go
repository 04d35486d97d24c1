package function

import (
	"fmt"
	"math"
	"time"

	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/decimal"
	"github.com/flottdb/flott/internal/lexical"
	"github.com/flottdb/flott/internal/types"
)

var defaultTimePattern = []byte("yyyy-MM-dd HH:mm:ss")

func timeTextFunctions() []definition {
	const text, integer = types.String, types.BigInt
	check := compiles(1, compileTimePattern)
	return []definition{
		{
			name: "DATE_FORMAT", traits: fallible, resolve: exactly(2, resolveDateFormat), check: check, kernel: dateFormatKernel,
			manual: Manual{"DATE_FORMAT(date, time or timestamp, pattern)", "Spells a value by a pattern.", "DATE_FORMAT(DATE '2024-02-29', 'EEE d MMM yyyy')", "Thu 29 Feb 2024"},
		},
		{
			name: "TO_DATE", traits: fallible, resolve: takes(types.Date, 1, text, text), check: check, kernel: parseTimeKernel,
			manual: Manual{"TO_DATE(string [, pattern])", "Reads a DATE, or gives NULL.", "TO_DATE('29/02/2024', 'dd/MM/yyyy')", "2024-02-29"},
		},
		{
			name: "TO_TIMESTAMP", traits: fallible, resolve: inMillis(takes(types.Timestamp, 1, text, text)), check: check, kernel: parseTimeKernel,
			manual: Manual{"TO_TIMESTAMP(string [, pattern])", "Reads a TIMESTAMP(3), or gives NULL.", "TO_TIMESTAMP('20240229 1314', 'yyyyMMdd HHmm')", "2024-02-29 13:14:00.000"},
		},
		{
			name: "TO_TIMESTAMP_LTZ", traits: fallible, resolve: inMillis(either(takes(types.TimestampLTZ, 1, text, text, text), resolveEpoch)), check: check,
			kernel: func(c *Call) Kernel {
				if c.Args[0].Type.Kind == types.String {
					return parseTimeKernel(c)
				}
				return intKernel(c, fromEpoch)
			},
			manual: Manual{
				"TO_TIMESTAMP_LTZ(number [, precision integer]), or TO_TIMESTAMP_LTZ(string [, pattern [, zone]])",
				"Gives the TIMESTAMP_LTZ(3) of seconds (precision 0) or milliseconds (3, the default) since 1970, or of text; NULL if there is none.",
				"TO_TIMESTAMP_LTZ(1.5, 0)", "1970-01-01 00:00:01.500",
			},
		},
		{
			name: "FROM_UNIXTIME", traits: fallible, resolve: resolveFromUnixTime, check: check, kernel: dateFormatKernel,
			manual: Manual{"FROM_UNIXTIME(seconds number [, pattern])", "Spells whole seconds since 1970 in the job's zone.", "FROM_UNIXTIME(44)", "1970-01-01 00:00:44"},
		},
		{
			name: "UNIX_TIMESTAMP", traits: fallible, resolve: either(takes(integer, 0, text, text), resolveDated(1, integer)), check: check, kernel: unixTimestampKernel,
			manual: Manual{
				"UNIX_TIMESTAMP([string [, pattern]]), or UNIX_TIMESTAMP(date or timestamp)",
				"Gives the seconds since 1970 of a time in the job's zone, by default the job's start; text that does not start with the pattern gives the least BIGINT.",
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

// inMillis gives a resolver's result three digits after the point.
func inMillis(resolve resolver) resolver {
	return func(args []Arg) ([]types.Type, types.Type, error) {
		params, result, err := resolve(args)
		result.Precision = 3
		return params, result, err
	}
}

func resolveDateFormat(args []Arg) ([]types.Type, types.Type, error) {
	pattern, result, err := takes(types.String, 1, types.String)(args[1:])
	t := temporalType(args[0])
	if err != nil || !isDated(t.Kind) && t.Kind != types.Time {
		return mismatch()
	}
	return []types.Type{t, pattern[0]}, result, nil
}

func resolveFromUnixTime(args []Arg) ([]types.Type, types.Type, error) {
	params, result, err := takes(types.String, 1, types.Double, types.String)(args)
	if err == nil {
		params[0] = types.Of(types.BigInt)
	}
	return params, result, err
}

func dateFormatKernel(c *Call) Kernel {
	kind, patterns := c.Args[0].Type.Kind, compiled[timePattern]{compile: compileTimePattern}
	zone := time.UTC
	if c.Zone != nil && (kind == types.TimestampLTZ || kind.IsInteger()) {
		zone = c.Zone
	}
	return textKernel(c, func(dst []byte, r row) ([]byte, error) {
		pattern, err := patterns.of(r.textOr(1, defaultTimePattern))
		if err != nil {
			return nil, err
		}
		micros := wallClock(r.integer(0), kind, time.UTC)
		if kind.IsInteger() {
			if micros < lexical.MinTimestamp/lexical.MicrosPerSecond || micros > lexical.MaxTimestamp/lexical.MicrosPerSecond {
				return nil, fmt.Errorf("%d seconds since 1970 are out of range", micros)
			}
			micros *= lexical.MicrosPerSecond
		}
		return pattern.format(dst, time.UnixMicro(micros).In(zone)), nil
	})
}

func parseTimeKernel(c *Call) Kernel {
	patterns, zones := compiled[timePattern]{compile: compileTimePattern}, compiled[*time.Location]{compile: zoneNamed}
	least, greatest := ValueRange(c.Result.Kind)
	return intKernel(c, func(r row) (x int64, err error) {
		zone := c.Zone
		if len(r.args) == 3 {
			if zone, err = zones.of(r.text(2)); err != nil {
				return 0, err
			}
		}
		var t parsedTime
		var ok bool
		if len(r.args) == 1 {
			t.local, ok = lexical.ParseTimestamp(r.text(0))
		} else {
			pattern, err := patterns.of(r.text(1))
			if err != nil {
				return 0, err
			}
			t, ok = pattern.parse(r.text(0))
		}
		if x = t.local; c.Result.Kind == types.TimestampLTZ {
			x = t.instant(zone)
		}
		x = localAs(c.Result.Kind, lexical.Truncate(x, int(c.Result.Precision)))
		if !ok || len(t.rest) > 0 || x < least || x > greatest {
			return 0, errNull
		}
		return x, nil
	})
}

func resolveEpoch(args []Arg) ([]types.Type, types.Type, error) {
	params, result, err := takes(types.TimestampLTZ, 1, types.Double, types.BigInt)(args)
	if err == nil && isExact(args[0].Type.Kind) {
		params[0] = args[0].Type
	}
	return params, result, err
}

func fromEpoch(r row) (int64, error) {
	precision := r.integerOr(1, 3)
	if precision != 0 && precision != 3 {
		return 0, fmt.Errorf("the precision must be 0 or 3, not %d", precision)
	}
	var micros decimal.Int128
	var ok bool
	if v, scale := r.args[0], types.MicroPrecision-int(precision); v.Type.Kind.IsFloat() {
		micros, ok = decimal.FromFloat64(v.Floats[r.i], scale)
	} else {
		micros, ok = decimal.Rescale(v.Decimal(r.i), int(v.Type.Scale), scale)
	}
	if !ok || !micros.Fits64() || micros.Int64() < lexical.MinTimestamp || micros.Int64() > lexical.MaxTimestamp {
		return 0, errNull
	}
	return lexical.Truncate(micros.Int64(), 3), nil
}

func unixTimestampKernel(c *Call) Kernel {
	patterns := compiled[timePattern]{compile: compileTimePattern}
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
			pattern, err := patterns.of(r.textOr(1, defaultTimePattern))
			t, ok := pattern.parse(r.text(0))
			if err != nil || !ok {
				return math.MinInt64, err
			}
			instant = t.instant(c.Zone)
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
		local, ok := lexical.ParseTimestamp(r.text(0))
		local = lexical.ToLocal(lexical.ToInstant(lexical.Truncate(local, 0), from), to)
		if !ok || local < lexical.MinTimestamp || local > lexical.MaxTimestamp {
			return nil, errNull
		}
		return lexical.AppendTimestamp(dst, local), nil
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
	return intKernel(c, func(r row) (int64, error) {
		zone, err := zones.of(r.text(0))
		if c.Result.Kind == types.Timestamp {
			return lexical.ToLocal(r.integer(1), zone), err
		}
		return lexical.ToInstant(c.wallClock(r, 1), zone), err
	})
}
