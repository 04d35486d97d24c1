package session

import (
	"time"

	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/sql"
)

func explainedPhases(phases []telemetry.Phase) []sql.Phase {
	explained := make([]sql.Phase, len(phases))
	for i, phase := range phases {
		explained[i] = sql.Phase{Name: phase.Name, Duration: phase.Duration.Round(time.Microsecond)}
	}
	return explained
}

// profileOf returns the figures of EXPLAIN ANALYZE.
func profileOf(info dispatcher.JobInfo, hosts []dispatcher.TaskManagerPhases) sql.Profile {
	profile := sql.Profile{
		Elapsed: info.Elapsed.Round(time.Microsecond), Phases: explainedPhases(info.Phases), TaskManagers: info.TaskManagers,
		PeakMemory: info.PeakMemory, ExchangedBytes: info.ExchangedBytes, SpilledBytes: info.SpilledBytes, WrittenRows: info.WrittenRows,
		Steps: make([][]sql.StepProfile, len(info.Vertices)),
	}
	for _, host := range hosts {
		profile.TaskManagerPhases = append(profile.TaskManagerPhases, sql.TaskManagerPhases{ID: host.ID, Phases: explainedPhases(host.Phases)})
	}
	for i, vertex := range info.Vertices {
		for _, step := range vertex.Steps {
			profile.Steps[i] = append(profile.Steps[i], sql.StepProfile(step))
		}
	}
	return profile
}
