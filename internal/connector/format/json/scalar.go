package json

import (
	"encoding/base64"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/connector/format"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

// quoted decodes a string.
func (d *decoder) quoted(row, at int) (int, error) {
	b := d.r.padded
	var content []byte
	end := skipSimpleString(b, at)
	if end >= 0 {
		content = b[at+1 : end-1]
	} else {
		end = skipString(b, at)
		var err error
		if content, err = appendUnescaped(b[at+1:at+1], b[at+1:end-1]); err != nil {
			return end, d.reject(row, at, err)
		}
	}
	switch d.kind {
	case types.String:
		d.v.Spans[row] = span(at+1, len(content))
	case types.Bytes:
		decoded, err := base64.StdEncoding.AppendDecode(d.r.scratch[:0], content)
		if d.r.scratch = decoded; err != nil {
			return end, d.reject(row, at, fmt.Errorf("%.100q is not base64", content))
		}
		d.v.Spans[row] = span(at+1, copy(content, decoded))
	default:
		if (!d.inferred || stringSuits(content, &d.v.Type)) && d.parse(row, content) {
			break
		}
		if d.kind.IsNested() || d.isKey || !format.MeansMissing(content) {
			return end, d.mismatch(row, at, content, true)
		}
		d.setNull(row)
	}
	return end, nil
}

// bare decodes a number, true or false, and into a STRING the text of any value.
func (d *decoder) bare(row, at int) (int, error) {
	b := d.r.padded
	if d.kind == types.BigInt {
		if n, end := shortInteger(b, at); end >= 0 {
			d.v.Ints[row] = n
			return end, nil
		}
	}
	end := d.r.value(at, 1)
	token := b[at:end]
	switch {
	case d.kind != types.String:
		if !d.parseToken(row, token) {
			return end, d.mismatch(row, at, token, false)
		}
	case d.untyped && startsNumber(token[0]):
		return end, d.mismatch(row, at, token, false)
	case utf8.Valid(token):
		d.v.Spans[row] = span(at, len(token))
	default:
		return end, d.reject(row, at, errNotUTF8)
	}
	return end, nil
}

// shortInteger reads the usual integer, which has no sign and cannot overflow. Its end is -1 for anything else.
func shortInteger(b []byte, at int) (n int64, end int) {
	for end = at; isDigit(b[end]); end++ {
		n = n*10 + int64(b[end]-'0')
	}
	if end == at || end-at > safeIntegerDigits || b[end] == '.' || b[end]|0x20 == 'e' {
		return 0, -1
	}
	return n, end
}

func (d *decoder) parseToken(row int, token []byte) bool {
	return (d.kind == types.Boolean || d.kind.IsNumeric()) && (!d.inferred || tokenSuits(token, &d.v.Type)) && d.parse(row, token)
}

func (d *decoder) parse(row int, token []byte) bool {
	if lexical.ParseInto(d.v, row, token, d.r.request.Zone) {
		return true
	}
	if !d.kind.IsInteger() {
		return false
	}
	// Many programs write whole numbers as 3.0 or 1e3.
	f, ok := lexical.ParseFloat(token, 64)
	least, greatest := d.kind.IntegerRange()
	d.v.Ints[row] = int64(f)
	return ok && f == math.Trunc(f) && math.Abs(f) < maxExactInteger && least <= int64(f) && int64(f) <= greatest &&
		measure(token).significant <= exactDigits
}

// mismatch rejects a value that is not of the vector's type.
func (d *decoder) mismatch(row, at int, content []byte, quoted bool) error {
	if d.r.ignoreErrors {
		d.setNull(row)
		return nil
	}
	shown := fmt.Sprintf("%.100s", firstLine(content))
	if quoted {
		shown = fmt.Sprintf("the string %.100q", content)
	}
	if d.inferred && d.kind == types.Double && !quoted && startsNumber(content[0]) {
		return d.errorAt(at, fmt.Errorf("the inferred type DOUBLE would change %s; %s. A declared DOUBLE rounds it, and a STRING keeps it", shown, widenAdvice))
	}
	if d.inferred {
		return d.errorAt(at, fmt.Errorf("%s does not fit %.200s, the type inferred from the first records; %s", shown, d.v.Type, widenAdvice))
	}
	return d.errorAt(at, fmt.Errorf("%s does not fit %.200s", shown, d.v.Type))
}
