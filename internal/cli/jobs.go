package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/config"
)

const nameWidth = 60

// onCluster completes a command about the jobs of a running cluster. A mini cluster would have none,
// so without -m the command goes to the configured REST address.
func (a *app) onCluster(command *cobra.Command, run func(ctx context.Context, conn *connection, args []string) error) *cobra.Command {
	a.addAddressFlag(command, "rest.bind-address and rest.port")
	command.RunE = func(command *cobra.Command, args []string) error {
		if a.addresses == nil {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			a.addresses = []string{net.JoinHostPort(config.RestBindAddress.Get(cfg), strconv.Itoa(config.RestPort.Get(cfg)))}
		}
		conn, err := a.connect(command.Context())
		if err != nil {
			return err
		}
		defer conn.close()
		return run(command.Context(), conn, args)
	}
	return command
}

func (a *app) listCommand() *cobra.Command {
	var runningOnly bool
	command := &cobra.Command{Use: "list", Short: "List running and recent jobs, newest first", Example: "  client list -m 127.0.0.1:8081 --running", Args: cobra.NoArgs}
	command.Flags().BoolVarP(&runningOnly, "running", "r", false, "leave out the jobs that have ended")
	return a.onCluster(command, func(ctx context.Context, conn *connection, _ []string) error {
		jobs, err := conn.Jobs(ctx)
		if err != nil {
			return err
		}
		t := newTable(table.Row{"id", "state", "started", "ms", "name"})
		for _, job := range jobs {
			if !runningOnly || job.EndTime < 0 {
				t.AppendRow(table.Row{printable(job.ID), printable(job.State), time.UnixMilli(job.StartTime).Format(time.DateTime), job.Duration, abridge(job.Name)})
			}
		}
		_, err = fmt.Fprintln(a.stdout, t.Render())
		return err
	})
}

func abridge(name string) string {
	return text.Snip(printable(strings.Join(strings.Fields(name), " ")), nameWidth, "...")
}

func (a *app) cancelCommand() *cobra.Command {
	command := &cobra.Command{Use: "cancel ID", Short: "Cancel a job", Args: cobra.ExactArgs(1)}
	return a.onCluster(command, func(ctx context.Context, conn *connection, args []string) error {
		if err := conn.Cancel(ctx, args[0]); err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, "cancelled job", args[0])
		return nil
	})
}

type phase struct {
	Name      string
	ElapsedMs float64
}

type profile struct {
	State             string
	ElapsedMs         float64
	Phases            []phase
	TaskManagerPhases []struct {
		ID     string
		Phases []phase
	}
	Vertices []struct {
		Parallelism int
		Operators   []struct {
			Name                      string
			Rows, Bytes, SpilledBytes int64
			BusyMs                    float64
			Sorters                   []string
		}
	}
}

func (a *app) profileCommand() *cobra.Command {
	command := &cobra.Command{Use: "profile ID", Short: "Show where a job spent its time", Args: cobra.ExactArgs(1)}
	command.Flags().Var(&a.format, "format", "how to print the profile: table or json")
	return a.onCluster(command, func(ctx context.Context, conn *connection, args []string) error {
		if a.format != formatTable && a.format != formatJSON {
			return usagef("a profile is printed as table or json, not as %s", a.format)
		}
		answer, err := conn.Profile(ctx, args[0])
		if err != nil {
			return err
		}
		shown := printable(string(answer))
		if a.format == formatTable {
			var p profile
			if err := json.Unmarshal(answer, &p); err != nil {
				return err
			}
			shown = p.render()
		}
		_, err = fmt.Fprintln(a.stdout, shown)
		return err
	})
}

func (p *profile) render() string {
	ms := func(value float64) string { return strconv.FormatFloat(value, 'f', 3, 64) }
	phases := newTable(table.Row{"on", "phase", "ms"}, 2)
	add := func(daemon string, list []phase) {
		for _, phase := range list {
			phases.AppendRow(table.Row{printable(daemon), printable(phase.Name), ms(phase.ElapsedMs)})
		}
	}
	add("JobManager", p.Phases)
	for _, host := range p.TaskManagerPhases {
		add(host.ID, host.Phases)
	}
	operators := newTable(table.Row{"vertex", "tasks", "operator", "rows", "bytes", "busy ms", "spilled", "sorters"}, 5)
	for v, vertex := range p.Vertices {
		for _, o := range vertex.Operators {
			operators.AppendRow(table.Row{v, vertex.Parallelism, abridge(o.Name), o.Rows, o.Bytes, ms(o.BusyMs), o.SpilledBytes, printable(strings.Join(o.Sorters, ", "))})
		}
	}
	return fmt.Sprintf("%s after %s ms\n%s\n%s", printable(p.State), ms(p.ElapsedMs), phases.Render(), operators.Render())
}
