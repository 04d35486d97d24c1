// Command taskmanager runs the tasks of a Flott cluster's jobs.
package main

import (
	"context"
	"os"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/program"
	"github.com/flottdb/flott/internal/taskmanager"
	"github.com/flottdb/flott/internal/telemetry"
)

func main() {
	os.Exit(program.Daemon{
		Name:    "taskmanager",
		Summary: "Run the tasks of a Flott cluster's jobs",
		Example: "  taskmanager -D jobmanager.rpc.port=6123 -D taskmanager.memory.managed.size=4gb",
		Serve: func(ctx context.Context, cfg *config.Config, log *zap.Logger, process telemetry.Process) error {
			metrics := telemetry.NewRegistry()
			tm := taskmanager.New(cfg, log, metrics)
			tm.Profiler = process.Profiler
			return tm.RunDaemon(ctx, metrics)
		},
	}.Main())
}
