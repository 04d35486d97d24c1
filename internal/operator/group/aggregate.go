// Package group is the aggregation operator.
package group

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/operator"
	"github.com/flottdb/flott/internal/spill"
	"github.com/flottdb/flott/internal/vector"
)

const (
	// A partial aggregation hands on its groups when it has this many.
	maxPartialGroups = 1 << 18
	// If it has by then not even shrunk its input by a fifth, it stops grouping for this many times the rows it saw.
	bypassFactor = 32
)

type hashAggregate struct {
	step    *operator.Step
	spec    *pb.Aggregate
	calls   *calls
	table   *table
	codes   *codeCache
	reserve *memory.Reservation

	keys      vector.Batch
	denseKeys *vector.Batch
	out       *vector.Batch
	groups    vector.Scratch[int32]

	// level is how often the input has been divided on disk already.
	level    int
	overflow *overflow

	rowsSeen, rowsToBypass int
	satisfied              bool
}

// New returns a hash aggregation.
func New(step *operator.Step, spec *pb.Aggregate) (operator.Operator, error) {
	return newHashAggregate(step, spec, 0)
}

func newHashAggregate(step *operator.Step, spec *pb.Aggregate, level int) (*hashAggregate, error) {
	calls, err := newCalls(step, spec)
	if err != nil {
		return nil, err
	}
	keyTypes := step.Out[:len(spec.GetKeys())]
	a := &hashAggregate{
		step: step, spec: spec, level: level, calls: calls, table: newTable(keyTypes, &step.Arena),
		reserve: step.Memory.Reserve("the hash aggregation"), denseKeys: step.Arena.NewBatch(keyTypes),
		out: step.Arena.NewBatch(step.Out), groups: vector.NewScratch[int32](&step.Arena),
	}
	if len(keyTypes) == 0 {
		a.table.keys.Len = 1
		calls.resize(1)
	}
	return a, nil
}

func (a *hashAggregate) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	a.keys.View(b, a.spec.GetKeys())
	if a.rowsToBypass > 0 {
		return a.bypass(ctx, b)
	}
	groups := a.findGroups()
	a.calls.resize(a.table.keys.Len)
	if err := a.calls.add(b, groups); err != nil {
		return false, err
	}
	a.rowsSeen += len(groups)

	err := a.makeRoom(ctx)
	return !a.satisfied, err
}

// makeRoom hands on or spills the groups if they are too many to keep.
func (a *hashAggregate) makeRoom(ctx context.Context) error {
	size, groups := a.table.footprint()+a.calls.footprint(), a.table.keys.Len
	switch {
	case len(a.keys.Cols) == 0 || a.level == spill.MaxLevel:
		return a.reserve.Pin(size)
	case a.spec.GetPhase() != pb.Aggregate_PARTIAL:
		if a.reserve.Hold(size) && groups < maxGroups {
			return nil
		}
		return a.spill(ctx)
	case a.reserve.Hold(size) && groups < maxPartialGroups:
		return nil
	case 5*groups > 4*a.rowsSeen:
		a.rowsToBypass = bypassFactor * a.rowsSeen
	}
	return a.flush(ctx)
}

func (a *hashAggregate) findGroups() []int32 {
	groups := a.groups.Take(a.keys.Rows())
	switch {
	case len(a.keys.Cols) == 0:
		clear(groups)
	case codeSpace(a.keys.Cols) > 0:
		if a.codes == nil {
			a.codes = newCodeCache(a.table, &a.step.Arena)
		}
		a.codes.find(a.table, &a.keys, groups)
	default:
		a.table.find(a.denseKeys.Dense(&a.keys), groups)
	}
	return groups
}

// bypass makes each row a group of its own.
func (a *hashAggregate) bypass(ctx context.Context, b *vector.Batch) (bool, error) {
	a.rowsToBypass -= b.Rows()
	groups := vector.Sequence(b.Rows())
	a.calls.resize(len(groups))
	defer a.calls.resize(0)
	if err := a.calls.add(b, groups); err != nil {
		return false, err
	}
	err := a.emit(ctx, &a.keys, b.Selected(), groups)
	return !a.satisfied, err
}

// write fills out with the given groups, whose keys are the given rows of keys.
func (a *hashAggregate) write(out *vector.Batch, states bool, keys *vector.Batch, rows, groups []int32) error {
	for c, key := range keys.Cols {
		out.Cols[c].Gather(key, rows)
	}
	out.Len = len(groups)
	return a.calls.write(groups, out.Cols[len(keys.Cols):], states)
}

func (a *hashAggregate) emit(ctx context.Context, keys *vector.Batch, rows, groups []int32) error {
	if err := a.write(a.out, a.spec.GetPhase() == pb.Aggregate_PARTIAL, keys, rows, groups); err != nil {
		return err
	}
	more, err := a.step.Next.Push(ctx, a.out)
	a.satisfied = !more
	return err
}

// flush pushes every group.
func (a *hashAggregate) flush(ctx context.Context) error {
	return a.drain(func(groups []int32) error { return a.emit(ctx, a.table.keys, groups, groups) })
}

// drain gives every group to take, a batch at a time, and forgets them.
func (a *hashAggregate) drain(take func(groups []int32) error) error {
	defer a.forget()
	for first, total := 0, a.table.keys.Len; first < total && !a.satisfied; first += a.step.BatchSize {
		if err := take(vector.Count(a.groups.Take(min(a.step.BatchSize, total-first)), first)); err != nil {
			return err
		}
	}
	return nil
}

func (a *hashAggregate) forget() {
	a.table.release()
	a.calls.resize(0)
	if a.codes != nil {
		a.codes.forget()
	}
	a.rowsSeen = 0
	a.reserve.Release()
}

// Finish leaves the aggregation empty, and ready for the next part of an overflow.
func (a *hashAggregate) Finish(ctx context.Context) error {
	if a.overflow == nil {
		return a.flush(ctx)
	}
	defer a.Close()
	err := a.spill(ctx)
	if err == nil {
		a.satisfied, err = a.overflow.finish(ctx)
	}
	return err
}

func (a *hashAggregate) Close() {
	a.forget()
	if a.overflow != nil {
		a.overflow.partitions.Close()
		a.overflow = nil
	}
}
