package sorter

import (
	"context"
	"iter"
)

// CPU is a goroutine's claim on a core.
type CPU interface {
	// Yield lets other work run, and returns an error once the sort should stop.
	Yield(ctx context.Context) error
}

// Parallel calls work for each i below n, perhaps at once, and returns the first error when all calls have returned.
type Parallel func(ctx context.Context, n int, work func(ctx context.Context, cpu CPU, i int) error) error

// stretchRows is the work between yields: well under a millisecond.
const stretchRows = 1 << 14

// pacer yields the CPU at steady intervals. After an error it stops all work, and whatever was being computed is garbage.
type pacer struct {
	ctx  context.Context
	cpu  CPU
	done int
	err  error
}

// step counts work on so many rows, and reports whether to go on.
func (p *pacer) step(rows int) bool {
	if p.done += rows; p.done >= stretchRows && p.err == nil {
		p.done, p.err = 0, p.cpu.Yield(p.ctx)
	}
	return p.err == nil
}

// stretches cuts n rows into ranges, and yields the CPU between them.
func (p *pacer) stretches(n int) iter.Seq2[int, int] { return p.ranges(n, stretchRows) }

// blocks is stretches with ranges that suit an encoder.
func (p *pacer) blocks(n int) iter.Seq2[int, int] { return p.ranges(n, blockRows) }

func (p *pacer) ranges(n, size int) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo := 0; lo < n; lo += size {
			if hi := min(lo+size, n); !p.step(hi-lo) || !yield(lo, hi) {
				return
			}
		}
	}
}
