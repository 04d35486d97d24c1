package memory

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// Memory goes back after one to two periods without use. Sooner, and queries a few seconds apart would fault it in again.
	idlePeriod = 15 * time.Second
	// Less than this is not worth a collection.
	minSurplus = 32 << 20
	// A process is busy if it takes more than this fraction of its memory in a period.
	busyFraction = 8
)

// ReturnIdle gives the memory that the process has stopped using back to the system, until ctx ends.
// Go would not: it collects only as the heap grows or after minutes, and then keeps room for the heap to grow again.
func ReturnIdle(ctx context.Context) {
	ticker := time.NewTicker(idlePeriod)
	defer ticker.Stop()
	var t trimmer
	for {
		select {
		case <-ticker.C:
			t.trim()
		case <-ctx.Done():
			return
		}
	}
}

// trimmer remembers what the last period left.
type trimmer struct {
	allocated int64
	// settled is what the process held after it last gave memory back, and dropped what the pool has let go since.
	settled, dropped int64
}

// trim ends a period, and reports whether it gave memory back.
func (t *trimmer) trim() bool {
	dropped, reused := dropUnused()
	heap := readHeap()
	taken := heap.allocated - t.allocated + reused
	t.allocated, t.dropped = heap.allocated, t.dropped+dropped
	if taken > heap.held/busyFraction || max(t.dropped, heap.free, heap.held-t.settled) < minSurplus {
		return false
	}
	runtime.GC() // a sync.Pool lets go only at the second collection
	debug.FreeOSMemory()
	t.settled, t.dropped = readHeap().held, 0
	return true
}

// heapSizes has the bytes ever allocated, those that the process holds of the system's, and the free part of those.
type heapSizes struct{ allocated, held, free int64 }

func readHeap() heapSizes {
	samples := []metrics.Sample{
		{Name: "/gc/heap/allocs:bytes"}, {Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return heapSizes{allocated: value(0), held: value(1) - value(2), free: value(3)}
}
