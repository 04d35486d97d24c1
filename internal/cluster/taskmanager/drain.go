package taskmanager

import (
	"errors"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
)

var errDrained = errors.New("the JobManager has let this TaskManager go")

// drain asks the JobManager for no more work, and returns once the registration has ended or the grace period has passed.
func (tm *TaskManager) drain() {
	tm.draining.Store(true)
	s := tm.welcomed.Load()
	if s == nil {
		return
	}
	grace := config.ShutdownGracePeriod.Get(tm.cfg)
	tm.log.Info("draining", zap.Int64("jobs", tm.usedSlots.Load()), zap.Duration("gracePeriod", grace))
	s.control.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_Drain{Drain: &pb.Drain{}}}, nil)
	select {
	case <-s.ctx.Done():
	case <-time.After(grace):
		tm.log.Warn("cannot wait any longer for the remaining jobs", zap.Int64("jobs", tm.usedSlots.Load()))
	}
}
