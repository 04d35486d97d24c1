package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	rest "github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/data/govalue"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Statement is one SQL statement. Later releases add fields, so name those that you set.
type Statement struct {
	SQL string
	// Params has a value for each ?: nil, a bool, an integer, a float, a [Decimal], a string, a []byte
	// or a [time.Time], which is a TIMESTAMP_LTZ.
	Params []any
	// Settings are job-level keys that override those of the client and the session.
	Settings map[string]string
	// JobID, if set, is 32 hexadecimal digits. If the cluster remembers a job with this id,
	// nothing runs. The answer is that job's, or a Conflict if it ran another statement.
	JobID string
}

// Session carries SET, USE and temporary objects from each statement to the next. It is held in this process,
// so it outlives any JobManager and needs no closing. It is not safe for concurrent use.
type Session struct {
	client *Client
	state  *rest.Session
	// fleeting is set if the session ends with its first statement.
	fleeting bool
}

// NewSession returns a session with the client's database and settings.
func (c *Client) NewSession() *Session {
	state := c.api.NewSession(c.settings)
	if c.database != "" {
		state.StartIn(c.database)
	}
	return &Session{client: c, state: state}
}

// Query is [Session.Run] for a statement that has only parameters.
func (s *Session) Query(ctx context.Context, sql string, params ...any) (*Rows, error) {
	return s.Run(ctx, Statement{SQL: sql, Params: params})
}

// Exec runs a statement to its end. It returns the rows written by INSERT or CREATE TABLE AS, and 0 for any other.
func (s *Session) Exec(ctx context.Context, sql string, params ...any) (int64, error) {
	return drain(s.Query(ctx, sql, params...))
}

// Run starts a statement and returns its rows, which must be closed. If ctx ends before they are, the job is cancelled.
// A statement that changes something has done so when Run returns.
func (s *Session) Run(ctx context.Context, statement Statement) (*Rows, error) {
	effect := syntax.Classify(statement.SQL)
	if effect.Session && s.fleeting {
		return nil, invalid(errors.New("SET, RESET, USE and temporary objects need a session; see Client.NewSession"))
	}
	id, err := optionalJobID(statement.JobID)
	if err != nil {
		return nil, err
	}
	params := make([]json.RawMessage, len(statement.Params))
	for i, value := range statement.Params {
		param, err := govalue.ParamOf(value)
		if err != nil {
			return nil, invalid(fmt.Errorf("parameter %d: %w", i+1, err))
		}
		params[i] = param.JSON()
	}
	if s.state.Config, err = withClientKeys(s.client.config, s.state.Keys()); err != nil {
		return nil, invalid(err)
	}
	answer, err := s.state.QueryWith(ctx, statement.Settings, id, statement.SQL, params...)
	if err != nil {
		return nil, classify(ctx, err, effect.Lasting)
	}
	return newRows(ctx, answer, effect)
}

func drain(rows *Rows, err error) (written int64, _ error) {
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	for rows.Next() {
		if rows.effect.Writes {
			written, _ = rows.Values()[0].(int64)
		}
	}
	return written, rows.Err()
}
