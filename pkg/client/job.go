package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/jobid"
	rest "github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Job is a job graph to run. Later releases add fields, so name those that you set.
type Job struct {
	// Graph is what package jobgraph builds or "client compile" writes: protobuf or its JSON form.
	Graph []byte
	// Settings are job-level keys. They override those in the graph, which override the client's.
	Settings map[string]string
	// JobID is as in a [Statement].
	JobID string
}

// Submit starts a job graph and returns its rows, which must be closed. If ctx ends before they are, the job is cancelled.
// A graph that writes a table has committed when Submit returns, and its one row holds the number of rows written.
func (c *Client) Submit(ctx context.Context, job Job) (*Rows, error) {
	id, err := optionalJobID(job.JobID)
	if err != nil {
		return nil, err
	}
	g, unmarshal := &pb.JobGraph{}, proto.Unmarshal
	if bytes.HasPrefix(job.Graph, []byte("{")) || json.Valid(job.Graph) {
		unmarshal = protojson.Unmarshal
	}
	if err := unmarshal(job.Graph, g); err != nil {
		return nil, invalid(fmt.Errorf("not a job graph: %w", err))
	}
	settings := maps.Clone(c.settings)
	maps.Copy(settings, g.GetConfig())
	maps.Copy(settings, job.Settings)
	g.Config = settings
	cfg, err := rest.WithBundleSettings(c.config, settings)
	if err != nil {
		return nil, invalid(err)
	}
	serialized, err := proto.Marshal(g)
	if err != nil {
		return nil, invalid(err)
	}
	writes := jobgraph.Sink(g) != nil
	if id, err = c.api.Submit(ctx, rest.Submission{Graph: serialized, JobID: id, ReadOnly: !writes}, cfg); err != nil {
		return nil, classify(ctx, err, writes)
	}
	answer, err := c.api.Result(ctx, id, c.config)
	if err != nil {
		return nil, classify(ctx, err, writes)
	}
	return newRows(ctx, answer, syntax.Effects{Lasting: writes, Writes: writes})
}

func optionalJobID(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	return parseJobID(text)
}

func parseJobID(text string) (string, error) {
	id, err := jobid.Parse(text)
	if err != nil {
		return "", invalid(fmt.Errorf("bad job id %q: %w", text, err))
	}
	return id, nil
}
