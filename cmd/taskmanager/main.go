// Command taskmanager runs the tasks of a Flott cluster's jobs.
package main

import (
	"context"
	"os"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/ha"
	"github.com/flottdb/flott/internal/cluster/taskmanager"
	"github.com/flottdb/flott/internal/launch/program"
)

func main() {
	os.Exit(program.Daemon{
		Name:    "taskmanager",
		Summary: "Run the tasks of a Flott cluster's jobs",
		Example: "  taskmanager -D jobmanager.rpc.port=6123 -D taskmanager.memory.managed.size=4gb",
		Serve:   serve,
	}.Main())
}

func serve(ctx context.Context, cfg *config.Config, log *zap.Logger, process telemetry.Process) error {
	metrics := telemetry.NewRegistry()
	tm := taskmanager.New(cfg, log, metrics)
	tm.Profiler = process.Profiler
	if !ha.Enabled(cfg) {
		return tm.RunDaemon(ctx, metrics)
	}
	etcd, err := ha.New(cfg, log)
	if err != nil {
		return err
	}
	defer etcd.Close()
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	tm.Finder = func(ctx context.Context, work func(context.Context, string, uint64) error) error {
		// Connecting only now lets the health checks answer while etcd is waited for.
		if etcd.Client == nil {
			if err := etcd.Connect(ctx); err != nil {
				fail(err)
				return err
			}
		}
		return etcd.Follow(ctx, func(tenure context.Context, leader ha.Leader) error { return work(tenure, leader.RPC, leader.Epoch) })
	}
	if err := tm.RunDaemon(running, metrics); err != nil || ctx.Err() != nil {
		return err
	}
	return context.Cause(running)
}
