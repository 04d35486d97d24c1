// Package jobgraph builds a job graph without SQL text. Begin with [Scan] or [Values], add steps, and call
// [Relation.Build]. The steps are typed, optimized and cut into vertices by the planner that SQL has.
package jobgraph

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/exec/pipeline"
	"github.com/flottdb/flott/internal/fs/s3"
	"github.com/flottdb/flott/internal/sql"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// Options say how a graph is built. Later releases add fields, so name those that you set.
type Options struct {
	// Name is the job's, in lists of jobs.
	Name string
	// Parallelism is the number of tasks of every stage that can be parallel.
	// If it is 0, the size of the data and the cores of this machine decide.
	Parallelism int
	// Settings are configuration keys. The job-level ones become part of the graph,
	// and others, such as those of S3, hold only while it is built.
	Settings map[string]string
}

// Build plans the steps and returns a serialized job graph, as client.Job, "client run" and POST /v1/jobs take it.
// It looks at the tables' files, for their columns and sizes. An error names the step at fault and the line that made it.
func (r Relation) Build(ctx context.Context, options Options) ([]byte, error) {
	cfg, err := config.Default().With(options.Settings)
	if err == nil && options.Parallelism != 0 {
		cfg, err = cfg.With(map[string]string{config.Parallelism.Name(): strconv.Itoa(options.Parallelism)})
	}
	if err != nil {
		return nil, err
	}
	// The program that builds the graph is the user's own. The cluster confines the graph when it runs.
	files := s3.System(cfg)
	defer files.Close()
	b := &builder{env: binder.Environment{Catalog: catalog.New().Snapshot(), Config: cfg, Files: files.Unconfined().Snapshot()}}
	g, err := b.compile(ctx, r, options.Name)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, b.atStep(err)
	}
	if err := pipeline.Validate(g); err != nil {
		return nil, err
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(g)
}

// builder turns steps into the syntax tree of one statement. The line of each node is the number of its step,
// so the binder's errors can be traced back. The first error sticks, and the tree is then discarded.
type builder struct {
	env          binder.Environment
	steps        []string
	pos          syntax.Pos
	depth, nodes int
	err          error
}

func (b *builder) compile(ctx context.Context, r Relation, name string) (*pb.JobGraph, error) {
	q := b.relation(r)
	if b.err != nil {
		return nil, b.err
	}
	var statement syntax.Statement = q.write
	if q.write == nil {
		statement = q.finish()
	}
	p, err := binder.Bind(ctx, statement, b.env)
	if err != nil {
		return nil, err
	}
	return sql.Compile(ctx, p, b.env.Config, sql.Cluster{}, name)
}

// relation returns nil after an error.
func (b *builder) relation(r Relation) *query {
	if r.shape == nil {
		b.fail("a Relation is empty; make one with Scan or Values")
		return nil
	}
	b.steps = append(b.steps, r.step)
	pos := syntax.Pos{Line: len(b.steps), Column: 1}
	defer b.leave()
	if b.pos = pos; !b.enter() {
		return nil
	}
	inputs := make([]*query, len(r.inputs))
	for i, input := range r.inputs {
		inputs[i] = b.relation(input)
		if b.pos = pos; b.err == nil && inputs[i].write != nil {
			b.fail("no step can follow a write")
		}
		if b.err != nil {
			return nil
		}
	}
	return r.shape(b, inputs)
}

// enter holds the tree to the limits of a parsed one, and reports whether building can go on.
func (b *builder) enter() bool {
	b.depth++
	if b.nodes++; b.depth > syntax.MaxDepth {
		b.fail("steps and expressions nest more than %d deep", syntax.MaxDepth)
	} else if b.nodes > syntax.MaxTokens {
		b.fail("there are more than %d steps and expressions", syntax.MaxTokens)
	}
	return b.err == nil
}

func (b *builder) leave() { b.depth-- }

func (b *builder) fail(format string, args ...any) {
	if b.err == nil {
		b.err = syntax.Errorf(b.pos, format, args...)
	}
}

func (b *builder) check(err error) {
	if err != nil {
		b.fail("%v", err)
	}
}

// atStep replaces the position in an error with the step that it stands for.
func (b *builder) atStep(err error) error {
	placed, ok := errors.AsType[*syntax.Error](err)
	switch {
	case !ok:
		return err
	case placed.Pos.Line < 1 || placed.Pos.Line > len(b.steps):
		return errors.New(placed.Message)
	}
	return fmt.Errorf("%s: %s", b.steps[placed.Pos.Line-1], placed.Message)
}
