package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/base/config"
)

const (
	// maxAttempts bounds how often one statement is sent, in case it is what brings JobManagers down.
	maxAttempts = 5
	// reconnectPatience is how long a job's reader waits while every JobManager is down.
	reconnectPatience = 3 * time.Second
	electionPause     = 50 * time.Millisecond
	longestPause      = 500 * time.Millisecond
	overviewPath      = "/v1/overview"
)

// repetition says when a request that a leader may have received can be sent again.
type repetition uint8

const (
	repeatNever      repetition = iota
	repeatUnanswered            // if no answer came: a 503 may be the failure of its job
	repeatAlways                // also after a 503
)

// lostError is a request that got no answer.
type lostError struct {
	address string
	cause   error
}

func (e *lostError) Error() string {
	return fmt.Sprintf("lost the JobManager at %s: %v", e.address, e.cause)
}

func (e *lostError) Unwrap() error { return e.cause }

// brokenError is an answer that did not arrive whole.
type brokenError struct{ cause error }

func (e *brokenError) Error() string { return "the result broke off: " + e.cause.Error() }

func (e *brokenError) Unwrap() error { return e.cause }

// unreachableError is a request that no leader took.
type unreachableError struct{ error }

// unsettledError marks an error that leaves the fate of a job open.
type unsettledError struct{ error }

func (e unsettledError) Unwrap() error { return e.error }

// Unreachable reports whether an error comes from finding no leader.
func Unreachable(err error) bool { return errors.As(err, new(unreachableError)) }

// Unsettled reports whether contact was lost after a leader may have taken the request, which may thus have had its effect.
func Unsettled(err error) bool {
	return errors.As(err, new(unsettledError)) || errors.As(err, new(*lostError)) || errors.As(err, new(*brokenError))
}

func unavailable(err error) bool {
	return refusedWith(err, http.StatusServiceUnavailable) || refusedWith(err, http.StatusBadGateway)
}

// fromLeader reports whether an error may be the job's own. A standby's 502 says no more than a dropped connection.
func fromLeader(err error) bool {
	return errors.As(err, new(*Error)) && !refusedWith(err, http.StatusBadGateway)
}

// inDoubt reports whether an error may come from the loss of a connection or a leader, and so leaves a job's fate open.
func (c *Client) inDoubt(ctx context.Context, err error) bool {
	if err == nil || c.inProcess || ctx.Err() != nil {
		return false
	}
	return errors.As(err, new(*lostError)) || errors.As(err, new(*brokenError)) || unavailable(err) || refusedWith(err, http.StatusOK)
}

// send returns the body of a successful response. It goes round the addresses until a leader answers, but sends a
// request that a leader may have received a second time only as r.repeat allows.
func (c *Client) send(ctx context.Context, r request) (io.ReadCloser, error) {
	if c.inProcess {
		return c.sendTo(ctx, c.addresses[0], r)
	}
	var firstFailure time.Time
	var electing bool
	for {
		var reasons []string
		var mismatch error
		first := int(c.current.Load())
		for i := range c.addresses {
			at := (first + i) % len(c.addresses)
			body, err := c.sendWatched(ctx, at, r)
			if err == nil || ctx.Err() != nil {
				c.current.Store(int32(at))
				return body, err
			}
			if err = c.diagnose(ctx, c.addresses[at], err); mismatch == nil && errors.As(err, new(mismatchError)) {
				mismatch = err
			}
			reason := obstacle(err, r.repeat)
			if reason == nil {
				if _, answered := errors.AsType[*Error](err); !answered {
					at = (at + 1) % len(c.addresses)
				}
				c.current.Store(int32(at))
				return nil, err
			}
			electing = electing || unavailable(err)
			reasons = append(reasons, fmt.Sprintf("%s (%v)", c.addresses[at], reason))
		}
		// One JobManager's bad certificate must not keep the client from the others, but is no reason to wait.
		if mismatch != nil && !electing {
			return nil, mismatch
		}
		if firstFailure.IsZero() {
			firstFailure = time.Now()
		}
		patience, waited := c.patience(electing, r.resuming), time.Since(firstFailure)
		if waited >= patience && electing {
			return nil, unreachableError{fmt.Errorf("no JobManager took the request within %s (%s): %s", patience, config.FailoverTimeout.Name(), strings.Join(reasons, ", "))}
		} else if waited >= patience {
			return nil, unreachableError{fmt.Errorf("no JobManager answers at %s", strings.Join(reasons, " or "))}
		}
		// The pause grows, so that waiting clients do not add to the load of a JobManager that is full.
		if err := sleep(ctx, min(max(electionPause, waited/20), longestPause)); err != nil {
			return nil, err
		}
	}
}

// obstacle returns why a request should go to the next address, or nil if it must not.
func obstacle(err error, repeat repetition) error {
	if errors.As(err, new(mismatchError)) {
		return err
	}
	if cause := dialFailure(err); cause != nil {
		return cause
	}
	if lost, ok := errors.AsType[*lostError](err); ok && repeat != repeatNever {
		return lost.cause
	}
	if refusal, ok := errors.AsType[*Error](err); ok && (refusal.untouched || repeat == repeatAlways && unavailable(err)) {
		return err
	}
	return nil
}

// patience is how long to go on trying. Where no JobManager is up there is no election to wait for.
func (c *Client) patience(electing, resuming bool) time.Duration {
	switch cfg := c.cfg.Load(); {
	case electing || config.FailoverTimeout.IsSet(cfg):
		return config.FailoverTimeout.Get(cfg)
	case resuming:
		return reconnectPatience
	}
	return 0
}

// findLeader precedes a request that cannot be repeated, so that it is not spent on a frozen JobManager while another could serve it.
func (c *Client) findLeader(ctx context.Context) error {
	if len(c.addresses) == 1 {
		return nil
	}
	return c.Get(ctx, overviewPath, &struct{}{})
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err()
}
