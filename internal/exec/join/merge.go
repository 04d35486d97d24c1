package join

import (
	"context"
	"errors"
	"sort"

	"github.com/flottdb/flott/internal/compute/sorter"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/exec/order"
)

// mergeJoin sorts both sides by their keys and walks them together, so it holds about a batch of each.
//
// It takes the build side in slices that end where the key changes, and joins each with the probe rows up to its last key.
// Within a slice, matches are found by merging, and the rest is the work of a tableJoin. A single key with more build rows
// than fit in memory spills there.
type mergeJoin struct {
	join         *tableJoin
	probe, build *sortedSide
	// bound is the last key of the current slice.
	bound *vector.Batch
}

// sortedSide is one input, which is first sorted and then read.
type sortedSide struct {
	sorter     *sorter.Sorter
	keyColumns []uint32
	keyOrder   []sorter.Key
	// batch has the rows to be read in its selection, and keys is a view of it.
	batch, keys vector.Batch
	ended       bool
}

func newSortedSide(step *operator.Step, columns []types.Type, keys []uint32) (*sortedSide, error) {
	s, err := sorter.New(order.SorterOptions(step, columns, order.Ascending(keys)))
	return &sortedSide{sorter: s, keyColumns: keys, keyOrder: keyOrder(len(keys))}, err
}

// more reports whether the side has rows left, which are then in its batch.
func (s *sortedSide) more(ctx context.Context) (bool, error) {
	if len(s.batch.Sel) == 0 && !s.ended {
		b, err := s.sorter.Next(ctx)
		if s.ended = b == nil || err != nil; s.ended {
			return false, err
		}
		s.batch = vector.Batch{Cols: b.Cols, Len: b.Len, Sel: b.Selected()}
		s.keys.View(b, s.keyColumns)
	}
	return !s.ended, nil
}

// takeUpTo passes to take the side's rows as far as the key in bound, or all of them if that is nil.
func (s *sortedSide) takeUpTo(ctx context.Context, bound *vector.Batch, take func(*vector.Batch) (bool, error)) error {
	for {
		if more, err := s.more(ctx); !more {
			return err
		}
		rows, part := s.batch.Sel, s.batch
		n := sort.Search(len(rows), func(i int) bool {
			return bound != nil && sorter.Compare(s.keyOrder, &s.keys, int(rows[i]), bound, 0) > 0
		})
		if n == 0 {
			return nil
		}
		part.Sel, s.batch.Sel = rows[:n], rows[n:]
		if more, err := take(&part); !more || err != nil {
			return err
		}
	}
}

// keyOrder returns the order of both sides, for batches that hold their n keys alone.
func keyOrder(n int) []sorter.Key { return order.Ascending(memory.Cast[uint32](vector.Sequence(n))) }

func newMergeJoin(j *tableJoin) (*mergeJoin, error) {
	probe, probeErr := newSortedSide(j.step, j.step.In, j.matcher.probeKeys)
	build, buildErr := newSortedSide(j.step, j.buildColumns, buildKeys(j.spec.GetKeys()))
	j.whole.sorted = true
	bound := j.step.Arena.NewBatch(operator.Pick(j.buildColumns, build.keyColumns))
	return &mergeJoin{join: j, probe: probe, build: build, bound: bound}, errors.Join(probeErr, buildErr)
}

func (m *mergeJoin) Open(ctx context.Context) (bool, error) {
	for empty := true; ; empty = false {
		b, err := m.join.inlet.Next(ctx)
		if b == nil || err != nil {
			return !empty || m.join.needsUnmatchedProbe(), err
		}
		if err := errors.Join(m.build.sorter.Add(ctx, b), m.join.step.CPU.Yield(ctx)); err != nil {
			return false, err
		}
	}
}

func (m *mergeJoin) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	return true, m.probe.sorter.Add(ctx, b)
}

func (m *mergeJoin) Finish(ctx context.Context) error {
	for !m.join.satisfied {
		more, err := m.build.more(ctx)
		if err != nil {
			return err
		}
		if !more {
			// An empty slice without a bound takes the probe rows that lie beyond the build side.
			if m.join.needsUnmatchedProbe() {
				return m.joinSlice(ctx, nil)
			}
			return nil
		}
		m.bound.Reset()
		m.bound.AppendRows(&m.build.keys, []int32{int32(m.build.batch.Len - 1)})
		if err := m.joinSlice(ctx, m.bound); err != nil {
			return err
		}
	}
	return nil
}

func (m *mergeJoin) joinSlice(ctx context.Context, bound *vector.Batch) error {
	j := m.join
	defer j.Close()
	err := m.build.takeUpTo(ctx, bound, func(b *vector.Batch) (bool, error) {
		return true, errors.Join(j.whole.add(b, j.step), j.step.CPU.Yield(ctx))
	})
	if err == nil {
		err = j.whole.complete(ctx, j.step, j.matcher.searcher)
	}
	if err == nil {
		err = j.beginProbing()
	}
	if err == nil {
		err = m.probe.takeUpTo(ctx, bound, func(b *vector.Batch) (bool, error) {
			if err := j.step.CPU.Yield(ctx); err != nil {
				return false, err
			}
			return j.Push(ctx, b)
		})
	}
	if err != nil {
		return err
	}
	return j.Finish(ctx)
}

func (m *mergeJoin) Close() {
	order.Close(m.probe.sorter, m.join.step.Stats)
	order.Close(m.build.sorter, m.join.step.Stats)
}

// mergeIndex serves a sorted table that is probed in the same order. It only ever moves forwards.
type mergeIndex struct {
	keys    *vector.Batch
	order   []sorter.Key
	skipped vector.Bitmap
	at      int
}

func newMergeIndex(keys *vector.Batch, skipped vector.Bitmap, next []link) *mergeIndex {
	x := &mergeIndex{keys: keys, order: keyOrder(len(keys.Cols)), skipped: skipped}
	for row := 1; row < keys.Len; row++ {
		if sorter.Compare(x.order, keys, row-1, keys, row) == 0 {
			next[row-1] = link(row + 1)
		}
	}
	return x
}

func (x *mergeIndex) heads(p *lookup, rows []int32, links []link) (found int) {
	for _, row := range p.keys.Selected() {
		for ; x.at < x.keys.Len; x.at++ {
			c := sorter.Compare(x.order, x.keys, x.at, &p.keys, int(row))
			if c == 0 && !x.skipped.Has(x.at) {
				rows[found], links[found] = row, link(x.at+1)
				found++
			}
			if c >= 0 {
				break
			}
		}
	}
	return found
}

func (*mergeIndex) exact() bool      { return true }
func (*mergeIndex) footprint() int64 { return 0 }
func (*mergeIndex) release()         {}
