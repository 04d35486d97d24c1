package aggregate

import (
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// ArrayAgg names the one function that keeps NULLs. Since a row whose first argument is NULL never counts,
// it takes TRUE and then the value.
const ArrayAgg = "ARRAY_AGG"

func init() {
	register(Entry{
		Name: ArrayAgg, Syntax: "ARRAY_AGG(value [ORDER BY ...])",
		Summary: "The values as an array, NULLs included. Their order is arbitrary without ORDER BY.",
		Example: "ARRAY_AGG(x ORDER BY x DESC)", Result: "[7, 2, 2, 1, NULL]",
	}, func(args []types.Type) *Signature {
		if len(args) != 2 || args[0].Kind != types.Boolean {
			return nil
		}
		return &Signature{Result: function.ArrayOf(args[1]), State: blobState, Ordered: true, New: func() Accumulator { return &arrayAgg{} }}
	})
}

// arrayAgg keeps each group's values packed, end to end.
type arrayAgg struct {
	holistic
	packed []byte
}

func (a *arrayAgg) Update(groups []int32, args []*vector.Vector) error {
	for i, g := range groups {
		a.packed = args[1].Pack(a.packed[:0], i)
		a.add(g, a.packed, 0)
	}
	return nil
}

func (a *arrayAgg) Results(groups []int32, out *vector.Vector) error {
	out.Reset(len(groups))
	elements := out.Children[0]
	for i, g := range groups {
		first := elements.Len()
		if err := elements.Unpack(a.of[g].data); err != nil {
			return err
		}
		if out.Spans[i] = (vector.Span{Off: uint32(first), Len: uint32(elements.Len() - first)}); a.of[g].data == nil {
			out.SetNull(i)
		}
	}
	return nil
}

// nestedPick keeps the first or the last nested value of each group, packed.
type nestedPick struct {
	blobs
	last bool
}

func (p *nestedPick) Update(groups []int32, args []*vector.Vector) error {
	for i, g := range groups {
		if old := p.of[g].data; old == nil || p.last {
			p.set(g, args[0].Pack(old[:0], i))
		}
	}
	return nil
}

func (p *nestedPick) Merge(groups []int32, states []*vector.Vector) error {
	for i, g := range groups {
		if old := p.of[g].data; old == nil || p.last {
			p.set(g, append(old[:0], states[0].Bytes(i)...))
		}
	}
	return nil
}

func (p *nestedPick) Results(groups []int32, out *vector.Vector) error {
	out.Reset(0)
	for i, g := range groups {
		if data := p.of[g].data; data == nil {
			out.AppendNull()
		} else if out.Unpack(data) != nil || out.Len() != i+1 {
			return vector.ErrDamaged
		}
	}
	return nil
}
