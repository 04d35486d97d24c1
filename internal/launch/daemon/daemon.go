// Package daemon runs a JobManager that has the process to itself: alone, or as one of several that elect a leader.
package daemon

import (
	"context"
	"errors"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/procs"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/ha"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/frontend/flight"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/launch/jobmanager"
)

const (
	requestTimeout   = time.Minute
	keepAliveTimeout = 15 * time.Minute
	// farewellTimeout is how long clients get to read that their jobs ended with the JobManager.
	farewellTimeout = 2 * time.Second
)

// daemon is what lasts as long as the process.
type daemon struct {
	ports
	cfg     *config.Config
	log     *zap.Logger
	metrics *prometheus.Registry
	process telemetry.Process
	// graceLeft is what remains of the one grace period that all steps of a stop share. It is 0 before the stop.
	graceLeft func() time.Duration
}

// Serve runs a JobManager on its configured ports until ctx ends and its jobs have had their grace period.
func Serve(ctx context.Context, cfg *config.Config, log *zap.Logger, process telemetry.Process) error {
	d := daemon{cfg: cfg, log: log, metrics: telemetry.NewRegistry(), process: process}
	deadline := sync.OnceValue(func() time.Time { return time.Now().Add(config.ShutdownGracePeriod.Get(cfg)) })
	defer context.AfterFunc(ctx, func() { deadline() })()
	d.graceLeft = func() time.Duration {
		if ctx.Err() == nil {
			return 0
		}
		return max(0, time.Until(deadline()))
	}
	go memory.ReturnIdle(ctx)
	defer d.close()
	if err := d.open(cfg, log, d.metrics); err != nil {
		return err
	}
	if d.flight != nil {
		d.process.FlightSQLPort = d.flight.Addr().(*net.TCPAddr).Port
	}
	if process.Profiler != nil {
		d.process.Profiler = d.guard.forAdmins(process.Profiler)
	}
	if ha.Enabled(cfg) {
		return d.serveInTurn(ctx)
	}
	return d.serveAlone(ctx)
}

func (d daemon) serveAlone(ctx context.Context) error {
	home, err := jobmanager.LocalHome(ctx, d.cfg)
	if err != nil {
		return err
	}
	manager, err := jobmanager.OpenAt(ctx, d.cfg, home, d.log, d.metrics, d.process, d.guard.authenticate)
	if err != nil {
		return err
	}
	defer manager.Close()
	enter := func() (session.Runner, func(), error) { return manager.Runner, func() {}, nil }
	return d.serveClients(ctx, manager.Handler, enter, func(ctx context.Context, protocols []dispatcher.Pending) error {
		defer manager.Dispatcher.Close()
		stopped := make(chan error, 1)
		go func() { stopped <- manager.Dispatcher.Serve(d.rpc) }()
		select {
		case <-ctx.Done():
			manager.Drain(context.WithoutCancel(ctx), protocols...)
			return nil
		case err := <-stopped:
			return err
		}
	})
}

// serveClients answers REST and Flight SQL while work runs. The context of work also ends if a port fails.
// Its drain is to wait for the protocols that it is given.
func (d daemon) serveClients(ctx context.Context, handler http.Handler, enter func() (session.Runner, func(), error), work func(context.Context, []dispatcher.Pending) error) error {
	governor := procs.NewGovernor(runtime.GOMAXPROCS(0))
	busy := &requests{began: map[net.Conn]time.Time{}}
	server := &http.Server{
		Handler: d.guarded(governor, handler), ErrorLog: zap.NewStdLog(d.log),
		ConnState: func(conn net.Conn, state http.ConnState) {
			d.guard.watch(conn, state)
			busy.watch(conn, state)
		},
		ReadHeaderTimeout: d.guard.headerTimeout, ReadTimeout: requestTimeout, IdleTimeout: keepAliveTimeout,
	}
	serving, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func() { fail(server.Serve(d.rest)) }()
	addresses := []zap.Field{zap.Stringer("rest", d.rest.Addr()), zap.Stringer("rpc", d.rpc.Addr())}
	protocols := []dispatcher.Pending{busy.pending}
	if d.flight != nil {
		flightServer := flight.NewServer(flight.Backend{
			Config: d.cfg, Log: d.log, Version: d.process.Version, Enter: enter, Governor: governor,
			TLS: d.public.Server(), Authenticate: d.guard.authenticate, Refused: d.guard.counter(refusedToken), RefusedUser: d.guard.counter(refusedUser),
		})
		defer func() { flightServer.Stop(max(farewellTimeout, d.graceLeft())) }()
		protocols = append(protocols, flightServer.Pending)
		go func() { fail(flightServer.Serve(d.flight)) }()
		addresses = append(addresses, zap.Stringer("flightSql", d.flight.Addr()))
	}
	d.log.Info("listening", addresses...)
	err := work(serving, protocols)
	if err == nil && ctx.Err() == nil {
		err = context.Cause(serving)
	}

	// The ends of answers may still be on their way to slow clients.
	farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(farewellTimeout, d.graceLeft()))
	defer cancel()
	if server.Shutdown(farewell) != nil {
		return errors.Join(err, server.Close())
	}
	return err
}

// guarded also lets the requests that a handler serves decide how many Ps the process has.
func (d daemon) guarded(governor *procs.Governor, handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer governor.End(governor.Begin())
		if d.guard.admit(w, r) {
			handler.ServeHTTP(w, r)
		}
	})
}
