// Package order holds the steps that order rows: the sort, which is also the Top-N, and the merge of sorted streams.
package order

import (
	"context"
	"math"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/operator"
	"github.com/flottdb/flott/internal/sorter"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// Keys converts the sort keys of a job graph.
func Keys(keys []*pb.SortKey) []sorter.Key {
	converted := make([]sorter.Key, len(keys))
	for i, k := range keys {
		converted[i] = sorter.Key{Column: int(k.GetColumn()), Descending: k.GetDescending(), NullsLast: k.GetNullsLast()}
	}
	return converted
}

// SorterOptions returns the options with which a step sorts rows on its task's memory, disk and cores.
func SorterOptions(step *operator.Step, columns []types.Type, keys []sorter.Key) sorter.Options {
	return sorter.Options{
		Columns: columns, Keys: keys, BatchSize: step.BatchSize, CodeGeneration: config.SorterCodeGeneration.Get(step.Config),
		Memory: step.Memory.Reserve("the sort"), Spill: step.Spill, CPU: step.CPU,
		// The peers sort at the same time, so a task takes only the cores that they leave.
		Cores: step.CPU.Cores() / max(step.Peers.Count, 1),
		Parallel: func(ctx context.Context, n int, work func(context.Context, sorter.CPU, int) error) error {
			return step.CPU.Parallel(ctx, n, func(ctx context.Context, cpu operator.CPU, i int) error { return work(ctx, cpu, i) })
		},
	}
}

// Record notes a sorter's kernels and spilled bytes in the statistics of its step.
func Record(stats *pb.OperatorStats, s *sorter.Sorter) {
	stats.Sorters, stats.SpilledBytes = s.Kernels(), s.SpilledBytes()
}

type sort struct {
	step   *operator.Step
	sorter *sorter.Sorter
	// wantsNothing marks a limit of 0.
	wantsNothing bool
}

// NewSort returns the operator that orders a task's rows. With a limit, it yields no more than so many.
func NewSort(step *operator.Step, spec *pb.Sort) (operator.Operator, error) {
	options := SorterOptions(step, step.In, Keys(spec.GetKeys()))
	options.Limit = int(min(spec.GetLimit(), math.MaxInt))
	s, err := sorter.New(options)
	if err != nil {
		return nil, err
	}
	return &sort{step: step, sorter: s, wantsNothing: spec.Limit != nil && options.Limit == 0}, nil
}

func (s *sort) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	if s.wantsNothing {
		return false, nil
	}
	err := s.sorter.Add(ctx, b)
	return err == nil, err
}

func (s *sort) Finish(ctx context.Context) error {
	// The following steps finish before this one is closed, and may need the memory.
	defer s.Close()
	return drain(ctx, s.sorter.Next, s.step.Next)
}

func (s *sort) Close() {
	Record(s.step.Stats, s.sorter)
	s.sorter.Close()
}

// drain pushes the batches that next yields, until there are none or out has had enough.
func drain(ctx context.Context, next func(context.Context) (*vector.Batch, error), out operator.Output) error {
	for {
		b, err := next(ctx)
		if b == nil || err != nil {
			return err
		}
		if more, err := out.Push(ctx, b); !more || err != nil {
			return err
		}
	}
}
