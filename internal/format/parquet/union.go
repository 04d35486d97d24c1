package parquet

import (
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/decimal"
	"github.com/flottdb/flott/internal/types"
)

// union merges the columns, or the fields of a ROW, that several files have.
type union struct {
	fields        []types.Field
	exact, folded map[string]int
}

// add returns the place of a field, and whether one type holds it and its namesakes so far.
// Names that differ in case alone are the same if the field folds, which it does unless a single file has both.
func (u *union) add(f types.Field, folds bool) (at int, ok bool) {
	lower := strings.ToLower(f.Name)
	at, seen := u.exact[f.Name]
	if !seen && folds {
		at, seen = u.folded[lower]
	}
	if !seen {
		if u.exact == nil {
			u.exact, u.folded = map[string]int{}, map[string]int{}
		}
		at, u.fields = len(u.fields), append(u.fields, f)
		u.exact[f.Name], u.folded[lower] = at, at
		return at, true
	}
	t, ok := widen(u.fields[at].Type, f.Type)
	if ok {
		u.fields[at].Type = t
	}
	return at, ok
}

// widen returns a type for a column that two files store differently.
func widen(a, b types.Type) (types.Type, bool) {
	switch {
	case b.Kind == types.Null || a.Equal(b):
		return a, true
	case a.Kind == types.Null:
		return b, true
	case a.Kind.IsNested() || b.Kind.IsNested():
		return widenNested(a, b)
	case holds(a, b):
		return a, true
	case holds(b, a):
		return b, true
	case isExact(a.Kind) && isExact(b.Kind):
		scale := int(max(a.Scale, b.Scale))
		whole := max(digits(a)-int(a.Scale), digits(b)-int(b.Scale))
		return types.DecimalOf(min(whole+scale, decimal.MaxPrecision), scale), true
	case a.Kind.IsNumeric() && b.Kind.IsNumeric():
		return types.Of(types.Double), true
	case convertible(a, b):
		return a, true
	default:
		return b, convertible(b, a)
	}
}

func widenNested(a, b types.Type) (types.Type, bool) {
	if a.Kind != b.Kind {
		return a, false
	}
	if a.Kind == types.Row {
		return widenRows(a.Fields(), b.Fields())
	}
	parts := slices.Clone(a.Fields())
	for i, other := range b.Fields() {
		var ok bool
		if parts[i].Type, ok = widen(parts[i].Type, other.Type); !ok {
			return a, false
		}
	}
	return types.Nested(a.Kind, parts...), true
}

func widenRows(rows ...[]types.Field) (types.Type, bool) {
	var u union
	for _, fields := range rows {
		namesakes := map[string]int{}
		for _, f := range fields {
			namesakes[strings.ToLower(f.Name)]++
		}
		for _, f := range fields {
			if _, ok := u.add(f, namesakes[strings.ToLower(f.Name)] == 1); !ok {
				return types.Type{}, false
			}
		}
	}
	return types.Nested(types.Row, u.fields...), true
}
