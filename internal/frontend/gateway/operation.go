package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/frontend/rest"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// The statuses of an operation. As in Flink, a query's has finished once its result can be fetched.
const (
	statusPending  = "PENDING"
	statusRunning  = "RUNNING"
	statusFinished = "FINISHED"
	statusCanceled = "CANCELED"
	statusClosed   = "CLOSED"
	statusError    = "ERROR"
)

var errCanceled = rest.Errorf(http.StatusConflict, "the operation was cancelled")

// operation is one statement. Its goroutine lasts until it is closed, and then frees the result.
type operation struct {
	parent *flinkSession
	caller auth.Caller
	handle string
	// settings are the properties that were given for this statement alone.
	settings map[string]string
	// A statement that does not parse has an error, and is no update.
	statement session.Statement
	unparsed  error
	// A query runs while it is wanted, which ends with close. An update runs while it is allowed, which only a cancel ends.
	allowed, wanted context.Context
	forbid, close   context.CancelFunc

	// ready is closed once there is an error or a result.
	ready  chan struct{}
	result *pages

	mu     sync.Mutex
	status string
	err    error
	told   bool // the last page, or the error, has been fetched
	// touched is when the status changed or a page was fetched, and zero once there is nothing more to fetch.
	touched time.Time
}

func newOperation(s *flinkSession, caller auth.Caller, text string, settings map[string]string) *operation {
	o := &operation{parent: s, caller: caller, handle: uuid.NewString(), settings: settings, ready: make(chan struct{}), status: statusPending}
	o.statement, o.unparsed = session.Parse(text)
	if mistake, ok := errors.AsType[*syntax.Error](o.unparsed); ok && mistake.Unfinished {
		// These words make Flink's SQL client read on.
		o.unparsed = fmt.Errorf(`%w (Encountered "<EOF>")`, mistake)
	}
	o.statement.Settings, o.statement.Paged = jobSettings(settings), true
	o.allowed, o.forbid = context.WithCancel(context.Background())
	o.wanted, o.close = context.WithCancel(context.Background())
	return o
}

// run waits for before, and closes after once the next statement may begin.
func (o *operation) run(before <-chan struct{}, after chan<- struct{}) {
	defer o.forbid()
	<-before
	o.advance(statusRunning, nil)
	result, finishWrite, err := o.begin()
	if err == nil {
		o.result = newPages(o, result)
		o.advance(statusFinished, nil)
	}
	o.fail(err)
	close(o.ready)
	o.parent.waiting.Add(-1)
	close(after)
	if finishWrite != nil {
		o.fail(finishWrite())
	}
	if o.result != nil {
		<-o.wanted.Done()
		result.Close()
	}
}

// fail logs the failure of an update whose client has left, which nothing else may record.
func (o *operation) fail(err error) {
	switch {
	case err == nil:
	case o.allowed.Err() != nil && (errors.Is(err, context.Canceled) || session.KindOf(err) == lifecycle.KindCanceled):
		o.advance(statusCanceled, errCanceled)
	default:
		if o.advance(statusError, err); o.statement.Update && o.wanted.Err() != nil {
			o.parent.gateway.runner.Log.Warn("a statement failed after its gateway operation was closed", zap.Error(err))
		}
	}
}

// begin returns the statement's result and, for a write that its client does not wait for, what does wait for it.
func (o *operation) begin() (result *session.Result, finishWrite func() error, err error) {
	defer o.parent.gateway.survive(&err)
	ctx := o.wanted
	if o.statement.Update {
		ctx = o.allowed
	}
	if err := cmp.Or(o.unparsed, ctx.Err()); err != nil {
		return nil, nil, err
	}
	if result, err = o.parent.execute(ctx, o.caller, o.statement); err != nil || !result.Streaming() || !result.Job.Writes() {
		return result, nil, err
	}
	write := result
	// A cancel reaches the job by itself, and the job's word is the last.
	finishWrite = func() error { return write.Discard(context.WithoutCancel(ctx)) }
	result = o.parent.textResult([][]types.Value{{{Text: write.Job.ID}}}, "job id")
	if properties := *o.parent.properties.Load(); strings.EqualFold(cmp.Or(o.settings[dmlSync], properties[dmlSync]), "false") {
		return result, finishWrite, nil
	}
	return result, nil, finishWrite()
}

// advance never leaves an error or a cancel behind.
func (o *operation) advance(status string, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.status != statusCanceled && o.status != statusError {
		o.status, o.err, o.touched = status, err, time.Now()
	}
}

func (o *operation) state() (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.status, o.err
}

// stop waits for an update that has begun, since that may commit all the same.
func (o *operation) stop(ctx context.Context) {
	o.forbid()
	if status, _ := o.state(); !o.statement.Update || status == statusPending {
		o.advance(statusCanceled, errCanceled)
		o.close()
		return
	}
	select {
	case <-o.ready:
	case <-ctx.Done():
	}
}

// spent reports whether the client has heard all that there is, or has given up.
func (o *operation) spent() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.told || o.status == statusCanceled
}

// pending reports whether the statement is under way, or its client can be expected back.
func (o *operation) pending(since time.Time) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.status == statusPending || o.status == statusRunning || o.status != statusCanceled && o.touched.After(since)
}

// fetch returns the JSON of a page. next is the URI of a token.
func (o *operation) fetch(ctx context.Context, token int, format rowFormat, next func(token int) string) (page []byte, err error) {
	ctx, release := context.WithTimeout(ctx, pageWait)
	defer release()
	defer context.AfterFunc(o.wanted, release)()
	select {
	case <-o.ready:
	case <-ctx.Done():
	}
	status, err := o.state()
	last := err != nil
	switch {
	case err != nil:
	case status != statusFinished && token == 0:
		return fmt.Appendf(nil, notReady, next(0)), nil
	case status != statusFinished:
		return nil, badToken(token, 0)
	default:
		<-o.ready
		if page, last, err = o.result.fetch(ctx, token, format, next); last && err != nil {
			o.advance(statusError, err)
		}
	}
	var touched time.Time
	if !last || err == nil && !o.result.ended.Load() {
		touched = time.Now()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.told, o.touched = o.told || last, touched
	return page, err
}
