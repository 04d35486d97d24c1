package aggregate

import (
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	// minAverageScale is the least scale of an average of decimals.
	minAverageScale = 6
	// averageDigits is how many more digits after the point the average has than the values, where there is room.
	// An average of up to a few million at scale 2 then still fits in an int64.
	averageDigits = 10
	// fineAverage stands for SQL's AVG of decimals in a job graph, which states no type for an aggregate.
	// AVG there has the values' own scale, or minAverageScale.
	fineAverage = "DECIMAL AVG"
)

var double = types.Of(types.Double)

func init() {
	register(Entry{
		Name: "SUM", Syntax: "SUM(number)", Summary: "The total: BIGINT for integers, DOUBLE for floats, DECIMAL(38,s) for decimals. Overflow is an error.",
		Example: "SUM(x)", Result: "12",
	}, func(args []types.Type) *Signature { return resolveSum(args, false) })
	register(Entry{
		Name: "AVG", Syntax: "AVG(number)", Summary: "The mean: DOUBLE for integers, and for decimals a DECIMAL with up to 10 more digits after the point.",
		Example: "AVG(x)", Result: "3.0",
	}, func(args []types.Type) *Signature { return resolveSum(args, true) })
}

func resolveSum(args []types.Type, average bool) *Signature {
	if len(args) != 1 || !args[0].Kind.IsNumeric() && args[0].Kind != types.Null {
		return nil
	}
	arg := args[0]
	if arg.Kind.IsFloat() {
		return &Signature{Result: arg, State: []types.Type{double, bigint}, New: func() Accumulator { return &floatSum{average: average} }}
	}
	result := bigint
	switch {
	case arg.Kind == types.Decimal && average:
		result = types.DecimalOf(decimal.MaxPrecision, max(minAverageScale, int(arg.Scale)))
	case arg.Kind == types.Decimal:
		result = types.DecimalOf(decimal.MaxPrecision, int(arg.Scale))
	case average:
		result = double
	}
	result.Rounded = arg.Rounded
	return &Signature{
		Result: result, State: []types.Type{bigint, types.DecimalOf(decimal.MaxPrecision, 0), bigint},
		New: func() Accumulator { return &exactSum{average: average, scale: int(arg.Scale)} },
	}
}

func isOneDecimal(args []types.Type) bool { return len(args) == 1 && args[0].Kind == types.Decimal }

func resolveFineAverage(arg types.Type) *Signature {
	signature := resolveSum([]types.Type{arg}, true)
	room := max(arg.Scale+int16(decimal.MaxPrecision-arg.Precision), function.RoundedScale)
	signature.Name, signature.Params = fineAverage, []types.Type{arg}
	signature.Result.Scale, signature.Result.Rounded = min(arg.Scale+averageDigits, room), true
	return signature
}

type floatCell struct {
	sum   float64
	count int64
}

// floatSum is SUM and AVG of FLOAT and DOUBLE. Its state is the sum and the count.
type floatSum struct {
	cells[floatCell]
	average bool
}

func (s *floatSum) Update(groups []int32, args []*vector.Vector) error {
	cells := s.of
	for i, x := range args[0].Floats[:len(groups)] {
		cell := &cells[groups[i]]
		cell.sum += x
		cell.count++
	}
	return nil
}

func (s *floatSum) Merge(groups []int32, states []*vector.Vector) error {
	for i, g := range groups {
		s.of[g].sum += states[0].Floats[i]
		s.of[g].count += states[1].Ints[i]
	}
	return nil
}

func (s *floatSum) States(groups []int32, out []*vector.Vector) {
	out[0].Reset(len(groups))
	out[1].Reset(len(groups))
	for i, g := range groups {
		out[0].Floats[i], out[1].Ints[i] = s.of[g].sum, s.of[g].count
	}
}

func (s *floatSum) Results(groups []int32, out *vector.Vector) error {
	out.Reset(len(groups))
	for i, g := range groups {
		cell := s.of[g]
		if cell.count == 0 {
			out.SetNull(i)
			continue
		}
		if s.average {
			cell.sum /= float64(cell.count)
		}
		if out.Type.Kind == types.Float {
			cell.sum = float64(float32(cell.sum))
		}
		out.Floats[i] = cell.sum
	}
	return nil
}
