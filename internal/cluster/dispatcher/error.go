package dispatcher

import (
	"errors"
	"fmt"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/scheduler"
)

// Kind says whose fault an error is, and whether another attempt may succeed.
type Kind uint8

// The kinds of error.
const (
	KindInternal    Kind = iota // a fault of the cluster
	KindCaller                  // the query, its data or the way its result was read
	KindQueueFull               // refused because too much work is waiting
	KindUnavailable             // a TaskManager, a slot or memory was lacking or lost
	KindCanceled                // by request, or because the client left
	KindTimeout                 // the job's own time limit passed
	KindGone                    // the job has run, and its rows cannot be had again
	KindConflict                // the id is that of another job
)

// Error is why a job was refused or did not finish.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

func errorf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

var (
	errShutdown  = &Error{KindUnavailable, "the JobManager is shutting down"}
	errSuspended = &Error{KindUnavailable, "the JobManager is shutting down; the next one will resume the job"}
	errCanceled  = &Error{KindCanceled, "the job was cancelled"}
)

// ErrClientLeft ends a job whose connection was dropped. Nobody chose to cancel it, so its client may run it anew.
var ErrClientLeft = &Error{KindCanceled, "the job was cancelled because its client left"}

func timedOut(timeout time.Duration) *Error {
	return errorf(KindTimeout, "the job did not end within %s (%s)", timeout, config.QueryTimeout.Name())
}

func taskError(f *pb.Failure) *Error {
	kind := KindInternal
	switch f.GetBlame() {
	case pb.Failure_CALLER:
		kind = KindCaller
	case pb.Failure_UNAVAILABLE:
		kind = KindUnavailable
	case pb.Failure_INTERNAL:
	}
	return &Error{Kind: kind, Message: f.GetMessage()}
}

// queueError explains why the scheduler gave up on a job that was waiting.
func (d *Dispatcher) queueError(reason error) *Error {
	if errors.Is(reason, scheduler.ErrNoWorkers) {
		return errorf(KindUnavailable, "no TaskManager is registered, and none came in time (%s); start one, or check its %s and %s",
			config.NoTaskManagerTimeout.Name(), config.JobManagerRPCAddress.Name(), config.JobManagerRPCPort.Name())
	}
	return errorf(KindUnavailable, "no slot came free within %s (%s), or none with memory for the job", config.QueueTimeout.Get(d.cfg), config.QueueTimeout.Name())
}
