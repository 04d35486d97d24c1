package daemon

import (
	"errors"
	"net"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/transport"
)

// ports are a JobManager's listeners, and what protects them.
type ports struct {
	rest, rpc net.Listener
	// flight is nil if Flight SQL is off, and public without TLS.
	flight net.Listener
	public *transport.Public
	guard  *guard
}

// open leaves what it has opened to close, even if it fails.
func (p *ports) open(cfg *config.Config, log *zap.Logger, metrics prometheus.Registerer) (err error) {
	tokens, badTokens := auth.OpenTokens(cfg, log)
	internal, badInternal := transport.OpenInternal(cfg, log)
	p.public, err = transport.OpenPublic(cfg, log)
	if err := errors.Join(badTokens, badInternal, err); err != nil {
		return err
	}
	rpcHost := config.JobManagerBindHost
	if rpcHost.Get(cfg) == "" {
		rpcHost = config.JobManagerRPCAddress
	}
	rpc, err := transport.Port{Host: rpcHost, Number: config.JobManagerRPCPort, Internal: true}.Listen(cfg)
	if err != nil {
		return err
	}
	p.rpc = transport.Secure(rpc, internal)
	rest, err := transport.Port{Host: config.RestBindAddress, Number: config.RestPort}.Listen(cfg)
	if err != nil {
		return err
	}
	p.guard = newGuard(cfg, tokens, transport.OnLoopback(rest), metrics)
	limited := transport.Limit(rest, cfg, p.guard.counter(refusedConnections))
	p.rest = transport.Secure(limited, p.public.Server())
	p.registerMetrics(promauto.With(metrics), limited)
	if !config.FlightSQLEnabled.Get(cfg) {
		return nil
	}
	flight, err := listenFlight(cfg, log, config.FlightSQLPort.Get(cfg))
	if err == nil {
		p.flight = transport.Limit(flight, cfg, p.guard.counter(refusedConnections))
	}
	return err
}

// listenFlight does not insist on a port that nobody chose: several JobManagers may share a host.
func listenFlight(cfg *config.Config, log *zap.Logger, number int) (*transport.Listener, error) {
	port := transport.Port{Host: config.RestBindAddress, Number: config.FlightSQLPort}
	listener, err := port.ListenAt(cfg, number)
	if taken := err; taken != nil && !config.FlightSQLPort.IsSet(cfg) {
		if listener, err = port.ListenAt(cfg, 0); err == nil {
			log.Warn("the default of "+config.FlightSQLPort.Name()+" is taken; took a free port", zap.Stringer("address", listener.Addr()), zap.Error(taken))
		}
	}
	return listener, err
}

func (p *ports) registerMetrics(metrics promauto.Factory, rest *transport.Limited) {
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "flott_rest_connections", Help: "Open connections to the REST port."},
		func() float64 { return float64(rest.Open()) })
	if p.public != nil {
		metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "flott_tls_certificate_expiry_timestamp_seconds", Help: "When the certificate of the REST port ends."},
			func() float64 { return float64(p.public.Expiry().Unix()) })
	}
}

func (p *ports) close() {
	for _, listener := range []net.Listener{p.rest, p.rpc, p.flight} {
		if listener != nil {
			// Its server may have closed it already.
			_ = listener.Close()
		}
	}
}
