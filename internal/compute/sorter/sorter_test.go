package sorter

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flottdb/flott/internal/compute/sorter/model"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func TestSortMatchesTheReference(t *testing.T) {
	for name, vary := range map[string]func(*rapid.T, *Options){
		"generated": func(*rapid.T, *Options) {},
		"generic":   func(_ *rapid.T, o *Options) { o.CodeGeneration = false },
		"top-n": func(t *rapid.T, o *Options) {
			o.Limit, o.CodeGeneration = rapid.IntRange(1, 1200).Draw(t, "limit"), rapid.Bool().Draw(t, "generated")
		},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			in, account := drawSample(t, 3000), accountOf(plenty)
			o := in.options(account)
			o.BatchSize = rapid.SampledFrom([]int{2048, 1, 67}).Draw(t, "batch size")
			vary(t, &o)
			s := filled(t, o, in.batches(in.rows, o.BatchSize, rapid.Bool().Draw(t, "sparse")))
			expect(t, s.Next, limited(in.sorted(in.rows), o.Limit))
			if len(s.Kernels()) == 0 || slices.Contains(s.Kernels(), "NormalizedKeySorter") == o.CodeGeneration {
				t.Fatalf("sorted with %v", s.Kernels())
			}
			if s.Close(); account.Used() != 0 {
				t.Fatalf("%d bytes are still reserved", account.Used())
			}
		}))
	}
}

func limited(rows []row, limit int) []row {
	if limit == 0 {
		return rows
	}
	return rows[:min(limit, len(rows))]
}

func oneKey(t types.Type, n int, value func(i int) types.Value) sample {
	s := sample{columns: []types.Type{t}, keys: []Key{{}}, rows: make([]row, n)}
	for i := range s.rows {
		s.rows[i] = row{value(i)}
	}
	return s.numbered()
}

func shuffledInts(n int) sample {
	r := rand.New(rand.NewPCG(1, 2))
	return oneKey(bigint, n, func(int) types.Value { return types.Value{Int: r.Int64()} })
}

// Keys of 32 bits each, and then perhaps one that cannot fit, give every layout its turn.
func TestEveryKernelSorts(t *testing.T) {
	if testing.Short() {
		t.Skip("a kernel runs on one goroutine")
	}
	r := rand.New(rand.NewPCG(3, 4))
	for _, m := range model.All() {
		for _, shape := range []string{"random", "ascending", "descending"} {
			in := sample{rows: make([]row, 700)}
			for c := range m.KeyBytes / 4 {
				in.columns, in.keys = append(in.columns, bigint), append(in.keys, Key{Column: c})
				for i := range in.rows {
					in.rows[i] = append(in.rows[i], types.Value{Int: pick[int64](r, 0, 1<<32-1, 1<<32-1, 1<<32-1, r.Int64N(1<<32))})
				}
			}
			if !m.FullyDetermined {
				in.columns, in.keys = append(in.columns, bigint), append(in.keys, Key{Column: len(in.keys)})
				for i := range in.rows {
					in.rows[i] = append(in.rows[i], types.Value{Int: r.Int64()})
				}
			}
			if shape != "random" {
				in.rows = slices.CompactFunc(in.sorted(in.rows), func(a, b row) bool { return slices.Equal(a[:m.KeyBytes/4], b[:m.KeyBytes/4]) })
			}
			if shape == "descending" {
				slices.Reverse(in.rows)
			}
			in = in.numbered()
			s := filled(t, in.options(accountOf(plenty)), in.batches(in.rows, 2048, false))
			s.layout.plan(in.keys, s.seen, position{}, layoutLimits{bits: 8 * m.KeyBytes})
			kernel := factory.CreateSorter(s.layout.model(), true)
			if kernel.Name() != m.Name() {
				t.Fatalf("the factory gave %s for %s", kernel.Name(), m.Name())
			}
			s.worker.table, s.reading = s.buffer.table, true
			s.unread = s.buffer.allRefs(&s.worker.pacer)
			kernel.sort(&s.worker, &s.layout, s.unread)
			expect(t, s.Next, in.sorted(in.rows))
			s.Close()
		}
	}
}

func TestKeysAreNarrowed(t *testing.T) {
	text := types.Of(types.String)
	for want, in := range map[string]sample{
		"LongFullyDeterminedKeySorter":    oneKey(bigint, 10, func(i int) types.Value { return types.Value{Int: 1<<60 - int64(i), Null: i == 3} }),
		"LongIntFullyDeterminedKeySorter": shuffledInts(10),
		"LongLongFullyDeterminedKeySorter": oneKey(text, 10, func(i int) types.Value {
			return types.Value{Text: fmt.Sprintf("https://example.org/a/long/way/down/%d/index.html", i)}
		}),
		"LongLongNonFullyDeterminedKeySorter": oneKey(text, 10, func(i int) types.Value { return types.Value{Text: strings.Repeat(fmt.Sprint(i), 20)} }),
	} {
		s := filled(t, in.options(accountOf(plenty)), in.batches(in.rows, 4, false))
		expect(t, s.Next, in.sorted(in.rows))
		if got := s.Kernels(); !slices.Equal(got, []string{want}) {
			t.Errorf("sorted with %v, want %s", got, want)
		}
		s.Close()
	}
}

// countingCPU counts yields, which measure work, and fails from one of them on.
type countingCPU struct{ yields, failAt int }

func (c *countingCPU) Yield(context.Context) error {
	if c.yields++; c.failAt > 0 && c.yields >= c.failAt {
		return context.Canceled
	}
	return nil
}

func largeSamples() map[string]sample {
	const n = 2*minParallelRows + 777
	// The integers need more rows than the strings before their pages are clustered.
	const ints = cachedBytes/16 + 2*pageRows + 777
	r, text := rand.New(rand.NewPCG(5, 6)), types.Of(types.String)
	return map[string]sample{
		"reversed":   oneKey(bigint, n, func(i int) types.Value { return types.Value{Int: int64(-i)} }),
		"few values": oneKey(bigint, ints, func(int) types.Value { return types.Value{Int: r.Int64N(3) << 50} }),
		"skewed":     oneKey(bigint, ints, func(int) types.Value { return types.Value{Int: r.Int64() >> r.IntN(64), Null: r.IntN(9) == 0} }),
		"urls": oneKey(text, n, func(int) types.Value {
			return types.Value{Text: fmt.Sprintf("%s.example.org/catalogue/products/%d", pick(r, "https://shop", "http://www"), r.IntN(n))}
		}),
	}
}

func TestLargeInputs(t *testing.T) {
	for name, in := range largeSamples() {
		want, batches := in.sorted(in.rows), in.batches(in.rows, 3000, false)
		for _, cores := range []int{1, 2} {
			t.Run(fmt.Sprintf("%s on %d cores", name, cores), func(t *testing.T) {
				if testing.Short() && cores == 1 {
					t.Skip("one core runs one goroutine")
				}
				o, cpu := in.options(accountOf(plenty)), &countingCPU{}
				o.Cores, o.CPU = cores, cpu
				s := filled(t, o, batches)
				defer s.Close()
				expect(t, s.Next, want)
				if passes := cpu.yields * stretchRows / len(want); passes < 1 || passes > 40 {
					t.Errorf("the sort yielded as for %d passes over the rows", passes)
				}
			})
		}
	}
}

func TestCancelEndsTheSortAtTheNextYield(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	in := oneKey(types.Of(types.String), cachedEntries+100, func(int) types.Value {
		return types.Value{Text: fmt.Sprintf("%d/a/path/that/many/share/%d", r.IntN(3), r.Int64())}
	})
	batches := in.batches(in.rows, 2048, false)
	step := 2
	if testing.Short() {
		step = 18
	}
	for _, generated := range []bool{true, false} {
		for after := 1; after < 40; after += step {
			o, cpu := in.options(accountOf(plenty)), &countingCPU{}
			o.CPU, o.CodeGeneration = cpu, generated
			s := filled(t, o, batches)
			cpu.failAt = cpu.yields + after
			if _, err := s.Next(context.Background()); !errors.Is(err, context.Canceled) || cpu.yields != cpu.failAt {
				t.Fatalf("cancelled at yield %d, ended at %d with %v", cpu.failAt, cpu.yields, err)
			}
			s.Close()
		}
	}
}

func TestTopNHoldsLittleMemory(t *testing.T) {
	// Every row beats all before it, which is the worst case.
	in := oneKey(bigint, 100_000, func(i int) types.Value { return types.Value{Int: int64(-i)} })
	account := accountOf(plenty)
	o := in.options(account)
	o.Limit = 10
	s := filled(t, o, in.batches(in.rows, 500, false))
	defer s.Close()
	expect(t, s.Next, in.sorted(in.rows)[:10])
	if account.Peak() > 100<<10 {
		t.Errorf("the peak was %d bytes", account.Peak())
	}
}

func TestNestedPayloadTravelsWithItsRow(t *testing.T) {
	list := types.Nested(types.Array, types.Field{Type: bigint})
	in := sample{columns: []types.Type{bigint, list}, keys: []Key{{Descending: true}}}
	var batches []*vector.Batch
	for i := range int64(50) {
		b := vector.NewBatch(in.columns)
		b.Len = 1
		b.Cols[0].Fill(types.Value{Int: i}, 1)
		b.Cols[1].Reset(1)
		b.Cols[1].Spans[0] = vector.Span{Len: 2}
		b.Cols[1].Children[0].Fill(types.Value{Int: 10 * i}, 2)
		batches = append(batches, b)
	}
	for _, budget := range []int64{plenty, 1 << 10} {
		s, want := filled(t, in.options(accountOf(budget)), batches), int64(49)
		for b, err := s.Next(context.Background()); b != nil || err != nil; b, err = s.Next(context.Background()) {
			if err != nil {
				t.Fatal(err)
			}
			for _, span := range b.Cols[1].Spans {
				if got := b.Cols[1].Children[0].Ints[span.Off:][:span.Len]; !slices.Equal(got, []int64{10 * want, 10 * want}) {
					t.Fatalf("the row of key %d has %v", want, got)
				}
				want--
			}
		}
		if s.Close(); want != -1 {
			t.Errorf("%d rows are missing", want+1)
		}
	}
}

func TestBadKeysAreRefused(t *testing.T) {
	columns := []types.Type{types.Nested(types.Array, types.Field{Type: bigint})}
	for want, key := range map[string]Key{
		"sort key 1 has type ARRAY<BIGINT>, which has no order": {Column: 0},
		"sort key 1 is column 1, but there are 1 columns":       {Column: 1},
	} {
		if _, err := New(Options{Columns: columns, Keys: []Key{key}}); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
