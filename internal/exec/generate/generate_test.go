package generate

import (
	"context"
	"slices"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator/operatortest"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/invoke"
)

var bigint = types.Of(types.BigInt)

// countdown is a loader of one table function, which makes n, n-1, ... 1 of n.
type countdown struct {
	unused
	args        *vector.Batch
	rows        []int32
	made        int64
	limit, open int
}

type unused = invoke.Function

func (c *countdown) Function(bundle.Hash, string) (invoke.Function, error) { return c, nil }
func (c *countdown) Close()                                                { c.open-- }

func (*countdown) Signature() *bundle.Function {
	t := bundle.Type{Type: bigint}
	return &bundle.Function{Name: "f", Kind: bundle.Table, Parameters: []bundle.Parameter{{Type: t}}, Columns: []bundle.Column{{Name: "n", Type: t}}}
}

func (c *countdown) Table(args *vector.Batch, limit int) invoke.Cursor {
	*c = countdown{args: args, rows: args.Selected(), limit: limit, open: c.open + 1}
	return c
}

func (c *countdown) Next(_ context.Context, out *vector.Batch) (sources []int32, _ error) {
	out.Cols[0].Reset(c.limit)
	for len(c.rows) > 0 && len(sources) < c.limit {
		left := c.args.Cols[0].Ints[c.rows[0]] - c.made
		if left == 0 {
			c.rows, c.made = c.rows[1:], 0
			continue
		}
		out.Cols[0].Ints[len(sources)], sources = left, append(sources, c.rows[0])
		c.made++
	}
	out.Cols[0].Resize(len(sources))
	return sources, nil
}

func run(t *testing.T, counts []int64, size int, sparse, outer bool, limit int) []operatortest.Row {
	t.Helper()
	step, out := operatortest.NewStep(t, []types.Type{bigint}, []types.Type{bigint, bigint}, size, 1<<30)
	out.Limit = limit
	f := &countdown{}
	g := &pb.JobGraph{
		Bundles:   []*pb.BundleRef{{Name: "b", Hash: make([]byte, len(bundle.Hash{}))}},
		Functions: []*pb.UserFunction{user.Declare("f", "b", f.Signature())},
	}
	var err error
	if step.User, err = user.Bind(t.Context(), g, f, step.CPU); err != nil {
		t.Fatal(err)
	}
	var rows []operatortest.Row
	for _, n := range counts {
		rows = append(rows, operatortest.Row{{Int: n}})
	}
	op, err := New(step, &pb.Generate{Function: "f", Columns: []uint32{0}, Keep: []uint32{0}, Outer: outer})
	if err == nil {
		err = operatortest.Drive(t.Context(), op, operatortest.Batches(step.In, rows, size, sparse))
	}
	if err != nil || f.open != 0 {
		t.Fatalf("%v, with %d cursors open", err, f.open)
	}
	return out.Rows
}

func TestEachRowMeetsWhatIsMadeOfIt(t *testing.T) {
	counts := []int64{0, 3, 0, 0, 1, 7, 0}
	for _, outer := range []bool{false, true} {
		var want []operatortest.Row
		for _, n := range counts {
			for i := range n {
				want = append(want, operatortest.Row{{Int: n}, {Int: i + 1}})
			}
			if n == 0 && outer {
				want = append(want, operatortest.Row{{Int: n}, {Null: true}})
			}
		}
		for _, size := range []int{1, 2, 3, 100} {
			for _, sparse := range []bool{false, true} {
				if got := operatortest.Sorted(run(t, counts, size, sparse, outer, 0)); !slices.Equal(got, operatortest.Sorted(want)) {
					t.Errorf("outer %v, size %d, sparse %v: got %v", outer, size, sparse, got)
				}
			}
		}
	}
}

func TestAnEndlessFunctionStopsOnceTheNextStepHasEnough(t *testing.T) {
	if got := run(t, []int64{1 << 62}, 4, false, false, 8); len(got) != 8 {
		t.Errorf("got %d rows", len(got))
	}
}
