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
		switch {
		case tooLarge && level < spill.MaxLevel && buildPart.Rows < total-total/10:
			err = j.divide(ctx, buildPart, probePart, level+1)
		case tooLarge && j.matcher.searcher.hasOrder() && probePart.Rows > j.step.BatchSize:
			err = j.joinInSortedChunks(ctx, buildPart, probePart)
		default:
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

// eachBatch calls visit with some batches, until it reports false.
type eachBatch func(visit func(b *vector.Batch) (more bool, err error)) error

func (j *tableJoin) joinInChunks(ctx context.Context, build, probe *spill.Part) error {
	marks := j.lastingMarks(probe)
	defer memory.Free(marks)
	return j.inChunks(ctx, build.Each, build.Rows, func(last bool) error {
		at := 0
		return probe.Each(func(b *vector.Batch) (bool, error) {
			err := j.joinBlock(ctx, b, marks, at, last)
			at += b.Len
			return !j.satisfied, err
		})
	})
}

// lastingMarks returns pooled marks for the rows of a probe part, if the join needs them from chunk to chunk.
func (j *tableJoin) lastingMarks(probe *spill.Part) []bool {
	if j.probe == none {
		return nil
	}
	return memory.Zeroed[bool](probe.Rows)
}

// inChunks makes one chunk after another of so many build rows the table, and has probe match the probe rows with each.
func (j *tableJoin) inChunks(ctx context.Context, build eachBatch, rows int, probe func(last bool) error) error {
	chunk := j.newTable()
	defer chunk.Close()
	joinChunk := func() error {
		defer chunk.Close()
		if err := chunk.buildIndex(ctx, j.step.CPU, j.matcher.searcher); err != nil {
			return err
		}
		j.use(chunk)
		if err := probe(rows == 0); err != nil {
			return err
		}
		return j.emitBuildRows(ctx)
	}
	if rows == 0 {
		return joinChunk()
	}
	return build(func(b *vector.Batch) (bool, error) {
		if rows -= b.Len; chunk.keep(b) && rows > 0 {
			return true, j.step.CPU.Yield(ctx)
		}
		err := joinChunk()
		return !j.satisfied, err
	})
}

// joinBlock joins a chunk with the probe rows whose lasting marks start at a place.
func (j *tableJoin) joinBlock(ctx context.Context, b *vector.Batch, marks []bool, at int, last bool) error {
	if j.probe == none {
		marks = j.freshMarks(b)
	} else {
		marks = marks[at : at+b.Len]
	}
	if err := j.step.CPU.Yield(ctx); err != nil {
		return err
	}
	if err := j.match(ctx, b, marks); err != nil || !last {
		return err
	}
	return j.emitProbeRows(ctx, b, marks)
}
