package client

import (
	"context"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/flottdb/flott/internal/base/telemetry"
)

type stopwatchKey struct{}

// WithStopwatch returns a context under which one statement or job graph records its phases:
// serialise (for a statement), bundles (if it has its own), upload, submit, first row and last row.
func WithStopwatch(ctx context.Context, watch *telemetry.Stopwatch) context.Context {
	return context.WithValue(ctx, stopwatchKey{}, trace{watch})
}

// trace records nothing if it has no stopwatch.
type trace struct{ watch *telemetry.Stopwatch }

func traceOf(ctx context.Context) trace {
	t, _ := ctx.Value(stopwatchKey{}).(trace)
	return t
}

func (t trace) lap(phase string) {
	if t.watch != nil {
		t.watch.Lap(phase)
	}
}

// submission returns the context for the request that submits, and a function to call once it has been answered.
func (t trace) submission(ctx context.Context) (_ context.Context, answered func()) {
	if t.watch == nil {
		return ctx, func() {}
	}
	// The transport writes on a goroutine of its own, and a quick answer can overtake its report of the write's end.
	// The latest step that it has reported then ends the upload.
	var written atomic.Pointer[time.Time]
	step := func() { written.Store(new(time.Now())) }
	hooks := &httptrace.ClientTrace{WroteHeaders: step, WroteRequest: func(httptrace.WroteRequestInfo) { step() }}
	return httptrace.WithClientTrace(ctx, hooks), func() {
		if at := written.Load(); at != nil {
			t.watch.LapAt("upload", *at)
		}
		t.watch.Lap("submit")
	}
}
