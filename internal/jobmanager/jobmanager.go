// Package jobmanager wires the catalog, the planner, the dispatcher and the REST API into a JobManager.
package jobmanager

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/catalog"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/jobmanager/dispatcher"
	"github.com/flottdb/flott/internal/jobmanager/rest"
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
}

// New returns a JobManager that listens nowhere. Close its Dispatcher to stop it; the catalog stays the caller's.
func New(cfg *config.Config, tables *catalog.Catalog, log *zap.Logger, metrics *prometheus.Registry) *JobManager {
	return assemble(cfg, tables, log, metrics, telemetry.Process{Version: "embedded"})
}

func assemble(cfg *config.Config, tables *catalog.Catalog, log *zap.Logger, metrics *prometheus.Registry, process telemetry.Process) *JobManager {
	d, engine := dispatcher.New(cfg, log, metrics), sql.NewEngine(tables, cfg)
	telemetry.RegisterCache(metrics, "plans", engine.PlanCacheStats)
	telemetry.RegisterCache(metrics, "listings", storage.ListingCacheStats)
	telemetry.RegisterCache(metrics, "footers", storage.FactCacheStats)
	return &JobManager{Engine: engine, Dispatcher: d, Handler: rest.NewHandler(rest.Backend{
		Config: cfg, Engine: engine, Dispatcher: d, Log: log, Metrics: metrics, Version: process.Version, Profiler: process.Profiler,
	})}
}

// OpenCatalog returns the catalog in cluster.data-dir, which no other JobManager can use until it is closed.
func OpenCatalog(cfg *config.Config) (*catalog.Catalog, error) {
	store, err := catalog.OpenFileStore(config.DataDir.Get(cfg))
	if err != nil {
		return nil, fmt.Errorf("%w; check %s", err, config.DataDir.Name())
	}
	return catalog.Open(store)
}

// Serve runs a JobManager on its configured ports until ctx ends.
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
	tables, err := OpenCatalog(cfg)
	if err != nil {
		return err
	}
	defer tables.Close()
	manager := assemble(cfg, tables, log, telemetry.NewRegistry(), process)
	server := &http.Server{
		Handler: manager.Handler, ErrorLog: zap.NewStdLog(log),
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
