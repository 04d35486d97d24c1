package taskmanager

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/wire"
	"github.com/flottdb/flott/internal/udf/bundle"
)

// anyEpoch is expected of a JobManager that was not elected.
const anyEpoch = 0

const progressInterval = 200 * time.Millisecond

// registration is one spell of work for the JobManager. Its runs end with it.
type registration struct {
	tm               *TaskManager
	link             Link
	epoch            uint64
	control, results *wire.Outbox[*pb.TaskManagerMessage]
	ctx              context.Context
	end              context.CancelCauseFunc
	// active counts the links and the runs.
	active sync.WaitGroup

	began   time.Time
	ticker  *time.Ticker
	heard   atomic.Int64 // since began
	timeout atomic.Int64

	mu   sync.Mutex
	runs map[uint64]*run
}

func newRegistration(tm *TaskManager, link Link, epoch uint64) *registration {
	return &registration{
		tm: tm, link: link, epoch: epoch, began: time.Now(), runs: map[uint64]*run{},
		control: wire.NewOutbox[*pb.TaskManagerMessage](), results: wire.NewOutbox[*pb.TaskManagerMessage](),
	}
}

// run returns why the registration ended, once all its tasks have stopped. The next registration therefore starts with every slot free.
func (s *registration) run(ctx context.Context) error {
	s.ctx, s.end = context.WithCancelCause(ctx)
	s.ticker = time.NewTicker(time.Second)
	defer s.ticker.Stop()
	progress := time.NewTicker(progressInterval)
	defer progress.Stop()
	s.setTimeout(config.HeartbeatTimeout.Get(s.tm.cfg))
	s.control.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_Register{Register: s.tm.identity}}, nil)
	s.open(s.control)
	for s.ctx.Err() == nil {
		select {
		case <-s.ticker.C:
			s.beat()
		case now := <-progress.C:
			s.reportProgress(now)
		case <-s.ctx.Done():
		}
	}
	s.active.Wait()
	s.tm.welcomed.Store(nil)
	s.tm.node.Reset(0, 0)
	return context.Cause(s.ctx)
}

func (s *registration) open(out *wire.Outbox[*pb.TaskManagerMessage]) {
	s.active.Go(func() { s.end(s.link(s.ctx, out, s.handle)) })
}

func (s *registration) setTimeout(timeout time.Duration) {
	s.timeout.Store(int64(timeout))
	s.ticker.Reset(wire.HeartbeatInterval(timeout))
}

func (s *registration) beat() {
	if timeout := time.Duration(s.timeout.Load()); time.Since(s.began)-time.Duration(s.heard.Load()) > timeout {
		s.end(fmt.Errorf("the JobManager was silent for %s (%s)", timeout, config.HeartbeatTimeout.Name()))
		return
	}
	s.control.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_Heartbeat{Heartbeat: &pb.Heartbeat{UsedMemory: s.tm.budget.Used()}}}, nil)
}

// reportProgress leaves out the runs that have only just begun, as most are when they end.
func (s *registration) reportProgress(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.runs {
		if now.Sub(r.watch.Began) >= progressInterval {
			progress := &pb.RunProgress{Run: r.id, Done: r.done.Load(), PinnedMemory: r.account.Review()}
			s.control.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_RunProgress{RunProgress: progress}}, nil)
		}
	}
}

func (s *registration) handle(message *pb.JobManagerMessage, _ []byte) error {
	s.heard.Store(int64(time.Since(s.began)))
	switch m := message.Kind.(type) {
	case *pb.JobManagerMessage_Deploy:
		if err := s.fence(m.Deploy.Epoch); err != nil {
			return err
		}
		s.deploy(m.Deploy)
	case *pb.JobManagerMessage_SplitGrant:
		if r := s.find(m.SplitGrant.Run); r != nil && r.splits[m.SplitGrant.Vertex] != nil {
			r.splits[m.SplitGrant.Vertex].add(m.SplitGrant)
		}
	case *pb.JobManagerMessage_ResultCredit:
		if r := s.find(m.ResultCredit.Run); r != nil {
			r.exchange.CreditResult(int(m.ResultCredit.Task), m.ResultCredit.Bytes)
		}
	case *pb.JobManagerMessage_Halt:
		if r := s.find(m.Halt.Run); r != nil {
			r.cancel()
		}
	case *pb.JobManagerMessage_BlobCollected:
		if hash := m.BlobCollected.Hash; len(hash) == len(bundle.Hash{}) {
			s.tm.blobs.Forget(bundle.Hash(hash))
		}
	case *pb.JobManagerMessage_Welcome:
		if err := s.fence(m.Welcome.Epoch); err != nil {
			return err
		}
		s.setTimeout(time.Duration(m.Welcome.HeartbeatTimeoutNanos))
		s.tm.node.Reset(m.Welcome.Epoch, m.Welcome.LastRun)
		s.tm.welcomed.Store(s)
		s.results.Send(&pb.TaskManagerMessage{Kind: &pb.TaskManagerMessage_Attach{Attach: &pb.Attach{Registration: m.Welcome.Registration}}}, nil)
		s.open(s.results)
	case *pb.JobManagerMessage_Drained:
		return errDrained
	case *pb.JobManagerMessage_Heartbeat:
		// The first one answers Attach.
		if !s.tm.ready.Swap(true) {
			s.tm.log.Info("registered with the JobManager", zap.String("id", s.tm.identity.Id))
		}
	default:
		return fmt.Errorf("the JobManager sent a message that protocol version %d lacks", wire.ProtocolVersion)
	}
	return nil
}

// fence refuses the orders of anyone but the leader, and the leader's own once its term is known to have ended.
func (s *registration) fence(epoch uint64) error {
	switch s.epoch {
	case anyEpoch:
		return nil
	case epoch:
		return context.Cause(s.ctx)
	}
	return fmt.Errorf("refused a JobManager of epoch %d, since the leader's is %d", epoch, s.epoch)
}

func (s *registration) find(id uint64) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs[id]
}

func (s *registration) deploy(deploy *pb.Deploy) {
	r := newRun(s, deploy)
	s.mu.Lock()
	s.runs[r.id] = r
	s.mu.Unlock()
	s.tm.usedSlots.Add(1)
	s.active.Add(1)
	began := s.tm.procs.Begin()
	s.tm.goroutines.start(func() {
		defer s.active.Done()
		r.execute(deploy)
		s.tm.procs.End(began)
		s.tm.usedSlots.Add(-1)
		s.mu.Lock()
		delete(s.runs, r.id)
		s.mu.Unlock()
		r.reportStopped()
	})
}
