// Package dispatcher runs jobs on TaskManagers: it admits them, acts for the scheduler, hands out splits,
// collects results and statistics, and remembers jobs that have ended.
//
// One lock guards all of it, and nothing blocks while holding it. Each event is handled on the goroutine that brings it,
// so a short job passes through no goroutine of the dispatcher's own. One ticker serves every time-out.
// A job that writes a table, a checkpoint or a durable store has a supervisor, a goroutine that does so between its runs.
package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"google.golang.org/grpc"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/data/wire"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/s3"
	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/blob"
)

// maxTick is how late a time-out may be noticed.
const maxTick = 50 * time.Millisecond

// Dispatcher is safe for concurrent use.
type Dispatcher struct {
	files   *fs.System
	catalog *catalog.Catalog
	cfg     *config.Config
	log     *zap.Logger
	metrics metrics
	epoch   uint64
	ctx     context.Context
	cancel  context.CancelFunc
	ticking sync.WaitGroup
	blobs   *blob.Server

	// local is in memory, and takes the jobs that the configured stores do not.
	stores, local *store.Jobs
	leading       func() error
	owner         string // of checkpoint directories
	supervisors   sync.WaitGroup
	draining      atomic.Bool

	mu        sync.Mutex
	closed    bool
	servers   []*grpc.Server
	scheduler *scheduler.Scheduler
	consulted time.Time // when the scheduler's latest event began
	slow      []*Job    // ended, and yet to be logged

	sessions    map[scheduler.WorkerID]*session
	lastSession scheduler.WorkerID
	joined      chan struct{} // closed when the next TaskManager is ready

	// A job is in jobs until it is forgotten, and in one of the other three: active until its slots are free,
	// then unread while its result waits for the client, and then history.
	jobs                 map[string]*Job
	active               map[scheduler.JobID]*Job
	unread               map[*Job]struct{}
	history              []*Job // oldest first
	lastRun, lastStarted scheduler.JobID
	queuedBytes          int64
	unreadBytes          int64
	historyBytes         int64
	ended                map[State]int

	// Neither an id that is being submitted nor one whose stored records are unreadable is free.
	submitting map[string]chan struct{}
	unreadable map[string]*Error
	// swept has the checkpoint directories that hold no orphans. It is nil if none are to be removed.
	swept map[string]bool
}

// Options are what ties a dispatcher to those before and after it. With the zero value it ends with its process.
type Options struct {
	Stores *store.Jobs
	// Catalog gets the tables that jobs create.
	Catalog *catalog.Catalog
	// Files is the file system that the stores were opened on. The dispatcher closes it.
	Files *fs.System
	// Epoch is the leader's term, and Leading fails, without waiting, once that may be over. Both are zero without an election.
	Epoch   uint64
	Leading func() error
	// Daemon says that no other dispatcher is at work under this cluster id, so checkpoints that it does not know are orphans.
	Daemon bool
}

// New returns a dispatcher with no TaskManagers, which must be closed. The registerer may be nil.
func New(cfg *config.Config, log *zap.Logger, registerer prometheus.Registerer, options Options) *Dispatcher {
	fs.SizeCaches(cfg)
	if options.Files == nil {
		options.Files = s3.System(cfg)
	}
	d := &Dispatcher{
		cfg: cfg, log: log, files: options.Files, catalog: options.Catalog, epoch: cmp.Or(options.Epoch, rand.Uint64()|1),
		local: store.InMemory(options.Files.Unconfined(), cfg), leading: options.Leading, owner: config.ClusterID.Get(cfg),
		submitting: map[string]chan struct{}{}, unreadable: map[string]*Error{},
		scheduler: scheduler.New(scheduler.Limits{
			Capacity: config.QueueCapacity.Get(cfg), Timeout: config.QueueTimeout.Get(cfg), NoWorkerTimeout: config.NoTaskManagerTimeout.Get(cfg),
		}),
		sessions: map[scheduler.WorkerID]*session{}, joined: make(chan struct{}),
		jobs: map[string]*Job{}, active: map[scheduler.JobID]*Job{}, unread: map[*Job]struct{}{}, ended: map[State]int{},
	}
	if d.stores = cmp.Or(options.Stores, d.local); d.leading == nil {
		d.leading = func() error { return nil }
	}
	if options.Daemon {
		d.swept = map[string]bool{}
	} else {
		d.owner += ".embedded"
	}
	d.registerMetrics(registerer)
	d.ctx, d.cancel = context.WithCancel(context.Background())
	d.ticking.Go(d.keepTime)
	return d
}

// Serve accepts TaskManagers over gRPC. It closes the listener, and returns nil after Close.
func (d *Dispatcher) Serve(listener net.Listener) error {
	server := wire.NewServer(config.HeartbeatTimeout.Get(d.cfg))
	pb.RegisterJobManagerServiceServer(server, service{dispatcher: d})
	d.mu.Lock()
	d.servers = append(d.servers, server)
	if d.closed {
		server.Stop()
	}
	d.mu.Unlock()
	if err := server.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// Close suspends the jobs that another JobManager can resume, fails the others, and drops every TaskManager. Closing twice does no harm.
func (d *Dispatcher) Close() {
	defer d.files.Close()
	d.mu.Lock()
	d.closed = true
	for _, j := range d.active {
		d.stop(j, errShutdown)
	}
	for _, s := range d.sessions {
		d.lose(s, errShutdown)
	}
	servers := d.servers
	d.mu.Unlock()

	impatient := time.AfterFunc(patience, d.cancel)
	d.supervisors.Wait()
	impatient.Stop()
	d.cancel()
	d.ticking.Wait()
	for _, server := range servers {
		server.Stop()
	}
}

func (d *Dispatcher) keepTime() {
	ticker := time.NewTicker(min(maxTick, wire.HeartbeatInterval(config.HeartbeatTimeout.Get(d.cfg))))
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			d.tick()
			d.logSlowJobs()
		case <-d.ctx.Done():
			d.logSlowJobs()
			return
		}
	}
}

func (d *Dispatcher) tick() {
	d.mu.Lock()
	defer d.mu.Unlock()
	now, idleTimeout := time.Now(), config.ResultIdleTimeout.Get(d.cfg)
	d.checkSessions(now)
	d.apply(d.consult().Tick(now), nil)
	for _, j := range d.active {
		switch {
		case j.err != nil:
		case j.timeout > 0 && now.Sub(j.submitted) >= j.timeout:
			d.stop(j, timedOut(j.timeout))
		case !j.Writes() && j.result.Idle(now) >= idleTimeout:
			d.stop(j, errorf(KindCanceled, "the job was cancelled because its client read nothing for %s (%s)", idleTimeout, config.ResultIdleTimeout.Name()))
		}
	}
	for j := range d.unread {
		if j.result.Idle(now) >= idleTimeout {
			if !j.Writes() {
				j.result.Abort(d.discarded())
			}
			d.retire(j)
		}
	}
}

func (d *Dispatcher) discarded() *Error {
	return errorf(KindCanceled, "the result was discarded because its client read nothing for %s (%s)", config.ResultIdleTimeout.Get(d.cfg), config.ResultIdleTimeout.Name())
}
