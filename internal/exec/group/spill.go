package group

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// overflow takes the groups of an aggregation that has run out of memory, as keys and states, divided by hash.
// In the end each part is merged by a final aggregation of its own, which may overflow in turn.
type overflow struct {
	step  operator.Step
	merge *pb.Aggregate
	// piece is a row with part of one state, and NULL for the others.
	states, piece *vector.Batch
	partitions    *spill.Partitions
	level         int
}

func newOverflow(step *operator.Step, spec *pb.Aggregate, calls *calls, level int, share int64) (*overflow, error) {
	columns, err := Schema(&pb.Aggregate{Phase: pb.Aggregate_PARTIAL, Keys: spec.GetKeys(), Calls: spec.GetCalls()}, step.In, step.User)
	if err != nil {
		return nil, err
	}
	positions := make([]uint32, len(columns))
	for i := range positions {
		positions[i] = uint32(i)
	}
	keys := len(spec.GetKeys())
	o := &overflow{step: *step, level: level, states: step.Arena.NewBatch(columns), merge: &pb.Aggregate{Phase: pb.Aggregate_FINAL, Keys: positions[:keys]}}
	o.piece = step.Arena.NewBatch(columns)
	o.step.In, positions = columns, positions[keys:]
	for _, call := range calls.list {
		o.merge.Calls = append(o.merge.Calls, &pb.AggregateCall{
			Function: call.spec.GetFunction(), ArgTypes: call.spec.GetArgTypes(), Columns: positions[:call.states],
		})
		positions = positions[call.states:]
	}
	o.partitions, err = step.Spill.NewPartitions(columns, o.merge.GetKeys(), level, share)
	return o, err
}

// spill moves every group to disk.
func (a *hashAggregate) spill(ctx context.Context) error {
	if a.overflow == nil {
		overflow, err := newOverflow(a.step, a.spec, a.calls, a.level+1, a.reserve.Share())
		if err != nil {
			return err
		}
		a.overflow = overflow
	}
	a.forgetKeys()
	return a.drain(func(groups []int32) error {
		a.calls.writeStates(groups, writeKeys(a.overflow.states, a.groupKeys, groups))
		err := a.spillPieces(ctx, groups[:1])
		if err == nil {
			err = a.overflow.partitions.Add(a.overflow.states)
		}
		if err == nil {
			err = a.step.CPU.Yield(ctx)
		}
		return err
	})
}

// spillPieces writes the pieces of one group, if it has any. They go before the rest, which is in the overflow's states.
func (a *hashAggregate) spillPieces(ctx context.Context, group []int32) error {
	o := a.overflow
	for i, call := range o.merge.GetCalls() {
		state := a.calls.pieces.of(i, group[0])
		if state == nil {
			continue
		}
		for _, column := range writeKeys(o.piece, a.groupKeys, group) {
			column.ResetNull(1)
		}
		for _, c := range call.GetColumns()[1:] {
			o.piece.Cols[c].Gather(o.states.Cols[c], vector.Sequence(1))
		}
		bytes := o.piece.Cols[call.GetColumns()[0]]
		err := a.calls.pieces.each(ctx, state, func(data []byte) error {
			bytes.Reset(1)
			bytes.SetBytes(0, data)
			return o.partitions.Add(o.piece)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// finish pushes the merged groups of every part, and reports whether the next step has had enough.
func (o *overflow) finish(ctx context.Context) (satisfied bool, err error) {
	bytes, err := o.partitions.Seal()
	if err != nil {
		return false, err
	}
	o.step.Stats.SpilledBytes += bytes
	merger, err := newHashAggregate(&o.step, o.merge, o.level)
	if err != nil {
		return false, err
	}
	defer merger.Close()
	for i := 0; i < spill.Fanout && err == nil && !merger.satisfied; i++ {
		err = o.partitions.Parts[i].Each(func(b *vector.Batch) (bool, error) {
			if err := o.step.CPU.Yield(ctx); err != nil {
				return false, err
			}
			return merger.Push(ctx, b)
		})
		if err == nil {
			err = merger.Finish(ctx)
		}
	}
	return merger.satisfied, err
}
