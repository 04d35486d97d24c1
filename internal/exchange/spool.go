package exchange

import (
	"context"
	"slices"

	"github.com/flottdb/flott/internal/memory"
	"github.com/flottdb/flott/internal/operator"
	"github.com/flottdb/flott/internal/spill"
	"github.com/flottdb/flott/internal/types"
	"github.com/flottdb/flott/internal/vector"
)

// spoolBatchBytes ends a batch of wide rows early.
const spoolBatchBytes = 1 << 20

// spool holds all of a task's rows, and then replays them to each edge at that edge's own pace.
// The rows on disk come before those in memory. It implements operator.Operator.
type spool struct {
	run         *Run
	columns     []types.Type
	senders     []*sender
	cpu         CPU
	reservation *memory.Reservation
	file        *spill.File
	batches     []*vector.Batch
	bytes       int64
}

func newSpool(r *Run, vertex int, senders []*sender, cpu CPU) *spool {
	steps := r.Schemas[vertex]
	return &spool{run: r, columns: steps[len(steps)-1], senders: senders, cpu: cpu, reservation: r.Memory.Reserve("a blocking edge")}
}

func (s *spool) Push(_ context.Context, b *vector.Batch) (bool, error) {
	if !slices.ContainsFunc(s.senders, func(to *sender) bool { return to.open.Load() > 0 }) {
		return false, nil
	}
	n := len(s.batches)
	if n == 0 || s.batches[n-1].Len+b.Rows() > s.run.BatchSize || s.batches[n-1].Footprint() > spoolBatchBytes {
		s.batches = append(s.batches, vector.NewBatch(s.columns))
		s.bytes += batchOverhead(len(s.columns))
	}
	last := s.batches[len(s.batches)-1]
	s.bytes -= last.Footprint()
	last.Append(b)
	s.bytes += last.Footprint()
	if s.reservation.Hold(s.bytes) {
		return true, nil
	}
	err := s.spill()
	return err == nil, err
}

// batchOverhead is roughly what the headers of a batch take, which matters when batches are tiny.
func batchOverhead(columns int) int64 { return 64 + 384*int64(columns) }

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = s.run.Spill.Create(); err != nil {
			return faultError{err}
		}
	}
	before := s.file.Size()
	for _, b := range s.batches {
		if err := s.file.Write(b); err != nil {
			return faultError{err}
		}
	}
	s.run.spooled.Add(s.file.Size() - before)
	s.releaseBatches()
	return nil
}

func (s *spool) Finish(ctx context.Context) error {
	// A replay may wait for long and cannot make room meanwhile, so it keeps only a modest part of the budget.
	if s.bytes > s.reservation.Share()/2 {
		if err := s.spill(); err != nil {
			return err
		}
	}
	return s.cpu.Concurrently(ctx, len(s.senders), func(ctx context.Context, cpu operator.CPU, i int) error {
		to := s.senders[i]
		to.cpu = cpu
		if err := s.replay(ctx, to); err != nil {
			return err
		}
		return to.Finish(ctx)
	})
}

func (s *spool) replay(ctx context.Context, to *sender) error {
	push := func(b *vector.Batch) (bool, error) {
		if err := to.cpu.Yield(ctx); err != nil {
			return false, err
		}
		return to.Push(ctx, b)
	}
	if s.file != nil {
		b := vector.NewBatch(s.columns)
		defer b.Release()
		for offset := int64(0); offset < s.file.Size(); {
			var err error
			if offset, err = s.file.ReadAt(offset, b); err != nil {
				return faultError{err}
			}
			if more, err := push(b); !more {
				return err
			}
		}
	}
	for _, b := range s.batches {
		if more, err := push(b); !more {
			return err
		}
	}
	return nil
}

func (s *spool) releaseBatches() {
	for _, b := range s.batches {
		b.Release()
	}
	s.batches, s.bytes = nil, 0
	s.reservation.Release()
}

func (s *spool) Close() {
	s.releaseBatches()
	if s.file != nil {
		s.file.Close()
	}
	for _, to := range s.senders {
		to.Close()
	}
}
