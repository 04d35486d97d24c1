package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/connector/system"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/s3"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/binder"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/sql/fragmenter"
	"github.com/flottdb/flott/internal/sql/optimizer"
	"github.com/flottdb/flott/internal/sql/plan"
	"github.com/flottdb/flott/internal/sql/syntax"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// ErrInternal marks a failure of the planner itself.
var ErrInternal = errors.New("internal error while planning")

// maxNameBytes bounds the part of a statement that becomes its job's name.
const maxNameBytes = 1000

// Engine prepares statements. It is safe for concurrent use.
type Engine struct {
	// Log gets the stack of each panic. It may be replaced before the first statement.
	Log *zap.Logger

	catalog *catalog.Catalog
	config  *config.Config
	plans   *planCache
	files   *fs.System
}

// NewEngine returns an engine over a catalog, with the cluster's configuration.
func NewEngine(tables *catalog.Catalog, cfg *config.Config) *Engine {
	return &Engine{Log: zap.NewNop(), catalog: tables, config: cfg, plans: newPlanCache(cfg), files: s3.System(cfg)}
}

// Close hangs up the connections that planning has left idle.
func (e *Engine) Close() { e.files.Close() }

// Catalog returns the catalog as it is now.
func (e *Engine) Catalog() *catalog.Snapshot { return e.catalog.Snapshot() }

// Param is the value of a ?.
type Param = binder.Param

// Request is one statement.
type Request struct {
	SQL string
	// Params has a value for each ?, in order.
	Params []Param
	// Session is the latest that the caller was given in an Outcome, or nil.
	Session *SessionState
	// Config replaces the engine's configuration, unless it is nil. The session's keys override it,
	// and the job-level keys in Settings override those.
	Config   *config.Config
	Settings map[string]string
	Cluster  Cluster
	// Bundles finds the bundles of user functions. It is nil if there are none.
	Bundles bundle.Finder
}

// Cluster is what a job may run on. The zero value stands for one TaskManager on this machine.
type Cluster struct {
	TaskManagers int
	// Cores is the total over all TaskManagers.
	Cores int
}

// Outcome is a job to run or, if Graph is nil, the statement's result.
type Outcome struct {
	// Graph may be shared with other outcomes, and must not be changed.
	Graph   *pb.JobGraph
	Columns []types.Field
	Rows    *vector.Batch
	// Creates is the table of a CREATE TABLE AS. Whatever commits the job's files makes the entry.
	Creates *catalog.Entry
	// Session, if set, is the one for the caller's next statement.
	Session *SessionState
	// Config is the one that the statement ran under, and that its job must.
	Config *config.Config
	// Files is the snapshot that the statement was planned on, and that its job should read.
	Files *fs.System
	// System has information_schema as the statement sees it, for its job to read.
	System system.Source

	// analyzed is set for an EXPLAIN ANALYZE, and sessionAfterJob for a CREATE TEMPORARY TABLE AS.
	analyzed        func(Profile) Outcome
	sessionAfterJob *SessionState
	// temporary has the objects of the statement's session.
	temporary catalog.Snapshot
}

// HasSummary reports whether the statement's result is its Summary, and not the rows of its job.
func (o Outcome) HasSummary() bool { return o.analyzed != nil || o.Creates != nil }

// Summary returns the result of an EXPLAIN ANALYZE or a CREATE TABLE AS whose job has finished.
func (o Outcome) Summary(profile Profile) Outcome {
	if o.analyzed != nil {
		return o.analyzed(profile)
	}
	result := Tabulate(jobgraph.Fields(o.Graph.GetColumns()), [][]types.Value{{{Int: profile.WrittenRows}}})
	result.Session = o.sessionAfterJob
	return result
}

// run is the state of one statement.
type run struct {
	ctx     context.Context
	caller  auth.Caller
	catalog *catalog.Catalog
	cluster *config.Config
	request Request
	session SessionState
	env     binder.Environment
	// action names the statement in a refusal.
	action string
}

// Prepare plans a query, or carries out a statement that needs no job.
// An error is the caller's mistake unless it is ErrInternal, catalog.ErrStore or that of ctx.
// It is auth.ErrForbidden if the caller lacks the role.
func (e *Engine) Prepare(ctx context.Context, caller auth.Caller, request Request) (outcome Outcome, err error) {
	defer e.recoverPanic(ctx, &err)
	r, err := e.begin(ctx, caller, request)
	if err != nil {
		return Outcome{}, err
	}
	if outcome, err = e.plans.outcome(r, cmp.Or(request.Config, e.config)); err != nil {
		return Outcome{}, err
	}
	outcome.Config, outcome.Files, outcome.System = r.env.Config, r.env.Files, systemTables{e, r}
	outcome.temporary = r.env.Temporary
	return outcome, nil
}

func (e *Engine) begin(ctx context.Context, caller auth.Caller, request Request) (*run, error) {
	if err := caller.MustHaveRole("running a statement"); err != nil {
		return nil, err
	}
	r := &run{ctx: ctx, caller: caller, catalog: e.catalog, cluster: e.config, request: request}
	if request.Session != nil {
		r.session = *request.Session
	}
	cfg, err := r.session.configure(cmp.Or(request.Config, e.config))
	if err == nil {
		cfg, err = cfg.WithJob(request.Settings)
	}
	if err == nil {
		err = r.authorizeSettings(cfg)
	}
	if err != nil {
		return nil, err
	}
	r.env = binder.Environment{Catalog: e.catalog.Snapshot(), Temporary: r.session.Temporary, Database: r.session.Database, Params: request.Params, Config: cfg, Bundles: request.Bundles, Files: e.files.Snapshot()}
	return r, nil
}

// recoverPanic is deferred. It turns a panic into ErrInternal, and any failure after the end of ctx into the error of ctx.
func (e *Engine) recoverPanic(ctx context.Context, err *error) {
	if cause := recover(); cause != nil {
		stack := zap.Stack("stack")
		if worker, ok := cause.(*fs.WorkerPanic); ok {
			stack = zap.ByteString("stack", worker.Stack)
		}
		e.Log.Error("the planner panicked", zap.Any("cause", cause), stack)
		*err = fmt.Errorf("%w: %v", ErrInternal, cause)
	} else if *err != nil && ctx.Err() != nil {
		*err = ctx.Err()
	}
}

func (r *run) prepare() (Outcome, error) {
	statement, err := syntax.Parse(r.request.SQL)
	if err == nil {
		err = cmp.Or(r.authorize(statement), checkParams(statement, r.request))
	}
	if err != nil {
		return Outcome{}, err
	}
	return r.execute(statement)
}

func checkParams(statement syntax.Statement, request Request) error {
	given := len(request.Params)
	if given == 0 && !strings.Contains(request.SQL, "?") {
		return nil
	}
	switch statement.(type) {
	case *syntax.Query, *syntax.Insert, *syntax.CreateTable, *syntax.Explain, *syntax.Describe:
		if wanted := syntax.CountParams(statement); wanted != given {
			return syntax.Errorf(statement.Position(), "wrong number of parameters: the statement has %d and the request gives %d", wanted, given)
		}
	default:
		if given > 0 {
			return syntax.Errorf(statement.Position(), "only a query can have parameters")
		}
	}
	return nil
}

func (r *run) execute(statement syntax.Statement) (Outcome, error) {
	switch s := statement.(type) {
	case *syntax.Query, *syntax.Insert:
		_, g, err := r.compile(s)
		return Outcome{Graph: g}, err
	case *syntax.Explain:
		return r.explain(s)
	case *syntax.CreateTable:
		if s.As != nil {
			return r.createTableAs(s)
		}
		return r.createTable(s)
	case *syntax.CreateView:
		return r.createView(s)
	case *syntax.CreateDatabase:
		return r.createDatabase(s)
	case *syntax.CreateFunction:
		return r.createFunction(s)
	case *syntax.Drop:
		switch s.Kind {
		case syntax.DatabaseObject:
			return r.dropDatabase(s)
		case syntax.FunctionObject:
			return r.dropFunction(s)
		}
		return r.dropRelation(s)
	case *syntax.Use:
		return r.use(s)
	case *syntax.Set:
		return r.set(s)
	case *syntax.Reset:
		return r.reset(s)
	case *syntax.Show:
		return r.show(s)
	case *syntax.Describe:
		return r.describe(s)
	default:
		return Outcome{}, binder.Unsupported(s, "this statement")
	}
}

// compile takes a query or an INSERT.
func (r *run) compile(statement syntax.Statement) (p *plan.Plan, g *pb.JobGraph, err error) {
	if p, err = binder.Bind(r.ctx, statement, r.env); err == nil {
		g, err = r.fragment(p)
	}
	return p, g, err
}

func (r *run) fragment(p *plan.Plan) (*pb.JobGraph, error) {
	return Compile(r.ctx, p, r.env.Config, r.request.Cluster, jobName(r.request.SQL))
}

// Compile optimizes a bound plan, and cuts it into the job graph that runs it on a cluster.
func Compile(ctx context.Context, p *plan.Plan, cfg *config.Config, cluster Cluster, name string) (*pb.JobGraph, error) {
	if err := optimizer.Optimize(ctx, p); err != nil {
		return nil, err
	}
	g := fragmenter.Fragment(p, fragmenter.Options{
		Parallelism:  config.Parallelism.Get(cfg),
		TaskManagers: max(cluster.TaskManagers, 1),
		Cores:        cmp.Or(cluster.Cores, runtime.NumCPU()),
	})
	g.Name, g.Config = name, cfg.JobSettings()
	return g, validate(g)
}

func jobName(text string) string {
	// The excess lets a URL that is cut be known for one with a password.
	text = strings.TrimSpace(text)
	if text = syntax.Redact(text[:min(len(text), 2*maxNameBytes)]); len(text) > maxNameBytes {
		// The concatenation also copies, so that a job does not keep a long statement in memory.
		text = text[:maxNameBytes] + "..."
	}
	return strings.ToValidUTF8(text, "")
}
