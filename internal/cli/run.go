package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/jobgraph"
)

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Submit a job graph and print its result",
		Example: `  client run -m 127.0.0.1:8081 count.graph
  client run -m 127.0.0.1:8081 -D client.job.graph.local.file.enabled=false -D client.result.delivery=poll count.graph`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			conn, err := a.connect(command.Context())
			if err != nil {
				return err
			}
			defer conn.close()
			ctx, timing := startTiming(command.Context())
			defer a.logPhases(timing)
			graph, err := readGraph(args[0])
			if err != nil {
				return err
			}
			addSettings(graph, conn.cfg.JobSettings())
			timing.Lap("plan")
			return interruptibly(ctx, func(ctx context.Context) error { return a.runGraph(ctx, conn, graph, timing) })
		},
	}
	a.addAddressFlag(command, "a cluster in this process")
	a.addFormatFlag(command)
	a.addJobIDFlag(command)
	return command
}

func readGraph(path string) (*pb.JobGraph, error) {
	serialized, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	unmarshal := proto.Unmarshal
	if bytes.HasPrefix(serialized, []byte("{")) || json.Valid(serialized) {
		unmarshal = protojson.Unmarshal
	}
	graph := &pb.JobGraph{}
	if err := unmarshal(serialized, graph); err != nil {
		return nil, fmt.Errorf("%s is not a job graph, such as 'client compile' writes: %w", path, err)
	}
	return graph, nil
}

func (a *app) runGraph(ctx context.Context, conn *connection, job *pb.JobGraph, timing *timing) error {
	serialized, err := proto.Marshal(job)
	if err != nil {
		return err
	}
	timing.Lap("serialise")
	cfg, err := client.WithBundleSettings(conn.cfg, job.Config)
	if err != nil {
		return err
	}
	// Ctrl-C waits for the job's id, without which the job could not be cancelled.
	id, err := conn.Submit(context.WithoutCancel(ctx), client.Submission{Graph: serialized, JobID: string(a.jobID), ReadOnly: jobgraph.Sink(job) == nil}, cfg)
	if err != nil {
		return err
	}
	timing.subject = "job " + id
	ctx, bar, out := a.startProgress(ctx, conn)
	defer bar.stop()
	bar.Track(id)
	rows, err := conn.Result(ctx, id, conn.cfg)
	if err != nil {
		return err
	}
	defer rows.Close()
	_, err = a.print(ctx, out, rows)
	return err
}
