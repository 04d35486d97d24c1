// Package minicluster runs a JobManager and a TaskManager in the calling process, with no sockets between them or to them.
package minicluster

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/taskmanager"
	"github.com/flottdb/flott/internal/frontend/session"
	"github.com/flottdb/flott/internal/launch/jobmanager"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
)

// Cluster is an http.RoundTripper that answers the JobManager's REST API.
type Cluster struct {
	handlerTransport
	manager *jobmanager.JobManager
	session *session.Session
	stop    context.CancelFunc
	stopped chan struct{}
}

// Start returns a cluster whose TaskManager has registered. Its catalog and its bundles are in memory unless cluster.data-dir is set.
func Start(ctx context.Context, cfg *config.Config, log *zap.Logger) (*Cluster, error) {
	cfg = cfg.InProcess()
	var manager *jobmanager.JobManager
	if config.DataDir.IsSet(cfg) {
		var err error
		if manager, err = jobmanager.Open(cfg, log, prometheus.NewRegistry()); err != nil {
			return nil, err
		}
	} else {
		manager = jobmanager.New(cfg, catalog.New(), log, prometheus.NewRegistry())
	}
	worker := taskmanager.New(cfg, log, prometheus.NewRegistry())
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	c := &Cluster{handlerTransport: handlerTransport{manager.Handler}, manager: manager, session: session.New(nil), stop: stop, stopped: make(chan struct{})}
	go func() {
		defer close(c.stopped)
		worker.Run(life, manager.Dispatcher.Connect)
	}()
	if err := manager.Dispatcher.AwaitTaskManagers(ctx, 1); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Handler returns the JobManager's REST API, for a caller that serves it on a socket.
func (c *Cluster) Handler() http.Handler { return c.handler }

// Close ends every job, and returns when their tasks have stopped.
func (c *Cluster) Close() {
	c.stop()
	<-c.stopped
	c.manager.Close()
}

// Execute begins a statement in the cluster's own session, and cancels its job if ctx ends. Its bundles may be the files of pipeline.jars.
func (c *Cluster) Execute(ctx context.Context, text string, params []sql.Param) (*session.Result, error) {
	statement, err := session.Parse(text)
	if err != nil {
		return nil, err
	}
	runner := c.manager.Runner
	runner.Scope, statement.Params = c.manager.Bundles.LocalScope, params
	result, err := c.session.Run(ctx, runner, auth.Admin, statement)
	if err == nil {
		result.CancelWith(ctx)
	}
	return result, err
}
