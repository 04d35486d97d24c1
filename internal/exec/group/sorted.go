package group

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/sorter"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/exec/order"
)

// combinerRows is the most rows that a partial aggregation sorts at once.
const combinerRows = 1 << 17

// sortAggregate sorts its input by the keys and aggregates each run of equal ones, so it holds about a batch of groups.
// In the partial phase it is a combiner: it sorts and aggregates one buffer of rows after another.
type sortAggregate struct {
	*aggregation
	sorter *sorter.Sorter
	rows   int
	runs   *vector.Runs
}

func newSortAggregate(step *operator.Step, spec *pb.Aggregate) (*sortAggregate, error) {
	a, err := newAggregation(step, spec)
	return &sortAggregate{aggregation: a, runs: vector.NewRuns(step.Out[:len(spec.GetKeys())], &step.Arena)}, err
}

func (a *sortAggregate) Push(ctx context.Context, b *vector.Batch) (more bool, err error) {
	if a.sorter == nil {
		if a.sorter, err = sorter.New(order.SorterOptions(a.step, a.step.In, order.Ascending(a.spec.GetKeys()))); err != nil {
			return false, err
		}
	}
	err = a.sorter.Add(ctx, b)
	// A combiner that had to spill has met its share of memory, and does better to hand on what it has.
	if a.rows += b.Rows(); err == nil && a.partial() && (a.rows >= combinerRows || a.sorter.SpilledBytes() > 0) {
		err = a.Finish(ctx)
	}
	return !a.satisfied, err
}

// Finish leaves the aggregation empty, and ready for a combiner's next buffer.
func (a *sortAggregate) Finish(ctx context.Context) error {
	defer a.Close()
	for a.sorter != nil && !a.satisfied {
		b, err := a.sorter.Next(ctx)
		if err != nil {
			return err
		}
		if b == nil {
			return a.flush(ctx)
		}
		if err := a.addSorted(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

// addSorted aggregates a batch. It yields the groups before the last, which may go on in the next batch.
func (a *sortAggregate) addSorted(ctx context.Context, b *vector.Batch) error {
	a.keys.View(b, a.spec.GetKeys())
	starts, rows := a.runs.Starts(&a.keys), b.Selected()
	last := len(starts) - 1
	for last >= 0 && !starts[last] {
		last--
	}
	if last >= 0 {
		err := a.addRuns(b, rows[:last], starts[:last])
		if err == nil {
			err = a.flush(ctx)
		}
		if err != nil {
			return err
		}
		rows, starts = rows[last:], starts[last:]
	}
	if err := a.addRuns(b, rows, starts); err != nil {
		return err
	}
	if a.calls.long {
		a.runs.Restart()
		return a.flush(ctx)
	}
	if err := a.calls.pieces.makeRoom(ctx); err != nil {
		return err
	}
	if err := a.reserve.Pin(a.calls.footprint()); err != nil {
		return err
	}
	return a.step.CPU.Yield(ctx)
}

func (a *sortAggregate) addRuns(b *vector.Batch, rows []int32, starts []bool) error {
	if len(rows) == 0 {
		return nil
	}
	groups, firsts := a.groups.Take(len(rows)), make([]int32, 0, len(rows))
	for i, start := range starts {
		if start {
			firsts = append(firsts, rows[i])
		}
		groups[i] = int32(a.groupKeys.Len + len(firsts) - 1)
	}
	a.groupKeys.AppendRows(&a.keys, firsts)
	a.calls.resize(a.groupKeys.Len)
	return a.calls.add(&vector.Batch{Cols: b.Cols, Len: b.Len, Sel: rows}, groups)
}

func (a *sortAggregate) Close() {
	a.forget()
	a.runs.Restart()
	if a.sorter != nil {
		order.Close(a.sorter, a.step.Stats)
		a.sorter, a.rows = nil, 0
	}
}
