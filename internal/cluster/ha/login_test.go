package ha

import (
	"context"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
)

func TestTokensThatEtcdHasForgotten(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t, etcdtest.Password)
	leader, idle := connect(t, server.Settings()), connect(t, server.Settings())
	follower := connect(t, server.Settings())
	a := stand(t, leader, "a")
	elected(t, a)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	// The work fails the test itself.
	_ = follower.Follow(ctx, func(tenure context.Context, _ Leader) error {
		server.Compact()
		server.Restart()
		if _, err := idle.Client.Put(ctx, idle.Prefix+"key", ""); err != nil {
			t.Fatal("a write: ", err)
		}
		before := a.expiry.Load()
		eventually(t, "a renewal", func() bool { return a.expiry.Load() > before })
		b := stand(t, idle, "b")
		a.Resign()
		elected(t, b)
		<-tenure.Done()
		return nil
	})
	if ctx.Err() != nil {
		t.Fatal("the follower missed the change")
	}
}

func TestTokenFromBeforeEtcdWasReplaced(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t, etcdtest.Password)
	// The token is to name an index that the next etcd has not reached.
	for range 40 {
		if _, err := server.Client.Put(t.Context(), "/key", ""); err != nil {
			t.Fatal(err)
		}
	}
	e := connect(t, server.Settings())
	server.Replace()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	c, err := e.Stand(ctx, Addresses{REST: "a:8081", RPC: "a:6123"})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Resign()
	elected(t, c)
}
