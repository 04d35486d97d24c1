package window

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/compute/sorter"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/exec/order"
)

// An index covers indexedFrames times the frame that it is built for, and at least indexedBatches batches.
const indexedFrames, indexedBatches = 4, 4

var bigint = types.Of(types.BigInt)

// slider computes a function whose states are too large to merge for every frame. It keeps one state, which rows enter
// at the frame's end and leave at its start. Frames move forwards, so each row does both once; one that moves back starts afresh.
//
// What the state needs to know of a row, such as its value's rank, is in an index. That is built by sorting some rows by
// value, and then back into their order. It covers a few frames' worth of rows, so n frames of w rows cost n log w,
// and since the sorts and the index spill and the index is read in order, a frame need not fit in memory.
type slider struct {
	step   *operator.Step
	frames *framer
	state  slidingState
	// columns and filter are positions among the stretch's values. filter is negative if there is none.
	columns []uint32
	filter  int
	// runs marks frames that all start with their partition, which one index serves.
	runs bool

	// Row i of index describes row indexed.from+i of the stretch. The state has the rows of frame.
	index          *spill.Table
	indexed, frame span

	args, keyed, entries *vector.Batch
	view                 vector.Batch
	rows                 vector.Scratch[int32]
}

// slidingState is the state of a function over one frame.
type slidingState interface {
	// layout returns the type by which rows are sorted, and the number of BIGINT columns that the index has.
	layout() (key types.Type, columns int)
	// keys writes the key of each row of arguments. It is NULL if the row does not count.
	keys(args []*vector.Vector, out *vector.Vector)
	// describe takes a batch of rows in the order of their keys, NULLs last, and nil after the last batch. It writes index entries:
	// a row in the first column of out, and what it has to know of that row in the others. In the end each row has one.
	describe(keys *vector.Vector, rows []int64, out *vector.Batch) error
	// move lets a row, which is row i of entries, enter (1) or leave (-1). frame includes the row.
	move(s *stretch, row int32, entries []*vector.Vector, i int32, frame span, by int32) error
	// result writes row i of out.
	result(out *vector.Vector, i int) error
	// makeRoom moves what it can to disk if others need the memory.
	makeRoom() error
	// forget empties the state, and drops what describe has learnt.
	forget()
}

func newSlider(step *operator.Step, call *pb.WindowCall, frames *framer, s *stretch, state slidingState) *slider {
	key, columns := state.layout()
	entry := make([]types.Type, 1+columns)
	for i := range entry {
		entry[i] = bigint
	}
	k := &slider{
		step: step, frames: frames, state: state, filter: -1, runs: call.GetFrame().GetStart().GetBound() == nil,
		columns: xslices.Map(call.GetColumns(), func(column uint32) uint32 { return uint32(s.need(column)) }),
		index:   step.Spill.NewTable(entry[1:], step.Memory.Reserve(framesHolder)),
		args:    step.Arena.NewBatch(operator.Pick(step.In, call.GetColumns())),
		keyed:   step.Arena.NewBatch([]types.Type{key, bigint}), entries: step.Arena.NewBatch(entry), rows: vector.NewScratch[int32](&step.Arena),
	}
	if call.Filter != nil {
		k.filter = s.need(call.GetFilter())
	}
	return k
}

func (k *slider) compute(ctx context.Context, s *stretch, at *places, out *vector.Vector) error {
	frames, err := k.frames.find(s, at)
	if err == nil {
		err = k.index.MakeRoom()
	}
	if err == nil {
		err = k.state.makeRoom()
	}
	out.Reset(len(frames))
	for i := 0; i < len(frames) && err == nil; i++ {
		if frame := frames[i]; frame.from < k.indexed.from || frame.to > k.indexed.to {
			err = k.build(ctx, s, k.rowsToIndex(s, frame, at.of[i].partition))
		}
		if err == nil {
			err = k.slide(ctx, s, frames[i])
		}
		if err == nil {
			err = k.state.result(out, i)
		}
	}
	return err
}

func (k *slider) rowsToIndex(s *stretch, frame, partition span) span {
	to := int(frame.from) + max(indexedFrames*int(frame.len()), indexedBatches*k.step.BatchSize)
	if k.runs {
		to = max(int(partition.to), int(frame.from)+indexedBatches*k.step.BatchSize)
	}
	return span{frame.from, int32(min(to, s.len()))}
}

// slide moves the state to a frame within the index.
func (k *slider) slide(ctx context.Context, s *stretch, to span) (err error) {
	afresh := to.from < k.frame.from || to.to < k.frame.to || to.from > k.frame.to
	for ; k.frame.len() > 0 && (afresh || k.frame.from < to.from) && err == nil; k.frame.from++ {
		err = k.move(ctx, s, k.frame.from, -1)
	}
	if afresh {
		k.frame = span{to.from, to.from}
	}
	for k.frame.to < to.to && err == nil {
		k.frame.to++
		err = k.move(ctx, s, k.frame.to-1, 1)
	}
	return err
}

func (k *slider) move(ctx context.Context, s *stretch, row, by int32) error {
	if row%feedRows == 0 {
		if err := k.step.CPU.Yield(ctx); err != nil {
			return err
		}
	}
	entry := row - k.indexed.from
	page, err := k.index.Page(entry)
	if err != nil {
		return err
	}
	return k.state.move(s, row, page.Cols, entry-page.First, k.frame, by)
}

// build makes the index cover some rows, and leaves the state empty.
func (k *slider) build(ctx context.Context, s *stretch, rows span) error {
	k.forget()
	k.indexed, k.frame = rows, span{rows.from, rows.from}
	byKey, err := k.newSorter(k.keyed)
	if err != nil {
		return err
	}
	defer order.Close(byKey, k.step.Stats)
	byRow, err := k.newSorter(k.entries)
	if err != nil {
		return err
	}
	defer order.Close(byRow, k.step.Stats)

	for ; rows.len() > 0 && err == nil; rows.from += int32(k.keyed.Len) {
		if err = k.readKeys(s, rows); err == nil {
			err = byKey.Add(ctx, k.keyed)
		}
	}
	describe := func(keys *vector.Vector, rows []int64) error {
		if err := k.state.describe(keys, rows, k.entries); err != nil || k.entries.Len == 0 {
			return err
		}
		return byRow.Add(ctx, k.entries)
	}
	if err == nil {
		err = k.drain(ctx, byKey, func(b *vector.Batch) error { return describe(b.Cols[0], b.Cols[1].Ints) })
	}
	if err == nil {
		err = describe(nil, nil)
	}
	if err != nil {
		return err
	}
	return k.drain(ctx, byRow, func(b *vector.Batch) error { return k.index.Add(&vector.Batch{Cols: b.Cols[1:], Len: b.Len}) })
}

// newSorter returns a sorter of such batches by their first column.
func (k *slider) newSorter(like *vector.Batch) (*sorter.Sorter, error) {
	columns := xslices.Map(like.Cols, func(v *vector.Vector) types.Type { return v.Type })
	return sorter.New(order.SorterOptions(k.step, columns, []sorter.Key{{NullsLast: true}}))
}

func (k *slider) drain(ctx context.Context, from *sorter.Sorter, take func(*vector.Batch) error) error {
	for {
		b, err := from.Next(ctx)
		if b == nil || err != nil {
			return err
		}
		if err := take(b); err != nil {
			return err
		}
		if err := k.step.CPU.Yield(ctx); err != nil {
			return err
		}
	}
}

// readKeys fills keyed with the keys and numbers of the first few of the rows.
func (k *slider) readKeys(s *stretch, rows span) error {
	page, err := s.values.Page(rows.from)
	if err != nil {
		return err
	}
	first := int(rows.from - page.First)
	n := min(int(rows.len()), page.Len-first, k.step.BatchSize)
	k.view.View(page.Batch, k.columns)
	k.args.Gather(&k.view, vector.Count(k.rows.Take(n), first))
	keys, numbers := k.keyed.Cols[0], k.keyed.Cols[1]
	k.state.keys(k.args.Cols, keys)
	numbers.Reset(n)
	for i := range n {
		numbers.Ints[i] = int64(rows.from) + int64(i)
		if k.filter >= 0 && (page.Cols[k.filter].Ints[first+i] == 0 || page.Cols[k.filter].IsNull(first+i)) {
			keys.SetNull(i)
		}
	}
	k.keyed.Len = n
	return nil
}

func (k *slider) forget() {
	k.step.Stats.SpilledBytes += k.index.Clear()
	k.state.forget()
	k.indexed, k.frame = span{}, span{}
}
