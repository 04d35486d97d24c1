package csv

import (
	"bytes"
	"strconv"

	"golang.org/x/text/width"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

// exactDigits is the most digits that a DOUBLE always keeps.
const exactDigits = 15

func isDigit(c byte) bool { return c-'0' <= 9 }

func leadingDigits(b []byte) int {
	n := 0
	for n < len(b) && isDigit(b[n]) {
		n++
	}
	return n
}

// groupMarks are what may stand between thousands, each with the spelling that the option has for it.
var groupMarks = [...]struct{ mark, option string }{
	{",", ","}, {".", "."}, {" ", " "}, {"\u00a0", " "}, {"\u202f", " "}, {"'", "'"}, {"\u2019", "'"},
}

// respellNumber appends a number that has the given decimal separator as programs write it: with a point, and ungrouped.
// It checks only the separators.
func (f *Format) respellNumber(dst, b []byte, decimal byte) ([]byte, bool) {
	// Full-width digits and signs start with this byte.
	if b = bytes.TrimSpace(b); len(b) > 0 && b[0] == 0xef {
		b = []byte(width.Narrow.String(string(b)))
	}
	if rest, ok := bytes.CutPrefix(b, []byte("\u2212")); ok {
		dst, b = append(dst, '-'), rest
	} else if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		dst, b = append(dst, b[0]), b[1:]
	}
	n := leadingDigits(b)
	mayGroup := 1 <= n && n <= 3 && b[0] != '0' && len(b) >= n+len(",000")
	dst, b = append(dst, b[:n]...), b[n:]
	for i := 0; mayGroup && i < len(groupMarks); i++ {
		g := groupMarks[i]
		if g.mark[0] == decimal || f.given.thousands && g.option != f.thousands {
			continue
		}
		for len(b) > len(g.mark) && string(b[:len(g.mark)]) == g.mark && leadingDigits(b[len(g.mark):]) == 3 {
			dst, b, mayGroup = append(dst, b[len(g.mark):][:3]...), b[len(g.mark)+3:], false
		}
	}
	if len(b) > 0 && b[0] == decimal {
		dst, b = append(dst, '.'), b[1:]
	}
	return append(dst, b...), !bytes.ContainsAny(b, "., ")
}

// mayBeGrouped reports whether a number with a point could also be a whole one, as 1.234 could.
func mayBeGrouped(b []byte) bool {
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return len(b) > 4 && b[len(b)-4] == '.'
}

// cutSign returns a number without its sign.
func cutSign(b []byte) []byte {
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		return b[1:]
	}
	return b
}

// numberKind returns BIGINT, DECIMAL for a longer integer, or DOUBLE. It returns STRING for the rest, and for the codes
// that would merely parse as numbers: 007 and +4930123456.
func numberKind(b []byte) types.Kind {
	const shortestTelephone = 8
	rest := cutSign(b)
	whole := leadingDigits(rest)
	switch {
	case whole > 1 && rest[0] == '0', len(rest) == 0, whole == len(rest) && b[0] == '+' && whole >= shortestTelephone:
		return types.String
	case whole == len(rest):
		if _, ok := lexical.ParseInt(b); !ok {
			return types.Decimal
		}
		return types.BigInt
	}
	if _, ok := lexical.ParseFloat(b, 64); !ok {
		return types.String
	}
	return types.Double
}

// mayBeCode reports whether a number is spelled as codes are too: +49, 12E3 or 0e0.
func mayBeCode(b []byte, kind types.Kind) bool {
	if kind != types.Double {
		return b[0] == '+' && string(b) != "+0"
	}
	n := leadingDigits(b)
	return n > 0 && n < len(b) && b[n] != '.' && leadingDigits(b[n+1:]) > 0 && (b[0] == '0' || n > 1 && b[n] == 'E')
}

// significantDigits appends a number's digits from the first to the last that is not 0.
func significantDigits(dst, b []byte) []byte {
	for _, c := range b {
		if c|0x20 == 'e' {
			break
		}
		if isDigit(c) && (c != '0' || len(dst) > 0) {
			dst = append(dst, c)
		}
	}
	return bytes.TrimRight(dst, "0")
}

// doubleKeeps reports whether a DOUBLE gives a number's digits back, as it does for any that was printed from one.
func doubleKeeps(b []byte) bool {
	var given, printed, kept [40]byte
	digits := significantDigits(given[:0], b)
	if len(digits) == 0 || len(digits) <= exactDigits && len(b) < len(given) && !bytes.ContainsAny(b, "eE") {
		return true
	}
	value, _ := lexical.ParseFloat(b, 64)
	for _, precision := range [...]int{-1, len(digits) - 1} {
		if bytes.Equal(digits, significantDigits(kept[:0], strconv.AppendFloat(printed[:0], value, 'e', precision, 64))) {
			// Many a long number is near enough to a DOUBLE by chance, so that counts only in the forms of printf.
			return precision < 0 || len(digits) <= 17 && bytes.IndexByte(b, '.') >= 0 || bytes.ContainsAny(b, "eE")
		}
	}
	return false
}

// fractionDigits returns the digits that follow a number's point, and those before it.
func fractionDigits(b []byte) (scale, whole int) {
	b = cutSign(b)
	if whole = leadingDigits(b); whole < len(b) && b[whole] == '.' {
		scale = leadingDigits(b[whole+1:])
	}
	return scale, whole
}

// numbers sums up a column's values under one decimal separator.
type numbers struct {
	// misfit marks a value that is no number, inexact one that a DOUBLE would change, and floating one that only a DOUBLE holds.
	misfit, fraction, inexact, floating bool
	// wide marks an integer past BIGINT, code a value that may be a code, and quantity one that no list of codes would hold.
	wide, code, quantity bool
	whole, scale         int
}

func (n *numbers) add(b []byte) {
	kind := numberKind(b)
	if kind == types.String {
		n.misfit = true
		return
	}
	scale, whole := fractionDigits(b)
	code := mayBeCode(b, kind)
	n.merge(numbers{
		fraction: kind == types.Double, inexact: !doubleKeeps(b), floating: kind == types.Double && bytes.ContainsAny(b, "eEnN"),
		wide: kind == types.Decimal, code: code, quantity: !code && (kind == types.Double || !isDigit(b[0]) || b[0] == '0'),
		whole: whole, scale: scale,
	})
}

func (n *numbers) merge(o numbers) {
	*n = numbers{
		n.misfit || o.misfit, n.fraction || o.fraction, n.inexact || o.inexact, n.floating || o.floating,
		n.wide || o.wide, n.code || o.code, n.quantity || o.quantity, max(n.whole, o.whole), max(n.scale, o.scale),
	}
}

func (n *numbers) columnType() types.Type {
	switch {
	case n.misfit || n.code && !n.quantity:
		return types.Of(types.String)
	case !n.fraction && !n.wide:
		return types.Of(types.BigInt)
	case n.fraction && !n.inexact:
		return types.Of(types.Double)
	case !n.floating && n.whole+n.scale <= decimal.MaxPrecision:
		return types.DecimalOf(decimal.MaxPrecision, n.scale)
	default:
		return types.Of(types.String)
	}
}

// keepsNumber reports whether a number, which parses as an inferred type, is no code and is not changed by it.
func keepsNumber(b []byte, t *types.Type) bool {
	// The usual fraction needs no second look.
	if n := leadingDigits(b); t.Kind == types.Double && len(b) <= exactDigits+1 && n > 0 && n < len(b) && b[n] == '.' &&
		(n == 1 || b[0] != '0') && n+1+leadingDigits(b[n+1:]) == len(b) {
		return true
	}
	switch b = bytes.TrimSpace(b); {
	case numberKind(b) == types.String:
		return false
	case t.Kind == types.Decimal:
		scale, _ := fractionDigits(b)
		return scale <= int(t.Scale) && !bytes.ContainsAny(b, "eE")
	default:
		return t.Kind != types.Double || doubleKeeps(b)
	}
}
