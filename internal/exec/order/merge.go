package order

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/sorter"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

type merger interface {
	Next(ctx context.Context) (*vector.Batch, error)
	Close()
}

type merge struct{ merger }

// NewMerge returns the source that merges the sorted streams of an edge's producers. The caller closes the inlet.
func NewMerge(step *operator.Step, inlet operator.Inlet, producers int, keys []*pb.SortKey) (source operator.Source, err error) {
	options := sorter.MergeOptions{Columns: step.Out, Keys: Keys(keys), Streams: producers, Read: inlet.NextFrom, BatchSize: step.BatchSize}
	var m merge
	// One core merges two streams as fast as their producers gather them.
	if cores := step.CPU.Cores(); producers > 2 && cores > 1 {
		m.merger, err = sorter.NewParallelMerger(options, parallel(step.CPU), cores, step.Memory.Reserve("the merge"))
	} else {
		m.merger, err = sorter.NewMerger(options)
	}
	return m, err
}

func (m merge) Run(ctx context.Context, out operator.Output) error {
	return operator.Drain(ctx, m.Next, out)
}
