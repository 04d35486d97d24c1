package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	dto "github.com/prometheus/client_model/go"

	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/ha"
	"github.com/flottdb/flott/internal/frontend/session"
)

// handler answers what concerns this process, and passes the rest to its own term or to the leader.
func (c *candidate) handler() http.Handler {
	own := chi.NewRouter()
	telemetry.Mount(own, prometheus.GathererFunc(c.gather), c.ready)
	own.Get("/v1/leader", c.tellLeader)
	own.Get("/leader", c.tellLeader)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; path {
		case "/metrics", "/healthz", "/readyz", "/v1/leader", "/leader":
			own.ServeHTTP(w, r)
		default:
			if !strings.HasPrefix(path, telemetry.ProfilerPath) {
				c.route(w, r)
			} else if c.process.Profiler != nil {
				c.process.Profiler.ServeHTTP(w, r)
			} else {
				fail(w, http.StatusNotFound, errors.New("this JobManager's profiler is off"))
			}
		}
	})
}

func (c *candidate) route(w http.ResponseWriter, r *http.Request) {
	if t := c.term.Load(); t != nil && t.serve(w, r) {
		return
	}
	switch u, err := c.elsewhere(); {
	case err != nil:
		refuse(w, err)
	case r.Header.Get(forwardedHeader) != "":
		refuse(w, fmt.Errorf("the JobManager at %s was taken for the leader, and is a standby", c.self.REST))
	case !c.forwarding.TryRLock():
		refuse(w, dispatcher.ErrDraining)
	default:
		defer c.forwarding.RUnlock()
		u.forward(w, r)
	}
}

// enterFlight admits a call of Flight SQL to the current term. A standby does not forward it.
func (c *candidate) enterFlight() (_ session.Runner, leave func(), _ error) {
	if t := c.term.Load(); t != nil && t.enter() {
		return t.manager.Runner, t.serving.RUnlock, nil
	}
	u, err := c.elsewhere()
	if err == nil {
		err = fmt.Errorf("this JobManager is a standby; the leader is the one at %s://%s, whose /v1/overview gives its flight-sql-port", u.scheme, u.leader.REST)
	}
	return session.Runner{}, nil, err
}

// elsewhere returns the leader if that is another JobManager.
func (c *candidate) elsewhere() (*upstream, error) {
	if u := c.upstream.Load(); u != nil && u.leader.Addresses != c.self {
		return u, nil
	}
	if c.etcd.Full() {
		return nil, fmt.Errorf("%w, and none can: %w", ha.ErrNoLeader, ha.ErrFull)
	}
	if failure := c.failure.Load(); failure != nil {
		return nil, fmt.Errorf("%w, and this one cannot: %w", ha.ErrNoLeader, *failure)
	}
	return nil, fmt.Errorf("%w at the moment, as far as this one knows; try again", ha.ErrNoLeader)
}

// leading returns the term that is on, or nil.
func (c *candidate) leading() *term {
	if t := c.term.Load(); t != nil && t.open() {
		return t
	}
	return nil
}

func (c *candidate) leader() (ha.Leader, error) {
	if t := c.leading(); t != nil {
		return ha.Leader{Addresses: c.self, Epoch: t.candidacy.Epoch}, nil
	}
	u, err := c.elsewhere()
	if err != nil {
		return ha.Leader{}, err
	}
	return u.leader, nil
}

func (c *candidate) ready() error {
	if t := c.leading(); t != nil {
		return t.manager.Dispatcher.Ready()
	}
	if !c.forwarding.TryRLock() {
		return dispatcher.ErrDraining
	}
	defer c.forwarding.RUnlock()
	_, err := c.elsewhere()
	return err
}

func (c *candidate) tellLeader(w http.ResponseWriter, _ *http.Request) {
	leader, err := c.leader()
	if err != nil {
		refuse(w, err)
		return
	}
	answer(w, http.StatusOK, map[string]any{"leading": leader.Addresses == c.self, "epoch": leader.Epoch, "rest": leader.REST, "rpc": leader.RPC})
}

func (c *candidate) registerMetrics() {
	metrics := promauto.With(c.metrics)
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "flott_leader", Help: "1 while this JobManager leads, else 0."}, func() float64 {
		if c.leading() == nil {
			return 0
		}
		return 1
	})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "flott_leader_epoch", Help: "The leader's epoch, or 0 if none is known."}, func() float64 {
		leader, _ := c.leader()
		return float64(leader.Epoch)
	})
	c.terms = metrics.NewCounter(prometheus.CounterOpts{Name: "flott_leader_terms_total", Help: "Times that this JobManager has begun to lead."})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "flott_etcd_used_bytes", Help: "The size of etcd's keys and their history, or 0 if it is not known."}, func() float64 {
		return float64(c.etcd.Space().Used)
	})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "flott_etcd_quota_bytes", Help: "The size at which etcd refuses writes, or 0 if it is not known."}, func() float64 {
		return float64(c.etcd.Space().Quota)
	})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "flott_etcd_full", Help: "1 while etcd refuses writes for lack of space, else 0."}, func() float64 {
		if c.etcd.Full() {
			return 1
		}
		return 0
	})
}

func (c *candidate) gather() ([]*dto.MetricFamily, error) {
	if t := c.leading(); t != nil {
		return prometheus.Gatherers{c.metrics, t.metrics}.Gather()
	}
	return c.metrics.Gather()
}

// refuse answers a request that reached no leader. Retry-After tells the client that it had no effect.
func refuse(w http.ResponseWriter, err error) {
	w.Header().Set("Retry-After", "1")
	fail(w, http.StatusServiceUnavailable, err)
}

func fail(w http.ResponseWriter, status int, err error) {
	answer(w, status, map[string]any{"errors": []string{err.Error()}})
}

func answer(w http.ResponseWriter, status int, object map[string]any) {
	// Texts and numbers always encode, and a client that has left needs no answer.
	body, _ := json.Marshal(object)
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)+1))
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n'))
}
