package exchange

import (
	"context"
	"sync"
	"sync/atomic"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/data/wire"
	"github.com/flottdb/flott/internal/exec/operator"
)

// channel is the producer's end of the way to one consumer.
type channel struct {
	inFlight atomic.Int64
	buffer   *vector.Batch
	bytes    int64 // an estimate of the buffer's
}

// sender deals one producer's rows to the consumers of an edge. It implements operator.Operator.
type sender struct {
	edge     *edge
	producer int
	cpu      operator.CPU
	// channels[i] leads to consumer first+i.
	first    int
	channels []channel
	open     atomic.Int32 // consumers that have not closed
	wake     chan struct{}
	hasher   Hasher
	turn     int

	// mu guards the buffers, which the flusher sends too. Nobody waits while holding it.
	mu                sync.Mutex
	buffered, charged int64
	watched           bool
}

func newSender(e *edge, producer int) *sender {
	s := &sender{edge: e, producer: producer, turn: producer, wake: make(chan struct{}, 1)}
	count := len(e.closed)
	if e.spec.Distribution == pb.Edge_FORWARD {
		s.first, count = producer%count, 1
	}
	s.channels = make([]channel, count)
	s.open.Store(int32(count))
	return s
}

func (s *sender) wanted(i int) bool { return !s.edge.closed[s.first+i].Load() }

func (s *sender) hasCredit(i int) bool { return s.channels[i].inFlight.Load() < s.edge.window }

func (s *sender) credit(consumer int, bytes int64) {
	if i := consumer - s.first; i >= 0 && i < len(s.channels) {
		s.channels[i].inFlight.Add(-bytes)
		signal(s.wake)
	}
}

func (s *sender) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	var err error
	switch {
	case len(s.channels) == 1 || s.edge.spec.Distribution == pb.Edge_BROADCAST:
		size := int64(b.Size())
		for i := 0; i < len(s.channels) && err == nil; i++ {
			err = s.offer(ctx, i, b, size)
		}
	case s.edge.spec.Distribution == pb.Edge_HASH:
		size, rows := int64(b.Size()), int64(b.Rows())
		part := vector.Batch{Cols: b.Cols, Len: b.Len}
		for i, selected := range s.hasher.Split(b, s.edge.spec.HashColumns, len(s.channels)) {
			if part.Sel = selected; len(selected) > 0 && err == nil {
				err = s.offer(ctx, i, &part, size*int64(len(selected))/rows)
			}
		}
	default:
		for range s.channels {
			if s.turn = (s.turn + 1) % len(s.channels); s.wanted(s.turn) {
				break
			}
		}
		err = s.offer(ctx, s.turn, b, int64(b.Size()))
	}
	return err == nil && s.open.Load() > 0, err
}

// offer adds rows to a channel once it has credit.
func (s *sender) offer(ctx context.Context, i int, b *vector.Batch, size int64) error {
	for s.wanted(i) && !s.hasCredit(i) {
		if err := operator.Await(ctx, s.cpu, s.wake); err != nil {
			return err
		}
	}
	if !s.wanted(i) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.channels[i]
	if c.buffer == nil {
		if s.full(b.Rows(), size) && !s.local(i) {
			s.encode(i, b, false)
			return nil
		}
		c.buffer = s.edge.newBatch()
	}
	c.buffer.Append(b)
	c.bytes += size
	s.buffered += size
	if s.full(c.buffer.Len, c.bytes) {
		s.flush(i, false)
	} else if !s.watched {
		s.watched = true
		s.edge.run.node.flusher.watch(s)
	}
	s.account()
	return nil
}

func (s *sender) full(rows int, bytes int64) bool {
	return 4*rows >= 3*s.edge.run.BatchSize || bytes >= s.edge.window/2
}

func (s *sender) local(i int) bool {
	r := s.edge.run
	return s.edge != r.result && r.host(s.first+i) == r.Self
}

func (s *sender) account() {
	s.edge.run.charge(s.buffered - s.charged)
	s.charged = s.buffered
}

// detach takes a channel's buffer, which may be nil.
func (s *sender) detach(i int) *vector.Batch {
	c := &s.channels[i]
	b := c.buffer
	s.buffered -= c.bytes
	c.buffer, c.bytes = nil, 0
	return b
}

func (s *sender) flush(i int, last bool) {
	switch b := s.detach(i); {
	case b == nil || !s.wanted(i):
		s.edge.recycle(b)
	case s.local(i):
		cost := wire.Cost(int(b.Footprint()))
		s.channels[i].inFlight.Add(cost)
		s.edge.inboxes[s.first+i].put(parcel{producer: s.producer, cost: cost, batch: b})
	default:
		s.encode(i, b, last)
		s.edge.recycle(b)
	}
}

func (s *sender) encode(i int, b *vector.Batch, last bool) {
	e, r := s.edge, s.edge.run
	payload := b.Encode(memory.Alloc[byte](b.Size())[:0])
	s.channels[i].inFlight.Add(wire.Cost(len(payload)))
	if e == r.result {
		r.Result(s.producer, payload, last)
		return
	}
	m := &pb.DataMessage{Kind: pb.DataMessage_ROWS, Edge: uint32(e.index), Producer: uint32(s.producer), Consumer: uint32(s.first + i)}
	r.send(r.host(s.first+i), m, payload)
}

// flushPartial sends the buffers of the channels that have credit.
func (s *sender) flushPartial() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.channels {
		if s.channels[i].buffer != nil && s.hasCredit(i) {
			s.flush(i, false)
		}
	}
	s.account()
}

// Finish sends what is buffered and then the end. A sender that is closed without it leaves its consumers waiting,
// so that they never take the rows of a failed task for all there are.
func (s *sender) Finish(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.channels {
		s.flush(i, true)
	}
	s.account()
	if r := s.edge.run; s.edge != r.result {
		for i := range min(len(s.channels), len(r.Peers)) {
			s.edge.tell(r.host(s.first+i), pb.DataMessage_END, s.producer, 0, 0)
		}
	}
	return nil
}

func (s *sender) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.channels {
		s.edge.recycle(s.detach(i))
	}
	s.account()
	s.hasher.Release()
	if s.watched {
		s.watched = false
		s.edge.run.node.flusher.forget(s)
	}
}
