package exchange

import (
	"context"
	"slices"
	"sync"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/data/wire"
	"github.com/flottdb/flott/internal/exec/operator"
)

const anyProducer = -1

// parcel is a batch in flight: as it is if it comes from this node, and otherwise encoded.
type parcel struct {
	producer int
	cost     int64
	batch    *vector.Batch
	encoded  []byte
}

func encodedParcel(producer int, payload []byte) parcel {
	return parcel{producer: producer, cost: wire.Cost(len(payload)), encoded: payload}
}

// inbox queues what has arrived for one consumer. It has several readers only on a broadcast edge.
type inbox struct {
	edge     *edge
	consumer int
	wake     chan struct{}

	mu      sync.Mutex
	parcels []parcel
	ended   []bool
	running int     // producers that have not ended
	owed    []int64 // credit not yet returned, by producer
	readers int
	closed  bool
}

func newInbox(e *edge, consumer int) *inbox {
	n := len(e.senders)
	box := &inbox{edge: e, consumer: consumer, wake: make(chan struct{}, 1), ended: make([]bool, n), owed: make([]int64, n)}
	for p := range n {
		if box.ended[p] = !e.joins(p, consumer); !box.ended[p] {
			box.running++
		}
	}
	return box
}

func (box *inbox) put(p parcel) {
	box.mu.Lock()
	defer box.mu.Unlock()
	if box.closed {
		box.drop(p)
		return
	}
	box.edge.run.charge(p.cost)
	box.parcels = append(box.parcels, p)
	signal(box.wake)
}

func (box *inbox) drop(p parcel) {
	box.edge.recycle(p.batch)
	memory.Free(p.encoded)
}

func (box *inbox) end(producer int) {
	box.mu.Lock()
	defer box.mu.Unlock()
	if !box.ended[producer] {
		box.ended[producer] = true
		box.running--
		signal(box.wake)
	}
}

// take returns the producer's next parcel if there is one, or else whether none will come.
func (box *inbox) take(producer int) (p parcel, found, ended bool) {
	box.mu.Lock()
	defer box.mu.Unlock()
	i := slices.IndexFunc(box.parcels, func(p parcel) bool { return producer == anyProducer || p.producer == producer })
	if box.readers > 1 && (len(box.parcels) > 1 || box.running == 0) {
		signal(box.wake) // for the next reader
	}
	if i < 0 {
		return parcel{}, false, box.running == 0 || producer != anyProducer && box.ended[producer]
	}
	p = box.parcels[i]
	box.parcels = slices.Delete(box.parcels, i, i+1)
	e := box.edge
	e.run.charge(-p.cost)
	// A producer waits only with a whole window out, so holding back less than a quarter cannot stall it.
	if box.owed[p.producer] += p.cost; box.owed[p.producer] >= e.window/4 && !box.ended[p.producer] {
		e.tell(e.run.host(p.producer), pb.DataMessage_CREDIT, p.producer, box.consumer, box.owed[p.producer])
		box.owed[p.producer] = 0
	}
	return p, true, false
}

// leave closes the inbox once its last reader has left.
func (box *inbox) leave() {
	box.mu.Lock()
	box.readers--
	last, running := box.readers == 0, box.running > 0
	box.mu.Unlock()
	if !last {
		return
	}
	box.shut()
	// On a forward edge, the peers of a producer that has ended are unwanted only once its consumer is counted as closed.
	if e := box.edge; running || e.spec.Distribution == pb.Edge_FORWARD {
		for host := range e.run.Peers {
			if e.fedFrom(host, box.consumer) {
				e.tell(host, pb.DataMessage_CLOSE, 0, box.consumer, 0)
			}
		}
	}
}

func (box *inbox) shut() {
	box.mu.Lock()
	defer box.mu.Unlock()
	for _, p := range box.parcels {
		box.edge.run.charge(-p.cost)
		box.drop(p)
	}
	box.parcels, box.closed = nil, true
}

// inlet is one task's reader of an inbox. It implements operator.Inlet.
type inlet struct {
	inbox *inbox
	cpu   operator.CPU
	// lent holds the batches that the task is reading: that of Next, then that of NextFrom for each producer.
	lent   []*vector.Batch
	closed bool
}

func (in *inlet) Next(ctx context.Context) (*vector.Batch, error) {
	return in.NextFrom(ctx, anyProducer)
}

func (in *inlet) NextFrom(ctx context.Context, producer int) (*vector.Batch, error) {
	e, slot := in.inbox.edge, producer+1
	if slot >= len(in.lent) {
		in.lent = append(in.lent, make([]*vector.Batch, slot+1-len(in.lent))...)
	}
	e.recycle(in.lent[slot])
	in.lent[slot] = nil
	for !in.closed {
		p, found, ended := in.inbox.take(producer)
		switch {
		case ended:
			return nil, nil
		case !found:
			if err := operator.Await(ctx, in.cpu, in.inbox.wake); err != nil {
				return nil, err
			}
		case p.batch != nil:
			in.lent[slot] = p.batch
			return p.batch, nil
		default:
			in.lent[slot] = e.newBatch()
			err := in.lent[slot].Decode(p.encoded)
			memory.Free(p.encoded)
			if err != nil {
				return nil, fault.Errorf("rows from the TaskManager at %s: %w", e.run.Peers[e.run.host(p.producer)], err)
			}
			return in.lent[slot], nil
		}
	}
	return nil, nil
}

func (in *inlet) Close() {
	if in.closed {
		return
	}
	for _, b := range in.lent {
		in.inbox.edge.recycle(b)
	}
	in.lent, in.closed = nil, true
	in.inbox.leave()
}
