package loader

import (
	"context"
	"time"

	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/udf/abi"
	"github.com/flottdb/flott/internal/udf/invoke"
)

// closeGrace is how long a table function has to return once it is told to stop, before its child is killed.
const closeGrace = 100 * time.Millisecond

type cursor struct {
	*function
	limit int
	// args is nil once it has been sent, and child is set while the function has more rows.
	args  *vector.Batch
	child *child
	// passed holds the rows of args that the function got, and reached is the last of them that has given output.
	passed  []int32
	reached uint64
	sources []int32
}

func (f *function) Table(args *vector.Batch, limit int) invoke.Cursor {
	return &cursor{function: f, args: args, limit: limit}
}

func (c *cursor) Next(ctx context.Context, out *vector.Batch) (sources []int32, err error) {
	c.sources = c.sources[:0]
	out.Reset()
	if args := c.args; args != nil {
		c.args = nil
		if anyPasses(c.signature.Parameters, args) {
			err = c.use(ctx, func(ch *child) error { return c.open(ctx, ch, args, out) })
		}
	}
	for c.child != nil && len(c.sources) == 0 {
		c.child.startRequest()
		var more bool
		if more, err = c.step(ctx, c.child, abi.OpNext, out); !more {
			c.lease.give(c.child, err == nil)
			c.child, err = nil, c.describe(ctx, err)
		}
	}
	if err != nil {
		return nil, err
	}
	return c.sources, nil
}

func (c *cursor) open(ctx context.Context, ch *child, args, out *vector.Batch) error {
	c.passed = append(c.passed[:0], ch.passing(c.signature.Parameters, args)...)
	ch.startRequest()
	ch.appendBatch(args.Cols, c.passed)
	more, err := c.step(ctx, ch, abi.OpOpen, out)
	if !more {
		return err
	}
	if err := c.lease.park(ch); err != nil {
		c.stop(ch)
		return err
	}
	c.child = ch
	return nil
}

// step makes one call and fills out and c.sources. more is false if there is an error.
func (c *cursor) step(ctx context.Context, ch *child, op abi.Op, out *vector.Batch) (more bool, err error) {
	body, more, err := c.send(ctx, ch, op, c.limit)
	if err != nil {
		return false, err
	}
	n, body, err := ch.readBatch(body, 1)
	if err != nil {
		return false, err
	}
	if n > c.limit {
		return false, badReplyf("%d rows, where at most %d were asked for", n, c.limit)
	}
	for _, source := range ch.views[0].Slots {
		if source < c.reached || source >= uint64(len(c.passed)) {
			return false, badReplyf("the source row %d, which is out of order or range", source)
		}
		c.reached = source
		c.sources = append(c.sources, c.passed[source])
	}
	rows, rest, err := ch.readBatch(body, len(out.Cols))
	if err != nil {
		return false, err
	}
	if rows != n || len(rest) > 0 {
		return false, badReplyf("%d rows and %d further bytes, where %d rows were due", rows, len(rest), n)
	}
	out.Len = n
	for i, v := range out.Cols {
		v.Reset(n)
		if err := decode(&ch.views[i], v, vector.Sequence(n)); err != nil {
			return false, err
		}
	}
	return more, nil
}

// stop tells the function to stop, and reports whether it did so cleanly.
func (c *cursor) stop(ch *child) bool {
	ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	ch.startRequest()
	_, _, err := c.send(ctx, ch, abi.OpClose, 0)
	return err == nil
}

func (c *cursor) Close() {
	if c.child != nil {
		c.lease.give(c.child, c.stop(c.child))
	}
	c.args, c.child = nil, nil
}
