// Package taskmanager runs the tasks that a JobManager deploys.
package taskmanager

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/procs"
	"github.com/flottdb/flott/internal/cluster/taskmanager/cpu"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/spill"
	"github.com/flottdb/flott/internal/data/wire"
	"github.com/flottdb/flott/internal/exec/exchange"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/s3"
	"github.com/flottdb/flott/internal/udf/blob"
	"github.com/flottdb/flott/internal/udf/disk"
	"github.com/flottdb/flott/internal/udf/loader"
)

const (
	slotsPerCore = 16
	// assumedMemory stands in where the system does not tell its size.
	assumedMemory = 2 << 30
	// The pause before another attempt to register doubles from the first to the second.
	minBackoff, maxBackoff = 20 * time.Millisecond, time.Second
	// A leader that does not answer is about to be replaced, and its successor should not have to wait.
	maxLeaderBackoff = 200 * time.Millisecond
)

// Link leads to the JobManager. Each call is a connection of its own.
type Link = wire.Link[*pb.JobManagerMessage, *pb.TaskManagerMessage]

// Finder waits until a JobManager leads, and returns the outcome of work for it. The context of work ends with that term.
type Finder func(ctx context.Context, work func(ctx context.Context, address string, epoch uint64) error) error

// TaskManager holds one worker's slots, cores, memory and spill files. It is run once, by Run, Serve or RunDaemon.
type TaskManager struct {
	// Profiler, if set before Serve, answers under telemetry.ProfilerPath on the metrics port.
	Profiler http.Handler
	// Finder, if set before Serve, takes the place of the configured JobManager.
	Finder Finder

	cfg        *config.Config
	log        *zap.Logger
	identity   *pb.Register
	cpu        *cpu.Pool
	budget     *memory.Budget
	spill      *spill.Store
	files      *fs.System
	node       *exchange.Node
	goroutines goroutinePool
	procs      *procs.Governor
	timings    timings

	// Bundles come from the JobManager through blobs, or are installed, and run in loaders.
	blobs     *blob.Cache
	installed *disk.Files
	loaders   *loader.Cache

	// welcomed is the registration in which work may come, if there is one.
	welcomed   atomic.Pointer[registration]
	draining   atomic.Bool
	ready      atomic.Bool
	usedSlots  atomic.Int64
	downloaded atomic.Int64
}

// New returns a TaskManager with a CPU token for each core that the process may use. The registerer may be nil.
func New(cfg *config.Config, log *zap.Logger, registerer prometheus.Registerer) *TaskManager {
	cores, physical := runtime.GOMAXPROCS(0), availableMemory()
	slots := cmp.Or(config.TaskSlots.Get(cfg), slotsPerCore*cores)
	managed := cmp.Or(config.ManagedMemory.Get(cfg), physical/2)
	fs.SizeCaches(cfg)
	tm := &TaskManager{
		cfg: cfg,
		log: log,
		identity: &pb.Register{
			ProtocolVersion: wire.ProtocolVersion, Id: fmt.Sprintf("embedded-%06x", rand.N(1<<24)),
			Slots: uint32(slots), Cores: uint32(cores), PhysicalMemory: physical, ManagedMemory: managed,
		},
		cpu:        cpu.NewPool(cores),
		budget:     memory.NewBudget(managed),
		spill:      &spill.Store{Dirs: config.TmpDirs.Get(cfg)},
		files:      s3.System(cfg),
		node:       exchange.NewNode(config.HeartbeatTimeout.Get(cfg)),
		goroutines: goroutinePool{work: make(chan func()), maxIdle: int32(4 * cores)},

		blobs: blob.NewCache(config.TmpDir(cfg), config.BlobCacheSize.Get(cfg)), installed: disk.NewFiles(), loaders: loader.NewCache(cfg),
	}
	tm.registerMetrics(registerer)
	return tm
}

// availableMemory returns the machine's memory, or the container's limit if that is lower.
func availableMemory() int64 {
	size, err := memlimit.FromSystem()
	if err != nil {
		size = assumedMemory
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		size = min(size, limit)
	}
	return int64(size)
}

// Ready reports whether the TaskManager is registered.
func (tm *TaskManager) Ready() bool { return tm.ready.Load() }

// Run works for the JobManager behind link, and registers again whenever the registration is lost.
// It opens no port, and returns once ctx has ended and every task has stopped.
func (tm *TaskManager) Run(ctx context.Context, link Link) {
	tm.work(ctx, func(ctx context.Context) error { return newRegistration(tm, link, anyEpoch).run(ctx) })
}

// work holds one registration after another.
func (tm *TaskManager) work(ctx context.Context, holdRegistration func(context.Context) error) {
	defer tm.files.Close()
	defer tm.blobs.Clear()
	defer tm.loaders.Close()
	defer tm.node.Close()
	defer tm.goroutines.close()
	backoff, longestBackoff, reported := minBackoff, maxBackoff, ""
	if tm.Finder != nil {
		longestBackoff = maxLeaderBackoff
	}
	for {
		err := holdRegistration(ctx)
		registered := tm.ready.Swap(false)
		switch {
		case ctx.Err() != nil || tm.draining.Load():
			return
		case registered:
			tm.log.Warn("lost the JobManager; cancelled all tasks and will register again", zap.Error(err))
			backoff, reported = minBackoff, ""
		case err.Error() != reported:
			tm.log.Warn("cannot register with the JobManager; will keep trying", zap.Error(err))
			reported = err.Error()
		}
		select {
		case <-time.After(backoff):
			backoff = min(2*backoff, longestBackoff)
		case <-ctx.Done():
			return
		}
	}
}
