package ha

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/cluster/store"
)

const (
	electionKeys  = "election/"
	recordVersion = 1
	// maxWatch bounds how long a watch is trusted, since a member that hangs stays silent.
	maxWatch = time.Minute
)

var (
	// ErrNoLeader says that no JobManager stands for election.
	ErrNoLeader = errors.New("no JobManager leads the cluster")
	// ErrReplaced is the cause with which a leader's tenure ends.
	ErrReplaced = errors.New("the leader's term has ended")
)

// Addresses are the HOST:PORT pairs at which a JobManager is reached.
type Addresses struct {
	REST string `json:"rest"`
	RPC  string `json:"rpc"`
}

// Leader is the JobManager that leads for one term.
type Leader struct {
	Addresses
	Epoch uint64
}

// record is the value of a candidate's key.
type record struct {
	Version int `json:"version"`
	Addresses
}

// Follow waits until there is a leader, and runs work with a context that ends, with ErrReplaced, when its term does.
// Only etcd's word ends that context: while etcd is away, it lasts. Follow returns work's error, or that of ctx.
func (e *Etcd) Follow(ctx context.Context, work func(tenure context.Context, leader Leader) error) error {
	var leader Leader
	e.observe(ctx, func(candidates []*mvccpb.KeyValue) bool {
		var err error
		if leader, err = leaderOf(candidates); errors.Is(err, store.ErrUnreadable) {
			e.log.Error("cannot follow the leader", zap.Error(err))
		} else if err != nil {
			e.log.Info("waiting for a leader", zap.String("prefix", e.Prefix))
		}
		return err == nil
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	tenure, end := context.WithCancelCause(ctx)
	defer end(nil)
	go func() {
		e.observe(tenure, func(candidates []*mvccpb.KeyValue) bool {
			current, _ := leaderOf(candidates)
			return current != leader
		})
		end(ErrReplaced)
	}()
	return work(tenure, leader)
}

func leaderOf(candidates []*mvccpb.KeyValue) (Leader, error) {
	if len(candidates) == 0 {
		return Leader{}, ErrNoLeader
	}
	first := candidates[0]
	var r record
	err := json.Unmarshal(first.Value, &r)
	if r.Version > recordVersion {
		return Leader{}, fmt.Errorf("etcd key %s has format version %d, and this build reads %d; %w", first.Key, r.Version, recordVersion, store.ErrUnreadable)
	}
	if err != nil || r.Version != recordVersion || r.REST == "" || r.RPC == "" {
		return Leader{}, fmt.Errorf("etcd key %s is not the record of a JobManager; %w", first.Key, store.ErrUnreadable)
	}
	return Leader{Addresses: r.Addresses, Epoch: uint64(first.CreateRevision)}, nil
}

// candidates reads their keys, the oldest first.
func (e *Etcd) candidates(ctx context.Context) (*clientv3.GetResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return e.Client.Get(ctx, e.Prefix+electionKeys, clientv3.WithPrefix(), clientv3.WithSort(clientv3.SortByCreateRevision, clientv3.SortAscend))
}

// observe shows the candidates to done, now and after each change, until it returns true or ctx ends.
func (e *Etcd) observe(ctx context.Context, done func(candidates []*mvccpb.KeyValue) bool) {
	for ctx.Err() == nil {
		finished, err := e.observeOnce(ctx, done)
		if finished {
			return
		}
		if err != nil {
			e.retry(ctx, rpctypes.Error(err))
		}
	}
}

// observeOnce lasts as long as one watch. It reads the candidates again once the watch is set, and so needs none of etcd's
// history. The client's own watches resume at a revision, and miss a deletion at which etcd 3.4 has compacted.
func (e *Etcd) observeOnce(ctx context.Context, done func(candidates []*mvccpb.KeyValue) bool) (finished bool, err error) {
	// A member that is cut off from the others would never report a change.
	watching, cancel := context.WithCancel(clientv3.WithRequireLeader(ctx))
	defer cancel()
	defer time.AfterFunc(maxWatch, cancel).Stop()
	var watch etcdserverpb.Watch_WatchClient
	for {
		candidates, err := e.candidates(ctx)
		if err != nil {
			return false, err
		}
		e.answered()
		if done(candidates.Kvs) {
			return true, nil
		}
		if watch == nil {
			watch, err = e.watchCandidates(watching)
		}
		// The first answer says that the watch is set, and each later one that something has changed.
		var answer *etcdserverpb.WatchResponse
		if err == nil {
			answer, err = watch.Recv()
		}
		switch {
		case watching.Err() != nil || answer.GetCompactRevision() != 0:
			return false, nil
		case err != nil:
			return false, err
		case answer.Canceled:
			return false, fmt.Errorf("the watch was cancelled: %s", answer.CancelReason)
		}
	}
}

func (e *Etcd) watchCandidates(ctx context.Context) (etcdserverpb.Watch_WatchClient, error) {
	watch, err := etcdserverpb.NewWatchClient(e.Client.ActiveConnection()).Watch(ctx)
	if err != nil {
		return nil, err
	}
	prefix := e.Prefix + electionKeys
	// Recv tells why a Send failed.
	_ = watch.Send(&etcdserverpb.WatchRequest{RequestUnion: &etcdserverpb.WatchRequest_CreateRequest{
		CreateRequest: &etcdserverpb.WatchCreateRequest{Key: []byte(prefix), RangeEnd: []byte(clientv3.GetPrefixRangeEnd(prefix))},
	}})
	return watch, nil
}
