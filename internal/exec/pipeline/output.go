package pipeline

import (
	"context"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

// output leads from one step to the next.
type output struct {
	clock     *clock
	position  int
	to        operator.Operator
	satisfied bool
}

func (o *output) Push(ctx context.Context, b *vector.Batch) (bool, error) {
	if err := o.clock.cpu.Yield(ctx); err != nil {
		return false, err
	}
	if b.Rows() == 0 || o.satisfied {
		return !o.satisfied, nil
	}
	stats := o.clock.stats[o.position]
	stats.Rows += int64(b.Rows())
	stats.Bytes += estimateBytes(b)
	o.clock.enter(o.position + 1)
	more, err := o.to.Push(ctx, b)
	o.clock.enter(o.position)
	o.satisfied = !more
	return more, err
}

// estimateBytes measures a few strings of each column, since measuring all would cost as much as a cheap operator.
func estimateBytes(b *vector.Batch) int64 {
	const samples = 8
	rows := b.Selected()
	bytes := 8 * len(rows) * len(b.Cols)
	for _, col := range b.Cols {
		if !col.Type.Kind.IsText() {
			continue
		}
		text, taken := 0, 0
		for i := 0; i < len(rows); i += 1 + len(rows)/samples {
			text += int(col.Spans[rows[i]].Len)
			taken++
		}
		bytes += text * len(rows) / taken
	}
	return int64(bytes)
}

// clock charges a task's time, waits excluded, to the step that has control. The sink's counts as the last step's.
type clock struct {
	cpu     operator.CPU
	stats   []*pb.OperatorStats
	start   time.Time
	charged time.Duration
	current int
}

func newClock(cpu operator.CPU, steps int) clock {
	c := clock{cpu: cpu, stats: make([]*pb.OperatorStats, steps), start: time.Now(), charged: -cpu.Waited()}
	all := make([]pb.OperatorStats, steps)
	for i := range all {
		c.stats[i] = &all[i]
	}
	return c
}

func (c *clock) enter(position int) {
	busy := time.Since(c.start) - c.cpu.Waited()
	c.stats[c.current].BusyNanos += int64(busy - c.charged)
	c.charged, c.current = busy, min(position, len(c.stats)-1)
}
