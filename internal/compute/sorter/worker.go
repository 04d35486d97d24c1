package sorter

import (
	"context"

	"github.com/flottdb/flott/internal/data/memory"
)

const (
	// Ties of up to this many rows are settled by comparing the rows.
	smallTie = 8
	// minParallelRows is the least that is worth a goroutine of its own.
	minParallelRows = 1 << 16
)

// worker is one goroutine's state while it sorts rows of a table.
type worker struct {
	pacer
	table   table
	keys    []Key
	encoder encoder
	// counts has a histogram for each depth of the radix sort.
	counts [][]uint32
	// ties holds rows that are in place as a group, and still have to be ordered among themselves.
	ties []tie

	// parallel, if cores is above 1, shares out the work.
	parallel Parallel
	cores    int
}

// tie is some rows, in ascending order, whose keys are equal before a position.
type tie struct {
	refs []uint32
	from position
}

func (w *worker) release() {
	w.encoder.release()
	for _, counts := range w.counts {
		memory.Free(counts)
	}
	w.counts = nil
}

func (w *worker) histogram(depth, size int) []uint32 {
	for len(w.counts) <= depth {
		w.counts = append(w.counts, nil)
	}
	counts := take(&w.counts[depth], size)
	clear(counts)
	return counts
}

// share cuts the work on some rows into as many parts as is worthwhile, and gives each to a worker.
// The ties that they leave become w's.
func (w *worker) share(rows int, work func(w *worker, part, parts int)) {
	parts := min(w.cores, rows/minParallelRows)
	if w.err != nil {
		return
	}
	if parts <= 1 {
		work(w, 0, 1)
		return
	}
	left := make([][]tie, parts)
	w.err = w.parallel(w.ctx, parts, func(ctx context.Context, cpu CPU, part int) error {
		helper := &worker{pacer: pacer{ctx: ctx, cpu: cpu}, table: w.table, keys: w.keys}
		defer helper.release()
		work(helper, part, parts)
		left[part] = helper.ties
		return helper.err
	})
	for _, ties := range left {
		w.ties = append(w.ties, ties...)
	}
}

// noteTie orders a few tied rows at once, and leaves more for settleTies.
func (w *worker) noteTie(refs []uint32, from position) {
	if len(refs) > smallTie {
		w.ties = append(w.ties, tie{refs: refs, from: from})
		return
	}
	keys := w.keys[from.key:]
	for i, ref := range refs {
		for ; i > 0 && w.table.compare(keys, refs[i-1], ref) > 0; i-- {
			refs[i] = refs[i-1]
		}
		refs[i] = ref
	}
	w.step(len(refs) * len(refs))
}

// settleTies sorts each tie on the following bytes and keys, and then the ties which that leaves.
func (w *worker) settleTies() {
	ties, rows := w.ties, 0
	if len(ties) == 0 {
		return
	}
	for _, t := range ties {
		rows += len(t.refs)
	}
	w.ties = nil
	w.share(rows, func(w *worker, part, parts int) {
		var l keyLayout
		seen := make([]bounds, len(w.keys))
		for i := part; i < len(ties); i += parts {
			for w.ties = append(w.ties, ties[i]); len(w.ties) > 0 && w.err == nil; {
				t := w.ties[len(w.ties)-1]
				w.ties = w.ties[:len(w.ties)-1]
				forget(seen)
				for lo, hi := range w.blocks(len(t.refs)) {
					w.encoder.observe(seen, w.table, w.keys, t.from, t.refs[lo:hi])
				}
				l.plan(w.keys, seen, t.from, entryLimits)
				factory.generated(l.model()).sortPrefixes(w, &l, t.refs)
			}
		}
	})
}
