package daemon

import (
	"fmt"
	"net"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/jobmanager/statement"
)

// listenFlight does not insist on a port that nobody chose: several JobManagers may share a host.
func listenFlight(cfg *config.Config, log *zap.Logger, port int) (net.Listener, error) {
	host := config.RestBindAddress.Get(cfg)
	listener, err := net.Listen("tcp", net.JoinHostPort(host, fmt.Sprint(port)))
	if taken := err; taken != nil && !config.FlightSQLPort.IsSet(cfg) {
		if listener, err = net.Listen("tcp", net.JoinHostPort(host, "0")); err == nil {
			log.Warn("the default of "+config.FlightSQLPort.Name()+" is taken; took a free port", zap.Stringer("address", listener.Addr()), zap.Error(taken))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w; check %s and %s", err, config.RestBindAddress.Name(), config.FlightSQLPort.Name())
	}
	return listener, nil
}

// enterFlight admits a call of Flight SQL to the current term. A standby does not forward it.
func (c *candidate) enterFlight() (_ statement.Runner, leave func(), _ error) {
	if t := c.term.Load(); t != nil && t.enter() {
		return t.manager.Statements, t.serving.RUnlock, nil
	}
	u, err := c.elsewhere()
	if err == nil {
		err = fmt.Errorf("this JobManager is a standby; the leader is the one at http://%s, whose /v1/overview gives its flight-sql-port", u.leader.REST)
	}
	return statement.Runner{}, nil, err
}
