package results

import (
	"context"

	"github.com/flottdb/flott/internal/data/memory"
)

// stored is the state of a buffer whose rows come from a checkpoint, always as the same batches. Its pages depend on
// those alone and not on timing, so a client can take its token from one JobManager to the next.
type stored struct {
	queued int64
	room   chan struct{}
	// resumed says that an earlier JobManager may have served some pages.
	resumed bool
}

func (s *stored) took(chunks []chunk) {
	for _, c := range chunks {
		s.queued -= int64(len(c.data))
	}
	select {
	case s.room <- struct{}{}:
	default:
	}
}

// ExpectStored says, before any read, that the rows will come from Feed. If resumed, the first page read may be any.
func (b *Buffer) ExpectStored(resumed bool) {
	b.stored = &stored{room: make(chan struct{}, 1), resumed: resumed}
}

// Feed is Add for a stored result. It waits for the reader to make room, and fails once the buffer is aborted.
func (b *Buffer) Feed(ctx context.Context, data []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.stored.queued >= 2*pageBytes && b.err == nil && ctx.Err() == nil {
		b.mu.Unlock()
		select {
		case <-b.stored.room:
		case <-ctx.Done():
		}
		b.mu.Lock()
	}
	if err := ctx.Err(); err != nil {
		memory.Free(data)
		return err
	}
	b.stored.queued += int64(len(data))
	b.add(NoTask, data)
	return b.err
}

func (b *Buffer) pageReady() bool {
	if b.stored == nil {
		return b.ready()
	}
	return b.stored.queued >= pageBytes || b.complete || b.err != nil
}

// skipTo drops the pages that a client has had from an earlier JobManager, and reports whether more are yet to come.
func (b *Buffer) skipTo(token int) bool {
	if b.stored == nil || !b.stored.resumed || b.served || b.err != nil {
		return false
	}
	for b.nextToken < token && b.stored.queued >= pageBytes {
		b.drop(b.pageLength())
		b.nextToken, b.paged = b.nextToken+1, true
	}
	return b.nextToken < token && !b.complete
}
