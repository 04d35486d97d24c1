package dispatcher

import (
	"cmp"
	"maps"
	"slices"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/jobstats"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
)

// JobInfo is a snapshot of a job. A TaskManager's statistics are in it once its tasks have stopped.
type JobInfo struct {
	ID, Name, Owner string
	State           lifecycle.State
	// Started and Ended are zero until then. Modified is the last change of state.
	Submitted, Started, Ended, Modified time.Time
	Err                                 *lifecycle.Error
	// Phases add up to Elapsed, which ends when the result has been fetched or else when the job has ended.
	Phases       []jobstats.Phase
	Elapsed      time.Duration
	TaskManagers int
	// PeakMemory adds up the peaks on each TaskManager. ExchangedBytes went from one TaskManager to another.
	SpilledBytes, PeakMemory, ExchangedBytes int64
	Sorters                                  []string
	Vertices                                 []VertexInfo
	// WrittenRows is the count of a write that has ended.
	WrittenRows int64
	// Restarts counts the losses that the job has outlived.
	Recovery pb.ExecutionPlan_Recovery
	Restarts int
}

// VertexInfo is a snapshot of a vertex. Its steps are the source and then the operators.
type VertexInfo struct {
	Name        string
	Parallelism int
	Inputs      []InputInfo
	Steps       []jobstats.Step
	// Runs counts this JobManager's deploys of the vertex. Checkpoint is 0 until it has one.
	Runs       int
	Checkpoint uint64
}

// InputInfo is an edge that leads to a vertex from an earlier one.
type InputInfo struct {
	Vertex       int
	Distribution string
	Blocking     bool
}

// TaskManagerInfo is a snapshot of a registered TaskManager.
type TaskManagerInfo struct {
	ID, DataAddress         string
	DataPort, MetricsPort   int
	Slots, FreeSlots, Cores int
	// UsedMemory is as of the last heartbeat.
	PhysicalMemory, ManagedMemory, UsedMemory int64
	LastHeartbeat                             time.Time
	Draining                                  bool
}

// Overview counts the cluster's resources and jobs. Running includes Queued, and a draining TaskManager is left out.
type Overview struct {
	TaskManagers, Slots, FreeSlots, Cores       int
	Queued, Running, Finished, Canceled, Failed int
}

// Info returns a snapshot of the job.
func (j *Job) Info() JobInfo {
	j.dispatcher.mu.Lock()
	defer j.dispatcher.mu.Unlock()
	info := JobInfo{
		ID: j.ID, Name: j.name, Owner: j.Owner, State: j.life.State(), Err: j.life.Err(), Phases: slices.Clip(j.watch.Phases), Elapsed: j.watch.Mark.Sub(j.submitted),
		Submitted: j.submitted, Started: j.started, Ended: j.ended, Modified: j.modified,
		TaskManagers: j.taskManagers, SpilledBytes: j.spooled, PeakMemory: j.peakMemory, ExchangedBytes: j.exchanged,
		Vertices: make([]VertexInfo, len(j.vertices)), Recovery: j.recovery, Restarts: j.life.Restarts(),
	}
	if j.plan != nil {
		open := jobstats.Phase{Name: j.plan.phase, Duration: time.Since(j.watch.Mark)}
		info.Phases, info.Elapsed = append(info.Phases, open), info.Elapsed+open.Duration
	} else {
		info.WrittenRows = j.written.GetRows()
	}
	for i := range j.vertices {
		v := &j.vertices[i]
		steps := xslices.Map(v.steps, func(name string) jobstats.Step { return jobstats.Step{Name: name} })
		for k, stats := range v.stats.Steps[:min(len(v.stats.Steps), len(steps))] {
			steps[k] = jobstats.Step{
				Name: v.steps[k], Rows: stats.Rows, Bytes: stats.Bytes, SpilledBytes: stats.SpilledBytes, FilteredRows: stats.FilteredRows,
				Busy: time.Duration(stats.BusyNanos), Sorters: slices.Clone(stats.Sorters),
			}
			info.SpilledBytes += stats.SpilledBytes
			info.Sorters = append(info.Sorters, stats.Sorters...)
		}
		info.Vertices[i] = VertexInfo{Name: v.name, Parallelism: v.parallelism, Inputs: slices.Clone(v.inputs), Steps: steps, Runs: v.runs, Checkpoint: v.checkpoint}
	}
	slices.Sort(info.Sorters)
	info.Sorters = slices.Compact(info.Sorters)
	return info
}

// TaskManagerPhases returns what the TaskManagers that have stopped the job reported.
func (j *Job) TaskManagerPhases() []jobstats.TaskManagerPhases {
	j.dispatcher.mu.Lock()
	defer j.dispatcher.mu.Unlock()
	hosts := make([]jobstats.TaskManagerPhases, len(j.hostPhases))
	for i, host := range j.hostPhases {
		hosts[i].ID = host.taskManager
		for _, phase := range host.phases {
			hosts[i].Phases = append(hosts[i].Phases, jobstats.Phase{Name: phase.Name, Duration: time.Duration(phase.Nanos)})
		}
	}
	return hosts
}

// Jobs returns the jobs that are running or remembered and that the caller may see, newest first.
func (d *Dispatcher) Jobs(caller auth.Caller) []JobInfo {
	d.mu.Lock()
	jobs := slices.Collect(maps.Values(d.history.jobs))
	d.mu.Unlock()
	jobs = slices.DeleteFunc(jobs, func(j *Job) bool { return !caller.Sees(j.Owner) })
	slices.SortFunc(jobs, func(a, b *Job) int { return cmp.Compare(b.number, a.number) })
	return xslices.Map(jobs, (*Job).Info)
}

// TaskManagers returns the TaskManagers in the order of their registration.
func (d *Dispatcher) TaskManagers() []TaskManagerInfo {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.registry.describe(d.scheduler.FreeSlots)
}

// Overview returns the current counts. It is cheap enough to call for every query.
func (d *Dispatcher) Overview() Overview {
	d.mu.Lock()
	defer d.mu.Unlock()
	o := Overview{
		Queued: d.scheduler.Queued(), Running: len(d.active),
		Finished: d.history.ended[lifecycle.StateFinished], Canceled: d.history.ended[lifecycle.StateCanceled], Failed: d.history.ended[lifecycle.StateFailed],
	}
	for id, t := range d.registry.members {
		if t.attached && !t.draining {
			o.TaskManagers++
			o.Slots += int(t.info.Slots)
			o.FreeSlots += d.scheduler.FreeSlots(id)
			o.Cores += int(t.info.Cores)
		}
	}
	return o
}
