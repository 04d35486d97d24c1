package resultformat

import (
	"encoding/base64"
	"math"
	"strconv"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// unframed is the part of an Encoder whose rows stand alone.
type unframed struct{}

func (unframed) Begin(dst []byte) []byte        { return dst }
func (unframed) End(dst []byte) ([]byte, error) { return dst, nil }

type rowsEncoder struct {
	unframed
	columns []types.Field
	zone    *time.Location
	hasRows bool
}

func (e *rowsEncoder) Append(dst []byte, b *vector.Batch) ([]byte, error) {
	for _, row := range b.Selected() {
		dst = append(appendComma(dst, e.hasRows), '[')
		e.hasRows = true
		for c, col := range b.Cols {
			dst = AppendJSON(appendComma(dst, c > 0), &e.columns[c].Type, col, int(row), e.zone)
		}
		dst = append(dst, ']')
	}
	return dst, nil
}

type linesEncoder struct {
	unframed
	columns []types.Field
	zone    *time.Location
	keys    [][]byte // what stands before each column's value
}

func newLinesEncoder(columns []types.Field, zone *time.Location) *linesEncoder {
	e := &linesEncoder{columns: columns, zone: zone, keys: make([][]byte, len(columns))}
	for c, column := range columns {
		e.keys[c] = append(AppendString(appendComma(nil, c > 0), column.Name), ':')
	}
	return e
}

func (e *linesEncoder) Append(dst []byte, b *vector.Batch) ([]byte, error) {
	for _, row := range b.Selected() {
		dst = append(dst, '{')
		for c, col := range b.Cols {
			dst = AppendJSON(append(dst, e.keys[c]...), &e.columns[c].Type, col, int(row), e.zone)
		}
		dst = append(dst, '}', '\n')
	}
	return dst, nil
}

// AppendColumns appends the JSON array that names each column and its type.
func AppendColumns(dst []byte, columns []types.Field) []byte {
	dst = append(dst, '[')
	for c, column := range columns {
		dst = AppendString(append(appendComma(dst, c > 0), `{"name":`...), column.Name)
		dst = AppendString(append(dst, `,"type":`...), column.Type.String())
		dst = append(dst, '}')
	}
	return append(dst, ']')
}

func appendComma(dst []byte, needed bool) []byte {
	if needed {
		return append(dst, ',')
	}
	return dst
}

// AppendJSON appends a value. It names fields as t does: the vector of a branch of a UNION or a CASE may have other names for them.
func AppendJSON(dst []byte, t *types.Type, v *vector.Vector, row int, zone *time.Location) []byte {
	if v.IsNull(row) {
		return append(dst, "null"...)
	}
	switch v.Type.Kind {
	case types.Null:
		return append(dst, "null"...)
	case types.TinyInt, types.SmallInt, types.Int, types.BigInt:
		return strconv.AppendInt(dst, v.Ints[row], 10)
	case types.Boolean, types.Decimal:
		return lexical.Append(dst, v, row)
	case types.Float, types.Double:
		if f := v.Floats[row]; !math.IsNaN(f) && !math.IsInf(f, 0) {
			return lexical.Append(dst, v, row)
		}
	case types.String:
		text := v.Bytes(row)
		return AppendString(dst, unsafe.String(unsafe.SliceData(text), len(text)))
	case types.Bytes:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes(row)), '"')
	case types.Array, types.Map, types.Row:
		return AppendNested(dst, t, v, row, zone, AppendJSON)
	}
	return append(lexical.AppendIn(append(dst, '"'), v, row, zone), '"')
}

// Spelling appends the JSON of a value, as AppendJSON does.
type Spelling func(dst []byte, t *types.Type, v *vector.Vector, row int, zone *time.Location) []byte

// AppendNested appends an ARRAY, a MAP or a ROW that is not NULL, and leaves its parts to spell.
func AppendNested(dst []byte, t *types.Type, v *vector.Vector, row int, zone *time.Location, spell Spelling) []byte {
	fields := t.Fields()
	if v.Type.Kind == types.Row {
		dst = append(dst, '{')
		for f, field := range fields {
			dst = append(AppendString(appendComma(dst, f > 0), field.Name), ':')
			dst = spell(dst, &fields[f].Type, v.Children[f], row, zone)
		}
		return append(dst, '}')
	}
	first, count := int(v.Spans[row].Off), int(v.Spans[row].Len)
	if v.Type.Kind == types.Array {
		dst = append(dst, '[')
		for i := range count {
			dst = spell(appendComma(dst, i > 0), &fields[0].Type, v.Children[0], first+i, zone)
		}
		return append(dst, ']')
	}
	dst = append(dst, '{')
	for i := range count {
		dst = append(appendKey(appendComma(dst, i > 0), &fields[0].Type, v.Children[0], first+i, zone, spell), ':')
		dst = spell(dst, &fields[1].Type, v.Children[1], first+i, zone)
	}
	return append(dst, '}')
}

// appendKey appends a MAP's key, which JSON wants to be a string whatever its type.
func appendKey(dst []byte, t *types.Type, keys *vector.Vector, row int, zone *time.Location, spell Spelling) []byte {
	start := len(dst)
	if dst = spell(dst, t, keys, row, zone); dst[start] == '"' {
		return dst
	}
	end := len(dst)
	dst = AppendString(dst, unsafe.String(&dst[start], end-start))
	return append(dst[:start], dst[end:]...)
}

// AppendString appends s as a JSON string. A byte that is not UTF-8 becomes U+FFFD.
func AppendString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	copied := 0
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			continue
		}
		if c >= utf8.RuneSelf {
			if _, size := utf8.DecodeRuneInString(s[i:]); size > 1 {
				i += size - 1
				continue
			}
		}
		dst = append(dst, s[copied:i]...)
		copied = i + 1
		switch {
		case c >= utf8.RuneSelf:
			dst = utf8.AppendRune(dst, utf8.RuneError)
		case c >= ' ':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, '\\', 'n')
		case c == '\t':
			dst = append(dst, '\\', 't')
		default:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(append(dst, s[copied:]...), '"')
}
