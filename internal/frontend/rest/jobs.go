package rest

import (
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
)

// handleJob is handle for a route that has a job's id in its path.
func (s *server) handleJob(route func(*response, call, *dispatcher.Job) error) http.HandlerFunc {
	return s.handle(func(w *response, r call) error {
		id, job, err := s.Find(r.Context(), r.caller, chi.URLParam(r.Request, "id"))
		if err != nil {
			return err
		} else if job == nil {
			return Errorf(http.StatusNotFound, "no job %s is running or remembered", id)
		}
		return route(w, r, job)
	})
}

func (s *server) jobIDs(w *response, r call) error {
	jobs := []object{}
	for _, info := range s.Dispatcher.Jobs(r.caller) {
		jobs = append(jobs, object{"id": info.ID, "status": info.State})
	}
	return w.json(http.StatusOK, object{"jobs": jobs})
}

func (s *server) jobsOverview(w *response, r call) error {
	jobs := []object{}
	for _, info := range s.Dispatcher.Jobs(r.caller) {
		total := 0
		for _, vertex := range info.Vertices {
			total += vertex.Parallelism
		}
		tasks := map[string]int{"total": total}
		for state, count := range taskCounts(info.State, total) {
			tasks[strings.ToLower(state)] = count
		}
		jobs = append(jobs, object{
			"jid": info.ID, "name": info.Name, "state": info.State,
			"start-time": epochMillis(info.Submitted), "end-time": epochMillis(info.Ended), "duration": duration(info).Milliseconds(),
			"last-modification": epochMillis(info.Modified), "tasks": tasks, "pending-operators": 0,
		})
	}
	return w.json(http.StatusOK, object{"jobs": jobs})
}

func (s *server) jobStatus(w *response, _ call, job *dispatcher.Job) error {
	return w.json(http.StatusOK, object{"status": job.Info().State})
}

func (s *server) jobProgress(w *response, _ call, job *dispatcher.Job) error {
	state, progress := job.Progress()
	return w.json(http.StatusOK, object{"status": state, "progress": progress})
}

// checkpoints says how far a recoverable job has come.
func (s *server) checkpoints(w *response, _ call, job *dispatcher.Job) error {
	info, stages := job.Info(), []object{}
	for i, vertex := range info.Vertices {
		stages = append(stages, object{"vertex": i, "name": vertex.Name, "checkpoint": vertex.Checkpoint, "runs": vertex.Runs})
	}
	return w.json(http.StatusOK, object{"recovery": strings.ToLower(info.Recovery.String()), "restarts": info.Restarts, "stages": stages})
}

func (s *server) cancel(w *response, r call, job *dispatcher.Job) error {
	if mode := r.URL.Query().Get("mode"); strings.EqualFold(mode, "stop") {
		// Flink answers so, with no place to go to.
		return Errorf(http.StatusPermanentRedirect, `there are no savepoints to stop with; use the mode "cancel"`)
	} else if mode != "" && !strings.EqualFold(mode, "cancel") {
		return Errorf(http.StatusBadRequest, `the only mode is "cancel", not %.40q`, mode)
	}
	if !job.Cancel() {
		if state := job.Info().State; state != lifecycle.StateCanceled && state != lifecycle.StateCancelling {
			return Errorf(http.StatusConflict, "job %s cannot be cancelled: it is already %s", job.ID, state)
		}
	}
	return w.json(http.StatusAccepted, object{})
}

// failureClass stands where Flink names a Java exception.
const failureClass = "flott.JobFailure"

func (s *server) jobExceptions(w *response, _ call, job *dispatcher.Job) error {
	entries := []object{}
	if info := job.Info(); info.Err != nil && info.Err.Kind != lifecycle.KindCanceled {
		entries = append(entries, object{
			"exceptionName": failureClass, "stacktrace": info.Err.Error(), "timestamp": epochMillis(info.Modified),
			"failureLabels": object{}, "concurrentExceptions": []object{},
		})
	}
	return w.json(http.StatusOK, object{"exceptionHistory": object{"entries": entries, "truncated": false}})
}

func (s *server) executionResult(w *response, _ call, job *dispatcher.Job) error {
	info := job.Info()
	if info.Ended.IsZero() {
		return w.json(http.StatusOK, object{"status": object{"id": "IN_PROGRESS"}})
	}
	result := object{"id": info.ID, "application-status": info.State, "accumulator-results": object{}, "net-runtime": duration(info).Milliseconds()}
	switch info.State {
	case lifecycle.StateFinished:
		result["application-status"] = "SUCCEEDED"
	case lifecycle.StateFailed:
		result["failure-cause"] = object{"class": failureClass, "stack-trace": info.Err.Error()}
	}
	return w.json(http.StatusOK, object{"status": object{"id": "COMPLETED"}, "job-execution-result": result})
}

// epochMillis returns -1 for a time that has not come, as Flink does.
func epochMillis(t time.Time) int64 {
	if t.IsZero() {
		return -1
	}
	return t.UnixMilli()
}

func duration(info dispatcher.JobInfo) time.Duration {
	if info.Ended.IsZero() {
		return time.Since(info.Submitted)
	}
	return info.Ended.Sub(info.Submitted)
}

// taskState returns Flink's name for the state of a job's tasks, which start and stop together.
func taskState(job lifecycle.State) string {
	switch job {
	case lifecycle.StateCancelling, lifecycle.StateFailing, lifecycle.StateRestarting:
		return "CANCELING"
	case lifecycle.StateSuspended:
		return "CANCELED"
	default:
		return string(job)
	}
}

func taskCounts(job lifecycle.State, tasks int) map[string]int {
	counts := map[string]int{
		"CREATED": 0, "SCHEDULED": 0, "DEPLOYING": 0, "INITIALIZING": 0, "RUNNING": 0,
		"FINISHED": 0, "CANCELING": 0, "CANCELED": 0, "FAILED": 0, "RECONCILING": 0,
	}
	counts[taskState(job)] = tasks
	return counts
}
