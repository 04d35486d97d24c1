package dispatcher

import (
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/bundle/sharing"
	"github.com/flottdb/flott/internal/jobmanager/scheduler"
)

const (
	// A scan that runs on one TaskManager has nothing to balance, and gets up to this many splits with the deploy.
	soleHostSplits = 1024
)

// plan is what a job needs only until it has ended.
type plan struct {
	graph        []byte
	config       map[string]string
	edges        int
	resultCredit int64
	scans        []scan
	demand       scheduler.Demand
	hosts        []*session
	tail         []byte
	writing      *writing // nil if the job writes no table
	bundles      sharing.Binding
}

// scan holds the splits of a vertex that are yet to be handed out.
type scan struct {
	vertex uint32
	splits []*pb.Split
}

func (d *Dispatcher) deploy(j *Job, workers []scheduler.WorkerID, extraMemory int64) {
	p, now := j.plan, time.Now()
	d.dequeue(j)
	d.lastStarted = j.run
	j.state, j.started, j.modified, j.taskManagers = StateRunning, now, now, len(workers)
	j.watch.LapAt("queue", d.consulted)
	j.watch.LapAt("schedule", now)

	peers, edgeCredit := make([]string, len(workers)), extraMemory/int64(max(p.edges, 1))
	p.hosts = make([]*session, len(workers))
	for i, id := range workers {
		p.hosts[i] = d.sessions[id]
		peers[i] = p.hosts[i].info.DataAddress
	}
	deploys := make([]pb.Deploy, len(workers))
	for i := range deploys {
		deploys[i] = pb.Deploy{
			Run: uint64(j.run), JobId: j.ID, Graph: p.graph, Config: p.config, StartUnixNanos: j.submitted.UnixNano(),
			Peers: peers, Self: uint32(i), EdgeCredit: edgeCredit, ResultCredit: p.resultCredit, Bundles: p.bundles.Bundles,
		}
	}
	for i := range p.scans {
		p.scans[i].deal(deploys, j.vertices[p.scans[i].vertex].parallelism)
	}
	for i, host := range p.hosts {
		host.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Deploy{Deploy: &deploys[i]}})
	}
	p.graph = nil
	j.watch.Lap("deploy")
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
