package dispatcher

import (
	"context"
	"maps"
	"net"
	"slices"
	"strconv"
	"time"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/data/wire"
)

// taskManager is one registration of a TaskManager. It ends when either of its two links does.
type taskManager struct {
	id             scheduler.WorkerID
	info           *pb.Register
	control        *wire.Outbox[*pb.JobManagerMessage]
	links          []context.CancelCauseFunc
	attached       bool
	heard, greeted time.Time
	usedMemory     int64
	// A draining TaskManager gets no more runs, and a dismissed one has been told that it may go.
	draining, dismissed bool
}

func (t *taskManager) send(message *pb.JobManagerMessage) { t.control.Send(message, nil) }

func (t *taskManager) greet(now time.Time) {
	t.greeted = now
	t.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Heartbeat{Heartbeat: &pb.Heartbeat{}}})
}

// registry holds the registered TaskManagers, and knows nothing of jobs. It is not safe for concurrent use.
type registry struct {
	timeout time.Duration // of heartbeats
	members map[scheduler.WorkerID]*taskManager
	last    scheduler.WorkerID
	joined  chan struct{} // closed when the next TaskManager is attached
}

func newRegistry(timeout time.Duration) registry {
	return registry{timeout: timeout, members: map[scheduler.WorkerID]*taskManager{}, joined: make(chan struct{})}
}

// register takes a TaskManager's first link, and tells it the number under which to attach its second.
func (r *registry) register(info *pb.Register, control *wire.Outbox[*pb.JobManagerMessage], end context.CancelCauseFunc, welcome *pb.Welcome) *taskManager {
	r.last++
	t := &taskManager{id: r.last, info: info, control: control, links: []context.CancelCauseFunc{end}, heard: time.Now()}
	r.members[t.id] = t
	welcome.Registration, welcome.HeartbeatTimeoutNanos = uint64(t.id), int64(r.timeout)
	t.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Welcome{Welcome: welcome}})
	return t
}

// attach takes a TaskManager's second link. It returns nil if none is expected under that number.
func (r *registry) attach(id scheduler.WorkerID, end context.CancelCauseFunc) *taskManager {
	t := r.members[id]
	if t == nil || t.attached {
		return nil
	}
	t.attached, t.links = true, append(t.links, end)
	t.greet(time.Now())
	close(r.joined)
	r.joined = make(chan struct{})
	return t
}

// remove ends a TaskManager's links, and reports false if it was removed before.
func (r *registry) remove(t *taskManager, cause error) bool {
	if r.members[t.id] == nil {
		return false
	}
	delete(r.members, t.id)
	for _, end := range t.links {
		end(cause)
	}
	return true
}

// heartbeat sends the heartbeats that are due, and returns the TaskManagers that have been silent for too long.
func (r *registry) heartbeat(now time.Time) (silent []*taskManager) {
	for _, t := range r.members {
		if now.Sub(t.heard) > r.timeout {
			silent = append(silent, t)
		} else if t.attached && now.Sub(t.greeted) >= wire.HeartbeatInterval(r.timeout) {
			t.greet(now)
		}
	}
	return silent
}

// describe returns the attached TaskManagers in the order of their registration.
func (r *registry) describe(freeSlots func(scheduler.WorkerID) int) []TaskManagerInfo {
	infos := make([]TaskManagerInfo, 0, len(r.members))
	for _, id := range slices.Sorted(maps.Keys(r.members)) {
		t := r.members[id]
		if !t.attached {
			continue
		}
		info := TaskManagerInfo{
			ID: t.info.Id, DataAddress: t.info.DataAddress, MetricsPort: int(t.info.MetricsPort),
			Slots: int(t.info.Slots), FreeSlots: freeSlots(id), Cores: int(t.info.Cores),
			PhysicalMemory: t.info.PhysicalMemory, ManagedMemory: t.info.ManagedMemory, UsedMemory: t.usedMemory, LastHeartbeat: t.heard,
			Draining: t.draining,
		}
		// An embedded TaskManager has no address, and shows port 0.
		if _, port, err := net.SplitHostPort(info.DataAddress); err == nil {
			info.DataPort, _ = strconv.Atoi(port)
		}
		infos = append(infos, info)
	}
	return infos
}
