package aggregate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func init() {
	register(Entry{
		Name: "PERCENTILE", Syntax: "PERCENTILE(number, fraction)", Example: "PERCENTILE(x, 0.75)", Result: "3.25",
		Summary: "The exact value at a fraction, from 0 to 1, of the sorted numbers, interpolated between neighbours.",
	}, resolvePercentile(2))
	register(Entry{
		Name: "PERCENTILE_CONT", Syntax: "PERCENTILE_CONT(fraction) WITHIN GROUP (ORDER BY number)", Summary: "The same as PERCENTILE.",
		Example: "PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY x)", Result: "3.25",
	}, resolvePercentile(2))
	register(Entry{
		Name: "MEDIAN", Syntax: "MEDIAN(number)", Summary: "PERCENTILE(number, 0.5).", Example: "MEDIAN(x)", Result: "2.0",
	}, resolvePercentile(1))
}

func resolvePercentile(arity int) func([]types.Type) *Signature {
	return func(args []types.Type) *Signature {
		if len(args) != arity || !allNumbers(args) {
			return nil
		}
		return &Signature{
			Params: slices.Repeat([]types.Type{double}, arity), Result: double, State: blobState,
			New: func() Accumulator { return &percentile{} },
		}
	}
}

var errFractionVaries = errors.New("the fraction of a PERCENTILE must be the same for all rows of a group")

// percentile keeps every value, and as its number the fraction.
type percentile struct{ blobs }

func (p *percentile) Update(groups []int32, args []*vector.Vector) error {
	values, fraction := memory.Cast[byte](args[0].Floats), 0.5
	for i, g := range groups {
		if len(args) > 1 {
			if args[1].IsNull(i) {
				continue
			}
			if fraction = args[1].Floats[i]; !(fraction >= 0 && fraction <= 1) {
				return fmt.Errorf("the fraction of a PERCENTILE is %v, and must be from 0 to 1", fraction)
			}
		}
		if p.add(g, values[8*i:8*i+8], fraction); p.of[g].number != fraction {
			return errFractionVaries
		}
	}
	return nil
}

func (p *percentile) Merge(groups []int32, states []*vector.Vector) error {
	for i, g := range groups {
		if p.add(g, states[0].Bytes(i), states[1].Floats[i]); p.of[g].number != states[1].Floats[i] {
			return errFractionVaries
		}
	}
	return nil
}

func (p *percentile) Results(groups []int32, out *vector.Vector) error {
	out.Reset(len(groups))
	for i, g := range groups {
		values := memory.Cast[float64](p.of[g].data)
		if len(values) == 0 {
			out.SetNull(i)
			continue
		}
		slices.SortFunc(values, types.CompareFloats)
		whole, part := math.Modf(p.of[g].number * float64(len(values)-1))
		below := values[int(whole)]
		if out.Floats[i] = below; part > 0 && values[int(whole)+1] != below {
			out.Floats[i] = below*(1-part) + values[int(whole)+1]*part
		}
	}
	return nil
}
