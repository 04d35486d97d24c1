package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/jobid"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/results"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/connector/files"
	"github.com/flottdb/flott/internal/connector/system"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/sharing"
)

const (
	// The tasks of a job's last vertex share this much credit, but each gets at least the minimum.
	resultCredit, minResultCredit = 2 << 20, 16 << 10
	// maxQueuedBytes bounds the graphs of the jobs that wait for a slot.
	maxQueuedBytes = 1 << 30
	maxNameBytes   = 1 << 10
)

// Submission is a job to run.
type Submission struct {
	// Graph must be valid. It is neither changed nor kept.
	Graph *pb.JobGraph
	// Config is the job's configuration. Nil means the cluster's with the graph's own keys.
	Config *config.Config
	// Files is the snapshot that the graph was planned on. Nil means a new one.
	Files *fs.System
	// System has the system tables that the graph may scan. It is not kept.
	System system.Source
	// Bundles finds those that the graph names. The job takes references of its own.
	Bundles *sharing.Scope
	// ID, if set, is one that ParseID returned. A job that has it already is not run again.
	ID string
	// Digest stands for what was asked, so that a repeat of the id can be told from its use for something else.
	Digest []byte
	// Creates, if set, is the table that the job fills. Unless it is temporary, the catalog gets it when the files are committed.
	Creates *catalog.Entry
	// Transient says that only this caller can make sense of the result, so no other JobManager is to resume the job.
	Transient bool
	// Stopwatch, if it was started, has the phases that the job has been through already. The job takes it over.
	Stopwatch telemetry.Stopwatch
}

// Submit lists a job's splits, stores its plan, and then starts or queues it. The context bounds only this call.
// It returns a job with an error only if that is ErrDuplicate.
func (d *Dispatcher) Submit(ctx context.Context, caller auth.Caller, s Submission) (*Job, error) {
	if d.leading() != nil {
		return nil, errShutdown
	}
	if s.ID != "" {
		if j, err := d.find(ctx, s.ID, true); err != nil {
			return nil, err
		} else if j != nil {
			if j, err = j.shownTo(caller); err != nil {
				return nil, err
			}
			if err := j.CheckRepeat(s.Digest); err != nil {
				return nil, err
			}
			return j, ErrDuplicate
		}
		defer d.unreserve(s.ID)
	}
	if s.Config == nil {
		var err error
		if s.Config, err = d.cfg.WithJob(s.Graph.GetConfig()); err != nil {
			return nil, callerError(err)
		}
	}
	if err := cmp.Or(d.permit(caller, s), d.Accepting()); err != nil {
		return nil, err
	}
	j := d.newJob(s, caller.Name)
	p, failure := j.plan, j.prepare(ctx, s)
	if err := ctx.Err(); err != nil {
		p.bundles.Release()
		return nil, err
	}
	if failure == errWrittenBefore && s.Creates == nil {
		p.bundles.Release()
		if err := j.CheckRepeat(s.Digest); err != nil {
			return nil, err
		}
		j.written = &pb.WriteResult{Column: j.Columns[0].Name, Rows: unknownRows}
		return d.remember(j.outcome(j.watch.Mark)), ErrDuplicate
	}
	j.watch.Export(d.metrics.phases)
	if failure != nil {
		d.locked(func() {
			d.enrol(j)
			j.apply(j.life.Fail(failure))
			j.apply(j.life.TasksEnded())
		})
		return nil, failure
	}
	refusal := j.store(ctx, s)
	if refusal == nil {
		if refusal = d.admit(j); refusal == nil {
			return j, nil
		}
		refusal = p.record.Withdraw(refusal)
	}
	p.bundles.Release()
	return nil, refusal
}

// enrol makes a job known.
func (d *Dispatcher) enrol(j *Job) {
	d.lastRun++
	j.number, j.run, d.history.jobs[j.ID] = d.lastRun, d.lastRun, j
	j.watch.Lap("store")
	j.modified = j.watch.Mark
}

func (d *Dispatcher) admit(j *Job) *lifecycle.Error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errShutdown
	} else if d.draining.Load() {
		return ErrDraining
	}
	d.enrol(j)
	began := time.Now()
	actions, refusal := d.enqueue(j)
	if refusal != nil {
		delete(d.history.jobs, j.ID)
		d.metrics.refused.Inc()
		return refusal
	}
	p := j.plan
	d.active[j.run] = j
	j.queuedBytes = int64(len(p.record.Plan.Graph)) + system.Bytes(p.record.Plan.Scans)
	d.queuedBytes += j.queuedBytes
	if j.life = lifecycle.New(j.spec()); !p.record.InMemory() {
		d.supervise(j, true)
	}
	d.schedule(began, actions, nil)
	return nil
}

// enqueue hands a job to the scheduler, unless it is recoverable: its supervisor does that for each attempt.
func (d *Dispatcher) enqueue(j *Job) (actions []scheduler.Action, _ *lifecycle.Error) {
	if d.history.unreadBytes > config.UnreadResultsSize.Get(d.cfg) {
		return nil, errorf(lifecycle.KindQueueFull, "too many results wait to be read (%s); try again later", config.UnreadResultsSize.Name())
	}
	if d.queuedBytes > maxQueuedBytes {
		return nil, errorf(lifecycle.KindQueueFull, "the queue is full: its job graphs take over %d MiB; try again later", maxQueuedBytes>>20)
	}
	var err error
	if j.recovery == pb.ExecutionPlan_NONE {
		actions, err = d.scheduler.Submit(j.run, j.plan.demand, j.modified)
	} else if d.scheduler.Queued() >= max(config.QueueCapacity.Get(d.cfg), 1) {
		err = scheduler.ErrQueueFull
	}
	if err != nil {
		return nil, errorf(lifecycle.KindQueueFull, "the queue is full: %d jobs wait for a slot or for memory (%s); try again later", d.scheduler.Queued(), config.QueueCapacity.Name())
	}
	return actions, nil
}

// newJob copies the names that it keeps, since they may lie in the text of a huge statement.
func (d *Dispatcher) newJob(s Submission, owner string) *Job {
	g := s.Graph
	if s.Stopwatch.Began.IsZero() {
		s.Stopwatch = telemetry.StartStopwatch()
	}
	if s.ID == "" {
		s.ID = jobid.New()
	}
	j := &Job{
		ID: strings.Clone(s.ID), Owner: owner, Columns: jobgraph.Fields(g.Columns), Config: s.Config, dispatcher: d, name: shorten(g.Name), digest: s.Digest,
		submitted: s.Stopwatch.Began, timeout: config.QueryTimeout.Get(s.Config),
		watch: s.Stopwatch, vertices: make([]vertex, len(g.Vertices)),
	}
	j.plan = &plan{
		record:       d.recovery.Record(&pb.ExecutionPlan{JobId: j.ID, Owner: owner, Digest: s.Digest, Config: s.Config.JobSettings(), SubmittedUnixNanos: j.submitted.UnixNano()}),
		opensBackend: !config.ShortCutOnSlave.Get(s.Config), edges: len(g.Edges), demand: demandOf(g), phase: "queue",
	}
	for i, v := range g.Vertices {
		j.vertices[i].name, j.vertices[i].parallelism, j.vertices[i].steps = shorten(v.Name), int(v.Parallelism), stepNames(v)
	}
	for _, e := range g.Edges {
		to := &j.vertices[e.To]
		to.inputs = append(to.inputs, InputInfo{Vertex: int(e.From), Distribution: e.Distribution.String(), Blocking: e.Blocking})
	}
	columns := make([]types.Type, len(j.Columns))
	for i := range j.Columns {
		j.Columns[i].Name, columns[i] = strings.Clone(j.Columns[i].Name), j.Columns[i].Type
	}
	j.plan.resultCredit = max(resultCredit/int64(j.vertices[len(j.vertices)-1].parallelism), minResultCredit)
	j.result = results.NewBuffer(columns, j.plan.resultCredit, j.credit)
	return j
}

func shorten(name string) string {
	if len(name) > maxNameBytes {
		return strings.ToValidUTF8(name[:maxNameBytes], "") + "..."
	}
	return strings.Clone(name)
}

// stepNames names a vertex's source and operators as the graph's schema does.
func stepNames(v *pb.Vertex) []string {
	names := append(make([]string, 0, len(v.Operators)+1), chosen(v))
	if scan := v.GetScan(); scan != nil {
		names[0] += " " + shorten(scan.GetTable().GetName())
	}
	for _, op := range v.Operators {
		names = append(names, chosen(op))
	}
	return names
}

// chosen returns the name of the field that is set in a message's first oneof.
func chosen(message proto.Message) string {
	m := message.ProtoReflect()
	return string(m.WhichOneof(m.Descriptor().Oneofs().Get(0)).Name())
}

// prepare does the work that may be slow, and so runs without the lock.
func (j *Job) prepare(ctx context.Context, s Submission) *lifecycle.Error {
	g, stored := s.Graph, j.plan.record.Plan
	if s.Files == nil {
		s.Files = j.dispatcher.files.Snapshot()
	}
	if err := cmp.Or(callerError(j.plan.record.ChooseMode(j.Config)), j.bind(g, s.Bundles)); err != nil {
		return err
	}
	stored.Bundles = j.plan.bundles.Bundles
	if err := j.listScans(ctx, s.Files, s.System, g); err != nil {
		return err
	}
	var err error
	if stored.Graph, err = proto.Marshal(g); err != nil {
		return errorf(lifecycle.KindCaller, "cannot encode the job graph: %v", err)
	}
	for key, value := range stored.Config {
		if !utf8.ValidString(value) {
			return errorf(lifecycle.KindCaller, "configuration key %q: the value is not UTF-8", key)
		}
	}
	return j.prepareWrite(ctx, s)
}

func (j *Job) listScans(ctx context.Context, fsys *fs.System, source system.Source, g *pb.JobGraph) *lifecycle.Error {
	defer j.watch.Lap("splits")
	if j.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, j.submitted.Add(j.timeout))
		defer cancel()
	}
	env := expr.Env{Config: j.Config, Start: j.submitted}
	if sink := jobgraph.Sink(g); len(g.Vertices) > 1 || sink != nil {
		files.ListFor(ctx, fsys, xslices.Map(g.Vertices, (*pb.Vertex).GetScan), sink, env)
	}
	for i, v := range g.Vertices {
		if v.GetScan() == nil {
			continue
		}
		splits, err := listSplits(ctx, fsys, source, v, env)
		if errors.Is(err, context.DeadlineExceeded) {
			return timedOut(j.timeout)
		} else if err != nil {
			return callerError(err)
		}
		// The floor counts in the same fraction as the memory that admission shares out.
		pages := pagesOf(v.GetScan(), splits)
		j.plan.demand.Minimum += pages
		j.plan.demand.Floor += pages / grantedFraction
		j.plan.demand.Cost += costOf(splits)
		j.plan.record.Plan.Scans = append(j.plan.record.Plan.Scans, &pb.ScanSplits{Vertex: uint32(i), Splits: splits})
		if v.GetScan().GetTable().GetFormat() == system.Format && system.Bytes(j.plan.record.Plan.Scans) > system.MaxBytes {
			return callerError(system.ErrTooLarge)
		}
	}
	return nil
}
