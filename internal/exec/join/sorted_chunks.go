package join

import (
	"context"
	"slices"

	"github.com/flottdb/flott/internal/compute/sorter"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/order"
)

// sortedPart is a spilled part in the order of the first branch's first dimension, in blocks that can be read singly.
type sortedPart struct {
	file   *spill.File
	blocks []sortedBlock
	// batch is the block last read.
	batch *vector.Batch
}

type sortedBlock struct {
	offset int64
	// first is the number of rows before the block.
	first, rows int
	zones       []zone
}

// hasOrder reports whether there is a searcher, and it has a dimension to sort spilled rows by.
func (s *searcher) hasOrder() bool { return s != nil && len(s.branches[0].sorted) > 0 }

// joinInSortedChunks is joinInChunks after sorting both parts, so that a chunk covers a narrow range of values
// and needs only the blocks of probe rows that reach into it.
func (j *tableJoin) joinInSortedChunks(ctx context.Context, buildPart, probePart *spill.Part) error {
	s := j.matcher.searcher
	var build, probe sortedPart
	defer build.close()
	defer probe.close()
	if err := j.sortPart(ctx, &build, buildPart, j.buildColumns, s.build); err != nil {
		return err
	}
	if err := j.sortPart(ctx, &probe, probePart, j.step.In, s.probe); err != nil {
		return err
	}
	marks, chunk := j.lastingMarks(probePart), make([]zone, len(s.branches))
	defer memory.Free(marks)
	load := func(visit func(*vector.Batch) (bool, error)) error {
		for _, block := range build.blocks {
			if _, err := build.file.ReadAt(block.offset, build.batch); err != nil {
				return err
			}
			widen(chunk, s.build, build.batch)
			if more, err := visit(build.batch); !more || err != nil {
				return err
			}
		}
		return nil
	}
	return j.inChunks(ctx, load, buildPart.Rows, func(last bool) error {
		defer clear(chunk)
		for _, block := range probe.blocks {
			if j.satisfied || j.exhausted() || !j.needsBlock(block, chunk, marks) && (!last || j.probe == none) {
				continue
			}
			if _, err := probe.file.ReadAt(block.offset, probe.batch); err != nil {
				return err
			}
			if err := j.joinBlock(ctx, probe.batch, marks, block.first, last); err != nil {
				return err
			}
		}
		return nil
	})
}

// needsBlock reports whether a block of probe rows may have a match in a chunk that changes the result.
func (j *tableJoin) needsBlock(block sortedBlock, chunk []zone, marks []bool) bool {
	return mayMatch(j.matcher.searcher.branches, block.zones, chunk) &&
		(j.pairs || j.probe == none || slices.Contains(marks[block.first:block.first+block.rows], false))
}

// exhausted reports whether the join yields only build rows, and the table has none left that can match.
func (j *tableJoin) exhausted() bool {
	return j.matcher.searcher.removes && j.table.ranges != nil && !slices.ContainsFunc(j.table.ranges, (*rangeIndex).hasRows)
}

func (j *tableJoin) sortPart(ctx context.Context, sorted *sortedPart, part *spill.Part, columns []types.Type, sides []*side) error {
	width, by := len(columns), sides[0]
	withValue := append(slices.Clip(columns), by.exprs.Types()[0])
	s, err := sorter.New(order.SorterOptions(j.step, withValue, []sorter.Key{{Column: width}}))
	if err != nil {
		return err
	}
	defer order.Close(s, j.step.Stats)
	value := vector.New(withValue[width])
	defer value.Release()
	err = part.Each(func(b *vector.Batch) (bool, error) {
		by.evaluate(b, b.Selected())
		value.ResetNull(b.Len)
		for _, row := range by.passed {
			value.Nulls.Clear(int(row))
		}
		value.Const = false
		value.Scatter(by.values.Cols[0], by.passed)
		if err := s.Add(ctx, &vector.Batch{Cols: append(slices.Clip(b.Cols), value), Len: b.Len}); err != nil {
			return false, err
		}
		return true, j.step.CPU.Yield(ctx)
	})
	if err != nil {
		return err
	}
	if sorted.file, err = j.step.Spill.Create(); err != nil {
		return err
	}
	sorted.batch = vector.NewBatch(columns)
	for first := 0; ; {
		b, err := s.Next(ctx)
		if b == nil || err != nil {
			j.step.Stats.SpilledBytes += sorted.file.Size()
			return err
		}
		rows := &vector.Batch{Cols: b.Cols[:width], Len: b.Len}
		block := sortedBlock{offset: sorted.file.Size(), first: first, rows: b.Len, zones: make([]zone, len(sides))}
		widen(block.zones, sides, rows)
		sorted.blocks, first = append(sorted.blocks, block), first+b.Len
		if err := sorted.file.Write(rows); err != nil {
			return err
		}
		if err := j.step.CPU.Yield(ctx); err != nil {
			return err
		}
	}
}

func (p *sortedPart) close() {
	if p.file != nil {
		p.file.Close()
		p.batch.Release()
	}
}
