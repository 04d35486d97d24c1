package rest

import (
	"net/http"

	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
)

type jobProfile struct {
	JobID             string               `json:"jobId"`
	Name              string               `json:"name"`
	State             lifecycle.State      `json:"state"`
	ElapsedMs         float64              `json:"elapsedMs"`
	TaskManagers      int                  `json:"taskManagers"`
	PeakMemoryBytes   int64                `json:"peakMemoryBytes"`
	ExchangedBytes    int64                `json:"exchangedBytes"`
	SpilledBytes      int64                `json:"spilledBytes"`
	Phases            []phaseProfile       `json:"phases"`
	TaskManagerPhases []taskManagerProfile `json:"taskManagerPhases"`
	Vertices          []vertexProfile      `json:"vertices"`
}

type taskManagerProfile struct {
	ID     string         `json:"id"`
	Phases []phaseProfile `json:"phases"`
}

type phaseProfile struct {
	Name      string  `json:"name"`
	ElapsedMs float64 `json:"elapsedMs"`
}

type vertexProfile struct {
	Name        string            `json:"name"`
	Parallelism int               `json:"parallelism"`
	Inputs      []inputProfile    `json:"inputs"`
	Operators   []operatorProfile `json:"operators"`
}

type inputProfile struct {
	Vertex       int    `json:"vertex"`
	Distribution string `json:"distribution"`
	Blocking     bool   `json:"blocking"`
}

type operatorProfile struct {
	Name         string   `json:"name"`
	Rows         int64    `json:"rows"`
	Bytes        int64    `json:"bytes"`
	BusyMs       float64  `json:"busyMs"`
	SpilledBytes int64    `json:"spilledBytes"`
	FilteredRows int64    `json:"filteredRows"`
	Sorters      []string `json:"sorters"`
}

// profile says where a job spent its time.
func (s *server) profile(w *response, _ call, job *dispatcher.Job) error {
	info := job.Info()
	profile := jobProfile{
		JobID: info.ID, Name: info.Name, State: info.State, ElapsedMs: milliseconds(info.Elapsed), TaskManagers: info.TaskManagers,
		PeakMemoryBytes: info.PeakMemory, ExchangedBytes: info.ExchangedBytes, SpilledBytes: info.SpilledBytes,
		Phases: phaseProfiles(info.Phases), TaskManagerPhases: []taskManagerProfile{}, Vertices: []vertexProfile{},
	}
	for _, host := range job.TaskManagerPhases() {
		profile.TaskManagerPhases = append(profile.TaskManagerPhases, taskManagerProfile{ID: host.ID, Phases: phaseProfiles(host.Phases)})
	}
	for _, vertex := range info.Vertices {
		operators := []operatorProfile{}
		for _, step := range vertex.Steps {
			operators = append(operators, operatorProfile{
				Name: step.Name, Rows: step.Rows, Bytes: step.Bytes, BusyMs: milliseconds(step.Busy),
				SpilledBytes: step.SpilledBytes, FilteredRows: step.FilteredRows, Sorters: append([]string{}, step.Sorters...),
			})
		}
		inputs := xslices.Map(vertex.Inputs, func(input dispatcher.InputInfo) inputProfile { return inputProfile(input) })
		profile.Vertices = append(profile.Vertices, vertexProfile{Name: vertex.Name, Parallelism: vertex.Parallelism, Inputs: inputs, Operators: operators})
	}
	return w.json(http.StatusOK, profile)
}

func phaseProfiles(phases []telemetry.Phase) []phaseProfile {
	return xslices.Map(phases, func(phase telemetry.Phase) phaseProfile {
		return phaseProfile{Name: phase.Name, ElapsedMs: milliseconds(phase.Duration)}
	})
}
