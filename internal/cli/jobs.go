package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cli/display"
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
			if config.TLSCertFile.Get(cfg) != "" {
				a.addresses[0] = "https://" + a.addresses[0]
			}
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
		t := &display.Table{Columns: []display.Column{{Name: "id", Whole: true}, {Name: "state"}, {Name: "started"}, numbers("ms"), {Name: "name"}}}
		for _, job := range jobs {
			if !runningOnly || job.EndTime < 0 {
				t.Add(display.Printable(job.ID), display.Printable(job.State), time.UnixMilli(job.StartTime).Format(time.DateTime), fmt.Sprint(job.Duration), abridge(job.Name))
			}
		}
		_, err = fmt.Fprint(a.stdout, a.render(t))
		return err
	})
}

func abridge(name string) string {
	return text.Snip(display.Printable(strings.Join(strings.Fields(name), " ")), nameWidth, "...")
}

func (a *app) cancelCommand() *cobra.Command {
	command := &cobra.Command{Use: "cancel ID", Short: "Cancel a job", Example: "  client cancel -m 127.0.0.1:8081 5f1c0e6a9b7d4c3e8a2f6b1d0c9e7a44", Args: cobra.ExactArgs(1)}
	return a.onCluster(command, func(ctx context.Context, conn *connection, args []string) error {
		if err := conn.Cancel(ctx, args[0]); err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, "cancelled job", display.Printable(args[0]))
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
	command := &cobra.Command{
		Use: "profile ID", Short: "Show where a job spent its time", Args: cobra.ExactArgs(1),
		Example: `  client profile -m 127.0.0.1:8081 5f1c0e6a9b7d4c3e8a2f6b1d0c9e7a44
  client profile --format json 5f1c0e6a9b7d4c3e8a2f6b1d0c9e7a44`,
	}
	command.Flags().Var(&a.format, "format", "how to print the profile: table or json")
	completeFlag(command, "format", oneOf("table", "json"))
	return a.onCluster(command, func(ctx context.Context, conn *connection, args []string) error {
		if a.format != formatTable && a.format != formatJSON {
			return usagef("a profile is printed as table or json, not as %s", a.format)
		}
		answer, err := conn.Profile(ctx, args[0])
		if err != nil {
			return err
		}
		shown := display.Printable(string(answer)) + "\n"
		if a.format == formatTable {
			var p profile
			if err := json.Unmarshal(answer, &p); err != nil {
				return err
			}
			shown = p.render(a.render)
		}
		_, err = fmt.Fprint(a.stdout, shown)
		return err
	})
}

func (p *profile) render(layOut func(*display.Table) string) string {
	ms := func(value float64) string { return strconv.FormatFloat(value, 'f', 3, 64) }
	phases := &display.Table{Columns: []display.Column{{Name: "on"}, {Name: "phase"}, numbers("ms")}}
	add := func(daemon string, list []phase) {
		for _, phase := range list {
			phases.Add(display.Printable(daemon), display.Printable(phase.Name), ms(phase.ElapsedMs))
		}
	}
	add("JobManager", p.Phases)
	for _, host := range p.TaskManagerPhases {
		add(host.ID, host.Phases)
	}
	operators := &display.Table{Columns: []display.Column{
		numbers("vertex"), numbers("tasks"), {Name: "operator"}, numbers("rows"), numbers("bytes"), numbers("busy ms"), numbers("spilled"), {Name: "sorters"},
	}}
	for v, vertex := range p.Vertices {
		for _, o := range vertex.Operators {
			operators.Add(fmt.Sprint(v), fmt.Sprint(vertex.Parallelism), abridge(o.Name), fmt.Sprint(o.Rows), fmt.Sprint(o.Bytes),
				ms(o.BusyMs), fmt.Sprint(o.SpilledBytes), display.Printable(strings.Join(o.Sorters, ", ")))
		}
	}
	return fmt.Sprintf("%s after %s ms\n%s%s", display.Printable(p.State), ms(p.ElapsedMs), layOut(phases), layOut(operators))
}
