package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"syscall"
	"time"

	"github.com/flottdb/flott/internal/base/config"
)

// probeInterval is how often the JobManager of an open request is asked for a sign of life, and how long that may take.
const probeInterval = 500 * time.Millisecond

var errFrozen = errors.New("it has stopped answering")

// sendWatched is sendTo that breaks the request off if its JobManager freezes. Silence alone proves nothing, since a
// long query is silent too, so the JobManager is probed beside the request. A quick request is over before the first probe.
func (c *Client) sendWatched(ctx context.Context, at int, r request) (io.ReadCloser, error) {
	if len(c.addresses) == 1 {
		return c.sendTo(ctx, c.addresses[at], r)
	}
	ctx, end := context.WithCancelCause(ctx)
	timer := time.AfterFunc(probeInterval, func() {
		for !c.frozen(ctx, at) {
			if sleep(ctx, probeInterval) != nil {
				return
			}
		}
		end(errFrozen)
	})
	stop := func() {
		timer.Stop()
		end(nil)
	}
	body, err := c.sendTo(ctx, c.addresses[at], r)
	if err != nil {
		stop()
		return nil, err
	}
	return watchedBody{body, stop}, nil
}

type watchedBody struct {
	io.ReadCloser
	stop func()
}

func (b watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

// frozen reports whether an address leaves a probe unanswered while a leader answers at another, or for the whole
// failover time-out. Giving up a leader that is only slow would cancel its job for nothing.
func (c *Client) frozen(ctx context.Context, at int) bool {
	// Everything below ends as soon as the suspect answers.
	silence, answered := context.WithCancel(ctx)
	defer answered()
	go func() {
		defer answered()
		for {
			// A refused connection is an answer too: a JobManager that is shutting down ends its requests itself.
			err := c.probe(silence, at)
			if !errors.As(err, new(*lostError)) || errors.Is(err, syscall.ECONNREFUSED) || sleep(silence, electionPause) != nil {
				return
			}
		}
	}()
	deadline := time.Now().Add(config.FailoverTimeout.Get(c.cfg.Load()))
	for sleep(silence, probeInterval) == nil {
		if other, ok := c.otherLeader(silence, at); ok {
			if sleep(silence, probeInterval) != nil {
				break
			}
			c.current.Store(int32(other))
			return true
		}
		if time.Now().After(deadline) {
			return silence.Err() == nil
		}
	}
	return false
}

// otherLeader returns an address but the given one at which a leader answers promptly.
func (c *Client) otherLeader(ctx context.Context, except int) (int, bool) {
	for at := range c.addresses {
		if at == except {
			continue
		}
		prompt, cancel := context.WithTimeout(ctx, probeInterval)
		err := c.probe(prompt, at)
		if cancel(); err == nil {
			return at, true
		}
	}
	return 0, false
}

func (c *Client) probe(ctx context.Context, at int) error {
	body, err := c.sendTo(ctx, c.addresses[at], request{method: http.MethodGet, path: overviewPath})
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.Copy(io.Discard, body)
	return err
}
