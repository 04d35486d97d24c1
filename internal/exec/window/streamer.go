package window

import (
	"context"

	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/data/vector"
)

// streamer computes a percentile over whole partitions, which needs no sort. It leaves a short stretch to its aggregator.
// In a long one it reads each partition a few times, a batch at a time, so the partition need not fit in memory.
type streamer struct {
	*aggregator
	// part has the result for this partition, if it is not empty.
	partition span
}

func (k *streamer) compute(ctx context.Context, s *stretch, at *places, out *vector.Vector) error {
	if s.len() <= indexedBatches*k.step.BatchSize {
		return k.aggregator.compute(ctx, s, at, out)
	}
	out.Reset(len(at.of))
	for i := range at.of {
		if partition := at.of[i].partition; partition != k.partition {
			if err := k.stream(ctx, s, partition); err != nil {
				return err
			}
		}
		if out.Floats[i] = k.part.Floats[0]; k.part.IsNull(0) {
			out.SetNull(i)
		}
	}
	return nil
}

func (k *streamer) stream(ctx context.Context, s *stretch, partition span) error {
	totals := k.totals.(aggregate.Streaming)
	totals.Resize(0)
	totals.Resize(1)
	scan := func(visit func(piece []byte)) error {
		for rest := partition; rest.len() > 0; {
			rows := span{rest.from, rest.from + min(rest.len(), int32(k.step.BatchSize))}
			if err := k.feed(ctx, s, totals, 0, []piece{{nodes: rows}}); err != nil {
				return err
			}
			if kept := totals.Kept(0); len(kept) > 0 {
				visit(kept)
				totals.Keep(0, kept[:0])
			}
			rest.from = rows.to
		}
		return nil
	}
	var size int64
	k.partition = partition
	if err := scan(func(piece []byte) { size += int64(len(piece)) }); err != nil || size == 0 {
		k.part.ResetNull(1)
		return err
	}
	return totals.StreamResult(0, size, scan, k.part)
}

func (k *streamer) forget() {
	k.aggregator.forget()
	k.partition = span{}
}
