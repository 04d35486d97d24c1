package aggregate

import (
	"fmt"
	"math/big"
	"math/bits"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

type exactCell struct{ low, count int64 }

// exactSum is SUM and AVG of integers and decimals. A group's total is high·2⁶⁴ + low, both signed. That is wide enough
// for any number of rows, so only the final result can overflow, and the order of the rows never decides whether it does.
// Most sums never leave low, and then high takes no memory. The state is low, high and the count.
type exactSum struct {
	cells[exactCell]
	high    cells[decimal.Int128]
	average bool
	scale   int
}

func (s *exactSum) Resize(n int) {
	s.cells.Resize(n)
	if s.high.of != nil {
		s.high.Resize(n)
	}
}

func (s *exactSum) Footprint() int64 { return s.cells.Footprint() + s.high.Footprint() }

func (s *exactSum) addHigh(g int32, x decimal.Int128) {
	if x != (decimal.Int128{}) {
		s.high.Resize(len(s.of))
		s.high.of[g] = s.high.of[g].Add(x)
	}
}

func (s *exactSum) highOf(g int32) decimal.Int128 {
	if s.high.of == nil {
		return decimal.Int128{}
	}
	return s.high.of[g]
}

func (s *exactSum) add(g int32, x, count int64) {
	cell := &s.of[g]
	sum := cell.low + x
	if (cell.low^sum)&(x^sum) < 0 {
		s.addHigh(g, decimal.From64(x>>63|1))
	}
	cell.low, cell.count = sum, cell.count+count
}

func (s *exactSum) addWide(g int32, x decimal.Int128, count int64) {
	s.add(g, int64(x.Lo), count)
	s.addHigh(g, decimal.From64(x.Hi).Add(decimal.From64(int64(x.Lo>>63))))
}

func (s *exactSum) Update(groups []int32, args []*vector.Vector) error {
	arg, cells := args[0], s.of
	switch {
	case arg.Wide:
		for i, g := range groups {
			s.addWide(g, arg.Wides[i], 1)
		}
	case len(cells) == 1:
		var total decimal.Int128
		for _, x := range arg.Ints {
			total = total.Add(decimal.From64(x))
		}
		s.addWide(0, total, int64(len(groups)))
	default:
		for i, x := range arg.Ints[:len(groups)] {
			cell := &cells[groups[i]]
			if sum := cell.low + x; (cell.low^sum)&(x^sum) >= 0 {
				cell.low = sum
				cell.count++
			} else {
				s.add(groups[i], x, 1)
			}
		}
	}
	return nil
}

func (s *exactSum) Merge(groups []int32, states []*vector.Vector) error {
	for i, g := range groups {
		s.add(g, states[0].Ints[i], states[2].Ints[i])
		if states[1].Wide || states[1].Ints[i] != 0 {
			s.addHigh(g, states[1].Decimal(i))
		}
	}
	return nil
}

func (s *exactSum) States(groups []int32, out []*vector.Vector) {
	for _, v := range out {
		v.Reset(len(groups))
	}
	clear(out[1].Ints)
	for i, g := range groups {
		out[0].Ints[i], out[2].Ints[i] = s.of[g].low, s.of[g].count
		if s.high.of != nil {
			out[1].SetDecimal(i, s.high.of[g])
		}
	}
}

func (s *exactSum) Results(groups []int32, out *vector.Vector) error {
	out.Reset(len(groups))
	for i, g := range groups {
		cell := s.of[g]
		if cell.count <= 0 {
			out.SetNull(i)
		} else if s.highOf(g) != (decimal.Int128{}) || !s.smallResult(cell, out, i) {
			if err := s.largeResult(g, out, i); err != nil {
				return err
			}
		}
	}
	return nil
}

// smallResult writes the result of a total that is all in low, unless that needs more than 64 bits.
func (s *exactSum) smallResult(cell exactCell, out *vector.Vector, i int) bool {
	switch {
	case !s.average:
		out.SetDecimal(i, decimal.From64(cell.low))
	case out.Type.Kind == types.Double:
		out.Floats[i] = float64(cell.low) / float64(cell.count)
	default:
		count := uint64(cell.count)
		hi, lo := bits.Mul64(decimal.From64(cell.low).Abs().Lo, decimal.Pow10(int(out.Type.Scale)-s.scale).Lo)
		if hi >= count {
			return false
		}
		quotient, remainder := bits.Div64(hi, lo, count)
		mean := decimal.Int128{Lo: quotient}
		if remainder >= count-remainder {
			mean = mean.Add(decimal.From64(1))
		}
		if cell.low < 0 {
			mean = mean.Neg()
		}
		out.SetDecimal(i, mean)
	}
	return true
}

func (s *exactSum) largeResult(g int32, out *vector.Vector, i int) error {
	total, count := s.highOf(g).Big(), big.NewInt(s.of[g].count)
	total.Lsh(total, 64).Add(total, big.NewInt(s.of[g].low))
	name := "SUM"
	if s.average {
		if out.Type.Kind == types.Double {
			out.Floats[i], _ = new(big.Rat).SetFrac(total, count).Float64()
			return nil
		}
		name = "AVG"
		// Adding half the divisor away from zero makes the truncating division round half up.
		total.Mul(total, decimal.Pow10(int(out.Type.Scale)-s.scale).Big()).Lsh(total, 1)
		total.Add(total, big.NewInt(int64(total.Sign())*s.of[g].count)).Quo(total, count.Lsh(count, 1))
	}
	result, ok := decimal.FromBig(total)
	if !ok || !result.FitsPrecision(decimal.MaxPrecision) || out.Type.Kind == types.BigInt && !result.Fits64() {
		return fmt.Errorf("overflow: the %s does not fit in %s; cast its argument to a wider type, such as DOUBLE", name, out.Type)
	}
	out.SetDecimal(i, result)
	return nil
}
