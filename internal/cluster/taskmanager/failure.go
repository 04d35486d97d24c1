package taskmanager

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/cluster/statebackend"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/exec/exchange"
)

const maxFailureBytes = 8 << 10

// fail stops the run and keeps its root cause: the first error that is not the mere echo of a cancellation.
func (r *run) fail(err error) {
	if stack := panicStack(err); stack != nil {
		r.registration.tm.log.Error("a task panicked", zap.String("job", r.jobID), zap.Error(err), zap.ByteString("stack", stack))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.cancel()
	if r.stopped || r.failure != nil && !errors.Is(r.failure, context.Canceled) {
		return
	}
	r.failure = err
	if !errors.Is(err, context.Canceled) {
		failed := &pb.RunFailed{Run: r.id, Failure: r.describe(err)}
		r.registration.control.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_RunFailed{RunFailed: failed}}, nil)
	}
}

func panicStack(err error) []byte {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return f.Stack
	}
	return nil
}

func (r *run) describe(err error) *pb.Failure {
	if err == nil {
		return nil
	}
	var (
		internal  *fault.Error
		exhausted *memory.ExhaustedError
		link      *exchange.LinkError
		backend   *statebackend.Error
	)
	kind, message := pb.Failure_CALLER, err.Error()
	switch {
	case errors.Is(err, context.Canceled):
		kind, message = pb.Failure_UNAVAILABLE, fmt.Sprintf("TaskManager %s stopped the job's tasks", r.registration.tm.identity.Id)
	case errors.As(err, &exhausted), errors.As(err, &link), errors.As(err, &backend):
		kind = pb.Failure_UNAVAILABLE
	case errors.As(err, &internal):
		kind = pb.Failure_INTERNAL
	}
	if len(message) > maxFailureBytes {
		message = message[:maxFailureBytes] + "..."
	}
	// A message may quote damaged data, and protobuf refuses strings that are not UTF-8.
	return &pb.Failure{Kind: kind, Message: strings.ToValidUTF8(message, "\uFFFD")}
}
