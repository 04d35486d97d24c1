package aggregate

import (
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

var bigint = types.Of(types.BigInt)

func init() {
	register(Entry{
		Name: "COUNT", Syntax: "COUNT(*) or COUNT(value)", Summary: "The number of rows, or of values that are not NULL.",
		Example: "COUNT(x)", Result: "4",
	}, func(args []types.Type) *Signature {
		if len(args) > 1 {
			return nil
		}
		return &Signature{Result: bigint, State: []types.Type{bigint}, New: func() Accumulator { return &counter{} }}
	})
}

type counter struct{ cells[int64] }

func (c *counter) Update(groups []int32, _ []*vector.Vector) error {
	counts := c.of
	if len(counts) == 1 {
		counts[0] += int64(len(groups))
		return nil
	}
	for _, g := range groups {
		counts[g]++
	}
	return nil
}

func (c *counter) Merge(groups []int32, states []*vector.Vector) error {
	for i, n := range states[0].Ints {
		c.of[groups[i]] += n
	}
	return nil
}

func (c *counter) States(groups []int32, out []*vector.Vector) {
	out[0].Reset(len(groups))
	for i, g := range groups {
		out[0].Ints[i] = c.of[g]
	}
}

func (c *counter) Results(groups []int32, out *vector.Vector) error {
	c.States(groups, []*vector.Vector{out})
	return nil
}
