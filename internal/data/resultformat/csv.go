package resultformat

import (
	"encoding/base64"
	"time"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

type csvEncoder struct {
	unframed
	columns []types.Field
	zone    *time.Location
	scratch []byte
}

func (e *csvEncoder) Begin(dst []byte) []byte {
	for c, column := range e.columns {
		dst = AppendCSVField(appendComma(dst, c > 0), []byte(column.Name))
	}
	return append(dst, '\n')
}

func (e *csvEncoder) Append(dst []byte, b *vector.Batch) ([]byte, error) {
	for _, row := range b.Selected() {
		for c, col := range b.Cols {
			dst = e.appendValue(appendComma(dst, c > 0), &e.columns[c].Type, col, int(row))
		}
		dst = append(dst, '\n')
	}
	return dst, nil
}

func (e *csvEncoder) appendValue(dst []byte, t *types.Type, v *vector.Vector, row int) []byte {
	switch kind := v.Type.Kind; {
	case v.IsNull(row) || kind == types.Null:
		return dst
	case kind == types.String:
		return AppendCSVField(dst, v.Bytes(row))
	case kind == types.Bytes:
		e.scratch = base64.StdEncoding.AppendEncode(e.scratch[:0], v.Bytes(row))
	case kind.IsNested():
		e.scratch = AppendJSON(e.scratch[:0], t, v, row, e.zone)
	default:
		return lexical.AppendIn(dst, v, row, e.zone)
	}
	return AppendCSVField(dst, e.scratch)
}

// AppendCSVField appends text that is not NULL as a field, in quotes if it needs them.
func AppendCSVField(dst, text []byte) []byte {
	if !needsQuotes(text) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' {
			dst = append(dst, '"')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func needsQuotes(text []byte) bool {
	for _, c := range text {
		if c == ',' || c == '"' || c == '\n' || c == '\r' {
			return true
		}
	}
	return len(text) == 0
}
