package taskmanager

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/fs"
)

type timings struct {
	phases *prometheus.HistogramVec
	wait   prometheus.Observer
}

func (tm *TaskManager) registerMetrics(registerer prometheus.Registerer) {
	factory := promauto.With(registerer)
	tm.timings = timings{
		phases: telemetry.NewPhaseHistogram(registerer, "flott_task_phase_seconds", "Time that the TaskManager's part of a job spent in each phase."),
		wait: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "flott_task_wait_seconds", Help: "Time that each task spent without a CPU token.", Buckets: telemetry.TimeBuckets(),
		}),
	}
	telemetry.RegisterCache(registerer, "footers", fs.FactCacheStats)
	telemetry.RegisterCache(registerer, "blobs", tm.blobs.Stats)
	telemetry.RegisterCache(registerer, "installed", tm.installed.Stats)
	telemetry.RegisterCache(registerer, "loaders", tm.loaders.Stats)
	factory.NewCounterFunc(prometheus.CounterOpts{Name: "flott_bundle_downloaded_bytes_total", Help: "Bytes of bundles fetched from the JobManager."},
		func() float64 { return float64(tm.downloaded.Load()) })

	gauge := func(name, help string, read func() int64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "flott_taskmanager_" + name, Help: help}, func() float64 { return float64(read()) })
	}
	counter := func(name, help string, read func() int64) {
		factory.NewCounterFunc(prometheus.CounterOpts{Name: "flott_taskmanager_" + name, Help: help}, func() float64 { return float64(read()) })
	}
	gauge("slots", "Slots offered.", func() int64 { return int64(tm.identity.Slots) })
	gauge("slots_used", "Slots that hold a job.", tm.usedSlots.Load)
	gauge("cpu_tokens", "CPU tokens, one for each core.", func() int64 { return int64(tm.identity.Cores) })
	gauge("cpu_tokens_used", "CPU tokens that tasks hold.", func() int64 { return int64(tm.cpu.Busy()) })
	gauge("memory_bytes", "The size of the managed memory.", tm.budget.Limit)
	gauge("memory_used_bytes", "Managed memory that jobs have reserved.", tm.budget.Used)
	gauge("memory_idle_bytes", "Large buffers that wait in the pool.", memory.IdleBytes)
	gauge("loader_processes", "Child processes that run user functions.", func() int64 { return int64(tm.loaders.Processes()) })
	gauge("spill_files", "Spill files in use.", tm.spill.Open)
	counter("spilled_bytes_total", "Bytes written to spill files.", tm.spill.Written)
	counter("exchange_sent_bytes_total", "Bytes of rows sent to other TaskManagers.", func() int64 {
		sent, _ := tm.node.Traffic()
		return sent
	})
	counter("exchange_received_bytes_total", "Bytes of rows received from other TaskManagers.", func() int64 {
		_, received := tm.node.Traffic()
		return received
	})
}
