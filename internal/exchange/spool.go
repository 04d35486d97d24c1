package exchange

import (
	"context"
	"slices"

	"github.com/flottdb/flott/internal/operator"
	"github.com/flottdb/flott/internal/spill"
	"github.com/flottdb/flott/internal/vector"
)

// spool holds all of a task's rows, and then replays them to each edge at that edge's own pace.
// It implements operator.Operator.
type spool struct {
	run     *Run
	senders []*sender
	cpu     CPU
	queue   *spill.Queue
}

func newSpool(r *Run, vertex int, senders []*sender, cpu CPU) *spool {
	steps := r.Schemas[vertex]
	queue := r.Spill.NewQueue(steps[len(steps)-1], r.BatchSize, r.Memory.Reserve("a blocking edge"))
	return &spool{run: r, senders: senders, cpu: cpu, queue: queue}
}

func (s *spool) Push(_ context.Context, b *vector.Batch) (bool, error) {
	if !slices.ContainsFunc(s.senders, func(to *sender) bool { return to.open.Load() > 0 }) {
		return false, nil
	}
	err := s.queue.Add(b)
	return err == nil, err
}

func (s *spool) Finish(ctx context.Context) error {
	if err := s.queue.Settle(); err != nil {
		return err
	}
	s.run.spooled.Add(s.queue.SpilledBytes())
	return s.cpu.Concurrently(ctx, len(s.senders), func(ctx context.Context, cpu operator.CPU, i int) error {
		to := s.senders[i]
		to.cpu = cpu
		err := s.queue.Each(func(b *vector.Batch) (bool, error) {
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
	s.queue.Clear()
	for _, to := range s.senders {
		to.Close()
	}
}
