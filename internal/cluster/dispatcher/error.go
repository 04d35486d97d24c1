package dispatcher

import (
	"errors"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/scheduler"
)

// Error is why a job was refused or did not finish.
type Error = lifecycle.Error

// Kind says whose fault an error is.
type Kind = lifecycle.Kind

// The kinds of error.
const (
	KindInternal    = lifecycle.KindInternal
	KindCaller      = lifecycle.KindCaller
	KindQueueFull   = lifecycle.KindQueueFull
	KindUnavailable = lifecycle.KindUnavailable
	KindCanceled    = lifecycle.KindCanceled
	KindTimeout     = lifecycle.KindTimeout
	KindGone        = lifecycle.KindGone
	KindConflict    = lifecycle.KindConflict
)

var (
	errorf      = lifecycle.Errorf
	errShutdown = lifecycle.ErrShutdown
	errCanceled = errorf(KindCanceled, "the job was cancelled")
)

// ErrClientLeft ends a job whose connection was dropped. Nobody chose to cancel it, so its client may run it anew.
var ErrClientLeft = errorf(KindCanceled, "the job was cancelled because its client left")

func callerError(err error) *Error {
	if err == nil {
		return nil
	}
	return errorf(KindCaller, "%v", err)
}

func timedOut(timeout time.Duration) *Error {
	return errorf(KindTimeout, "the job did not end within %s (%s)", timeout, config.QueryTimeout.Name())
}

func taskError(f *pb.Failure) *Error {
	kind := KindInternal
	switch f.GetKind() {
	case pb.Failure_CALLER:
		kind = KindCaller
	case pb.Failure_UNAVAILABLE:
		kind = KindUnavailable
	case pb.Failure_INTERNAL:
	}
	return &Error{Kind: kind, Message: f.GetMessage()}
}

// queueError explains why the scheduler gave up on a job that was waiting.
func queueError(reason error, cfg *config.Config) *Error {
	if errors.Is(reason, scheduler.ErrNoWorkers) {
		return errorf(KindUnavailable, "no TaskManager is registered, and none came in time (%s); start one, or check its %s and %s",
			config.NoTaskManagerTimeout.Name(), config.JobManagerRPCAddress.Name(), config.JobManagerRPCPort.Name())
	}
	return errorf(KindUnavailable, "no slot came free within %s (%s), or none with memory for the job", config.QueueTimeout.Get(cfg), config.QueueTimeout.Name())
}

func discarded(cfg *config.Config) *Error {
	return errorf(KindCanceled, "the result was discarded because its client read nothing for %s (%s)", config.ResultIdleTimeout.Get(cfg), config.ResultIdleTimeout.Name())
}
