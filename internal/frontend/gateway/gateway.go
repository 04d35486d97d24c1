// Package gateway serves the REST API of Flink's SQL Gateway, which Flink's SQL client and JDBC driver speak.
// docs/flink.md says what they may expect.
package gateway

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/frontend/rest"
	"github.com/flottdb/flott/internal/frontend/statement"
)

var errShuttingDown = rest.Errorf(http.StatusServiceUnavailable, "%v", dispatcher.ErrDraining)

// Gateway holds the open sessions. It is safe for concurrent use, and must be closed.
type Gateway struct {
	runner       statement.Runner
	authenticate auth.Authenticator
	cfg          *config.Config
	log          *zap.Logger
	// working counts the goroutines of operations. It is added to only while a session is open.
	working sync.WaitGroup
	// keptBytes is the size of all pages that can be fetched again.
	keptBytes atomic.Int64

	mu       sync.Mutex
	closed   bool
	sessions map[string]*session
}

// New returns a gateway with no sessions.
func New(runner statement.Runner, authenticate auth.Authenticator, cfg *config.Config, log *zap.Logger) *Gateway {
	return &Gateway{runner: runner, authenticate: authenticate, cfg: cfg, log: log, sessions: map[string]*session{}}
}

// Close ends every session. Close the dispatcher first, since writes outlast their sessions.
func (g *Gateway) Close() {
	g.mu.Lock()
	sessions := g.sessions
	g.sessions, g.closed = nil, true
	g.mu.Unlock()
	for _, s := range sessions {
		s.close()
	}
	g.working.Wait()
}

// Owing is a dispatcher.Owing.
func (g *Gateway) Owing(since time.Time) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, s := range g.sessions {
		if s.owing(since) {
			return true
		}
	}
	return false
}

func (g *Gateway) open(caller auth.Caller, properties map[string]string) (*session, error) {
	s := newSession(g, uuid.NewString(), caller.Name, properties)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed || g.runner.Dispatcher.Accepting() != nil {
		return nil, errShuttingDown
	}
	if len(g.sessions) >= config.GatewayMaxSessions.Get(g.cfg) {
		return nil, rest.Errorf(http.StatusTooManyRequests, "%d sessions are open (%s); close one, or try again later", len(g.sessions), config.GatewayMaxSessions.Name())
	}
	g.sessions[s.handle] = s
	s.expiry = time.AfterFunc(config.GatewayIdleTimeout.Get(g.cfg), func() { g.remove(s) })
	return s, nil
}

// find returns an open session, whose time starts again.
func (g *Gateway) find(caller auth.Caller, handle string) (*session, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := g.sessions[handle]
	if s == nil {
		return nil, rest.Errorf(http.StatusNotFound, "Session '%.50s' does not exist: it was closed, it expired (%s), or its JobManager was replaced",
			handle, config.GatewayIdleTimeout.Name())
	}
	if !caller.Sees(s.owner) {
		return nil, caller.MustBeAdmin("using another caller's session")
	}
	s.expiry.Reset(config.GatewayIdleTimeout.Get(g.cfg))
	return s, nil
}

func (g *Gateway) remove(s *session) {
	g.mu.Lock()
	defer g.mu.Unlock()
	s.close()
	delete(g.sessions, s.handle)
}
