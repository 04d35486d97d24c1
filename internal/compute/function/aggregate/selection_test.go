package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
)

func TestSelectionAgreesWithSorting(t *testing.T) {
	odd := []float64{math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), 0, -1, math.MaxFloat64}
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		draw := []func() float64{
			r.NormFloat64,
			func() float64 { return float64(r.IntN(2)) },
			func() float64 { return odd[r.IntN(len(odd))] },
			func() float64 { return math.Float64frombits(r.Uint64()) },
			func() float64 { return math.Float64frombits(1<<62 + r.Uint64()>>(8+r.IntN(56))) },
		}[seed%5]
		values := make([]float64, 1+r.IntN([]int{30, 1000, 4 * maxCandidates}[seed%3]))
		for i := range values {
			values[i] = draw()
		}
		scan := func(visit func([]byte)) error {
			for piece := range slices.Chunk(memory.Cast[byte](values), 4096) {
				visit(piece)
			}
			return nil
		}
		sorted := slices.SortedFunc(slices.Values(values), types.CompareFloats)
		// The last of a run of equal values has its neighbour in another bucket.
		run, _ := slices.BinarySearchFunc(sorted, draw(), types.CompareFloats)
		for _, rank := range []int{0, len(values) - 1, r.IntN(len(values)), max(run-1, 0)} {
			key, next, err := selectPairIn(scan, int64(len(values)), int64(rank))
			if err != nil || types.CompareFloats(keyFloat(key), sorted[rank]) != 0 ||
				rank+1 < len(values) && types.CompareFloats(keyFloat(next), sorted[rank+1]) != 0 {
				t.Fatalf("seed %d: rank %d of %d gave %v and %v; %v", seed, rank, len(values), keyFloat(key), keyFloat(next), err)
			}
		}
	}
}
