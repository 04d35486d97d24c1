package program

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/fs"
)

// Daemon is a program that serves until it is told to stop.
type Daemon struct {
	Name    string
	Summary string
	Example string
	// Serve returns nil once ctx has ended and everything it started has stopped.
	Serve func(ctx context.Context, cfg *config.Config, log *zap.Logger, process telemetry.Process) error
}

// Main parses the command line, serves until SIGINT or SIGTERM, and returns the exit status.
func (d Daemon) Main() int {
	var flags ConfigFlags
	status := 0
	command := &cobra.Command{
		Use: d.Name, Short: d.Summary, Example: d.Example, Version: Version,
		Args: func(command *cobra.Command, args []string) error {
			// In "-D key value" the value may be a secret, which the complaint about an argument would quote.
			if len(args) > 0 {
				if _, err := flags.Load(nil); err != nil {
					return err
				}
			}
			return cobra.NoArgs(command, args)
		},
		SilenceUsage: true, SilenceErrors: true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE: func(*cobra.Command, []string) error {
			cfg, err := flags.Load(nil)
			if err != nil {
				return err
			}
			level, err := zapcore.ParseLevel(config.LogLevel.Get(cfg))
			if err != nil {
				return err
			}
			status = d.run(cfg, telemetry.NewLogger(os.Stderr, level).Named(d.Name))
			return nil
		},
	}
	flags.AddTo(command.Flags())
	if err := command.Execute(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", d.Name, err)
		return ExitUsage
	}
	return status
}

func (d Daemon) run(cfg *config.Config, log *zap.Logger) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	log.Info("starting", zap.String("version", Version), zap.String("profile", config.Profile.Get(cfg)))
	if removed := fs.RemoveLeftovers(cfg); removed > 0 {
		log.Info("removed the temporary files that a crash had left", zap.Int("count", removed))
	}
	if err := d.Serve(ctx, cfg, log, telemetry.Process{Version: Version, Profiler: newProfiler(cfg)}); err != nil {
		log.Error("cannot serve", zap.Error(err))
		return ExitFailure
	}
	log.Info("stopped")
	return 0
}
