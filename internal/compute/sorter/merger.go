package sorter

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// MergeOptions say what a Merger merges.
type MergeOptions struct {
	Columns []types.Type
	Keys    []Key
	Streams int
	// Read returns a stream's next batch, or nil at its end. The batch has rows and no selection,
	// and is valid until the next call for that stream.
	Read func(ctx context.Context, stream int) (*vector.Batch, error)
	// BatchSize is the most rows in a merged batch. The batches of a single stream pass as they are.
	BatchSize int
}

// Merger merges sorted streams into one. Of equal rows, those of the earlier stream come first.
//
// It compares normalized keys of two words, and whole rows only where those tie and are not determined. All streams share
// one layout, planned from every batch that has been read, so nothing depends on how a run was narrowed when it was sorted.
// A batch that does not fit widens the layout, and the rows in hand are encoded again. Ranges are rounded to powers of two,
// so that happens a bounded number of times.
type Merger struct {
	options MergeOptions
	// table holds each stream's current batch under the stream's number.
	table   table
	cursors []cursor
	// streamBits is the width of a stream's number, at the top of a reference and at the bottom of a mergeKey.
	streamBits uint

	seen, rounded   []bounds
	layout, planned keyLayout
	encoder         encoder
	// tree is a tournament of the streams' first rows: the winner, then the loser at each inner node. Two streams do without.
	tree []mergeKey
	// spent is the stream whose batch has been used up, or -1.
	spent   int
	started bool

	refs []uint32
	out  *vector.Batch
}

// cursor is the rest of a stream's current batch.
type cursor struct {
	high, low []uint64
	row       int
	ended     bool
}

// NewMerger returns a Merger, which reads nothing before the first call of Next.
func NewMerger(o MergeOptions) (*Merger, error) {
	if err := checkKeys(o.Keys, o.Columns); err != nil {
		return nil, err
	}
	return newMerger(o), nil
}

func newMerger(o MergeOptions) *Merger {
	streamBits := uint(bits.Len(uint(max(o.Streams-1, 1))))
	return &Merger{
		options: o, table: newTable(len(o.Columns), 32-streamBits), cursors: make([]cursor, o.Streams), streamBits: streamBits,
		seen: make([]bounds, len(o.Keys)), rounded: make([]bounds, len(o.Keys)), tree: make([]mergeKey, o.Streams),
		spent: -1, out: vector.NewBatch(o.Columns),
	}
}

// Next returns the next rows in order, or nil after the last. The batch is valid until the next call.
func (m *Merger) Next(ctx context.Context) (*vector.Batch, error) {
	switch m.options.Streams {
	case 0:
		return nil, nil
	case 1:
		return m.options.Read(ctx, 0)
	}
	m.out.Reset()
	for m.out.Len < m.options.BatchSize {
		if err := m.refill(ctx); err != nil {
			return nil, err
		}
		refs := take(&m.refs, m.options.BatchSize-m.out.Len)
		if len(m.cursors) == 2 {
			refs = m.pickOfTwo(refs)
		} else {
			refs = m.pickOfMany(refs)
		}
		if len(refs) == 0 {
			break
		}
		m.table.gather(m.out, refs)
		if m.out.Len < m.options.BatchSize && m.textBytes() > maxBatchBytes {
			break
		}
	}
	if m.out.Len == 0 {
		return nil, nil
	}
	return m.out, nil
}

func (m *Merger) textBytes() (bytes int) {
	for _, v := range m.out.Cols {
		bytes += len(v.Data)
	}
	return bytes
}

// refill gives every stream that has not ended a first row, and brings the tournament up to date.
func (m *Merger) refill(ctx context.Context) error {
	spent := m.spent
	m.spent = -1
	switch {
	case !m.started:
		m.started = true
		for stream := range m.cursors {
			if err := m.read(ctx, stream); err != nil {
				return err
			}
		}
		m.replan()
	case spent < 0:
		return nil
	default:
		if err := m.read(ctx, spent); err != nil {
			return err
		}
		if !m.replan() {
			m.encode(spent)
			if len(m.cursors) > 2 {
				m.replay(spent, m.head(spent))
			}
			return nil
		}
	}
	for stream := range m.cursors {
		m.encode(stream)
	}
	m.tree[0] = m.play(1)
	return nil
}

func (m *Merger) read(ctx context.Context, stream int) error {
	b, err := m.options.Read(ctx, stream)
	if err != nil {
		return err
	}
	c := &m.cursors[stream]
	if b == nil {
		c.high, c.low, c.row, c.ended = c.high[:0], c.low[:0], 0, true
		return nil
	}
	if most := 1 << (32 - m.streamBits); b.Len > most {
		return fmt.Errorf("a merge of %d streams takes batches of up to %d rows, but got %d; lower execution.batch-size", len(m.cursors), most, b.Len)
	}
	m.table.set(stream, b)
	c.row = 0
	take(&c.high, b.Len)
	take(&c.low, b.Len)
	var refs [blockRows]uint32
	for lo := 0; lo < b.Len; lo += blockRows {
		block := sequence(refs[:min(blockRows, b.Len-lo)], int(m.ref(stream, lo)))
		m.encoder.observe(m.seen, m.table, m.options.Keys, position{}, block)
	}
	return nil
}

func (m *Merger) ref(stream, row int) uint32 { return uint32(stream<<((32-m.streamBits)&31) | row) }

// replan fits the layout to all that has been seen, and reports whether it changed.
func (m *Merger) replan() bool {
	for i, b := range m.seen {
		if !b.text {
			b.number, b.high = b.number.rounded(), b.high.rounded()
		} else if b.number.least != b.number.greatest {
			b.number.least = 0
		}
		m.rounded[i] = b
	}
	m.planned.plan(m.options.Keys, m.rounded, position{}, layoutLimits{bits: 127 - int(m.streamBits)})
	m.layout, m.planned = m.planned, m.layout
	return !slices.Equal(m.layout.fields, m.planned.fields)
}

// encode makes the keys of the rows that a stream has in hand.
func (m *Merger) encode(stream int) {
	c := &m.cursors[stream]
	var refs [blockRows]uint32
	for lo := c.row; lo < len(c.high); lo += blockRows {
		hi := min(lo+blockRows, len(c.high))
		m.encoder.encode([][]uint64{c.high[lo:hi], c.low[lo:hi]}, &m.layout, m.table, sequence(refs[:hi-lo], int(m.ref(stream, lo))))
	}
}

// Close frees the Merger's memory. Closing twice does no harm.
func (m *Merger) Close() {
	for _, c := range m.cursors {
		memory.Free(c.high)
		memory.Free(c.low)
	}
	memory.Free(m.refs)
	m.cursors, m.refs = nil, nil
	m.encoder.release()
	m.out.Release()
}
