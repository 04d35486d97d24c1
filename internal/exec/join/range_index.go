package join

import (
	"context"
	"slices"

	"github.com/flottdb/flott/internal/compute/function"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// rangeIndex finds the build rows that satisfy a branch for a probe row, in logarithmic time for the search and for each row.
//
// The rows are sorted by the join's keys, then by whether the branch failed on them, then by its sorted dimensions. Binary
// searches narrow them to a span, and a maxTree picks from the span the rows that meet one more bound.
// For p BETWEEN lo AND hi with p = 6, the search by lo leaves four rows, and the tree yields the two with hi >= 6:
//
//	lo  1  2  4  5 | 8
//	hi 90  3  5  7 | 9
type rangeIndex struct {
	branch *branch
	// keys are the join's, as bounds. There is an axis for each, and then one for each dimension.
	keys []bound
	axes []*axis
	// rows has the build row at each position, and codes the values of each axis but the tree's.
	rows  []int32
	codes [][]int64
	// failed, unless nil, is 1 at the positions of the rows on which the branch failed, and 0 at the others.
	failed []int64
	// tree has the codes of its dimension, complemented if its bound is an upper one. It is nil if nothing needs it.
	tree maxTree
	// positions, if asked for, has each build row's position, or -1.
	positions []int32
}

// indexOptions say what an index must offer besides its search.
type indexOptions struct{ positions, removal bool }

// fill indexes a table, of which s evaluates the build side. After an error, the index must still be released.
func (x *rangeIndex) fill(ctx context.Context, step *operator.Step, t *table, s *side, options indexOptions) error {
	dimensions := x.branch.dimensions()
	values := vector.NewBatch(s.exprs.Types())
	defer values.Release()
	entries, sure, err := collect(ctx, step, t.rows, s, dimensions, values)
	defer memory.Free(entries)
	if err != nil || len(entries) == 0 {
		return err
	}
	for k, key := range x.keys {
		column := vector.New(t.keys.Cols[k].Type)
		column.Gather(t.keys.Cols[k], entries)
		err := x.addAxis(ctx, step, column, len(entries), key.nullsEqual)
		if column.Release(); err != nil {
			return err
		}
	}
	for d, column := range values.Cols {
		ranked := slices.ContainsFunc(dimensions[d].bounds, func(b bound) bool {
			return b.nullsEqual || b.probe.GetType().GetScale() != int32(column.Type.Scale)
		})
		if err := x.addAxis(ctx, step, column, len(entries), ranked); err != nil {
			return err
		}
	}
	values.Release()
	if sure < len(entries) {
		x.failed = memory.Zeroed[int64](len(entries))
		for at := sure; at < len(entries); at++ {
			x.failed[at] = 1
		}
	}
	if err := x.sort(ctx, step, entries); err != nil {
		return err
	}
	if x.tree == nil && options.removal {
		x.tree = newMaxTree(memory.Zeroed[int64](len(entries)))
	}
	if options.positions {
		x.positions = memory.Alloc[int32](t.rows.Len)
		for row := range x.positions {
			x.positions[row] = -1
		}
		for at, row := range x.rows {
			x.positions[row] = int32(at)
		}
	}
	return nil
}

// collect returns a pooled list of the rows that may match. The first so many get a row of values, and the branch fails on the rest.
func collect(ctx context.Context, step *operator.Step, rows *vector.Batch, s *side, dimensions []dimension, values *vector.Batch) (entries []int32, sure int, err error) {
	entries = memory.Alloc[int32](rows.Len)
	some, kept, failed := make([]int32, min(step.BatchSize, rows.Len)), []int32{}, 0
	for from := 0; from < rows.Len && err == nil; from += len(some) {
		s.evaluate(rows, vector.Count(some[:min(len(some), rows.Len-from)], from))
		kept = append(kept[:0], vector.Sequence(len(s.passed))...)
		for d, column := range s.values.Cols {
			if len(column.Nulls) > 0 && !dimensions[d].bounds[0].nullsEqual {
				kept = slices.DeleteFunc(kept, func(at int32) bool { return column.IsNull(int(at)) })
			}
		}
		values.AppendRows(s.values, kept)
		for _, at := range kept {
			entries[sure] = s.passed[at]
			sure++
		}
		failed += len(s.failed)
		copy(entries[rows.Len-failed:], s.failed)
		err = step.CPU.Yield(ctx)
	}
	return entries[:sure+copy(entries[sure:], entries[rows.Len-failed:])], sure, err
}

func (x *rangeIndex) addAxis(ctx context.Context, step *operator.Step, values *vector.Vector, entries int, ranked bool) error {
	codes := memory.Zeroed[int64](entries)
	a, err := newAxis(ctx, step, values, codes, ranked)
	x.axes, x.codes = append(x.axes, a), append(x.codes, codes)
	return err
}

// sort puts the codes, which are in the order of the entries, in their own, and makes the tree of the last if there is one.
func (x *rangeIndex) sort(ctx context.Context, step *operator.Step, entries []int32) error {
	var unsorted, leaves []int64
	if last := len(x.codes) - 1; x.branch.tree != nil {
		x.codes, unsorted, leaves = x.codes[:last], x.codes[last], memory.Alloc[int64](len(entries))
		defer memory.Free(unsorted)
		x.tree = maxTree{leaves}
	}
	lists := slices.Clone(x.codes)
	if x.failed != nil {
		lists = slices.Insert(lists, len(x.keys), x.failed)
	}
	columns := make([]*vector.Vector, len(lists))
	for c, list := range lists {
		columns[c] = vector.OfInts(types.Of(types.BigInt), list)
	}
	x.rows = memory.Alloc[int32](len(entries))[:0]
	// The sorter has copied every row before it yields the first, so the lists can be overwritten.
	err := sortRows(ctx, step, columns, len(entries), func(sorted []*vector.Vector, numbers []int64) {
		for c, list := range lists {
			copy(list[len(x.rows):], sorted[c].Ints)
		}
		if leaves != nil {
			flip, part := x.flip(), leaves[len(x.rows):]
			for i, entry := range numbers {
				part[i] = unsorted[entry] ^ flip
			}
		}
		for _, entry := range numbers {
			x.rows = append(x.rows, entries[entry])
		}
	})
	if err == nil && leaves != nil {
		x.tree = newMaxTree(leaves)
	}
	return err
}

// flip returns the bits that turn the tree's bound into a lower one.
func (x *rangeIndex) flip() int64 {
	if x.branch.tree.bounds[0].orders&function.Less != 0 {
		return -1
	}
	return 0
}

// groups finds, for some probe rows, the build rows that have their keys.
func (x *rangeIndex) groups(w *workspace, groups []span, keys *vector.Batch, rows []int32) {
	for i := range groups {
		groups[i] = span{to: int32(len(x.rows)), threshold: removed + 1}
	}
	for k := 0; k < len(x.keys) && len(x.rows) > 0; k++ {
		w.narrow(groups, x.codes[k], x.axes[k].admitted(w, x.keys[k:k+1], keys.Cols[k:], rows))
	}
}

// search narrows groups to the rows that meet the bounds, whose probe values have a row for each group.
// It moves the rows on which the branch failed to failed.
func (x *rangeIndex) search(w *workspace, groups, failed []span, values *vector.Batch) {
	if clear(failed); len(x.rows) == 0 {
		return
	}
	if x.failed != nil {
		for i, group := range groups {
			sure, _ := slices.BinarySearch(x.failed[group.from:group.to], 1)
			groups[i].to = group.from + int32(sure)
			failed[i] = span{groups[i].to, group.to, group.threshold}
		}
	}
	columns, rows, a := values.Cols, vector.Sequence(len(groups)), len(x.keys)
	for _, d := range x.branch.sorted {
		w.narrow(groups, x.codes[a], x.axes[a].admitted(w, d.bounds, columns, rows))
		columns, a = columns[len(d.bounds):], a+1
	}
	if x.branch.tree == nil {
		return
	}
	flip := x.flip()
	for i, within := range x.axes[a].admitted(w, x.branch.tree.bounds, columns, rows) {
		if flip != 0 {
			within.least = ^within.greatest
		}
		groups[i].threshold = max(groups[i].threshold, within.least)
	}
	x.tree.skip(groups)
}

// take appends the first rows of a span to a list until it has so many, and leaves the rest in the span.
func (x *rangeIndex) take(rows []int32, s *span, limit int) []int32 {
	if x.tree == nil {
		n := min(s.to-s.from, int32(limit-len(rows)))
		s.from += n
		return append(rows, x.rows[s.from-n:s.from]...)
	}
	at, to, leaves := int(s.from), int(s.to), x.tree[0]
	for ; at < to && len(rows) < limit; at++ {
		if leaves[at] < s.threshold {
			if at = x.tree.next(at, to, s.threshold); at == to {
				break
			}
		}
		rows = append(rows, x.rows[at])
	}
	s.from = int32(at)
	return rows
}

// has reports whether a build row is in a span. It needs positions.
func (x *rangeIndex) has(s span, row int32) bool {
	if s.empty() {
		return false
	}
	at := x.positions[row]
	return s.from <= at && at < s.to && (x.tree == nil || x.tree[0][at] >= s.threshold)
}

// remove takes a build row out of every span. It needs positions and removal.
func (x *rangeIndex) remove(row int32) {
	if len(x.rows) > 0 && x.positions[row] >= 0 {
		x.tree.remove(int(x.positions[row]))
	}
}

// hasRows reports whether some row has not been removed. It needs removal.
func (x *rangeIndex) hasRows() bool { return len(x.rows) > 0 && x.tree[len(x.tree)-1][0] != removed }

func (x *rangeIndex) footprint() int64 {
	size := memory.SizeOf(x.rows) + memory.SizeOf(x.positions) + memory.SizeOf(x.failed)
	for _, list := range slices.Concat(x.codes, x.tree) {
		size += memory.SizeOf(list)
	}
	for _, a := range x.axes {
		size += a.footprint()
	}
	return size
}

func (x *rangeIndex) release() {
	memory.Free(x.rows)
	memory.Free(x.positions)
	memory.Free(x.failed)
	for _, list := range slices.Concat(x.codes, x.tree) {
		memory.Free(list)
	}
	for _, a := range x.axes {
		a.release()
	}
}
