package aggregate

import "github.com/flottdb/flott/internal/data/memory"

// cells is the state of an accumulator that keeps one pointer-free value for each group, zero while the group is empty.
type cells[T any] struct{ of []T }

func (c *cells[T]) Resize(n int) {
	if n == 0 {
		memory.Free(c.of)
		c.of = nil
		return
	}
	c.of = memory.Extend(c.of, n)
}

func (c *cells[T]) Footprint() int64 { return memory.SizeOf(c.of) }
