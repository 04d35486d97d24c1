// Package sql takes a statement from its text to a job graph, or answers it on the spot.
// A query passes through the packages below this one in order: syntax, binder, optimizer and fragmenter.
package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/catalog"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/fragmenter"
	"github.com/flottdb/flott/internal/sql/optimizer"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// ErrInternal marks a failure of the planner itself.
var ErrInternal = errors.New("internal error while planning")

// maxNameBytes bounds the part of a statement that becomes its job's name.
const maxNameBytes = 1000

// Engine prepares statements. It is safe for concurrent use.
type Engine struct {
	catalog *catalog.Catalog
	config  *config.Config
}

// NewEngine returns an engine over a catalog, with the cluster's configuration.
func NewEngine(tables *catalog.Catalog, cfg *config.Config) *Engine {
	return &Engine{catalog: tables, config: cfg}
}

// Request is one statement.
type Request struct {
	SQL string
	// Config is the cluster's configuration with the job's keys merged in, or nil for the engine's own.
	Config  *config.Config
	Cluster Cluster
}

// Cluster is what a job may run on. The zero value stands for one TaskManager on this machine.
type Cluster struct {
	TaskManagers int
	// Cores is the total over all TaskManagers.
	Cores int
}

// Outcome is a job to run or, if Graph is nil, the statement's result.
type Outcome struct {
	Graph   *pb.JobGraph
	Columns []types.Field
	Rows    *vector.Batch
}

// Prepare plans a query, or carries out a statement that needs no job.
// An error is the caller's mistake unless it is ErrInternal or that of ctx.
func (e *Engine) Prepare(ctx context.Context, request Request) (outcome Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			outcome, err = Outcome{}, fmt.Errorf("%w: %v", ErrInternal, cause)
		} else if err != nil && ctx.Err() != nil {
			err = ctx.Err()
		}
	}()
	request.Config = cmp.Or(request.Config, e.config)
	statement, err := syntax.Parse(request.SQL)
	if err != nil {
		return Outcome{}, err
	}
	switch s := statement.(type) {
	case *syntax.Query:
		_, g, err := e.compile(ctx, s, request)
		return Outcome{Graph: g}, err
	case *syntax.Explain:
		return e.explain(ctx, s, request)
	case *syntax.CreateTable:
		return e.createTable(s)
	case *syntax.Drop:
		return e.drop(s)
	default:
		return Outcome{}, binder.Unsupported(s, statementName(s))
	}
}

func (e *Engine) compile(ctx context.Context, q *syntax.Query, request Request) (*plan.Plan, *pb.JobGraph, error) {
	p, err := binder.Query(ctx, q, e.catalog.Snapshot(), request.Config)
	if err != nil {
		return nil, nil, err
	}
	if err := optimizer.Optimize(ctx, p); err != nil {
		return nil, nil, err
	}
	g := fragmenter.Fragment(p, fragmenter.Options{
		Parallelism:  config.Parallelism.Get(request.Config),
		TaskManagers: max(request.Cluster.TaskManagers, 1),
		Cores:        cmp.Or(request.Cluster.Cores, runtime.NumCPU()),
	})
	g.Name, g.Config = jobName(request.SQL), request.Config.JobSettings()
	return p, g, nil
}

func jobName(text string) string {
	if text = strings.TrimSpace(text); len(text) > maxNameBytes {
		// The concatenation also copies, so that a job does not keep a long statement in memory.
		text = text[:maxNameBytes] + "..."
	}
	return strings.ToValidUTF8(text, "")
}

func statementName(s syntax.Statement) string {
	switch s := s.(type) {
	case *syntax.CreateView:
		return "CREATE VIEW"
	case *syntax.CreateDatabase:
		return "CREATE DATABASE"
	case *syntax.Use:
		return "USE"
	case *syntax.Show:
		return "SHOW " + string(s.Kind)
	case *syntax.Describe:
		return "DESCRIBE"
	case *syntax.Set:
		return "SET"
	case *syntax.Reset:
		return "RESET"
	default:
		return "this statement"
	}
}

// textResult returns one row with one column, named as Flink names it.
func textResult(text string) Outcome {
	t := types.Of(types.String)
	return Outcome{
		Columns: []types.Field{{Name: "result", Type: t}},
		Rows:    &vector.Batch{Cols: []*vector.Vector{vector.FromValues(t, types.Value{Text: text})}, Len: 1},
	}
}
