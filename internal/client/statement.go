package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"unicode/utf8"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/jobid"
	"github.com/flottdb/flott/internal/sql/syntax"
)

const queryPath = "/v1/query"

type queryRequest struct {
	SQL     string            `json:"sql"`
	Params  []json.RawMessage `json:"params,omitempty"`
	Config  map[string]string `json:"config,omitempty"`
	Session json.RawMessage   `json:"session,omitempty"`
	Paged   bool              `json:"paged,omitempty"`
	JobID   string            `json:"jobId,omitempty"`
}

// statement is a request to /v1/query that can be picked up after its answer was lost. Sending it again runs nothing
// if the leader knows its job's id. Otherwise it would run, which only a statement that changes nothing may do twice.
type statement struct {
	ctx     context.Context
	client  *Client
	cfg     *config.Config
	request queryRequest
	// named is set if the caller chose the id, which must then never be replaced.
	named    bool
	attempts int
}

// query takes the way of delivery and the bundles from cfg.
func (c *Client) query(ctx context.Context, q queryRequest, cfg *config.Config) (*Rows, error) {
	// Encoding would replace the bad bytes, and so change the statement.
	if !utf8.ValidString(q.SQL) {
		return nil, errors.New("the statement is not valid UTF-8")
	}
	if err := checkNoAccessKey(q.SQL); err != nil {
		return nil, err
	}
	s := &statement{ctx: ctx, client: c, cfg: cfg, request: q, named: q.JobID != ""}
	// A dropped connection cancels a job that is not paged, which would use up the caller's id.
	s.request.Paged = s.named || config.ResultDelivery.Get(cfg) == config.DeliveryPoll
	if !s.named && !c.inProcess {
		s.request.JobID = jobid.New()
	}
	if len(c.addresses) > 1 && !changesNothing(q.SQL) {
		if err := c.findLeader(ctx); err != nil {
			return nil, err
		}
	}
	rows, err := s.send()
	if err != nil {
		if s.request.Paged && s.request.JobID != "" && ctx.Err() != nil {
			c.abandon(ctx, s.request.JobID)
		}
		return s.pickUp(err)
	}
	return rows, nil
}

func (s *statement) send() (*Rows, error) {
	s.announce()
	s.attempts++
	text, err := json.Marshal(&s.request)
	if err != nil {
		return nil, err
	}
	trace, accepted := traceOf(s.ctx), false
	trace.lap("serialise")
	jars := s.cfg
	if needsNoBundles(s.request.SQL) {
		jars = config.Default()
	}
	body, err := s.client.sendWithJars(s.ctx, request{method: http.MethodPost, path: queryPath, contentType: jsonType, body: bytesBody(text), accepted: &accepted}, jars)
	switch {
	case err != nil:
		return nil, err
	case !accepted:
		rows, err := newRows(body, trace)
		if err == nil && s.request.JobID != "" {
			rows.origin = s
		}
		return rows, err
	}
	id, err := readJobID(body)
	if err != nil {
		return nil, err
	}
	// The pages pick themselves up, so their failure is final.
	s.request.JobID = ""
	return s.client.Result(s.ctx, id, s.cfg)
}

// pickUp returns the statement's result from its first row, after cause has cut an attempt short.
func (s *statement) pickUp(cause error) (*Rows, error) {
	for s.request.JobID != "" && s.client.inDoubt(s.ctx, cause) {
		if err := s.maySendAgain(cause); err != nil {
			return nil, err
		}
		rows, err := s.send()
		if s.attempts < maxAttempts && s.spentByDrop(err) {
			s.request.JobID = jobid.New()
			rows, err = s.send()
		}
		if err == nil {
			return rows, nil
		}
		if !s.client.inDoubt(s.ctx, err) && !errors.As(err, new(*Error)) {
			return nil, s.outOfReach(cause, err)
		}
		cause = err
	}
	return nil, cause
}

// maySendAgain asks the leader about the job, and returns the error to give up with, if any.
func (s *statement) maySendAgain(cause error) error {
	state, err := s.client.jobState(s.ctx, s.request.JobID)
	switch {
	case err != nil && (!refusedWith(err, http.StatusNotFound) || !changesNothing(s.request.SQL)):
		return s.outOfReach(cause, err)
	case fromLeader(cause) && state.stopped():
		return cause
	case s.attempts >= maxAttempts:
		return unsettledError{fmt.Errorf("%w; gave up on job %s after %d attempts", cause, s.request.JobID, s.attempts)}
	}
	return nil
}

// outOfReach is the error of a statement that cause cut short, and whose job the search did not find.
func (s *statement) outOfReach(cause, search error) error {
	if changesNothing(s.request.SQL) {
		return unsettledError{fmt.Errorf("%w; %w", cause, search)}
	}
	return unknownEffect(cause, search, s.request.JobID)
}

// spentByDrop reports whether the answer to a repeated request says that the dropped connection took the job or its
// rows with it, and that nothing was changed. The statement can then start anew.
func (s *statement) spentByDrop(answer error) bool {
	refusal, ok := errors.AsType[*Error](answer)
	if s.named || s.request.JobID == "" || !ok || refusal.Status != http.StatusConflict {
		return false
	}
	state, err := s.client.jobState(s.ctx, s.request.JobID)
	if err != nil || state.stopped() && !refusal.clientLeft {
		return false
	}
	// A write that has been stopped can no longer commit.
	return state.stopped() || changesNothing(s.request.SQL)
}

// changesNothing reports whether a statement leaves tables and the catalog as they are. The session is the client's own.
func changesNothing(sql string) bool { return !syntax.Classify(sql).Lasting }
