// Package wire joins daemons by long-lived, ordered links, over gRPC or in memory.
//
// A link carries records: a protobuf message with an optional payload of any size. Payloads are buffers of package
// memory and have one owner at a time: Send takes one, and a Handler is given one. Sending never blocks, so whoever sends
// bulk data bounds it with credits.
package wire

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/flottdb/flott/internal/data/memory"
)

// ProtocolVersion changes whenever daemons of different builds could misunderstand each other.
const ProtocolVersion = 5

// ErrClosed ends a link whose other side has left.
var ErrClosed = errors.New("the connection was closed")

// ErrUnreachable is in the error of a link whose address accepted no connection.
var ErrUnreachable = errors.New("cannot connect")

// recordOverhead makes a flood of tiny batches use up credit too.
const recordOverhead = 256

// Cost returns the credit that a batch of so many bytes takes.
func Cost(bytes int) int64 { return int64(bytes) + recordOverhead }

// Handler takes a link's incoming records, one at a time. It must not block. An error ends the link.
type Handler[M any] func(message M, payload []byte) error

// Link sends what is put into out and hands what arrives to handle, until it breaks or ctx ends.
// It always returns an error, and closes out.
type Link[In, Out any] func(ctx context.Context, out *Outbox[Out], handle Handler[In]) error

type record[M any] struct {
	message M
	payload []byte
}

// Outbox queues the records that a link will send. It is safe for concurrent use.
type Outbox[M any] struct {
	mu      sync.Mutex
	records []record[M]
	closed  bool
	wake    chan struct{}
}

// NewOutbox returns an empty outbox. It accepts records before its link is up.
func NewOutbox[M any]() *Outbox[M] { return &Outbox[M]{wake: make(chan struct{}, 1)} }

// Send queues a message, which nobody may change afterwards. Once the link has ended, it drops it.
func (o *Outbox[M]) Send(message M, payload []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		memory.Free(payload)
		return
	}
	o.records = append(o.records, record[M]{message, payload})
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// drain passes everything that is queued to write, again and again.
func (o *Outbox[M]) drain(ctx context.Context, write func([]record[M]) error) error {
	var taken []record[M]
	for {
		select {
		case <-o.wake:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		o.mu.Lock()
		taken, o.records = o.records, taken[:0]
		o.mu.Unlock()
		if err := write(taken); err != nil {
			return err
		}
		clear(taken)
	}
}

func (o *Outbox[M]) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, r := range o.records {
		memory.Free(r.payload)
	}
	o.records, o.closed = nil, true
}

// Pipe returns the far end of an in-memory link whose near end sends from out and receives with handle.
// Messages pass by reference.
func Pipe[In, Out any](out *Outbox[Out], handle Handler[In]) Link[Out, In] {
	return func(ctx context.Context, farOut *Outbox[In], farHandle Handler[Out]) error {
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		var other sync.WaitGroup
		other.Go(func() { cancel(pump(ctx, farOut, handle)) })
		cancel(pump(ctx, out, farHandle))
		other.Wait()
		return context.Cause(ctx)
	}
}

func pump[M any](ctx context.Context, out *Outbox[M], handle Handler[M]) error {
	defer out.close()
	return out.drain(ctx, func(records []record[M]) error {
		for _, r := range records {
			if err := handle(r.message, r.payload); err != nil {
				return err
			}
		}
		return nil
	})
}

// HeartbeatInterval returns how often to show life to a peer that gives up after timeout.
func HeartbeatInterval(timeout time.Duration) time.Duration {
	return max(min(timeout/4, time.Second), time.Millisecond)
}
