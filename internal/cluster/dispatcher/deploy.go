package dispatcher

import (
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/scheduler"
)

const (
	// A scan that runs on one TaskManager has nothing to balance, and gets up to this many splits with the deploy.
	soleHostSplits = 1024
)

// scan holds the splits of a vertex that are yet to be handed out.
type scan struct {
	vertex uint32
	splits []*pb.Split
}

func (d *Dispatcher) deploy(j *Job, workers []scheduler.WorkerID, extraMemory int64) {
	p, now := j.plan, time.Now()
	d.dequeue(j)
	d.lastStarted = j.run
	j.state, j.modified, j.taskManagers, p.phase = StateRunning, now, max(j.taskManagers, len(workers)), "run"
	if j.started.IsZero() {
		j.started = now
	}
	j.watch.LapAt("queue", d.consulted)
	j.watch.LapAt("schedule", now)
	j.beginRun()

	var backend *pb.StateBackend
	if p.opensBackend {
		if backend = (&pb.StateBackend{Directory: p.stored.Directory}); j.recovery == pb.ExecutionPlan_STAGES {
			backend.Stage = p.attempt.stage
		}
	}
	peers, edgeCredit := make([]string, len(workers)), extraMemory/int64(max(p.edges, 1))
	p.hosts = make([]*session, len(workers))
	for i, id := range workers {
		p.hosts[i] = d.sessions[id]
		peers[i] = p.hosts[i].info.DataAddress
	}
	deploys := make([]pb.Deploy, len(workers))
	for i := range deploys {
		deploys[i] = pb.Deploy{
			Run: uint64(j.run), JobId: j.ID, Epoch: d.epoch, Graph: p.stored.Graph, Config: p.stored.Config, StartUnixNanos: j.submitted.UnixNano(),
			Peers: peers, Self: uint32(i), EdgeCredit: edgeCredit, ResultCredit: p.resultCredit, Bundles: p.stored.Bundles, State: backend,
		}
	}
	for i := range p.scans {
		p.scans[i].deal(deploys, j.vertices[p.scans[i].vertex].parallelism)
	}
	for i, host := range p.hosts {
		host.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Deploy{Deploy: &deploys[i]}})
	}
	j.watch.Lap("deploy")
}

// beginRun forgets what a lost attempt did of the vertices that are about to run.
func (j *Job) beginRun() {
	p := j.plan
	for i := range j.vertices {
		if p.runs(i) {
			j.vertices[i].stats.Steps = nil
			j.vertices[i].runs++
		}
	}
	p.scans, p.done = p.scans[:0], nil
	for _, listed := range p.stored.Scans {
		if p.runs(int(listed.Vertex)) {
			p.scans = append(p.scans, scan{vertex: listed.Vertex, splits: listed.Splits})
		}
	}
}

// deal gives each task its first split. A TaskManager asks for another whenever a task takes one.
func (s *scan) deal(deploys []pb.Deploy, tasks int) {
	grants := make([]pb.SplitGrant, min(len(deploys), tasks))
	first := tasks
	if len(grants) == 1 {
		first = max(tasks, soleHostSplits)
	}
	first = min(first, len(s.splits))
	for i, split := range s.splits[:first] {
		grant := &grants[i%len(grants)]
		grant.Splits = append(grant.Splits, split)
	}
	s.splits = s.splits[first:]
	for i := range grants {
		grants[i].Vertex, grants[i].Last = s.vertex, len(s.splits) == 0
		deploys[i].Splits = append(deploys[i].Splits, &grants[i])
	}
}

func (d *Dispatcher) grantSplit(to *session, request *pb.SplitRequest) {
	j := d.active[scheduler.JobID(request.Run)]
	if j == nil {
		return
	}
	for i := range j.plan.scans {
		if s := &j.plan.scans[i]; s.vertex == request.Vertex {
			n := min(1, len(s.splits))
			grant := &pb.SplitGrant{Run: request.Run, Vertex: s.vertex, Splits: s.splits[:n:n], Last: len(s.splits) == n}
			s.splits = s.splits[n:]
			to.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_SplitGrant{SplitGrant: grant}})
		}
	}
}
