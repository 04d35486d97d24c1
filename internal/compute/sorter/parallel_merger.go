package sorter

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	// windowBytes is what a ParallelMerger reads ahead for each core, if its share of memory allows.
	windowBytes = 2 << 20
	// minRangeRows is the least that is worth a goroutine of its own.
	minRangeRows = 4096
)

// ParallelMerger yields what a Merger does, using several cores.
//
// It reads a window ahead in every stream. No row still to come can precede the least of the streams' last rows, so all rows
// up to that one are ready. They are cut into ranges of keys, and each range is merged by a Merger on a core of its own.
type ParallelMerger struct {
	options  MergeOptions
	parallel Parallel
	cores    int
	// rangeRows is minRangeRows, but for tests.
	rangeRows int
	memory    *memory.Reservation

	streams []readAhead
	// merged holds the batches still to be yielded, after the one that was yielded last.
	merged []*vector.Batch
}

// readAhead is copies of a stream's next batches. Its rows are numbered from the stream's start.
type readAhead struct {
	batches []*vector.Batch
	// starts holds the number of each batch's first row.
	starts []int
	// next is the first row that has not been merged, and end the first that has not been read.
	next, end int
	bytes     int64
	ended     bool
}

func (r *readAhead) at(row int) (*vector.Batch, int) {
	i := sort.SearchInts(r.starts, row+1) - 1
	return r.batches[i], row - r.starts[i]
}

// NewParallelMerger returns a merger of at least two streams. It charges its window to the reservation.
func NewParallelMerger(o MergeOptions, parallel Parallel, cores int, reservation *memory.Reservation) (*ParallelMerger, error) {
	m := &ParallelMerger{options: o, parallel: parallel, cores: cores, rangeRows: minRangeRows, memory: reservation, streams: make([]readAhead, o.Streams)}
	return m, checkKeys(o.Keys, o.Columns)
}

// Next returns the next rows in order, or nil after the last. The batch is valid until the next call.
func (m *ParallelMerger) Next(ctx context.Context) (*vector.Batch, error) {
	if len(m.merged) > 0 {
		m.merged[0].Release()
		m.merged = m.merged[1:]
	}
	if len(m.merged) == 0 {
		if err := m.read(ctx); err != nil {
			return nil, err
		}
		if err := m.mergeWindow(ctx); err != nil || len(m.merged) == 0 {
			return nil, err
		}
	}
	return m.merged[0], nil
}

// read drops the batches that have been merged, and leaves each stream ended or with rows.
func (m *ParallelMerger) read(ctx context.Context) error {
	// The window is held twice: as it was read, and merged.
	quota := min(int64(m.cores)*windowBytes, m.memory.Share()/4) / int64(len(m.streams))
	var held int64
	for i := range m.streams {
		s := &m.streams[i]
		for len(s.batches) > 0 && s.starts[0]+s.batches[0].Len <= s.next {
			s.bytes -= s.batches[0].Footprint()
			s.batches[0].Release()
			s.batches, s.starts = s.batches[1:], s.starts[1:]
		}
		for !s.ended && (len(s.batches) < 2 || s.bytes < quota && len(s.batches) < 64) {
			b, err := m.options.Read(ctx, i)
			if err != nil {
				return err
			}
			if s.ended = b == nil; !s.ended {
				kept := vector.NewBatch(m.options.Columns)
				kept.Append(b)
				s.batches, s.starts = append(s.batches, kept), append(s.starts, s.end)
				s.end, s.bytes = s.end+b.Len, s.bytes+kept.Footprint()
			}
		}
		held += s.bytes
	}
	m.memory.Hold(2 * held)
	return nil
}

// place names a row of a stream.
type place struct{ stream, row int }

func (m *ParallelMerger) compare(p, q place) int {
	a, i := m.streams[p.stream].at(p.row)
	b, j := m.streams[q.stream].at(q.row)
	return cmp.Or(Compare(m.options.Keys, a, i, b, j), p.stream-q.stream, p.row-q.row)
}

// cutAfter returns, for each stream, its first row that comes after the given one, or after all if that is nil.
func (m *ParallelMerger) cutAfter(last *place) (cut []int, rows int) {
	for i, s := range m.streams {
		n := sort.Search(s.end-s.next, func(n int) bool { return last != nil && m.compare(place{i, s.next + n}, *last) > 0 })
		cut, rows = append(cut, s.next+n), rows+n
	}
	return cut, rows
}

// cuts returns the bounds of the ranges, each as a row of every stream.
func (m *ParallelMerger) cuts() [][]int {
	var last *place
	first := make([]int, len(m.streams))
	for i, s := range m.streams {
		if first[i] = s.next; !s.ended && (last == nil || m.compare(place{i, s.end - 1}, *last) < 0) {
			last = &place{i, s.end - 1}
		}
	}
	ready, rows := m.cutAfter(last)
	longest := 0
	for i := range ready {
		if ready[i]-first[i] > ready[longest]-first[longest] {
			longest = i
		}
	}
	cuts, ranges := [][]int{first}, min(m.cores, rows/m.rangeRows)
	for r := 1; r < ranges; r++ {
		cut, _ := m.cutAfter(&place{longest, first[longest] + (ready[longest]-first[longest])*r/ranges})
		cuts = append(cuts, cut)
	}
	return append(cuts, ready)
}

func (m *ParallelMerger) mergeWindow(ctx context.Context) error {
	cuts := m.cuts()
	merged := make([][]*vector.Batch, len(cuts)-1)
	err := m.parallel(ctx, len(merged), func(ctx context.Context, cpu CPU, r int) (err error) {
		merged[r], err = m.mergeRange(ctx, cpu, slices.Clone(cuts[r]), cuts[r+1])
		return err
	})
	m.merged = slices.Concat(merged...)
	for i, row := range cuts[len(cuts)-1] {
		m.streams[i].next = row
	}
	return err
}

// mergeRange merges each stream's rows from one up to another.
func (m *ParallelMerger) mergeRange(ctx context.Context, cpu CPU, from, to []int) (merged []*vector.Batch, err error) {
	var arena vector.Arena
	defer arena.Release()
	rows, options := vector.NewScratch[int32](&arena), m.options
	options.Read = func(_ context.Context, i int) (*vector.Batch, error) {
		if from[i] == to[i] {
			return nil, nil
		}
		b, row := m.streams[i].at(from[i])
		n := min(b.Len-row, to[i]-from[i])
		if from[i] += n; n == b.Len {
			return b, nil
		}
		part := arena.NewBatch(options.Columns)
		part.Gather(b, vector.Count(rows.Take(n), row))
		return part, nil
	}
	merger := newMerger(options)
	defer merger.Close()
	for {
		if err := cpu.Yield(ctx); err != nil {
			return merged, err
		}
		b, err := merger.Next(ctx)
		if b == nil || err != nil {
			return merged, err
		}
		// Taking the merger's own batch saves a copy.
		merged, merger.out = append(merged, b), vector.NewBatch(options.Columns)
	}
}

// Close frees the merger's memory.
func (m *ParallelMerger) Close() {
	for _, s := range m.streams {
		m.merged = append(m.merged, s.batches...)
	}
	for _, b := range m.merged {
		b.Release()
	}
	m.streams, m.merged = nil, nil
	m.memory.Release()
}
