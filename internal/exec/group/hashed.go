package group

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

const (
	// A partial aggregation hands on its groups when it has this many.
	maxPartialGroups = 1 << 18
	// If it has by then not even shrunk its input by a fifth, it stops grouping for this many times the rows it saw.
	bypassFactor = 32
)

type hashAggregate struct {
	*aggregation
	table     *table
	codes     *codeCache
	denseKeys *vector.Batch

	// level is how often the input has been divided on disk already.
	level    int
	overflow *overflow

	rowsSeen, rowsToBypass int
}

func newHashAggregate(step *operator.Step, spec *pb.Aggregate, level int) (*hashAggregate, error) {
	a, err := newAggregation(step, spec)
	if err != nil {
		return nil, err
	}
	keyTypes := step.Out[:len(spec.GetKeys())]
	if len(keyTypes) == 0 {
		a.groupKeys.Len = 1
		a.calls.resize(1)
	}
	return &hashAggregate{aggregation: a, level: level, table: newTable(a.groupKeys, &step.Arena), denseKeys: step.Arena.NewBatch(keyTypes)}, nil
}

func (a *hashAggregate) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	a.keys.View(b, a.spec.GetKeys())
	if a.rowsToBypass > 0 {
		return a.bypass(ctx, b)
	}
	groups := a.findGroups()
	a.calls.resize(a.groupKeys.Len)
	if err := a.calls.add(b, groups); err != nil {
		return false, err
	}
	a.rowsSeen += len(groups)
	err := a.makeRoom(ctx)
	return !a.satisfied, err
}

func (a *hashAggregate) findGroups() []int32 {
	groups := a.groups.Take(a.keys.Rows())
	switch {
	case len(a.keys.Cols) == 0:
		a.groupKeys.Len = 1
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

// makeRoom hands on or spills the groups if they are too many to keep.
func (a *hashAggregate) makeRoom(ctx context.Context) error {
	if err := a.calls.pieces.makeRoom(ctx); err != nil {
		return err
	}
	size, groups := a.table.footprint()+a.calls.footprint(), a.groupKeys.Len
	switch {
	case a.calls.long:
		// Handing on a state that keeps its input loses nothing, and spares the next phase a huge row.
	case len(a.keys.Cols) == 0 || a.level == spill.MaxLevel || a.level > 0 && groups == 1:
		// Dividing one group does not make it smaller.
		a.reserve.Hold(0)
		return a.reserve.Pin(size)
	case !a.partial():
		_ = a.reserve.Pin(0) // shrinking cannot fail
		if a.reserve.Hold(size) && groups < maxGroups {
			return nil
		}
		return a.spill(ctx)
	case a.reserve.Hold(size) && groups < maxPartialGroups:
		return nil
	case 5*groups > 4*a.rowsSeen:
		a.rowsToBypass = bypassFactor * a.rowsSeen
	}
	a.forgetKeys()
	return a.flush(ctx)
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

// forgetKeys drops the means of finding the groups, which must be drained next.
func (a *hashAggregate) forgetKeys() {
	a.table.release()
	if a.codes != nil {
		a.codes.forget()
	}
	a.rowsSeen = 0
}

// Finish leaves the aggregation empty, and ready for the next part of an overflow.
func (a *hashAggregate) Finish(ctx context.Context) error {
	defer a.Close()
	if a.overflow == nil {
		a.forgetKeys()
		return a.flush(ctx)
	}
	err := a.spill(ctx)
	if err == nil {
		a.satisfied, err = a.overflow.finish(ctx)
	}
	return err
}

func (a *hashAggregate) Close() {
	a.forgetKeys()
	a.forget()
	if a.overflow != nil {
		a.overflow.partitions.Close()
		a.overflow = nil
	}
}
