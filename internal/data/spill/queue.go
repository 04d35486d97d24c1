package spill

import (
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// queueBatchBytes ends a batch of wide rows early.
const queueBatchBytes = 1 << 20

// Queue keeps batches in order: the latest in memory while its reservation allows, and the earlier ones on disk.
// One goroutine fills it; afterwards any number may read it.
type Queue struct {
	store   *Store
	columns []types.Type
	reserve *memory.Reservation
	rows    int
	file    *File
	held    []*vector.Batch
	bytes   int64
}

// NewQueue returns an empty queue, which joins small batches into ones of up to so many rows.
func (s *Store) NewQueue(columns []types.Type, rows int, reserve *memory.Reservation) *Queue {
	return &Queue{store: s, columns: columns, rows: rows, reserve: reserve}
}

// Add copies the rows of b that count.
func (q *Queue) Add(b *vector.Batch) error {
	if n := len(q.held); n == 0 || q.held[n-1].Len+b.Rows() > q.rows || q.held[n-1].Footprint() > queueBatchBytes {
		q.held = append(q.held, vector.NewBatch(q.columns))
		// Roughly what a batch's headers take, which matters when batches are tiny.
		q.bytes += 64 + 384*int64(len(q.columns))
	}
	last := q.held[len(q.held)-1]
	q.bytes -= last.Footprint()
	last.Append(b)
	if q.bytes += last.Footprint(); q.reserve.Hold(q.bytes) {
		return nil
	}
	return q.spill()
}

// Settle readies the queue for readers that may take long, during which it cannot make room:
// it keeps only a modest part of the budget.
func (q *Queue) Settle() error {
	if q.bytes <= q.reserve.Share()/2 {
		return nil
	}
	return q.spill()
}

func (q *Queue) spill() (err error) {
	if q.file == nil {
		if q.file, err = q.store.Create(); err != nil {
			return err
		}
	}
	defer q.releaseHeld()
	for _, held := range q.held {
		if err := q.file.Write(held); err != nil {
			return err
		}
	}
	return nil
}

// SpilledBytes returns how much of the queue is on disk.
func (q *Queue) SpilledBytes() int64 {
	if q.file == nil {
		return 0
	}
	return q.file.Size()
}

// Each calls visit with each batch in order, until it reports false. The batch has no selection, and is valid during the call.
func (q *Queue) Each(visit func(b *vector.Batch) (more bool, err error)) (err error) {
	if q.file != nil {
		b := vector.NewBatch(q.columns)
		defer b.Release()
		for offset := int64(0); offset < q.file.Size(); {
			if offset, err = q.file.ReadAt(offset, b); err != nil {
				return err
			}
			if more, err := visit(b); !more || err != nil {
				return err
			}
		}
	}
	for _, b := range q.held {
		if more, err := visit(b); !more || err != nil {
			return err
		}
	}
	return nil
}

// Clear empties the queue, and frees its memory and its file.
func (q *Queue) Clear() {
	q.releaseHeld()
	if q.file != nil {
		q.file.Close()
		q.file = nil
	}
}

func (q *Queue) releaseHeld() {
	for _, b := range q.held {
		b.Release()
	}
	q.held, q.bytes = nil, 0
	q.reserve.Release()
}
