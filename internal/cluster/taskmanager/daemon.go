package taskmanager

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"runtime/debug"
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/procs"
	"github.com/flottdb/flott/internal/cluster/transport"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/wire"
)

const (
	// When every P computes, Go polls the network only every 10 ms. Spare ones keep short queries arriving.
	spareProcs = 2
	// unmanagedMemory is room for the runtime, connections and caches.
	unmanagedMemory = 64 << 20
	// Most of the heap is pooled, and each collection empties the pools of small buffers. The memory limit is the real bound.
	gcPercent = 400
)

// RunDaemon is Serve for a TaskManager that has the process to itself, and so tunes the Go runtime.
// GOMEMLIMIT and GOGC in the environment win.
func (tm *TaskManager) RunDaemon(ctx context.Context, gatherer prometheus.Gatherer) error {
	budget := tm.budget.Limit()
	tm.procs = procs.NewGovernor(int(tm.identity.Cores) + spareProcs)
	memory.LimitIdle(budget / 4)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(budget + budget/2 + unmanagedMemory)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	go memory.ReturnIdle(ctx)
	return tm.Serve(ctx, gatherer)
}

// Serve opens the data and metrics ports, and works for the configured JobManager, or for each leader in turn, until ctx ends.
// It then lets its jobs finish, within the grace period.
func (tm *TaskManager) Serve(parent context.Context, gatherer prometheus.Gatherer) error {
	host, err := tm.advertisedHost()
	if err != nil {
		return err
	}
	security, err := transport.OpenInternal(tm.cfg, tm.log)
	if err != nil {
		return err
	}
	tm.node.Handshake = transport.Handshake(tm.cfg, security)
	data, dataPort, err := tm.listen(config.TaskManagerDataPort)
	if err != nil {
		return err
	}
	defer data.Close()
	status, statusPort, err := tm.listen(config.TaskManagerMetricsPort)
	if err != nil {
		return err
	}
	tm.identity.DataAddress, tm.identity.MetricsPort = net.JoinHostPort(host, strconv.Itoa(dataPort)), uint32(statusPort)
	tm.node.Address = tm.identity.DataAddress
	tm.identity.Id = fmt.Sprintf("%s-%06x", tm.identity.DataAddress, rand.N(1<<24))
	jobManager := "the leader"
	if tm.Finder == nil {
		jobManager = net.JoinHostPort(config.JobManagerRPCAddress.Get(tm.cfg), strconv.Itoa(config.JobManagerRPCPort.Get(tm.cfg)))
	}
	tm.log.Info("TaskManager started", zap.String("id", tm.identity.Id), zap.String("jobmanager", jobManager),
		zap.Stringer("data", data.Addr()), zap.Stringer("metrics", status.Addr()),
		zap.Uint32("slots", tm.identity.Slots), zap.Int64("managedMemory", tm.budget.Limit()))

	ctx, fail := context.WithCancelCause(context.WithoutCancel(parent))
	defer fail(nil)
	defer context.AfterFunc(parent, func() {
		tm.drain()
		fail(nil)
	})()
	dataServer := tm.node.NewServer(transport.CheckUser)
	statusServer := tm.statusServer(status, gatherer)
	var servers sync.WaitGroup
	servers.Go(func() { fail(dataServer.Serve(transport.Secure(data, security))) })
	servers.Go(func() { fail(statusServer.Serve(transport.Limit(status, tm.cfg, func() {}))) })

	if tm.Finder == nil {
		tm.Run(ctx, tm.dial(jobManager))
	} else {
		tm.work(ctx, func(ctx context.Context) error { return tm.Finder(ctx, tm.serveLeader) })
	}

	dataServer.Stop()
	err = statusServer.Close()
	servers.Wait()
	if parent.Err() != nil {
		return nil
	}
	return errors.Join(context.Cause(ctx), err)
}

func (tm *TaskManager) dial(address string) Link {
	return wire.Dial[pb.JobManagerMessage, *pb.JobManagerMessage, *pb.TaskManagerMessage](
		address, pb.JobManagerService_Link_FullMethodName, config.HeartbeatTimeout.Get(tm.cfg), tm.node.Handshake)
}

func (tm *TaskManager) serveLeader(ctx context.Context, address string, epoch uint64) error {
	return fmt.Errorf("the leader of epoch %d at %s: %w", epoch, address, newRegistration(tm, tm.dial(address), epoch).run(ctx))
}

func (tm *TaskManager) advertisedHost() (string, error) {
	if host := config.TaskManagerHost.Get(tm.cfg); host != "" {
		return host, nil
	}
	if host := config.TaskManagerBindHost.Get(tm.cfg); host != "" && !net.ParseIP(host).IsUnspecified() {
		return host, nil
	}
	host, err := os.Hostname()
	if err != nil {
		return "", fmt.Errorf("cannot tell this host's name; set %s: %w", config.TaskManagerHost.Name(), err)
	}
	return host, nil
}

func (tm *TaskManager) listen(port config.Key[int]) (*transport.Listener, int, error) {
	listener, err := transport.Port{Host: config.TaskManagerBindHost, Number: port, Internal: true}.Listen(tm.cfg)
	if err != nil {
		return nil, 0, err
	}
	return listener, listener.Addr().(*net.TCPAddr).Port, nil
}
