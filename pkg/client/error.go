package client

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	rest "github.com/flottdb/flott/internal/client"
)

// Kind says what a caller can do about an [Error]. Later releases may add kinds.
type Kind string

// The kinds of error.
const (
	// Invalid is the caller's mistake: in the options, the SQL, a parameter, the graph or the data that it reads.
	Invalid Kind = "invalid"
	// Denied means that the token is missing or unknown, or that the caller may not do this.
	Denied Kind = "denied"
	// Unavailable means that the cluster is out of reach or full, or has lost a part. Nothing was changed,
	// and another attempt may succeed.
	Unavailable Kind = "unavailable"
	// Uncertain means that contact was lost during a change, which may or may not have been made.
	// Only an attempt with the same JobID is safe.
	Uncertain Kind = "uncertain"
	// Conflict means that the job was cancelled, that it has ended and cannot be, or that its rows have been read.
	Conflict Kind = "conflict"
	// TimedOut means that the job ran past execution.timeout.
	TimedOut Kind = "timed out"
	// Internal is a fault in Flott or in its storage, or a failure of unknown cause.
	Internal Kind = "internal"
)

// Error is a refusal or a failure.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

func invalid(err error) error { return &Error{Kind: Invalid, Message: err.Error()} }

// classify returns the error for the caller. Lasting says that the request may change a table or the catalog.
func classify(ctx context.Context, err error, lasting bool) error {
	if err == nil {
		return nil
	}
	return cmp.Or[error](ctx.Err(), &Error{Kind: kindOf(err, lasting), Message: err.Error()})
}

func kindOf(err error, lasting bool) Kind {
	reported, answered := errors.AsType[*rest.Error](err)
	switch {
	case rest.Unsettled(err) && lasting:
		return Uncertain
	case answered && (reported.Status == http.StatusUnauthorized || cmp.Or(reported.LateStatus, reported.Status) == http.StatusForbidden):
		return Denied
	case rest.Unsettled(err) || rest.Unreachable(err):
		return Unavailable
	case !answered:
		return Invalid
	}
	switch status := cmp.Or(reported.LateStatus, reported.Status); status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGone:
		return Unavailable
	case http.StatusConflict:
		return Conflict
	case http.StatusGatewayTimeout:
		return TimedOut
	default:
		if status >= http.StatusBadRequest && status < http.StatusInternalServerError {
			return Invalid
		}
		return Internal
	}
}
