// Package jobmanager wires the catalog, the planner, the dispatcher and the REST API into a JobManager.
package jobmanager

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/frontend/console"
	"github.com/flottdb/flott/internal/frontend/gateway"
	"github.com/flottdb/flott/internal/frontend/rest"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// JobManager takes statements and job graphs through Handler, and runs them on the TaskManagers of its Dispatcher.
type JobManager struct {
	session.Runner
	Handler http.Handler
	Bundles *sharing.SharedJarManager

	tables  *catalog.Catalog
	gateway *gateway.Gateway
}

var embedded = telemetry.Process{Version: "embedded"}

// New returns a JobManager that listens nowhere, and keeps its bundles and jobs in memory. It takes over the catalog.
func New(cfg *config.Config, tables *catalog.Catalog, log *zap.Logger, metrics *prometheus.Registry) *JobManager {
	return assemble(cfg, tables, dispatcher.New(cfg, log, metrics, dispatcher.Options{Catalog: tables}), sharing.New(cfg, log), log, metrics, embedded, auth.EveryoneIsAdmin)
}

// Open is New with all that cluster.data-dir holds, which no other JobManager can use until it is closed.
func Open(cfg *config.Config, log *zap.Logger, metrics *prometheus.Registry) (*JobManager, error) {
	home, err := LocalHome(context.Background(), cfg)
	if err != nil {
		return nil, err
	}
	return open(context.Background(), cfg, home, dispatcher.Options{Stores: home.Jobs, Files: home.Files}, log, metrics, embedded, auth.EveryoneIsAdmin)
}

// OpenAt returns the JobManager of a daemon, which goes on with the jobs that it finds in its home. ctx bounds only the call.
func OpenAt(ctx context.Context, cfg *config.Config, home Home, log *zap.Logger, metrics *prometheus.Registry, process telemetry.Process, authenticate auth.Authenticator) (*JobManager, error) {
	return open(ctx, cfg, home, dispatcher.Options{Stores: home.Jobs, Files: home.Files, Epoch: home.Epoch, Leading: home.Leading, Daemon: true}, log, metrics, process, authenticate)
}

func open(ctx context.Context, cfg *config.Config, home Home, options dispatcher.Options, log *zap.Logger, metrics *prometheus.Registry, process telemetry.Process, authenticate auth.Authenticator) (*JobManager, error) {
	tables, err := catalog.Open(home.Catalog)
	if err != nil {
		return nil, err
	}
	options.Catalog = tables
	d := dispatcher.New(cfg, log, metrics, options)
	defer context.AfterFunc(ctx, d.Close)()
	backlog, err := d.Backlog()
	var bundles *sharing.SharedJarManager
	if err == nil {
		bundles, err = sharing.Open(home.Index, home.Blobs, cfg, log, backlog.Bundles()...)
	}
	if err != nil {
		d.Close()
		return nil, errors.Join(err, tables.Close())
	}
	m := assemble(cfg, tables, d, bundles, log, metrics, process, authenticate)
	if err := d.Resume(backlog, bundles); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Drain is the dispatcher's, and also waits for the clients of the gateway and of the other protocols.
func (m *JobManager) Drain(ctx context.Context, others ...dispatcher.Pending) {
	m.Dispatcher.Drain(ctx, append(slices.Clip(others), m.gateway.Pending)...)
}

// Close suspends the jobs that another JobManager can resume, fails the others, and releases the home.
func (m *JobManager) Close() {
	m.Dispatcher.Close()
	m.gateway.Close()
	m.Engine.Close()
	m.Bundles.Close()
	// Every change is already stored.
	_ = m.tables.Close()
}

func assemble(cfg *config.Config, tables *catalog.Catalog, d *dispatcher.Dispatcher, bundles *sharing.SharedJarManager, log *zap.Logger, metrics *prometheus.Registry, process telemetry.Process, authenticate auth.Authenticator) *JobManager {
	engine := sql.NewEngine(tables, cfg)
	engine.Log = log
	telemetry.RegisterCache(metrics, "plans", engine.PlanCacheStats)
	telemetry.RegisterCache(metrics, "listings", fs.ListingCacheStats)
	telemetry.RegisterCache(metrics, "footers", fs.FactCacheStats)
	registerBundleMetrics(metrics, bundles)
	d.ServeBlobs(bundles.Blobs)
	runner := session.Runner{Engine: engine, Dispatcher: d, Scope: bundles.Scope, Log: log}
	flink := gateway.New(runner, authenticate, cfg)
	return &JobManager{Runner: runner, Bundles: bundles, tables: tables, gateway: flink, Handler: rest.NewHandler(rest.Backend{
		Runner: runner, Config: cfg, Bundles: bundles, Metrics: metrics, Version: process.Version, Profiler: process.Profiler,
		FlightSQLPort: process.FlightSQLPort, Authenticate: authenticate,
		Mounts: []func(chi.Router){console.Mount, flink.Mount},
	})}
}
