package json

import (
	"fmt"
	"slices"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// decoder fills one vector, of a column or of a part of a nested column, from text whose syntax has been checked.
// Strings are decoded where they lie, and the vector borrows them, so each value can be decoded only once.
type decoder struct {
	r        *reader
	path     string
	kind     types.Kind
	v        *vector.Vector
	children []*decoder
	// inferred and untyped say of this field what they do in Format, and isKey that it is the key of a MAP.
	inferred, untyped, isKey bool
	// index is for a ROW.
	index *fieldIndex
	// An ARRAY or MAP has used so many of its children's rows, and has paid for so many.
	used, paid int
	keyOrder   []int32
}

func (r *reader) newDecoder(path string, t types.Type, inferred bool) *decoder {
	d := &decoder{r: r, path: path, kind: t.Kind, inferred: inferred, untyped: inferred && slices.Contains(r.untyped, path)}
	if t.Kind == types.Row {
		if d.index = newFieldIndex(t.Fields(), 0); inferred {
			d.index.exact = len(t.Fields())
		}
	}
	for _, f := range t.Fields() {
		step := "[]"
		if t.Kind == types.Row {
			step = "." + f.Name
		}
		d.children = append(d.children, r.newDecoder(path+step, f.Type, inferred))
	}
	if t.Kind == types.Map {
		d.children[0].isKey = true
	}
	return d
}

// begin turns to an empty vector.
func (d *decoder) begin(v *vector.Vector) {
	d.v, d.used = v, 0
	if d.kind.IsText() {
		v.Data = d.r.text
	}
	for i, child := range d.children {
		child.begin(v.Children[i])
	}
}

// resize keeps the spans of rows that are never decoded in bounds.
func (d *decoder) resize(rows int) {
	old := min(d.v.Len(), rows)
	d.v.Resize(rows)
	if len(d.v.Spans) > 0 {
		clear(d.v.Spans[old:])
	}
	if d.kind == types.Row {
		for _, child := range d.children {
			child.resize(rows)
		}
	}
}

// finish drops the spare rows beneath arrays and maps.
func (d *decoder) finish() {
	for _, child := range d.children {
		if d.kind != types.Row {
			child.resize(d.used)
		}
		child.finish()
	}
}

// rowBytes is the most that a row takes, without its elements.
func (d *decoder) rowBytes() (bytes int64) {
	switch d.kind {
	case types.Row:
		for _, child := range d.children {
			bytes += child.rowBytes()
		}
		return bytes
	case types.Decimal:
		return 16
	default:
		return 8
	}
}

// addElement returns a new row of the children. The job pays for them, since "{}" can stand for a wide ROW.
func (d *decoder) addElement(at int) (int, error) {
	if d.used == d.children[0].v.Len() {
		rows := max(2*d.used, 64)
		for _, child := range d.children {
			due := int64(max(rows-d.paid, 0)) * child.rowBytes()
			if err := d.r.buffers.Charge(due); err != nil {
				return 0, d.errorAt(at, err)
			}
			d.r.charged += due
			child.resize(rows)
		}
		d.paid = max(d.paid, rows)
	}
	d.used++
	return d.used - 1, nil
}

func (d *decoder) setNull(row int) {
	d.v.SetNull(row)
	if d.kind == types.Row {
		for _, child := range d.children {
			child.setNull(row)
		}
	}
}

func (d *decoder) errorAt(at int, err error) error {
	return fmt.Errorf("%s, column %q: %w", d.r.place(at), d.path, err)
}

// reject fails because of a value, or makes it NULL if errors are ignored.
func (d *decoder) reject(row, at int, err error) error {
	if !d.r.ignoreErrors {
		return d.errorAt(at, err)
	}
	d.setNull(row)
	return nil
}

// field decodes the value at a place that a fieldIndex found.
func (d *decoder) field(row, place int) (err error) {
	switch {
	case place > 0:
		_, err = d.value(row, place)
	case place < 0:
		err = d.reject(row, -place, errRepeated)
	default:
		d.setNull(row)
	}
	return err
}

// value decodes the value at a position into a row, and returns its end.
func (d *decoder) value(row, at int) (int, error) {
	switch c := d.r.padded[at]; {
	case c == 'n':
		d.setNull(row)
		return at + len("null"), nil
	case c == '"':
		return d.quoted(row, at)
	case c == '[' && d.kind == types.Array:
		return d.array(row, at)
	case c == '{' && d.kind == types.Map:
		return d.entries(row, at)
	case c == '{' && d.kind == types.Row:
		return d.object(row, at)
	default:
		return d.bare(row, at)
	}
}

func (d *decoder) array(row, at int) (int, error) {
	b, first := d.r.padded, d.used
	at, more := enter(b, at)
	for more {
		element, err := d.addElement(at)
		if err != nil {
			return 0, err
		}
		if at, err = d.children[0].value(element, at); err != nil {
			return 0, err
		}
		at, more = advance(b, at, ']')
	}
	d.v.Spans[row] = span(first, d.used-first)
	return at, nil
}

func (d *decoder) object(row, at int) (int, error) {
	r := d.r
	end := d.index.scan(&r.scanner, at)
	if !r.ignoreErrors {
		if key, err := d.index.checkKeys(r.padded, r.inferred); err != nil {
			return 0, d.errorAt(key, err)
		}
	}
	for f, place := range d.index.places {
		if place == 0 && r.failOnMissing {
			return 0, d.children[f].errorAt(at, errMissing)
		}
		if err := d.children[f].field(row, int(place)); err != nil {
			return 0, err
		}
	}
	return end, nil
}

func (d *decoder) entries(row, start int) (int, error) {
	b, first := d.r.padded, d.used
	at, more := enter(b, start)
	for more {
		entry, err := d.addElement(at)
		if err != nil {
			return 0, err
		}
		if at, err = d.children[0].key(entry, at); err != nil {
			return 0, err
		}
		if at, err = d.children[1].value(entry, skipColon(b, at)); err != nil {
			return 0, err
		}
		at, more = advance(b, at, '}')
	}
	d.v.Spans[row] = span(first, d.used-first)
	keys := d.children[0].v
	for entry := first; entry < d.used; entry++ {
		if keys.IsNull(entry) { // an ignored error, but no key may be NULL
			d.setNull(row)
			return at, nil
		}
	}
	if entry := d.repeatedKey(first); entry >= 0 {
		return at, d.reject(row, start, fmt.Errorf("key %.100s: %w", lexical.Format(keys.Value(entry), keys.Type), errRepeated))
	}
	return at, nil
}

// key decodes a MAP's key. One that is not text is a value's JSON text inside a string.
func (d *decoder) key(row, at int) (int, error) {
	if !d.kind.IsNested() {
		return d.quoted(row, at)
	}
	b := d.r.padded
	end := skipString(b, at)
	inner, err := appendUnescaped(b[at+1:at+1], b[at+1:end-1])
	if err != nil {
		return end, d.reject(row, at, err)
	}
	innerEnd := at + 1 + len(inner)
	if b[innerEnd] = 0; b[at+1] == 'n' || d.r.value(at+1, 1) != innerEnd {
		return end, d.mismatch(row, at, inner, true)
	}
	_, err = d.value(row, at+1)
	return end, err
}

// repeatedKey returns an entry, from first on, whose key another has too, or -1.
func (d *decoder) repeatedKey(first int) int {
	keys := d.children[0].v
	if keys.Type.Kind.IsNested() {
		return -1
	}
	d.keyOrder = d.keyOrder[:0]
	for entry := first; entry < d.used; entry++ {
		d.keyOrder = append(d.keyOrder, int32(entry))
	}
	compare := func(i, j int32) int { return vector.Compare(keys, int(i), keys, int(j)) }
	slices.SortFunc(d.keyOrder, compare)
	for i := 1; i < len(d.keyOrder); i++ {
		if compare(d.keyOrder[i-1], d.keyOrder[i]) == 0 {
			return int(d.keyOrder[i])
		}
	}
	return -1
}

func span(offset, length int) vector.Span {
	return vector.Span{Off: uint32(offset), Len: uint32(length)}
}
