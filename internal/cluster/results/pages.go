package results

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/flottdb/flott/internal/data/vector"
)

// pageBytes ends a page. A client's token for a stored result may come from an earlier release, so it cannot change.
const pageBytes = 1 << 20

// ErrExpired marks a read of a page that was sent ahead, never acknowledged, and is no longer kept.
var ErrExpired = errors.New("the page has expired")

// ErrBegunAgain marks a read that would continue the pages of an earlier JobManager with those of another run of the job.
var ErrBegunAgain = errors.New("the result has begun again")

var errDropped = fmt.Errorf("%w: its last page was fetched, and is no longer kept", ErrBadRead)

// Page is a numbered part of a result. One with no batches that is not the last says that the page is not ready.
type Page struct {
	Batches []*vector.Batch
	Last    bool
}

// BeginAgain says, before any read, that the job ran under an earlier JobManager and now starts from its beginning.
func (b *Buffer) BeginAgain() { b.again = true }

// Acknowledge says that the client has the pages before a token.
func (b *Buffer) Acknowledge(token int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.acknowledged = max(b.acknowledged, token)
}

// DropLastPage ends the time in which the last page can be fetched again, since a reader may hold on to the buffer for long.
func (b *Buffer) DropLastPage() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pageIsLast && b.err == nil {
		b.page, b.bytes, b.err = nil, 0, errDropped
	}
}

// Page returns the page with that token, waiting at most wait for it. Tokens count from 0, and the latest page
// can be fetched again. The batches are the caller's.
func (b *Buffer) Page(ctx context.Context, token int, wait time.Duration) (Page, error) {
	chunks, last, fresh, err := b.turn(ctx, token, wait)
	if err != nil {
		return Page{}, err
	}
	page := Page{Last: last}
	for _, c := range chunks {
		if fresh {
			b.repay(c)
		}
		batch := vector.NewBatch(b.columns)
		if err := batch.Decode(c.data); err != nil {
			return Page{}, err
		}
		page.Batches = append(page.Batches, batch)
	}
	return page, nil
}

func (b *Buffer) turn(ctx context.Context, token int, wait time.Duration) (chunks []chunk, last, fresh bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.streamed {
		return nil, false, false, fmt.Errorf("%w in pages: it was sent as a stream", ErrBadRead)
	}
	if due := b.skipTo(token) || token == b.nextToken && !b.pageReady(); due && wait > 0 {
		b.paged = true
		b.await(ctx, time.After(wait))
	}
	b.lastRead = time.Now()
	switch {
	case b.err != nil:
		return nil, false, false, b.err
	case ctx.Err() != nil:
		return nil, false, false, ctx.Err()
	case b.skipTo(token):
		return nil, false, false, nil
	case token == b.nextToken-1 && b.served:
		return b.page, b.pageIsLast, false, nil
	case token < b.nextToken && token >= b.acknowledged && b.served:
		return nil, false, false, ErrExpired
	case token < b.nextToken && b.served:
		return nil, false, false, fmt.Errorf("%w: page %d is not available, since a later one has been asked for", ErrBadRead, token)
	case b.pageIsLast:
		return nil, false, false, fmt.Errorf("%w: there is no page %d; the last is %d", ErrBadRead, token, b.nextToken-1)
	case token != b.nextToken && b.again && !b.served:
		return nil, false, false, ErrBegunAgain
	case token != b.nextToken:
		return nil, false, false, fmt.Errorf("%w: page %d is not available; the next is %d", ErrBadRead, token, b.nextToken)
	case !b.pageReady():
		return nil, false, false, nil
	}
	for _, c := range b.page {
		b.bytes -= int64(cap(c.data))
	}
	b.page = b.take(b.pageLength())
	b.pageIsLast, b.paged, b.served, b.taken = b.complete && len(b.chunks) == 0, true, true, true
	b.nextToken++
	return b.page, b.pageIsLast, true, nil
}

// pageLength counts the chunks of a page that is ready.
func (b *Buffer) pageLength() int {
	bytes := 0
	for i, c := range b.chunks {
		if bytes += len(c.data); bytes >= pageBytes {
			return i + 1
		}
	}
	return len(b.chunks)
}
