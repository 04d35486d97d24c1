// Package group is the aggregation operator.
package group

import (
	"context"
	"errors"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/operator"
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

	rowsSeen, rowsToBypass int
	satisfied              bool
}

// New returns a hash aggregation.
func New(step *operator.Step, spec *pb.Aggregate) (operator.Operator, error) {
	calls, err := newCalls(step, spec)
	if err != nil {
		return nil, err
	}
	keyTypes := step.Out[:len(spec.GetKeys())]
	a := &hashAggregate{
		step: step, spec: spec, calls: calls, table: newTable(keyTypes, &step.Arena),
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
	if a.table.keys.Len+b.Rows() > maxGroups {
		return false, errors.New("one task has over a billion groups; raise parallelism.default")
	}
	groups := a.findGroups()
	a.calls.resize(a.table.keys.Len)
	if err := a.calls.add(b, groups); err != nil {
		return false, err
	}
	a.rowsSeen += len(groups)

	size := a.table.footprint() + a.calls.footprint()
	if a.spec.GetPhase() != pb.Aggregate_PARTIAL || len(a.keys.Cols) == 0 {
		return true, a.reserve.Pin(size)
	}
	if a.reserve.Hold(size) && a.table.keys.Len < maxPartialGroups {
		return true, nil
	}
	if 5*a.table.keys.Len > 4*a.rowsSeen {
		a.rowsToBypass = bypassFactor * a.rowsSeen
	}
	err := a.flush(ctx)
	return !a.satisfied, err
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

// emit pushes the given groups, whose keys are the given rows of keys.
func (a *hashAggregate) emit(ctx context.Context, keys *vector.Batch, rows, groups []int32) error {
	for c, key := range keys.Cols {
		a.out.Cols[c].Gather(key, rows)
	}
	if err := a.calls.write(groups, a.out.Cols[len(keys.Cols):]); err != nil {
		return err
	}
	a.out.Len = len(groups)
	more, err := a.step.Next.Push(ctx, a.out)
	a.satisfied = !more
	return err
}

// flush pushes every group and forgets it.
func (a *hashAggregate) flush(ctx context.Context) error {
	defer a.Close()
	for first, total := 0, a.table.keys.Len; first < total && !a.satisfied; first += a.step.BatchSize {
		groups := a.groups.Take(min(a.step.BatchSize, total-first))
		for i := range groups {
			groups[i] = int32(first + i)
		}
		if err := a.emit(ctx, a.table.keys, groups, groups); err != nil {
			return err
		}
	}
	return nil
}

func (a *hashAggregate) Finish(ctx context.Context) error { return a.flush(ctx) }

func (a *hashAggregate) Close() {
	a.table.release()
	a.calls.resize(0)
	if a.codes != nil {
		a.codes.forget()
	}
	a.rowsSeen = 0
	a.reserve.Release()
}
