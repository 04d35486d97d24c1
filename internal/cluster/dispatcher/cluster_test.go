package dispatcher

import (
	"context"
	"errors"
	"maps"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/goleak"
	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/auth"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/taskmanager"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/jobgraph"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type settings = map[string]string

// cluster is a dispatcher and its TaskManagers. At the end of a test it checks that they hold nothing.
type cluster struct {
	testing.TB
	*Dispatcher
	address string
	workers []*prometheus.Registry
	options Options
}

func newCluster(t testing.TB, keys settings) *cluster {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	all := settings{
		"jobmanager.rpc.port": strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), "io.tmp.dirs": t.TempDir(),
		"taskmanager.memory.managed.size": "256mb", "cluster.shutdown.grace-period": "0",
	}
	maps.Copy(all, keys)
	cfg, err := config.Default().With(all)
	if err != nil {
		t.Fatal(err)
	}
	c := &cluster{TB: t, address: listener.Addr().String()}
	c.boot(cfg, listener)
	return c
}

func (c *cluster) boot(cfg *config.Config, listener net.Listener) {
	d := New(cfg, zap.NewNop(), prometheus.NewRegistry(), c.options)
	c.Dispatcher = d
	served := make(chan error)
	go func() { served <- d.Serve(listener) }()
	c.Cleanup(func() {
		d.Close()
		if err := <-served; err != nil {
			c.Error(err)
		}
	})
}

// addWorker starts a TaskManager that uses link, or gRPC if that is nil, and returns what stops it.
func (c *cluster) addWorker(link taskmanager.Link) (stop func()) {
	registry := prometheus.NewRegistry()
	c.workers = append(c.workers, registry)
	tm, before := taskmanager.New(c.cfg, zap.NewNop(), registry), c.Overview().TaskManagers
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if link != nil {
			tm.Run(ctx, link)
		} else if err := tm.Serve(ctx, registry); err != nil {
			c.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	c.Cleanup(func() {
		c.awaitIdle()
		stop()
	})
	if err := c.AwaitTaskManagers(c.Context(), before+1); err != nil {
		c.Fatal(err)
	}
	return stop
}

// eachCluster runs a test with one TaskManager in memory, and with two over gRPC.
func eachCluster(t *testing.T, keys settings, test func(*cluster)) {
	t.Run("in memory", func(t *testing.T) {
		c := newCluster(t, keys)
		c.addWorker(c.Connect)
		test(c)
	})
	t.Run("gRPC", func(t *testing.T) {
		c := newCluster(t, keys)
		c.addWorker(nil)
		c.addWorker(nil)
		test(c)
	})
}

func (c *cluster) await(what string, condition func() bool) {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatalf("gave up waiting for %s: %+v", what, c.Overview())
		}
	}
}

func (c *cluster) awaitIdle() {
	c.Helper()
	c.await("free slots, memory, files and CPU tokens", func() bool {
		held := 0.0
		for _, name := range []string{"slots_used", "memory_used_bytes", "spill_files", "cpu_tokens_used"} {
			held += c.workerGauge(name)
		}
		o := c.Overview()
		return held == 0 && o.Running == 0 && o.FreeSlots == o.Slots
	})
}

func (c *cluster) workerGauge(name string) (sum float64) {
	for _, registry := range c.workers {
		families, err := registry.Gather()
		if err != nil {
			c.Fatal(err)
		}
		for _, family := range families {
			if family.GetName() == "flott_taskmanager_"+name {
				sum += family.Metric[0].GetGauge().GetValue()
			}
		}
	}
	return sum
}

func (c *cluster) submit(g *pb.JobGraph) *Job {
	c.Helper()
	j, err := c.Submit(c.Context(), auth.Admin, Submission{Graph: g})
	if err != nil {
		c.Fatal(err)
	}
	return j
}

func (c *cluster) read(j *Job) (rows []int64, err error) {
	defer j.Close()
	for {
		b, err := j.Next(c.Context())
		if b == nil {
			return rows, err
		}
		rows = append(rows, b.Cols[0].Ints...)
	}
}

func (c *cluster) rows(g *pb.JobGraph) []int64 {
	c.Helper()
	rows, err := c.read(c.submit(g))
	if err != nil {
		c.Fatal(err)
	}
	return rows
}

func (c *cluster) expectError(err error, kind lifecycle.Kind, text string) {
	c.Helper()
	if e, ok := errors.AsType[*lifecycle.Error](err); !ok || e.Kind != kind || !strings.Contains(e.Message, text) {
		c.Fatalf("got %#v, want kind %d with %q", err, kind, text)
	}
}

func (c *cluster) expectEnd(j *Job, state lifecycle.State, kind lifecycle.Kind, text string) {
	c.Helper()
	_, err := c.read(j)
	c.expectError(err, kind, text)
	c.await(string(state), func() bool { return j.Info().State == state })
}

var bigint = types.Type{Kind: types.BigInt}

func literal(n int64) *pb.Expr { return jobgraph.Literal(types.Value{Int: n}, bigint) }

// numbers returns a graph that yields 0 to n-1. The functions below extend such a graph of one column.
func numbers(n, tasks int) *pb.JobGraph {
	return &pb.JobGraph{
		Version: jobgraph.Version, Name: "numbers", Vertices: []*pb.Vertex{values(n, tasks)},
		Columns: jobgraph.FieldsProto([]types.Field{{Name: "n", Type: bigint}}),
	}
}

func values(n, tasks int) *pb.Vertex {
	spec := &pb.Values{Types: []*pb.Type{jobgraph.TypeProto(bigint)}}
	for i := range int64(n) {
		spec.Rows = append(spec.Rows, &pb.Values_Row{Values: []*pb.Expr{literal(i)}})
	}
	return &pb.Vertex{Name: "values", Parallelism: uint32(tasks), Source: &pb.Vertex_Values{Values: spec}}
}

func then(g *pb.JobGraph, op *pb.Operator) *pb.JobGraph {
	last := g.Vertices[len(g.Vertices)-1]
	last.Operators = append(last.Operators, op)
	return g
}

func via(g *pb.JobGraph, edge *pb.Edge, tasks int) *pb.JobGraph {
	edge.From, edge.To = uint32(len(g.Vertices)-1), uint32(len(g.Vertices))
	input := &pb.Input{Edges: []uint32{uint32(len(g.Edges))}}
	g.Edges = append(g.Edges, edge)
	g.Vertices = append(g.Vertices, &pb.Vertex{Name: "input", Parallelism: uint32(tasks), Source: &pb.Vertex_Input{Input: input}})
	return g
}

func gather(g *pb.JobGraph) *pb.JobGraph { return via(g, &pb.Edge{Distribution: pb.Edge_GATHER}, 1) }

// power yields each of n numbers n^joins times, through broadcast cross joins.
func power(n, joins, tasks int) *pb.JobGraph {
	g := numbers(n, tasks)
	for i := range uint32(joins) {
		g.Vertices = append([]*pb.Vertex{values(n, 1)}, g.Vertices...)
		g.Edges = append(g.Edges, &pb.Edge{From: i, To: uint32(joins), Distribution: pb.Edge_BROADCAST})
		then(g, &pb.Operator{Op: &pb.Operator_Join{Join: &pb.Join{BuildEdge: i, Output: []uint32{0}}}})
	}
	return g
}

func endless(tasks int) *pb.JobGraph { return power(1000, 4, tasks) }

// silent computes for ever and yields nothing.
func silent(tasks int) *pb.JobGraph {
	negative := jobgraph.Call("<", types.Type{Kind: types.Boolean}, jobgraph.Column(0, bigint), literal(0))
	return then(endless(tasks), &pb.Operator{Op: &pb.Operator_Filter{Filter: &pb.Filter{Condition: negative}}})
}

func limit(g *pb.JobGraph, count uint64) *pb.JobGraph {
	return then(g, &pb.Operator{Op: &pb.Operator_Limit{Limit: &pb.Limit{Count: &count}}})
}
