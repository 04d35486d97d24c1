package window

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function/aggregate"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/exec/operator/operatortest"
)

// The columns that follow those of sortedInput.
const number, fraction = payload + 1, payload + 2

var numberColumns = append(slices.Clip(columns), types.Of(types.Double), types.Of(types.Double))

func slide(t *testing.T, spec *pb.Window, rows []operatortest.Row, size int, budget int64) (got []operatortest.Row, spilled bool, err error) {
	t.Helper()
	out, err := Schema(spec, numberColumns, user.Set{})
	if err != nil {
		t.Fatal(err)
	}
	step, collector := operatortest.NewStep(t, numberColumns, out, size, budget)
	op, err := New(step, spec)
	if err == nil {
		err = operatortest.Drive(t.Context(), op, operatortest.Batches(numberColumns, rows, size, size%2 == 0))
	}
	return collector.Rows, step.Stats.GetSpilledBytes() > 0, err
}

func plainPercentile(values []float64, fraction float64) types.Value {
	if len(values) == 0 {
		return null
	}
	slices.SortFunc(values, types.CompareFloats)
	at := fraction * float64(len(values)-1)
	return types.Value{Float: aggregate.Interpolate(values[int(at)], values[int(math.Ceil(at))], at-math.Floor(at))}
}

func TestSlidingStatesAgreeWithEachFrameAlone(t *testing.T) {
	anySpilled := false
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 1))
		order := &pb.SortKey{Column: orderKey, Descending: r.IntN(2) == 0, NullsLast: r.IntN(2) == 0}
		frame, filter := &pb.WindowFrame{Start: randomBound(r), End: randomBound(r)}, uint32(wanted)
		if seed%5 == 0 {
			frame = nil
		}
		spec := &pb.Window{PartitionBy: []uint32{partitionKey}, OrderBy: []*pb.SortKey{order}, Calls: []*pb.WindowCall{
			{Function: "MEDIAN", Columns: []uint32{number}, Frame: frame},
			{Function: "PERCENTILE", Columns: []uint32{number, fraction}, Frame: frame, Filter: &filter},
			{Function: "APPROX_COUNT_DISTINCT", Columns: []uint32{valueAsText}, Frame: frame, Filter: &filter},
		}}
		rows, fractions := sortedInput(r, order, r.IntN(400), 1+r.IntN(2)*r.IntN(20)), map[types.Value]float64{}
		for i, row := range rows {
			if _, ok := fractions[row[partitionKey]]; !ok {
				fractions[row[partitionKey]] = float64(r.IntN(11)) / 10
			}
			x := []types.Value{null, {Float: math.NaN()}, {Float: math.Inf(-1)}, {Float: 1}, {Float: r.NormFloat64()}}[min(r.IntN(20), 4)]
			rows[i] = append(row, x, []types.Value{null, {Float: fractions[row[partitionKey]]}}[min(r.IntN(10), 1)])
			if seed%4 == 0 && !row[keyAfter].Null {
				// Such frames also move backwards.
				rows[i][keyBefore].Int, rows[i][keyAfter].Int = row[keyBefore].Int+r.Int64N(9), row[keyAfter].Int-r.Int64N(9)
			}
		}
		got, spilled, err := slide(t, spec, rows, 1+r.IntN(30), []int64{1 << 30, 16 << 10}[r.IntN(2)])
		if anySpilled = anySpilled || spilled; err != nil || len(got) != len(rows) {
			t.Fatalf("seed %d: %d of %d rows; %v", seed, len(got), len(rows), err)
		}
		for i := range rows {
			var all, filtered []float64
			distinct := map[string]bool{}
			for j, row := range rows {
				if row[partitionKey] != rows[i][partitionKey] || relation(order, frame.GetStart(), rows, i, j) < 0 || relation(order, frame.GetEnd(), rows, i, j) > 0 {
					continue
				}
				if !row[number].Null {
					all = append(all, row[number].Float)
				}
				if row[wanted].Int == 1 && !row[number].Null && !row[fraction].Null {
					filtered = append(filtered, row[number].Float)
				}
				if row[wanted].Int == 1 && !row[valueAsText].Null {
					distinct[row[valueAsText].Text] = true
				}
			}
			want := operatortest.Row{plainPercentile(all, 0.5), plainPercentile(filtered, fractions[rows[i][partitionKey]]), {Int: int64(len(distinct))}}
			if results := got[i][len(numberColumns):]; slices.CompareFunc(results, want, types.Value.Compare) != 0 {
				t.Fatalf("seed %d, %v, row %d: %v, want %v", seed, frame, i, results, want)
			}
		}
	}
	if !anySpilled {
		t.Error("nothing spilled")
	}
}

func TestAFrameHasOneFraction(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	rows := sortedInput(r, &pb.SortKey{}, 10, 1)
	for i, row := range rows {
		rows[i] = append(row, types.Value{Float: 1}, types.Value{Float: float64(i) / 10})
	}
	for preceding, want := range []error{nil, aggregate.ErrFractionVaries} {
		frame := &pb.WindowFrame{Start: &pb.FrameBound{Bound: &pb.FrameBound_Rows{Rows: int64(-preceding)}}, End: &pb.FrameBound{Bound: &pb.FrameBound_Rows{}}}
		spec := &pb.Window{Calls: []*pb.WindowCall{{Function: "PERCENTILE", Columns: []uint32{number, fraction}, Frame: frame}}}
		if _, _, err := slide(t, spec, rows, 4, 1<<30); !errors.Is(err, want) {
			t.Errorf("with %d preceding rows: %v, want %v", preceding, err, want)
		}
	}
}
