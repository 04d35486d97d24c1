package ha

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/internal/cluster/store"
)

func TestRecordFormat(t *testing.T) {
	t.Parallel()
	golden, err := os.ReadFile("testdata/leader-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	server := etcdtest.Start(t)
	cfg := configured(t, server.Settings())
	if _, err := findLeader(t.Context(), cfg); !errors.Is(err, ErrNoLeader) {
		t.Fatal(err)
	}
	c := stand(t, connect(t, server.Settings()), "a")
	if got, err := server.Client.Get(t.Context(), c.Key); err != nil || string(got.Kvs[0].Value) != string(golden) || !strings.HasPrefix(c.Key, "/flott/default/election/") {
		t.Fatal(got, err)
	}
	if leader, err := findLeader(t.Context(), cfg); err != nil || leader != (Leader{Addresses{"a:8081", "a:6123"}, c.Epoch}) {
		t.Fatal(leader, err)
	}
	for value, want := range map[string]string{`{"version":2,"rest":[]}`: "version 2", `{"version":1}`: "not the record", "{": "not the record"} {
		if _, err := server.Client.Put(t.Context(), c.Key, value); err != nil {
			t.Fatal(err)
		}
		_, err := findLeader(t.Context(), cfg)
		if !errors.Is(err, store.ErrUnreadable) || !strings.Contains(err.Error(), c.Key) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", value, err)
		}
	}
}

func TestTenureEndsOnlyWithTheTerm(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t)
	e := connect(t, server.Settings(), longLease)
	a := stand(t, e, "a")
	err := connect(t, server.Settings()).Follow(t.Context(), func(tenure context.Context, leader Leader) error {
		server.Restart()
		stand(t, e, "b").Resign()
		if tenure.Err() != nil || leader.Epoch != a.Epoch {
			t.Fatal(context.Cause(tenure), leader)
		}
		a.Resign()
		eventually(t, "the tenure to end", func() bool { return tenure.Err() != nil })
		return context.Cause(tenure)
	})
	if !errors.Is(err, ErrReplaced) {
		t.Fatal(err)
	}
}

// findLeader connects to etcd, asks once who leads, and disconnects.
func findLeader(ctx context.Context, cfg *config.Config) (Leader, error) {
	e, err := New(cfg, zap.NewNop())
	if err != nil {
		return Leader{}, err
	}
	candidates, err := e.dial(ctx)
	if err != nil {
		return Leader{}, e.explain(err)
	}
	defer e.Close()
	return leaderOf(candidates.Kvs)
}
