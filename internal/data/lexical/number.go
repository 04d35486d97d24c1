package lexical

import (
	"bytes"
	"math"
	"strconv"
	"unsafe"

	"github.com/flottdb/flott/internal/data/decimal"
)

func trim(b []byte) []byte {
	for len(b) > 0 && isSpace(b[0]) {
		b = b[1:]
	}
	for len(b) > 0 && isSpace(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	return b
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c-'\t' <= '\r'-'\t') }

func cutSign(b []byte) (rest []byte, negative bool) {
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		return b[1:], b[0] == '-'
	}
	return b, false
}

// ParseBool reads true, t, yes, y or 1, or their opposites, in any letter case.
func ParseBool(b []byte) (value, ok bool) {
	var lower [len("false")]byte
	if b = trim(b); len(b) > len(lower) {
		return false, false
	}
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	switch string(lower[:len(b)]) {
	case "true", "t", "yes", "y", "1":
		return true, true
	case "false", "f", "no", "n", "0":
		return false, true
	}
	return false, false
}

// AppendBool writes true or false.
func AppendBool(dst []byte, value bool) []byte { return strconv.AppendBool(dst, value) }

// ParseInt reads a BIGINT.
func ParseInt(b []byte) (int64, bool) {
	b, negative := cutSign(trim(b))
	var n uint64
	for _, c := range b {
		if c-'0' > 9 || n > math.MaxInt64/10 {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	if negative {
		return -int64(n), len(b) > 0 && n <= 1<<63
	}
	return int64(n), len(b) > 0 && n < 1<<63
}

// ParseDecimal reads a DECIMAL(precision, scale), rounding further fraction digits half up.
func ParseDecimal(b []byte, precision, scale int) (decimal.Int128, bool) {
	d, ok := decimal.Parse(trim(b), scale)
	return d, ok && d.FitsPrecision(precision)
}

// ParseFloat reads a float of 32 or 64 bits, NaN and Infinity included. A number past the type's range is refused.
func ParseFloat(b []byte, bits int) (float64, bool) {
	b = trim(b)
	if f, ok := parsePlainFloat(b); ok && bits == 64 {
		return f, true
	}
	// Go's hexadecimal floats and digit separators are not SQL's.
	if len(b) == 0 || bytes.ContainsAny(b, "xX_") {
		return 0, false
	}
	f, err := strconv.ParseFloat(unsafe.String(&b[0], len(b)), bits)
	return f, err == nil
}

// parsePlainFloat reads up to 15 digits and a point, for which one division of exact operands rounds correctly.
func parsePlainFloat(b []byte) (float64, bool) {
	b, negative := cutSign(b)
	if len(b) == 0 || len(b) > 15 {
		return 0, false
	}
	n, fraction := int64(0), 0
	for i, c := range b {
		switch {
		case c-'0' <= 9:
			n = n*10 + int64(c-'0')
		case c == '.' && fraction == 0 && i < len(b)-1:
			fraction = len(b) - 1 - i
		default:
			return 0, false
		}
	}
	f := float64(n) / math.Pow10(fraction)
	if negative {
		return -f, true
	}
	return f, true
}

// AppendFloat writes the shortest text that reads back as f, spelled as Java does: 1.0, 1.0E7, 1.0E-4, NaN, -Infinity.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || 1e-3 <= size && size < 1e7:
		dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
		if f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], f, 'E', -1, bits)
	e := bytes.IndexByte(text, 'E')
	dst = append(dst, text[:e]...)
	if bytes.IndexByte(text, '.') < 0 {
		dst = append(dst, ".0"...)
	}
	exponent, _ := ParseInt(text[e+1:])
	return strconv.AppendInt(append(dst, 'E'), exponent, 10)
}
