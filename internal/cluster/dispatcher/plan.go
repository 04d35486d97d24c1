package dispatcher

import (
	"context"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/recovery"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/udf/sharing"
)

// plan is what a job needs only until it has ended.
type plan struct {
	record       recovery.Record
	opensBackend bool // false under short.cut.checkpoint.on.slave
	edges        int
	resultCredit int64
	demand       scheduler.Demand
	stageDemands []scheduler.Demand
	write        *tableWrite // nil if the job writes no table
	bundles      sharing.Binding

	// The dispatcher's lock guards the rest.
	phase      string      // the one that the job is in
	supervisor *supervisor // nil if the job waits for no storage
	attempt    *attempt    // the supervisor's latest
	splits     splitAssigner
	hosts      []*taskManager
	// done is what each host has last reported of the current run.
	done map[scheduler.WorkerID]uint32
}

// runs reports whether the current attempt includes a vertex.
func (p *plan) runs(vertex int) bool {
	return p.record.Plan.Recovery != pb.ExecutionPlan_STAGES || int(p.attempt.stage.Vertex) == vertex
}

func (j *Job) spec() lifecycle.Spec {
	return lifecycle.Spec{
		Writes: j.Writes(), Durable: j.plan.record.Durable(), Recoverable: j.recovery != pb.ExecutionPlan_NONE, MaxRestarts: config.RecoveryAttempts.Get(j.Config),
	}
}

// openCheckpoints is the work that short.cut.checkpoint.on.master skips.
func (j *Job) openCheckpoints(g *pb.JobGraph) {
	p := j.plan
	p.record.OpenCheckpoints()
	if j.recovery = p.record.Plan.Recovery; j.recovery == pb.ExecutionPlan_STAGES {
		p.stageDemands = xslices.Map(g.Vertices, stageDemand)
	}
	j.dispatcher.metrics.coordinators.Inc()
}

// store puts a new job's plan where the configuration says.
func (j *Job) store(ctx context.Context, s Submission) *lifecycle.Error {
	record := &j.plan.record
	if !s.Transient && (record.Plan.Recovery != pb.ExecutionPlan_NONE || !config.StoreRecoverableOnly.Get(j.dispatcher.cfg)) {
		record.Persist()
	}
	if !config.ShortCutOnMaster.Get(j.Config) {
		j.openCheckpoints(s.Graph)
		if j.recovery == pb.ExecutionPlan_STAGES && !j.Writes() {
			j.result.ExpectStored(false)
		}
		j.watch.Lap("checkpoint")
	}
	return record.Store(ctx, s.ID != "")
}
