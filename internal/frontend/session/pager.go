package session

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/flottdb/flott/internal/data/vector"
)

// A page ends with the batch that takes it past pageBytes.
const pageBytes = 1 << 20

// The errors of Pager.Fetch that leave the result as it was.
var (
	ErrBadToken    = errors.New("is not available")
	ErrPageNotKept = errors.New("was fetched, and not kept")
	ErrPagerClosed = errors.New("the result was closed")
)

// ParseToken reads the number of a page.
func ParseToken(text string) (int, error) {
	token, err := strconv.Atoi(text)
	if err != nil || token < 0 {
		return 0, fmt.Errorf("bad token %.40q: tokens count from 0", text)
	}
	return token, nil
}

// BadToken is the error for a page that is neither the next nor the one before it.
func BadToken(token, next int) error {
	return fmt.Errorf("page %d %w; the next is %d, and only the one before it can be fetched again", token, ErrBadToken, next)
}

// Page is a numbered part of a result. The one that marks the End has no rows, and is never the first.
type Page struct {
	Rows []byte
	// Next is the token to ask for next. It is the same one if the first rows are not ready.
	Next int
	End  bool
}

// Pager cuts an open result into encoded pages as they are asked for. The latest can be fetched again. It is safe for concurrent use.
type Pager struct {
	name  string
	store *PageStore

	mu             sync.Mutex
	result         *Result // nil once closed
	next           int
	drained, ended bool
}

// NewPager takes over a result, whose pages go into the store under a name that is new.
func NewPager(result *Result, store *PageStore, name string) *Pager {
	return &Pager{name: name, store: store, result: result}
}

// Fetch waits for rows until ctx ends, and adds those that are ready. A page after the first is empty if none came.
func (p *Pager) Fetch(ctx context.Context, token int, encode func([]byte, *vector.Batch) []byte) (Page, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.result == nil:
		return Page{}, ErrPagerClosed
	case token == p.next-1:
		rows, kept := p.store.Get(p.name, token)
		if !kept {
			return Page{}, fmt.Errorf("page %d %w", token, ErrPageNotKept)
		}
		return Page{rows, p.next, p.ended}, nil
	case token != p.next || p.ended:
		return Page{}, BadToken(token, p.next)
	}
	var rows []byte
	for !p.drained && len(rows) < pageBytes && (len(rows) == 0 || p.result.Ready()) {
		batch, err := p.result.Next(ctx)
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			break
		} else if err != nil {
			return Page{}, err
		}
		if p.drained = batch == nil; !p.drained {
			rows = encode(rows, batch)
		}
	}
	if token > 0 || len(rows) > 0 || p.drained {
		p.store.Forget(p.name, token)
		p.store.Keep(p.name, token, rows)
		// Some clients take the columns only from a page that is not the end.
		p.next, p.ended = token+1, p.drained && len(rows) == 0 && token > 0
	}
	return Page{rows, p.next, p.ended}, nil
}

// Close closes the result, and frees its pages.
func (p *Pager) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.Close()
	p.result = nil
	p.store.Forget(p.name, p.next)
}
