package taskmanager

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/statebackend"
	"github.com/flottdb/flott/internal/cluster/taskmanager/cpu"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/exec/exchange"
	"github.com/flottdb/flott/internal/exec/joinfilter"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/exec/pipeline"
	"github.com/flottdb/flott/internal/udf/invoke"
)

// maxTail is the largest batch that may travel on the control link, together with the news that the run has stopped.
const maxTail = 64 << 10

var errUnwanted = errors.New("the consumers have had enough")

// run is the TaskManager's part of one job: what occupies a slot.
type run struct {
	registration *registration
	id           uint64
	jobID        string
	ctx          context.Context
	cancel       context.CancelFunc
	exchange     *exchange.Run
	share        *cpu.Share
	account      *memory.Account
	splits       map[uint32]*splitQueue
	vertices     []vertexScope
	watch        telemetry.Stopwatch
	// Both are nil for a job without bundles.
	functions invoke.Functions
	release   func()
	// backend is nil under the short-cut. inputs is nil unless the run is one stage of a recoverable job.
	backend *statebackend.Backend
	inputs  statebackend.Inputs
	filters *joinfilter.Hub
	// done counts the splits that have been read and the tasks that have ended.
	done atomic.Uint32

	mu       sync.Mutex
	running  int // tasks
	failure  error
	stopped  bool
	streamed bool // rows have gone out on the result link
	tail     []byte
	stats    []*pb.VertexStats
}

// vertexScope ends all local tasks of a vertex together, since one may be building state that its peers share.
type vertexScope struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// newRun does only what must precede the next message from the JobManager.
func newRun(s *registration, deploy *pb.Deploy) *run {
	r := &run{
		watch: telemetry.StartStopwatch(), registration: s, id: deploy.Run, jobID: deploy.JobId, exchange: s.tm.node.Open(deploy.Sequence),
		share: s.tm.cpu.NewShare(), splits: make(map[uint32]*splitQueue, len(deploy.Splits)),
	}
	r.ctx, r.cancel = context.WithCancel(s.ctx)
	r.account = s.tm.budget.Admit(deploy.MemoryGrant, r.fail)
	for _, grant := range deploy.Splits {
		r.splits[grant.Vertex] = &splitQueue{splits: slices.Clip(grant.Splits), last: grant.Last, request: func() {
			request := &pb.SplitRequest{Run: r.id, Vertex: grant.Vertex}
			s.control.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_SplitRequest{SplitRequest: request}}, nil)
		}}
	}
	return r
}

// execute returns once every task has ended and the run holds nothing.
func (r *run) execute(deploy *pb.Deploy) {
	defer r.cancel()
	defer func() {
		r.exchange.Close()
		r.filters.Close()
		r.account.Close()
	}()
	r.watch.Lap("schedule")
	var tasks []*operator.Task
	err := cpu.Confine(func() (err error) {
		tasks, err = r.setUp(deploy)
		return err
	})
	if r.release != nil {
		defer r.release()
	}
	if err != nil {
		r.fail(err)
		return
	}
	if len(tasks) > 1 {
		r.registration.tm.procs.Widen()
	}
	r.watch.Lap("deploy")
	var others sync.WaitGroup
	for i, task := range tasks {
		if i == len(tasks)-1 {
			r.runTask(task)
			break
		}
		others.Add(1)
		r.registration.tm.goroutines.start(func() {
			defer others.Done()
			r.runTask(task)
		})
	}
	others.Wait()
	r.watch.Lap("run")
	if err := r.exchange.Confirm(r.ctx); err != nil {
		r.fail(err)
	}
}

func (r *run) setUp(deploy *pb.Deploy) ([]*operator.Task, error) {
	graph := &pb.JobGraph{}
	if err := proto.Unmarshal(deploy.Graph, graph); err != nil {
		return nil, fault.Errorf("cannot decode the job graph: %w", err)
	}
	r.watch.Lap("deserialise")
	if len(graph.Bundles) > 0 {
		if err := r.acquire(graph, deploy.Bundles); err != nil {
			return nil, err
		}
	}
	if deploy.State != nil {
		if err := r.openBackend(graph, r.registration.tm.checkpointFiles(deploy), deploy.State); err != nil {
			return nil, err
		}
	}
	tasks, err := r.prepare(graph, deploy)
	if err != nil {
		return nil, &fault.Error{Cause: err}
	}
	return tasks, nil
}

func (r *run) prepare(graph *pb.JobGraph, deploy *pb.Deploy) ([]*operator.Task, error) {
	tm := r.registration.tm
	cfg, err := tm.cfg.WithJob(deploy.Config)
	if err != nil {
		return nil, err
	}
	schemas, err := pipeline.Schemas(graph)
	if err != nil {
		return nil, err
	}
	var tasks []*operator.Task
	stage := r.backend.Stage()
	r.account.SpillAbove(config.SpillThreshold.Get(cfg))
	if config.JoinFilters.Get(cfg) {
		placement := joinfilter.Placement{Hosts: len(deploy.Peers), Self: int(deploy.Self), Stage: stage, Link: r.exchange}
		r.filters = joinfilter.NewHub(graph, schemas, placement, r.account)
	}
	r.vertices, r.stats = make([]vertexScope, len(graph.Vertices)), make([]*pb.VertexStats, len(graph.Vertices))
	for v, vertex := range graph.Vertices {
		r.vertices[v].ctx, r.vertices[v].cancel = context.WithCancelCause(r.ctx)
		r.stats[v] = &pb.VertexStats{}
		if stage != nil && v != int(stage.Vertex) {
			continue
		}
		peers := &operator.Peers{}
		for index := int(deploy.Self); index < int(vertex.Parallelism); index += len(deploy.Peers) {
			peers.Count++
			tasks = append(tasks, &operator.Task{
				JobID: r.jobID, Files: tm.files, Graph: graph, Vertex: v, Index: index, Schemas: schemas, Config: cfg, Start: time.Unix(0, deploy.StartUnixNanos),
				Memory: r.account, Spill: tm.spill, Peers: peers, Functions: r.functions, JoinFilters: r.filters,
			})
		}
	}
	r.running = len(tasks)
	plan := exchange.Plan{
		Graph: graph, Schemas: schemas, Peers: deploy.Peers, Self: int(deploy.Self),
		EdgeCredit: deploy.EdgeCredit, ResultCredit: deploy.ResultCredit, BatchSize: config.BatchSize.Get(cfg),
		Memory: r.account, Spill: tm.spill, Result: r.sendResult, Keys: r.filters.Receive, Fail: r.fail,
		Unwanted: func(vertex int) { r.vertices[vertex].cancel(errUnwanted) },
	}
	if r.backend.Shared() {
		r.useBackend(&plan, tasks)
	}
	r.exchange.Start(plan)
	return tasks, nil
}

func (r *run) runTask(task *operator.Task) {
	ctx := r.vertices[task.Vertex].ctx
	r.share.Run(ctx, func(claim *cpu.Claim) {
		var stats []*pb.OperatorStats
		err := cpu.Confine(func() (err error) {
			if task.CPU = claim; r.inputs != nil {
				r.connectStage(task)
			}
			if task.Sink == nil {
				port := r.exchange.Port(task.Vertex, task.Index, claim)
				defer port.Close()
				if task.Sink = port.Sink; task.Inlet == nil {
					task.Inlet = port.Inlet
				}
			}
			var split *pb.Split
			task.NextSplit = func(ctx context.Context) (_ *pb.Split, err error) {
				if split != nil {
					r.done.Add(1)
				}
				split, err = r.splits[uint32(task.Vertex)].next(ctx, claim)
				return split, err
			}
			stats, err = pipeline.Run(ctx, task)
			return err
		})
		r.registration.tm.timings.wait.Observe(claim.Waited().Seconds())

		r.done.Add(1)
		r.mu.Lock()
		r.running--
		r.stats[task.Vertex].Add(stats)
		r.mu.Unlock()
		if err != nil && (!errors.Is(context.Cause(ctx), errUnwanted) || panicStack(err) != nil) {
			r.fail(err)
		}
	})
}

// sendResult keeps a small last batch for reportStopped, so that a short job answers with one message.
func (r *run) sendResult(task int, payload []byte, last bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last && r.running == 1 && len(payload) <= maxTail {
		r.tail = payload
		return
	}
	r.streamed = true
	rows := &pb.ResultRows{Run: r.id, Task: uint32(task)}
	r.registration.results.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_ResultRows{ResultRows: rows}}, payload)
}

// endPhases ends the last phase, and exports them all.
func (r *run) endPhases() []*pb.Phase {
	r.watch.Lap("release")
	r.watch.Export(r.registration.tm.timings.phases)
	block, phases := make([]pb.Phase, len(r.watch.Phases)), make([]*pb.Phase, len(r.watch.Phases))
	for i, phase := range r.watch.Phases {
		block[i].Name, block[i].Nanos, phases[i] = phase.Name, int64(phase.Duration), &block[i]
	}
	return phases
}

func (r *run) reportStopped() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = true
	report := &pb.RunStopped{Run: r.id, Failure: r.describe(r.failure), Vertices: r.stats, PeakMemory: r.account.Peak()}
	report.ExchangedBytes, report.SpooledBytes = r.exchange.Traffic()
	report.Phases = r.endPhases()
	out := r.registration.control
	if r.streamed {
		out = r.registration.results
	}
	out.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_RunStopped{RunStopped: report}}, r.tail)
}
