package parquet

import (
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
)

// unionOf merges the columns, or the fields of a ROW, that several files have. No type depends on the order of the files.
// Names that differ in case alone are the same, unless a single file has both.
func unionOf(sets []*fieldSet) (fields []types.Field) {
	caseCounts := map[string]bool{}
	for _, set := range sets {
		for lower, f := range set.byLowerName {
			if f == nil {
				caseCounts[lower] = true
			}
		}
	}
	places := map[string]int{}
	var namesakes [][]*field
	for _, set := range sets {
		for _, f := range set.fields {
			key := strings.ToLower(f.Name)
			if caseCounts[key] {
				key = f.Name
			}
			at, seen := places[key]
			if !seen {
				at, places[key] = len(fields), len(fields)
				fields, namesakes = append(fields, types.Field{Name: f.Name}), append(namesakes, nil)
			}
			namesakes[at] = append(namesakes[at], f)
		}
	}
	for i := range fields {
		fields[i].Type = commonType(namesakes[i])
	}
	return fields
}

// commonType returns a type for a field that files may store differently. Where none holds them all, it returns the type of
// some, and a query that reads the field of the others fails.
func commonType(all []*field) types.Type {
	// A file without values had to make up a type.
	voters := all
	if slices.ContainsFunc(all, func(f *field) bool { return !f.allNull }) {
		voters = slices.DeleteFunc(slices.Clone(all), func(f *field) bool { return f.allNull })
	}
	// Of kinds that convert, the later is the wider. The exceptions follow.
	var has [types.Row + 1]bool
	var kind types.Kind
	for _, f := range voters {
		has[f.Type.Kind], kind = true, max(kind, f.Type.Kind)
	}
	switch {
	case kind.IsNested():
		return commonNested(kind, slices.DeleteFunc(slices.Clone(all), func(f *field) bool { return f.Type.Kind != kind }))
	case has[types.Bytes]:
		return types.Of(types.Bytes)
	case has[types.String]:
		return types.Of(types.String)
	case kind.IsNumeric() && (has[types.Float] || has[types.Double]):
		if slices.ContainsFunc(voters, func(f *field) bool { return isExact(f.Type.Kind) }) {
			kind = types.Double
		}
		return types.Of(kind)
	default:
		return widest(kind, voters)
	}
}

// widest returns the type of a kind with the digits that the fields need.
func widest(kind types.Kind, fields []*field) types.Type {
	t, whole := types.Type{Kind: kind}, 0
	for _, f := range fields {
		if kind.HasClock() && f.Type.Kind.HasClock() {
			t.Precision = max(t.Precision, f.Type.Precision)
		} else if kind == types.Decimal && isExact(f.Type.Kind) {
			t.Scale, whole = max(t.Scale, f.Type.Scale), max(whole, digits(f.Type)-int(f.Type.Scale))
			t.Precision = int32(min(whole+int(t.Scale), decimal.MaxPrecision))
		}
	}
	return t
}

func commonNested(kind types.Kind, fields []*field) types.Type {
	if kind == types.Row {
		sets := xslices.Map(fields, func(f *field) *fieldSet { return &f.parts })
		return types.Nested(kind, unionOf(sets)...)
	}
	parts := slices.Clone(fields[0].Type.Fields())
	for p := range parts {
		parts[p].Type = commonType(xslices.Map(fields, func(f *field) *field { return f.parts.fields[p] }))
	}
	return types.Nested(kind, parts...)
}
