// Package window computes window functions over rows that arrive sorted by partition and order.
package window

import (
	"context"
	"errors"
	"math"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// kernel computes one call.
type kernel interface {
	// compute writes the call's values for some rows of a stretch.
	compute(ctx context.Context, s *stretch, at *places, out *vector.Vector) error
	// forget frees what the kernel has derived from the stretch.
	forget()
}

// window collects a stretch of whole partitions, at least a batch long, and then computes and yields its rows.
// The rows wait in a queue that can spill. The columns that the calls look up are also in a table that can spill.
type window struct {
	step    *operator.Step
	kernels []kernel
	cutter  *cutter
	stretch *stretch
	queue   *spill.Queue
	pinned  *memory.Reservation

	places    places
	results   *vector.Batch
	out       vector.Batch
	satisfied bool
}

// Schema returns the column types that a window yields.
func Schema(spec *pb.Window, in []types.Type, functions user.Set) ([]types.Type, error) {
	out := slices.Clone(in)
	for _, call := range spec.GetCalls() {
		signature, err := functions.Window(call.GetFunction(), operator.Pick(in, call.GetColumns()))
		if err != nil {
			return nil, err
		}
		out = append(out, signature.Result)
	}
	return out, nil
}

// New returns a window operator.
func New(step *operator.Step, spec *pb.Window) (operator.Operator, error) {
	const holder = "a partition of a window"
	w := &window{
		step: step, cutter: newCutter(step, spec), stretch: &stretch{present: make([]*marks, len(step.In))},
		queue: step.Spill.NewQueue(step.In, step.BatchSize, step.Memory.Reserve(holder)), pinned: step.Memory.Reserve(holder),
		results: step.Arena.NewBatch(step.Out[len(step.In):]),
	}
	for _, call := range spec.GetCalls() {
		k, err := newKernel(step, spec, call, w.stretch)
		if err != nil {
			return nil, err
		}
		w.kernels = append(w.kernels, k)
	}
	w.stretch.values = step.Spill.NewTable(operator.Pick(step.In, w.stretch.columns), step.Memory.Reserve(holder))
	return w, nil
}

func newKernel(step *operator.Step, spec *pb.Window, call *pb.WindowCall, s *stretch) (kernel, error) {
	if rank, ok := rankings[call.GetFunction()]; ok {
		return &ranking{call: call, rank: rank}, nil
	}
	frames := newFramer(spec, call.GetFrame(), s)
	if aggregate.HasWindow(call.GetFunction()) {
		return newPicker(step, call, frames, s), nil
	}
	signature, err := step.User.Aggregate(call.GetFunction(), operator.Pick(step.In, call.GetColumns()))
	switch {
	case err != nil:
		return nil, err
	case signature.Percentile && call.Frame == nil:
		return &streamer{aggregator: newAggregator(step, call, signature, frames, s)}, nil
	case signature.Percentile:
		return newSlider(step, call, frames, s, newPercentiles(step, call, s)), nil
	case signature.Name == aggregate.ApproxCountDistinct && call.Frame != nil:
		return newSlider(step, call, frames, s, &distinctCounts{}), nil
	}
	return newAggregator(step, call, signature, frames, s), nil
}

func (w *window) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	rows, edges := b.Selected(), w.cutter.edges(b)
	last := len(edges) - 1
	for last >= 0 && edges[last] != newPartition {
		last--
	}
	if last >= 0 && w.stretch.len()+last >= w.step.BatchSize {
		err := w.keep(b, rows[:last], edges[:last])
		if err == nil {
			err = w.Finish(ctx)
		}
		if err != nil {
			return false, err
		}
		rows, edges = rows[last:], edges[last:]
	}
	return !w.satisfied, w.keep(b, rows, edges)
}

func (w *window) keep(b *vector.Batch, rows []int32, edges []edge) error {
	if len(rows) == 0 {
		return nil
	}
	if w.stretch.len()+len(rows) > math.MaxInt32 {
		return errors.New("one partition of a window has over two billion rows")
	}
	kept := vector.Batch{Cols: b.Cols, Len: b.Len, Sel: rows}
	if err := w.stretch.add(&kept, edges); err != nil {
		return err
	}
	if err := w.pinned.Pin(w.stretch.marksFootprint()); err != nil {
		return err
	}
	return w.queue.Add(&kept)
}

// Finish yields the stretch, and leaves the window ready for another.
func (w *window) Finish(ctx context.Context) error {
	defer w.Close()
	if w.satisfied {
		return nil
	}
	if err := w.queue.Settle(); err != nil {
		return err
	}
	w.step.Stats.SpilledBytes += w.queue.SpilledBytes()
	w.places.restart()
	return w.queue.Each(func(b *vector.Batch) (more bool, err error) {
		if err := w.stretch.values.MakeRoom(); err != nil {
			return false, err
		}
		w.places.advance(w.stretch, b)
		for i, k := range w.kernels {
			if err := k.compute(ctx, w.stretch, &w.places, w.results.Cols[i]); err != nil {
				return false, err
			}
		}
		w.out.Cols, w.out.Len = append(append(w.out.Cols[:0], b.Cols...), w.results.Cols...), b.Len
		more, err = w.step.Next.Push(ctx, &w.out)
		w.satisfied = !more
		return more, err
	})
}

func (w *window) Close() {
	for _, k := range w.kernels {
		k.forget()
	}
	w.queue.Clear()
	w.step.Stats.SpilledBytes += w.stretch.release()
	w.pinned.Release()
}
