package dispatcher

import (
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/scheduler"
)

func (p *plan) noteProgress(host scheduler.WorkerID, done uint32) {
	if p.done == nil {
		p.done = map[scheduler.WorkerID]uint32{}
	}
	p.done[host] = done
}

// progress returns the share of a job's splits and tasks that are done. It falls back when an attempt is lost.
func (j *Job) progress() float64 {
	p := j.plan
	if p == nil {
		if j.life.State() == lifecycle.StateFinished {
			return 1
		}
		return 0
	}
	splits := make([]int, len(j.vertices))
	for _, scan := range p.record.Plan.Scans {
		splits[scan.Vertex] = len(scan.Splits)
	}
	var done, total int
	for i := range j.vertices {
		work := j.vertices[i].parallelism + splits[i]
		if total += work; j.vertices[i].checkpoint != 0 {
			done += work
		}
	}
	// Between two stages, the reports are of one that has been counted.
	if a := p.attempt; p.phase == "run" || a != nil && a.stage == nil {
		for _, reported := range p.done {
			done += int(reported)
		}
	}
	return min(float64(done)/float64(total), 1)
}

// Progress returns the job's state, and how far it has come from 0 to 1.
func (j *Job) Progress() (lifecycle.State, float64) {
	j.dispatcher.mu.Lock()
	defer j.dispatcher.mu.Unlock()
	return j.life.State(), j.progress()
}
