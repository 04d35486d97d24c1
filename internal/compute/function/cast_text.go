package function

import (
	"bytes"
	"time"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// maxPaddedLength bounds the text that a cast to CHAR(n) or BINARY(n) makes out of nothing, for every row of a batch.
const maxPaddedLength = 1 << 16

func toText(from, to types.Type, zone *time.Location) conversion {
	var text []byte
	return func(out, in *vector.Vector, i int) bool {
		text = appendText(text[:0], from, in, i, zone)
		if from.Kind == types.Bytes && to.Kind == types.String && !utf8.Valid(text) {
			return false
		}
		if isLimited(to) {
			text = fit(text, to)
		}
		out.SetBytes(i, text)
		return true
	}
}

// appendText spells row i, which is neither NULL nor nested, as a cast does.
func appendText(dst []byte, t types.Type, v *vector.Vector, i int, zone *time.Location) []byte {
	switch {
	case t.Kind == types.Timestamp || t.Kind == types.TimestampLTZ:
		return append(dst, padFraction(lexical.AppendIn(dst[len(dst):], v, i, zone), int(t.Precision))...)
	case t.Kind != types.Boolean:
		return lexical.AppendIn(dst, v, i, zone)
	case v.Ints[i] != 0:
		return append(dst, "TRUE"...)
	default:
		return append(dst, "FALSE"...)
	}
}

// padFraction gives a timestamp's text as many digits after the point as its type has. It drops only zeros.
func padFraction(text []byte, precision int) []byte {
	point := bytes.IndexByte(text, '.')
	if point < 0 {
		point, text = len(text), append(text, '.')
	}
	text = bytes.TrimRight(text, "0")
	for len(text) <= point+precision {
		text = append(text, '0')
	}
	return bytes.TrimSuffix(text, []byte("."))
}

// fit cuts text to the length of its type. It pads a CHAR with spaces and a BINARY with zeros.
func fit(text []byte, t types.Type) []byte {
	limit := int(t.Precision)
	end, length, pad := min(len(text), limit), len(text), byte(0)
	if t.Kind == types.String {
		end, length, pad = skipChars(text, limit), countChars(text), ' '
	}
	text = text[:end]
	for ; t.Padded && length < limit; length++ {
		text = append(text, pad)
	}
	return text
}

func fromText(to types.Type, zone *time.Location) conversion {
	return func(out, in *vector.Vector, i int) bool {
		text := in.Bytes(i)
		if lexical.ParseInto(out, i, text, zone) {
			return true
		}
		// A cast, unlike a file, may hold more than the type keeps.
		switch {
		case to.Kind.IsInteger():
			whole, fraction, _ := bytes.Cut(bytes.TrimSpace(text), []byte("."))
			if _, ok := lexical.ParseFloat(text, 64); !ok || bytes.ContainsAny(fraction, "eE") {
				return false
			}
			if len(bytes.TrimLeft(whole, "+-")) == 0 {
				whole = []byte("0")
			}
			return lexical.ParseInto(out, i, whole, zone)
		case to.Kind == types.Date, to.Kind == types.Time, to.Kind == types.Timestamp:
			w, ok := lexical.ParseWritten(text)
			storeLocal(out, i, w.Local)
			return ok && (to.Kind != types.Time || bytes.Contains(text, []byte(":")))
		}
		return false
	}
}
