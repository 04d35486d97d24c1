// Package gateway serves the REST API of Flink's SQL Gateway, which Flink's SQL client and JDBC driver speak.
// docs/flink.md says what they may expect.
package gateway

import (
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/frontend/rest"
	"github.com/flottdb/flott/internal/frontend/session"
)

var errShuttingDown = rest.Errorf(http.StatusServiceUnavailable, "%v", dispatcher.ErrDraining)

// Gateway holds the open sessions. It is safe for concurrent use, and must be closed.
type Gateway struct {
	runner       session.Runner
	authenticate auth.Authenticator
	cfg          *config.Config
	// working counts the goroutines of operations. It is added to only while a session is open.
	working  sync.WaitGroup
	sessions *session.Registry[*flinkSession]
}

// New returns a gateway with no sessions.
func New(runner session.Runner, authenticate auth.Authenticator, cfg *config.Config) *Gateway {
	sessions := session.NewRegistry(session.Policy[*flinkSession]{
		Noun: "session", MaxCount: config.GatewayMaxSessions.Get(cfg), Idle: config.GatewayIdleTimeout.Get(cfg),
		Evictable: func(*flinkSession) bool { return false }, Discard: (*flinkSession).close,
		Missing: func(handle string) error {
			return rest.Errorf(http.StatusNotFound, "Session '%.50s' does not exist: it was closed, it expired (%s), or its JobManager was replaced",
				handle, config.GatewayIdleTimeout.Name())
		},
	})
	return &Gateway{runner: runner, authenticate: authenticate, cfg: cfg, sessions: sessions}
}

// Close ends every session. Close the dispatcher first, since writes outlast their sessions.
func (g *Gateway) Close() {
	g.sessions.Close()
	g.working.Wait()
}

// Pending is a dispatcher.Pending.
func (g *Gateway) Pending(since time.Time) bool {
	return g.sessions.Any(func(s *flinkSession, _ time.Time) bool {
		return s.operations.Any(func(o *operation, _ time.Time) bool { return o.pending(since) })
	})
}

func (g *Gateway) open(caller auth.Caller, properties map[string]string) (*flinkSession, error) {
	if g.runner.Dispatcher.Accepting() != nil {
		return nil, errShuttingDown
	}
	s := newFlinkSession(g, caller.Name, properties)
	if err := g.sessions.Put(s.owner, s.handle, s, 0); errors.Is(err, session.ErrFull) {
		return nil, rest.Errorf(http.StatusTooManyRequests, "%d sessions are open (%s); close one, or try again later",
			config.GatewayMaxSessions.Get(g.cfg), config.GatewayMaxSessions.Name())
	} else if err != nil {
		return nil, errShuttingDown
	}
	return s, nil
}
