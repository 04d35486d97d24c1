package store

import (
	"time"

	"github.com/flottdb/flott/internal/base/config"
)

// retention decides which results are kept. Queries and writes wait in separate queues, so that neither pushes out the other.
// It is not safe for concurrent use.
type retention[T any] struct {
	capacity int
	ttl      time.Duration
	// dropped, if set, learns of each value that is no longer kept.
	dropped func(T)

	jobs            map[string]*retained[T]
	queries, writes queue[T]
	latest          int64
}

type retained[T any] struct {
	jobID string
	// stamp is when the result was stored, in Unix nanoseconds.
	stamp int64
	value T

	queue        *queue[T]
	older, newer *retained[T]
}

type queue[T any] struct {
	oldest, newest *retained[T]
	length         int
}

func newRetention[T any](cfg *config.Config, dropped func(T)) retention[T] {
	return retention[T]{
		capacity: config.ResultStoreCapacity.Get(cfg), ttl: config.ResultStoreTTL.Get(cfg),
		dropped: dropped, jobs: map[string]*retained[T]{},
	}
}

// nextStamp returns the time, or a later one if the clock is behind that of an earlier result.
func (r *retention[T]) nextStamp(now int64) int64 {
	r.latest = max(now, r.latest+1)
	return r.latest
}

// add keeps a value, unless the job has one with a later stamp. A call of trim must follow.
func (r *retention[T]) add(jobID string, write bool, stamp int64, value T) {
	e := &retained[T]{jobID: jobID, stamp: stamp, value: value, queue: &r.queries}
	if write {
		e.queue = &r.writes
	}
	e.queue.push(e)
	r.latest = max(r.latest, stamp)
	if other := r.jobs[jobID]; other != nil && other.stamp > stamp {
		r.drop(e)
		return
	} else if other != nil {
		r.drop(other)
	}
	r.jobs[jobID] = e
}

// trim drops what is over the capacity or too old.
func (r *retention[T]) trim(now int64) {
	for _, q := range [...]*queue[T]{&r.queries, &r.writes} {
		for q.length > r.capacity || q.length > 0 && r.expired(q.oldest, now) {
			delete(r.jobs, q.oldest.jobID)
			r.drop(q.oldest)
		}
	}
}

func (r *retention[T]) expired(e *retained[T], now int64) bool { return now-e.stamp > int64(r.ttl) }

func (r *retention[T]) drop(e *retained[T]) {
	e.queue.remove(e)
	if r.dropped != nil {
		r.dropped(e.value)
	}
}

// get returns the zero value if the job has none.
func (r *retention[T]) get(jobID string) (value T) {
	if e := r.jobs[jobID]; e != nil && !r.expired(e, time.Now().UnixNano()) {
		return e.value
	}
	return value
}

func (q *queue[T]) push(e *retained[T]) {
	if e.older = q.newest; e.older != nil {
		e.older.newer = e
	} else {
		q.oldest = e
	}
	q.newest = e
	q.length++
}

func (q *queue[T]) remove(e *retained[T]) {
	if e.older != nil {
		e.older.newer = e.newer
	} else {
		q.oldest = e.newer
	}
	if e.newer != nil {
		e.newer.older = e.older
	} else {
		q.newest = e.older
	}
	q.length--
}
