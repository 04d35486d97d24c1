package taskmanager

import (
	"slices"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/statebackend"
	"github.com/flottdb/flott/internal/exec/exchange"
	"github.com/flottdb/flott/internal/exec/operator"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/jobgraph"
)

// checkpointFiles confines a job's checkpoints as its tables are, if the job chose their directory.
func (tm *TaskManager) checkpointFiles(deploy *pb.Deploy) *fs.System {
	if root := deploy.Config[config.CheckpointDir.Name()]; root != "" && !tm.files.IsOwnCheckpoints(root) {
		return tm.files
	}
	return tm.files.Unconfined()
}

// openBackend is the work that short.cut.checkpoint.on.slave skips.
func (r *run) openBackend(g *pb.JobGraph, fsys *fs.System, spec *pb.StateBackend) (err error) {
	defer r.watch.Lap("state-backend")
	if r.backend = statebackend.Open(fsys, spec); spec.Stage != nil {
		r.inputs, err = r.backend.Inputs(r.ctx, g)
	}
	return err
}

// useBackend gives the backend the blocking edges of a pipelined run, and all the edges of a stage.
func (r *run) useBackend(plan *exchange.Plan, tasks []*operator.Task) {
	if r.inputs != nil {
		plan.Graph = &pb.JobGraph{Vertices: plan.Graph.Vertices}
		return
	}
	plan.Spool = func(vertex, index int) exchange.Queue {
		return r.backend.Spool(tasks[slices.IndexFunc(tasks, func(t *operator.Task) bool { return t.Vertex == vertex && t.Index == index })])
	}
}

// connectStage leaves a task that writes a table without a sink: its reports go to the JobManager, for the manifest.
func (r *run) connectStage(task *operator.Task) {
	task.Inlet = func(edge int) operator.Inlet { return r.inputs.Inlet(task, edge) }
	if task.Vertex < len(task.Graph.Vertices)-1 || jobgraph.Sink(task.Graph) == nil {
		task.Sink = r.backend.Output(task)
	}
}
