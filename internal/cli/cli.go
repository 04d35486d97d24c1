// Package cli is the client program: its commands, its shell and its ways of printing a result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap/zapcore"
	"golang.org/x/term"

	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/minicluster"
	"github.com/flottdb/flott/internal/program"
	"github.com/flottdb/flott/internal/telemetry"
)

// app holds the streams and the flags that every command shares.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	configFlags program.ConfigFlags
	addresses   []string
	format      outputFormat
	jobID       jobID
	verbose     bool
}

// usageError is a mistake on the command line, as opposed to a failure of what it asked for.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

var errInterrupted = errors.New("cancelled")

// Main runs the client with the arguments that follow its name, and returns the exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, format: formatTable}
	root := &cobra.Command{
		Use: "client", Short: "Run SQL and job graphs on a Flott cluster, or on one in this process", Version: program.Version,
		SilenceUsage: true, SilenceErrors: true,
		RunE: func(*cobra.Command, []string) error { return errors.New("a command is needed, such as sql") },
	}
	a.configFlags.AddTo(root.PersistentFlags())
	root.PersistentFlags().BoolVar(&a.verbose, "verbose", false, "log the time of each phase of a statement or job to standard error")
	root.AddCommand(a.sqlCommand(), a.compileCommand(), a.runCommand(), a.listCommand(), a.cancelCommand(), a.profileCommand(), a.bundleCommand())
	// Whatever goes wrong before one of these commands starts is a matter of usage.
	started := false
	noteStart(root, &started)
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	a.report(err)
	if _, misused := errors.AsType[usageError](err); misused || !started {
		fmt.Fprintf(stderr, "See '%s --help'.\n", command.CommandPath())
		return program.ExitUsage
	}
	return program.ExitFailure
}

// noteStart makes every command below parent set started when it runs.
func noteStart(parent *cobra.Command, started *bool) {
	for _, command := range parent.Commands() {
		run := command.RunE
		command.RunE = func(command *cobra.Command, args []string) error {
			*started = true
			return run(command, args)
		}
		noteStart(command, started)
	}
}

func (a *app) report(err error) {
	fmt.Fprintf(a.stderr, "error: %s\n", printableLines(err.Error()))
	if placed, ok := errors.AsType[*scriptError](err); ok {
		fmt.Fprint(a.stderr, placed.excerpt())
	}
}

func (a *app) addAddressFlag(command *cobra.Command, without string) {
	command.Flags().StringSliceVarP(&a.addresses, "jobmanager", "m", nil, "the JobManager's `HOST:PORT`, or several to find the leader among (default: "+without+")")
}

func (a *app) addFormatFlag(command *cobra.Command) {
	command.Flags().Var(&a.format, "format", "how to print results: table, csv, json or jsonl")
}

// loadConfig starts from the olap profile when the cluster is to run in this process.
func (a *app) loadConfig() (*config.Config, error) {
	var base *config.Config
	if a.addresses == nil {
		base = minicluster.Defaults()
	}
	cfg, err := a.configFlags.Load(base)
	if err != nil {
		return nil, usageError{err}
	}
	return cfg, nil
}

// connection is a client together with its configuration and its mini cluster, which with -m starts only for local search.
type connection struct {
	*client.Client
	cfg  *config.Config
	mini *minicluster.Cluster
}

func (a *app) connect(ctx context.Context) (*connection, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	if a.addresses != nil {
		remote, err := client.New(a.addresses)
		if err != nil {
			return nil, usageError{err}
		}
		remote.Configure(cfg)
		return &connection{Client: remote, cfg: cfg}, nil
	}
	mini, err := minicluster.Start(ctx, cfg, telemetry.NewLogger(os.Stderr, zapcore.ErrorLevel))
	if err != nil {
		return nil, err
	}
	return &connection{Client: client.Over(mini), cfg: cfg, mini: mini}, nil
}

func (c *connection) close() {
	c.Close()
	if c.mini != nil {
		c.mini.Close()
	}
}

// interruptibly runs work with a context that Ctrl-C ends. A second Ctrl-C ends the process.
func interruptibly(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
