package exchange

import (
	"context"
	"sync"
	"sync/atomic"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/fault"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/exec/operator"
)

// Plan is what a TaskManager knows about its part in a run. The callbacks must not block.
type Plan struct {
	Graph *pb.JobGraph
	// Schemas holds the column types of each step of each vertex.
	Schemas [][][]types.Type
	// Peers are the data addresses of the run's TaskManagers. Task i of every vertex runs on number i modulo their count.
	Peers []string
	Self  int
	// EdgeCredit is shared by the channels of one edge, and is the same on every peer.
	EdgeCredit int64
	// ResultCredit is the window of each task of the last vertex.
	ResultCredit int64
	BatchSize    int
	Memory       *memory.Account
	Spill        *spill.Store
	// Spool, if set, returns the queue of a task's blocking edges, in place of one in memory and spill files.
	Spool func(vertex, task int) Queue

	// Result takes an encoded batch of the last vertex, which costs the task wire.Cost until CreditResult returns it.
	// If last is set, the task sends nothing after it.
	Result func(task int, payload []byte, last bool)
	// Keys takes what another TaskManager gave to SendKeys, and reports whether it made sense.
	Keys func(filter int, payload []byte) bool
	// Unwanted says that every consumer of the vertex's local tasks has closed.
	Unwanted func(vertex int)
	// Fail reports an error that no task's call can return. It must end the contexts of the run's calls.
	Fail func(error)
}

// CPU is a task's claim on the cores, with the means to serve several edges at once.
type CPU interface {
	operator.CPU
	// Concurrently is Parallel for calls that may wait for each other.
	Concurrently(ctx context.Context, n int, work func(context.Context, operator.CPU, int) error) error
}

// Run is one run of a job on one node.
type Run struct {
	Plan
	node      *Node
	id, epoch uint64
	links     []*peer
	edges     []*edge
	result    *edge
	// wanted counts, for each vertex, the open consumers of its local tasks.
	wanted        []atomic.Int32
	synced        chan struct{}
	sent, spooled atomic.Int64

	mu      sync.Mutex
	started bool
	closed  bool
	early   []delivery

	ledger struct {
		sync.Mutex
		reservation *memory.Reservation
		bytes       int64
	}
}

// Start lays out the run's channels, and delivers what has arrived for them.
func (r *Run) Start(plan Plan) {
	r.Plan = plan
	r.ledger.reservation = plan.Memory.Reserve("the exchange of rows")
	r.result = newResultEdge(r)
	r.wanted = make([]atomic.Int32, len(plan.Graph.Vertices))
	for i, spec := range plan.Graph.Edges {
		r.edges = append(r.edges, newEdge(r, i, spec))
	}
	if len(plan.Peers) > 1 && len(r.edges) > 0 {
		r.synced = make(chan struct{}, len(plan.Peers))
		if err := checkDistinct(plan.Peers); err != nil {
			r.Fail(err)
		}
		r.node.connect(r)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.early {
		r.dispatch(d.message, d.payload)
	}
	r.started, r.early = true, nil
}

func (r *Run) receive(m *pb.DataMessage, payload []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.closed:
		memory.Free(payload)
	case r.started:
		r.dispatch(m, payload)
	default:
		r.early = append(r.early, delivery{m, payload})
	}
}

func (r *Run) dispatch(m *pb.DataMessage, payload []byte) {
	understood := true
	switch m.Kind {
	case pb.DataMessage_SYNC:
		signal(r.synced)
	case pb.DataMessage_KEYS:
		understood = r.Keys(int(m.Edge), payload)
	default:
		understood = int(m.Edge) < len(r.edges) && r.edges[m.Edge].receive(m, payload)
	}
	if !understood {
		r.Fail(fault.Errorf("another TaskManager sent a message that fits no channel: %v", m))
	}
}

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// host returns the peer that runs a task. The consumers of a broadcast edge are peers, which it maps to themselves.
func (r *Run) host(task int) int { return task % len(r.Peers) }

func (r *Run) send(host int, m *pb.DataMessage, payload []byte) {
	m.Epoch, m.Run = r.epoch, r.id
	r.sent.Add(int64(len(payload)))
	r.node.sent.Add(int64(len(payload)))
	r.links[host].out.Send(m, payload)
}

// SendKeys passes a buffer of package memory to another TaskManager, outside every channel's credit.
func (r *Run) SendKeys(host, filter int, payload []byte) {
	r.send(host, &pb.DataMessage{Kind: pb.DataMessage_KEYS, Edge: uint32(filter)}, payload)
}

// charge books bytes that the channels hold, or with a negative number have let go.
func (r *Run) charge(bytes int64) {
	if bytes == 0 {
		return
	}
	r.ledger.Lock()
	r.ledger.bytes += bytes
	err := r.ledger.reservation.Pin(r.ledger.bytes)
	r.ledger.Unlock()
	if err != nil {
		r.Fail(err)
	}
}

// CreditResult lets a task of the last vertex send more.
func (r *Run) CreditResult(task int, bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.started {
		r.result.credit(task, 0, bytes)
	}
}

// Confirm waits until the peers have everything that the run has sent them. Call it once the tasks have ended.
func (r *Run) Confirm(ctx context.Context) error {
	for host, link := range r.links {
		if link != nil {
			r.send(host, &pb.DataMessage{Kind: pb.DataMessage_SYNC}, nil)
		}
	}
	for range len(r.links) - 1 {
		select {
		case <-r.synced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Traffic returns the bytes that the run has sent to other TaskManagers, and those that it has spooled to disk.
func (r *Run) Traffic() (sent, spooled int64) { return r.sent.Load(), r.spooled.Load() }

// Close frees what the run holds, and drops whatever still arrives. The ports must have been closed.
func (r *Run) Close() {
	r.node.mu.Lock()
	delete(r.node.runs, r.id)
	r.node.mu.Unlock()

	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	discard(r.early)
	r.early = nil
	for _, e := range r.edges {
		e.release()
	}
}
