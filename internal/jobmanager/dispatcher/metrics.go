package dispatcher

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	jobs          *prometheus.CounterVec
	phases        *prometheus.HistogramVec
	refused, lost prometheus.Counter
}

func (d *Dispatcher) registerMetrics(registerer prometheus.Registerer) {
	factory := promauto.With(registerer)
	d.metrics = metrics{
		jobs: factory.NewCounterVec(prometheus.CounterOpts{Name: "flott_jobs_total", Help: "Jobs that have ended."}, []string{"state"}),
		phases: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "flott_job_phase_seconds", Help: "Time that jobs spent in each phase.", Buckets: prometheus.ExponentialBuckets(10e-6, 2.5, 19),
		}, []string{"phase"}),
		refused: factory.NewCounter(prometheus.CounterOpts{Name: "flott_jobs_refused_total", Help: "Jobs refused because too much work was waiting."}),
		lost:    factory.NewCounter(prometheus.CounterOpts{Name: "flott_taskmanagers_lost_total", Help: "TaskManager sessions that have ended."}),
	}
	for _, state := range []State{StateFinished, StateFailed, StateCanceled} {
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
}
