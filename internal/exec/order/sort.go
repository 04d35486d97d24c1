// Package order holds the steps that order rows: the sort, which is also the Top-N, and the merge of sorted streams.
package order

import (
	"context"
	"math"
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/sorter"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// Keys converts the sort keys of a job graph.
func Keys(keys []*pb.SortKey) []sorter.Key {
	return xslices.Map(keys, func(k *pb.SortKey) sorter.Key {
		return sorter.Key{Column: int(k.GetColumn()), Descending: k.GetDescending(), NullsLast: k.GetNullsLast()}
	})
}

// Ascending returns the order that brings equal values of the columns together: each ascending, with NULLs first.
func Ascending(columns []uint32) []sorter.Key {
	return xslices.Map(columns, func(column uint32) sorter.Key { return sorter.Key{Column: int(column)} })
}

// SorterOptions returns the options with which a step sorts rows on its task's memory, disk and cores.
func SorterOptions(step *operator.Step, columns []types.Type, keys []sorter.Key) sorter.Options {
	return sorter.Options{
		Columns: columns, Keys: keys, BatchSize: step.BatchSize, CodeGeneration: config.SorterCodeGeneration.Get(step.Config),
		Memory: step.Memory.Reserve("the sort"), Spill: step.Spill, CPU: step.CPU,
		// The peers sort at the same time, so a task takes only the cores that they leave.
		Cores:    step.CPU.Cores() / max(step.Peers.Count, 1),
		Parallel: parallel(step.CPU),
	}
}

func parallel(cpu operator.CPU) sorter.Parallel {
	return func(ctx context.Context, n int, work func(context.Context, sorter.CPU, int) error) error {
		return cpu.Parallel(ctx, n, func(ctx context.Context, cpu operator.CPU, i int) error { return work(ctx, cpu, i) })
	}
}

// Close closes a sorter, and adds its kernels and spilled bytes to the statistics of its step.
func Close(s *sorter.Sorter, stats *pb.OperatorStats) {
	stats.SpilledBytes += s.SpilledBytes()
	for _, kernel := range s.Kernels() {
		if !slices.Contains(stats.Sorters, kernel) {
			stats.Sorters = append(stats.Sorters, kernel)
		}
	}
	s.Close()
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
	return operator.Drain(ctx, s.sorter.Next, s.step.Next)
}

func (s *sort) Close() { Close(s.sorter, s.step.Stats) }
