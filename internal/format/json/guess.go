package json

import (
	"bytes"
	"time"

	"github.com/flottdb/flott/internal/lexical"
	"github.com/flottdb/flott/internal/types"
)

const (
	// A DOUBLE holds every number of exactDigits digits, and programs write one with at most doubleDigits.
	exactDigits, doubleDigits = 15, 17
	maxExactInteger           = 1 << 53
	// safeIntegerDigits is the length of the longest integers that a BIGINT always holds.
	safeIntegerDigits = 18
)

// digits describes how a number is spelled.
type digits struct {
	// significant leaves out leading and trailing zeros.
	whole, fraction, significant int
	// floating marks an exponent, NaN or Infinity, which only floats are written with.
	floating bool
}

func measure(number []byte) (d digits) {
	count, zeros := &d.whole, 0
	for _, c := range number {
		switch {
		case c == '-':
			continue
		case c == '.':
			count = &d.fraction
			continue
		case !isDigit(c):
			d.floating = true
			return d
		case c != '0':
			d.significant, zeros = d.significant+zeros+1, 0
		case d.significant > 0:
			zeros++
		}
		*count++
	}
	return d
}

// needsDecimal reports whether a DOUBLE would lose digits of a number that was not a float to begin with.
func needsDecimal(number []byte, d digits) bool {
	switch {
	case d.floating || d.whole+d.fraction <= exactDigits:
		return false
	case d.fraction > 0:
		return d.significant > doubleDigits
	default:
		n, ok := lexical.ParseInt(number)
		return !ok || n > maxExactInteger || n < -maxExactInteger
	}
}

// tokenSuits reports whether a number, true or false keeps its meaning in an inferred type that it parses as.
func tokenSuits(token []byte, t *types.Type) bool {
	switch t.Kind {
	case types.Boolean:
		return token[0] == 't' || token[0] == 'f'
	case types.Double:
		return len(token) <= exactDigits || !needsDecimal(token, measure(token))
	case types.Decimal:
		d := measure(token)
		return !d.floating && d.fraction <= int(t.Scale)
	default:
		return true
	}
}

// stringSuits is tokenSuits for a string.
func stringSuits(content []byte, kind types.Kind) bool {
	spelled := spelledKind(content)
	return spelled == kind || spelled == types.Date && kind == types.Timestamp
}

// spelledKind returns the kind that a string looks like: an ISO date or time, a DOUBLE that JSON has no number for, or STRING.
func spelledKind(s []byte) types.Kind {
	const date, clock = len("2024-02-29"), len("01:02:03")
	switch {
	case len(s) >= date && s[4] == '-' && s[7] == '-' && isDigit(s[0]) && isDigit(s[date-1]):
		if len(s) == date {
			return types.Date
		}
		if len(s) < date+len("T01:02") || s[date+3] != ':' || hasNanos(s) {
			return types.String
		}
		if bytes.ContainsAny(s[date:], "Zz+-") {
			return types.TimestampLTZ
		}
		return types.Timestamp
	case len(s) >= clock && s[2] == ':' && s[5] == ':' && !hasNanos(s):
		return types.Time
	case string(s) == "NaN" || string(s) == "Infinity" || string(s) == "-Infinity":
		return types.Double
	default:
		return types.String
	}
}

// hasNanos reports whether a time is finer than the types can hold.
func hasNanos(s []byte) bool {
	_, fraction, _ := bytes.Cut(s, []byte("."))
	for i := 0; i < len(fraction) && isDigit(fraction[i]); i++ {
		if i >= types.MicroPrecision && fraction[i] != '0' {
			return true
		}
	}
	return false
}

// guessKind returns the kind that a string is spelled as, if it is a value of that kind.
func guessKind(s []byte) types.Kind {
	kind, ok := spelledKind(s), true
	switch kind {
	case types.Date, types.Timestamp:
		_, ok = lexical.ParseTimestamp(s)
	case types.TimestampLTZ:
		_, ok = lexical.ParseInstant(s, time.UTC)
	case types.Time:
		_, ok = lexical.ParseTime(s)
	default:
	}
	if !ok {
		return types.String
	}
	return kind
}
