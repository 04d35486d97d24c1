package sorter

import (
	"context"
	"slices"

	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	// A block is about this fraction of the sort's share, so that many runs can be merged at once.
	blocksInShare = 256
	minBlockBytes = 8 << 10
	maxBlockBytes = 512 << 10
	maxFanIn      = 256
	// mergeRowBytes is what a Merger adds to each row: two words of key.
	mergeRowBytes = 16
)

// run is a range of a file that holds sorted batches.
type run struct{ start, end int64 }

// runs is the part of a sort that is on disk. The runs lie in one file, in the order in which their rows came.
// A merge pass copies them into fewer and longer ones in a new file.
type runs struct {
	options *Options
	limit   int
	file    *spill.File
	list    []run
	written int64
	// The largest block of a run that came from memory sizes the merge.
	blockRows int
	blockSize int64

	final *runMerge
}

func (r *runs) any() bool { return len(r.list) > 0 }

// blockBytes returns the size to aim for in a run's batches.
func (r *runs) blockBytes() int64 {
	return min(max(r.options.Memory.Share()/blocksInShare, minBlockBytes), maxBlockBytes)
}

// add writes the batches that next yields as one more run.
func (r *runs) add(ctx context.Context, next func(context.Context) (*vector.Batch, error)) (err error) {
	if r.file == nil {
		if r.file, err = r.options.Spill.Create(); err != nil {
			return err
		}
	}
	start := r.file.Size()
	defer func() { r.written += r.file.Size() - start }()
	for {
		b, err := next(ctx)
		if err != nil {
			return err
		}
		if b == nil {
			r.list = append(r.list, run{start: start, end: r.file.Size()})
			return nil
		}
		r.blockRows, r.blockSize = max(r.blockRows, b.Len), max(r.blockSize, b.Footprint())
		if err := r.file.Write(b); err != nil {
			return err
		}
		if err := r.options.CPU.Yield(ctx); err != nil {
			return err
		}
	}
}

// next returns the next rows of the merge of all runs, or nil.
func (r *runs) next(ctx context.Context) (*vector.Batch, error) {
	for r.final == nil {
		runBytes := r.blockSize + int64(r.blockRows)*mergeRowBytes + 1
		// Two blocks' worth is left for the output and for the bytes on their way from or to the file.
		fanIn := int(min(max(r.options.Memory.Share()/runBytes-2, 2), maxFanIn, int64(len(r.list))))
		r.options.Memory.Hold(int64(fanIn+2) * runBytes) // within the share, or the least that a merge can do with
		if fanIn == len(r.list) {
			r.final = r.merge(r.file, r.list)
		} else if err := r.mergePass(ctx, fanIn); err != nil {
			return nil, err
		}
	}
	return r.final.next(ctx)
}

func (r *runs) mergePass(ctx context.Context, fanIn int) error {
	file, list := r.file, r.list
	defer file.Close()
	r.file, r.list = nil, nil
	for group := range slices.Chunk(list, fanIn) {
		m := r.merge(file, group)
		err := r.add(ctx, m.next)
		m.close()
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *runs) close() {
	if r.final != nil {
		r.final.close()
	}
	if r.file != nil {
		r.file.Close()
	}
}

// runMerge reads some runs as one, up to a limit.
type runMerge struct {
	merger *Merger
	blocks []*vector.Batch
	wanted int
}

func (r *runs) merge(file *spill.File, list []run) *runMerge {
	m := &runMerge{blocks: make([]*vector.Batch, len(list)), wanted: r.limit}
	for i := range m.blocks {
		m.blocks[i] = vector.NewBatch(r.options.Columns)
	}
	unread := slices.Clone(list)
	read := func(_ context.Context, i int) (_ *vector.Batch, err error) {
		if unread[i].start >= unread[i].end {
			return nil, nil
		}
		unread[i].start, err = file.ReadAt(unread[i].start, m.blocks[i])
		return m.blocks[i], err
	}
	m.merger = newMerger(MergeOptions{Columns: r.options.Columns, Keys: r.options.Keys, Streams: len(list), Read: read, BatchSize: r.blockRows})
	return m
}

func (m *runMerge) next(ctx context.Context) (*vector.Batch, error) {
	if m.wanted == 0 {
		return nil, nil
	}
	b, err := m.merger.Next(ctx)
	if b == nil || err != nil {
		return nil, err
	}
	if b.Len > m.wanted {
		b.Len = m.wanted
		for _, v := range b.Cols {
			truncate(v, b.Len)
		}
	}
	m.wanted -= b.Len
	return b, nil
}

// truncate shortens a vector that lies in its own storage.
func truncate(v *vector.Vector, rows int) {
	v.Resize(rows)
	if v.Layout() == vector.LayoutFields {
		for _, field := range v.Children {
			truncate(field, rows)
		}
	}
}

func (m *runMerge) close() {
	m.merger.Close()
	for _, b := range m.blocks {
		b.Release()
	}
}
