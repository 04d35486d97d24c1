package dispatcher

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/data/wire"
)

func TestLostWorkerFailsItsJobs(t *testing.T) {
	c := newCluster(t, nil)
	stop := c.addWorker(nil)
	c.addWorker(nil)
	j := c.submit(gather(silent(4)))
	c.await("both to run it", func() bool { return c.workerGauge("slots_used") == 2 })
	stop()
	c.expectEnd(j, lifecycle.StateFailed, lifecycle.KindUnavailable, "TaskManager")
	c.await("one TaskManager", func() bool { return c.Overview().TaskManagers == 1 })
	if rows := c.rows(gather(numbers(9, 4))); len(rows) != 9 {
		t.Errorf("got %v", rows)
	}
}

// frozenLink is an in-memory link whose TaskManager hears everything and, while gate is locked, says nothing.
func (c *cluster) frozenLink(gate *sync.RWMutex) wire.Link[*pb.JobManagerMessage, *pb.TaskManagerMessage] {
	return func(ctx context.Context, out *wire.Outbox[*pb.TaskManagerMessage], handle wire.Handler[*pb.JobManagerMessage]) error {
		return c.serve(ctx, func(ctx context.Context, back *wire.Outbox[*pb.JobManagerMessage], deliver wire.Handler[*pb.TaskManagerMessage]) error {
			return wire.Pipe(out, handle)(ctx, back, func(m *pb.TaskManagerMessage, payload []byte) error {
				gate.RLock()
				defer gate.RUnlock()
				return deliver(m, payload)
			})
		})
	}
}

func TestFrozenWorkerIsLostAndReturns(t *testing.T) {
	c := newCluster(t, settings{"heartbeat.timeout": "1s"})
	var gate sync.RWMutex
	c.addWorker(c.frozenLink(&gate))
	j := c.submit(silent(2))
	gate.Lock()
	_, err := j.Next(t.Context())
	gate.Unlock()
	c.expectError(err, lifecycle.KindUnavailable, "heartbeat.timeout")
	if rows := c.rows(numbers(3, 1)); len(rows) != 3 {
		t.Errorf("got %v", rows)
	}
}

func TestWorkersFindARestartedJobManager(t *testing.T) {
	c := newCluster(t, nil)
	c.addWorker(nil)
	c.addWorker(nil)
	j := c.submit(gather(endless(2)))
	if _, err := j.Next(t.Context()); err != nil {
		t.Fatal(err)
	}
	c.Close()
	c.expectEnd(j, lifecycle.StateFailed, lifecycle.KindUnavailable, "shutting down")

	listener, err := net.Listen("tcp", c.address)
	if err != nil {
		t.Fatal(err)
	}
	c.boot(c.cfg, listener)
	if err := c.AwaitTaskManagers(t.Context(), 2); err != nil {
		t.Fatal(err)
	}
	if rows := c.rows(gather(numbers(9, 2))); len(rows) != 9 {
		t.Errorf("got %v", rows)
	}
}

func TestOtherProtocolVersionIsRefused(t *testing.T) {
	c := newCluster(t, nil)
	out := wire.NewOutbox[*pb.TaskManagerMessage]()
	out.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_Register{Register: &pb.Register{ProtocolVersion: 99, Slots: 1}}}, nil)
	link := wire.Dial[pb.JobManagerMessage, *pb.JobManagerMessage, *pb.TaskManagerMessage](c.address, pb.JobManagerService_Link_FullMethodName, maxTick, nil)
	err := link(t.Context(), out, func(m *pb.JobManagerMessage, _ []byte) error { return fmt.Errorf("got %v", m) })
	if !strings.Contains(err.Error(), "protocol version 99") || len(c.TaskManagers()) > 0 {
		t.Error(err)
	}
}

func TestWorkerServesItsStatus(t *testing.T) {
	c := newCluster(t, settings{"taskmanager.numberOfTaskSlots": "5"})
	c.addWorker(nil)
	c.rows(numbers(1, 1))
	info := c.TaskManagers()[0]
	if info.Slots != 5 || info.FreeSlots != 5 || info.DataPort == 0 || info.ManagedMemory != 256<<20 {
		t.Errorf("%+v", info)
	}
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	expect := func(path string, status int, text string) bool {
		response, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d%s", info.MetricsPort, path))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return err == nil && response.StatusCode == status && strings.Contains(string(body), text)
	}
	if !expect("/metrics", 200, `flott_task_phase_seconds_count{phase="run"} 1`) || !expect("/readyz", 200, "ok") {
		t.Error("a registered TaskManager is not ready, or lacks its metrics")
	}
	c.Close()
	c.await("it not to be ready", func() bool { return expect("/readyz", 503, "not registered") && expect("/healthz", 200, "ok") })
}
