package parquet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// node joins a nested column, or a part of one, to a file's field.
//
// Every leaf's entries spell out the NULLs and list lengths of all the fields above it. For an ARRAY<INT>:
//
//	value       [7, NULL]   []   NULL
//	repetition   0  1       0    0
//	definition   3  2       1    0
//
// So a node reads its parts first, takes its own shape from one leaf below it, and sees that the others agree.
type node struct {
	// field is nil where the file lacks the part.
	field *field
	parts []node
	// shred is set for a leaf, and for a field of which only the shape is wanted.
	shred *shred
	// conversion is nil where the values need none.
	conversion *conversion
}

// nestedColumn reads a column of a nested type.
type nestedColumn struct {
	root   node
	shreds []*shred
	zone   *time.Location
}

// bind makes the node for a field within lists whose elements start at some definition levels.
func (c *nestedColumn) bind(blank *column, f *field, declared types.Type, floors []uint8) (n node, err error) {
	if n.field = f; f == nil {
		return n, nil
	}
	if f.isNullAs(declared) {
		n.shred = c.addShred(blank, f, types.Type{}, floors)
		return n, nil
	}
	// A map without values is an ARRAY of its keys, unless declared otherwise.
	keysOnly := declared.Kind == types.Map && f.keysOnly
	if !f.Type.Kind.IsNested() || declared.Kind != f.Type.Kind && !keysOnly {
		var valueType types.Type
		f = f.viewAs(declared.Kind)
		if valueType, n.conversion, err = bindLeaf(f, declared, c.zone); err == nil {
			n.shred = c.addShred(blank, f, valueType, floors)
		}
		return n, err
	}
	floors = f.floorsWithin(floors)
	shreds := len(c.shreds)
	n.parts = make([]node, len(declared.Fields()))
	for i, part := range declared.Fields() {
		var stored *field
		if declared.Kind == types.Row {
			stored, err = f.parts.find(part.Name, declared.Fields())
		} else if i < len(f.parts.fields) {
			stored = f.parts.fields[i]
		}
		if err == nil {
			n.parts[i], err = c.bind(blank, stored, part.Type, floors)
		}
		if err != nil {
			return n, fmt.Errorf("field %q: %w", part.Name, err)
		}
	}
	if len(c.shreds) == shreds {
		// The file has none of the declared fields, but any leaf tells which rows are NULL.
		for f = f.parts.fields[0]; f.Type.Kind.IsNested(); f = f.parts.fields[0] {
			floors = f.floorsWithin(floors)
		}
		n.shred = c.addShred(blank, f, types.Type{}, floors)
	}
	return n, nil
}

// floorsWithin returns the floors of a nested field's parts.
func (f *field) floorsWithin(floors []uint8) []uint8 {
	if f.Type.Kind == types.Row {
		return floors
	}
	return append(slices.Clip(floors), f.element().exists)
}

func (c *nestedColumn) addShred(blank *column, leaf *field, valueType types.Type, floors []uint8) *shred {
	// An entry can add a value of 16 bytes, and a span to each list.
	s := &shred{column: *blank, floors: floors, entryBytes: 18 + 8*int64(leaf.repetition)}
	s.field, s.valueType = leaf, valueType
	c.shreds = append(c.shreds, s)
	return s
}

func (c *nestedColumn) free() {
	for _, s := range c.shreds {
		s.free()
	}
	c.root.release()
}

func (n *node) release() {
	n.conversion.release()
	for i := range n.parts {
		n.parts[i].release()
	}
}

// read makes v the field's values in some records, and returns a shred that has their entries.
func (n *node) read(v *vector.Vector, first int64, records int) (*shred, error) {
	if n.parts == nil {
		return n.shred, n.readLeaf(v, first, records)
	}
	v.Reset(0)
	inner := n.field.position
	if v.Type.Kind != types.Row {
		inner = inner.element()
	}
	reference := n.shred
	if reference != nil {
		if err := reference.read(nil, first, records); err != nil {
			return nil, err
		}
	}
	for i := range n.parts {
		if n.parts[i].field == nil {
			continue
		}
		s, err := n.parts[i].read(v.Children[i], first, records)
		switch {
		case err != nil:
			return nil, err
		case reference == nil:
			reference = s
		case !sameShape(reference.entries, s.entries, inner):
			return nil, errors.New("the column is damaged: its fields disagree about its NULLs or the lengths of its lists")
		}
	}
	if v.Type.Kind == types.Map && v.Children[0].Nulls.Any() {
		return nil, errors.New("a MAP has a NULL key")
	}
	if len(reference.entries) > math.MaxInt32 {
		return nil, errors.New("a batch has more than 2147483647 elements; lower execution.batch-size")
	}
	rows := shape(v, reference.entries, n.field.position)
	for i := range n.parts {
		if n.parts[i].field == nil {
			if err := reference.fillNulls(v.Children[i], rows); err != nil {
				return nil, err
			}
		}
	}
	return reference, nil
}

func (n *node) readLeaf(v *vector.Vector, first int64, records int) error {
	switch {
	case n.shred.valueType.Kind == types.Null:
		if err := n.shred.read(nil, first, records); err != nil {
			return err
		}
		return n.shred.fillNulls(v, countValues(n.shred.entries, n.field.position))
	case n.conversion == nil:
		return n.shred.read(v, first, records)
	default:
		if err := n.shred.read(n.conversion.stored, first, records); err != nil {
			return err
		}
		return n.conversion.apply(v, nil)
	}
}

// fillNulls makes v so many NULLs, at the shred's charge.
func (s *shred) fillNulls(v *vector.Vector, rows int) error {
	err := s.charge(int64(rows) * nullBytes(v.Type))
	if err == nil {
		v.ResetNull(rows)
	}
	return err
}

func nullBytes(t types.Type) (bytes int64) {
	if t.Kind != types.Row {
		return 8
	}
	for _, f := range t.Fields() {
		bytes += nullBytes(f.Type)
	}
	return bytes
}

func countValues(entries []entry, at position) (count int) {
	for _, e := range entries {
		if at.starts(e.repetition, e.definition) {
			count++
		}
	}
	return count
}

// shape gives a nested vector its rows, NULLs and spans, and returns the number of rows that its children must have.
func shape(v *vector.Vector, entries []entry, at position) int {
	v.Resize(countValues(entries, at))
	isList, element := v.Type.Kind != types.Row, at.element()
	row, elements := -1, uint32(0)
	for _, e := range entries {
		if at.starts(e.repetition, e.definition) {
			if row++; isList {
				v.Spans[row] = vector.Span{Off: elements}
			}
			if e.definition < at.defined {
				v.SetNull(row)
			}
		}
		if isList && element.starts(e.repetition, e.definition) {
			v.Spans[row].Len++
			elements++
		}
	}
	if isList {
		return int(elements)
	}
	return v.Len()
}

// sameShape reports whether two leaves' entries say the same of everything down to a position above both.
func sameShape(a, b []entry, at position) bool {
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		for i < len(a) && a[i].repetition > at.repetition {
			i++
		}
		for j < len(b) && b[j].repetition > at.repetition {
			j++
		}
		if i == len(a) || j == len(b) {
			return i == len(a) && j == len(b)
		}
		if a[i].repetition != b[j].repetition || min(a[i].definition, at.defined) != min(b[j].definition, at.defined) {
			return false
		}
	}
}
