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

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cli/display"
	"github.com/flottdb/flott/internal/cli/editor"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/launch/minicluster"
	"github.com/flottdb/flott/internal/launch/program"
)

// app holds the streams and the flags that every command shares.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	configFlags    program.ConfigFlags
	addresses      []string
	format         outputFormat
	jobID          jobID
	verbose        bool
	escapeFormulas bool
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
		Example: `  client sql                        # a shell, with no cluster to set up
  client sql -e "SELECT COUNT(*) FROM 'orders.parquet'"
  client sql -m 127.0.0.1:8081 -f report.sql --format csv
  client list -m https://flott.example.com:8081 -D client.token-file=token.txt`,
		SilenceUsage: true, SilenceErrors: true,
		RunE: func(*cobra.Command, []string) error { return errors.New("a command is needed, such as sql") },
	}
	a.configFlags.AddTo(root.PersistentFlags())
	root.PersistentFlags().BoolVar(&a.verbose, "verbose", false, "log the time of each phase of a statement or job to standard error")
	completeFlag(root, "define", completeDefine)
	completeFlag(root, "config", cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt))
	root.AddCommand(a.sqlCommand(), a.compileCommand(), a.runCommand(), a.listCommand(), a.cancelCommand(), a.profileCommand(), a.bundleCommand())
	// Whatever goes wrong before one of these commands starts is a matter of usage.
	started := false
	noteStart(root, &started)
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletionCommand(root)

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
	fmt.Fprintf(a.stderr, "error: %s\n", display.PrintableLines(err.Error()))
	if placed, ok := errors.AsType[*scriptError](err); ok {
		fmt.Fprint(a.stderr, placed.excerpt(terminalWidth(a.stderr)))
	}
}

func (a *app) addAddressFlag(command *cobra.Command, without string) {
	command.Flags().StringSliceVarP(&a.addresses, "jobmanager", "m", nil, "the JobManager's `HOST:PORT`, after https:// for TLS, or several to find the leader among (default: "+without+")")
	completeFlag(command, "jobmanager", cobra.NoFileCompletions)
}

func (a *app) addFormatFlag(command *cobra.Command) {
	command.Flags().Var(&a.format, "format", "how to print results: table, vertical, csv, json or jsonl")
	completeFlag(command, "format", oneOf(formatNames()...))
	command.Flags().BoolVar(&a.escapeFormulas, "escape-formulas", false, "in CSV, put ' before a cell that a spreadsheet would read as a formula")
}

// loadConfig starts from the olap profile when the cluster is to run in this process.
func (a *app) loadConfig() (*config.Config, error) {
	var base *config.Config
	if a.addresses == nil {
		base = config.OLAP()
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
		remote, err := a.remoteClient(cfg)
		if err != nil {
			return nil, usageError{err}
		}
		return &connection{Client: remote, cfg: cfg}, nil
	}
	mini, err := minicluster.Start(ctx, cfg, telemetry.NewLogger(os.Stderr, zapcore.ErrorLevel))
	if err != nil {
		return nil, err
	}
	return &connection{Client: client.Over(mini), cfg: cfg, mini: mini}, nil
}

func (a *app) remoteClient(cfg *config.Config) (*client.Client, error) {
	access, err := client.AccessOf(cfg)
	if err != nil {
		return nil, err
	}
	remote, err := client.NewWith(a.addresses, access)
	if err != nil {
		return nil, err
	}
	if address, exposed := remote.Exposure(); exposed {
		fmt.Fprintf(a.stderr, "warning: the token goes to %s unencrypted; give the cluster a certificate and use https://\n", display.Printable(address))
	}
	remote.Configure(cfg)
	return remote, nil
}

func (c *connection) close() {
	c.Close()
	if c.mini != nil {
		c.mini.Close()
	}
}

// interruptibly runs work with a context that Ctrl-C ends. Outside the shell, a second Ctrl-C ends the process.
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

// terminalWidth returns the columns of a stream that is a terminal, and otherwise 0.
func terminalWidth(stream any) int {
	file, ok := stream.(*os.File)
	if !ok || !isTerminal(file) {
		return 0
	}
	width, _ := editor.Size(file)
	return width
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
