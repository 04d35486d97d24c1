package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/ha"
)

// After a term that could not begin, the pause before standing again doubles from the first to the second.
const minRest, maxRest = time.Second, 10 * time.Second

// candidate is a JobManager under high availability. It stands for election again and again, serves a term whenever it is
// elected, and meanwhile forwards requests to whoever leads.
type candidate struct {
	daemon
	etcd  *ha.Etcd
	self  ha.Addresses
	terms prometheus.Counter

	// term is set from the election until the JobManager steps down.
	term atomic.Pointer[term]
	// upstream is set while etcd's last word was that someone leads, which may be this JobManager.
	upstream atomic.Pointer[upstream]
	// failure is why the latest term could not begin.
	failure atomic.Pointer[error]
	// forwarding is read-locked by each forwarded request, and locked for good when the JobManager stops.
	forwarding sync.RWMutex
}

func (d daemon) serveInTurn(ctx context.Context) (err error) {
	if config.HAStorageDir.Get(d.cfg) == "" {
		return fmt.Errorf("%s is %s, so %s must be set, to a directory or S3 prefix that every JobManager can reach",
			config.HAType.Name(), config.HAEtcd, config.HAStorageDir.Name())
	}
	c := &candidate{daemon: d}
	if c.self.REST, err = advertise(d.cfg, d.rest, config.RestAddress, config.RestBindAddress, config.JobManagerRPCAddress); err != nil {
		return err
	}
	if c.self.RPC, err = advertise(d.cfg, d.rpc, config.JobManagerRPCAddress, config.RestAddress); err != nil {
		return err
	}
	if c.etcd, err = ha.New(d.cfg, d.log); err != nil {
		return err
	}
	defer c.etcd.Close()
	c.registerMetrics()
	return d.serveClients(ctx, c.handler(), c.enterFlight, c.run)
}

// advertise returns the listener's port on the first of the hosts that is set and is no wildcard.
func advertise(cfg *config.Config, listener net.Listener, hosts ...config.Key[string]) (string, error) {
	_, port, err := net.SplitHostPort(listener.Addr().String())
	if err != nil {
		return "", err
	}
	for _, key := range hosts {
		host := key.Get(cfg)
		if strings.Contains(host, ":") && net.ParseIP(host) == nil {
			return "", fmt.Errorf("%s is %q; expected a host's name or address, with no scheme or port", key.Name(), host)
		}
		if host != "" && !net.ParseIP(host).IsUnspecified() {
			return net.JoinHostPort(host, port), nil
		}
	}
	return "", fmt.Errorf("other hosts cannot reach this JobManager at %s; set %s to this host's name or address", listener.Addr(), hosts[0].Name())
}

func (c *candidate) run(ctx context.Context, protocols []dispatcher.Pending) error {
	var background sync.WaitGroup
	defer background.Wait()
	defer c.rpc.Close()
	background.Go(c.admitTaskManagers)
	if err := c.etcd.Connect(ctx); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	following, stopFollowing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopFollowing()
	background.Go(func() { c.follow(following) })
	background.Go(func() { c.etcd.WatchSpace(following) })
	defer func() { shutOut(&c.forwarding, c.graceLeft()) }()
	for rest := minRest; ctx.Err() == nil; {
		err := c.stand(ctx, protocols)
		if err == nil {
			rest = minRest
			continue
		}
		c.failure.Store(&err)
		c.log.Error("cannot lead; resigned, and will stand again", zap.Error(err), zap.Duration("after", rest))
		select {
		case <-time.After(rest):
			rest = min(2*rest, maxRest)
		case <-ctx.Done():
		}
	}
	return nil
}

// stand sees one candidacy through. It returns an error only if it was elected and could not begin its term.
func (c *candidate) stand(ctx context.Context, protocols []dispatcher.Pending) error {
	candidacy, err := c.etcd.Stand(ctx, c.self)
	if err != nil {
		return nil
	}
	defer candidacy.Resign()
	c.log.Info("standing for election", zap.Uint64("epoch", candidacy.Epoch), zap.String("key", candidacy.Key))
	if err := candidacy.Await(ctx); err != nil {
		if ctx.Err() == nil {
			c.log.Warn("lost its place in the election; will stand again", zap.Error(err))
		}
		return nil
	}
	return c.lead(ctx, candidacy, protocols)
}

func (c *candidate) follow(ctx context.Context) {
	for ctx.Err() == nil {
		// It fails only when ctx ends.
		_ = c.etcd.Follow(ctx, func(tenure context.Context, leader ha.Leader) error {
			if leader.Addresses != c.self {
				c.log.Info("forwarding to the leader", zap.Uint64("epoch", leader.Epoch), zap.String("leader", leader.REST))
			}
			u := newUpstream(tenure, leader, c.public, config.ResultIdleTimeout.Get(c.cfg), c.log)
			defer u.close()
			c.upstream.Store(u)
			defer c.upstream.Store(nil)
			<-tenure.Done()
			return nil
		})
	}
}

// admitTaskManagers hands each connection to the current term, until the port is closed.
func (c *candidate) admitTaskManagers() {
	for {
		conn, err := c.rpc.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			c.log.Warn("cannot accept a TaskManager's connection", zap.Error(err))
			time.Sleep(time.Second)
			continue
		}
		if t := c.term.Load(); t == nil || !t.listener.admit(conn) {
			_ = conn.Close()
		}
	}
}
