// Package results holds a job's rows between the TaskManagers that send them and the client that reads them.
package results

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/data/wire"
)

// NoTask marks a batch whose task has ended, and so needs no credit back.
const NoTask = -1

// ErrBadRead marks a read that the client should not have asked for.
var ErrBadRead = errors.New("cannot read the result")

type chunk struct {
	task int
	data []byte
}

// Buffer queues encoded batches. It is bounded by the senders' credits, which it returns as the reader takes batches.
// A result is read either as a stream or in pages. It is safe for concurrent use, except that a stream has one reader.
type Buffer struct {
	columns []types.Type
	window  int64
	credit  func(task int, bytes int64)
	current *vector.Batch // the stream reader's own

	mu       sync.Mutex
	chunks   []chunk
	bytes    int64
	owed     map[int]int64
	complete bool
	err      error
	changed  chan struct{} // closed at the next change
	waiting  int
	lastRead time.Time

	streamed, paged bool
	nextToken       int
	acknowledged    int
	page            []chunk // page nextToken-1, left to the collector since readers decode it unlocked
	pageIsLast      bool

	again  bool    // an earlier JobManager may have served pages that this result does not continue
	served bool    // a page has left
	taken  bool    // rows have left
	stored *stored // nil unless the rows come from Feed
}

// NewBuffer returns an empty buffer for tasks that each have window bytes of credit. It calls credit with no lock held.
func NewBuffer(columns []types.Type, window int64, credit func(task int, bytes int64)) *Buffer {
	return &Buffer{columns: columns, window: window, credit: credit, lastRead: time.Now()}
}

// Add takes an encoded batch, which is a buffer of package memory or nil.
func (b *Buffer) Add(task int, data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(task, data)
}

// Complete adds the last batch, which may be nil, and declares the result whole.
func (b *Buffer) Complete(data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.complete = true
	b.add(NoTask, data)
}

func (b *Buffer) add(task int, data []byte) {
	if b.err != nil {
		memory.Free(data)
	} else if len(data) > 0 {
		b.chunks = append(b.chunks, chunk{task, data})
		b.bytes += int64(cap(data))
	}
	b.notify()
}

// Abort drops the rows, and makes every read fail with the first error given.
func (b *Buffer) Abort(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err == nil {
		b.err = err
	}
	b.drop(len(b.chunks))
	b.page, b.bytes = nil, 0
	b.notify()
}

// Rewind drops the rows so that the job can start again. It reports false, and does nothing, if some have been read.
func (b *Buffer) Rewind() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.taken {
		b.drop(len(b.chunks))
	}
	return !b.taken
}

// drop frees the first n chunks.
func (b *Buffer) drop(n int) {
	for _, c := range b.take(n) {
		b.bytes -= int64(cap(c.data))
		memory.Free(c.data)
	}
}

// take removes the first n chunks from the queue. They still count among the bytes.
func (b *Buffer) take(n int) []chunk {
	taken := b.chunks[:n:n]
	if b.chunks = b.chunks[n:]; b.stored != nil {
		b.stored.took(taken)
	}
	return taken
}

// Claim makes the caller the stream's reader, and reports false if the result already has a reader.
func (b *Buffer) Claim() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	free := !b.streamed && !b.paged
	b.streamed = b.streamed || free
	return free
}

func (b *Buffer) notify() {
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}

// Bytes returns the memory that the rows take.
func (b *Buffer) Bytes() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes
}

// Idle returns how long the client has neither read nor waited.
func (b *Buffer) Idle(now time.Time) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting > 0 {
		return 0
	}
	return now.Sub(b.lastRead)
}

// Ready reports whether Next would return at once.
func (b *Buffer) Ready() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.ready()
}

func (b *Buffer) ready() bool { return len(b.chunks) > 0 || b.complete || b.err != nil }

// await unlocks the buffer until it changes, ctx ends or the deadline passes.
func (b *Buffer) await(ctx context.Context, deadline <-chan time.Time) {
	if b.changed == nil {
		b.changed = make(chan struct{})
	}
	changed := b.changed
	b.waiting++
	b.mu.Unlock()
	select {
	case <-changed:
	case <-ctx.Done():
	case <-deadline:
	}
	b.mu.Lock()
	b.waiting--
}

// Next returns a batch that is valid until the next call, or nil once the whole result has been read.
func (b *Buffer) Next(ctx context.Context) (*vector.Batch, error) {
	c, err := b.nextChunk(ctx)
	if c.data == nil {
		return nil, err
	}
	defer memory.Free(c.data)
	b.repay(c)
	if b.current == nil {
		b.current = vector.NewBatch(b.columns)
	}
	if err := b.current.Decode(c.data); err != nil {
		return nil, err
	}
	return b.current, nil
}

func (b *Buffer) nextChunk(ctx context.Context) (chunk, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.paged {
		return chunk{}, fmt.Errorf("%w as a stream: it is being read in pages", ErrBadRead)
	}
	b.streamed = true
	for !b.ready() && ctx.Err() == nil {
		b.await(ctx, nil)
	}
	b.lastRead = time.Now()
	switch {
	case !b.ready():
		return chunk{}, ctx.Err()
	case len(b.chunks) == 0:
		return chunk{}, b.err
	}
	first := b.take(1)
	c := first[0]
	first[0], b.taken = chunk{}, true
	b.bytes -= int64(cap(c.data))
	return c, nil
}

// CloseStream ends the life of the batch that Next returned. Only the stream's reader calls it.
func (b *Buffer) CloseStream() {
	if b.current != nil {
		b.current.Release()
		b.current = nil
	}
}

// repay returns credit in lumps, so that a small result needs no message for it.
func (b *Buffer) repay(c chunk) {
	if c.task == NoTask {
		return
	}
	b.mu.Lock()
	if b.owed == nil {
		b.owed = map[int]int64{}
	}
	owed := b.owed[c.task] + wire.Cost(len(c.data))
	due := owed >= b.window/4
	if b.owed[c.task] = owed; due {
		b.owed[c.task] = 0
	}
	b.mu.Unlock()
	if due {
		b.credit(c.task, owed)
	}
}
