// Command demo is `make run`: it starts a cluster with sample data, shows a query, opens a SQL shell if there is a
// terminal, and stops the cluster. It looks for the other programs in its own directory.
package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/launch/localcluster"
	"github.com/flottdb/flott/internal/launch/program"
	"github.com/flottdb/flott/internal/launch/sample"
)

const taskManagers = 2

func main() {
	freePorts := pflag.Bool("free-ports", false, "leave the default ports alone even if they are free")
	pflag.Parse()
	if err := run(*freePorts); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(program.ExitFailure)
	}
}

func run(freePorts bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Ctrl-C ends the start-up. In the shell it is meant for the running statement alone.
	startUp, stopStartUp := signal.NotifyContext(ctx, os.Interrupt)
	defer stopStartUp()

	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "flott-demo-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	tables, err := sample.Write(dir)
	if err != nil {
		return err
	}
	options := localcluster.Options{
		Programs: filepath.Dir(self), Dir: dir, TaskManagers: taskManagers, Defines: []string{config.Profile.Name() + "=" + config.ProfileOLAP},
	}
	if !freePorts {
		options.Defines = append(options.Defines, defaultPortsThatAreFree()...)
	}
	cluster, err := localcluster.Start(startUp, options)
	if err != nil {
		return err
	}
	defer cluster.Stop()

	sql := func(ctx context.Context, args ...string) error {
		client := exec.CommandContext(ctx, filepath.Join(options.Programs, "client"), append([]string{"sql", "-m", cluster.Address}, args...)...)
		client.Stdin, client.Stdout, client.Stderr = os.Stdin, os.Stdout, os.Stderr
		return client.Run()
	}
	script := strings.Join(append(tables, sample.Query), ";\n\n") + ";"
	fmt.Printf("A JobManager and %d TaskManagers are running at http://%s, with their logs in %s.\n", taskManagers, cluster.Address, dir)
	fmt.Printf("JDBC and ADBC clients can use Arrow Flight SQL at grpc://%s.\n\n%s\n\n", cluster.JobManager.FlightSQL, script)
	if err := sql(startUp, "-e", script); err != nil || !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return err
	}
	fmt.Println("\nTry: SELECT region, SUM(quantity) FROM sales GROUP BY region;")
	return sql(ctx)
}

func defaultPortsThatAreFree() (defines []string) {
	for _, key := range []config.Key[int]{config.RestPort, config.JobManagerRPCPort, config.FlightSQLPort} {
		port := strconv.Itoa(key.Get(config.Default()))
		if listener, err := net.Listen("tcp", net.JoinHostPort(config.RestBindAddress.Get(config.Default()), port)); err == nil {
			_ = listener.Close()
			defines = append(defines, key.Name()+"="+port)
		}
	}
	return defines
}
