package csv

import (
	"bytes"

	"github.com/flottdb/flott/internal/lexical"
	"github.com/flottdb/flott/internal/types"
)

// exactDigits is the length of the longest integers that a DOUBLE always holds.
const exactDigits = 15

func isDigit(c byte) bool { return c-'0' <= 9 }

func leadingDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// numberKind returns BIGINT or DOUBLE for what is spelled as programs write numbers, and STRING for the rest.
// That leaves as text the codes that would merely parse as numbers: 007, +4930, 0E0 and 12e3.
func numberKind(text []byte) types.Kind {
	rest := bytes.TrimPrefix(text, []byte("-"))
	whole := leadingDigits(rest)
	switch {
	case whole > 1 && rest[0] == '0', len(rest) == 0, rest[0] == '+':
		return types.String
	case whole == len(rest):
		if _, ok := lexical.ParseInt(text); !ok {
			return types.String
		}
		return types.BigInt
	case whole > 0 && rest[whole] != '.' && !bytes.ContainsAny(rest[whole:], "+-"):
		return types.String
	}
	if _, ok := lexical.ParseFloat(text, 64); !ok {
		return types.String
	}
	return types.Double
}

// guessKind returns the kind that a field suggests, which is NULL for a blank one.
func guessKind(text []byte) types.Kind {
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0:
		return types.Null
	case bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false")):
		return types.Boolean
	case len(text) >= len("2024-02-29") && text[4] == '-' && text[7] == '-':
		if _, ok := lexical.ParseDate(text); ok {
			return types.Date
		}
		if _, ok := lexical.ParseTimestamp(text); ok {
			return types.Timestamp
		}
		if parses(text, types.Of(types.TimestampLTZ)) {
			return types.TimestampLTZ
		}
	case len(text) >= len("01:02:03") && text[2] == ':':
		if _, ok := lexical.ParseTime(text); ok {
			return types.Time
		}
	}
	return numberKind(text)
}

// commonKind returns the kind that holds values of two guessed kinds.
func commonKind(a, b types.Kind) types.Kind {
	switch low, high := min(a, b), max(a, b); {
	case low == high, low == types.Null, low == types.BigInt && high == types.Double, low == types.Date && high == types.Timestamp:
		return high
	default:
		return types.String
	}
}

// isLongInteger reports whether text is an integer that a DOUBLE might round.
func isLongInteger(text []byte) bool {
	digits := bytes.TrimPrefix(bytes.TrimSpace(text), []byte("-"))
	return len(digits) > exactDigits && leadingDigits(digits) == len(digits)
}

// keepsMeaning reports whether text, which parses as a kind, would also have let that kind be inferred.
func keepsMeaning(text []byte, kind types.Kind) bool {
	switch kind {
	case types.BigInt, types.Double:
		// The usual fraction needs no second look.
		if n := leadingDigits(text); n > 0 && n < len(text) && text[n] == '.' && (n == 1 || text[0] != '0') {
			return true
		}
		return numberKind(bytes.TrimSpace(text)) != types.String && (kind == types.BigInt || !isLongInteger(text))
	case types.Boolean, types.TimestampLTZ:
		return guessKind(text) == kind
	default:
		return true
	}
}

// suggestType names a type for a column that was inferred as a kind and then held text.
func suggestType(text []byte, kind types.Kind) types.Type {
	if wider := commonKind(kind, guessKind(text)); wider != kind {
		return types.Of(wider)
	}
	return types.Of(types.String)
}
