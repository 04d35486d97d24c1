package group

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator/operatortest"
	"github.com/flottdb/flott/internal/jobgraph"
)

var (
	integer = types.Of(types.Int)
	intArg  = []*pb.Type{jobgraph.TypeProto(integer)}
)

// specs returns COUNT(*), SUM(x) and MAX(x) FILTER (f), over keys followed by x and f, for each phase.
func specs(keys int) (complete, partial, final *pb.Aggregate) {
	x, f := uint32(keys), uint32(keys+1)
	columns := make([]uint32, keys)
	for i := range columns {
		columns[i] = uint32(i)
	}
	calls := []*pb.AggregateCall{
		{Function: "COUNT"},
		{Function: "SUM", ArgTypes: intArg, Columns: []uint32{x}},
		{Function: "MAX", ArgTypes: intArg, Columns: []uint32{x}, Filter: &f},
	}
	return &pb.Aggregate{Keys: columns, Calls: calls}, &pb.Aggregate{Phase: pb.Aggregate_PARTIAL, Keys: columns, Calls: calls},
		&pb.Aggregate{Phase: pb.Aggregate_FINAL, Keys: columns, Calls: []*pb.AggregateCall{
			{Function: "COUNT", Columns: []uint32{x}},
			{Function: "SUM", ArgTypes: intArg, Columns: []uint32{x + 1, x + 2, x + 3}},
			{Function: "MAX", ArgTypes: intArg, Columns: []uint32{x + 4}},
		}}
}

func reference(rows []operatortest.Row, keys int) []string {
	groups, null := map[string]operatortest.Row{}, types.Value{Null: true}
	if keys == 0 {
		groups[""] = operatortest.Row{{}, null, null}
	}
	var out []operatortest.Row
	for _, row := range rows {
		name := operatortest.Sorted([]operatortest.Row{row[:keys]})[0]
		if groups[name] == nil {
			groups[name] = append(slices.Clone(row[:keys]), types.Value{}, null, null)
		}
		state, x := groups[name][keys:], row[keys]
		state[0].Int++
		if !x.Null {
			state[1] = types.Value{Int: state[1].Int + x.Int}
		}
		if row[keys+1].Int == 1 && x.Compare(state[2]) > 0 {
			state[2] = x
		}
	}
	for _, row := range groups {
		out = append(out, row)
	}
	return operatortest.Sorted(out)
}

func run(t *testing.T, spec *pb.Aggregate, in []types.Type, batches []*vector.Batch, budget int64) ([]operatortest.Row, []types.Type, error) {
	t.Helper()
	out, err := Schema(spec, in, user.Set{})
	if err != nil {
		t.Fatal(err)
	}
	step, got := operatortest.NewStep(t, in, out, 100, budget)
	op, err := New(step, spec)
	if err != nil {
		t.Fatal(err)
	}
	err = operatortest.Drive(t.Context(), op, batches)
	return got.Rows, out, err
}

// encode gives each key column of the batches a dictionary, which changes every few batches.
func encode(batches []*vector.Batch, keys int) {
	for part := range slices.Chunk(batches, 3) {
		for c := range keys {
			dictionary := &vector.Dictionary{Values: vector.New(part[0].Cols[c].Type)}
			codes := map[string]uint32{}
			for _, b := range part {
				col := b.Cols[c]
				col.SetDict(dictionary)
				for _, row := range b.Selected() {
					name := fmt.Sprint(col.Value(int(row)))
					if _, ok := codes[name]; !ok && !col.IsNull(int(row)) {
						codes[name] = uint32(len(codes))
						dictionary.Values.Append(col, []int32{row})
					}
					col.Codes[row] = codes[name]
				}
			}
		}
	}
}

func TestGroupsAgreeWithAPlainMap(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		keys := r.IntN(3)
		var in []types.Type
		for range keys {
			in = append(in, operatortest.KeyTypes[r.IntN(len(operatortest.KeyTypes))])
		}
		in = append(in, integer, types.Of(types.Boolean))
		rows := operatortest.RandomRows(r, in, r.IntN(4)*r.IntN(300), 1+r.IntN(40), float64(r.IntN(2))/5)
		batches := operatortest.Batches(in, rows, 1+r.IntN(200), r.IntN(2) == 0)
		if r.IntN(2) == 0 {
			encode(batches, keys)
		}
		complete, partial, final := specs(keys)
		for _, spec := range []*pb.Aggregate{complete, partial, final} {
			spec.BySorting = r.IntN(3) == 0
		}
		inOne, _, err1 := run(t, complete, in, batches, []int64{1 << 30, 1 << 17}[r.IntN(2)])
		// A tiny budget makes the partial phase hand on its groups early, and step aside.
		budget := []int64{1 << 30, 1 << 12}[r.IntN(2)]
		states, stateTypes, err2 := run(t, partial, in, batches, budget)
		inTwo, _, err3 := run(t, final, stateTypes, operatortest.Batches(stateTypes, states, 50, false), 1<<30)
		if err := errors.Join(err1, err2, err3); err != nil {
			t.Fatal(err)
		}
		want := reference(rows, keys)
		if diff := cmp.Diff(want, operatortest.Sorted(inOne)) + cmp.Diff(want, operatortest.Sorted(inTwo)); diff != "" {
			t.Fatalf("seed %d, keys %v:\n%s", seed, in[:keys], diff)
		}
	}
}

func TestKeysThatShareATagStayApart(t *testing.T) {
	// 300,000 keys hold about ten pairs whose 32-bit tags are equal.
	const distinct, size = 300_000, 1000
	var arena vector.Arena
	table := newTable(vector.NewBatch([]types.Type{integer}), &arena)
	keys, groups := vector.NewBatch([]types.Type{integer}), make([]int32, size)
	keys.Len = size
	keys.Cols[0].Reset(size)
	for first := 0; first < 2*distinct; first += size {
		for i := range size {
			key := int64((first + i) % distinct)
			keys.Cols[0].Ints[i] = key * key
		}
		table.find(keys, groups)
		for i, group := range groups {
			if got, want := table.keys.Cols[0].Ints[group], keys.Cols[0].Ints[i]; got != want {
				t.Fatalf("key %d went to the group of %d", want, got)
			}
		}
	}
	if table.keys.Len != distinct {
		t.Errorf("%d groups, want %d", table.keys.Len, distinct)
	}
}

func TestGroupsLargerThanMemorySpillAsOftenAsNeeded(t *testing.T) {
	in := []types.Type{types.Of(types.String), integer, types.Of(types.Boolean)}
	rows := operatortest.RandomRows(rand.New(rand.NewPCG(1, 0)), in, 30_000, 20_000, 0.1)
	spec, _, _ := specs(1)
	out, _ := Schema(spec, in, user.Set{})
	for i, budget := range []int64{1 << 20, 1 << 16, 1 << 20} {
		spec.BySorting = i == 2
		step, got := operatortest.NewStep(t, in, out, 100, budget)
		op, err := New(step, spec)
		if err == nil {
			err = operatortest.Drive(t.Context(), op, operatortest.Batches(in, rows, 100, true))
		}
		if err != nil || step.Stats.GetSpilledBytes() == 0 {
			t.Fatalf("budget %d: %v, with %d bytes spilled", budget, err, step.Stats.GetSpilledBytes())
		}
		if sorted := len(step.Stats.GetSorters()) > 0; sorted != spec.GetBySorting() {
			t.Errorf("the sort kernels are %v", step.Stats.GetSorters())
		}
		if !slices.Equal(operatortest.Sorted(got.Rows), reference(rows, 1)) {
			t.Errorf("budget %d: the groups differ", budget)
		}
	}
}
