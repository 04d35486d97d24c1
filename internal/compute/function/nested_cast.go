package function

import (
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// maxBatchElements is how many elements a function may make for one batch.
const maxBatchElements = MaxBatchBytes / 8

// canCastNested allows a cast to STRING, and one to a type of the same shape, part by part.
func canCastNested(from, to types.Type) bool {
	if to.Kind == types.String {
		return !to.Padded || to.Precision <= maxPaddedLength
	}
	return from.Kind == to.Kind && slices.EqualFunc(from.Fields(), to.Fields(), func(a, b types.Field) bool { return CanCast(a.Type, b.Type) })
}

// nestedCast casts each child of a nested vector. Under TRY_CAST, a part that fails makes its whole value NULL.
type nestedCast struct {
	call    *Call
	kernels []Kernel
	// parts holds the rows of each child that some value holds, so that no other can fail.
	parts []*vector.Vector
	rows  []int32
	keys  keySorter
}

func nestedCastKernel(c *Call) Kernel {
	from := c.Args[0].Type
	if c.Result.Kind == types.String {
		return textKernel(c, func(dst []byte, r row) ([]byte, error) {
			if dst = appendNestedText(dst, from, r.args[0], r.i, c.Zone); isLimited(c.Result) {
				dst = fit(dst, c.Result)
			}
			return dst, nil
		})
	}
	n := &nestedCast{call: c, parts: vector.NewBatch(types.OfFields(from.Fields())).Cols}
	for i, f := range from.Fields() {
		part := &Call{Name: c.Name, Args: []Arg{{Type: f.Type}}, Result: partType(c.Result, i), Zone: c.Zone}
		n.kernels = append(n.kernels, strictKernel(castKernel(part)))
	}
	return n.cast
}

func (n *nestedCast) cast(out *vector.Vector, args []*vector.Vector) error {
	if err := n.takeParts(out, args[0]); err != nil {
		return err
	}
	for c, child := range out.Children {
		child.Reset(n.parts[c].Len())
		if err := n.kernels[c](child, n.parts[c:c+1]); err != nil {
			return err
		}
	}
	try := n.call.Name == "TRY_CAST"
	for i := range out.Len() {
		switch {
		case out.IsNull(i):
		case try && n.lostPart(out, i):
			out.SetNull(i)
		case !n.mergedKeys(out, i):
		case try:
			out.SetNull(i)
		default:
			return fmt.Errorf("cannot cast a map to %s: two of its keys become equal", out.Type)
		}
	}
	return nil
}

// takeParts fills parts, and points the spans of out into them.
func (n *nestedCast) takeParts(out, in *vector.Vector) error {
	if in.Type.Kind == types.Row {
		for c, part := range n.parts {
			gatherField(part, in, c)
		}
		return nil
	}
	n.rows = n.rows[:0]
	for i := range out.Spans {
		first, end := in.Elements(i)
		if len(n.rows)+end-first > maxBatchElements {
			return errBatchTooLong
		}
		out.Spans[i] = vector.Span{Off: uint32(len(n.rows)), Len: uint32(end - first)}
		for at := first; at < end; at++ {
			n.rows = append(n.rows, int32(at))
		}
	}
	for c, part := range n.parts {
		part.Gather(in.Children[c], n.rows)
	}
	return nil
}

func (n *nestedCast) lostPart(out *vector.Vector, i int) bool {
	first, end := i, i+1
	if out.Type.Kind != types.Row {
		first, end = out.Elements(i)
	}
	for c, child := range out.Children {
		for at := first; at < end; at++ {
			if child.IsNull(at) && !n.parts[c].IsNull(at) {
				return true
			}
		}
	}
	return false
}

func (n *nestedCast) mergedKeys(out *vector.Vector, i int) bool {
	keys := out.Children[0]
	if out.Type.Kind != types.Map || keys.Type.Kind.IsNested() || KeepsBits(n.parts[0].Type, keys.Type) {
		return false
	}
	first, end := out.Elements(i)
	return len(n.keys.distinct(keys, vector.Count(n.rows[:end-first], first))) < end-first
}

// appendNestedText spells row i as Flink does: [1, NULL], {k=1} or (1, a). It stops early once the text is too long.
func appendNestedText(dst []byte, t types.Type, v *vector.Vector, i int, zone *time.Location) []byte {
	switch {
	case v.IsNull(i):
		return append(dst, "NULL"...)
	case t.Kind == types.Bytes:
		return append(hex.AppendEncode(append(dst, "x'"...), v.Bytes(i)), '\'')
	case !t.Kind.IsNested():
		return appendText(dst, t, v, i, zone)
	}
	brackets, between, first, end := "()", ", ", i, i+1
	if t.Kind != types.Row {
		if first, end = v.Elements(i); t.Kind == types.Map {
			brackets, between = "{}", "="
		} else {
			brackets = "[]"
		}
	}
	dst = append(dst, brackets[0])
	for at := first; at < end && len(dst) <= MaxValueBytes; at++ {
		if at > first {
			dst = append(dst, ", "...)
		}
		for c, child := range v.Children {
			if c > 0 {
				dst = append(dst, between...)
			}
			dst = appendNestedText(dst, partType(t, c), child, at, zone)
		}
	}
	return append(dst, brackets[1])
}
