package gateway

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/frontend/rest"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// flinkSession adds operations and properties to a session. Flink's clients keep no settings of their own, so it also holds those that mean nothing here.
type flinkSession struct {
	*session.Session
	gateway       *Gateway
	handle, owner string
	opening       map[string]string
	// properties are replaced, never changed. The job-level keys among them are also in the session's state.
	properties atomic.Pointer[map[string]string]
	operations *session.Registry[*operation]
	// waiting counts the statements that have not had their turn, those whose operations were closed too.
	waiting atomic.Int64

	mu sync.Mutex
	// turn is closed once every statement so far has had its effect.
	turn chan struct{}
}

// newFlinkSession takes properties that have passed checkOpening.
func newFlinkSession(g *Gateway, owner string, given map[string]string) *flinkSession {
	s := &flinkSession{Session: session.New(nil), gateway: g, handle: uuid.NewString(), owner: owner, turn: make(chan struct{})}
	close(s.turn)
	s.opening = map[string]string{dmlSync: "true", sqlDialect: "default"}
	maps.Copy(s.opening, given)
	s.opening[runtimeMode] = "BATCH"
	s.adopt(s.opening)
	s.operations = session.NewRegistry(session.Policy[*operation]{
		Noun: "operation", MaxCount: config.GatewayMaxOperations.Get(g.cfg), Evictable: (*operation).spent, Discard: func(o *operation) { o.close() },
		Missing: func(handle string) error {
			return rest.Errorf(http.StatusNotFound, "Can not find the submitted operation %.50s in the session", handle)
		},
	})
	return s
}

func (s *flinkSession) adopt(properties map[string]string) {
	s.properties.Store(&properties)
	s.Configure(jobSettings(properties))
}

// submit starts an operation, which waits for those before it.
func (s *flinkSession) submit(caller auth.Caller, text string, settings map[string]string) (*operation, error) {
	o, limit := newOperation(s, caller, text, settings), config.GatewayMaxOperations.Get(s.gateway.cfg)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting.Load() >= int64(limit) {
		return nil, rest.Errorf(http.StatusTooManyRequests, "%d statements of the session wait for their turn (%s)", limit, config.GatewayMaxOperations.Name())
	}
	if err := s.operations.Put(s.owner, o.handle, o, 0); errors.Is(err, session.ErrFull) {
		return nil, rest.Errorf(http.StatusTooManyRequests, "the session has %d operations whose results are unread (%s); close some", limit, config.GatewayMaxOperations.Name())
	} else if err != nil {
		return nil, rest.Errorf(http.StatusNotFound, "Session '%s' does not exist: it was closed", s.handle)
	}
	before, after := s.turn, make(chan struct{})
	s.waiting.Add(1)
	s.turn = after
	s.gateway.working.Go(func() { o.run(before, after) })
	return o, nil
}

func (s *flinkSession) closeOperation(caller auth.Caller, o *operation) {
	o.close()
	s.operations.Remove(caller, o.handle)
}

// close takes the lock so that no operation starts after it.
func (s *flinkSession) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.operations.Close()
}

// execute begins a statement in its turn, and keeps what it changes of the session.
func (s *flinkSession) execute(ctx context.Context, caller auth.Caller, statement session.Statement) (*session.Result, error) {
	properties := *s.properties.Load()
	switch key := statement.Parsed.(type) {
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
		result, err := s.Run(ctx, s.gateway.runner, caller, statement)
		if err == nil {
			result.CancelWith(ctx)
		}
		return result, err
	}
	if err := checkSize(properties); err != nil {
		return nil, err
	}
	s.adopt(properties)
	return s.textResult([][]types.Value{{{Text: "OK"}}}, "result"), nil
}

func (s *flinkSession) listProperties(properties map[string]string) *session.Result {
	var rows [][]types.Value
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		rows = append(rows, []types.Value{{Text: key}, {Text: shown(key, properties[key])}})
	}
	return s.textResult(rows, "key", "value")
}

func (s *flinkSession) textResult(rows [][]types.Value, names ...string) *session.Result {
	outcome := sql.Tabulate(sql.StringFields(names...), rows)
	outcome.Config = s.gateway.cfg
	return &session.Result{Outcome: outcome}
}
