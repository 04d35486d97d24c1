package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flottdb/flott/internal/base/jobstats"
)

// usualPhases is room for all the phases of a job, so that a stopwatch allocates once.
const usualPhases = 12

// Phase is the time spent on one part of a job's way.
type Phase = jobstats.Phase

// Stopwatch cuts time into phases with no gap between them, so they add up to all that has passed.
// To add a phase, call Lap where its work ends. It is not safe for concurrent use.
type Stopwatch struct {
	// Began is when the first phase began, and Mark when the latest ended.
	Began, Mark time.Time
	Phases      []Phase

	histogram *prometheus.HistogramVec
}

// StartStopwatch returns a stopwatch whose first phase begins now.
func StartStopwatch() Stopwatch {
	now := time.Now()
	return Stopwatch{Began: now, Mark: now, Phases: make([]Phase, 0, usualPhases)}
}

// Lap ends a phase now. The name becomes a metric's label, so it must be one of a fixed few.
func (s *Stopwatch) Lap(name string) { s.LapAt(name, time.Now()) }

// LapAt ends a phase at a time that is not before the mark.
func (s *Stopwatch) LapAt(name string, end time.Time) {
	phase := Phase{Name: name, Duration: end.Sub(s.Mark)}
	s.Mark, s.Phases = end, append(s.Phases, phase)
	if s.histogram != nil {
		s.observe(phase)
	}
}

// Export adds the phases so far, and each later one, to a histogram of NewPhaseHistogram.
func (s *Stopwatch) Export(histogram *prometheus.HistogramVec) {
	s.histogram = histogram
	for _, phase := range s.Phases {
		s.observe(phase)
	}
}

func (s *Stopwatch) observe(phase Phase) {
	s.histogram.WithLabelValues(phase.Name).Observe(phase.Duration.Seconds())
}

// NewPhaseHistogram registers a histogram with the label "phase". The registerer may be nil.
func NewPhaseHistogram(registerer prometheus.Registerer, name, help string) *prometheus.HistogramVec {
	return promauto.With(registerer).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: TimeBuckets()}, []string{"phase"})
}

// TimeBuckets returns bounds in seconds, from a microsecond to minutes.
func TimeBuckets() []float64 {
	return []float64{
		1e-6, 2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3,
		0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 100, 300,
	}
}
