package gateway

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flottdb/flott/internal/auth"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/jobmanager/rest"
	"github.com/flottdb/flott/internal/jobmanager/statement"
	"github.com/flottdb/flott/internal/redact"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/syntax"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

const (
	dmlSync = "table.dml-sync"
	// maxPropertyBytes bounds the keys and values that a session keeps for its client.
	maxPropertyBytes = 1 << 20
)

// session is one client's state. Flink's clients keep no settings of their own, so it also holds those that mean nothing here.
type session struct {
	gateway *Gateway
	handle  string
	owner   string
	opening map[string]string
	expiry  *time.Timer
	// waiting counts the statements that have not had their turn, those whose operations were closed too.
	waiting atomic.Int64

	mu sync.Mutex
	// properties are replaced, never changed. The job-level keys among them are also in state.
	properties map[string]string
	state      sql.Session
	operations []*operation // oldest first
	// turn is closed once every statement so far has had its effect.
	turn   chan struct{}
	closed bool
}

// newSession leaves a value that Flott cannot take unapplied: a client sends its whole configuration, asked or not.
func newSession(g *Gateway, handle, owner string, given map[string]string) *session {
	s := &session{gateway: g, handle: handle, owner: owner, turn: make(chan struct{}), opening: map[string]string{dmlSync: "true", "table.sql-dialect": "default"}}
	close(s.turn)
	maps.Copy(s.opening, given)
	s.opening["execution.runtime-mode"] = "BATCH"
	s.adopt(s.opening)
	return s
}

func isJobKey(key string) bool {
	scope, err := config.ScopeOf(key)
	return err == nil && scope == config.ScopeJob
}

func (s *session) adopt(properties map[string]string) {
	s.properties, s.state.Config = properties, map[string]string{}
	for key, value := range properties {
		if !isJobKey(key) {
			continue
		}
		if _, err := s.gateway.cfg.WithJob(map[string]string{key: value}); err == nil {
			s.state.Config[key] = value
		}
	}
}

func checkSize(properties map[string]string) error {
	size := 0
	for key, value := range properties {
		size += len(key) + len(value)
	}
	if size > maxPropertyBytes {
		return rest.Errorf(http.StatusBadRequest, "a session's properties may take %d KiB", maxPropertyBytes>>10)
	}
	return nil
}

func (s *session) snapshot() (map[string]string, sql.Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.properties, s.state
}

// submit starts an operation, which waits for those before it.
func (s *session) submit(caller auth.Caller, text string, settings map[string]string) (*operation, error) {
	o, limit := newOperation(s, caller, text, settings), config.GatewayMaxOperations.Get(s.gateway.cfg)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting.Load() >= int64(limit) {
		return nil, rest.Errorf(http.StatusTooManyRequests, "%d statements of the session wait for their turn (%s)", limit, config.GatewayMaxOperations.Name())
	}
	if s.closed {
		return nil, rest.Errorf(http.StatusNotFound, "Session '%s' does not exist: it was closed", s.handle)
	}
	if len(s.operations) >= limit {
		at := slices.IndexFunc(s.operations, (*operation).spent)
		if at < 0 {
			return nil, rest.Errorf(http.StatusTooManyRequests, "the session has %d operations whose results are unread (%s); close some",
				len(s.operations), config.GatewayMaxOperations.Name())
		}
		s.operations[at].close()
		s.operations = slices.Delete(s.operations, at, at+1)
	}
	before, after := s.turn, make(chan struct{})
	s.waiting.Add(1)
	s.operations, s.turn = append(s.operations, o), after
	s.gateway.working.Go(func() { o.run(before, after) })
	return o, nil
}

func (s *session) operation(handle string) (*operation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.operations, func(o *operation) bool { return o.handle == handle }); at >= 0 {
		return s.operations[at], nil
	}
	return nil, rest.Errorf(http.StatusNotFound, "Can not find the submitted operation %.50s in the session", handle)
}

func (s *session) owing(since time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.operations, func(o *operation) bool { return o.owing(since) })
}

func (s *session) closeOperation(o *operation) {
	o.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.operations = slices.DeleteFunc(s.operations, func(other *operation) bool { return other == o })
}

func (s *session) close() {
	s.expiry.Stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.operations {
		o.close()
	}
	s.operations, s.closed = nil, true
}

// execute begins a statement in its turn, and keeps what it changes of the session.
func (s *session) execute(ctx context.Context, parsed syntax.Statement, text string, settings map[string]string) (*statement.Result, error) {
	properties, state := s.snapshot()
	switch key := parsed.(type) {
	case *syntax.Set:
		if key.Key == "" {
			return s.listProperties(properties), nil
		}
		if scope, unknown := config.ScopeOf(key.Key); unknown == nil && scope != config.ScopeClient {
			if _, err := s.gateway.cfg.WithJob(map[string]string{key.Key: key.Value}); err != nil {
				return nil, err
			}
		} else if key.Key == "execution.runtime-mode" && strings.EqualFold(key.Value, "streaming") {
			return nil, syntax.Errorf(key.Pos, "Flott runs batch jobs only")
		}
		properties = maps.Clone(properties)
		properties[key.Key] = key.Value
	case *syntax.Reset:
		properties = maps.Clone(properties)
		if value, given := s.opening[key.Key]; given {
			properties[key.Key] = value
		} else if delete(properties, key.Key); key.Key == "" {
			properties = s.opening
		}
	default:
		settings = maps.Clone(settings)
		maps.DeleteFunc(settings, func(key, _ string) bool { return !isJobKey(key) })
		result, err := s.gateway.runner.Start(ctx, sql.Request{SQL: text, Session: &state, Settings: settings})
		if err == nil && result.Session != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.state = *result.Session
		}
		return result, err
	}
	if err := checkSize(properties); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.adopt(properties)
	return s.textResult([]string{"result"}, []string{"OK"}), nil
}

func (s *session) listProperties(properties map[string]string) *statement.Result {
	var cells []string
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		cells = append(cells, key, redact.Value(key, properties[key]))
	}
	return s.textResult([]string{"key", "value"}, cells)
}

// textResult returns a table of strings, whose cells are given row after row.
func (s *session) textResult(names, cells []string) *statement.Result {
	outcome := sql.Outcome{Config: s.gateway.cfg, Rows: &vector.Batch{Len: len(cells) / len(names)}}
	for c, name := range names {
		values := make([]types.Value, outcome.Rows.Len)
		for row := range values {
			values[row].Text = cells[row*len(names)+c]
		}
		outcome.Columns = append(outcome.Columns, types.Field{Name: name, Type: types.Of(types.String)})
		outcome.Rows.Cols = append(outcome.Rows.Cols, vector.FromValues(types.Of(types.String), values...))
	}
	return &statement.Result{Outcome: outcome}
}
