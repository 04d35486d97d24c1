package sql

import (
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Tabulate returns the outcome of a statement that is answered on the spot.
func Tabulate(columns []types.Field, rows [][]types.Value) Outcome {
	batch := &vector.Batch{Len: len(rows)}
	for c, column := range columns {
		values := xslices.Map(rows, func(row []types.Value) types.Value { return row[c] })
		batch.Cols = append(batch.Cols, vector.FromValues(column.Type, values...))
	}
	return Outcome{Columns: columns, Rows: batch}
}

// StringFields returns columns of type STRING.
func StringFields(names ...string) []types.Field {
	return xslices.Map(names, func(name string) types.Field { return types.Field{Name: name, Type: types.Of(types.String)} })
}

// textResult returns one row with one column, named as Flink names it.
func textResult(text string) Outcome {
	return Tabulate(StringFields("result"), [][]types.Value{{{Text: text}}})
}

func acknowledged() Outcome { return textResult("OK") }
