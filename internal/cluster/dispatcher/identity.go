package dispatcher

import (
	"context"
	"errors"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/jobid"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/recovery"
)

// ErrDuplicate comes with the job that already has a submission's id. Nothing was run.
var ErrDuplicate = errors.New("a job with that id was submitted before")

// ParseID returns a job id as the dispatcher spells it.
func ParseID(text string) (string, error) {
	id, err := jobid.Parse(text)
	if err != nil {
		return "", errorf(lifecycle.KindCaller, "bad job id %.100q: %v", text, err)
	}
	return id, nil
}

// Find returns the job with an id if it runs, is remembered or has a stored outcome, and otherwise nil.
// It refuses a job that the caller may not see.
func (d *Dispatcher) Find(ctx context.Context, caller auth.Caller, id string) (*Job, error) {
	j, err := d.find(ctx, id, false)
	if j == nil {
		return nil, err
	}
	return j.shownTo(caller)
}

// find waits for a submission of the id that is under way. If told to reserve an id that is free, it makes
// later calls wait until unreserve.
func (d *Dispatcher) find(ctx context.Context, id string, reserve bool) (*Job, error) {
	for {
		d.mu.Lock()
		j, refusal, underWay := d.history.jobs[id], d.unreadable[id], d.submitting[id]
		if d.closed {
			refusal = errShutdown
		}
		if reserve && j == nil && refusal == nil && underWay == nil {
			d.submitting[id] = make(chan struct{})
		}
		d.mu.Unlock()
		switch {
		case refusal != nil:
			return nil, refusal
		case j != nil:
			return j, nil
		case underWay == nil:
			j, err := d.findEnded(ctx, id)
			if reserve && (j != nil || err != nil) {
				d.unreserve(id)
			}
			return j, err
		}
		select {
		case <-underWay:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (d *Dispatcher) unreserve(id string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	close(d.submitting[id])
	delete(d.submitting, id)
}

func (d *Dispatcher) findEnded(ctx context.Context, id string) (*Job, error) {
	result, err := d.recovery.Outcome(ctx, id)
	if err != nil {
		return nil, recovery.StoreError("cannot tell what became of job "+id, err)
	} else if result == nil {
		return nil, nil
	}
	return d.remember(result), nil
}

// remember puts a job that has ended into the history, unless it is there.
func (d *Dispatcher) remember(result *pb.JobResult) *Job {
	d.mu.Lock()
	defer d.mu.Unlock()
	j := d.history.jobs[result.JobId]
	if j == nil {
		j = d.recall(result)
		d.history.jobs[j.ID] = j
		d.history.retire(j)
	}
	return j
}

func (d *Dispatcher) isOrphan(id string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	j := d.history.jobs[id]
	return jobid.Valid(id) && (j == nil || j.plan == nil && j.life.State() != lifecycle.StateSuspended) && d.unreadable[id] == nil && !d.closed && d.leading() == nil
}
