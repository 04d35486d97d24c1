package window

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

const (
	fanoutBits = 3
	fanout     = 1 << fanoutBits
	// feedRows is the most rows given to an accumulator at once.
	feedRows = 4096
	// If a state may grow with its rows, those of about growingRows rows are kept at once, or of more if they stay within growingBytes.
	growingRows, growingBytes = 1 << 16, 512 << 10
	framesHolder              = "the frames of a window"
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
	levels []*spill.Table
	// columns and filter are positions among the stretch's values, and stateColumns those in a level.
	columns, stateColumns []uint32
	filter                int
	// growing marks a function such as LISTAGG, whose state may hold every row.
	growing bool
	// rowsAtOnce bounds the rows of the frames that such a function aggregates together.
	rowsAtOnce int64

	totals        aggregate.Accumulator
	args, states  *vector.Batch
	part          *vector.Vector
	view          vector.Batch
	groupOf       []int32
	distinct      []span
	groups, nodes []int32
}

func newAggregator(step *operator.Step, call *pb.WindowCall, signature *aggregate.Signature, frames *framer, s *stretch) *aggregator {
	params := operator.Pick(step.In, call.GetColumns())
	a := &aggregator{
		step: step, call: call, frames: frames, signature: signature, totals: signature.New(),
		reserve: step.Memory.Reserve(framesHolder), growing: signature.State[0].Kind == types.Bytes, rowsAtOnce: growingRows,
		args: step.Arena.NewBatch(params), states: step.Arena.NewBatch(signature.State), part: step.Arena.New(signature.Result),
	}
	for _, column := range call.GetColumns() {
		a.columns = append(a.columns, uint32(s.need(column)))
	}
	for i := range signature.State {
		a.stateColumns = append(a.stateColumns, uint32(i))
	}
	if call.Filter != nil {
		a.filter = s.need(call.GetFilter())
	}
	return a
}

// piece is some nodes of one level that belong to a group.
type piece struct {
	group int32
	nodes span
}

func (a *aggregator) compute(ctx context.Context, s *stretch, at *places, out *vector.Vector) error {
	frames, err := a.frames.find(s, at)
	for i := 0; i < len(a.levels) && err == nil; i++ {
		err = a.levels[i].MakeRoom()
	}
	if err != nil {
		return err
	}
	if a.atOnce(frames) == len(frames) {
		return a.aggregate(ctx, s, frames, at.of, out)
	}
	out.Reset(0)
	for from := 0; from < len(frames); from = out.Len() {
		to := from + a.atOnce(frames[from:])
		if err := a.aggregate(ctx, s, frames[from:to], at.of[from:to], a.part); err != nil {
			return err
		}
		out.Append(a.part, nil)
		if err := a.step.Arena.Charge(out); err != nil {
			return err
		}
	}
	return nil
}

// atOnce returns how many of the frames to aggregate together.
func (a *aggregator) atOnce(frames []span) int {
	for i, rows := 1, int64(0); a.growing && i < len(frames); i++ {
		if frames[i] == frames[i-1] {
			continue
		}
		if rows += int64(frames[i-1].len()); rows >= a.rowsAtOnce {
			return i
		}
	}
	return len(frames)
}

func (a *aggregator) aggregate(ctx context.Context, s *stretch, frames []span, at []place, out *vector.Vector) error {
	// Rows with the same frame as the row before share its group. The last batch's last group stays in totals if that is
	// all this batch needs, so a frame that spans many batches is aggregated once.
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
			if frame == at[i].partition {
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
	if a.growing {
		a.adaptRowsAtOnce()
	}
	return a.totals.Results(a.groupOf, out)
}

// adaptRowsAtOnce learns from the latest totals. A user's function may well have small states, and each call of it is dear.
func (a *aggregator) adaptRowsAtOnce() {
	var rows float64
	for _, frame := range a.distinct {
		rows += float64(frame.len())
	}
	a.rowsAtOnce = max(growingRows, int64(rows*min(2, growingBytes/float64(a.totals.Footprint()+1))))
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
	level, nodes := a.step.Spill.NewTable(a.signature.State, a.step.Memory.Reserve(framesHolder)), s.len()>>(fanoutBits*(below+1))
	a.levels = append(a.levels, level)
	accumulator := a.signature.New()
	defer accumulator.Resize(0)
	var pieces []piece
	atOnce := feedRows / fanout
	if a.growing {
		atOnce = min(atOnce, max(growingRows>>(fanoutBits*(below+1)), 1))
	}
	for level.Len() < nodes {
		pieces = pieces[:0]
		for group := range int32(min(atOnce, nodes-level.Len())) {
			first := (int32(level.Len()) + group) << fanoutBits
			pieces = append(pieces, piece{group, span{first, first + fanout}})
		}
		accumulator.Resize(0)
		accumulator.Resize(len(pieces))
		if err := a.feed(ctx, s, accumulator, below, pieces); err != nil {
			return err
		}
		accumulator.States(vector.Sequence(len(pieces)), a.states.Cols)
		a.states.Len = len(pieces)
		if err := level.Add(a.states); err != nil {
			return err
		}
	}
	return nil
}

// feed adds the pieces of a level to an accumulator, leaving out the nodes that do not count.
func (a *aggregator) feed(ctx context.Context, s *stretch, to aggregate.Accumulator, level int, pieces []piece) error {
	source, columns, scratch, accumulate := s.values, a.columns, a.args, to.Update
	if level > 0 {
		source, columns, scratch, accumulate = a.levels[level-1], a.stateColumns, a.states, to.Merge
	}
	flush := func() error {
		groups, nodes := a.groups, a.nodes
		a.groups, a.nodes = groups[:0], nodes[:0]
		if err := a.step.CPU.Yield(ctx); err != nil || len(nodes) == 0 {
			return err
		}
		scratch.Gather(&a.view, nodes)
		if err := accumulate(groups, scratch.Cols); err != nil || !a.growing {
			return err
		}
		return a.reserve.Pin(to.Footprint())
	}
	var (
		// The page in view has so many nodes from first on.
		first, count int32
		nulls        vector.Bitmap
		filter       *vector.Vector
	)
	for _, p := range pieces {
		for node := p.nodes.from; node < p.nodes.to; node++ {
			if uint32(node-first) >= uint32(count) {
				if err := flush(); err != nil {
					return err
				}
				page, err := source.Page(node)
				if err != nil {
					return err
				}
				first, count = page.First, int32(page.Len)
				if a.view.View(page.Batch, columns); len(columns) > 0 {
					nulls = a.view.Cols[0].Nulls
				}
				if level == 0 && a.call.Filter != nil {
					filter = page.Cols[a.filter]
				}
			}
			row := node - first
			if nulls.Has(int(row)) || filter != nil && (filter.Ints[row] == 0 || filter.IsNull(int(row))) {
				continue
			}
			if a.groups, a.nodes = append(a.groups, p.group), append(a.nodes, row); len(a.nodes) == feedRows {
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
		a.step.Stats.SpilledBytes += level.Clear()
	}
	a.levels, a.distinct, a.rowsAtOnce = nil, a.distinct[:0], growingRows
	a.totals.Resize(0)
	a.reserve.Release()
}
