// Package session runs statements for every protocol.
//
// A Runner takes a statement to a Result, which yields typed batches. A Session carries what one caller's statements leave for
// the next. A Registry keeps, bounds and expires whatever a client holds a handle on.
package session

import (
	"context"
	"sync/atomic"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Statement is a text that has been parsed and classified, and the values to run it with.
type Statement struct {
	syntax.Effects
	SQL    string
	Parsed syntax.Statement
	Params []sql.Param
	// Settings are job-level keys that override the session's.
	Settings map[string]string
	// Paged leaves the rows of a query to be fetched with Job.Page, in place of Result.Next.
	Paged bool
}

// Parse returns a statement with no parameters or settings.
func Parse(text string) (Statement, error) {
	parsed, err := syntax.Parse(text)
	return Statement{Effects: syntax.EffectsOf(parsed), SQL: text, Parsed: parsed}, err
}

// Session holds a caller's state. It can outlast a Runner, and is safe for concurrent use.
type Session struct {
	// changing is held by a statement that may change the state, so that no change is lost.
	changing chan struct{}
	state    atomic.Pointer[sql.SessionState]
	admit    func(*sql.SessionState) error
}

// New returns a blank session. admit, unless it is nil, may refuse a state that a statement would leave.
func New(admit func(*sql.SessionState) error) *Session {
	s := &Session{changing: make(chan struct{}, 1), admit: admit}
	s.state.Store(&sql.SessionState{})
	return s
}

// State returns the current state, which must not be changed.
func (s *Session) State() *sql.SessionState { return s.state.Load() }

// Configure replaces the keys of SET, for a protocol that has rules of its own for them.
func (s *Session) Configure(keys map[string]string) {
	s.changing <- struct{}{}
	defer func() { <-s.changing }()
	next := *s.State()
	next.Config = keys
	s.state.Store(&next)
}

// Run returns the open result of a statement, and keeps what it changes of the state. ctx bounds only the call.
func (s *Session) Run(ctx context.Context, runner Runner, caller auth.Caller, statement Statement) (*Result, error) {
	if statement.Session || statement.Drops {
		select {
		case s.changing <- struct{}{}:
			defer func() { <-s.changing }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	request := sql.Request{SQL: statement.SQL, Params: statement.Params, Settings: statement.Settings, Session: s.State()}
	result, err := runner.Submit(ctx, caller, Request{Request: request})
	if err == nil && statement.Paged && result.Detachable() && !result.Job.Writes() {
		result.streaming = true
	} else if err == nil {
		err = result.Open(ctx)
	}
	if err == nil && result.Session != nil && s.admit != nil {
		err = s.admit(result.Session)
	}
	if err != nil {
		return nil, err
	}
	if result.Session != nil {
		s.state.Store(result.Session)
	}
	return result, nil
}
