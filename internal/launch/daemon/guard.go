package daemon

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/transport"
)

// The reasons for which a client is turned away before its request is looked at.
const (
	refusedConnections = "connections"
	refusedSlow        = "header-timeout"
	refusedOrigin      = "origin"
	refusedToken       = "token"
	refusedUser        = "user"
)

// guard stands before every route, on a standby too.
type guard struct {
	authenticate  auth.Authenticator
	hasTokens     bool
	hosts         auth.Hosts
	headerTimeout time.Duration
	refused       *prometheus.CounterVec
}

func newGuard(cfg *config.Config, tokens *auth.Tokens, onLoopback bool, metrics prometheus.Registerer) *guard {
	g := &guard{authenticate: auth.EveryoneIsAdmin, hasTokens: tokens != nil, headerTimeout: config.RestHeaderTimeout.Get(cfg), refused: promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "flott_requests_refused_total", Help: "Connections and requests that were turned away unserved, by the reason.",
	}, []string{"reason"})}
	for _, reason := range []string{refusedConnections, refusedSlow, refusedOrigin, refusedToken, refusedUser} {
		g.refused.WithLabelValues(reason)
	}
	if g.hasTokens {
		g.authenticate = tokens.Identify
	}
	// A foreign page has no token. Beyond loopback only the configuration can know all of a cluster's names.
	if tokens == nil && (onLoopback || len(config.AllowedHosts.Get(cfg)) > 0) {
		g.hosts = auth.OwnHosts(cfg)
	}
	return g
}

func (g *guard) counter(reason string) func() { return g.refused.WithLabelValues(reason).Inc }

// admit reports whether a request may go on, and answers it if not.
func (g *guard) admit(w http.ResponseWriter, r *http.Request) bool {
	path := r.URL.Path
	probe := path == "/healthz" || path == "/readyz"
	if err := transport.Surplus(r.Context().Value(http.LocalAddrContextKey)); err != nil {
		// A busy JobManager is not to be taken for a dead one.
		if w.Header().Set("Connection", "close"); !probe {
			refuse(w, err)
			return false
		}
	}
	// The console's files hold nothing of the cluster's, and any page may link to them.
	if r.Method == http.MethodGet && (probe || path == "/" || strings.HasPrefix(path, "/console/")) {
		return true
	}
	if err := cmp.Or(g.hosts.Check(r), auth.CheckOrigin(r)); err != nil {
		return g.turnAway(w, refusedOrigin, http.StatusForbidden, err)
	}
	if !g.hasTokens {
		if r.Method != http.MethodGet || path != "/metrics" {
			if err := checkUser(r); err != nil {
				return g.turnAway(w, refusedUser, http.StatusForbidden, err)
			}
		}
		if err := auth.CheckContentType(r); err != nil {
			return g.turnAway(w, refusedOrigin, http.StatusUnsupportedMediaType, err)
		}
		return true
	}
	if _, err := g.authenticate.Request(r); err != nil {
		w.Header().Set("WWW-Authenticate", `Bearer realm="flott"`)
		return g.turnAway(w, refusedToken, http.StatusUnauthorized, err)
	}
	return true
}

// checkUser keeps other users from a private port. A standby's connection is that of its own user, whoever is behind it.
func checkUser(r *http.Request) error {
	local := r.Context().Value(http.LocalAddrContextKey)
	if err := transport.CheckUser(local); err != nil {
		return err
	}
	if from := r.Header.Get(forwardedHeader); from != "" && from != fromPrivatePort && transport.IsPrivate(local) {
		return fmt.Errorf("the leader serves only its own user, and the standby that forwarded this request serves others too; give every JobManager the same %s and %s",
			config.TokensFile.Name(), config.AllowedPaths.Name())
	}
	return nil
}

func (g *guard) turnAway(w http.ResponseWriter, reason string, status int, err error) bool {
	g.refused.WithLabelValues(reason).Inc()
	// A stranger is not to hold one of the connections.
	w.Header().Set("Connection", "close")
	fail(w, status, err)
	return false
}

// watch tells a client whose headers came too slowly why it is hung up on, which net/http does not.
// A connection turns active when reading its headers has ended, well or badly.
func (g *guard) watch(conn net.Conn, state http.ConnState) {
	if !transport.TakeTimeout(conn) || state != http.StateActive {
		return
	}
	g.refused.WithLabelValues(refusedSlow).Inc()
	body := fmt.Sprintf(`{"errors":["the request's headers did not arrive within %s (%s)"]}`+"\n", g.headerTimeout, config.RestHeaderTimeout.Name())
	// The connection is given up whether or not these succeed.
	_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
	_, _ = fmt.Fprintf(conn, "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	_ = conn.Close()
}

// forAdmins keeps the query role from a profiler.
func (g *guard) forAdmins(profiler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := g.authenticate.Request(r)
		if err := cmp.Or(err, caller.MustBeAdmin("profiling")); err != nil {
			fail(w, http.StatusForbidden, err)
			return
		}
		profiler.ServeHTTP(w, r)
	})
}
