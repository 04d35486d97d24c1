package taskmanager

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/data/wire"
)

func TestOrdersOfAnotherEpochAreRefused(t *testing.T) {
	welcome := func(epoch uint64) *pb.JobManagerMessage {
		return &pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Welcome{Welcome: &pb.Welcome{Epoch: epoch, HeartbeatTimeoutNanos: int64(time.Hour)}}}
	}
	deploy := func(epoch uint64) *pb.JobManagerMessage {
		return &pb.JobManagerMessage{Kind: &pb.JobManagerMessage_Deploy{Deploy: &pb.Deploy{Epoch: epoch, Run: 1}}}
	}
	for _, c := range []struct {
		message  *pb.JobManagerMessage
		replaced bool
		want     string
	}{
		{welcome(6), false, "epoch 6, since the leader's is 7"},
		{welcome(8), false, "epoch 8"},
		{deploy(6), false, "epoch 6"},
		{deploy(0), false, "epoch 0"},
		{deploy(7), true, "replaced"},
	} {
		tm := New(config.Default(), zap.NewNop(), nil)
		tenure, end := context.WithCancelCause(t.Context())
		var refusal error
		link := func(_ context.Context, _ *wire.Outbox[*pb.TaskManagerMessage], handle wire.Handler[*pb.JobManagerMessage]) error {
			if c.replaced {
				end(errors.New("replaced"))
			}
			refusal = handle(c.message, nil)
			return refusal
		}
		if err := newRegistration(tm, link, 7).run(tenure); refusal == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: refused with %v, and ended with %v", c.message, refusal, err)
		}
		end(nil)
		tm.node.Close()
	}
}
