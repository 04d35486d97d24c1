package exchange

import (
	"context"
	"net"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/taskmanager/cpu"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/operator"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var columns = []types.Type{{Kind: types.BigInt}, {Kind: types.String}}

const edgeCredit = 64 << 10

// rig is one run on several nodes, joined by loopback gRPC. Vertex 0 produces and vertex 1 consumes.
type rig struct {
	*testing.T
	ctx      context.Context
	fail     context.CancelCauseFunc
	graph    *pb.JobGraph
	budget   *memory.Budget
	spill    *spill.Store
	share    *cpu.Share
	peers    []string
	nodes    []*Node
	servers  []*grpc.Server
	runs     []*Run
	unwanted chan int
	tasks    sync.WaitGroup
}

func newRig(t *testing.T, nodes, producers, consumers int, edges ...*pb.Edge) *rig {
	r := &rig{
		T: t, budget: memory.NewBudget(64 << 20), spill: &spill.Store{Dirs: []string{t.TempDir()}}, share: cpu.NewPool(2).NewShare(),
		graph: &pb.JobGraph{Edges: edges, Vertices: []*pb.Vertex{{Parallelism: uint32(producers)}, {Parallelism: uint32(consumers)}}},
		runs:  make([]*Run, nodes), unwanted: make(chan int, nodes),
	}
	r.ctx, r.fail = context.WithCancelCause(context.Background())
	for _, e := range edges {
		e.To = 1
	}
	var serving sync.WaitGroup
	for range nodes {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		node := NewNode(time.Minute)
		node.Address = listener.Addr().String()
		node.Reset(1, 0)
		server := node.NewServer(func(any) error { return nil })
		serving.Go(func() { _ = server.Serve(listener) })
		r.peers, r.nodes, r.servers = append(r.peers, listener.Addr().String()), append(r.nodes, node), append(r.servers, server)
	}
	t.Cleanup(func() {
		r.fail(nil)
		r.tasks.Wait()
		for i, node := range r.nodes {
			if r.runs[i] != nil {
				r.runs[i].Close()
			}
			node.Close()
			r.servers[i].Stop()
		}
		serving.Wait()
		if r.budget.Used() != 0 || r.spill.Open() != 0 {
			t.Errorf("%d bytes and %d files are still held", r.budget.Used(), r.spill.Open())
		}
	})
	return r
}

func (r *rig) deploy(node int) {
	r.runs[node] = r.nodes[node].Open(1)
	r.runs[node].Start(Plan{
		Graph: r.graph, Schemas: [][][]types.Type{{columns}, {columns}}, Peers: r.peers, Self: node,
		EdgeCredit: edgeCredit, BatchSize: 256, Memory: r.budget.NewAccount(), Spill: r.spill,
		Unwanted: func(int) { r.unwanted <- node }, Fail: r.fail,
	})
}

func (r *rig) deployAll() *rig {
	for node := range r.nodes {
		r.deploy(node)
	}
	return r
}

// start runs a task on its node. The channel is closed when it has ended.
func (r *rig) start(vertex, task int, work func(*Port) error) <-chan struct{} {
	run, done := r.runs[task%len(r.runs)], make(chan struct{})
	r.tasks.Go(func() {
		defer close(done)
		r.share.Run(r.ctx, func(claim *cpu.Claim) {
			port := run.Port(vertex, task, claim)
			defer port.Close()
			if err := work(port); err != nil {
				r.fail(err)
			}
		})
	})
	return done
}

// produce sends the keys from first to just before end, in batches with a selection.
func (r *rig) produce(task int, first, end int64) <-chan struct{} {
	return r.start(0, task, func(p *Port) error {
		for more := true; more && first < end; first += 100 {
			var err error
			if more, err = p.Sink.Push(r.ctx, sparse(first, min(first+100, end))); err != nil {
				return err
			}
		}
		return p.Sink.Finish(r.ctx)
	})
}

func (r *rig) consume(task int, into *[]int64) {
	r.start(1, task, func(p *Port) error { return r.drain(p.Inlet(0).Next, into) })
}

func (r *rig) drain(next func(context.Context) (*vector.Batch, error), into *[]int64) error {
	for {
		b, err := next(r.ctx)
		if b == nil {
			return err
		}
		for i, key := range b.Cols[0].Ints {
			if b.Sel != nil || string(b.Cols[1].Bytes(i)) != strconv.FormatInt(key, 10) {
				r.Errorf("key %d came with %q", key, b.Cols[1].Bytes(i))
			}
		}
		*into = append(*into, b.Cols[0].Ints...)
	}
}

func (r *rig) finish() {
	r.Helper()
	r.tasks.Wait()
	for _, run := range r.runs {
		if err := run.Confirm(r.ctx); err != nil || r.ctx.Err() != nil {
			r.Fatal(context.Cause(r.ctx))
		}
	}
}

func sparse(first, end int64) *vector.Batch {
	var keys, texts []types.Value
	b := &vector.Batch{}
	for key := first; key < end; key++ {
		b.Sel = append(b.Sel, int32(len(keys)+1))
		keys = append(keys, types.Value{Int: -1}, types.Value{Int: key})
		texts = append(texts, types.Value{Null: true}, types.Value{Text: strconv.FormatInt(key, 10)})
	}
	b.Cols, b.Len = []*vector.Vector{vector.FromValues(columns[0], keys...), vector.FromValues(columns[1], texts...)}, len(keys)
	return b
}

func keys(end int64) (list []int64) {
	for key := range end {
		list = append(list, key)
	}
	return list
}

func from(in operator.Inlet, producer int) func(context.Context) (*vector.Batch, error) {
	return func(ctx context.Context) (*vector.Batch, error) { return in.NextFrom(ctx, producer) }
}

func eventually(condition func() bool) {
	for !condition() {
		runtime.Gosched()
	}
}
