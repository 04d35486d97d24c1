package client

import (
	"fmt"
	"time"

	"github.com/flottdb/flott/internal/data/govalue"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
)

// Value returns the Go value of a cell of type t. The zone is that of Rows.TimeZone.
func Value(cell []byte, t types.Type, zone *time.Location) (any, error) {
	if IsNull(cell) {
		return nil, nil
	}
	if !t.Kind.IsNested() {
		return govalue.FromText(Text(cell), t, zone)
	}
	// Cutting an object at its colons and commas gives its keys and values in turn.
	parts, fields := splitArray(nil, cell), t.Fields()
	if t.Kind == types.Row && len(parts) != 2*len(fields) || t.Kind == types.Map && len(parts)%2 != 0 {
		return nil, lexical.Mismatch(cell, t)
	}
	var err error
	part := func(at, field int) (value any) {
		if err == nil {
			value, err = Value(parts[at], fields[field].Type, zone)
		}
		return value
	}
	switch t.Kind {
	case types.Row:
		row := make([]govalue.Field, len(fields))
		for i, f := range fields {
			row[i] = govalue.Field{Name: f.Name, Value: part(2*i+1, i)}
		}
		return row, err
	case types.Map:
		entries := make([]govalue.Entry, len(parts)/2)
		for i := range entries {
			// A key is always a JSON string, which holds the JSON of a value that is not one.
			if !fields[0].Type.Kind.IsText() {
				parts[2*i] = Text(parts[2*i])
			}
			entries[i] = govalue.Entry{Key: part(2*i, 0), Value: part(2*i+1, 1)}
		}
		return entries, err
	default:
		elements := make([]any, len(parts))
		for i := range elements {
			elements[i] = part(i, 0)
		}
		return elements, err
	}
}

// Types returns the type of each column.
func (r *Rows) Types() ([]types.Type, error) {
	parsed := make([]types.Type, len(r.Columns))
	for i, column := range r.Columns {
		var err error
		if parsed[i], err = govalue.ParseType(column.Type); err != nil {
			return nil, fmt.Errorf("column %q: %w", column.Name, err)
		}
	}
	return parsed, nil
}
