// Package exchange moves batches along a job graph's edges, within a TaskManager and between TaskManagers.
//
// Each pair of a producer and a consumer is a channel with a window of byte credits. A producer may overdraw it by one
// batch and then waits, so whatever arrives can always be queued and no receive loop blocks. Rows, ends, credits and closes
// for another TaskManager all travel on the sender's one link to it. A run succeeds on a TaskManager only after Confirm has
// proved that everything it sent has arrived, so a broken link fails the run and never shortens its result.
package exchange

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/wire"
)

// Node is a TaskManager's end of all exchanges. It is safe for concurrent use.
type Node struct {
	// Handshake, if set before the first run, begins each link to another node.
	Handshake wire.Handshake
	// Address, if set before the node serves, is the one that it advertises. It refuses a link that was meant for another.
	Address string

	patience       time.Duration
	ctx            context.Context
	cancel         context.CancelFunc
	background     sync.WaitGroup
	flusher        flusher
	sent, received atomic.Int64

	mu    sync.Mutex
	epoch uint64
	// Runs are deployed in ascending order. An unknown one up to newest has ended, and a later one is yet to come.
	newest uint64
	runs   map[uint64]*Run
	early  map[uint64][]delivery
	peers  map[string]*peer
}

type delivery struct {
	message *pb.DataMessage
	payload []byte
}

// peer is the link to another TaskManager.
type peer struct{ out *wire.Outbox[*pb.DataMessage] }

// LinkError reports that rows could not reach another TaskManager.
type LinkError struct {
	Address string
	Cause   error
}

func (e *LinkError) Error() string {
	return fmt.Sprintf("lost the data connection to the TaskManager at %s: %v", e.Address, e.Cause)
}

// NewNode returns a node that gives up on a connection which stays silent for patience after a ping.
func NewNode(patience time.Duration) *Node {
	n := &Node{patience: patience, runs: map[uint64]*Run{}, early: map[uint64][]delivery{}, peers: map[string]*peer{}}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	return n
}

// Close ends the node's outgoing links. Its runs must have been closed.
func (n *Node) Close() {
	n.Reset(0, 0)
	n.cancel()
	n.background.Wait()
	n.flusher.stop()
}

// Traffic returns the bytes of rows sent to and received from other TaskManagers.
func (n *Node) Traffic() (sent, received int64) { return n.sent.Load(), n.received.Load() }

// Reset makes the node accept only runs of the given epoch that come after lastRun. Epoch 0 accepts none.
func (n *Node) Reset(epoch, lastRun uint64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.epoch, n.newest = epoch, lastRun
	for id := range n.early {
		discard(n.early[id])
	}
	clear(n.early)
}

func discard(deliveries []delivery) {
	for _, d := range deliveries {
		memory.Free(d.payload)
	}
}

// Open announces a run, which keeps what arrives for it until Start. Call it in the order of deployment.
func (n *Node) Open(id uint64) *Run {
	n.mu.Lock()
	defer n.mu.Unlock()
	r := &Run{node: n, id: id, epoch: n.epoch, early: n.early[id]}
	delete(n.early, id)
	for skipped := range n.early {
		if skipped < id {
			discard(n.early[skipped])
			delete(n.early, skipped)
		}
	}
	n.runs[id], n.newest = r, id
	return r
}

// NewServer returns the gRPC server through which other TaskManagers reach the node.
func (n *Node) NewServer(checkUser wire.UserCheck) *grpc.Server {
	server := wire.NewServer(n.patience, checkUser)
	pb.RegisterExchangeServiceServer(server, service{node: n})
	return server
}

type service struct {
	pb.UnimplementedExchangeServiceServer
	node *Node
}

func (s service) Link(stream pb.ExchangeService_LinkServer) error {
	if err := s.node.checkAddressee(stream.Context()); err != nil {
		return err
	}
	back := wire.NewOutbox[*pb.DataMessage]()
	link := wire.Accept[pb.DataMessage, *pb.DataMessage, *pb.DataMessage](stream)
	return link(stream.Context(), back, func(m *pb.DataMessage, payload []byte) error {
		if m.Kind == pb.DataMessage_SYNC {
			back.Send(m, nil)
		} else {
			s.node.receive(m, payload)
		}
		return nil
	})
}

func (n *Node) receive(m *pb.DataMessage, payload []byte) {
	n.received.Add(int64(len(payload)))
	n.mu.Lock()
	current := m.Epoch == n.epoch && n.epoch != 0
	r := n.runs[m.Run]
	if current && m.Run > n.newest {
		n.early[m.Run] = append(n.early[m.Run], delivery{m, payload})
		n.mu.Unlock()
		return
	}
	n.mu.Unlock()
	if !current || r == nil {
		memory.Free(payload)
		return
	}
	r.receive(m, payload)
}

// connect gives r its links. A run never changes links, since a new one would hide what the old one dropped.
func (n *Node) connect(r *Run) {
	n.mu.Lock()
	defer n.mu.Unlock()
	r.links = make([]*peer, len(r.Peers))
	for i, address := range r.Peers {
		if i == r.Self {
			continue
		}
		if n.peers[address] == nil {
			p := &peer{out: wire.NewOutbox[*pb.DataMessage]()}
			n.peers[address] = p
			n.background.Go(func() { n.keep(p, address) })
		}
		r.links[i] = n.peers[address]
	}
}

// keep runs a link until it breaks, and then fails the runs that use it.
func (n *Node) keep(p *peer, address string) {
	link := wire.Dial[pb.DataMessage, *pb.DataMessage, *pb.DataMessage](address, pb.ExchangeService_Link_FullMethodName, n.patience, n.Handshake)
	cause := link(addressedTo(n.ctx, address), p.out, func(m *pb.DataMessage, payload []byte) error {
		n.receive(m, payload)
		return nil
	})
	var affected []*Run
	n.mu.Lock()
	delete(n.peers, address)
	for _, r := range n.runs {
		if slices.Contains(r.links, p) {
			affected = append(affected, r)
		}
	}
	n.mu.Unlock()
	for _, r := range affected {
		r.Fail(&LinkError{Address: address, Cause: explainDial(cause)})
	}
}
