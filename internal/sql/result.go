package sql

import (
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// Tabulate returns the outcome of a statement that is answered on the spot.
func Tabulate(columns []types.Field, rows [][]types.Value) Outcome {
	batch := &vector.Batch{Len: len(rows)}
	for c, column := range columns {
		values := make([]types.Value, len(rows))
		for i, row := range rows {
			values[i] = row[c]
		}
		batch.Cols = append(batch.Cols, vector.FromValues(column.Type, values...))
	}
	return Outcome{Columns: columns, Rows: batch}
}

// StringFields returns columns of type STRING.
func StringFields(names ...string) []types.Field {
	fields := make([]types.Field, len(names))
	for i, name := range names {
		fields[i] = types.Field{Name: name, Type: types.Of(types.String)}
	}
	return fields
}

// textResult returns one row with one column, named as Flink names it.
func textResult(text string) Outcome {
	return Tabulate(StringFields("result"), [][]types.Value{{{Text: text}}})
}

func acknowledged() Outcome { return textResult("OK") }
