package group

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/exec/operator/operatortest"
	"github.com/flottdb/flott/internal/jobgraph"
)

func TestHolisticStatesLargerThanMemorySpill(t *testing.T) {
	const budget, size = 128 << 10, 100
	double, text, null := types.Of(types.Double), types.Of(types.String), types.Value{Null: true}
	in := []types.Type{integer, double, text}
	call := func(function string, arg types.Type, columns ...uint32) *pb.AggregateCall {
		return &pb.AggregateCall{Function: function, ArgTypes: []*pb.Type{jobgraph.TypeProto(arg)}, Columns: columns}
	}
	for seed := range uint64(16) {
		r := rand.New(rand.NewPCG(seed, 0))
		// One group without a key, one with, a few dozen, and a huge one among thousands.
		key := []func() int{
			func() int { return 0 }, func() int { return 0 }, func() int { return r.IntN(40) }, func() int { return r.IntN(2) * r.IntN(5000) },
		}[seed%4]
		keys := []uint32{0}[:min(seed%4, 1)]
		rows, numbers, texts := make([]operatortest.Row, 40_000), map[int64][]float64{}, map[int64][]string{}
		for i := range rows {
			k, x := int64(key()), float64(r.IntN(100_000))
			rows[i], numbers[k] = operatortest.Row{{Int: k}, {Float: x}, null}, append(numbers[k], x)
			if i%20 == 0 {
				rows[i][2], texts[k] = types.Value{Text: strconv.Itoa(i)}, append(texts[k], strconv.Itoa(i))
			}
		}
		var want []operatortest.Row
		for k, x := range numbers {
			slices.Sort(x)
			row := operatortest.Row{{Int: k}, {Float: (x[len(x)/2] + x[(len(x)-1)/2]) / 2}, {Int: int64(len(x))}, null}
			if texts[k] != nil {
				row[3] = types.Value{Text: strings.Join(texts[k], ",")}
			}
			want = append(want, row[1-len(keys):])
		}

		spec := &pb.Aggregate{Keys: keys, BySorting: seed&4 != 0, Calls: []*pb.AggregateCall{call("MEDIAN", double, 1), call("COUNT", double, 1), call("LISTAGG", text, 2)}}
		columns, batches := in, operatortest.Batches(in, rows, size, true)
		if seed&8 != 0 {
			spec.Phase = pb.Aggregate_PARTIAL
			states, stateTypes, err := run(t, spec, in, batches, budget)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			k := uint32(len(keys))
			spec.Phase, spec.Calls = pb.Aggregate_FINAL, []*pb.AggregateCall{call("MEDIAN", double, k, k+1), call("COUNT", double, k+2), call("LISTAGG", text, k+3, k+4)}
			columns, batches = stateTypes, operatortest.Batches(stateTypes, states, 5, false)
		}
		out, _ := Schema(spec, columns, user.Set{})
		step, got := operatortest.NewStep(t, columns, out, size, budget)
		op, err := New(step, spec)
		if err == nil {
			err = operatortest.Drive(t.Context(), op, batches)
		}
		if err != nil || step.Stats.GetSpilledBytes() == 0 || !slices.Equal(operatortest.Sorted(got.Rows), operatortest.Sorted(want)) {
			t.Fatalf("seed %d: %v, or the groups differ, with %d bytes spilled", seed, err, step.Stats.GetSpilledBytes())
		}
		if peak := step.Memory.Peak(); seed%4 < 2 && !spec.GetBySorting() && peak > budget {
			t.Errorf("seed %d: one group took %d bytes", seed, peak)
		}
	}
}
