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
			Params: slices.Repeat([]types.Type{double}, arity), Result: double, State: blobState, Percentile: true,
			New: func() Accumulator { return &percentile{} },
		}
	}
}

// ErrFractionVaries reports a group or frame whose rows ask for different percentiles.
var ErrFractionVaries = errors.New("the fraction of a PERCENTILE must be the same for all rows of a group")

// CheckFraction returns an error unless a percentile has such a fraction.
func CheckFraction(fraction float64) error {
	if fraction >= 0 && fraction <= 1 {
		return nil
	}
	return fmt.Errorf("the fraction of a PERCENTILE is %v, and must be from 0 to 1", fraction)
}

// PercentileRank returns where a percentile lies among count sorted values: part of the way from one, counted from 0, to the next.
func PercentileRank(fraction float64, count int64) (rank int64, part float64) {
	whole, part := math.Modf(fraction * float64(count-1))
	return int64(whole), part
}

// Interpolate returns the value part of the way from one to another.
func Interpolate(below, above, part float64) float64 {
	if part == 0 || above == below {
		return below
	}
	return below*(1-part) + above*part
}

// percentile keeps every value, and as its number the fraction.
type percentile struct {
	holistic
	keys []uint64
}

func (p *percentile) Update(groups []int32, args []*vector.Vector) error {
	values, fraction := memory.Cast[byte](args[0].Floats), 0.5
	for i, g := range groups {
		if len(args) > 1 {
			if args[1].IsNull(i) {
				continue
			}
			fraction = args[1].Floats[i]
			if err := CheckFraction(fraction); err != nil {
				return err
			}
		}
		if p.add(g, values[8*i:8*i+8], fraction); p.of[g].number != fraction {
			return ErrFractionVaries
		}
	}
	return nil
}

func (p *percentile) Merge(groups []int32, states []*vector.Vector) error {
	for i, g := range groups {
		if err := CheckFraction(states[1].Floats[i]); err != nil {
			return err
		}
		if p.add(g, states[0].Bytes(i), states[1].Floats[i]); p.of[g].number != states[1].Floats[i] {
			return ErrFractionVaries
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
		p.keys = slices.Grow(p.keys[:0], len(values))[:len(values)]
		for j, x := range values {
			p.keys[j] = floatKey(x)
		}
		rank, part := PercentileRank(p.of[g].number, int64(len(values)))
		below, above := selectPair(p.keys, int(rank), math.MaxUint64)
		out.Floats[i] = Interpolate(keyFloat(below), keyFloat(above), part)
	}
	return nil
}

func (p *percentile) StreamResult(g int32, size int64, scan Scan, out *vector.Vector) error {
	rank, part := PercentileRank(p.of[g].number, size/8)
	below, above, err := selectPairIn(scan, size/8, rank)
	out.Reset(1)
	out.Floats[0] = Interpolate(keyFloat(below), keyFloat(above), part)
	return err
}
