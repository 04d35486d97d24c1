package dispatcher

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
)

type metrics struct {
	jobs          *prometheus.CounterVec
	phases        *prometheus.HistogramVec
	refused, lost prometheus.Counter

	coordinators, checkpoints, restarts prometheus.Counter
}

func (d *Dispatcher) registerMetrics(registerer prometheus.Registerer) {
	factory := promauto.With(registerer)
	d.metrics = metrics{
		jobs:    factory.NewCounterVec(prometheus.CounterOpts{Name: "flott_jobs_total", Help: "Jobs that have ended."}, []string{"state"}),
		phases:  telemetry.NewPhaseHistogram(registerer, "flott_job_phase_seconds", "Time that jobs spent in each phase."),
		refused: factory.NewCounter(prometheus.CounterOpts{Name: "flott_jobs_refused_total", Help: "Jobs refused because too much work was waiting."}),
		lost:    factory.NewCounter(prometheus.CounterOpts{Name: "flott_taskmanagers_lost_total", Help: "TaskManager registrations that have ended without a drain."}),

		coordinators: factory.NewCounter(prometheus.CounterOpts{Name: "flott_checkpoint_coordinators_total", Help: "Jobs for which a checkpoint coordinator was built."}),
		checkpoints:  factory.NewCounter(prometheus.CounterOpts{Name: "flott_checkpoints_total", Help: "Checkpoints completed."}),
		restarts:     factory.NewCounter(prometheus.CounterOpts{Name: "flott_job_restarts_total", Help: "Attempts that were lost while their job went on."}),
	}
	for _, state := range []lifecycle.State{lifecycle.StateFinished, lifecycle.StateFailed, lifecycle.StateCanceled} {
		d.metrics.jobs.WithLabelValues(string(state))
	}
	gauge := func(name, help string, read func(Overview) int) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read(d.Overview())) })
	}
	gauge("flott_taskmanagers", "Registered TaskManagers.", func(o Overview) int { return o.TaskManagers })
	gauge("flott_slots", "Slots of all TaskManagers.", func(o Overview) int { return o.Slots })
	gauge("flott_slots_free", "Slots that hold no job.", func(o Overview) int { return o.FreeSlots })
	gauge("flott_jobs_queued", "Jobs that wait for a slot.", func(o Overview) int { return o.Queued })
	gauge("flott_jobs_running", "Jobs that hold slots.", func(o Overview) int { return o.Running - o.Queued })

	locked := func(name, help string, read func() int64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			d.mu.Lock()
			defer d.mu.Unlock()
			return float64(read())
		})
	}
	locked("flott_queue_capacity", "How many jobs may wait.", func() int64 { return int64(config.QueueCapacity.Get(d.cfg)) })
	locked("flott_queue_bytes", "The graphs of the jobs that wait.", func() int64 { return d.queuedBytes })
	locked("flott_memory_granted_bytes", "Managed memory that running jobs count for in admission.", d.scheduler.Granted)
	locked("flott_history_bytes", "Memory that remembered jobs take.", func() int64 { return d.history.retiredBytes })
	locked("flott_result_buffer_bytes", "Rows that wait for their clients.", func() int64 {
		bytes := d.history.unreadBytes
		for _, j := range d.active {
			bytes += j.result.Bytes()
		}
		return bytes
	})
}
