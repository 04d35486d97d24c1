// Package lifecycle decides what becomes of a job. It is a state machine with no I/O, clock or lock:
// an event returns the actions that follow from it, which the caller does in order.
//
// A job has at most one error, since later ones follow from the first. However it ends, it gets exactly one Release,
// when no task of it is left, and later exactly one Retire:
//
//	Deployed
//	Stop(cancel)   Report, Abort, Halt
//	TasksEnded     Release, Retire
//
// A supervised job outlives its tasks, and is released by Concluded. It is sealed from when its outcome rests with storage,
// and then only its supervisor can fail it.
package lifecycle

// State is a job's state, by Flink's name for it.
type State string

// The states. A job is failing or cancelling until its tasks have stopped, and restarting from a loss until
// its next attempt is deployed. A suspended one is left for the next JobManager.
const (
	StateCreated    State = "CREATED"
	StateRunning    State = "RUNNING"
	StateFinished   State = "FINISHED"
	StateFailing    State = "FAILING"
	StateFailed     State = "FAILED"
	StateCancelling State = "CANCELLING"
	StateCanceled   State = "CANCELED"
	StateRestarting State = "RESTARTING"
	StateSuspended  State = "SUSPENDED"
)

// Verb says what an Action asks for.
type Verb uint8

// The verbs.
const (
	Rewind     Verb = iota // drop the rows of the lost attempt, and tell Rewound whether that could be done
	Restart                // note that an attempt was lost because of Cause, and that the job goes on
	Report                 // note that the job fails because of Cause
	Interrupt              // end the commit's wait for its turn
	Abort                  // give the reader Cause in place of rows
	Halt                   // stop the job's tasks, or take it out of the queue; TasksEnded follows
	EndAttempt             // tell the supervisor that no task is left
	Release                // give up all that the job holds
	Deliver                // declare the result whole, and keep it for the reader
	Retire                 // nobody is to read the result any more
)

// Action is something that the caller must do.
type Action struct {
	Verb  Verb
	Cause *Error
}

// Spec is what a job's course depends on.
type Spec struct {
	// Writes says that the job writes a table, and Durable that its plan outlasts the JobManager.
	Writes, Durable bool
	// A Recoverable job outlives up to MaxRestarts lost attempts.
	Recoverable bool
	MaxRestarts int
}

// Resumable reports whether another JobManager would go on with the job.
func (s Spec) Resumable() bool { return s.Recoverable && s.Durable }

// Job is the state of one job. It is not safe for concurrent use.
type Job struct {
	spec     Spec
	progress State // created, running or restarting
	err      *Error
	restarts int
	// attempted is set once a supervisor has begun an attempt. over and lost are of the latest.
	attempted, over, lost bool
	// committing is set once some JobManager may have begun to change the table.
	sealed, committing bool
	released, retired  bool
}

// New returns a job that is yet to run.
func New(spec Spec) Job { return Job{spec: spec, progress: StateCreated} }

// Resume returns a job that earlier JobManagers began. If its table may have the write already,
// it is too late for a cancel or a time-out to say that it has not.
func Resume(spec Spec, restarts int, committing bool) (Job, []Action) {
	j := Job{spec: spec, progress: StateRestarting, restarts: restarts, sealed: committing, committing: committing}
	var actions []Action
	if restarts > spec.MaxRestarts {
		actions = j.Fail(gaveUp(ErrManagerLost, spec.MaxRestarts))
	}
	return j, actions
}

// Recall returns a retired job that ended with an error, or with none.
func Recall(spec Spec, err *Error) Job {
	return Job{spec: spec, err: err, released: true, retired: true}
}

// BeginAttempt is how a supervisor asks to run tasks. It reports false if the job has failed.
func (j *Job) BeginAttempt() bool {
	if j.err == nil {
		j.attempted, j.over, j.lost = true, false, false
	}
	return j.err == nil
}

// Deployed says that tasks have been sent to TaskManagers.
func (j *Job) Deployed() { j.progress = StateRunning }

// Fail says that something went wrong, which costs the job either its attempt or its life.
func (j *Job) Fail(cause *Error) []Action {
	transient := cause.Kind == KindUnavailable && cause != ErrShutdown && cause != ErrReadBefore
	switch {
	case j.err != nil || !j.Stoppable():
		return nil
	case !transient || !j.spec.Recoverable || !j.attempted:
		return j.fail(cause)
	case j.lost:
		// The news of a failure travels on another link than that of the run's end, and may come after it.
		return nil
	case j.over:
		return j.fail(cause)
	case j.restarts >= j.spec.MaxRestarts:
		return j.fail(gaveUp(cause, j.restarts))
	case j.spec.Writes:
		return j.Rewound(cause, true) // its reader has had nothing
	default:
		return []Action{{Rewind, cause}}
	}
}

// Rewound answers Rewind, before any other event.
func (j *Job) Rewound(cause *Error, ok bool) []Action {
	if !ok {
		return j.fail(partlyRead(cause))
	}
	j.lost, j.progress = true, StateRestarting
	j.restarts++
	return []Action{{Restart, cause}}
}

func (j *Job) fail(cause *Error) []Action {
	j.err = cause
	switch {
	case j.spec.Writes:
		// The client of a write hears of its failure once its files are gone.
		return []Action{{Report, cause}, {Verb: Interrupt}}
	case cause == ErrShutdown && j.spec.Resumable():
		return []Action{{Report, cause}, {Abort, ErrSuspended}}
	default:
		return []Action{{Report, cause}, {Abort, cause}}
	}
}

// Stop is Fail for a job that may be queued or running. Of one that has ended, it gives up the result.
func (j *Job) Stop(cause *Error) []Action {
	switch {
	case !j.released:
		return append(j.Fail(cause), Action{Verb: Halt})
	case j.spec.Writes:
		return j.Fetched() // the count stays, for a client that asks again
	default:
		return append([]Action{{Abort, cause}}, j.Fetched()...)
	}
}

// TasksEnded says that the job is not queued, and that no TaskManager runs a task of it.
func (j *Job) TasksEnded() []Action {
	if !j.attempted {
		return j.release()
	}
	j.over = true
	return []Action{{Verb: EndAttempt}}
}

// BeginCommit seals a job that is about to change its table. It reports false if the job has failed.
func (j *Job) BeginCommit() bool {
	if j.err == nil {
		j.sealed, j.committing = true, true
	}
	return j.err == nil
}

// Unseal says that storage did not finish the job, so that it can run again or fail.
func (j *Job) Unseal() { j.sealed = false }

// Conclude seals a job whose supervisor has no more to run. It reports whether to store no outcome, because the next
// JobManager will go on with the job, or ask the table what became of it.
func (j *Job) Conclude() (suspend bool) {
	j.sealed = true
	return j.err == ErrShutdown && (j.spec.Resumable() || j.committing && j.spec.Durable)
}

// Concluded says that the supervisor is done. If the plan is still stored, the next JobManager has the last word.
func (j *Job) Concluded(planKept bool) []Action {
	if j.err == nil {
		return j.release()
	}
	if planKept {
		j.err = ErrSuspended
	}
	return append([]Action{{Abort, j.err}}, j.release()...)
}

// release is the one way in which a job ends.
func (j *Job) release() []Action {
	j.released = true
	if j.err == nil {
		return []Action{{Verb: Release}, {Verb: Deliver}}
	}
	return append([]Action{{Verb: Release}}, j.Fetched()...)
}

// Fetched says that the reader has had all that it will get.
func (j *Job) Fetched() []Action {
	if j.retired || !j.released {
		return nil
	}
	j.retired = true
	return []Action{{Verb: Retire}}
}

// State returns the state that clients see.
func (j *Job) State() State {
	switch {
	case j.err == nil && !j.released:
		return j.progress
	case j.err == nil:
		return StateFinished
	case j.err == ErrSuspended:
		return StateSuspended
	case j.err.Kind == KindCanceled && j.released:
		return StateCanceled
	case j.err.Kind == KindCanceled:
		return StateCancelling
	case j.released:
		return StateFailed
	default:
		return StateFailing
	}
}

// Err returns why the job does not finish, or nil. It does not change after Release.
func (j *Job) Err() *Error { return j.err }

// Restarts counts the losses that the job has outlived.
func (j *Job) Restarts() int { return j.restarts }

// Stoppable reports whether the job is neither sealed nor released.
func (j *Job) Stoppable() bool { return !j.sealed && !j.released }

// TakesRows reports whether the rows that tasks send still count.
func (j *Job) TakesRows() bool { return !j.lost && !j.over && !j.released }

// AttemptLost reports whether the latest attempt failed, and the job went on.
func (j *Job) AttemptLost() bool { return j.lost }

// Committing reports whether some JobManager may have begun to change the table.
func (j *Job) Committing() bool { return j.committing }

// Retired reports whether the job has had its Retire.
func (j *Job) Retired() bool { return j.retired }
