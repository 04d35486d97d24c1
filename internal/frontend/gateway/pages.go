package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/sql/syntax"
)

const (
	// A client asks for a later page without a pause, so a request is held this long before it gets an empty one.
	pageWait = 2 * time.Second
	notReady = `{"resultType":"NOT_READY","nextResultUri":%q}`
)

// pages spells a job's pages as Flink does. The job cuts them and keeps the latest. Flink's tokens run ahead of the job's,
// since a wait that brings no rows and the end are pages too.
type pages struct {
	result *session.Result
	// head is what every page has between its type and its rows' format.
	head  []byte
	ended atomic.Bool

	mu sync.Mutex
	// next is Flink's next token, and jobToken the job's.
	next, jobToken int
	// blank says that the latest page is none of the job's, and drained that the job has no more.
	blank, drained bool
}

func newPages(o *operation, result *session.Result) *pages {
	_, isQuery := o.statement.Parsed.(*syntax.Query)
	_, isInsert := o.statement.Parsed.(*syntax.Insert)
	head, kind := fmt.Appendf(nil, `"isQueryResult":%t,`, isQuery), "SUCCESS_WITH_CONTENT"
	switch {
	case isQuery && result.Job != nil:
		head = fmt.Appendf(head, `"jobID":%q,`, result.Job.ID)
	case isInsert:
		head = fmt.Appendf(head, `"jobID":%q,`, result.Rows.Cols[0].Bytes(0))
	case o.statement.Update:
		kind = "SUCCESS"
	}
	head = appendColumns(fmt.Appendf(head, `"resultKind":%q,"results":{"columns":`, kind), result.Columns)
	return &pages{result: result, head: head}
}

func badToken(token, next int) error {
	return fmt.Errorf("page %d is not available; the next is %d, and only the one before it can be fetched again", token, next)
}

// fetch also reports whether the client has heard all: the last page, or the job's error. Flink's JDBC driver fetches only the
// first page of a statement without a job, and never closes its operation.
func (p *pages) fetch(ctx context.Context, token int, format rowFormat, next func(int) string) (_ []byte, last bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var rows []byte
	switch again := token == p.next-1; {
	case again && !p.blank:
		rows, _, err = p.read(context.WithoutCancel(ctx), p.jobToken-1, format)
	case again:
	case token != p.next || p.ended.Load():
		return nil, false, badToken(token, p.next)
	default:
		rows, err = p.advance(ctx, format)
	}
	switch {
	case err != nil:
		return nil, true, err
	case p.next == token:
		return fmt.Appendf(nil, notReady, next(token)), false, nil
	case p.ended.Load():
		return fmt.Appendf(nil, `{"resultType":"EOS",%s,"rowFormat":%q,"data":[]}}`, p.head, format), true, nil
	}
	return fmt.Appendf(nil, `{"resultType":"PAYLOAD",%s,"rowFormat":%q,"data":[%s]},"nextResultUri":%q}`, p.head, format, rows, next(p.next)), !p.result.Streaming(), nil
}

// advance returns the rows of the next page. The first page alone waits for rows, and is never the end, since some
// clients take the columns only from a page that is not.
func (p *pages) advance(ctx context.Context, format rowFormat) (rows []byte, err error) {
	if !p.drained {
		if rows, p.drained, err = p.read(ctx, p.jobToken, format); err != nil && !errors.Is(err, ctx.Err()) {
			return nil, err
		}
	}
	if p.blank = rows == nil; !p.blank {
		p.jobToken++
	}
	if p.next > 0 || !p.blank || p.drained {
		p.ended.Store(p.next > 0 && p.blank && p.drained)
		p.next++
	}
	return rows, nil
}

// read spells one of the job's pages. The rows are nil if it has no batch. A result that no job streams is a single page.
func (p *pages) read(ctx context.Context, jobToken int, format rowFormat) (rows []byte, last bool, err error) {
	if !p.result.Streaming() {
		return format.appendRows(nil, p.result.Columns, p.result.Rows, p.result.Zone()), true, nil
	}
	page, err := p.result.Job.Page(ctx, jobToken, pageWait)
	if len(page.Batches) > 0 {
		rows = []byte{}
	}
	for _, batch := range page.Batches {
		rows = format.appendRows(rows, p.result.Columns, batch, p.result.Zone())
		batch.Release()
	}
	return rows, page.Last, err
}
