package etcd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/cluster/store"
)

const (
	// attemptTimeout gives up on a member that has gone silent, so that the next attempt can reach another.
	attemptTimeout           = 5 * time.Second
	firstPause, longestPause = 10 * time.Millisecond, 500 * time.Millisecond
	keysPerPage              = 10000
)

// term is one leader's access to etcd. Every request, reads too, is a transaction under the fence.
type term struct {
	Leader
	// ctx ends with the term.
	ctx context.Context
}

// do repeats a transaction until etcd answers it, so applying it twice must be harmless.
// If the fence fails, it returns ErrFenced and changes nothing.
func (t *term) do(ctx context.Context, key string, op clientv3.Op, guards ...clientv3.Cmp) (*clientv3.TxnResponse, error) {
	guards = append(guards, clientv3.Compare(clientv3.CreateRevision(t.Key), "=", t.CreateRevision))
	for pause := firstPause; t.ctx.Err() == nil; pause = min(2*pause, longestPause) {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		stop := context.AfterFunc(t.ctx, cancel)
		answer, err := t.Client.Txn(attempt).If(guards...).Then(op).Else(clientv3.OpGet(t.Key)).Commit()
		stop()
		cancel()
		if err == nil {
			if !answer.Succeeded && first(answer).GetCreateRevision() != t.CreateRevision {
				break
			}
			return answer, nil
		}
		if t.ctx.Err() == nil && (isFinal(err) || t.Client.Ctx().Err() != nil) {
			return nil, fmt.Errorf("etcd key %s: %w", key, err)
		}
		select {
		case <-time.After(pause):
		case <-t.ctx.Done():
		case <-ctx.Done():
			if t.ctx.Err() == nil {
				return nil, fmt.Errorf("etcd key %s: no answer: %w", key, context.Cause(ctx))
			}
		}
	}
	return nil, fmt.Errorf("etcd key %s: %w", key, store.ErrFenced)
}

// isFinal reports whether etcd refused a request for a reason that will not pass by itself.
func isFinal(err error) bool {
	code := status.Code(err)
	if refusal := (rpctypes.EtcdError{}); errors.As(err, &refusal) {
		code = refusal.Code()
	}
	switch code {
	case codes.InvalidArgument, codes.PermissionDenied, codes.DataLoss, codes.Unimplemented:
		return true
	case codes.ResourceExhausted:
		return !errors.Is(err, rpctypes.ErrTooManyRequests)
	default:
		return false
	}
}

// first returns the key that a transaction read, or nil.
func first(answer *clientv3.TxnResponse) *mvccpb.KeyValue {
	if found := answer.Responses[0].GetResponseRange().GetKvs(); len(found) > 0 {
		return found[0]
	}
	return nil
}

// get returns nil if there is no such key.
func (t *term) get(ctx context.Context, key string) (*mvccpb.KeyValue, error) {
	answer, err := t.do(ctx, key, clientv3.OpGet(key))
	if err != nil {
		return nil, err
	}
	return first(answer), nil
}

// check fails unless the term still lasts.
func (t *term) check(ctx context.Context) error {
	_, err := t.get(ctx, t.Key)
	return err
}

// change applies op to a key that was last seen as given, and returns the values that it may have replaced.
// Each attempt names the key's revision, so that one which etcd gets late cannot undo a later change.
func (t *term) change(ctx context.Context, key string, seen *mvccpb.KeyValue, op clientv3.Op) (replaced [][]byte, err error) {
	for {
		replaced = append(replaced, seen.GetValue())
		answer, err := t.do(ctx, key, op, clientv3.Compare(clientv3.ModRevision(key), "=", seen.GetModRevision()))
		if err != nil || answer.Succeeded {
			return replaced, err
		}
		// An earlier attempt went through and its answer was lost.
		if seen, err = t.get(ctx, key); err != nil {
			return replaced, err
		}
	}
}

// keys returns those with a prefix, in order.
func (t *term) keys(ctx context.Context, prefix string) (keys []string, err error) {
	end := clientv3.WithRange(clientv3.GetPrefixRangeEnd(prefix))
	for from := prefix; ; from = keys[len(keys)-1] + "\x00" {
		answer, err := t.do(ctx, prefix, clientv3.OpGet(from, end, clientv3.WithKeysOnly(), clientv3.WithLimit(keysPerPage)))
		if err != nil {
			return nil, err
		}
		page := answer.Responses[0].GetResponseRange()
		for _, kv := range page.GetKvs() {
			keys = append(keys, string(kv.Key))
		}
		if !page.GetMore() {
			return keys, nil
		}
	}
}

// fenced is a directory that is changed only while the term lasts. A leader that is paused between the check and
// the change can still make that one change, which the check after it then reports as fenced.
type fenced struct {
	store.Directory
	term *term
}

func (f fenced) Put(ctx context.Context, name string, record []byte) error {
	return f.around(ctx, func() error { return f.Directory.Put(ctx, name, record) })
}

func (f fenced) Remove(ctx context.Context, name string) error {
	return f.around(ctx, func() error { return f.Directory.Remove(ctx, name) })
}

func (f fenced) around(ctx context.Context, change func() error) error {
	if err := f.term.check(ctx); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	return f.term.check(ctx)
}
