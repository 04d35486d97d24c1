package join

import (
	"context"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/vector"
)

// A join whose build side has gone to disk divides its probe side in the same way, and then joins part with part.
// A build part that is still too large is divided again. One that does not shrink, because it is mostly one key or the join
// has none, is loaded a chunk at a time, and its probe part is read once for each chunk.

// spillStepBytes is how much of a table is divided at a time.
const spillStepBytes = 512 << 10

// share returns the memory that one more table can count on.
func (j *tableJoin) share() int64 { return j.step.Memory.Reserve(holder).Share() }

func (j *tableJoin) joinPartitions(ctx context.Context, build, probe *spill.Partitions, level int) error {
	total := 0
	for i := range build.Parts {
		total += build.Parts[i].Rows
	}
	for i := 0; i < spill.Fanout && !j.satisfied; i++ {
		buildPart, probePart := &build.Parts[i], &probe.Parts[i]
		if buildPart.Rows == 0 && !j.needsUnmatchedProbe() || probePart.Rows == 0 && j.build != unmatched {
			continue
		}
		// In memory, with spare capacity and an index, rows take about three times their size on disk.
		tooLarge := 3*buildPart.Bytes > j.share()/2
		var err error
		if tooLarge && level < spill.MaxLevel && buildPart.Rows < total-total/10 {
			err = j.divide(ctx, buildPart, probePart, level+1)
		} else {
			err = j.joinInChunks(ctx, buildPart, probePart)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *tableJoin) divide(ctx context.Context, buildPart, probePart *spill.Part, level int) error {
	build, err := j.step.Spill.NewPartitions(j.buildColumns, buildKeys(j.spec.GetKeys()), level, j.share())
	if err != nil {
		return err
	}
	defer build.Close()
	probe, err := j.step.Spill.NewPartitions(j.step.In, j.matcher.probeKeys, level, j.share())
	if err != nil {
		return err
	}
	defer probe.Close()
	for from, to := range map[*spill.Part]*spill.Partitions{buildPart: build, probePart: probe} {
		err := from.Each(func(b *vector.Batch) (bool, error) {
			if err := j.step.CPU.Yield(ctx); err != nil {
				return false, err
			}
			return true, to.Add(b)
		})
		if err == nil {
			err = seal(to, j.step)
		}
		if err != nil {
			return err
		}
	}
	return j.joinPartitions(ctx, build, probe, level)
}

func (j *tableJoin) joinInChunks(ctx context.Context, build, probe *spill.Part) error {
	var marks []bool
	if j.probe != none {
		marks = memory.Zeroed[bool](probe.Rows)
		defer memory.Free(marks)
	}
	chunk, left := newTable(j.step, j.spec.GetKeys(), j.buildColumns), build.Rows
	defer chunk.Close()
	if left == 0 {
		return j.joinChunk(ctx, chunk, probe, marks, true)
	}
	return build.Each(func(b *vector.Batch) (bool, error) {
		if left -= b.Len; chunk.keep(b) && left > 0 {
			return true, j.step.CPU.Yield(ctx)
		}
		err := j.joinChunk(ctx, chunk, probe, marks, left == 0)
		return !j.satisfied, err
	})
}

// joinChunk joins a probe part, whose rows' marks last from chunk to chunk, with some of its build part. It empties the chunk.
func (j *tableJoin) joinChunk(ctx context.Context, chunk *table, probe *spill.Part, marks []bool, last bool) error {
	defer chunk.Close()
	if err := chunk.buildIndex(ctx, j.step.CPU); err != nil {
		return err
	}
	j.use(chunk)
	err := probe.Each(func(b *vector.Batch) (bool, error) {
		var batchMarks []bool
		if j.probe == none {
			batchMarks = j.freshMarks(b)
		} else {
			batchMarks, marks = marks[:b.Len], marks[b.Len:]
		}
		if err := j.step.CPU.Yield(ctx); err != nil {
			return false, err
		}
		err := j.match(ctx, b, batchMarks)
		if err == nil && last {
			err = j.emitProbeRows(ctx, b, batchMarks)
		}
		return !j.satisfied, err
	})
	if err != nil {
		return err
	}
	return j.emitBuildRows(ctx)
}
