package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/frontend/rest"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/sql/syntax"
)

const (
	// While all operations together keep this much, a page can be fetched only once.
	maxKeptBytes = 256 << 20
	// A client asks for a later page without a pause, so a request is held this long before it gets an empty one.
	pageWait = 2 * time.Second
	notReady = `{"resultType":"NOT_READY","nextResultUri":%q}`
)

// pages spells the pages of a result as Flink does.
type pages struct {
	*session.Pager
	result *session.Result
	// head is what every page has between its type and its rows' format.
	head  []byte
	ended atomic.Bool

	mu sync.Mutex
	// format is that of the latest rows.
	format rowFormat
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
	return &pages{Pager: session.NewPager(result, o.parent.gateway.pages, o.handle), result: result, head: head}
}

// fetch also reports whether the client has heard all: the last page, or the job's error. Flink's JDBC driver fetches only the
// first page of a statement without a job, and never closes its operation.
func (p *pages) fetch(ctx context.Context, token int, format rowFormat, next func(int) string) (_ []byte, last bool, _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	page, err := p.Fetch(ctx, token, func(rows []byte, batch *vector.Batch) []byte {
		p.format = format
		return format.appendRows(rows, p.result.Columns, batch, p.result.Zone())
	})
	switch {
	case errors.Is(err, session.ErrPagerClosed):
		return nil, false, rest.Errorf(http.StatusConflict, "the operation was closed")
	case errors.Is(err, session.ErrPageNotKept):
		return nil, false, rest.Errorf(http.StatusGone, "%v, since open operations hold %d MiB of pages; close them", err, maxKeptBytes>>20)
	case err != nil:
		return nil, !errors.Is(err, session.ErrBadToken), err
	case len(page.Rows) > 0 && format != p.format:
		return nil, false, fmt.Errorf("page %d was fetched as %s, and can be fetched again only so", token, p.format)
	case page.Next == token:
		return fmt.Appendf(nil, notReady, next(token)), false, nil
	case page.End:
		p.ended.Store(true)
		return fmt.Appendf(nil, `{"resultType":"EOS",%s,"rowFormat":%q,"data":[]}}`, p.head, format), true, nil
	}
	return fmt.Appendf(nil, `{"resultType":"PAYLOAD",%s,"rowFormat":%q,"data":[%s]},"nextResultUri":%q}`, p.head, format, page.Rows, next(page.Next)), !p.result.Streaming(), nil
}
