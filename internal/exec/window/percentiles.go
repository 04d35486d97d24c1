package window

import (
	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// percentiles is the sliding state of MEDIAN and PERCENTILE: the set of the ranks that the frame's values have
// among those of the index. A row's entry is its rank, or -1 if it does not count.
type percentiles struct {
	step *operator.Step
	// sorted has the value of each rank.
	sorted  *spill.Table
	ranks   rankSet
	reserve *memory.Reservation

	// fractionColumn is a position among the stretch's values, or negative for MEDIAN.
	fractionColumn int
	// fraction is that of some of the frame's rows, and others counts those that have another.
	fraction float64
	others   map[float64]int32
	agreeing int32
}

func newPercentiles(step *operator.Step, call *pb.WindowCall, s *stretch) *percentiles {
	p := &percentiles{
		step: step, sorted: step.Spill.NewTable([]types.Type{types.Of(types.Double)}, step.Memory.Reserve(framesHolder)),
		reserve: step.Memory.Reserve(framesHolder), fractionColumn: -1, fraction: 0.5, others: map[float64]int32{},
	}
	if columns := call.GetColumns(); len(columns) > 1 {
		p.fractionColumn = s.need(columns[1])
	}
	return p
}

func (*percentiles) layout() (key types.Type, columns int) { return types.Of(types.Double), 1 }

func (*percentiles) keys(args []*vector.Vector, out *vector.Vector) {
	out.Reset(args[0].Len())
	copy(out.Floats, args[0].Floats)
	for _, arg := range args {
		out.AddNulls(arg)
	}
}

func (p *percentiles) describe(keys *vector.Vector, rows []int64, out *vector.Batch) error {
	if out.Len = len(rows); keys == nil {
		p.ranks.reset(p.sorted.Len())
		return p.reserve.Pin(p.ranks.footprint())
	}
	out.Cols[0].Reset(len(rows))
	out.Cols[1].Reset(len(rows))
	copy(out.Cols[0].Ints, rows)
	ranks, first := out.Cols[1].Ints, p.sorted.Len()
	for i := range ranks {
		if ranks[i] = int64(first + i); keys.IsNull(i) {
			ranks[i] = -1
		}
	}
	if keys.IsNull(0) {
		return nil
	}
	return p.sorted.Add(&vector.Batch{Cols: []*vector.Vector{keys}, Len: len(rows)})
}

func (p *percentiles) move(s *stretch, row int32, entries []*vector.Vector, i int32, _ span, by int32) error {
	rank := entries[0].Ints[i]
	if rank < 0 {
		return nil
	}
	if p.ranks.toggle(int(rank), by); p.fractionColumn < 0 {
		return nil
	}
	page, err := s.values.Page(row)
	if err != nil {
		return err
	}
	fraction := page.Cols[p.fractionColumn].Floats[row-page.First]
	p.countFraction(fraction, by)
	return aggregate.CheckFraction(fraction)
}

func (p *percentiles) countFraction(fraction float64, by int32) {
	if fraction == p.fraction {
		p.agreeing += by
	} else if p.others[fraction] += by; p.others[fraction] == 0 {
		delete(p.others, fraction)
	}
	if p.agreeing == 0 {
		for p.fraction, p.agreeing = range p.others {
			delete(p.others, p.fraction)
			break
		}
	}
}

func (p *percentiles) result(out *vector.Vector, i int) error {
	if len(p.others) > 0 {
		return aggregate.ErrFractionVaries
	}
	if p.ranks.count == 0 {
		out.SetNull(i)
		return nil
	}
	n, part := aggregate.PercentileRank(p.fraction, int64(p.ranks.count))
	below, err := p.nth(n)
	above := below
	if part > 0 && err == nil {
		above, err = p.nth(n + 1)
	}
	out.Floats[i] = aggregate.Interpolate(below, above, part)
	return err
}

// nth returns the frame's value that has n before it in order.
func (p *percentiles) nth(n int64) (float64, error) {
	rank := p.ranks.nth(int32(n))
	page, err := p.sorted.Page(rank)
	if err != nil {
		return 0, err
	}
	return page.Cols[0].Floats[rank-page.First], nil
}

func (p *percentiles) makeRoom() error { return p.sorted.MakeRoom() }

func (p *percentiles) forget() {
	p.step.Stats.SpilledBytes += p.sorted.Clear()
	p.ranks.reset(0)
	p.reserve.Release()
	p.agreeing = 0
	clear(p.others)
}
