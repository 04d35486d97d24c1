package exchange

import (
	"context"
	"slices"

	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// Queue holds the rows of a task's blocking edges. One goroutine fills and settles it; afterwards any number may read it.
type Queue interface {
	// Add copies the rows of b that count.
	Add(ctx context.Context, b *vector.Batch) error
	// Settle ends the input, and returns how much of it is in files.
	Settle(ctx context.Context) (written int64, err error)
	// Each calls visit with each batch in order, on a goroutine that holds cpu, until it reports false.
	Each(ctx context.Context, cpu operator.CPU, visit func(b *vector.Batch) (more bool, err error)) error
	Close()
}

// localQueue is a Queue in memory and spill files.
type localQueue struct{ rows *spill.Queue }

func (q localQueue) Add(_ context.Context, b *vector.Batch) error { return q.rows.Add(b) }

func (q localQueue) Settle(context.Context) (int64, error) {
	err := q.rows.Settle()
	return q.rows.SpilledBytes(), err
}

func (q localQueue) Each(_ context.Context, _ operator.CPU, visit func(*vector.Batch) (bool, error)) error {
	return q.rows.Each(visit)
}

func (q localQueue) Close() { q.rows.Clear() }

// spool holds all of a task's rows, and then replays them to each edge at that edge's own pace.
// It implements operator.Operator.
type spool struct {
	run     *Run
	senders []*sender
	cpu     CPU
	queue   Queue
}

func newSpool(r *Run, vertex, task int, senders []*sender, cpu CPU) *spool {
	s := &spool{run: r, senders: senders, cpu: cpu}
	if r.Spool != nil {
		s.queue = r.Spool(vertex, task)
	} else {
		steps := r.Schemas[vertex]
		s.queue = localQueue{r.Spill.NewQueue(steps[len(steps)-1], r.BatchSize, r.Memory.Reserve("a blocking edge"))}
	}
	return s
}

func (s *spool) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	if !slices.ContainsFunc(s.senders, func(to *sender) bool { return to.open.Load() > 0 }) {
		return false, nil
	}
	err := s.queue.Add(ctx, b)
	return err == nil, err
}

func (s *spool) Finish(ctx context.Context) error {
	written, err := s.queue.Settle(ctx)
	if err != nil {
		return err
	}
	s.run.spooled.Add(written)
	return s.cpu.Concurrently(ctx, len(s.senders), func(ctx context.Context, cpu operator.CPU, i int) error {
		to := s.senders[i]
		to.cpu = cpu
		err := s.queue.Each(ctx, cpu, func(b *vector.Batch) (bool, error) {
			if err := cpu.Yield(ctx); err != nil {
				return false, err
			}
			return to.Push(ctx, b)
		})
		if err != nil {
			return err
		}
		return to.Finish(ctx)
	})
}

func (s *spool) Close() {
	s.queue.Close()
	for _, to := range s.senders {
		to.Close()
	}
}
