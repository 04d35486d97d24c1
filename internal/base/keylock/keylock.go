// Package keylock has a lock for each name, which a context can stop waiting for.
package keylock

import (
	"context"
	"sync"
)

// Locks keeps only the names that are taken. The zero value is ready.
type Locks struct{ taken sync.Map }

// Take waits until nobody else has the name. Unless it fails, End must follow.
func (t *Locks) Take(ctx context.Context, name string) error {
	for mine := make(chan struct{}); ; {
		other, busy := t.taken.LoadOrStore(name, mine)
		if !busy {
			return nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// End gives the name up.
func (t *Locks) End(name string) {
	mine, _ := t.taken.LoadAndDelete(name)
	close(mine.(chan struct{}))
}
