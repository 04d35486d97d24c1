package window

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/function/aggregate"
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/operator"
	"github.com/flottdb/flott/internal/vector"
)

const (
	fanoutBits = 3
	fanout     = 1 << fanoutBits
	// feedRows is the most rows given to an accumulator at once.
	feedRows = 4096
)

// aggregator computes any aggregate function over any frames, with a segment tree. Level 0 is the stretch's rows, and a
// node of each higher level is the state of eight nodes below. A frame is a few nodes from each level:
//
//	rows 5 to 83   =   rows 5-7,   level 1 nodes 1-9 (rows 8-79),   rows 80-83
//
// Levels are built when a frame first needs them, so frames that are short or a whole partition need none.
// Nodes are taken from left to right, since the order matters to some functions.
type aggregator struct {
	step      *operator.Step
	call      *pb.WindowCall
	frames    *framer
	signature *aggregate.Signature
	reserve   *memory.Reservation
	// levels[i] holds the states of level i+1.
	levels []*vector.Batch

	totals        aggregate.Accumulator
	args, states  *vector.Batch
	groupOf       []int32
	distinct      []span
	groups, nodes []int32
}

func newAggregator(step *operator.Step, call *pb.WindowCall, frames *framer) (*aggregator, error) {
	params := operator.Pick(step.In, call.GetColumns())
	signature, err := step.User.Aggregate(call.GetFunction(), params)
	if err != nil {
		return nil, err
	}
	return &aggregator{
		step: step, call: call, frames: frames, signature: signature, totals: signature.New(),
		reserve: step.Memory.Reserve("the frames of a window"),
		args:    step.Arena.NewBatch(params), states: step.Arena.NewBatch(signature.State),
	}, nil
}

// piece is some nodes of one level that belong to a group.
type piece struct {
	group int32
	nodes span
}

func (a *aggregator) compute(ctx context.Context, s *stretch, at *places, out *vector.Vector) error {
	// Rows with the same frame as the row before share its group. The last batch's last group stays in totals if that is
	// all this batch needs, so a frame that spans many batches is aggregated once.
	frames := a.frames.find(s, at)
	a.groupOf = a.groupOf[:0]
	if last := len(a.distinct) - 1; last >= 0 && allEqual(frames, a.distinct[last]) {
		for range frames {
			a.groupOf = append(a.groupOf, int32(last))
		}
		return a.totals.Results(a.groupOf, out)
	}
	a.distinct = a.distinct[:0]
	var direct, pending []piece
	for i, frame := range frames {
		if group := int32(len(a.distinct)); i == 0 || frame != frames[i-1] {
			a.distinct = append(a.distinct, frame)
			if frame == at.of[i].partition {
				direct = append(direct, piece{group, frame})
			} else {
				pending = append(pending, piece{group, frame})
			}
		}
		a.groupOf = append(a.groupOf, int32(len(a.distinct)-1))
	}
	a.totals.Resize(0)
	a.totals.Resize(len(a.distinct))
	if err := a.feed(ctx, s, a.totals, 0, direct); err != nil {
		return err
	}
	if err := a.climb(ctx, s, 0, pending); err != nil {
		return err
	}
	return a.totals.Results(a.groupOf, out)
}

func allEqual(frames []span, to span) bool {
	for _, frame := range frames {
		if frame != to {
			return false
		}
	}
	return true
}

// climb adds pieces of a level to the totals: their left ends, their middles from the level above, then their right ends.
func (a *aggregator) climb(ctx context.Context, s *stretch, level int, pieces []piece) error {
	var middles, rights []piece
	for i, p := range pieces {
		if p.nodes.len() >= 2*fanout {
			above := span{(p.nodes.from + fanout - 1) >> fanoutBits, p.nodes.to >> fanoutBits}
			pieces[i].nodes.to = above.from << fanoutBits
			middles = append(middles, piece{p.group, above})
			rights = append(rights, piece{p.group, span{above.to << fanoutBits, p.nodes.to}})
		}
	}
	if err := a.feed(ctx, s, a.totals, level, pieces); err != nil || len(middles) == 0 {
		return err
	}
	if len(a.levels) == level {
		if err := a.addLevel(ctx, s); err != nil {
			return err
		}
	}
	if err := a.climb(ctx, s, level+1, middles); err != nil {
		return err
	}
	return a.feed(ctx, s, a.totals, level, rights)
}

func (a *aggregator) addLevel(ctx context.Context, s *stretch) error {
	below := len(a.levels)
	level, nodes := vector.NewBatch(a.signature.State), s.len()>>(fanoutBits*(below+1))
	a.levels = append(a.levels, level)
	accumulator := a.signature.New()
	defer accumulator.Resize(0)
	var pieces []piece
	for level.Len < nodes {
		pieces = pieces[:0]
		for group := range int32(min(feedRows/fanout, nodes-level.Len)) {
			first := (int32(level.Len) + group) << fanoutBits
			pieces = append(pieces, piece{group, span{first, first + fanout}})
		}
		accumulator.Resize(0)
		accumulator.Resize(len(pieces))
		if err := a.feed(ctx, s, accumulator, below, pieces); err != nil {
			return err
		}
		accumulator.States(vector.Sequence(len(pieces)), a.states.Cols)
		a.states.Len = len(pieces)
		level.Append(a.states)
	}
	var size int64
	for _, level := range a.levels {
		size += level.Footprint()
	}
	return a.reserve.Pin(size)
}

// feed adds the pieces of a level to an accumulator, leaving out the nodes that do not count.
func (a *aggregator) feed(ctx context.Context, s *stretch, to aggregate.Accumulator, level int, pieces []piece) error {
	source, scratch, accumulate := &vector.Batch{Cols: operator.Pick(s.columns, a.call.GetColumns())}, a.args, to.Update
	var filter *vector.Vector
	if level > 0 {
		source, scratch, accumulate = a.levels[level-1], a.states, to.Merge
	} else if a.call.Filter != nil {
		filter = s.columns[a.call.GetFilter()]
	}
	var nulls vector.Bitmap
	if len(source.Cols) > 0 {
		nulls = source.Cols[0].Nulls
	}
	flush := func() error {
		groups, nodes := a.groups, a.nodes
		a.groups, a.nodes = groups[:0], nodes[:0]
		if err := a.step.CPU.Yield(ctx); err != nil || len(nodes) == 0 {
			return err
		}
		scratch.Gather(source, nodes)
		return accumulate(groups, scratch.Cols)
	}
	for _, p := range pieces {
		for node := p.nodes.from; node < p.nodes.to; node++ {
			if nulls.Has(int(node)) || filter != nil && (filter.Ints[node] == 0 || filter.IsNull(int(node))) {
				continue
			}
			if a.groups, a.nodes = append(a.groups, p.group), append(a.nodes, node); len(a.nodes) == feedRows {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	return flush()
}

func (a *aggregator) forget() {
	for _, level := range a.levels {
		level.Release()
	}
	a.levels, a.distinct = nil, a.distinct[:0]
	a.totals.Resize(0)
	a.reserve.Release()
}
