package dispatcher

import (
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/flottdb/flott/internal/base/telemetry"
)

// logSlowJobs leaves out a job's error, since that may quote a parameter.
func (d *Dispatcher) logSlowJobs() {
	d.mu.Lock()
	slow := d.history.slow
	d.history.slow = nil
	d.mu.Unlock()
	for _, j := range slow {
		info := j.Info()
		d.log.Warn("slow query", zap.String("job", info.ID), zap.String("state", string(info.State)),
			zap.Duration("duration", info.Elapsed), zap.Object("phases", loggedPhases(info.Phases)), zap.String("sql", info.Name))
	}
}

type loggedPhases []telemetry.Phase

func (phases loggedPhases) MarshalLogObject(encoder zapcore.ObjectEncoder) error {
	for _, phase := range phases {
		encoder.AddDuration(phase.Name, phase.Duration)
	}
	return nil
}
