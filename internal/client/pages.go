package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/flottdb/flott/internal/base/config"
)

const (
	// A fetch is given up once it has failed this many times in a row, over at least reconnectPatience.
	reconnectAttempts = 10
	cancelTimeout     = 2 * time.Second
)

// Result reads the result of a submitted job, pushed or polled as cfg says. Closing the rows early cancels the job.
func (c *Client) Result(ctx context.Context, id string, cfg *config.Config) (*Rows, error) {
	return newRows(&pageReader{
		ctx: ctx, client: c, id: id,
		push:  config.ResultDelivery.Get(cfg) == config.DeliveryPush,
		pause: time.Duration(config.RetrySleepMillis.Get(cfg)) * time.Millisecond,
	}, traceOf(ctx))
}

type page struct {
	Columns   json.RawMessage `json:"columns"`
	Rows      json.RawMessage `json:"rows"`
	NextToken *int64          `json:"nextToken"`
	Stats     json.RawMessage `json:"stats"`
	TimeZone  json.RawMessage `json:"timeZone"`
	Status    int             `json:"status"`
	Errors    []string        `json:"errors"`
}

// pageReader joins a job's pages into one body of the form of /v1/query's. It passes on only whole pages
// and asks for the next by its token, so a dropped connection neither loses nor repeats a row.
type pageReader struct {
	ctx    context.Context
	client *Client
	id     string
	push   bool
	pause  time.Duration

	token          int64
	body           io.ReadCloser // the open response, if any
	pages          *json.Decoder
	pagesInBody    int
	ready          bytes.Buffer
	begun, hasRows bool
	ended          bool
	// refused is set once the JobManager has denied a page. The job has then ended, or has another reader.
	refused bool
}

func (p *pageReader) Read(into []byte) (int, error) {
	for p.ready.Len() == 0 && !p.ended {
		next, err := p.fetchPatiently()
		if err != nil {
			_, p.refused = errors.AsType[*Error](err)
			return 0, err
		}
		if next.NextToken != nil && *next.NextToken == p.token {
			if err := sleep(p.ctx, p.pause); err != nil {
				return 0, err
			}
			continue
		}
		p.add(next)
	}
	return p.ready.Read(into)
}

func (p *pageReader) add(next page) {
	if !p.begun {
		id, _ := json.Marshal(p.id)
		fmt.Fprintf(&p.ready, `{"jobId":%s,"columns":%s,`, id, next.Columns)
		if next.TimeZone != nil {
			fmt.Fprintf(&p.ready, `"timeZone":%s,`, next.TimeZone)
		}
		p.ready.WriteString(`"rows":[`)
		p.begun = true
	}
	if rows := bytes.TrimSpace(next.Rows[1 : len(next.Rows)-1]); len(rows) > 0 {
		if p.hasRows {
			p.ready.WriteByte(',')
		}
		p.ready.Write(rows)
		p.hasRows = true
	}
	if next.NextToken != nil {
		p.token = *next.NextToken
		return
	}
	fmt.Fprintf(&p.ready, `],"stats":%s}`, next.Stats)
	p.ended = true
}

func (p *pageReader) fetchPatiently() (page, error) {
	var firstFailure time.Time
	for attempt := 1; ; attempt++ {
		next, err := p.fetch()
		if err == nil {
			return next, nil
		}
		if err := p.verdict(err); err != nil {
			return next, err
		}
		if attempt == 1 {
			firstFailure = time.Now()
		}
		if attempt >= reconnectAttempts && time.Since(firstFailure) >= reconnectPatience {
			return next, err
		}
		if err := sleep(p.ctx, p.pause); err != nil {
			return next, err
		}
	}
}

// verdict returns the error that a failed fetch comes to, or nil if the page is worth asking for again.
func (p *pageReader) verdict(cause error) error {
	reported, ok := errors.AsType[*Error](cause)
	switch {
	case ok && reported.Status == http.StatusNotFound:
		return unsettledError{&Error{Status: reported.Status, Messages: append(reported.Messages, "if its JobManager was lost, the job did not outlive it, and a write may or may not have been committed")}}
	case refusedWith(cause, http.StatusUnauthorized) || errors.As(cause, new(mismatchError)) || Unreachable(cause):
		// The job goes on without its reader.
		return unsettledError{cause}
	case !p.client.inDoubt(p.ctx, cause):
		return cause
	case !ok:
		return nil
	}
	// A JobManager that steps down reports an error for a job that the next one goes on with.
	p.closeBody()
	switch state, err := p.client.jobState(p.ctx, p.id); {
	case err != nil:
		return unsettledError{fmt.Errorf("%w; %w", cause, err)}
	case fromLeader(cause) && state.stopped():
		return cause
	}
	return nil
}

func (p *pageReader) fetch() (page, error) {
	for {
		if p.body == nil {
			if err := p.open(); err != nil {
				return page{}, err
			}
		}
		var next page
		err := p.pages.Decode(&next)
		if err != nil {
			p.closeBody()
		}
		switch {
		case errors.Is(err, io.EOF) && p.pagesInBody > 0:
			continue
		case err != nil:
			return next, &brokenError{err}
		case len(next.Errors) > 0:
			return next, &Error{Status: http.StatusOK, Messages: next.Errors, LateStatus: next.Status}
		case len(next.Rows) < len("[]") || next.Rows[0] != '[':
			return next, errors.New("a page of the result has no rows array")
		}
		p.pagesInBody++
		return next, nil
	}
}

func (p *pageReader) open() error {
	route := "result"
	if p.push {
		route = "stream"
	}
	body, err := p.client.send(p.ctx, request{
		method: http.MethodGet, path: fmt.Sprintf("%s/%s/%d", jobPath(p.id), route, p.token), repeat: repeatUnanswered, resuming: true,
	})
	if err == nil {
		p.body, p.pages, p.pagesInBody = body, json.NewDecoder(body), 0
	}
	return err
}

func (p *pageReader) closeBody() {
	if p.body != nil {
		_ = p.body.Close()
		p.body = nil
	}
}

func (p *pageReader) Close() error {
	p.closeBody()
	if !p.ended && !p.refused {
		p.ended = true
		p.client.abandon(p.ctx, p.id)
	}
	return nil
}

// abandon cancels a job whose result nobody will read, even if ctx has ended.
func (c *Client) abandon(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	// The job may have ended already; if it is out of reach instead, the idle time-out ends it.
	_ = c.Cancel(ctx, id)
}
