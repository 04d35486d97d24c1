package store

import (
	"context"
	"sync"
)

// Turns is a lock for each name, which a context can stop waiting for. The zero value is ready.
type Turns struct{ taken sync.Map }

// Take waits until nobody else has the name. Unless it fails, End must follow.
func (t *Turns) Take(ctx context.Context, name string) error {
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
func (t *Turns) End(name string) {
	mine, _ := t.taken.LoadAndDelete(name)
	close(mine.(chan struct{}))
}
