package dispatcher

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/bundle/sharing"
	"github.com/flottdb/flott/internal/config"
	"github.com/flottdb/flott/internal/expr"
	"github.com/flottdb/flott/internal/format/table"
	"github.com/flottdb/flott/internal/graph"
	"github.com/flottdb/flott/internal/jobmanager/results"
	"github.com/flottdb/flott/internal/storage"
	"github.com/flottdb/flott/internal/telemetry"
	"github.com/flottdb/flott/internal/types"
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
	// Bundles finds those that the graph names. The job takes references of its own.
	Bundles *sharing.Scope
	// Commit, if set, is called in place of committing the files that the job has written, with the function that does so.
	Commit func(commitFiles func() (rows int64, err error)) error
	// Stopwatch, if it was started, has the phases that the job has been through already. The job takes it over.
	Stopwatch telemetry.Stopwatch
}

// Submit lists a job's splits, and then starts or queues it. The context bounds only this call.
func (d *Dispatcher) Submit(ctx context.Context, s Submission) (*Job, error) {
	if s.Config == nil {
		var err error
		if s.Config, err = d.cfg.WithJob(s.Graph.GetConfig()); err != nil {
			return nil, &Error{KindCaller, err.Error()}
		}
	}
	j := d.newJob(s)
	failure := j.bind(s.Graph, s.Bundles)
	if failure == nil {
		listing := storage.WithS3(ctx, d.s3)
		if len(s.Graph.GetVertices()) > 1 || graph.Sink(s.Graph) != nil {
			listing = storage.Pin(listing)
		}
		if failure = j.prepare(listing, s.Graph); failure == nil {
			failure = j.prepareWrite(listing, s)
		}
	}
	if err := ctx.Err(); err != nil {
		j.plan.bundles.Release()
		return nil, err
	}
	j.watch.Export(d.metrics.phases)

	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		j.plan.bundles.Release()
		return nil, errShutdown
	}
	d.lastRun++
	j.run, d.jobs[j.ID] = d.lastRun, j
	j.watch.Lap("store")
	j.modified = j.watch.Mark
	if failure != nil {
		d.fail(j, failure)
		d.release(j)
		return nil, failure
	}
	if refusal := d.admit(j); refusal != nil {
		j.plan.bundles.Release()
		delete(d.jobs, j.ID)
		d.metrics.refused.Inc()
		return nil, refusal
	}
	if j.plan != nil && j.plan.writing != nil {
		w := j.plan.writing
		d.writes.Go(func() { d.conclude(j, w) })
	}
	return j, nil
}

func (d *Dispatcher) admit(j *Job) *Error {
	if d.unreadBytes > config.UnreadResultsSize.Get(d.cfg) {
		return errorf(KindQueueFull, "too many results wait to be read (%s); try again later", config.UnreadResultsSize.Name())
	}
	if d.queuedBytes > maxQueuedBytes {
		return errorf(KindQueueFull, "the queue is full: its job graphs take over %d MiB; try again later", maxQueuedBytes>>20)
	}
	actions, err := d.consult().Submit(j.run, j.plan.demand, j.modified)
	if err != nil {
		return errorf(KindQueueFull, "the queue is full: %d jobs wait for a slot or for memory (%s); try again later", d.scheduler.Queued(), config.QueueCapacity.Name())
	}
	d.active[j.run] = j
	j.queuedBytes = int64(len(j.plan.graph))
	d.queuedBytes += j.queuedBytes
	d.apply(actions, nil)
	return nil
}

// newJob copies the names that it keeps, since they may lie in the text of a huge statement.
func (d *Dispatcher) newJob(s Submission) *Job {
	var id [16]byte
	rand.Read(id[:])
	g := s.Graph
	if s.Stopwatch.Began.IsZero() {
		s.Stopwatch = telemetry.StartStopwatch()
	}
	j := &Job{
		ID: hex.EncodeToString(id[:]), Columns: graph.Fields(g.Columns), Config: s.Config, dispatcher: d, name: shorten(g.Name),
		submitted: s.Stopwatch.Began, timeout: config.QueryTimeout.Get(s.Config), state: StateCreated,
		watch: s.Stopwatch, vertices: make([]vertex, len(g.Vertices)),
		plan: &plan{config: s.Config.JobSettings(), edges: len(g.Edges), demand: demandOf(g)},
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
func (j *Job) prepare(ctx context.Context, g *pb.JobGraph) *Error {
	if j.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, j.submitted.Add(j.timeout))
		defer cancel()
	}
	if err := j.listScans(ctx, g); err != nil {
		return err
	}
	var err error
	if j.plan.graph, err = proto.Marshal(g); err != nil {
		return errorf(KindCaller, "cannot encode the job graph: %v", err)
	}
	for key, value := range j.plan.config {
		if !utf8.ValidString(value) {
			return errorf(KindCaller, "configuration key %q: the value is not UTF-8", key)
		}
	}
	return nil
}

func (j *Job) listScans(ctx context.Context, g *pb.JobGraph) *Error {
	defer j.watch.Lap("splits")
	for i, v := range g.Vertices {
		if v.GetScan() == nil {
			continue
		}
		splits, err := listSplits(ctx, v, expr.Env{Config: j.Config, Start: j.submitted})
		if errors.Is(err, context.DeadlineExceeded) {
			return timedOut(j.timeout)
		} else if err != nil {
			return &Error{KindCaller, err.Error()}
		}
		j.plan.scans = append(j.plan.scans, scan{vertex: uint32(i), splits: splits})
	}
	return nil
}

func listSplits(ctx context.Context, v *pb.Vertex, env expr.Env) ([]*pb.Split, error) {
	splits, err := table.Splits(ctx, v.GetScan(), int(v.Parallelism), env)
	for _, split := range splits {
		// Protobuf would refuse it, and that would break the TaskManager's link.
		if !utf8.ValidString(split.Path) {
			return nil, fmt.Errorf("cannot read %q: its name is not UTF-8", split.Path)
		}
	}
	return splits, err
}
