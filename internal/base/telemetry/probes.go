package telemetry

import (
	"encoding/json"
	"io"
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// ProfilerPath is the prefix under which a daemon serves its profiler, if it has one.
const ProfilerPath = "/debug/pprof/"

// Process is what a daemon has only when it is a program of its own.
type Process struct {
	Version string
	// Profiler answers under ProfilerPath. It is nil unless it has been enabled.
	Profiler http.Handler
	// FlightSQLPort is 0 unless the process serves Flight SQL.
	FlightSQLPort int
}

// NewRegistry returns a daemon's registry, with the metrics of the Go runtime and of the process in it.
func NewRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

// Mount adds /metrics, /healthz and /readyz to a router. While ready returns an error, /readyz answers 503 with it.
func Mount(router chi.Router, metrics prometheus.Gatherer, ready func() error) {
	router.Method(http.MethodGet, "/metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	router.Get("/healthz", probe(func() error { return nil }))
	router.Get("/readyz", probe(ready))
}

func probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json; charset=UTF-8")
		if err := check(); err != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			_ = json.NewEncoder(w).Encode(map[string][]string{"errors": {err.Error()}})
			return
		}
		_, _ = io.WriteString(w, `{"status":"ok"}`+"\n")
	}
}
