package order

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/operator"
	"github.com/flottdb/flott/internal/sorter"
)

type merge struct{ merger *sorter.Merger }

// NewMerge returns the source that merges the sorted streams of an edge's producers. The caller closes the inlet.
func NewMerge(step *operator.Step, inlet operator.Inlet, producers int, keys []*pb.SortKey) (operator.Source, error) {
	merger, err := sorter.NewMerger(sorter.MergeOptions{
		Columns: step.Out, Keys: Keys(keys), Streams: producers, Read: inlet.NextFrom, BatchSize: step.BatchSize,
	})
	if err != nil {
		return nil, err
	}
	return merge{merger}, nil
}

func (m merge) Run(ctx context.Context, out operator.Output) error {
	return drain(ctx, m.merger.Next, out)
}

func (m merge) Close() { m.merger.Close() }
