package exchange

import (
	"sync"
	"sync/atomic"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

const (
	minWindow = 4 << 10
	maxWindow = 2 << 20
	// An edge keeps a few emptied batches, with their storage, for its senders to fill again.
	maxSpares = 4
)

// edge is a node's part of one edge of a run. The result is an edge too, whose only consumer is the JobManager.
type edge struct {
	run     *Run
	index   int
	spec    *pb.Edge
	columns []types.Type
	window  int64
	// senders and inboxes are indexed by producer and by consumer, and are nil for those on other nodes.
	senders []*sender
	inboxes []*inbox
	// closed marks the consumers that want no more.
	closed []atomic.Bool

	mu     sync.Mutex
	spares []*vector.Batch
}

func newResultEdge(r *Run) *edge {
	last := uint32(len(r.Graph.Vertices) - 1)
	e := &edge{run: r, spec: &pb.Edge{From: last, Distribution: pb.Edge_GATHER}, window: r.ResultCredit, closed: make([]atomic.Bool, 1)}
	e.addSenders()
	return e
}

func newEdge(r *Run, index int, spec *pb.Edge) *edge {
	tasks := int(r.Graph.Vertices[spec.To].Parallelism)
	consumers := tasks
	if spec.Distribution == pb.Edge_BROADCAST {
		consumers = min(tasks, len(r.Peers))
	}
	e := &edge{run: r, index: index, spec: spec, inboxes: make([]*inbox, consumers), closed: make([]atomic.Bool, consumers)}
	e.addSenders()
	channels := len(e.senders)
	if spec.Distribution != pb.Edge_FORWARD {
		channels *= consumers
	}
	e.window = min(max(r.EdgeCredit/int64(channels), minWindow), maxWindow)

	for c := range consumers {
		if r.host(c) == r.Self {
			e.inboxes[c] = newInbox(e, c)
		}
		if e.fedFrom(r.Self, c) {
			r.wanted[spec.From].Add(1)
		}
	}
	for task := r.Self; task < tasks; task += len(r.Peers) {
		e.inboxOf(task).readers++
	}
	return e
}

func (e *edge) addSenders() {
	r, steps := e.run, e.run.Schemas[e.spec.From]
	e.columns = steps[len(steps)-1]
	e.senders = make([]*sender, r.Graph.Vertices[e.spec.From].Parallelism)
	for p := r.Self; p < len(e.senders); p += len(r.Peers) {
		e.senders[p] = newSender(e, p)
	}
}

func (e *edge) inboxOf(task int) *inbox {
	if e.spec.Distribution == pb.Edge_BROADCAST {
		return e.inboxes[e.run.host(task)]
	}
	return e.inboxes[task]
}

// joins reports whether there is a channel between the two.
func (e *edge) joins(producer, consumer int) bool {
	return e.spec.Distribution != pb.Edge_FORWARD || producer%len(e.closed) == consumer
}

// fedFrom reports whether a producer on the host sends to the consumer.
func (e *edge) fedFrom(host, consumer int) bool {
	for p := host; p < len(e.senders); p += len(e.run.Peers) {
		if e.joins(p, consumer) {
			return true
		}
	}
	return false
}

// receive acts on a message from another node, and reports whether it made sense.
func (e *edge) receive(m *pb.DataMessage, payload []byte) bool {
	producer, consumer := int(m.Producer), int(m.Consumer)
	if producer >= len(e.senders) || consumer >= len(e.inboxes) {
		return false
	}
	switch m.Kind {
	case pb.DataMessage_ROWS:
		if e.inboxes[consumer] == nil {
			return false
		}
		e.inboxes[consumer].put(encodedParcel(producer, payload))
	case pb.DataMessage_END:
		e.end(producer)
	case pb.DataMessage_CREDIT:
		e.credit(producer, consumer, m.Bytes)
	case pb.DataMessage_CLOSE:
		e.close(consumer)
	default:
		return false
	}
	return true
}

// tell sends a message to a host, or acts on it if that is this node.
func (e *edge) tell(host int, kind pb.DataMessage_Kind, producer, consumer int, bytes int64) {
	m := &pb.DataMessage{Kind: kind, Edge: uint32(e.index), Producer: uint32(producer), Consumer: uint32(consumer), Bytes: bytes}
	if host == e.run.Self {
		e.receive(m, nil)
	} else {
		e.run.send(host, m, nil)
	}
}

func (e *edge) end(producer int) {
	for c, box := range e.inboxes {
		if box != nil && e.joins(producer, c) {
			box.end(producer)
		}
	}
}

func (e *edge) credit(producer, consumer int, bytes int64) {
	if producer < len(e.senders) && e.senders[producer] != nil {
		e.senders[producer].credit(consumer, bytes)
	}
}

func (e *edge) close(consumer int) {
	if !e.fedFrom(e.run.Self, consumer) || e.closed[consumer].Swap(true) {
		return
	}
	for p, s := range e.senders {
		if s != nil && e.joins(p, consumer) {
			s.open.Add(-1)
			signal(s.wake)
		}
	}
	if e.run.wanted[e.spec.From].Add(-1) == 0 {
		e.run.Unwanted(int(e.spec.From))
	}
}

func (e *edge) newBatch() *vector.Batch {
	e.mu.Lock()
	defer e.mu.Unlock()
	if last := len(e.spares) - 1; last >= 0 {
		b := e.spares[last]
		e.spares = e.spares[:last]
		return b
	}
	return vector.NewBatch(e.columns)
}

func (e *edge) recycle(b *vector.Batch) {
	if b == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.spares) < maxSpares && b.Footprint() <= e.window && e != e.run.result {
		b.Reset()
		e.spares = append(e.spares, b)
	} else {
		b.Release()
	}
}

func (e *edge) release() {
	for _, box := range e.inboxes {
		if box != nil {
			box.shut()
		}
	}
	for _, b := range e.spares {
		b.Release()
	}
	e.spares = nil
}
