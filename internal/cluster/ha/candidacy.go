package ha

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/store"
)

const (
	// Frequent renewals leave most of the lease for riding out an absence of etcd.
	renewalsPerLease = 8
	// The last twentieth of a lease is not relied on, since clocks run at different rates.
	driftShare    = 20
	resignTimeout = time.Second
)

var (
	errExpired  = fmt.Errorf("the lease was not renewed within %s", config.EtcdLeaseTTL.Name())
	errRevoked  = errors.New("the lease or its key is gone from etcd")
	errResigned = errors.New("resigned")
)

// Candidacy is one JobManager's place in the election, from Stand until its lease ends. It leads at most once, and once it
// has ended it never comes back, even if etcd has kept the lease.
//
// The lease is counted from when its renewal was sent, so it ends here before it ends in etcd. That is why the leases of
// the client's concurrency package, which count from the answer, are not used.
type Candidacy struct {
	// Key exists, with Epoch as its create revision, for as long as the candidacy does in etcd.
	Key   string
	Epoch uint64

	etcd    *Etcd
	lease   clientv3.LeaseID
	ctx     context.Context
	end     context.CancelCauseFunc
	elected chan struct{}
	began   time.Time
	expiry  atomic.Int64 // since began
	alarm   *time.Timer
	running sync.WaitGroup
	resign  sync.Once
}

// Stand enters the election, and waits for etcd if it must. It fails only when ctx ends. The candidacy outlasts ctx, and the
// caller must call Resign, however it ends, before it stands again.
func (e *Etcd) Stand(ctx context.Context, self Addresses) (*Candidacy, error) {
	for {
		c, err := e.enter(ctx, self)
		if err == nil {
			e.answered()
			return c, nil
		}
		if !e.retry(ctx, err) {
			return nil, ctx.Err()
		}
	}
}

func (e *Etcd) enter(parent context.Context, self Addresses) (*Candidacy, error) {
	value, err := json.Marshal(record{Version: recordVersion, Addresses: self})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(parent, requestTimeout)
	defer cancel()
	if err := e.revokeAbandoned(ctx); err != nil {
		return nil, err
	}
	began := time.Now()
	lease, err := e.Client.Grant(ctx, int64(e.ttl/time.Second))
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%s%s%x", e.Prefix, electionKeys, int64(lease.ID))
	put, err := e.Client.Put(ctx, key, string(value), clientv3.WithLease(lease.ID))
	if err != nil {
		// The key may have been written all the same.
		e.release(lease.ID)
		return nil, err
	}
	c := &Candidacy{Key: key, Epoch: uint64(put.Header.Revision), etcd: e, lease: lease.ID, elected: make(chan struct{}), began: began}
	c.ctx, c.end = context.WithCancelCause(context.WithoutCancel(parent))
	c.alarm = time.AfterFunc(e.ttl, func() { c.end(errExpired) })
	c.extend(began, lease.TTL)
	c.running.Go(c.keepAlive)
	c.running.Go(c.watch)
	return c, nil
}

// Context ends with the candidacy, and its cause says why.
func (c *Candidacy) Context() context.Context { return c.ctx }

// Await returns nil once the candidate leads, and an error if the candidacy or ctx ends first.
func (c *Candidacy) Await(ctx context.Context) error {
	select {
	case <-c.elected:
	case <-c.ctx.Done():
	case <-ctx.Done():
	}
	if ctx.Err() == nil && c.Leading() == nil {
		return nil
	}
	return errors.Join(ctx.Err(), context.Cause(c.ctx))
}

// Leading returns store.ErrFenced unless the candidate is elected and its lease cannot have run out. It does no I/O, and
// reads the clock itself, since after a pause of the process it may run before any timer has.
func (c *Candidacy) Leading() error {
	if time.Since(c.began) >= time.Duration(c.expiry.Load()) {
		c.end(errExpired)
	}
	select {
	case <-c.elected:
		if c.ctx.Err() == nil {
			return nil
		}
	default:
	}
	return store.ErrFenced
}

// Resign ends the candidacy, and lets the next in line lead at once. If etcd is away, the next Stand sees to that.
func (c *Candidacy) Resign() {
	c.resign.Do(func() {
		c.end(errResigned)
		c.running.Wait()
		c.alarm.Stop()
		c.etcd.release(c.lease)
	})
}

func (e *Etcd) release(lease clientv3.LeaseID) {
	e.abandoned.Store(int64(lease))
	ctx, cancel := context.WithTimeout(context.Background(), resignTimeout)
	defer cancel()
	// On failure it stays abandoned.
	_ = e.revokeAbandoned(ctx)
}

func (e *Etcd) revokeAbandoned(ctx context.Context) error {
	if lease := e.abandoned.Load(); lease != 0 {
		if _, err := e.Client.Revoke(ctx, clientv3.LeaseID(lease)); err != nil && !errors.Is(err, rpctypes.ErrLeaseNotFound) {
			return err
		}
		e.abandoned.Store(0)
	}
	return nil
}

func (c *Candidacy) watch() {
	elect := sync.OnceFunc(func() { close(c.elected) })
	c.etcd.observe(c.ctx, func(candidates []*mvccpb.KeyValue) bool {
		place := slices.IndexFunc(candidates, func(kv *mvccpb.KeyValue) bool {
			return string(kv.Key) == c.Key && uint64(kv.CreateRevision) == c.Epoch
		})
		if place == 0 {
			elect()
		}
		return place < 0
	})
	c.end(errRevoked)
}

func (c *Candidacy) extend(sent time.Time, seconds int64) {
	ttl := time.Duration(seconds) * time.Second
	expiry := sent.Add(ttl - ttl/driftShare)
	c.expiry.Store(int64(expiry.Sub(c.began)))
	c.alarm.Reset(time.Until(expiry))
}

func (c *Candidacy) keepAlive() {
	for c.etcd.retry(c.ctx, c.renew()) {
		continue
	}
}

// renew keeps the lease alive over one stream until that fails. The client's KeepAliveOnce would log in for each renewal.
func (c *Candidacy) renew() error {
	ctx, cancel := context.WithCancelCause(clientv3.WithRequireLeader(c.ctx))
	defer cancel(nil)
	// A member that hangs is given up while there is time to try another.
	patience := c.etcd.ttl / 4
	silence := time.AfterFunc(patience, func() { cancel(errors.New("no answer to a renewal of the lease")) })
	defer silence.Stop()
	stream, err := etcdserverpb.NewLeaseClient(c.etcd.Client.ActiveConnection()).LeaseKeepAlive(ctx, grpc.WaitForReady(true))
	for err == nil {
		sent := time.Now()
		// Recv tells why a Send failed.
		_ = stream.Send(&etcdserverpb.LeaseKeepAliveRequest{ID: int64(c.lease)})
		var answer *etcdserverpb.LeaseKeepAliveResponse
		if answer, err = stream.Recv(); err != nil {
			break
		}
		silence.Stop()
		if answer.TTL <= 0 {
			c.end(errRevoked)
			break
		}
		c.extend(sent, answer.TTL)
		c.etcd.answered()
		if !pause(ctx, c.etcd.ttl/renewalsPerLease) {
			break
		}
		silence.Reset(patience)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return rpctypes.Error(err)
}
