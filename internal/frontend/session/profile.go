package session

import (
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/sql"
)

// profileOf returns the figures of EXPLAIN ANALYZE.
func profileOf(job *dispatcher.Job) sql.Profile {
	info := job.Info()
	profile := sql.Profile{
		Elapsed: info.Elapsed, Phases: info.Phases, TaskManagers: info.TaskManagers, TaskManagerPhases: job.TaskManagerPhases(),
		PeakMemory: info.PeakMemory, ExchangedBytes: info.ExchangedBytes, SpilledBytes: info.SpilledBytes, WrittenRows: info.WrittenRows,
	}
	for _, vertex := range info.Vertices {
		profile.Steps = append(profile.Steps, vertex.Steps)
	}
	return profile
}
