// Package jobstats has the figures that a job yields. It imports no metrics library, so that the planner links none.
package jobstats

import "time"

// Phase is the time spent on one part of a job's way.
type Phase struct {
	Name     string
	Duration time.Duration
}

// TaskManagerPhases is how a TaskManager spent its part of a job's phase "run".
type TaskManagerPhases struct {
	ID     string
	Phases []Phase
}

// Step is what the source or an operator of a vertex did, summed over the vertex's tasks.
type Step struct {
	Name                      string
	Rows, Bytes, SpilledBytes int64
	FilteredRows              int64
	Busy                      time.Duration
	Sorters                   []string
}
