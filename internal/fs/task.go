package fs

import "context"

// Task is what a task lends to a store whose calls wait on the network. Either field may be nil.
// The store calls them only from the goroutine that is calling it.
type Task struct {
	// Wait calls wait without holding a core.
	Wait func(ctx context.Context, wait func() error) error
	// Charge accounts for the store's buffers, and gives bytes back if they are negative.
	Charge func(bytes int64) error
}

type taskKey struct{}

// WithTask returns a context for the storage calls of a task's own goroutine.
func WithTask(ctx context.Context, t Task) context.Context {
	return context.WithValue(ctx, taskKey{}, t)
}

// TaskOf returns the Task of a context, with neither field nil.
func TaskOf(ctx context.Context) Task {
	t, _ := ctx.Value(taskKey{}).(Task)
	if t.Wait == nil {
		t.Wait = func(_ context.Context, wait func() error) error { return wait() }
	}
	if t.Charge == nil {
		t.Charge = func(int64) error { return nil }
	}
	return t
}

// Span is a range of a file's bytes.
type Span struct{ Offset, Length int64 }

// Expect announces the spans that will be read next, each from its start to its end, and replaces those announced before.
// A remote reader merges near ones and fetches them ahead. It is only a hint, which a local reader ignores.
func Expect(r Reader, spans []Span) {
	if remote, ok := r.(interface{ Expect([]Span) }); ok {
		remote.Expect(spans)
	}
}

// Prefetch announces that a file will soon be read. A remote reader starts to fetch it if it is small.
func Prefetch(r Reader) {
	if remote, ok := r.(interface{ Prefetch() }); ok {
		remote.Prefetch()
	}
}
