package minicluster

import (
	"time"

	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// Entry is one entry of a MAP. Not every key, such as a []byte, could be the key of a Go map.
type Entry struct{ Key, Value any }

// Field is one field of a ROW.
type Field struct {
	Name  string
	Value any
}

func goValueAt(v *vector.Vector, row int, t types.Type, zone *time.Location) (_ any, err error) {
	if v.IsNull(row) || !t.Kind.IsNested() {
		return goValue(v.Value(row), t, zone)
	}
	part := func(child, at int) (value any) {
		if err == nil {
			value, err = goValueAt(v.Children[child], at, t.Fields()[child].Type, zone)
		}
		return value
	}
	if t.Kind == types.Row {
		fields := make([]Field, len(t.Fields()))
		for i, f := range t.Fields() {
			fields[i] = Field{Name: f.Name, Value: part(i, row)}
		}
		return fields, err
	}
	first, end := v.Elements(row)
	if t.Kind == types.Map {
		entries := make([]Entry, end-first)
		for i := range entries {
			entries[i] = Entry{Key: part(0, first+i), Value: part(1, first+i)}
		}
		return entries, err
	}
	elements := make([]any, end-first)
	for i := range elements {
		elements[i] = part(0, first+i)
	}
	return elements, err
}
