package aggregate

import (
	"math"
	"slices"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func init() {
	population := func(m *moments) (float64, bool) { return m.xy / m.count, m.count > 0 }
	sample := func(m *moments) (float64, bool) { return m.xy / (m.count - 1), m.count > 1 }
	root := func(variance func(*moments) (float64, bool)) func(*moments) (float64, bool) {
		return func(m *moments) (float64, bool) {
			v, ok := variance(m)
			return math.Sqrt(v), ok
		}
	}
	registerMoments("VAR_POP", 1, "The variance of a population.", "5.5", population)
	registerMoments("VAR_SAMP", 1, "The variance of a sample.", "7.333333333333333", sample)
	registerMoments("VARIANCE", 1, "The same as VAR_SAMP.", "7.333333333333333", sample)
	registerMoments("STDDEV_POP", 1, "The standard deviation of a population.", "2.345207879911715", root(population))
	registerMoments("STDDEV_SAMP", 1, "The standard deviation of a sample.", "2.70801280154532", root(sample))
	registerMoments("STDDEV", 1, "The same as STDDEV_SAMP.", "2.70801280154532", root(sample))
	registerMoments("COVAR_POP", 2, "The covariance of a population of pairs.", "-5.5", population)
	registerMoments("COVAR_SAMP", 2, "The covariance of a sample of pairs.", "-7.333333333333333", sample)
	registerMoments("CORR", 2, "Pearson's correlation of pairs; NULL if either side is constant.", "-1.0", func(m *moments) (float64, bool) {
		spread := math.Sqrt(m.xx * m.yy)
		if spread == 0 || math.IsInf(spread, 0) {
			spread = math.Sqrt(m.xx) * math.Sqrt(m.yy) // less exact, but it stays in range
		}
		return max(-1, min(1, m.xy/spread)), m.xx != 0 && m.yy != 0
	})
}

func registerMoments(name string, arity int, summary, example string, result func(*moments) (float64, bool)) {
	entry := Entry{Name: name, Syntax: name + "(number)", Summary: summary, Example: name + "(x)", Result: example}
	if arity == 2 {
		entry.Syntax, entry.Example = name+"(number, number)", name+"(x, -x)"
	}
	register(entry, func(args []types.Type) *Signature {
		if len(args) != arity || !allNumbers(args) {
			return nil
		}
		return &Signature{
			Params: slices.Repeat([]types.Type{double}, arity), Result: double, State: slices.Repeat([]types.Type{double}, momentFields),
			New: func() Accumulator { return &momentAccumulator{result: result} },
		}
	})
}

func allNumbers(args []types.Type) bool {
	return !slices.ContainsFunc(args, func(t types.Type) bool { return !t.Kind.IsNumeric() && t.Kind != types.Null })
}

const momentFields = 6

// moments holds means, and sums of products of deviations from them. Unlike sums of squares, these lose no digits
// to cancellation when the values are large and close together. One variable counts as a pair of itself.
type moments struct {
	count, meanX, meanY, xx, xy, yy float64
	_                               [2]float64 // pools want a power of two
}

func (m *moments) fields() [momentFields]*float64 {
	return [...]*float64{&m.count, &m.meanX, &m.meanY, &m.xx, &m.xy, &m.yy}
}

func (m *moments) merge(o *moments) {
	if o.count == 0 {
		return
	}
	dx, dy, share := o.meanX-m.meanX, o.meanY-m.meanY, o.count/(m.count+o.count)
	weight := m.count * share
	m.xx += o.xx + weight*dx*dx
	m.xy += o.xy + weight*dx*dy
	m.yy += o.yy + weight*dy*dy
	m.count, m.meanX, m.meanY = m.count+o.count, m.meanX+dx*share, m.meanY+dy*share
}

type momentAccumulator struct {
	cells[moments]
	result func(*moments) (float64, bool)
}

func (a *momentAccumulator) Update(groups []int32, args []*vector.Vector) error {
	x, y := args[0], args[len(args)-1]
	for i, g := range groups {
		if !y.IsNull(i) {
			a.of[g].merge(&moments{count: 1, meanX: x.Floats[i], meanY: y.Floats[i]})
		}
	}
	return nil
}

func (a *momentAccumulator) Merge(groups []int32, states []*vector.Vector) error {
	var other moments
	fields := other.fields()
	for i, g := range groups {
		for f, field := range fields {
			*field = states[f].Floats[i]
		}
		a.of[g].merge(&other)
	}
	return nil
}

func (a *momentAccumulator) States(groups []int32, out []*vector.Vector) {
	for _, v := range out {
		v.Reset(len(groups))
	}
	for i, g := range groups {
		for f, field := range a.of[g].fields() {
			out[f].Floats[i] = *field
		}
	}
}

func (a *momentAccumulator) Results(groups []int32, out *vector.Vector) error {
	out.Reset(len(groups))
	for i, g := range groups {
		var ok bool
		if out.Floats[i], ok = a.result(&a.of[g]); !ok {
			out.SetNull(i)
		}
	}
	return nil
}
