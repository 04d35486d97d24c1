package sorter

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

var benchmarkRows = flag.Int("rows", 10_000_000, "the number of rows that the benchmarks sort")

// shape describes random input: a key for each entry of bits, which is a string of 20 hex digits for 0, and then a payload.
type shape []int

func (s shape) generate(rows int) (in sample, batches []*vector.Batch) {
	r := rand.New(rand.NewPCG(1, 1))
	for c, bits := range s {
		in.columns, in.keys = append(in.columns, bigint), append(in.keys, Key{Column: c})
		if bits == 0 {
			in.columns[c] = types.Of(types.String)
		}
	}
	in.columns = append(in.columns, bigint)
	for ; rows > 0; rows -= 2048 {
		b := vector.NewBatch(in.columns)
		b.Len = min(rows, 2048)
		for c, bits := range append(slices.Clone(s), 31) {
			v := b.Cols[c]
			v.Reset(b.Len)
			for i := range b.Len {
				if bits == 0 {
					v.SetBytes(i, fmt.Appendf(nil, "%016x%04x", r.Uint64(), r.IntN(1<<16)))
				} else {
					v.Ints[i] = int64(r.Uint64() >> (64 - bits))
				}
			}
		}
		batches = append(batches, b)
	}
	return in, batches
}

var queryShapes = []struct {
	name string
	shape
}{{"int64", shape{63}}, {"two ints", shape{10, 31}}, {"string", shape{0}}}

func reportPerRow(b *testing.B, rows int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}

func discard(b *testing.B, next func(context.Context) (*vector.Batch, error)) {
	for {
		batch, err := next(context.Background())
		if err != nil {
			b.Fatal(err)
		}
		if batch == nil {
			return
		}
	}
}

// BenchmarkKernel times the writing and sorting of entries on one core.
func BenchmarkKernel(b *testing.B) {
	for i, keys := range []shape{{64}, {64, 32}, {64, 64, 64}} {
		for _, kind := range []string{"generated", "generic"} {
			b.Run(fmt.Sprintf("%d bytes/%s", []int{8, 12, 24}[i], kind), func(b *testing.B) {
				in, batches := keys.generate(*benchmarkRows)
				o := in.options(accountOf(plenty))
				o.CodeGeneration = kind == "generated"
				s := filled(b, o, batches)
				defer s.Close()
				for b.Loop() {
					memory.Free(s.sorted)
					if err := s.sortBuffer(); err != nil {
						b.Fatal(err)
					}
				}
				reportPerRow(b, *benchmarkRows)
			})
		}
	}
}

// BenchmarkSorter times all of a sort: copying in, sorting, and gathering every row.
func BenchmarkSorter(b *testing.B) {
	run := func(name string, keys shape, rows, limit int) {
		b.Run(name, func(b *testing.B) {
			in, batches := keys.generate(rows)
			o := in.options(accountOf(plenty))
			o.Limit = limit
			for b.Loop() {
				s := filled(b, o, batches)
				discard(b, s.Next)
				s.Close()
			}
			reportPerRow(b, rows)
		})
	}
	for _, q := range queryShapes {
		run(q.name, q.shape, *benchmarkRows, 0)
		run(q.name+" top 100", q.shape, *benchmarkRows, 100)
	}
	run("ten rows", shape{63}, 10, 0)
}

func BenchmarkMerger(b *testing.B) {
	for _, q := range queryShapes {
		for _, c := range []struct {
			streams  int
			parallel bool
		}{{2, false}, {16, false}, {16, true}} {
			k := c.streams
			b.Run(fmt.Sprintf("%s/%d streams/parallel=%t", q.name, k, c.parallel), func(b *testing.B) {
				in, batches := q.generate(*benchmarkRows)
				var streams [][]*vector.Batch
				for part := range slices.Chunk(batches, (len(batches)+k-1)/k) {
					s := filled(b, in.options(accountOf(plenty)), part)
					for _, batch := range part {
						sorted, _ := s.Next(context.Background())
						batch.Reset()
						batch.Append(sorted)
					}
					s.Close()
					streams = append(streams, part)
				}
				for b.Loop() {
					at := make([]int, len(streams))
					read := func(_ context.Context, i int) (*vector.Batch, error) {
						if at[i]++; at[i] > len(streams[i]) {
							return nil, nil
						}
						return streams[i][at[i]-1], nil
					}
					options := MergeOptions{Columns: in.columns, Keys: in.keys, Streams: len(streams), Read: read, BatchSize: 2048}
					next, stop := startMerge(b, options, c.parallel, plenty)
					discard(b, next)
					stop()
				}
				reportPerRow(b, *benchmarkRows)
			})
		}
	}
}
