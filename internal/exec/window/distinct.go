package window

import (
	"math"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// distinctCounts is the sliding state of APPROX_COUNT_DISTINCT, which counts the frame's distinct hashes exactly.
// A row's entry is the previous and the next row with its hash. It changes the count if neither is in the frame.
// A row that does not count is its own neighbour.
type distinctCounts struct {
	count int64
	// last is the latest row described, if waiting is set. Its entry waits for the row after it.
	last    struct{ hash, row, previous int64 }
	waiting bool
}

const noPrevious, noNext = -1, math.MaxInt32

func (*distinctCounts) layout() (key types.Type, columns int) { return bigint, 2 }

func (*distinctCounts) keys(args []*vector.Vector, out *vector.Vector) {
	out.Reset(args[0].Len())
	vector.Hash(args, memory.Cast[uint64](out.Ints))
	out.AddNulls(args[0])
}

func (d *distinctCounts) describe(keys *vector.Vector, rows []int64, out *vector.Batch) error {
	out.Len = 0
	for _, column := range out.Cols {
		column.Reset(len(rows) + 1)
	}
	write := func(row, previous, next int64) {
		out.Cols[0].Ints[out.Len], out.Cols[1].Ints[out.Len], out.Cols[2].Ints[out.Len] = row, previous, next
		out.Len++
	}
	for i, row := range rows {
		if keys.IsNull(i) {
			write(row, row, row)
			continue
		}
		previous := int64(noPrevious)
		if d.waiting && d.last.hash == keys.Ints[i] {
			previous = d.last.row
			write(d.last.row, d.last.previous, row)
		} else if d.waiting {
			write(d.last.row, d.last.previous, noNext)
		}
		d.last.hash, d.last.row, d.last.previous, d.waiting = keys.Ints[i], row, previous, true
	}
	if keys == nil && d.waiting {
		write(d.last.row, d.last.previous, noNext)
	}
	for _, column := range out.Cols {
		column.Resize(out.Len)
	}
	return nil
}

func (d *distinctCounts) move(_ *stretch, _ int32, entries []*vector.Vector, i int32, frame span, by int32) error {
	if entries[0].Ints[i] < int64(frame.from) && entries[1].Ints[i] >= int64(frame.to) {
		d.count += int64(by)
	}
	return nil
}

func (d *distinctCounts) result(out *vector.Vector, i int) error {
	out.Ints[i] = d.count
	return nil
}

func (*distinctCounts) makeRoom() error { return nil }

func (d *distinctCounts) forget() { *d = distinctCounts{} }
