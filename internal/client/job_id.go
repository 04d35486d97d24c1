package client

import (
	"context"
	"fmt"
	"net/http"
)

type jobState string

const stateCanceled jobState = "CANCELED"

// stopped reports whether the job will never finish.
func (s jobState) stopped() bool {
	return s == "FAILING" || s == "FAILED" || s == "CANCELLING" || s == stateCanceled
}

// jobState waits for a leader and asks it about a job. The error's status is 404 if it knows none.
func (c *Client) jobState(ctx context.Context, id string) (jobState, error) {
	var answer struct{ Status jobState }
	err := c.call(ctx, request{method: http.MethodGet, path: jobPath(id) + "/status", repeat: repeatAlways, resuming: true}, &answer)
	return answer.Status, err
}

// unknownEffect is the error of a change whose answer was lost by cause, and whose job could not be found afterwards.
func unknownEffect(cause, search error, id string) error {
	if refusedWith(search, http.StatusNotFound) {
		return unsettledError{fmt.Errorf("%w; the statement may or may not have had its effect, so it was not sent again", cause)}
	}
	return unsettledError{fmt.Errorf("%w; %w; the statement may or may not have had its effect, so it was not sent again (if it has a job, the id is %s)", cause, search, id)}
}
