package function

import (
	"bytes"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// CanAssign reports whether values of one type may be stored in a column of another.
func CanAssign(from, to types.Type) bool {
	switch f, t := from.Kind, to.Kind; {
	case f == types.Null:
		return true
	case f.IsNested() || t.IsNested():
		if f != t || len(from.Fields()) != len(to.Fields()) {
			return false
		}
		for i, field := range from.Fields() {
			if !CanAssign(field.Type, to.Fields()[i].Type) {
				return false
			}
		}
		return true
	default:
		related := f == t || f == types.String || t == types.String && f != types.Bytes || f.IsNumeric() && t.IsNumeric() || isDated(f) && isDated(t)
		return related && CanCast(from, to)
	}
}

// Assigner converts values to the type of the column that stores them. Where CAST would round, cut or drop part
// of a value, it fails.
type Assigner struct {
	from, to types.Type
	// convert is nil if the values stay as they are held.
	convert  conversion
	children []*Assigner
	// out and back have storage of their own, and view only borrows.
	out, back *vector.Vector
	view      vector.Vector
	live      []int32
}

// NewAssigner takes types that CanAssign accepts. The Assigner must be released.
func NewAssigner(from, to types.Type, zone *time.Location) *Assigner {
	a := &Assigner{from: from, to: to, out: vector.New(to)}
	switch {
	case from.Kind == types.Null:
	case from.Kind.IsNested():
		for i, field := range from.Fields() {
			a.children = append(a.children, NewAssigner(field.Type, to.Fields()[i].Type, zone))
		}
	case !KeepsBits(from, to):
		a.convert = a.lossless(zone)
	}
	return a
}

// Assign converts the given rows of in; the others may hold anything. The result may borrow from in,
// and is valid until the next call.
func (a *Assigner) Assign(in *vector.Vector, rows []int32) (*vector.Vector, error) {
	if a.from.Kind == types.Null {
		a.out.ResetNull(in.Len())
		return a.out, nil
	}
	if len(in.Nulls) > 0 {
		a.live = a.live[:0]
		for _, row := range rows {
			if !in.IsNull(int(row)) {
				a.live = append(a.live, row)
			}
		}
		rows = a.live
	}
	if a.from.Kind == types.String {
		for _, row := range rows {
			if !utf8.Valid(in.Bytes(int(row))) {
				return nil, fmt.Errorf("the text %.60q is not valid UTF-8", in.Bytes(int(row)))
			}
		}
	}
	if a.convert == nil {
		a.view = *in
		a.view.Type, a.view.Dict, a.view.Codes = a.to, nil, nil
		return &a.view, a.assignChildren(in, rows)
	}
	a.out.Reset(in.Len())
	clear(a.out.Spans)
	a.out.AddNulls(in)
	if a.back != nil {
		a.back.Reset(in.Len())
	}
	for _, row := range rows {
		if !a.convert(a.out, in, int(row)) {
			return nil, fmt.Errorf("%s cannot hold %s as it is", a.to, show(in, int(row)))
		}
	}
	return a.out, nil
}

func (a *Assigner) assignChildren(in *vector.Vector, rows []int32) (err error) {
	if len(a.children) == 0 {
		return nil
	}
	if a.from.Kind != types.Row {
		var elements []int32
		for _, row := range rows {
			for e := range in.Spans[row].Len {
				elements = append(elements, int32(in.Spans[row].Off+e))
			}
		}
		rows = elements
	}
	a.view.Children = make([]*vector.Vector, len(a.children))
	for i, child := range a.children {
		if a.view.Children[i], err = child.Assign(in.Children[i], rows); err != nil {
			return err
		}
	}
	return nil
}

// Footprint returns the bytes of storage that the Assigner holds.
func (a *Assigner) Footprint() int64 {
	size := a.out.Footprint()
	if a.back != nil {
		size += a.back.Footprint()
	}
	for _, child := range a.children {
		size += child.Footprint()
	}
	return size
}

// Release frees that storage.
func (a *Assigner) Release() {
	a.out.Release()
	if a.back != nil {
		a.back.Release()
	}
	for _, child := range a.children {
		child.Release()
	}
}

// lossless returns the cast, followed by a proof that it lost nothing.
func (a *Assigner) lossless(zone *time.Location) conversion {
	from, to := a.from, a.to
	forth := converter(from, to, zone)
	switch {
	case to.Kind.IsText() && !isLimited(to), to.Kind == types.Double && from.Kind == types.Decimal && from.Scale > 0:
		// A decimal fraction seldom has an exact binary form, and a DOUBLE is the nearest that there is.
		return forth
	case to.Kind.IsText():
		a.back = vector.New(types.Of(to.Kind))
		whole := converter(from, a.back.Type, zone)
		return func(out, in *vector.Vector, i int) bool {
			return forth(out, in, i) && whole(a.back, in, i) && bytes.HasPrefix(out.Bytes(i), a.back.Bytes(i))
		}
	case from.Kind == types.String:
		return func(out, in *vector.Vector, i int) bool { return forth(out, in, i) && keepsText(in.Bytes(i), out, i) }
	case from.Kind == types.Double && to.Kind == types.Float:
		return func(out, in *vector.Vector, i int) bool {
			return forth(out, in, i) && keepsDouble(in.Floats[i], out.Floats[i])
		}
	}
	a.back = vector.New(from)
	back := converter(to, from, zone)
	return func(out, in *vector.Vector, i int) bool {
		return forth(out, in, i) && back(a.back, out, i) && vector.Compare(a.back, i, in, i) == 0
	}
}

// keepsDouble reports whether a FLOAT equals a DOUBLE, or is spelled like it.
func keepsDouble(double, float float64) bool {
	var text [32]byte
	spelled, _ := lexical.ParseFloat(lexical.AppendFloat(text[:0], float, 32), 64)
	return types.CompareFloats(double, float) == 0 || double == spelled
}

// keepsText reports whether row i of out, which was read from text, has all that the text says.
func keepsText(text []byte, out *vector.Vector, i int) bool {
	_, fraction, _ := bytes.Cut(text, []byte("."))
	fraction = fraction[:len(fraction)-len(bytes.TrimLeft(fraction, "0123456789"))]
	digits := len(bytes.TrimRight(fraction, "0"))
	switch t := out.Type; {
	case t.Kind == types.Float:
		double, _ := lexical.ParseFloat(text, 64)
		return keepsDouble(double, out.Floats[i])
	case isExact(t.Kind) && bytes.ContainsAny(text, "eE"):
		written, _ := lexical.ParseFloat(text, 64)
		stored, _ := lexical.ParseFloat(lexical.Append(nil, out, i), 64)
		return written == stored
	case isExact(t.Kind):
		return digits <= int(t.Scale)
	case t.Kind == types.Date, t.Kind == types.Timestamp:
		w, _ := lexical.ParseWritten(text)
		return digits <= int(t.Precision) && w.Offset == 0 && (t.Kind == types.Timestamp || w.Local.Micros%lexical.MicrosPerDay == 0)
	case t.Kind == types.Time:
		_, isTime := lexical.ParseTime(text)
		return isTime && digits <= int(t.Precision)
	case t.Kind == types.TimestampLTZ:
		return digits <= int(t.Precision)
	default:
		return true
	}
}
