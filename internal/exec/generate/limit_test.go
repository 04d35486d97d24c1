package generate

import (
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

func TestAKeptLongArrayShortensTheBatches(t *testing.T) {
	const length, batchSize = 100_000, 2048
	arrays := vector.New(function.ArrayOf(types.Of(types.Int)))
	arrays.Reset(2)
	arrays.Spans[0], arrays.Spans[1] = vector.Span{Len: 3}, vector.Span{Len: length}
	arrays.Children[0].Fill(types.Value{}, length)
	g := &generate{step: &operator.Step{BatchSize: batchSize}, spec: &pb.Generate{Keep: []uint32{0}}}

	b := &vector.Batch{Cols: []*vector.Vector{arrays}, Len: 2}
	if rows := g.limit(b); rows < 1 || rows*length*8 > repeatedBytes {
		t.Errorf("a batch would repeat the long array %d times", rows)
	}
	b.Sel = []int32{0}
	if rows := g.limit(b); rows != batchSize {
		t.Errorf("a batch of the short array would have %d rows", rows)
	}
}
