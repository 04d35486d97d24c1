package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/disk"
)

func (a *app) compileCommand() *cobra.Command {
	var source scriptFlags
	var output string
	command := &cobra.Command{
		Use:   "compile",
		Short: "Write the job graph of a query",
		Long:  "Plan a query on this machine and write its job graph. CREATE, USE and SET statements may come before the query.",
		Example: `  client compile -e "SELECT COUNT(*) FROM '/data/orders.parquet'" -o count.graph
  client compile -f report.sql -D parallelism.default=4 -o report.json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			text, err := source.read(a.stdin)
			if err != nil {
				return err
			}
			ctx, timing := startTiming(command.Context())
			defer a.logPhases(timing)
			tables, bundles, err := a.compileScope(ctx)
			if err != nil {
				return err
			}
			graph, err := compile(ctx, text, cfg, tables, bundles)
			if err != nil && a.addresses != nil {
				// A script that declares all that it uses needs no catalog, and its names may clash with the cluster's.
				if alone, failure := compile(ctx, text, cfg, catalog.New(), bundles); failure == nil {
					graph, err = alone, nil
				}
			}
			if err != nil {
				return err
			}
			timing.Lap("plan")
			defer timing.Lap("serialise")
			return writeGraph(output, graph)
		},
	}
	source.addTo(command)
	a.addAddressFlag(command, "none; it is asked only for its catalog and its shared bundles")
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write: protobuf, or its JSON form if the name ends in .json")
	command.MarkFlagsOneRequired("execute", "file")
	cobra.CheckErr(command.MarkFlagRequired("output"))
	return command
}

// compileScope returns what a script starts with: a copy of the catalog and the shared bundles of the cluster of -m, if there is one.
func (a *app) compileScope(ctx context.Context) (*catalog.Catalog, *compileBundles, error) {
	tables, bundles := catalog.New(), &compileBundles{files: disk.NewFiles()}
	if a.addresses == nil {
		return tables, bundles, nil
	}
	conn, err := a.connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer conn.close()
	if bundles.shared, err = conn.Bundles(ctx); err != nil {
		return nil, nil, err
	}
	remote := &catalog.Snapshot{}
	if err := conn.Get(ctx, "/v1/catalog", remote); err != nil {
		return nil, nil, err
	}
	return tables, bundles, tables.Update(func(*catalog.Snapshot) (*catalog.Snapshot, error) { return remote, remote.Validate() })
}

func compile(ctx context.Context, text script, base *config.Config, tables *catalog.Catalog, bundles bundle.Finder) (*pb.JobGraph, error) {
	engine := sql.NewEngine(tables, base)
	var session *sql.SessionState
	prepare := func(statement string) (*pb.JobGraph, error) {
		outcome, err := engine.Prepare(ctx, auth.Admin, sql.Request{SQL: statement, Session: session, Bundles: bundles})
		if outcome.Creates != nil {
			return nil, errors.New("CREATE TABLE AS cannot be compiled, since a job graph changes no catalog; use CREATE TABLE and INSERT")
		}
		if outcome.HasSummary() {
			return nil, errors.New("EXPLAIN ANALYZE cannot be compiled; compile its query, run that, and use 'client profile'")
		}
		session = cmp.Or(outcome.Session, session)
		if err != nil || outcome.Graph == nil {
			return nil, err
		}
		return outcome.SavedGraph()
	}
	var graph *pb.JobGraph
	for _, statement := range text.statements() {
		if graph != nil {
			return nil, text.place(errors.New("a job graph holds one query, which must be the last statement"), statement)
		}
		var err error
		if graph, err = prepare(statement.Text); err != nil {
			return nil, text.place(err, statement)
		}
	}
	if graph == nil {
		return nil, errors.New("there is no query to compile")
	}
	// A graph names its bundles, and each run says where they come from.
	delete(graph.Config, config.Jars.Name())
	return graph, nil
}

func addSettings(graph *pb.JobGraph, values map[string]string) {
	proto.Merge(graph, &pb.JobGraph{Config: values})
}

func writeGraph(path string, graph *pb.JobGraph) error {
	marshal := proto.MarshalOptions{Deterministic: true}.Marshal
	if filepath.Ext(path) == ".json" {
		marshal = protojson.MarshalOptions{Multiline: true}.Marshal
	}
	serialized, err := marshal(graph)
	if err != nil {
		return err
	}
	return os.WriteFile(path, serialized, 0o666)
}
