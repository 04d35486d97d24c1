package lifecycle

import (
	"fmt"

	"github.com/flottdb/flott/internal/base/config"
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

// Errorf returns an Error of a kind.
func Errorf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// The errors that a change of JobManager causes. ErrReadBefore ends a job that began again although its reader has pages
// from the earlier one.
var (
	ErrShutdown    = &Error{KindUnavailable, "the JobManager is shutting down"}
	ErrSuspended   = &Error{KindUnavailable, "the JobManager is shutting down; the next one will resume the job"}
	ErrManagerLost = &Error{KindUnavailable, "the JobManager was lost while the job ran"}
	ErrReadBefore  = partlyRead(ErrManagerLost)
)

func partlyRead(cause *Error) *Error {
	return Errorf(KindUnavailable, "%v; the job cannot start again, since some of its rows have been read (%s)", cause, config.ShortCutOnSlave.Name())
}

func gaveUp(cause *Error, restarts int) *Error {
	return Errorf(KindUnavailable, "%v; the job had already outlived %d losses (%s)", cause, restarts, config.RecoveryAttempts.Name())
}
