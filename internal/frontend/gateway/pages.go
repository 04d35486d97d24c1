package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/frontend/rest"
	"github.com/flottdb/flott/internal/frontend/statement"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/syntax"
)

const (
	// A page ends with the batch that takes it past pageBytes.
	pageBytes = 1 << 20
	// While all operations together keep this much, a page can be fetched only once.
	maxKeptBytes = 256 << 20
	// A client asks for a later page without a pause, so a request is held this long before it gets an empty one.
	pageWait = 2 * time.Second
)

// pages cuts a result into numbered pages as they are asked for, and keeps only the latest.
type pages struct {
	// head is what every page has between its type and its rows' format.
	head      []byte
	zone      *time.Location
	keptBytes *atomic.Int64

	mu     sync.Mutex
	result *statement.Result // nil once closed
	token  int               // of the next page
	// latest is the rows of the page before it, in one format.
	latest                []byte
	format                rowFormat
	drained, eos, dropped bool
}

func newPages(result *statement.Result, parsed syntax.Statement, keptBytes *atomic.Int64) *pages {
	_, isQuery := parsed.(*syntax.Query)
	_, isInsert := parsed.(*syntax.Insert)
	head, kind := fmt.Appendf(nil, `"isQueryResult":%t,`, isQuery), "SUCCESS_WITH_CONTENT"
	switch {
	case isQuery && result.Job != nil:
		head = fmt.Appendf(head, `"jobID":%q,`, result.Job.ID)
	case isInsert:
		head = fmt.Appendf(head, `"jobID":%q,`, result.Rows.Cols[0].Bytes(0))
	case sql.EffectsOfParsed(parsed).Update:
		kind = "SUCCESS"
	}
	head = appendColumns(fmt.Appendf(head, `"resultKind":%q,"results":{"columns":`, kind), result.Columns)
	return &pages{head: head, zone: config.LocalTimeZone.Get(result.Config), result: result, keptBytes: keptBytes}
}

func wrongToken(token, next int) error {
	return rest.Errorf(http.StatusBadRequest, "page %d is not available; the next is %d, and only the one before it can be fetched again", token, next)
}

// fetch also reports whether the client has heard all: the last page, or the job's error. Flink's JDBC driver fetches only the
// first page of a statement without a job, and never closes its operation.
func (p *pages) fetch(ctx context.Context, token int, format rowFormat, next func(int) string) (page []byte, last bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	rows := p.latest
	switch {
	case p.result == nil:
		return nil, false, rest.Errorf(http.StatusConflict, "the operation was closed")
	case token == p.token-1 && p.dropped:
		return nil, false, rest.Errorf(http.StatusGone, "page %d was fetched, and not kept, since open operations hold %d MiB of pages; close them", token, maxKeptBytes>>20)
	case token == p.token-1 && format != p.format && len(p.latest) > 0:
		return nil, false, rest.Errorf(http.StatusBadRequest, "page %d was fetched as %s, and can be fetched again only so", token, p.format)
	case token == p.token-1:
	case token != p.token || p.eos:
		return nil, false, wrongToken(token, p.token)
	default:
		wasDrained := p.drained
		if rows, err = p.read(ctx, format); err != nil {
			return nil, true, err
		}
		if token == 0 && len(rows) == 0 && !p.drained {
			return fmt.Appendf(nil, `{"resultType":"NOT_READY","nextResultUri":%q}`, next(0)), false, nil
		}
		// The first page is never the end, since some clients take the columns only from a PAYLOAD.
		p.keep(rows)
		p.format, p.token, p.eos = format, token+1, wasDrained || p.drained && len(rows) == 0 && token > 0
	}
	if p.eos {
		return fmt.Appendf(nil, `{"resultType":"EOS",%s,"rowFormat":%q,"data":[]}}`, p.head, format), true, nil
	}
	return fmt.Appendf(nil, `{"resultType":"PAYLOAD",%s,"rowFormat":%q,"data":[%s]},"nextResultUri":%q}`, p.head, format, rows, next(p.token)), p.result.Job == nil, nil
}

// ended reports whether the page that marks the end has been fetched.
func (p *pages) ended() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.eos
}

// keep makes rows the latest page, if there is room.
func (p *pages) keep(rows []byte) {
	if p.dropped = len(rows) > 0 && p.keptBytes.Load() >= maxKeptBytes; p.dropped {
		rows = nil
	}
	p.keptBytes.Add(int64(cap(rows) - cap(p.latest)))
	p.latest = rows
}

// read waits for the first rows until ctx ends, and adds those that are ready.
func (p *pages) read(ctx context.Context, format rowFormat) (rows []byte, err error) {
	for !p.drained && len(rows) < pageBytes && (len(rows) == 0 || p.result.Job == nil || p.result.Job.Ready()) {
		var batch *vector.Batch
		if batch, err = p.result.Next(ctx); ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			break
		} else if err != nil {
			return nil, err
		}
		if p.drained = batch == nil; !p.drained {
			rows = format.appendRows(rows, p.result.Columns, batch, p.zone)
		}
	}
	return rows, nil
}

func (p *pages) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.Close()
	p.result = nil
	p.keep(nil)
}
