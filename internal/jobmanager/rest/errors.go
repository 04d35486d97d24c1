package rest

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/flottdb/flott/internal/auth"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/jobmanager/dispatcher"
	"github.com/flottdb/flott/internal/resultformat"
)

// statusError is an error that knows its HTTP status.
type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string { return e.message }

func errorf(status int, format string, args ...any) error {
	return &statusError{status: status, message: fmt.Sprintf(format, args...)}
}

func badRequest(err error) error { return errorf(http.StatusBadRequest, "%v", err) }

// badBody explains why a request's body, which should hold the thing named, could not be read.
func badBody(thing string, err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errorf(http.StatusRequestEntityTooLarge, "the request is larger than the %d bytes that %s allows", tooLarge.Limit, config.RestMaxContentLength.Name())
	}
	return errorf(http.StatusBadRequest, "malformed %s: %v", thing, err)
}

func statusOf(err error) int {
	if known, ok := errors.AsType[*statusError](err); ok {
		return known.status
	}
	if errors.Is(err, auth.ErrForbidden) {
		return http.StatusForbidden
	}
	if failure, ok := errors.AsType[*dispatcher.Error](err); ok {
		switch failure.Kind {
		case dispatcher.KindCaller:
			return http.StatusBadRequest
		case dispatcher.KindCanceled, dispatcher.KindGone:
			return http.StatusConflict
		case dispatcher.KindQueueFull:
			return http.StatusTooManyRequests
		case dispatcher.KindUnavailable:
			return http.StatusServiceUnavailable
		case dispatcher.KindTimeout:
			return http.StatusGatewayTimeout
		}
	}
	return http.StatusInternalServerError
}

// appendErrors appends the "errors" member and ends the object.
func appendErrors(dst []byte, err error) []byte {
	return append(resultformat.AppendString(append(dst, `"errors":[`...), err.Error()), "]}\n"...)
}
