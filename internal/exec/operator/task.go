package operator

import (
	"context"
	"sync"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/compute/expr"
	"github.com/flottdb/flott/internal/compute/function/user"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
	"github.com/flottdb/flott/internal/exec/joinfilter"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/udf/invoke"
)

// Task is what a TaskManager gives one of a vertex's tasks to run with.
type Task struct {
	// JobID is 32 hexadecimal digits.
	JobID  string
	Graph  *pb.JobGraph
	Vertex int
	// Index is the task's number within its vertex.
	Index int
	// Schemas holds the column types of the whole graph, as jobgraph.Schemas derives them.
	Schemas [][][]types.Type
	// Config is the job's configuration, and Start the time that NOW() gives.
	Config *config.Config
	Start  time.Time

	CPU    CPU
	Memory *memory.Account
	Spill  *spill.Store
	// Files are those that the job may read and write.
	Files *fs.System
	// Functions finds the user functions, by the hashes in Graph.Bundles. It may be nil if the graph declares none.
	Functions invoke.Functions
	// User calls them. The pipeline sets it.
	User user.Set
	// Peers joins the vertex's tasks on this TaskManager.
	Peers *Peers
	// JoinFilters joins all the run's tasks there. It may be nil.
	JoinFilters *joinfilter.Hub

	// Inlet returns the task's end of an incoming edge. The peers share the rows of a broadcast edge:
	// it delivers each row once to a TaskManager, to whichever of them asks.
	Inlet func(edge int) Inlet
	// NextSplit returns a split of the vertex's table that no other task gets, or nil when there are no more.
	NextSplit func(ctx context.Context) (*pb.Split, error)
	// Sink takes the vertex's rows, for its outgoing edges or as the job's result.
	Sink Operator

	// Arena holds scratch space, which is freed after every step is closed.
	Arena vector.Arena
}

// Env returns what the task's expressions are compiled with.
func (t *Task) Env() expr.Env {
	return expr.Env{Arena: &t.Arena, Config: t.Config, Start: t.Start, User: t.User}
}

// Inlet is the receiving end of an edge. It gives up the task's CPU token while it waits.
type Inlet interface {
	// Next returns a batch from any producer, or nil when all have ended.
	// The batch has rows and no selection, and is valid until the next call.
	Next(ctx context.Context) (*vector.Batch, error)
	// NextFrom is Next for the producer task with that index alone. The batch is valid until the next call for that producer.
	NextFrom(ctx context.Context, producer int) (*vector.Batch, error)
	// Close tells the producers that the task wants no more.
	Close()
}

// CPU is one goroutine's claim on the TaskManager's cores. A task holds a token whenever it computes.
type CPU interface {
	// Yield offers the token to a job that has used less CPU. It is cheap, and returns ctx's error once the job is cancelled.
	Yield(ctx context.Context) error
	// Wait gives up the token while wait blocks, and returns wait's error.
	Wait(ctx context.Context, wait func() error) error
	// Waited returns the time spent without a token so far.
	Waited() time.Duration
	// Cores returns the number of tokens that the TaskManager has.
	Cores() int
	// Parallel calls work for each i below n, on up to Cores goroutines, each with a token of its own. It returns when
	// all calls have, with the first error. A panic in one is returned as an error.
	Parallel(ctx context.Context, n int, work func(ctx context.Context, cpu CPU, i int) error) error
}

// Await gives up the CPU until wake is signalled or closed, or ctx ends.
func Await(ctx context.Context, cpu CPU, wake <-chan struct{}) error {
	return cpu.Wait(ctx, func() error {
		select {
		case <-wake:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// Peers lets the tasks that one TaskManager runs of a vertex share state, such as the table of a broadcast join.
type Peers struct {
	// Count is the number of those tasks.
	Count int

	mu     sync.Mutex
	shared map[int]any
	left   int
}

// Leave says that one of the tasks has ended. After the last, each shared state that has a Close method is closed.
func (p *Peers) Leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.left++; p.left < p.Count {
		return
	}
	for _, state := range p.shared {
		if closer, ok := state.(interface{ Close() }); ok {
			closer.Close()
		}
	}
	p.shared = nil
}

// Share returns the state that the peers share at a step of the vertex. The first to ask makes it.
func Share[T any](p *Peers, step int, create func() *T) *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	if state, ok := p.shared[step].(*T); ok {
		return state
	}
	if p.shared == nil {
		p.shared = map[int]any{}
	}
	state := create()
	p.shared[step] = state
	return state
}

// Step is what an operator or source is made with.
type Step struct {
	*Task
	// Position is 0 for the source, and i+1 for the vertex's operator i.
	Position int
	// In and Out are the column types that the step takes and yields.
	In, Out []types.Type
	// BatchSize is the number of rows to aim for in a batch. Input may be larger.
	BatchSize int
	// Next takes an operator's output.
	Next Output
	// Stats takes the step's spilled bytes and sort kernels. The pipeline fills in the rest.
	Stats *pb.OperatorStats
}
