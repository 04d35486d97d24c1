package loader

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/lexical"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/bundletest"
	"github.com/flottdb/flott/internal/udf/invoke"
)

// common keeps the Go module compiled from one test to the next.
var common = sync.OnceValue(func() *Cache {
	c := NewCache(config.Default())
	c.memory, c.maxProcesses, c.callsPerJob = 64<<20, 6, 4
	return c
})

type mainThenClose struct{ *testing.M }

func (m mainThenClose) Run() int {
	defer common().Close()
	return m.M.Run()
}

func TestMain(m *testing.M) { goleak.VerifyTestMain(mainThenClose{m}) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func expect(t testing.TB, v *vector.Vector, want string) {
	t.Helper()
	var got []string
	for i := range v.Len() {
		switch {
		case v.IsNull(i):
			got = append(got, "NULL")
		case v.Type.Kind.IsText():
			got = append(got, string(v.Bytes(i)))
		default:
			got = append(got, fmt.Sprint(v.Ints[i]))
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %.200q, want %.200q", strings.Join(got, " "), want)
	}
}

func column(kind types.Kind, items ...any) *vector.Vector {
	values := make([]types.Value, len(items))
	for i, item := range items {
		switch item := item.(type) {
		case int:
			values[i].Int = int64(item)
		case string:
			values[i].Text = item
		default:
			values[i].Null = true
		}
	}
	return vector.FromValues(types.Of(kind), values...)
}

func ints(items ...any) *vector.Vector { return column(types.Int, items...) }

func batch(columns ...*vector.Vector) *vector.Batch {
	return &vector.Batch{Cols: columns, Len: columns[0].Len()}
}

func source(archive []byte) Bundle {
	return Bundle{Name: "test.bundle", Hash: bundle.HashOf(archive), Read: func(context.Context) ([]byte, error) { return archive, nil }}
}

func acquire(t testing.TB, c *Cache, shareable bool, archives ...[]byte) *Lease {
	t.Helper()
	var bundles []Bundle
	for _, archive := range archives {
		bundles = append(bundles, source(archive))
	}
	lease, err := c.Acquire(t.Context(), bundles, shareable)
	check(t, err)
	t.Cleanup(lease.Release)
	return lease
}

func faulty(t testing.TB) *Lease { return acquire(t, common(), true, bundletest.Faulty(t)) }

func find(t testing.TB, lease *Lease, name string) invoke.Function {
	t.Helper()
	for _, b := range lease.bundles {
		if f, err := lease.Function(b.Hash, name); err == nil {
			return f
		}
	}
	t.Fatalf("no function %s", name)
	return nil
}

func scalar(t testing.TB, f invoke.Function, args *vector.Batch) *vector.Vector {
	t.Helper()
	out := vector.New(f.Signature().Result.Type)
	check(t, f.Scalar(t.Context(), args, out))
	return out
}

func outputOf(f invoke.Function) *vector.Batch {
	var columns []types.Type
	for _, c := range f.Signature().Columns {
		columns = append(columns, c.Type.Type)
	}
	return vector.NewBatch(columns)
}

func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for " + what)
		}
	}
}

func TestSignaturesOfGoFunctions(t *testing.T) {
	b, err := bundle.Open(bundletest.Faulty(t))
	check(t, err)
	var got []string
	for _, name := range []string{"or_zero", "repeat_text", "draw", "join_sorted", "count_from"} {
		f, _ := b.Manifest.Find(name)
		got = append(got, fmt.Sprintln(f.Name, f.Kind, f.Parameters, f.Result, f.Columns, f.NonDeterministic))
	}
	const want = `or_zero scalar [{INT true}] INT [] false
repeat_text scalar [{STRING false} {BIGINT false}] STRING [] false
draw scalar [] DOUBLE [] true
join_sorted aggregate [{STRING false}] STRING [] false
count_from table [{BIGINT false}] NULL [{n BIGINT}] false
`
	if strings.Join(got, "") != want {
		t.Errorf("got\n%s", strings.Join(got, ""))
	}
}

func TestScalar(t *testing.T) {
	lease := faulty(t)
	args := batch(ints(1, nil, -3, 4))
	expect(t, scalar(t, find(t, lease, "add_one"), args), "2 NULL -2 5")
	expect(t, scalar(t, find(t, lease, "or_zero"), args), "1 0 -3 4")
	args.Sel = []int32{1, 3}
	expect(t, scalar(t, find(t, lease, "add_one"), args), "NULL NULL NULL 5")
	expect(t, scalar(t, find(t, lease, "boom"), batch(ints(nil, nil))), "NULL NULL")

	expect(t, scalar(t, find(t, lease, "add_one"), batch(ints(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12))), "1 2 3 4 5 6 7 8 9 10 11 12 13")

	long := strings.Repeat("x", chunkBytes)
	texts := batch(column(types.String, "é", long, nil, "b", long, ""), column(types.BigInt, 2, 1, 1, nil, 0, 3))
	expect(t, scalar(t, find(t, lease, "repeat_text"), texts), "éé "+long+" NULL NULL  ")

	if draws := scalar(t, find(t, lease, "draw"), &vector.Batch{Len: 2}).Floats; draws[0] == draws[1] {
		t.Errorf("drew %v", draws)
	}
}

func TestEveryType(t *testing.T) {
	f := find(t, faulty(t), "echo")
	extremes := [][2]types.Value{
		{{Int: 0}, {Int: 1}}, {{Int: math.MinInt8}, {Int: math.MaxInt8}}, {{Int: math.MinInt16}, {Int: math.MaxInt16}},
		{{Int: math.MinInt32}, {Int: math.MaxInt32}}, {{Int: math.MinInt64}, {Int: math.MaxInt64}},
		{{Float: -math.MaxFloat32}, {Float: math.Inf(1)}}, {{Float: 0.1}, {Float: math.NaN()}},
		{{Text: ""}, {Text: "größe"}}, {{Text: "\xff\x00"}, {Text: ""}},
		{{Int: lexical.MinDate}, {Int: lexical.MaxDate}}, {{Int: lexical.MinTimestamp}, {Int: lexical.MaxTimestamp}},
		{{Decimal: decimal.From64(-999999999999999)}, {Decimal: decimal.From64(1250)}},
	}
	args := &vector.Batch{Len: 3}
	for i, p := range f.Signature().Parameters {
		args.Cols = append(args.Cols, vector.FromValues(p.Type.Type, extremes[i][0], types.Value{Null: true}, extremes[i][1]))
	}
	args.Cols[11].Widen()
	out := outputOf(f)
	sources, err := f.Table(args, 100).Next(t.Context(), out)
	check(t, err)
	if !slices.Equal(sources, []int32{0, 1, 2}) {
		t.Fatalf("the sources are %v", sources)
	}
	for i, v := range out.Cols {
		for row := range 3 {
			if got, want := v.Value(row), args.Cols[i].Value(row); got.Compare(want) != 0 {
				t.Errorf("%s: got %v, want %v", v.Type, got, want)
			}
		}
	}
}

func TestAggregateInTwoPhases(t *testing.T) {
	// The loaders are different, so no child has seen the states that it is given.
	first, second := find(t, faulty(t), "join_sorted"), find(t, acquire(t, common(), false, bundletest.Faulty(t)), "join_sorted")
	empty := column(types.Bytes, nil, nil, nil)
	a, b, merged := vector.New(empty.Type), vector.New(empty.Type), vector.New(empty.Type)
	check(t, first.Accumulate(t.Context(), empty, []int32{0, 1, 2, 0}, batch(column(types.String, "c", "x", nil, "a")), a))
	check(t, second.Accumulate(t.Context(), a, []int32{0}, batch(column(types.String, "b")), b))
	check(t, first.Merge(t.Context(), empty, []int32{0, 0, 1}, batch(b), merged))
	out := vector.New(types.Of(types.String))
	check(t, second.Finish(t.Context(), b, out))
	expect(t, out, "a,b,c x ")
	check(t, second.Finish(t.Context(), merged, out))
	expect(t, out, "a,b,c,x  ")
}

func TestEndlessTable(t *testing.T) {
	lease := faulty(t)
	f := find(t, lease, "count_from")
	out := outputOf(f)
	for range 2 {
		cursor := f.Table(batch(column(types.BigInt, nil, 5, 100)), 3)
		for _, want := range []string{"5 6 7", "8 9 10"} {
			sources, err := cursor.Next(t.Context(), out)
			check(t, err)
			expect(t, out.Cols[0], want)
			if !slices.Equal(sources, []int32{1, 1, 1}) {
				t.Errorf("the sources are %v", sources)
			}
			expect(t, scalar(t, find(t, lease, "add_one"), batch(ints(1))), "2")
		}
		cursor.Close()
	}
	cursor := find(t, lease, "deaf").Table(batch(column(types.BigInt, 1)), 3)
	_, err := cursor.Next(t.Context(), out)
	check(t, err)
	before := common().Processes()
	cursor.Close()
	if after := common().Processes(); after != before-1 || lease.parked != 0 {
		t.Errorf("a function that would not stop left %d of %d children, %d of them parked", after, before, lease.parked)
	}
}

func TestFaultsFailOneCall(t *testing.T) {
	lease := faulty(t)
	for name, want := range map[string]string{
		"boom":     "function boom of bundle test.bundle: panic: boom at 3 (github.com/flottdb/flott/internal/udf/bundletest/testdata/faulty/main.go:",
		"refuse":   "function refuse of bundle test.bundle: refused 3",
		"hog":      "out of memory: it needs more than the 64 MiB of loader.memory.max-size",
		"recurse":  "function recurse of bundle test.bundle: ",
		"quit":     "exit_code(3)",
		"bad_text": "not valid UTF-8",
		"far_time": "outside the range of TIMESTAMP",
	} {
		f := find(t, lease, name)
		expectError(t, f.Scalar(t.Context(), batch(ints(3)), vector.New(f.Signature().Result.Type)), want)
		expect(t, scalar(t, find(t, lease, "add_one"), batch(ints(1))), "2")
	}
	f := find(t, lease, "boom_rows")
	_, err := f.Table(batch(ints(3)), 10).Next(t.Context(), outputOf(f))
	expectError(t, err, "panic: boom at 3 (github.com/flottdb/flott/internal/udf/bundletest/")
}

func TestSandbox(t *testing.T) {
	lease := faulty(t)
	dir := t.TempDir()
	check(t, os.WriteFile(dir+"/file", nil, 0o644))
	expect(t, scalar(t, find(t, lease, "can_open"), batch(column(types.String, dir+"/file", dir, "."))), "0 0 0")
	// WASI cannot make a socket, so a guest without further descriptors has no network.
	expect(t, scalar(t, find(t, lease, "has_descriptor"), batch(ints(3, 4, 5))), "0 0 0")
	expect(t, scalar(t, find(t, lease, "environment"), &vector.Batch{Len: 1}), "")
}

func TestLoopsStarveNobodyAndEndOnCancel(t *testing.T) {
	c, looping := common(), faulty(t)
	spin := find(t, looping, "spin")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	failures := make(chan error)
	tasks := 2 * c.maxProcesses
	for range tasks {
		go func() { failures <- spin.Scalar(ctx, batch(ints(1)), vector.New(types.Of(types.Int))) }()
	}
	await(t, "the loops", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return looping.calls == c.maxProcesses/2
	})
	expect(t, scalar(t, find(t, faulty(t), "add_one"), batch(ints(1))), "2")
	cancel()
	for range tasks {
		if err := <-failures; !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled call gave %v", err)
		}
	}
	if c.taken != 0 || looping.calls != 0 {
		t.Errorf("%d children are still taken, %d by the job", c.taken, looping.calls)
	}
	expect(t, scalar(t, find(t, faulty(t), "add_one"), batch(ints(1))), "2")
}

func BenchmarkAddOne(b *testing.B) {
	for _, rows := range []int{1, 1000, 4096} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			f := find(b, faulty(b), "add_one")
			args := batch(ints(slices.Repeat([]any{1}, rows)...))
			out := scalar(b, f, args)
			for b.Loop() {
				if err := f.Scalar(b.Context(), args, out); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}

func BenchmarkPrivateLoader(b *testing.B) {
	scalar(b, find(b, faulty(b), "add_one"), batch(ints(1)))
	for b.Loop() {
		lease := acquire(b, common(), false, bundletest.Faulty(b))
		scalar(b, find(b, lease, "add_one"), batch(ints(1)))
		lease.Release()
	}
}
