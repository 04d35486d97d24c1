package dispatcher

import (
	"errors"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/scheduler"
)

var (
	errorf      = lifecycle.Errorf
	errShutdown = lifecycle.ErrShutdown
	errCanceled = errorf(lifecycle.KindCanceled, "the job was cancelled")
)

// ErrClientLeft ends a job whose connection was dropped. Nobody chose to cancel it, so its client may run it anew.
var ErrClientLeft = errorf(lifecycle.KindCanceled, "the job was cancelled because its client left")

func callerError(err error) *lifecycle.Error {
	if err == nil {
		return nil
	}
	return errorf(lifecycle.KindCaller, "%v", err)
}

func timedOut(timeout time.Duration) *lifecycle.Error {
	return errorf(lifecycle.KindTimeout, "the job did not end within %s (%s)", timeout, config.QueryTimeout.Name())
}

func taskError(f *pb.Failure) *lifecycle.Error {
	kind := lifecycle.KindInternal
	switch f.GetKind() {
	case pb.Failure_CALLER:
		kind = lifecycle.KindCaller
	case pb.Failure_UNAVAILABLE:
		kind = lifecycle.KindUnavailable
	case pb.Failure_INTERNAL:
	}
	return &lifecycle.Error{Kind: kind, Message: f.GetMessage()}
}

// queueError explains why the scheduler gave up on a job that was waiting.
func queueError(reason error, cfg *config.Config) *lifecycle.Error {
	if errors.Is(reason, scheduler.ErrNoWorkers) {
		return errorf(lifecycle.KindUnavailable, "no TaskManager is registered, and none came in time (%s); start one, or check its %s and %s",
			config.NoTaskManagerTimeout.Name(), config.JobManagerRPCAddress.Name(), config.JobManagerRPCPort.Name())
	}
	return errorf(lifecycle.KindUnavailable, "no slot came free within %s (%s), or none with memory for the job", config.QueueTimeout.Get(cfg), config.QueueTimeout.Name())
}

func discarded(cfg *config.Config) *lifecycle.Error {
	return errorf(lifecycle.KindCanceled, "the result was discarded because its client read nothing for %s (%s)", config.ResultIdleTimeout.Get(cfg), config.ResultIdleTimeout.Name())
}
