package parquet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
)

// MaxSchemaDepth bounds the nesting of a schema, and keeps every level within a byte.
const MaxSchemaDepth = 100

// field is a column of a file or a part of one, with the type that holds its values exactly.
type field struct {
	types.Field
	position
	// parts follow the fields of a nested type. The groups that only wrap a list's or map's entries have no field.
	parts fieldSet
	// repeated marks the ARRAY that stands for a repeated element of the schema.
	repeated bool
	// keysOnly marks the ARRAY that stands for a map without values.
	keysOnly bool
	// allNull tells that the footer shows the field to have no value.
	allNull bool

	// The rest describes a leaf, whose chunk has this place in a row group.
	leaf     int
	physical spec.Type
	// width is the bytes of a PLAIN value, or 0 for BOOLEAN and BYTE_ARRAY.
	width    int
	unsigned bool
	timeRules
	// ordered tells that the file's minimums and maximums follow the order of the type.
	ordered bool
	// refusal is why the field cannot be read.
	refusal error
}

// position says what the levels of a leaf mean to a field at or above it.
type position struct {
	// repetition counts the lists around the field. An entry with a higher repetition level continues the field's value.
	repetition uint8
	// From the definition level exists, the innermost of those lists has an element. From defined, the field is not NULL.
	exists, defined uint8
}

// starts reports whether an entry starts a value of the field, NULL or not.
func (p position) starts(repetition, definition uint8) bool {
	return repetition <= p.repetition && definition >= p.exists
}

// element returns the position of the elements of a list at p.
func (p position) element() position {
	return position{repetition: p.repetition + 1, exists: p.defined + 1, defined: p.defined + 1}
}

// fieldSet is the columns of a file or the parts of a field.
type fieldSet struct {
	fields []*field
	// byName and byLowerName give nil for a name that several have. Only the columns and a ROW's parts have them.
	byName, byLowerName map[string]*field
}

func namedSet(fields []*field) fieldSet {
	s := fieldSet{fields, make(map[string]*field, len(fields)), make(map[string]*field, len(fields))}
	index := func(by map[string]*field, name string, f *field) {
		if _, taken := by[name]; taken {
			f = nil
		}
		by[name] = f
	}
	for _, f := range fields {
		index(s.byName, f.Name, f)
		index(s.byLowerName, strings.ToLower(f.Name), f)
	}
	return s
}

// find returns the field with a name, or nil if there is none. It takes one in another letter case, unless that is
// the exact name of another of the declared fields.
func (s *fieldSet) find(name string, declared []types.Field) (*field, error) {
	f, ok := s.byName[name]
	if !ok {
		f, ok = s.byLowerName[strings.ToLower(name)]
		if f != nil && slices.ContainsFunc(declared, func(other types.Field) bool { return other.Name == f.Name }) {
			return nil, nil
		}
	}
	if ok && f == nil {
		return nil, errors.New("the file has several columns of that name")
	}
	return f, nil
}

// declared returns the names and types of the fields.
func (s *fieldSet) declared() []types.Field {
	return xslices.Map(s.fields, func(f *field) types.Field { return f.Field })
}

// schemaParser walks the flattened tree of a schema.
type schemaParser struct {
	rest    []spec.SchemaElement
	leaves  []*field
	dialect dialect
}

func parseSchema(elements []spec.SchemaElement, d dialect) (columns fieldSet, leaves []*field, err error) {
	if len(elements) == 0 {
		return columns, nil, errors.New("it has no schema")
	}
	p := schemaParser{rest: elements[1:], dialect: d}
	fields, err := p.children(&elements[0], position{}, 1)
	if err == nil && len(p.rest) > 0 {
		err = errors.New("its schema has columns outside its root")
	}
	return namedSet(fields), p.leaves, err
}

func (p *schemaParser) children(parent *spec.SchemaElement, at position, depth int) ([]*field, error) {
	if depth > MaxSchemaDepth {
		return nil, fmt.Errorf("its schema is nested more than %d deep", MaxSchemaDepth)
	}
	var fields []*field
	for range parent.NumChildren.V {
		if len(p.rest) == 0 {
			return nil, errors.New("its schema ends early")
		}
		f, err := p.field(at, depth)
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// field parses the next element. A repeated one becomes an ARRAY of itself, which the group above may unwrap.
func (p *schemaParser) field(parent position, depth int) (*field, error) {
	e := &p.rest[0]
	p.rest = p.rest[1:]
	f := &field{position: parent}
	f.Name = strings.ToValidUTF8(strings.Clone(e.Name), "\uFFFD")
	switch e.RepetitionType.V {
	case spec.Optional:
		f.defined++
	case spec.Repeated:
		f.position = parent.element()
	}
	if e.NumChildren.V > 0 {
		parts, err := p.children(e, f.position, depth+1)
		if err != nil {
			return nil, err
		}
		if len(parts) > 1 || !parts[0].repeated || !f.unwrap(logicalType(e), parts[0].parts.fields[0]) {
			f.nest(types.Row, parts...)
		}
	} else {
		if err := f.describe(e, &p.dialect); err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
		f.leaf, p.leaves = len(p.leaves), append(p.leaves, f)
	}
	if e.RepetitionType.V != spec.Repeated {
		return f, nil
	}
	list := &field{Field: types.Field{Name: f.Name}, position: parent, repeated: true}
	list.nest(types.Array, f)
	return list, nil
}

// unwrap makes a group whose only part is a repeated entry a list or map, if it is annotated as one.
func (f *field) unwrap(annotation spec.LogicalTypeValue, entry *field) bool {
	inner := entry.parts.fields
	isGroup := entry.Type.Kind == types.Row
	switch annotation.(type) {
	case *spec.MapType:
		switch {
		case isGroup && len(inner) == 2:
			f.nest(types.Map, inner...)
		case isGroup && len(inner) == 1:
			f.nest(types.Array, inner[0])
			f.keysOnly = true
		default:
			f.nest(types.Array, entry)
		}
	case *spec.ListType:
		// Older writers leave out the group around the element, or mark one that is the element by its name.
		if isGroup && len(inner) == 1 && !inner[0].repeated && entry.Name != "array" && entry.Name != f.Name+"_tuple" {
			entry = inner[0]
		}
		f.nest(types.Array, entry)
	default:
		return false
	}
	return true
}

func (f *field) nest(kind types.Kind, parts ...*field) {
	f.parts = fieldSet{fields: parts}
	fields := f.parts.declared()
	switch kind {
	case types.Array:
		fields[0].Name = "element"
	case types.Map:
		fields[0].Name, fields[1].Name = "key", "value"
	default:
		f.parts = namedSet(parts)
	}
	f.Type = types.Nested(kind, fields...)
}
