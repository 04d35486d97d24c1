package group

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/jobgraph"
)

// calls feeds the accumulators of an aggregation and reads them out.
type calls struct {
	phase pb.Aggregate_Phase
	list  []call
	// pieces has the front of each long state. A partial aggregation cuts none off, but sets long and hands its groups on.
	pieces *pieces
	long   bool

	// gathered holds, by input column, the scratch vector for its rows that count.
	gathered []*vector.Vector
	// whole marks the columns whose scratch vector has every selected row of the current batch.
	whole        []bool
	arena        *vector.Arena
	args         []*vector.Vector
	rows, groups vector.Scratch[int32]
}

type call struct {
	spec        *pb.AggregateCall
	accumulator aggregate.Accumulator
	// holistic is the accumulator again, if it keeps its input.
	holistic aggregate.Holistic
	states   int
}

func newCalls(step *operator.Step, spec *pb.Aggregate, reserve *memory.Reservation) (*calls, error) {
	c := &calls{
		phase: spec.GetPhase(), arena: &step.Arena, pieces: newPieces(step, reserve.Share()),
		gathered: make([]*vector.Vector, len(step.In)), whole: make([]bool, len(step.In)),
		rows: vector.NewScratch[int32](&step.Arena), groups: vector.NewScratch[int32](&step.Arena),
	}
	for _, callSpec := range spec.GetCalls() {
		signature, err := step.User.Aggregate(callSpec.GetFunction(), jobgraph.Types(callSpec.GetArgTypes()))
		if err != nil {
			return nil, err
		}
		accumulator := signature.New()
		holistic, _ := accumulator.(aggregate.Holistic)
		c.list = append(c.list, call{spec: callSpec, accumulator: accumulator, holistic: holistic, states: len(signature.State)})
	}
	return c, nil
}

// Schema returns the column types that an aggregation yields.
func Schema(spec *pb.Aggregate, in []types.Type, functions user.Set) ([]types.Type, error) {
	out := operator.Pick(in, spec.GetKeys())
	for _, call := range spec.GetCalls() {
		signature, err := functions.Aggregate(call.GetFunction(), jobgraph.Types(call.GetArgTypes()))
		if err != nil {
			return nil, err
		}
		if spec.GetPhase() == pb.Aggregate_PARTIAL {
			out = append(out, signature.State...)
		} else {
			out = append(out, signature.Result)
		}
	}
	return out, nil
}

func (c *calls) resize(groups int) {
	for _, call := range c.list {
		call.accumulator.Resize(groups)
	}
	if groups == 0 {
		c.pieces.clear()
		c.long = false
	}
}

// add accumulates a batch, whose selected row i belongs to groups[i].
func (c *calls) add(b *vector.Batch, groups []int32) error {
	clear(c.whole)
	for i, call := range c.list {
		rows, callGroups := c.counted(call.spec, b, groups)
		if len(callGroups) == 0 {
			continue
		}
		c.args = c.args[:0]
		for _, column := range call.spec.GetColumns() {
			c.args = append(c.args, c.argument(b, int(column), rows))
		}
		accumulate := call.accumulator.Update
		if c.phase == pb.Aggregate_FINAL {
			accumulate = call.accumulator.Merge
		}
		if err := accumulate(callGroups, c.args); err != nil {
			return err
		}
		switch {
		case call.holistic == nil || call.holistic.Longest(callGroups) < c.pieces.size:
		case c.phase == pb.Aggregate_PARTIAL:
			c.long = true
		default:
			c.pieces.cut(i, call.holistic, callGroups)
		}
	}
	return nil
}

// counted leaves out the rows that fail the call's filter or whose first column is NULL.
func (c *calls) counted(spec *pb.AggregateCall, b *vector.Batch, groups []int32) (keptRows, keptGroups []int32) {
	var nulls vector.Bitmap
	if columns := spec.GetColumns(); len(columns) > 0 {
		nulls = b.Cols[columns[0]].Nulls
	}
	if spec.Filter == nil && !nulls.Any() {
		return b.Selected(), groups
	}
	keptRows, keptGroups = c.rows.Take(len(groups)), c.groups.Take(len(groups))
	kept := 0
	if spec.Filter == nil {
		for i, row := range b.Selected() {
			keptRows[kept], keptGroups[kept] = row, groups[i]
			kept += int(1 - nulls.Bit(row))
		}
		return keptRows[:kept], keptGroups[:kept]
	}
	filter := b.Cols[spec.GetFilter()]
	for i, row := range b.Selected() {
		keptRows[kept], keptGroups[kept] = row, groups[i]
		kept += int(min(uint64(filter.Ints[row]), 1) &^ (nulls.Bit(row) | filter.Nulls.Bit(row)))
	}
	return keptRows[:kept], keptGroups[:kept]
}

func (c *calls) argument(b *vector.Batch, column int, rows []int32) *vector.Vector {
	if len(rows) == b.Len {
		return b.Cols[column]
	}
	if c.gathered[column] == nil {
		c.gathered[column] = c.arena.New(b.Cols[column].Type)
	}
	whole := len(rows) == b.Rows()
	if !whole || !c.whole[column] {
		c.gathered[column].Gather(b.Cols[column], rows)
	}
	c.whole[column] = whole
	return c.gathered[column]
}

// writeStates puts the states of the groups in out, without their pieces.
func (c *calls) writeStates(groups []int32, out []*vector.Vector) {
	for _, call := range c.list {
		call.accumulator.States(groups, out[:call.states])
		out = out[call.states:]
	}
}

// writeResults puts the results of a batch of groups in out.
func (c *calls) writeResults(ctx context.Context, groups []int32, out []*vector.Vector) (err error) {
	c.pieces.unload()
	for i, call := range c.list {
		if state := c.pieces.of(i, groups[0]); state != nil {
			err = c.pieces.result(ctx, state, out[i])
		} else {
			err = call.accumulator.Results(groups, out[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// batch returns how many of the n groups from first on make a batch. A group that has pieces is one by itself.
func (c *calls) batch(first int32, n int) int {
	for index, call := range c.list {
		for i, bytes := 0, 0; call.holistic != nil && i < n; i++ {
			g := first + int32(i)
			if bytes += len(call.holistic.Kept(g)); bytes > maxBatchBytes || c.pieces.of(index, g) != nil {
				n = max(i, 1)
			}
		}
	}
	return n
}

// footprint leaves out the pieces.
func (c *calls) footprint() (size int64) {
	for _, call := range c.list {
		size += call.accumulator.Footprint()
	}
	return size
}
