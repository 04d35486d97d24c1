package clustertest

import (
	"net"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/cluster/taskmanager"
	"github.com/flottdb/flott/internal/launch/jobmanager"
	"github.com/flottdb/flott/internal/sql/catalog"
)

// Daemons is a JobManager and its TaskManagers in this process. Unlike a mini cluster's, they are joined by sockets on loopback.
type Daemons struct {
	Config     *config.Config
	JobManager *jobmanager.JobManager
	Server     *httptest.Server
	Client     *client.Client

	metrics prometheus.Gatherers
	t       testing.TB
}

// Start returns daemons with the olap profile and the given keys, which stop with the test.
func Start(t testing.TB, taskManagers int, keys map[string]string) *Daemons {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.OLAP().With(map[string]string{"jobmanager.rpc.port": strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)})
	if err == nil {
		cfg, err = cfg.With(keys)
	}
	if err != nil {
		t.Fatal(err)
	}
	manager := jobmanager.New(cfg, catalog.New(), zap.NewNop(), prometheus.NewRegistry())
	d := &Daemons{Config: cfg, JobManager: manager, Server: httptest.NewServer(manager.Handler), t: t}
	var daemons sync.WaitGroup
	run := func(serve func() error) {
		daemons.Go(func() {
			if err := serve(); err != nil {
				t.Error(err)
			}
		})
	}
	t.Cleanup(func() {
		d.Server.Close()
		manager.Dispatcher.Close()
		daemons.Wait()
	})
	run(func() error { return manager.Dispatcher.Serve(listener) })
	for range taskManagers {
		metrics := prometheus.NewRegistry()
		d.metrics = append(d.metrics, metrics)
		run(func() error { return taskmanager.New(cfg, zap.NewNop(), metrics).Serve(t.Context(), metrics) })
	}
	if err := manager.Dispatcher.AwaitTaskManagers(t.Context(), taskManagers); err != nil {
		t.Fatal(err)
	}
	if d.Client, err = client.New([]string{d.Server.Listener.Addr().String()}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Client.Close)
	return d
}

// SpilledBytes returns how much the TaskManagers have written to spill files.
func (d *Daemons) SpilledBytes() (total float64) {
	for _, metrics := range d.metrics {
		families, err := metrics.Gather()
		if err != nil {
			d.t.Error(err)
		}
		for _, family := range families {
			if strings.HasSuffix(family.GetName(), "_spilled_bytes_total") {
				total += family.GetMetric()[0].GetCounter().GetValue()
			}
		}
	}
	return total
}
