package client

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/flottdb/flott/internal/base/config"
)

// Session runs statements one after another, and carries what each leaves behind to the next: the keys of SET,
// the current database and temporary objects. No JobManager keeps any of that, so a session outlives them.
type Session struct {
	// Config says how results are delivered. It may be replaced between statements.
	Config *config.Config

	client *Client
	// initial are the job-level keys that hold where SET has given no other value.
	initial, keys map[string]string
	state         json.RawMessage
}

// NewSession returns a session that starts with the given job-level keys.
func (c *Client) NewSession(settings map[string]string) *Session {
	return &Session{Config: config.Default(), client: c, initial: settings}
}

// StartIn must precede the first statement. It makes a database the current one without asking whether it exists.
func (s *Session) StartIn(database string) {
	s.state, _ = json.Marshal(map[string]string{"database": database})
}

// Query runs a statement with the JSON of a value for each ?. What the statement changes in the session
// takes effect once its rows have been read to their end.
func (s *Session) Query(ctx context.Context, sql string, params ...json.RawMessage) (*Rows, error) {
	return s.QueryOnce(ctx, "", sql, params...)
}

// QueryOnce is Query for a statement whose job has the given id, unless that is empty. If the cluster
// remembers a job with the id, nothing runs and the answer is that job's.
func (s *Session) QueryOnce(ctx context.Context, jobID, sql string, params ...json.RawMessage) (*Rows, error) {
	return s.QueryWith(ctx, nil, jobID, sql, params...)
}

// QueryWith is QueryOnce with job-level keys that override the session's for this statement.
func (s *Session) QueryWith(ctx context.Context, overrides map[string]string, jobID, sql string, params ...json.RawMessage) (*Rows, error) {
	// A request's own keys would override the session's.
	settings := map[string]string{}
	maps.Copy(settings, s.initial)
	for key := range s.keys {
		delete(settings, key)
	}
	maps.Copy(settings, overrides)
	cfg, err := WithBundleSettings(s.Config, s.initial, s.keys, overrides)
	if err != nil {
		return nil, err
	}
	rows, err := s.client.query(ctx, queryRequest{SQL: sql, Params: params, Config: settings, Session: s.state, JobID: jobID}, cfg)
	if err == nil {
		rows.owner = s
	}
	return rows, err
}

// Keys returns the keys that SET has given a value, those of the client included. The caller must not change them.
func (s *Session) Keys() map[string]string { return s.keys }

func (s *Session) adopt(state json.RawMessage) error {
	var readable struct{ Config map[string]string }
	if err := json.Unmarshal(state, &readable); err != nil {
		return err
	}
	s.state, s.keys = state, readable.Config
	return nil
}
