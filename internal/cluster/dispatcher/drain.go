package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
)

// forsakenAfter is how long a finished job's result may lie unread before a drain stops waiting for its client.
const forsakenAfter = 5 * time.Second

// ErrDraining refuses new work. Nothing of it was done, so it can be sent elsewhere or again.
var ErrDraining = errorf(lifecycle.KindUnavailable, "the JobManager is shutting down and takes no new work; try again")

// Accepting returns ErrDraining once Drain has been called.
func (d *Dispatcher) Accepting() error {
	if d.draining.Load() {
		return ErrDraining
	}
	return nil
}

// Ready returns an error unless a new job could run.
func (d *Dispatcher) Ready() error {
	if d.Overview().TaskManagers == 0 {
		return cmp.Or(d.Accepting(), errors.New("no TaskManager is registered"))
	}
	return d.Accepting()
}

// Pending reports whether a protocol has an answer for a client to fetch, apart from those that have lain untouched since before a time.
// Such an answer outlasts its job, as the outcome of a write does.
type Pending func(since time.Time) bool

// Drain refuses new jobs, and returns once the others have ended and been read, the grace period has passed, or ctx ends.
func (d *Dispatcher) Drain(ctx context.Context, protocols ...Pending) {
	grace := config.ShutdownGracePeriod.Get(d.cfg)
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	d.draining.Store(true)
	d.log.Info("draining", zap.Int("jobs", d.unfinished(time.Now())), zap.Duration("gracePeriod", grace))
	ticker := time.NewTicker(maxTick)
	defer ticker.Stop()
	waits := func(pending Pending) bool { return pending(time.Now().Add(-forsakenAfter)) }
	for d.unfinished(time.Now()) > 0 || slices.ContainsFunc(protocols, waits) {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			d.log.Warn("cannot wait any longer for the remaining jobs", zap.Int("jobs", d.unfinished(time.Now())))
			return
		}
	}
}

func (d *Dispatcher) unfinished(now time.Time) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	count := len(d.active)
	for j := range d.history.unread {
		// A client may watch the status of a long job, and turn to its result only once it has ended.
		if min(j.result.Idle(now), now.Sub(j.ended)) < forsakenAfter {
			count++
		}
	}
	return count
}

// dismissIfIdle also waits for the other TaskManagers of each run, which would fail if their links to this one broke.
func (d *Dispatcher) dismissIfIdle(t *taskManager) {
	if !t.draining || t.dismissed {
		return
	}
	for _, j := range d.active {
		if d.scheduler.Running(j.run) && slices.Contains(j.plan.hosts, t) {
			return
		}
	}
	t.dismissed = true
	t.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Drained{Drained: &pb.Drained{}}})
}
