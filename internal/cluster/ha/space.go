package ha

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"go.uber.org/zap"
	"google.golang.org/grpc"
)

const (
	spaceInterval    = 15 * time.Second
	compactionAdvice = "run it with --auto-compaction-mode=periodic --auto-compaction-retention=1m"
)

// ErrFull is the error of a write to an etcd that has reached its quota.
var ErrFull = fmt.Errorf("etcd is full (%w); %s, and free its space with etcdctl's compact, defrag and alarm disarm", rpctypes.ErrNoSpace, compactionAdvice)

// Space is how many bytes of its quota etcd uses. Both are 0 until it has told.
type Space struct{ Used, Quota int64 }

func (s Space) filling() bool { return s.Used > s.Quota/2 }

// Space returns what WatchSpace last learned.
func (e *Etcd) Space() Space { return *cmp.Or(e.space.Load(), &Space{}) }

// Full reports whether etcd refuses writes for lack of space.
func (e *Etcd) Full() bool { return e.full.Load() }

// WatchSpace keeps Space and Full current until ctx ends.
//
// It never compacts. That would drop the history of every key, and the keys that etcd has now do not show whose history it holds.
func (e *Etcd) WatchSpace(ctx context.Context) {
	for e.measure(ctx); pause(ctx, spaceInterval); {
		e.measure(ctx)
	}
}

func (e *Etcd) measure(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// The client's Status would dial a connection of its own.
	status, err := etcdserverpb.NewMaintenanceClient(e.Client.ActiveConnection()).Status(ctx, &etcdserverpb.StatusRequest{})
	if err != nil {
		// If etcd tells only root, it counts as full from one refused write until here. The election reports other failures.
		if refused(rpctypes.Error(err)) {
			e.full.Store(false)
		}
		return
	}
	before, now := e.Space(), Space{Used: status.DbSizeInUse, Quota: cmp.Or(status.DbSizeQuota, e.quota)}
	if now.Quota < 0 {
		now.Quota = e.quota // etcd enforces none
	}
	e.space.Store(&now)
	if now.filling() && !before.filling() {
		e.log.Warn("etcd has used over half of its quota; "+compactionAdvice, zap.Int64("bytes", now.Used), zap.Int64("quota", now.Quota))
	}
	e.setFull(slices.ContainsFunc(status.Errors, func(alarm string) bool { return strings.Contains(alarm, etcdserverpb.AlarmType_NOSPACE.String()) }))
}

func (e *Etcd) setFull(full bool) {
	if was := e.full.Swap(full); full && !was {
		e.log.Error("etcd refuses writes", zap.Error(ErrFull))
	}
}

func (e *Etcd) noteFull(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	if errors.Is(rpctypes.Error(err), rpctypes.ErrNoSpace) {
		e.setFull(true)
		return ErrFull
	}
	return err
}
