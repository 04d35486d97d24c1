// Package scheduler decides which jobs run on which TaskManagers. It is a state machine with no I/O and no clock:
// each method is an event, and returns the actions that follow from it.
//
// A job takes one slot and a grant of memory on each worker it uses, all in one step, so admission cannot deadlock.
// Jobs start in the order of their submission, except that cheap ones overtake in memory that is kept for them.
// Every accepted job gets exactly one Release, after each of its workers has stopped it or was lost:
//
//	Submit(1, width 2)   Deploy 1 on a, b
//	RemoveWorker(a)      Fail 1, Halt 1 on b
//	Stopped(1, b)        Release 1
package scheduler

import (
	"errors"
	"maps"
	"math"
	"slices"
	"time"
)

// JobID names a job. The caller chooses it.
type JobID uint64

// WorkerID names one registration of a TaskManager. One that returns after a loss has a new ID.
type WorkerID uint64

// The reasons to refuse or fail a job.
var (
	ErrQueueFull    = errors.New("the queue is full")
	ErrQueueTimeout = errors.New("no slot came free in time")
	ErrNoWorkers    = errors.New("no worker is registered")
	ErrWorkerLost   = errors.New("a worker was lost")
)

// Verb says what an Action asks for.
type Verb uint8

// The verbs.
const (
	Deploy  Verb = iota // start the job on Workers; task i of every vertex goes to number i modulo their count
	Fail                // the job has failed because of Reason; a Halt or its Release follows
	Halt                // tell Workers to stop the job
	Release             // the job holds nothing any more
)

// Action is something that the caller must do. Actions are to be done in order.
type Action struct {
	Verb    Verb
	Job     JobID
	Workers []WorkerID
	Reason  error
	// Extra is the memory that a deployed job has on each worker beyond its minimum.
	Extra int64
	// Grants is all that it has on each of Workers.
	Grants []int64
}

// Demand is what a job asks for.
type Demand struct {
	// Width is the number of tasks in its widest vertex.
	Width int
	// Minimum is the memory that it waits for, which its workers share. Extra is how much more it could use on each.
	Minimum, Extra int64
	// Floor is what it needs on each worker, however the minimum is shared out or capped.
	Floor int64
	// Cost is its work, as the bytes that it reads. 0 means that this is unknown.
	Cost int64
}

// Limits bound the admission queue.
type Limits struct {
	Capacity int
	// Timeout bounds a job's wait for a slot, and NoWorkerTimeout its wait while there is no worker at all.
	Timeout, NoWorkerTimeout time.Duration
}

type worker struct {
	id          WorkerID
	slots, used int
	memory      int64
	// charged is what the running jobs count for in each pool.
	charged [pools]int64
}

type job struct {
	id        JobID
	demand    Demand
	submitted time.Time
	holds     []hold // empty while the job is queued
	pool      pool
	halted    bool
	// lacksMemory marks a job that was refused by a worker with a free slot.
	lacksMemory bool
}

// hold is a job's slot on a worker, and the memory that it counts for there, which no report takes below least.
type hold struct {
	worker        *worker
	charge, least int64
}

// Scheduler holds the queue and the slots. It is not safe for concurrent use.
type Scheduler struct {
	limits     Limits
	workers    []*worker
	jobs       map[JobID]*job
	queue      []*job
	emptySince time.Time // when the last worker left
	// moved says that a job which lacked memory has started since the last tick, and movedAt is the last tick that saw it.
	moved   bool
	movedAt time.Time
	actions []Action
}

// New returns a scheduler with no workers.
func New(limits Limits) *Scheduler { return &Scheduler{limits: limits, jobs: map[JobID]*job{}} }

// Submit admits a job, or refuses it with ErrQueueFull.
func (s *Scheduler) Submit(id JobID, demand Demand, now time.Time) ([]Action, error) {
	return s.submit(&job{id: id, demand: demand, submitted: now}, s.limits.Capacity)
}

// Continue is Submit for a further run of work that was admitted before, which a full queue must not end.
func (s *Scheduler) Continue(id JobID, demand Demand, now time.Time) []Action {
	actions, _ := s.submit(&job{id: id, demand: demand, submitted: now}, math.MaxInt)
	return actions
}

func (s *Scheduler) submit(j *job, capacity int) ([]Action, error) {
	if started := len(s.queue) == 0 && s.startFirst(j) || len(s.queue) > 0 && s.cheap(j) && s.start(j, express); !started {
		if len(s.queue) >= capacity {
			return nil, ErrQueueFull
		}
		s.queue = append(s.queue, j)
	}
	s.jobs[j.id] = j
	return s.settle(), nil
}

// Stop ends a job early, whatever the reason. It does nothing to one that is unknown or already stopping.
func (s *Scheduler) Stop(id JobID) []Action {
	if j := s.jobs[id]; j != nil {
		s.stop(j, nil)
	}
	return s.settle()
}

// Stopped records that a worker runs no task of the job any more, which frees that slot.
func (s *Scheduler) Stopped(id JobID, on WorkerID) []Action {
	if j := s.jobs[id]; j != nil && j.vacate(on) && len(j.holds) == 0 {
		s.release(j)
	}
	return s.settle()
}

// Report records the memory that a running job really needs on a worker, which takes the place of its estimate.
func (s *Scheduler) Report(id JobID, on WorkerID, bytes int64) []Action {
	j := s.jobs[id]
	if j == nil || !j.recharge(on, bytes) {
		return nil
	}
	return s.settle()
}

// AddWorker offers a worker's slots, and the memory that jobs may be granted on it.
func (s *Scheduler) AddWorker(id WorkerID, slots int, memory int64) []Action {
	s.workers = append(s.workers, &worker{id: id, slots: slots, memory: memory})
	return s.settle()
}

// Withdraw takes a worker's slots out of use. The jobs that have one keep it.
func (s *Scheduler) Withdraw(id WorkerID) {
	for _, w := range s.workers {
		if w.id == id {
			w.slots = 0
		}
	}
}

// RemoveWorker removes a lost worker, and fails the jobs that it was running.
func (s *Scheduler) RemoveWorker(id WorkerID, now time.Time) []Action {
	i := slices.IndexFunc(s.workers, func(w *worker) bool { return w.id == id })
	if i < 0 {
		return nil
	}
	s.workers, s.emptySince = slices.Delete(s.workers, i, i+1), now
	for _, jobID := range slices.Sorted(maps.Keys(s.jobs)) {
		if j := s.jobs[jobID]; j.vacate(id) {
			s.stop(j, ErrWorkerLost)
		}
	}
	return s.settle()
}

// Tick fails the jobs that have waited too long. A wait for memory counts from when the last such wait ended:
// heavy jobs that take turns in a small budget are not stuck.
func (s *Scheduler) Tick(now time.Time) []Action {
	if s.moved {
		s.moved, s.movedAt = false, now
	}
	for len(s.queue) > 0 {
		j := s.queue[0]
		waited := now.Sub(j.submitted)
		if j.lacksMemory {
			waited = min(waited, now.Sub(s.movedAt))
		}
		if len(s.workers) == 0 && (min(waited, now.Sub(s.emptySince)) >= s.limits.NoWorkerTimeout || waited >= s.limits.Timeout) {
			s.stop(j, ErrNoWorkers)
		} else if waited >= s.limits.Timeout {
			s.stop(j, ErrQueueTimeout)
		} else {
			break
		}
	}
	return s.settle()
}

// Queued returns the number of jobs that wait for a slot.
func (s *Scheduler) Queued() int { return len(s.queue) }

// Running reports whether a job holds a slot.
func (s *Scheduler) Running(id JobID) bool { return s.jobs[id] != nil && len(s.jobs[id].holds) > 0 }

// FreeSlots returns a worker's free slots.
func (s *Scheduler) FreeSlots(id WorkerID) int {
	for _, w := range s.workers {
		if w.id == id {
			return max(w.slots-w.used, 0)
		}
	}
	return 0
}

// Granted returns the memory that running jobs count for on all workers.
func (s *Scheduler) Granted() (bytes int64) {
	for _, w := range s.workers {
		bytes += w.charged[general] + w.charged[express]
	}
	return bytes
}

func (j *job) holdOn(id WorkerID) int {
	return slices.IndexFunc(j.holds, func(h hold) bool { return h.worker.id == id })
}

func (j *job) vacate(id WorkerID) bool {
	i := j.holdOn(id)
	if i < 0 {
		return false
	}
	h := j.holds[i]
	h.worker.used--
	h.worker.charged[j.pool] -= h.charge
	j.holds = slices.Delete(j.holds, i, i+1)
	return true
}

func (j *job) action(verb Verb) Action {
	ids := make([]WorkerID, len(j.holds))
	for i, h := range j.holds {
		ids[i] = h.worker.id
	}
	return Action{Verb: verb, Job: j.id, Workers: ids}
}

func (s *Scheduler) stop(j *job, reason error) {
	first := !j.halted
	j.halted = true
	if first && reason != nil {
		s.actions = append(s.actions, Action{Verb: Fail, Job: j.id, Reason: reason})
	}
	if len(j.holds) == 0 {
		s.queue = slices.DeleteFunc(s.queue, func(queued *job) bool { return queued == j })
		s.release(j)
	} else if first {
		s.actions = append(s.actions, j.action(Halt))
	}
}

func (s *Scheduler) release(j *job) {
	delete(s.jobs, j.id)
	s.actions = append(s.actions, Action{Verb: Release, Job: j.id})
}

// settle starts the jobs that can start, and hands over the event's actions.
func (s *Scheduler) settle() []Action {
	for len(s.queue) > 0 && s.startFirst(s.queue[0]) {
		s.moved = s.moved || s.queue[0].lacksMemory
		s.queue = slices.Delete(s.queue, 0, 1)
	}
	s.overtake()
	actions := s.actions
	s.actions = nil
	return actions
}
