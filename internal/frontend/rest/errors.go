package rest

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/data/resultformat"
	"github.com/flottdb/flott/internal/frontend/session"
)

// statusError is an error that knows its HTTP status.
type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string { return e.message }

// Errorf returns an error that is answered with the given status.
func Errorf(status int, format string, args ...any) error {
	return &statusError{status: status, message: fmt.Sprintf(format, args...)}
}

// statementError gives the planner's errors their status.
func statementError(err error) error {
	if _, known := KnownStatus(err); !known && session.KindOf(err) == lifecycle.KindCaller {
		return Errorf(http.StatusBadRequest, "%v", err)
	}
	return err
}

// BadBody explains why a request's body, which should hold the thing named, could not be read.
func BadBody(thing string, err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return Errorf(http.StatusRequestEntityTooLarge, "the request is larger than the %d bytes that %s allows", tooLarge.Limit, config.RestMaxContentLength.Name())
	}
	return Errorf(http.StatusBadRequest, "malformed %s: %v", thing, err)
}

// KnownStatus returns the status of an error of Errorf, or of a role that does not suffice.
func KnownStatus(err error) (status int, ok bool) {
	if known, ok := errors.AsType[*statusError](err); ok {
		return known.status, true
	}
	return http.StatusForbidden, errors.Is(err, auth.ErrForbidden)
}

func statusOf(err error) int {
	if status, ok := KnownStatus(err); ok {
		return status
	}
	if failure, ok := errors.AsType[*lifecycle.Error](err); ok {
		switch failure.Kind {
		case lifecycle.KindCaller:
			return http.StatusBadRequest
		case lifecycle.KindCanceled, lifecycle.KindGone, lifecycle.KindConflict:
			return http.StatusConflict
		case lifecycle.KindQueueFull:
			return http.StatusTooManyRequests
		case lifecycle.KindUnavailable:
			return http.StatusServiceUnavailable
		case lifecycle.KindTimeout:
			return http.StatusGatewayTimeout
		}
	}
	return http.StatusInternalServerError
}

// appendErrors appends the "errors" member and ends the object.
func appendErrors(dst []byte, err error) []byte {
	return append(resultformat.AppendString(append(dst, `"errors":[`...), err.Error()), "]}\n"...)
}
