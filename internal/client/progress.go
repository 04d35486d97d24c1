package client

import (
	"context"
	"sync/atomic"

	"github.com/flottdb/flott/internal/base/jobid"
)

// Tracker learns the id of a statement's job before the statement is sent, so that another goroutine can ask how far it has come.
type Tracker struct{ id atomic.Pointer[string] }

type trackerKey struct{}

// WithTracker returns a context under which a statement tells t its job's id.
func WithTracker(ctx context.Context, t *Tracker) context.Context {
	return context.WithValue(ctx, trackerKey{}, t)
}

// Track makes id the job that t follows.
func (t *Tracker) Track(id string) { t.id.Store(&id) }

// announce tells the context's tracker, if there is one, the id that is about to be sent.
func (s *statement) announce() {
	t, tracked := s.ctx.Value(trackerKey{}).(*Tracker)
	if !tracked {
		return
	}
	if s.request.JobID == "" && s.client.inProcess {
		s.request.JobID = jobid.New()
	}
	t.Track(s.request.JobID)
}

// Progress returns the share of the tracked job that is done, from 0 to 1, and false if the JobManager does not say.
func (c *Client) Progress(ctx context.Context, t *Tracker) (float64, bool) {
	id := t.id.Load()
	if id == nil || *id == "" {
		return 0, false
	}
	var answer struct{ Progress *float64 }
	if err := c.Get(ctx, jobPath(*id)+"/progress", &answer); err != nil || answer.Progress == nil {
		return 0, false
	}
	return min(max(*answer.Progress, 0), 1), true
}

// Fork returns a session that starts where s stands. The two can then run statements at the same time.
func (s *Session) Fork() *Session {
	fork := *s
	return &fork
}
