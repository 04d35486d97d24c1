package sorter

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"pgregory.net/rapid"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

type row = []types.Value

// sample is rows to sort. Their last column numbers them, so that a result shows whether equal rows kept their order.
type sample struct {
	columns []types.Type
	keys    []Key
	rows    []row
}

// sorted is the reference order.
func (s sample) sorted(rows []row) []row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b row) int {
		for _, k := range s.keys {
			x, y := a[k.Column], b[k.Column]
			c := x.Compare(y)
			if anyNull := x.Null || y.Null; anyNull && k.NullsLast || !anyNull && k.Descending {
				c = -c
			}
			if c != 0 {
				return c
			}
		}
		return 0
	})
}

var bigint = types.Of(types.BigInt)

var keyTypes = []types.Type{
	types.Of(types.Null), types.Of(types.Boolean), bigint, types.Of(types.Timestamp), types.Of(types.Double),
	types.DecimalOf(38, 2), types.Of(types.String), types.Of(types.String), types.Of(types.Bytes),
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// valuesOf returns a source of values of one randomly chosen distribution.
func valuesOf(r *rand.Rand, kind types.Kind) func() types.Value {
	shift, base, extremes := r.IntN(64), pick(r, 0, r.Int64()), r.IntN(3) == 0
	integer := func() int64 {
		if extremes && r.IntN(8) == 0 {
			return pick[int64](r, math.MinInt64, math.MaxInt64, -1, 0)
		}
		return base + int64(r.Uint64())>>shift
	}
	stem := strings.Repeat(pick(r, "\x00", "a", "\xff", "http://"), pick(r, 0, 0, 1, 5, 40, 300))
	alphabet, longest := pick(r, "\x00", "\x00\x01", "ab\xff", "0123456789abcdef"), pick(r, 1, 3, 9, 17, 60)
	return func() types.Value {
		switch kind {
		case types.Null:
			return types.Value{Null: true}
		case types.Boolean:
			return types.Value{Int: r.Int64N(2)}
		case types.Double:
			if extremes {
				return types.Value{Float: pick(r, 0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1),
					math.MaxFloat64, 5e-324, -5e-324, math.Float64frombits(r.Uint64()))}
			}
			return types.Value{Float: float64(integer()) / 8}
		case types.Decimal:
			if extremes && r.IntN(50) == 0 || shift < 10 {
				return types.Value{Decimal: decimal.Int128{Hi: pick(r, -2, -1, 0, 1, integer()>>2), Lo: uint64(integer())}}
			}
			return types.Value{Decimal: decimal.From64(integer())}
		case types.String, types.Bytes:
			text := []byte(stem)
			if extremes {
				text = text[:pick(r, len(text), r.IntN(len(text)+1))]
			}
			for range r.IntN(longest + 1) {
				text = append(text, alphabet[r.IntN(len(alphabet))])
			}
			return types.Value{Text: string(text)}
		default:
			return types.Value{Int: integer()}
		}
	}
}

func drawSample(t *rapid.T, maxRows int) sample {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	s := sample{rows: make([]row, r.IntN(pick(r, 5, 50, maxRows, maxRows)+1))}
	for c := range rapid.IntRange(1, 5).Draw(t, "keys") {
		s.columns = append(s.columns, pick(r, keyTypes...))
		s.keys = append(s.keys, Key{Column: c, Descending: r.IntN(2) == 0, NullsLast: r.IntN(2) == 0})
		next, distinct, nullShare := valuesOf(r, s.columns[c].Kind), pick(r, 1, 3, 40, math.MaxInt, math.MaxInt), pick(r, 0, 0, 0.002, 0.3)
		for i := range s.rows {
			var v types.Value
			switch {
			case r.Float64() < nullShare:
				v.Null = true
			case i < distinct:
				v = next()
			default:
				v = s.rows[r.IntN(distinct)][c]
			}
			s.rows[i] = append(s.rows[i], v)
		}
	}
	if shape := r.IntN(5); shape < 2 {
		if s.rows = s.sorted(s.rows); shape == 1 {
			slices.Reverse(s.rows)
		}
	}
	return s.numbered()
}

func (s sample) numbered() sample {
	s.columns = append(s.columns, bigint)
	for i := range s.rows {
		s.rows[i] = append(s.rows[i], types.Value{Int: int64(i)})
	}
	return s
}

// batches cuts rows into batches, with another row's value under each NULL. Sparse ones have a selection that skips a copy of each row.
func (s sample) batches(rows []row, size int, sparse bool) (batches []*vector.Batch) {
	for chunk := range slices.Chunk(rows, size) {
		b := vector.NewBatch(s.columns)
		if sparse {
			for i := range chunk {
				b.Sel = append(b.Sel, int32(len(chunk)+i))
			}
			chunk = slices.Concat(chunk, chunk)
		}
		b.Len = len(chunk)
		for c, v := range b.Cols {
			v.Reset(b.Len)
			for i, r := range chunk {
				if !r[c].Null {
					v.Set(i, r[c])
					continue
				}
				under := rows[i%len(rows)][c]
				under.Null = false
				v.Set(i, under)
				v.WritableNulls().Set(i)
			}
		}
		batches = append(batches, b)
	}
	return batches
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// expect reads batches to their end, and checks that they are the wanted rows, bit for bit.
func expect(t failer, next func(context.Context) (*vector.Batch, error), want []row) {
	t.Helper()
	n := 0
	for {
		b, err := next(context.Background())
		if err != nil {
			t.Fatalf("after %d rows: %v", n, err)
		}
		if b == nil {
			break
		}
		if b.Len == 0 || n+b.Len > len(want) {
			t.Fatalf("a batch of %d rows after %d, of %d wanted", b.Len, n, len(want))
		}
		for i := range b.Len {
			for c, v := range b.Cols {
				if got, w := v.Value(i), want[n][c]; v.Len() != b.Len || got.Compare(w) != 0 || math.Signbit(got.Float) != math.Signbit(w.Float) {
					t.Fatalf("row %d, column %d (%s) is %#v, want %#v", n, c, v.Type, got, w)
				}
			}
			n++
		}
	}
	if n != len(want) {
		t.Fatalf("got %d rows, want %d", n, len(want))
	}
}

type freeCPU struct{}

func (freeCPU) Yield(ctx context.Context) error { return ctx.Err() }

func inParallel(ctx context.Context, n int, work func(context.Context, CPU, int) error) error {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { errs[i] = work(ctx, freeCPU{}, i) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

const plenty = 1 << 40

func (s sample) options(account *memory.Account) Options {
	return Options{
		Columns: s.columns, Keys: s.keys, BatchSize: 2048, CodeGeneration: true,
		Memory: account.Reserve("the sort"), Spill: &spill.Store{}, CPU: freeCPU{}, Parallel: inParallel, Cores: 1,
	}
}

func accountOf(bytes int64) *memory.Account { return memory.NewBudget(bytes).NewAccount() }

func filled(t failer, o Options, batches []*vector.Batch) *Sorter {
	t.Helper()
	s, err := New(o)
	for i := 0; err == nil && i < len(batches); i++ {
		err = s.Add(context.Background(), batches[i])
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}
