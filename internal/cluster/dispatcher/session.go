package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/scheduler"
	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/wire"
)

var errUnexpected = errors.New("the TaskManager sent a message out of turn")

// session is one registration of a TaskManager. It ends when either of its two links does.
type session struct {
	id         scheduler.WorkerID
	info       *pb.Register
	control    *wire.Outbox[*pb.JobManagerMessage]
	links      []context.CancelCauseFunc
	attached   bool
	heard      time.Time
	greeted    time.Time
	usedMemory int64
	// A draining TaskManager gets no more runs, and a dismissed one has been told that it may go.
	draining, dismissed bool
}

func (s *session) send(message *pb.JobManagerMessage) { s.control.Send(message, nil) }

func (s *session) greet(now time.Time) {
	s.greeted = now
	s.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Heartbeat{Heartbeat: &pb.Heartbeat{}}})
}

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

// connection is one link. Its first message binds it to a session.
type connection struct {
	dispatcher  *Dispatcher
	ctx         context.Context
	end         context.CancelCauseFunc
	out         *wire.Outbox[*pb.JobManagerMessage]
	session     *session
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
	if c.session != nil {
		d.lose(c.session, err)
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
	case c.session != nil:
		return d.receive(c.session, message, payload)
	case message.GetRegister() != nil:
		return c.register(message.GetRegister())
	case message.GetAttach() != nil:
		return c.attach(scheduler.WorkerID(message.GetAttach().Session))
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
	for _, old := range d.sessions {
		if old.info.Id == info.Id {
			d.lose(old, errors.New("it registered again"))
		}
	}
	d.lastSession++
	c.session = &session{id: d.lastSession, info: info, control: c.out, links: []context.CancelCauseFunc{c.end}, heard: time.Now()}
	d.sessions[c.session.id] = c.session
	c.session.send(&pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Welcome{Welcome: &pb.Welcome{
		Session: uint64(c.session.id), Epoch: d.epoch, LastRun: uint64(d.lastStarted), HeartbeatTimeoutNanos: int64(config.HeartbeatTimeout.Get(d.cfg)),
	}}})
	return nil
}

func (c *connection) attach(id scheduler.WorkerID) error {
	d := c.dispatcher
	s := d.sessions[id]
	if s == nil || s.attached {
		return errUnexpected
	}
	c.session, s.attached, s.links = s, true, append(s.links, c.end)
	s.greet(time.Now())
	d.log.Info("TaskManager registered", zap.String("id", s.info.Id), zap.Uint32("slots", s.info.Slots))
	if !s.draining {
		d.apply(d.consult().AddWorker(id, int(s.info.Slots), s.info.ManagedMemory/grantedFraction), nil)
	}
	d.sweepAgain()
	close(d.joined)
	d.joined = make(chan struct{})
	return nil
}

func (d *Dispatcher) receive(s *session, message *pb.TaskManagerMessage, payload []byte) error {
	s.heard = time.Now()
	switch m := message.Kind.(type) {
	case *pb.TaskManagerMessage_RunStopped:
		d.stopped(s, m.RunStopped, payload)
	case *pb.TaskManagerMessage_ResultRows:
		if j := d.active[scheduler.JobID(m.ResultRows.Run)]; j != nil && !j.started.IsZero() {
			j.take(int(m.ResultRows.Task), payload)
		} else {
			memory.Free(payload)
		}
	case *pb.TaskManagerMessage_SplitRequest:
		d.grantSplit(s, m.SplitRequest)
	case *pb.TaskManagerMessage_RunFailed:
		if j := d.active[scheduler.JobID(m.RunFailed.Run)]; j != nil {
			d.stop(j, taskError(m.RunFailed.Failure))
		}
	case *pb.TaskManagerMessage_RunProgress:
		if j := d.active[scheduler.JobID(m.RunProgress.Run)]; j != nil {
			j.plan.noteProgress(s.id, m.RunProgress.Done)
		}
	case *pb.TaskManagerMessage_Drain:
		d.withdraw(s)
	case *pb.TaskManagerMessage_Heartbeat:
		s.usedMemory = m.Heartbeat.UsedMemory
	default:
		return errUnexpected
	}
	return nil
}

func (d *Dispatcher) checkSessions(now time.Time) {
	timeout := config.HeartbeatTimeout.Get(d.cfg)
	for _, s := range d.sessions {
		d.dismissIfIdle(s)
		if now.Sub(s.heard) > timeout {
			d.lose(s, fmt.Errorf("it was silent for %s (%s)", timeout, config.HeartbeatTimeout.Name()))
		} else if s.attached && now.Sub(s.greeted) >= wire.HeartbeatInterval(timeout) {
			s.greet(now)
		}
	}
}

// lose ends a session. Its TaskManager stops all its tasks before it registers again.
func (d *Dispatcher) lose(s *session, cause error) {
	if d.sessions[s.id] == nil {
		return
	}
	delete(d.sessions, s.id)
	loss := errorf(KindUnavailable, "TaskManager %s was lost: %v", s.info.Id, cause)
	for _, end := range s.links {
		end(loss)
	}
	if s.dismissed {
		d.log.Info("TaskManager left", zap.String("id", s.info.Id))
	} else if !d.closed {
		d.metrics.lost.Inc()
		d.log.Warn("TaskManager lost", zap.String("id", s.info.Id), zap.Error(cause))
	}
	d.apply(d.consult().RemoveWorker(s.id, time.Now()), loss)
}

// AwaitTaskManagers returns once at least n TaskManagers are registered.
func (d *Dispatcher) AwaitTaskManagers(ctx context.Context, n int) error {
	for {
		d.mu.Lock()
		joined := d.joined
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
