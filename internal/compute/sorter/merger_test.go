package sorter

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/flottdb/flott/internal/data/vector"
)

func startMerge(t failer, o MergeOptions, parallel bool, budget int64) (next func(context.Context) (*vector.Batch, error), stop func()) {
	if !parallel {
		m := newMerger(o)
		return m.Next, m.Close
	}
	m, err := NewParallelMerger(o, inParallel, 3, accountOf(budget).Reserve("the merge"))
	if err != nil {
		t.Fatalf("%v", err)
	}
	m.rangeRows = 5
	return m.Next, m.Close
}

func TestMergeMatchesTheReference(t *testing.T) {
	for name, streamCount := range map[string]*rapid.Generator[int]{"two": rapid.Just(2), "any": rapid.IntRange(1, 70), "parallel": rapid.IntRange(2, 12)} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			in, r := drawSample(t, 2000), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "deal"), 0))
			rows := make([][]row, streamCount.Draw(t, "streams"))
			for chunk := range slices.Chunk(in.rows, pick(r, 1, 1, 30, 1500)) {
				i := r.IntN(len(rows))
				rows[i] = append(rows[i], chunk...)
			}
			streams, lent := make([][]*vector.Batch, len(rows)), make([]*vector.Batch, len(rows))
			for i := range streams {
				streams[i] = in.batches(in.sorted(rows[i]), pick(r, 1, 7, 100, 2048), false)
			}
			read := func(_ context.Context, i int) (*vector.Batch, error) {
				if lent[i] != nil {
					lent[i].Release()
				}
				if lent[i] = nil; len(streams[i]) > 0 {
					lent[i], streams[i] = streams[i][0], streams[i][1:]
				}
				return lent[i], nil
			}
			options := MergeOptions{Columns: in.columns, Keys: in.keys, Streams: len(rows), Read: read, BatchSize: pick(r, 1, 50, 2048)}
			next, stop := startMerge(t, options, name == "parallel", pick[int64](r, 1<<12, plenty))
			defer stop()
			expect(t, next, in.sorted(slices.Concat(rows...)))
		}))
	}
}
