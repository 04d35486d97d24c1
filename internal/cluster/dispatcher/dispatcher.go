// Package dispatcher runs jobs on TaskManagers. It joins parts that know nothing of each other: the scheduler says where
// a job runs, and its lifecycle what becomes of it; registry holds the TaskManagers, splitAssigner a run's splits,
// and history the jobs that have ended.
//
// One lock guards those, and nothing blocks while holding it. Each event is handled on the goroutine that brings it,
// so a short job passes through no goroutine of the dispatcher's own. One ticker serves every time-out.
// A job that writes a table, a checkpoint or a durable store has a supervisor, a goroutine that does so between its runs,
// through its tableWrite and its recovery.Record.
package dispatcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/recovery"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/cluster/transport"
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

	recovery    *recovery.Manager
	leading     func() error
	supervisors sync.WaitGroup
	draining    atomic.Bool

	mu        sync.Mutex
	closed    bool
	servers   []*grpc.Server
	scheduler *scheduler.Scheduler
	registry  registry
	history   history
	// active has the jobs that have not ended, by their latest run.
	active      map[scheduler.JobID]*Job
	lastRun     scheduler.JobID
	deployed    uint64 // counts runs
	queuedBytes int64

	// Neither an id that is being submitted nor one whose stored records are unreadable is free.
	submitting map[string]chan struct{}
	unreadable map[string]*lifecycle.Error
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
		leading: options.Leading, submitting: map[string]chan struct{}{}, unreadable: map[string]*lifecycle.Error{},
		scheduler: scheduler.New(scheduler.Limits{
			Capacity: config.QueueCapacity.Get(cfg), Timeout: config.QueueTimeout.Get(cfg), NoWorkerTimeout: config.NoTaskManagerTimeout.Get(cfg),
		}),
		registry: newRegistry(config.HeartbeatTimeout.Get(cfg)), history: newHistory(cfg), active: map[scheduler.JobID]*Job{},
	}
	if d.leading == nil {
		d.leading = func() error { return nil }
	}
	d.registerMetrics(registerer)
	d.ctx, d.cancel = context.WithCancel(context.Background())
	d.recovery = recovery.NewManager(d.ctx, recovery.Options{
		Config: cfg, Log: log, Files: d.files, Stores: options.Stores, Leading: d.leading, Daemon: options.Daemon, IsOrphan: d.isOrphan,
	})
	d.ticking.Go(d.keepTime)
	return d
}

// Serve accepts TaskManagers over gRPC. It closes the listener, and returns nil after Close.
func (d *Dispatcher) Serve(listener net.Listener) error {
	server := wire.NewServer(config.HeartbeatTimeout.Get(d.cfg), transport.CheckUser)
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
		j.stop(errShutdown)
	}
	for _, t := range d.registry.members {
		d.lose(t, errShutdown)
	}
	servers := d.servers
	d.mu.Unlock()

	impatient := time.AfterFunc(recovery.Patience, d.cancel)
	d.supervisors.Wait()
	d.recovery.Wait()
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
	for _, t := range d.registry.members {
		d.dismissIfIdle(t)
	}
	for _, t := range d.registry.heartbeat(now) {
		d.lose(t, fmt.Errorf("it was silent for %s (%s)", d.registry.timeout, config.HeartbeatTimeout.Name()))
	}
	d.schedule(time.Now(), d.scheduler.Tick(now), nil)
	for _, j := range d.active {
		switch {
		case j.life.Err() != nil:
		case j.timeout > 0 && now.Sub(j.submitted) >= j.timeout:
			j.stop(timedOut(j.timeout))
		case !j.Writes() && j.result.Idle(now) >= idleTimeout:
			j.stop(errorf(lifecycle.KindCanceled, "the job was cancelled because its client read nothing for %s (%s)", idleTimeout, config.ResultIdleTimeout.Name()))
		}
	}
	for j := range d.history.unread {
		if j.result.Idle(now) >= idleTimeout {
			j.stop(discarded(d.cfg))
		}
	}
}

func (d *Dispatcher) locked(work func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	work()
}
