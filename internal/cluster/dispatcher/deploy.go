package dispatcher

import (
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/scheduler"
)

// deploy starts a run on its TaskManagers. It waited in the queue until dequeued.
func (d *Dispatcher) deploy(j *Job, dequeued time.Time, a scheduler.Action) {
	p, stored, workers, now := j.plan, j.plan.record.Plan, a.Workers, time.Now()
	d.dequeue(j)
	d.deployed++
	j.life.Deployed()
	j.modified, j.taskManagers, p.phase = now, max(j.taskManagers, len(workers)), "run"
	if j.started.IsZero() {
		j.started = now
	}
	j.watch.LapAt("queue", dequeued)
	j.watch.LapAt("schedule", now)
	// What a lost attempt did of these vertices no longer counts.
	p.splits, p.done = splitAssigner{}, nil
	for i := range j.vertices {
		if p.runs(i) {
			j.vertices[i].stats.Steps = nil
			j.vertices[i].runs++
		}
	}

	var backend *pb.StateBackend
	if p.opensBackend {
		if backend = (&pb.StateBackend{Directory: stored.Directory}); j.recovery == pb.ExecutionPlan_STAGES {
			backend.Stage = p.attempt.stage
		}
	}
	peers, edgeCredit := make([]string, len(workers)), a.Extra/int64(max(p.edges, 1))
	p.hosts = make([]*taskManager, len(workers))
	for i, id := range workers {
		p.hosts[i] = d.registry.members[id]
		peers[i] = p.hosts[i].info.DataAddress
	}
	deploys := make([]pb.Deploy, len(workers))
	for i := range deploys {
		deploys[i] = pb.Deploy{
			Run: uint64(j.run), JobId: j.ID, Epoch: d.epoch, Graph: stored.Graph, Config: stored.Config, StartUnixNanos: j.submitted.UnixNano(),
			Peers: peers, Self: uint32(i), EdgeCredit: edgeCredit, ResultCredit: p.resultCredit, Bundles: stored.Bundles, State: backend,
			Sequence: d.deployed, MemoryGrant: a.Grants[i],
		}
	}
	for _, listed := range stored.Scans {
		if p.runs(int(listed.Vertex)) {
			p.splits.deal(listed, j.vertices[listed.Vertex].parallelism, deploys)
		}
	}
	for i, host := range p.hosts {
		host.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Deploy{Deploy: &deploys[i]}})
	}
	j.watch.Lap("deploy")
}
