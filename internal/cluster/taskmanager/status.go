package taskmanager

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/transport"
)

const statusIdleTimeout = 2 * time.Minute

// statusServer answers on the metrics port, which asks for no token.
func (tm *TaskManager) statusServer(listener net.Listener, gatherer prometheus.Gatherer) *http.Server {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(gatherer, promhttp.HandlerOpts{}))
	if tm.Profiler != nil {
		mux.HandleFunc(telemetry.ProfilerPath, tm.profile)
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		switch {
		case tm.draining.Load():
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
		case !tm.Ready():
			http.Error(w, "not registered with a JobManager", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
	var hosts auth.Hosts
	if transport.OnLoopback(listener) {
		hosts = auth.OwnHosts(tm.cfg)
	}
	guarded := func(w http.ResponseWriter, r *http.Request) {
		// A connection beyond the limit gets its answer too: it is short, and the connection is closed soon after.
		if err := hosts.Check(r); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	}
	return &http.Server{Handler: http.HandlerFunc(guarded), ReadTimeout: config.RestHeaderTimeout.Get(tm.cfg), IdleTimeout: statusIdleTimeout}
}

func (tm *TaskManager) profile(w http.ResponseWriter, r *http.Request) {
	from, _ := netip.ParseAddrPort(r.RemoteAddr)
	if auth.CheckOrigin(r) != nil || !from.Addr().IsLoopback() && !config.AllowUnauthenticated.Get(tm.cfg) {
		http.Error(w, "the profiler answers only programs on this machine, over loopback", http.StatusForbidden)
		return
	}
	if err := transport.CheckUser(r.Context().Value(http.LocalAddrContextKey)); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	tm.Profiler.ServeHTTP(w, r)
}
