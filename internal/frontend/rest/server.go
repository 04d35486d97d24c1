// Package rest is the JobManager's HTTP API. docs/rest.md describes the routes.
package rest

import (
	"fmt"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// Backend is what the routes serve.
type Backend struct {
	session.Runner
	Config       *config.Config
	Bundles      *sharing.SharedJarManager
	Metrics      *prometheus.Registry
	Version      string
	Authenticate auth.Authenticator
	// Profiler, if set, answers under telemetry.ProfilerPath.
	Profiler http.Handler
	// FlightSQLPort is 0 if there is none.
	FlightSQLPort int
	// Mounts add the routes of other packages.
	Mounts []func(chi.Router)
}

type server struct {
	Backend
	idleTimeout  time.Duration
	maxBodyBytes int64
	replay       *pageStore
	receiving    chan struct{} // a place for each archive in memory

	byteSubmissions, fileSubmissions, polls, uploaded prometheus.Counter
}

// NewHandler returns the router. Every route of the API is served both bare and under /v1.
func NewHandler(backend Backend) http.Handler {
	metrics := promauto.With(backend.Metrics)
	submissions := metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "flott_job_graph_submissions_total", Help: "Job graphs received, by the route they took.",
	}, []string{"route"})
	s := &server{
		Backend:         backend,
		idleTimeout:     config.ResultIdleTimeout.Get(backend.Config),
		maxBodyBytes:    config.RestMaxContentLength.Get(backend.Config),
		byteSubmissions: submissions.WithLabelValues("bytes"),
		fileSubmissions: submissions.WithLabelValues("file"),
		receiving:       make(chan struct{}, maxReceiving),
		uploaded:        metrics.NewCounter(prometheus.CounterOpts{Name: "flott_bundle_uploaded_bytes_total", Help: "Bytes of bundles that clients have sent."}),
		polls:           metrics.NewCounter(prometheus.CounterOpts{Name: "flott_result_polls_total", Help: "Requests for a polled page of a result."}),
	}
	s.replay = newPageStore(replayTotalBytes, replayJobBytes, s.idleTimeout)

	router := chi.NewRouter()
	for _, prefix := range []string{"/v1", ""} {
		router.Post(prefix+"/query", s.handle(s.query))
		router.Get(prefix+"/overview", s.handle(s.overview))
		router.Get(prefix+"/config", s.handle(s.dashboardConfig))
		router.Get(prefix+"/jobmanager/config", s.handleAdmin("reading the configuration", s.jobManagerConfig))
		router.Get(prefix+"/catalog", s.handle(s.catalog))
		router.Get(prefix+"/caller", s.handle(s.caller))
		router.Get(prefix+"/taskmanagers", s.handle(s.taskManagers))
		router.Get(prefix+"/taskmanagers/{id}", s.handle(s.taskManager))
		router.Post(prefix+"/jobs", s.handle(s.submit))
		router.Get(prefix+"/jobs", s.handle(s.jobIDs))
		router.Get(prefix+"/jobs/overview", s.handle(s.jobsOverview))
		router.Get(prefix+"/jobs/{id}", s.handleJob(s.jobDetails))
		router.Patch(prefix+"/jobs/{id}", s.handleJob(s.cancel))
		router.Get(prefix+"/jobs/{id}/status", s.handleJob(s.jobStatus))
		router.Get(prefix+"/jobs/{id}/progress", s.handleJob(s.jobProgress))
		router.Get(prefix+"/jobs/{id}/exceptions", s.handleJob(s.jobExceptions))
		router.Get(prefix+"/jobs/{id}/execution-result", s.handleJob(s.executionResult))
		router.Get(prefix+"/jobs/{id}/checkpoints", s.handleJob(s.checkpoints))
		router.Get(prefix+"/jobs/{id}/profile", s.handleJob(s.profile))
		router.Get(prefix+"/jobs/{id}/result/{token}", s.handleJob(s.poll))
		router.Get(prefix+"/jobs/{id}/stream/{token}", s.handleJob(s.push))
		router.Get(prefix+"/shared-jars", s.handle(s.sharedJars))
		router.Post(prefix+"/shared-jars", s.handleAdmin("sharing a bundle", s.shareJar))
		router.Get(prefix+"/shared-jars/*", s.handle(s.sharedJar))
		router.Put(prefix+"/shared-jars/*", s.handleAdmin("sharing a bundle", s.shareJar))
		router.Delete(prefix+"/shared-jars/*", s.handleAdmin("removing a bundle", s.removeSharedJar))
		router.Post(prefix+"/job-jars", s.handleAdmin("uploading a bundle", s.uploadJar))
	}
	for _, mount := range backend.Mounts {
		mount(router)
	}
	telemetry.Mount(router, backend.Metrics, backend.Dispatcher.Ready)
	if backend.Profiler != nil {
		router.Handle(telemetry.ProfilerPath+"*", backend.Profiler)
	}
	// Flink answers 404 for a wrong method too.
	unknown := s.respond(func(_ *response, r *http.Request) error {
		return Errorf(http.StatusNotFound, "no route for %s %.200s; docs/rest.md lists the routes", r.Method, r.URL.Path)
	})
	router.NotFound(unknown)
	router.MethodNotAllowed(unknown)
	return router
}

// respond turns a route's error or panic into an error body, or into a broken connection if the answer has begun.
func (s *server) respond(route func(*response, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		out := newResponse(w, s.idleTimeout)
		defer out.release()
		out.exact = wantsExact(r)
		err := s.recovering(route, out, r)
		if err == nil {
			return
		}
		if out.begun || r.Context().Err() != nil || out.fail(err) != nil {
			panic(http.ErrAbortHandler)
		}
	}
}

func (s *server) recovering(route func(*response, *http.Request) error, w *response, r *http.Request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("a request panicked", zap.String("path", r.URL.Path), zap.Any("cause", cause), zap.Stack("stack"))
			err = fmt.Errorf("internal error: %v; the JobManager's log has the details", cause)
		}
	}()
	return route(w, r)
}

// boundBody refuses a body that is declared too long, and makes reading fail on one that turns out so.
func (s *server) boundBody(w *response, r call) error {
	if r.ContentLength > s.maxBodyBytes {
		return BadBody("request", &http.MaxBytesError{Limit: s.maxBodyBytes})
	}
	if r.ContentLength < 0 {
		r.Body = http.MaxBytesReader(w.writer, r.Body, s.maxBodyBytes)
	}
	return nil
}
