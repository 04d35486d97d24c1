// Package operatortest runs operators without a TaskManager, for tests.
package operatortest

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/fs"
)

// Row is one row of values.
type Row = []types.Value

// NewStep returns a step with a budget of so many bytes, and the collector of its output.
// When the test ends, it checks that the step's memory and spill files were given back.
func NewStep(t testing.TB, in, out []types.Type, batchSize int, budget int64) (*operator.Step, *Collector) {
	t.Helper()
	task := &operator.Task{
		Config: config.Default(), CPU: CPU{}, Files: fs.Local(), Peers: &operator.Peers{Count: 1},
		Memory: memory.NewBudget(budget).NewAccount(), Spill: &spill.Store{Dirs: []string{t.TempDir()}},
	}
	t.Cleanup(func() {
		if used, open := task.Memory.Used(), task.Spill.Open(); used != 0 || open != 0 {
			t.Errorf("%d bytes are still reserved and %d spill files open", used, open)
		}
	})
	collector := &Collector{}
	return &operator.Step{Task: task, Position: 1, In: in, Out: out, BatchSize: batchSize, Next: collector, Stats: &pb.OperatorStats{}}, collector
}

// Collector is an operator that keeps the rows pushed to it.
type Collector struct {
	Rows []Row
	// Limit, if positive, is the number of rows after which it has had enough.
	Limit int
}

// Push implements operator.Operator.
func (c *Collector) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	c.Rows = append(c.Rows, Rows(b)...)
	return c.Limit <= 0 || len(c.Rows) < c.Limit, ctx.Err()
}

// Finish implements operator.Operator.
func (*Collector) Finish(context.Context) error { return nil }

// Close implements operator.Operator.
func (*Collector) Close() {}

// Rows returns the rows of b that count.
func Rows(b *vector.Batch) []Row {
	rows := make([]Row, b.Rows())
	for i, at := range b.Selected() {
		rows[i] = make(Row, len(b.Cols))
		for c, col := range b.Cols {
			rows[i][c] = col.Value(int(at))
		}
	}
	return rows
}

// Batches cuts rows into batches of the given size. With sparse set, each has a selection,
// and every other row of its vectors is one that no operator may read.
func Batches(columns []types.Type, rows []Row, size int, sparse bool) []*vector.Batch {
	var batches []*vector.Batch
	for part := range slices.Chunk(rows, size) {
		b := vector.NewBatch(columns)
		b.Len = len(part)
		if sparse {
			b.Len *= 2
			for i := range part {
				b.Sel = append(b.Sel, int32(2*i+1))
			}
		}
		for c, col := range b.Cols {
			col.Reset(b.Len)
			for i := range col.Spans {
				col.Spans[i] = vector.Span{Off: 1 << 30, Len: 1 << 30}
			}
			for i, at := range b.Selected() {
				col.Set(int(at), part[i][c])
			}
		}
		batches = append(batches, b)
	}
	return batches
}

// Drive opens op, pushes the batches until it has had enough, then finishes and closes it.
func Drive(ctx context.Context, op operator.Operator, batches []*vector.Batch) (err error) {
	defer op.Close()
	more := true
	if opener, ok := op.(operator.Opener); ok {
		more, err = opener.Open(ctx)
	}
	for ; err == nil && more && len(batches) > 0; batches = batches[1:] {
		more, err = op.Push(ctx, batches[0])
	}
	if err != nil {
		return err
	}
	return op.Finish(ctx)
}

// Sorted spells each row and sorts the spellings, so that results can be compared as multisets.
func Sorted(rows []Row) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(xslices.Map(row, spell), " ")
	}
	slices.Sort(lines)
	return lines
}

func spell(v types.Value) string {
	switch {
	case v.Null:
		return "NULL"
	case v.Text != "":
		return strconv.Quote(v.Text)
	case v.Float != 0:
		return strconv.FormatFloat(v.Float, 'g', 12, 64)
	case !v.Decimal.Fits64():
		return strconv.FormatInt(v.Decimal.Hi, 16) + ":" + strconv.FormatUint(v.Decimal.Lo, 16)
	default:
		return strconv.FormatInt(v.Int+v.Decimal.Int64(), 10)
	}
}

// Inlet delivers fixed batches, which have no selection. Several tasks may share it.
type Inlet struct {
	// Producers holds each producer's batches.
	Producers [][]*vector.Batch
	mu        sync.Mutex
}

// Next implements operator.Inlet.
func (in *Inlet) Next(ctx context.Context) (*vector.Batch, error) {
	for p := range in.Producers {
		if b, err := in.NextFrom(ctx, p); b != nil || err != nil {
			return b, err
		}
	}
	return nil, nil
}

// NextFrom implements operator.Inlet.
func (in *Inlet) NextFrom(ctx context.Context, producer int) (*vector.Batch, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	rest := in.Producers[producer]
	if len(rest) == 0 || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	in.Producers[producer] = rest[1:]
	return rest[0], nil
}

// Close implements operator.Inlet.
func (*Inlet) Close() {}

// CPU is an operator.CPU that always has a token.
type CPU struct{}

// Yield implements operator.CPU.
func (CPU) Yield(ctx context.Context) error { return ctx.Err() }

// Wait implements operator.CPU.
func (CPU) Wait(_ context.Context, wait func() error) error { return wait() }

// Waited implements operator.CPU.
func (CPU) Waited() time.Duration { return 0 }

// Cores implements operator.CPU.
func (CPU) Cores() int { return 2 }

// Parallel implements operator.CPU.
func (cpu CPU) Parallel(ctx context.Context, n int, work func(context.Context, operator.CPU, int) error) error {
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { errs[i] = work(ctx, cpu, i) })
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
