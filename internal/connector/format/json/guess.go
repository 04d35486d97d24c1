package json

import (
	"bytes"
	"time"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

const (
	// A DOUBLE holds every number of exactDigits digits, and programs write one with at most doubleDigits.
	exactDigits, doubleDigits = 15, 17
	maxExactInteger           = 1 << 53
	// safeIntegerDigits is the length of the longest integers that a BIGINT always holds.
	safeIntegerDigits = 18
	// manyDigits are more than any DECIMAL has.
	manyDigits = 1000
)

// digits describes how a number is spelled.
type digits struct {
	// whole and fraction are the digits around the point once any exponent is applied, and significant leaves out
	// leading and trailing zeros.
	whole, fraction, significant int
	// floating marks an exponent, NaN or Infinity, which only floats are written with.
	floating bool
}

func measure(number []byte) (d digits) {
	count, zeros := &d.whole, 0
	for i, c := range number {
		switch {
		case c == '-':
			continue
		case c == '.':
			count = &d.fraction
			continue
		case !isDigit(c):
			exponent, ok := lexical.ParseInt(number[i+1:])
			if !ok || exponent > manyDigits || exponent < -manyDigits {
				exponent = manyDigits
			}
			d.whole, d.fraction, d.floating = max(d.whole+int(exponent), 0), max(d.fraction-int(exponent), 0), true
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
		return measure(token).fraction <= int(t.Scale)
	default:
		return true
	}
}

// stringSuits is tokenSuits for a string.
func stringSuits(content []byte, t *types.Type) bool {
	if t.Kind.IsNumeric() {
		return spellsNumber(content) && tokenSuits(content, t)
	}
	spelled := spelledKind(content)
	return widensTo(spelled, t.Kind) && (spelled == types.Date || t.HasNanos() || len(bytes.TrimRight(subMicros(content), "0")) == 0)
}

// widensTo reports whether a column of dates or times takes the values of a kind.
func widensTo(kind, column types.Kind) bool {
	return kind == column || (kind == types.Date || kind == types.Timestamp) && (column == types.Timestamp || column == types.TimestampLTZ)
}

// spellsNumber reports whether a string holds what would be a number without its quotes, which "007" does not.
func spellsNumber(s []byte) bool {
	var padded [64]byte
	return copy(padded[:], s) < len(padded) && skipNumber(padded[:], 0) == len(s) || string(s) == "NaN"
}

// spelledKind returns the kind of ISO date or time that a string looks like, or STRING.
func spelledKind(s []byte) types.Kind {
	switch {
	case len(s) >= len("2024-2-9") && s[4] == '-' && isDigit(s[0]):
		clock := bytes.IndexByte(s, ':')
		if clock < 0 {
			return types.Date
		}
		if bytes.ContainsAny(s[clock:], "ZU+-") {
			return types.TimestampLTZ
		}
		return types.Timestamp
	// A single digit after a colon is a ratio or a score.
	case len(s) >= len("9:05") && s[1] == ':' && isDigit(s[3]), len(s) >= len("09:05") && s[2] == ':' && isDigit(s[4]):
		return types.Time
	default:
		return types.String
	}
}

// subMicros returns the digits that a time has past its microseconds.
func subMicros(s []byte) []byte {
	point := bytes.IndexByte(s, '.')
	end := point + 1
	for point >= 0 && end < len(s) && isDigit(s[end]) {
		end++
	}
	return s[min(point+1+types.MicroPrecision, end):end]
}

// guessKind returns the kind that a string is spelled as, if it is a value of that kind.
func guessKind(s []byte) types.Kind {
	kind, ok := spelledKind(s), false
	if kind == types.Date {
		_, ok = lexical.ParseDate(s)
	} else if kind != types.String {
		_, ok = lexical.ParseMoment(s, kind, time.UTC)
	}
	if !ok {
		return types.String
	}
	return kind
}
