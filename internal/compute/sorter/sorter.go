package sorter

import (
	"context"
	"math"
	"slices"

	"github.com/flottdb/flott/internal/compute/sorter/model"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	// MaxTopN is the largest limit for which a Sorter drops rows as they come. Above it, it sorts them all.
	MaxTopN = 1 << 17
	// A Top-N takes in at least this many rows beyond its limit before it sorts and drops them.
	minTopNSlack = 1024
	// maxRunRows keeps references and bucket sizes within 32 bits.
	maxRunRows = 1 << 30
	// maxBatchBytes makes batches of long rows shorter.
	maxBatchBytes = 4 << 20
)

// Options say what a Sorter sorts, and with what means.
type Options struct {
	Columns []types.Type
	Keys    []Key
	// Limit, unless 0, is the most rows that are wanted.
	Limit int
	// BatchSize is the most rows in a batch of the result.
	BatchSize int
	// CodeGeneration selects the generated kernels, and its absence the NormalizedKeySorter.
	CodeGeneration bool

	// Memory is the Sorter's alone, and is released when it is closed.
	Memory *memory.Reservation
	Spill  *spill.Store
	CPU    CPU
	// Parallel is used if Cores, the number of cores that the sort may take, is above 1.
	Parallel Parallel
	Cores    int
}

// Sorter is a stable external sort: Add every batch, call Next until it returns nil, and Close.
//
// Rows collect in memory for as long as the reservation allows. When it refuses, they are sorted and spilled as a run,
// and in the end the runs are merged. After an error, only Close may be called.
type Sorter struct {
	options Options
	limit   int
	buffer  buffer
	// seen bounds the buffer's keys, and layout is planned from it.
	seen   []bounds
	layout keyLayout
	worker worker
	cutoff cutoff
	runs   runs

	reading bool
	// sorted is the buffer's order while it is being read, and unread the part still to come.
	sorted, unread []uint32
	out            *vector.Batch
	kernels        []string
}

// New returns an empty Sorter.
func New(o Options) (*Sorter, error) {
	if err := checkKeys(o.Keys, o.Columns); err != nil {
		return nil, err
	}
	s := &Sorter{options: o, limit: o.Limit, buffer: newBuffer(o.Columns), seen: make([]bounds, len(o.Keys)), out: vector.NewBatch(o.Columns)}
	if o.Limit == 0 {
		s.limit = math.MaxInt
	}
	s.worker = worker{pacer: pacer{cpu: o.CPU}, keys: o.Keys, parallel: o.Parallel, cores: o.Cores}
	s.runs = runs{options: &s.options, limit: s.limit}
	return s, nil
}

// Kernels returns the names of the sorters that have ordered a run.
func (s *Sorter) Kernels() []string { return s.kernels }

// SpilledBytes returns what has been written to disk.
func (s *Sorter) SpilledBytes() int64 { return s.runs.written }

// Add copies the rows of b that count.
func (s *Sorter) Add(ctx context.Context, b *vector.Batch) error {
	if s.reading {
		panic("sorter: Add after Next")
	}
	s.worker.ctx = ctx
	from := s.buffer.rows
	if s.cutoff.row == nil {
		s.buffer.add(b)
	} else if rows := s.cutoff.filter(s.options.Keys, b); len(rows) > 0 {
		s.buffer.add(&vector.Batch{Cols: b.Cols, Len: b.Len, Sel: rows})
	}
	s.observe(from)
	if s.limit <= MaxTopN && s.buffer.rows >= s.limit+max(s.limit, minTopNSlack) {
		s.dropLosers()
	} else if s.clusters() {
		for page := from >> pageBits; page < s.buffer.rows>>pageBits && s.worker.step(pageRows); page++ {
			s.clusterPage(page)
		}
	}
	if s.worker.err != nil {
		return s.worker.err
	}
	// Sorting takes two arrays of entries and the references.
	sortBytes := int64(s.buffer.rows) * int64(2*s.layout.model().EntryBytes()+model.RefBytes)
	if s.options.Memory.Hold(s.buffer.footprint()+sortBytes) && s.buffer.rows < maxRunRows {
		return nil
	}
	if err := s.sortBuffer(); err != nil {
		return err
	}
	return s.spillUnread(ctx)
}

// observe takes the buffer's rows from one on into the layout, while they are still in the cache.
func (s *Sorter) observe(from int) {
	var refs [blockRows]uint32
	for lo, hi := range s.worker.blocks(s.buffer.rows - from) {
		s.worker.encoder.observe(s.seen, s.buffer.table, s.options.Keys, position{}, sequence(refs[:hi-lo], from+lo))
	}
	s.layout.plan(s.options.Keys, s.seen, position{}, entryLimits)
}

// sortBuffer makes the buffer's rows unread, in order and up to the limit.
func (s *Sorter) sortBuffer() error {
	s.layout.plan(s.options.Keys, s.seen, position{}, entryLimits)
	sorter := factory.CreateSorter(s.layout.model(), s.options.CodeGeneration)
	if !slices.Contains(s.kernels, sorter.Name()) {
		s.kernels = append(s.kernels, sorter.Name())
	}
	s.worker.table = s.buffer.table
	s.sorted = s.buffer.allRefs(&s.worker.pacer)
	sorter.sort(&s.worker, &s.layout, s.sorted)
	s.unread = s.sorted[:min(len(s.sorted), s.limit)]
	return s.worker.err
}

// dropLosers keeps the first rows of a Top-N, and makes the last of them the cut-off.
func (s *Sorter) dropLosers() {
	if s.sortBuffer() != nil {
		return
	}
	if s.cutoff.row == nil {
		s.cutoff.row = vector.NewBatch(s.options.Columns)
	}
	s.cutoff.row.Reset()
	s.buffer.gather(s.cutoff.row, s.unread[s.limit-1:])
	kept := newBuffer(s.options.Columns)
	for lo, hi := range s.worker.blocks(s.limit) {
		kept.addFrom(s.buffer.table, s.unread[lo:hi])
	}
	s.emptyBuffer()
	s.buffer = kept
	s.observe(0)
}

func (s *Sorter) emptyBuffer() {
	s.buffer.release()
	forget(s.seen)
	memory.Free(s.sorted)
	s.sorted, s.unread = nil, nil
}

// rowsIn returns how many of the buffer's rows make a batch of about so many bytes.
func (s *Sorter) rowsIn(bytes int64) int {
	rowBytes := s.buffer.footprint()/int64(max(s.buffer.rows, 1)) + 1
	return int(min(max(bytes/rowBytes, 1), int64(s.options.BatchSize)))
}

// readBuffer returns the next unread rows, or nil.
func (s *Sorter) readBuffer(rows int) *vector.Batch {
	if rows = min(rows, len(s.unread)); rows == 0 {
		return nil
	}
	s.out.Reset()
	s.buffer.gather(s.out, s.unread[:rows])
	s.unread = s.unread[rows:]
	return s.out
}

// spillUnread writes the unread rows as a run, and gives back the memory.
func (s *Sorter) spillUnread(ctx context.Context) error {
	rows := s.rowsIn(s.runs.blockBytes())
	err := s.runs.add(ctx, func(context.Context) (*vector.Batch, error) { return s.readBuffer(rows), nil })
	s.emptyBuffer()
	// Holding one byte keeps the sort's place among the holders, so that the others do not grow into its share.
	s.options.Memory.Hold(1)
	return err
}

// Next returns the next rows in order, or nil after the last. The batch has no selection, and is valid until the next call.
func (s *Sorter) Next(ctx context.Context) (*vector.Batch, error) {
	if !s.reading {
		s.reading, s.worker.ctx = true, ctx
		if err := s.sortBuffer(); err != nil {
			return nil, err
		}
	}
	// The rest goes to disk if there are runs to merge it with, or if others need the memory while a slow consumer reads.
	if len(s.unread) > 0 && (s.runs.any() || !s.options.Memory.Hold(s.buffer.footprint()+memory.SizeOf(s.sorted))) {
		if err := s.spillUnread(ctx); err != nil {
			return nil, err
		}
	}
	if s.runs.any() {
		return s.runs.next(ctx)
	}
	b := s.readBuffer(s.rowsIn(maxBatchBytes))
	if len(s.unread) == 0 {
		s.emptyBuffer()
		s.options.Memory.Hold(0)
	}
	return b, nil
}

// Close frees the Sorter's memory and files. Closing twice does no harm.
func (s *Sorter) Close() {
	s.emptyBuffer()
	s.worker.release()
	s.cutoff.release()
	s.runs.close()
	s.out.Release()
	s.options.Memory.Release()
}
