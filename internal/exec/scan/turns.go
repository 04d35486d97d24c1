package scan

import (
	"context"
	"sync"

	"github.com/flottdb/flott/internal/exec/operator"
)

// turns makes the tasks of a scan on one TaskManager read one at a time while memory is short, since a reader's pages
// cannot spill. A task waits only for one that is reading, which never needs it to go on, so this cannot deadlock.
// A nil turns lets a task that has no peers read at once.
type turns struct {
	mu      sync.Mutex
	reading int
	// left, if somebody waits, is closed when a task ends its split.
	left chan struct{}
}

func newTurns(step *operator.Step) *turns {
	if step.Peers == nil || step.Peers.Count <= 1 {
		return nil
	}
	return operator.Share(step.Peers, step.Position, func() *turns { return &turns{} })
}

// enter returns once the task may read a split.
func (t *turns) enter(ctx context.Context, task *operator.Task) error {
	for t != nil {
		left := t.tryEnter(task.Memory.Budget().Crowded())
		if left == nil {
			break
		}
		if err := operator.Await(ctx, task.CPU, left); err != nil {
			return err
		}
	}
	return nil
}

// tryEnter returns nil, or else what to wait for before trying again.
func (t *turns) tryEnter(crowded bool) <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reading == 0 || !crowded {
		t.reading++
		return nil
	}
	if t.left == nil {
		t.left = make(chan struct{})
	}
	return t.left
}

func (t *turns) leave() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reading--; t.left != nil {
		close(t.left)
		t.left = nil
	}
}
