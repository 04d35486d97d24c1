package gateway

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/frontend/rest"
	"github.com/flottdb/flott/internal/frontend/statement"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/syntax"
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

// newSession takes properties that have passed checkOpening.
func newSession(g *Gateway, handle, owner string, given map[string]string) *session {
	s := &session{gateway: g, handle: handle, owner: owner, turn: make(chan struct{}), opening: map[string]string{dmlSync: "true", sqlDialect: "default"}}
	close(s.turn)
	maps.Copy(s.opening, given)
	s.opening[runtimeMode] = "BATCH"
	s.adopt(s.opening)
	return s
}

func (s *session) adopt(properties map[string]string) {
	s.properties, s.state.Config = properties, jobSettings(properties)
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
func (s *session) execute(ctx context.Context, caller auth.Caller, parsed syntax.Statement, text string, settings map[string]string) (*statement.Result, error) {
	properties, state := s.snapshot()
	switch key := parsed.(type) {
	case *syntax.Set:
		if key.Key == "" {
			return s.listProperties(properties), nil
		}
		if err := checkProperty(s.gateway.cfg, key.Key, key.Value); err != nil {
			return nil, syntax.Errorf(key.Pos, "%v", err)
		}
		properties = maps.Clone(properties)
		properties[key.Key] = key.Value
	case *syntax.Reset:
		if _, held := properties[key.Key]; !held && key.Key != "" && !slices.Contains(sessionKeys, key.Key) {
			return nil, syntax.Errorf(key.Pos, "%v", checkProperty(s.gateway.cfg, key.Key, ""))
		}
		properties = maps.Clone(properties)
		if value, given := s.opening[key.Key]; given {
			properties[key.Key] = value
		} else if delete(properties, key.Key); key.Key == "" {
			properties = s.opening
		}
	default:
		result, err := s.gateway.runner.Start(ctx, caller, sql.Request{SQL: text, Session: &state, Settings: jobSettings(settings)})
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
		cells = append(cells, key, shown(key, properties[key]))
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
