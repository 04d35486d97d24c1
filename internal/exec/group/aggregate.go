// Package group is the aggregation operator, by hash or by sort.
package group

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// maxBatchBytes makes batches of groups with long keys or large states shorter.
const maxBatchBytes = 512 << 10

// New returns an aggregation.
func New(step *operator.Step, spec *pb.Aggregate) (operator.Operator, error) {
	if spec.GetBySorting() && len(spec.GetKeys()) > 0 {
		return newSortAggregate(step, spec)
	}
	return newHashAggregate(step, spec, 0)
}

// aggregation holds groups and yields them, however they were found.
type aggregation struct {
	step    *operator.Step
	spec    *pb.Aggregate
	reserve *memory.Reservation
	// Group g has row g of groupKeys, and state g of each call.
	groupKeys *vector.Batch
	calls     *calls

	// keys is a view of the input batch.
	keys      vector.Batch
	groups    vector.Scratch[int32]
	out       *vector.Batch
	satisfied bool
}

func newAggregation(step *operator.Step, spec *pb.Aggregate) (*aggregation, error) {
	reserve := step.Memory.Reserve("the aggregation")
	calls, err := newCalls(step, spec, reserve)
	return &aggregation{
		step: step, spec: spec, reserve: reserve,
		groupKeys: vector.NewBatch(step.Out[:len(spec.GetKeys())]), calls: calls,
		groups: vector.NewScratch[int32](&step.Arena), out: step.Arena.NewBatch(step.Out),
	}, err
}

func (a *aggregation) partial() bool { return a.spec.GetPhase() == pb.Aggregate_PARTIAL }

// writeKeys starts out with the given rows of keys, and returns its other columns.
func writeKeys(out, keys *vector.Batch, rows []int32) []*vector.Vector {
	for c, key := range keys.Cols {
		out.Cols[c].Gather(key, rows)
	}
	out.Len = len(rows)
	return out.Cols[len(keys.Cols):]
}

// emit pushes the given groups, whose keys are the given rows of keys.
func (a *aggregation) emit(ctx context.Context, keys *vector.Batch, rows, groups []int32) error {
	if columns := writeKeys(a.out, keys, rows); a.partial() {
		a.calls.writeStates(groups, columns)
	} else if err := a.calls.writeResults(ctx, groups, columns); err != nil {
		return err
	}
	more, err := a.step.Next.Push(ctx, a.out)
	a.satisfied = !more
	return err
}

// flush pushes every group.
func (a *aggregation) flush(ctx context.Context) error {
	return a.drain(func(groups []int32) error { return a.emit(ctx, a.groupKeys, groups, groups) })
}

// drain gives every group to take, a batch at a time, and forgets them.
func (a *aggregation) drain(take func(groups []int32) error) error {
	defer a.forget()
	total := a.groupKeys.Len
	groupBytes := (a.groupKeys.Footprint()+a.calls.footprint())/int64(max(total, 1)) + 1
	rows := int(min(max(maxBatchBytes/groupBytes, 1), int64(a.step.BatchSize)))
	for first := 0; first < total && !a.satisfied; {
		n := a.calls.batch(int32(first), min(rows, total-first))
		if err := take(vector.Count(a.groups.Take(n), first)); err != nil {
			return err
		}
		first += n
	}
	return nil
}

func (a *aggregation) forget() {
	a.groupKeys.Release()
	a.calls.resize(0)
	a.reserve.Release()
}
