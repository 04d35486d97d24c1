package expr

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// shortList is the length up to which comparing with every candidate beats hashing.
const shortList = 8

// valueSet is the literal candidates of an IN.
type valueSet struct {
	hasNull bool
	// ints holds what fits an int64, and the floatKey of floats.
	ints  []int64
	wides map[decimal.Int128]bool
	texts []string
}

// newValueSet gathers the literals among the candidates for an operand of type t, and returns the other candidates.
func newValueSet(t types.Type, candidates []*term) (set *valueSet, others []*term) {
	set = &valueSet{}
	for _, candidate := range candidates {
		switch value := candidate.literal; {
		case value == nil:
			others = append(others, candidate)
		case value.Null:
			set.hasNull = true
		case t.Kind.IsText():
			set.texts = append(set.texts, value.Text)
		case t.Kind.IsFloat():
			set.ints = append(set.ints, floatKey(value.Float))
		default:
			set.addExact(value.Decimal.Add(decimal.From64(value.Int)), int(candidate.typ.Scale), int(t.Scale))
		}
	}
	return set, others
}

// addExact adds a number at the operand's scale, unless it cannot be written at that scale and so equals no operand.
func (s *valueSet) addExact(x decimal.Int128, from, to int) {
	scaled, ok := decimal.Rescale(x, from, to)
	switch {
	case !ok || decimal.Compare(x, from, scaled, to) != 0:
	case scaled.Fits64():
		s.ints = append(s.ints, scaled.Int64())
	case s.wides == nil:
		s.wides = map[decimal.Int128]bool{scaled: true}
	default:
		s.wides[scaled] = true
	}
}

// floatKey is the same for floats that are equal.
func floatKey(x float64) int64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return -1
	}
	return int64(math.Float64bits(x))
}

// membership returns a test for being among the values.
func membership[T comparable](values []T) (contains func(T) bool) {
	if len(values) <= shortList {
		return func(x T) bool { return slices.Contains(values, x) }
	}
	set := make(map[T]bool, len(values))
	for _, x := range values {
		set[x] = true
	}
	return func(x T) bool { return set[x] }
}

// selector finds the rows for which the IN is TRUE, or those for which it is FALSE.
func (s *valueSet) selector(want bool) selector {
	if !want && s.hasNull {
		return func([]int32, []int32, []*vector.Vector) int { return 0 }
	}
	hasInt, hasText := membership(s.ints), membership(s.texts)
	return func(out, rows []int32, operands []*vector.Vector) (n int) {
		v := operands[0]
		layout := v.Layout()
		if layout == vector.LayoutInts && len(s.ints) <= shortList {
			return selectAmong(out, rows, v.Ints, s.ints, bit(!want))
		}
		for _, row := range rows {
			var found bool
			switch layout {
			case vector.LayoutInts:
				found = hasInt(v.Ints[row])
			case vector.LayoutFloats:
				found = hasInt(floatKey(v.Floats[row]))
			case vector.LayoutWides:
				x := v.Wides[row]
				found = x.Fits64() && hasInt(x.Int64()) || s.wides[x]
			default:
				text := v.Bytes(int(row))
				found = hasText(unsafe.String(unsafe.SliceData(text), len(text)))
			}
			out[n] = row
			n += bit(found == want)
		}
		return n
	}
}

func selectAmong(out, rows []int32, values, candidates []int64, flip int) (n int) {
	for _, row := range rows {
		x, found := values[row], 0
		for _, candidate := range candidates {
			found |= bit(x == candidate)
		}
		out[n] = row
		n += found ^ flip
	}
	return n
}

// inNode is the value of an IN. It looks the operand up among the literals, and compares it with each other candidate.
type inNode struct {
	// args is the operand, and then the candidates that are not literals.
	args       []node
	values     []*vector.Vector
	literals   selector
	hasNull    bool
	equals     function.Kernel
	found      vector.Scratch[int32]
	equal, out *vector.Vector
}

func (c *compiler) inNode(t *term, s *scope) node {
	operand := t.args[0]
	set, others := newValueSet(operand.typ, t.args[1:])
	return &inNode{
		args: c.nodes(append([]*term{operand}, others...), s), values: make([]*vector.Vector, 1+len(others)),
		literals: set.selector(true), hasNull: set.hasNull,
		equals: c.equalsKernel(operand.typ, operand.typ),
		found:  c.rowBuffer(), equal: c.arena.New(t.typ), out: c.arena.New(t.typ),
	}
}

func (n *inNode) eval(s *scope) (*vector.Vector, error) {
	if err := evalAll(n.args, s, n.values); err != nil {
		return nil, err
	}
	count, operand, out := len(s.rows), n.values[0], n.out
	// Until the end, out's NULLs mark the rows that met a NULL candidate.
	if n.hasNull {
		out.ResetNull(count)
		out.Const = false
	} else {
		out.Reset(count)
		clear(out.Ints)
	}
	found := n.found.Take(count)
	for _, row := range found[:n.literals(found, vector.Sequence(count), n.values)] {
		out.Ints[row] = 1
	}
	for _, candidate := range n.values[1:] {
		n.equal.Reset(count)
		if err := n.equals(n.equal, []*vector.Vector{operand, candidate}); err != nil {
			return nil, err
		}
		out.AddNulls(candidate)
		for i, x := range n.equal.Ints {
			out.Ints[i] |= x & int64(bit(!candidate.IsNull(i)))
		}
	}
	if len(out.Nulls) > 0 {
		for i, x := range out.Ints {
			out.Nulls[i>>6] &^= uint64(x) << (uint(i) & 63)
		}
	}
	out.AddNulls(operand)
	return out, cmp.Or(s.arena.Charge(n.equal), s.arena.Charge(out))
}
