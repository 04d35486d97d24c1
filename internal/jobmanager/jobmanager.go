// Package jobmanager wires the catalog, the planner, the dispatcher and the REST API into a JobManager.
package jobmanager

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/bundle/sharing"
	"github.com/flottdb/flott/internal/catalog"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/jobmanager/dispatcher"
	"github.com/flottdb/flott/internal/jobmanager/rest"
	"github.com/flottdb/flott/internal/procs"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/telemetry"
)

const (
	headerTimeout    = 10 * time.Second
	requestTimeout   = time.Minute
	keepAliveTimeout = 15 * time.Minute
	// farewellTimeout is how long clients get to read that their jobs ended with the JobManager.
	farewellTimeout = 2 * time.Second
)

// JobManager takes statements and job graphs through Handler, and runs them on the TaskManagers of its Dispatcher.
type JobManager struct {
	Handler    http.Handler
	Engine     *sql.Engine
	Dispatcher *dispatcher.Dispatcher
	Bundles    *sharing.SharedJarManager

	tables *catalog.Catalog
}

// New returns a JobManager that listens nowhere, and keeps its bundles in memory. It takes over the catalog.
func New(cfg *config.Config, tables *catalog.Catalog, log *zap.Logger, metrics *prometheus.Registry) *JobManager {
	return assemble(cfg, tables, sharing.New(cfg, log), log, metrics, embedded)
}

// Open is New with the catalog and the bundles of cluster.data-dir, which no other JobManager can use until it is closed.
func Open(cfg *config.Config, log *zap.Logger, metrics *prometheus.Registry) (*JobManager, error) {
	return open(cfg, log, metrics, embedded)
}

var embedded = telemetry.Process{Version: "embedded"}

func open(cfg *config.Config, log *zap.Logger, metrics *prometheus.Registry, process telemetry.Process) (*JobManager, error) {
	tables, err := openCatalog(cfg)
	if err != nil {
		return nil, err
	}
	bundles, err := openBundles(cfg, log)
	if err != nil {
		return nil, errors.Join(err, tables.Close())
	}
	return assemble(cfg, tables, bundles, log, metrics, process), nil
}

// Close fails the jobs that have not ended, and releases the data directory.
func (m *JobManager) Close() {
	m.Dispatcher.Close()
	m.Engine.Close()
	m.Bundles.Close()
	// Every change is already stored.
	_ = m.tables.Close()
}

func assemble(cfg *config.Config, tables *catalog.Catalog, bundles *sharing.SharedJarManager, log *zap.Logger, metrics *prometheus.Registry, process telemetry.Process) *JobManager {
	d, engine := dispatcher.New(cfg, log, metrics), sql.NewEngine(tables, cfg)
	telemetry.RegisterCache(metrics, "plans", engine.PlanCacheStats)
	telemetry.RegisterCache(metrics, "listings", storage.ListingCacheStats)
	telemetry.RegisterCache(metrics, "footers", storage.FactCacheStats)
	registerBundleMetrics(metrics, bundles)
	d.ServeBlobs(bundles.Blobs)
	return &JobManager{Engine: engine, Dispatcher: d, Bundles: bundles, tables: tables, Handler: rest.NewHandler(rest.Backend{
		Config: cfg, Engine: engine, Dispatcher: d, Bundles: bundles, Log: log, Metrics: metrics, Version: process.Version, Profiler: process.Profiler,
	})}
}

func openCatalog(cfg *config.Config) (*catalog.Catalog, error) {
	store, err := catalog.OpenFileStore(config.DataDir.Get(cfg))
	if err != nil {
		return nil, fmt.Errorf("%w; check %s", err, config.DataDir.Name())
	}
	return catalog.Open(store)
}

// governed lets the requests that a handler serves decide how many Ps the process has.
func governed(handler http.Handler) http.Handler {
	governor := procs.NewGovernor(runtime.GOMAXPROCS(0))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer governor.End(governor.Begin())
		handler.ServeHTTP(w, r)
	})
}

// Serve runs a JobManager that has the process to itself, on its configured ports, until ctx ends.
func Serve(ctx context.Context, cfg *config.Config, log *zap.Logger, process telemetry.Process) error {
	rpcListener, err := listen(cfg, config.JobManagerRPCAddress, config.JobManagerRPCPort)
	if err != nil {
		return err
	}
	defer rpcListener.Close()
	restListener, err := listen(cfg, config.RestBindAddress, config.RestPort)
	if err != nil {
		return err
	}
	defer restListener.Close()
	manager, err := open(cfg, log, telemetry.NewRegistry(), process)
	if err != nil {
		return err
	}
	defer manager.Close()
	server := &http.Server{
		Handler: governed(manager.Handler), ErrorLog: zap.NewStdLog(log),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, IdleTimeout: keepAliveTimeout,
	}
	stopped := make(chan error, 2)
	go func() { stopped <- manager.Dispatcher.Serve(rpcListener) }()
	go func() { stopped <- server.Serve(restListener) }()
	log.Info("listening", zap.Stringer("rest", restListener.Addr()), zap.Stringer("rpc", rpcListener.Addr()))
	select {
	case <-ctx.Done():
	case err = <-stopped:
	}

	manager.Dispatcher.Close()
	farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
	defer cancel()
	if server.Shutdown(farewell) != nil {
		return errors.Join(err, server.Close())
	}
	return err
}

func listen(cfg *config.Config, host config.Key[string], port config.Key[int]) (net.Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host.Get(cfg), strconv.Itoa(port.Get(cfg))))
	if err != nil {
		return nil, fmt.Errorf("%w; check %s and %s", err, host.Name(), port.Name())
	}
	return listener, nil
}
