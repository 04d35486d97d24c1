package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/wire"
)

var errUnexpected = errors.New("the TaskManager sent a message out of turn")

type service struct {
	pb.UnimplementedJobManagerServiceServer
	dispatcher *Dispatcher
}

func (s service) Link(stream pb.JobManagerService_LinkServer) error {
	return s.dispatcher.serve(stream.Context(), wire.Accept[pb.TaskManagerMessage, *pb.TaskManagerMessage, *pb.JobManagerMessage](stream))
}

// Connect is the link of a TaskManager in the same process.
func (d *Dispatcher) Connect(ctx context.Context, out *wire.Outbox[*pb.TaskManagerMessage], handle wire.Handler[*pb.JobManagerMessage]) error {
	return d.serve(ctx, wire.Pipe(out, handle))
}

// connection is one link. Its first message binds it to a TaskManager.
type connection struct {
	dispatcher  *Dispatcher
	ctx         context.Context
	end         context.CancelCauseFunc
	out         *wire.Outbox[*pb.JobManagerMessage]
	peer        *taskManager
	downloading bool
}

func (d *Dispatcher) serve(ctx context.Context, link wire.Link[*pb.TaskManagerMessage, *pb.JobManagerMessage]) error {
	c := &connection{dispatcher: d, out: wire.NewOutbox[*pb.JobManagerMessage]()}
	c.ctx, c.end = context.WithCancelCause(ctx)
	err := link(c.ctx, c.out, c.handle)
	c.end(err)
	if errors.Is(err, context.Canceled) {
		err = wire.ErrClosed
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if c.peer != nil {
		d.lose(c.peer, err)
	}
	return err
}

func (c *connection) handle(message *pb.TaskManagerMessage, payload []byte) error {
	if request := message.GetBlobRequest(); request != nil {
		return c.sendBlob(request)
	}
	d := c.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.closed:
		return errShutdown
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case c.peer != nil:
		return d.receive(c.peer, message, payload)
	case message.GetRegister() != nil:
		return c.register(message.GetRegister())
	case message.GetAttach() != nil:
		return c.attach(scheduler.WorkerID(message.GetAttach().Registration))
	default:
		return errUnexpected
	}
}

func (c *connection) register(info *pb.Register) error {
	d := c.dispatcher
	if info.ProtocolVersion != wire.ProtocolVersion {
		err := fmt.Errorf("TaskManager %.100q speaks protocol version %d, and the JobManager version %d; run the same release on both",
			info.Id, info.ProtocolVersion, wire.ProtocolVersion)
		d.log.Warn("refused a TaskManager", zap.Error(err))
		return err
	}
	for _, old := range d.registry.members {
		if old.info.Id == info.Id {
			d.lose(old, errors.New("it registered again"))
		}
	}
	c.peer = d.registry.register(info, c.out, c.end, &pb.Welcome{Epoch: d.epoch, LastRun: d.deployed})
	return nil
}

func (c *connection) attach(id scheduler.WorkerID) error {
	d := c.dispatcher
	if c.peer = d.registry.attach(id, c.end); c.peer == nil {
		return errUnexpected
	}
	info := c.peer.info
	d.log.Info("TaskManager registered", zap.String("id", info.Id), zap.Uint32("slots", info.Slots))
	if !c.peer.draining {
		d.schedule(time.Now(), d.scheduler.AddWorker(id, int(info.Slots), info.ManagedMemory/grantedFraction), nil)
	}
	d.recovery.SweepAgain()
	return nil
}

func (d *Dispatcher) receive(from *taskManager, message *pb.TaskManagerMessage, payload []byte) error {
	from.heard = time.Now()
	switch m := message.Kind.(type) {
	case *pb.TaskManagerMessage_RunStopped:
		d.stopped(from, m.RunStopped, payload)
	case *pb.TaskManagerMessage_ResultRows:
		if j := d.active[scheduler.JobID(m.ResultRows.Run)]; j != nil && !j.started.IsZero() {
			j.take(int(m.ResultRows.Task), payload)
		} else {
			memory.Free(payload)
		}
	case *pb.TaskManagerMessage_SplitRequest:
		if j := d.active[scheduler.JobID(m.SplitRequest.Run)]; j != nil {
			if grant := j.plan.splits.next(m.SplitRequest); grant != nil {
				from.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_SplitGrant{SplitGrant: grant}})
			}
		}
	case *pb.TaskManagerMessage_RunFailed:
		if j := d.active[scheduler.JobID(m.RunFailed.Run)]; j != nil {
			j.stop(taskError(m.RunFailed.Failure))
		}
	case *pb.TaskManagerMessage_RunProgress:
		if j := d.active[scheduler.JobID(m.RunProgress.Run)]; j != nil {
			j.plan.noteProgress(from.id, m.RunProgress.Done)
			d.schedule(from.heard, d.scheduler.Report(j.run, from.id, m.RunProgress.PinnedMemory), nil)
		}
	case *pb.TaskManagerMessage_Drain:
		from.draining = true
		d.log.Info("TaskManager is draining", zap.String("id", from.info.Id))
		d.scheduler.Withdraw(from.id)
		d.dismissIfIdle(from)
	case *pb.TaskManagerMessage_Heartbeat:
		from.usedMemory = m.Heartbeat.UsedMemory
	default:
		return errUnexpected
	}
	return nil
}

// lose ends a registration. Its TaskManager stops all its tasks before it registers again.
func (d *Dispatcher) lose(t *taskManager, cause error) {
	loss := errorf(lifecycle.KindUnavailable, "TaskManager %s was lost: %v", t.info.Id, cause)
	if !d.registry.remove(t, loss) {
		return
	}
	if t.dismissed {
		d.log.Info("TaskManager left", zap.String("id", t.info.Id))
	} else if !d.closed {
		d.metrics.lost.Inc()
		d.log.Warn("TaskManager lost", zap.String("id", t.info.Id), zap.Error(cause))
	}
	now := time.Now()
	d.schedule(now, d.scheduler.RemoveWorker(t.id, now), loss)
}

// AwaitTaskManagers returns once at least n TaskManagers are registered.
func (d *Dispatcher) AwaitTaskManagers(ctx context.Context, n int) error {
	for {
		d.mu.Lock()
		joined := d.registry.joined
		d.mu.Unlock()
		if d.Overview().TaskManagers >= n {
			return nil
		}
		select {
		case <-joined:
		case <-ctx.Done():
			return ctx.Err()
		case <-d.ctx.Done():
			return errShutdown
		}
	}
}
