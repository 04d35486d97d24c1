package store

import (
	"context"
	"encoding/binary"
	"sync/atomic"

	"github.com/flottdb/flott/internal/base/keylock"
)

const counterSize = 8

type memoryCounter struct{ last atomic.Uint64 }

func (c *memoryCounter) Next(context.Context) (uint64, error) { return c.last.Add(1), nil }
func (c *memoryCounter) Last(context.Context) (uint64, error) { return c.last.Load(), nil }

func (c *memoryCounter) Clear(context.Context) error {
	c.last.Store(0)
	return nil
}

// durableCounter reads and then writes, in turns. Other JobManagers are kept out by the keyspace's fence.
// As it writes a number and not an increment, a write that is repeated skips nothing.
type durableCounter struct {
	keyspace    Keyspace
	name, jobID string
	turns       *keylock.Locks
}

func (c durableCounter) Next(ctx context.Context) (uint64, error) {
	if err := c.turns.Take(ctx, c.jobID); err != nil {
		return 0, err
	}
	defer c.turns.End(c.jobID)
	last, err := c.Last(ctx)
	if err != nil {
		return 0, err
	}
	if err := c.keyspace.Put(ctx, c.name, KindCounter.Seal(binary.BigEndian.AppendUint64(nil, last+1))); err != nil {
		return 0, err
	}
	return last + 1, nil
}

func (c durableCounter) Last(ctx context.Context) (uint64, error) {
	payload, place, err := KindCounter.Load(ctx, c.keyspace, c.name)
	if err != nil {
		return 0, unlessMissing(err)
	}
	if len(payload) != counterSize {
		return 0, KindCounter.Damaged(place, "it holds no number")
	}
	return binary.BigEndian.Uint64(payload), nil
}

func (c durableCounter) Clear(ctx context.Context) error {
	return KindCounter.Discard(ctx, c.keyspace, c.name)
}
