package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flottdb/flott/internal/base/cache"
)

// RegisterCache exports a cache's statistics under the label "cache". The registerer may be nil.
func RegisterCache(registerer prometheus.Registerer, name string, stats func() cache.Stats) {
	factory := promauto.With(registerer)
	opts := func(metric, help string) prometheus.Opts {
		return prometheus.Opts{Name: metric, Help: help, ConstLabels: prometheus.Labels{"cache": name}}
	}
	factory.NewCounterFunc(prometheus.CounterOpts(opts("flott_cache_hits_total", "Look-ups that a cache answered.")), func() float64 { return float64(stats().Hits) })
	factory.NewCounterFunc(prometheus.CounterOpts(opts("flott_cache_misses_total", "Look-ups that it did not.")), func() float64 { return float64(stats().Misses) })
	factory.NewGaugeFunc(prometheus.GaugeOpts(opts("flott_cache_entries", "Entries in a cache.")), func() float64 { return float64(stats().Entries) })
	factory.NewGaugeFunc(prometheus.GaugeOpts(opts("flott_cache_bytes", "The memory that a cache takes.")), func() float64 { return float64(stats().Bytes) })
}
