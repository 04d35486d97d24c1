package ha

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/internal/cluster/store"
)

// longLease outlasts any test, which therefore cannot pass by its expiry.
var longLease = map[string]string{key + "lease-ttl": "1h"}

func stand(t *testing.T, e *Etcd, host string) *Candidacy {
	t.Helper()
	c, err := e.Stand(t.Context(), Addresses{REST: host + ":8081", RPC: host + ":6123"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Resign)
	return c
}

func elected(t *testing.T, c *Candidacy) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if err := c.Await(ctx); err != nil {
		t.Fatal(err)
	}
}

func ended(t *testing.T, c *Candidacy, cause error) {
	t.Helper()
	eventually(t, "the candidacy to end", func() bool { return c.Context().Err() != nil })
	if err := c.Await(t.Context()); !errors.Is(err, cause) || !errors.Is(c.Leading(), store.ErrFenced) {
		t.Fatalf("Await: %v; Leading: %v", err, c.Leading())
	}
}

func TestCandidatesLeadInTurn(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t)
	e := connect(t, server.Settings(), longLease)
	a, b, c := stand(t, e, "a"), stand(t, e, "b"), stand(t, e, "c")
	elected(t, a)
	elected(t, stand(t, connect(t, server.Settings(), map[string]string{"high-availability.cluster-id": "default2"}), "other"))
	if a.Epoch >= b.Epoch || b.Leading() == nil || c.Leading() == nil {
		t.Fatal(a.Epoch, b.Epoch, b.Leading(), c.Leading())
	}
	a.Resign()
	ended(t, a, errResigned)
	elected(t, b)
	if _, err := server.Client.Delete(t.Context(), b.Key); err != nil {
		t.Fatal(err)
	}
	ended(t, b, errRevoked)
	elected(t, c)
}

func TestRevokedStandbyNeverLeads(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t)
	e := connect(t, server.Settings(), longLease)
	leader, standby := stand(t, e, "a"), stand(t, e, "b")
	if _, err := server.Client.Revoke(t.Context(), standby.lease); err != nil {
		t.Fatal(err)
	}
	leader.Resign()
	ended(t, standby, errRevoked)
	standby.Resign()
	elected(t, stand(t, e, "b"))
}

func TestLeadingReadsTheClockAndNeverComesBack(t *testing.T) {
	t.Parallel()
	c := stand(t, connect(t, etcdtest.Start(t).Settings(), longLease), "a")
	elected(t, c)
	// As after a pause of the process: the time is up, and no timer has fired.
	eventually(t, "the refusal", func() bool {
		c.expiry.Store(int64(time.Since(c.began)))
		return c.Leading() != nil
	})
	c.extend(time.Now(), 3600)
	ended(t, c, errExpired)
}

func TestLeaderOutlastsABriefAbsenceOfEtcd(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t)
	c := stand(t, connect(t, server.Settings()), "a")
	elected(t, c)
	server.Stop()
	before := c.expiry.Load()
	server.Restart()
	eventually(t, "a renewal", func() bool { return c.expiry.Load() > before })
	if err := c.Leading(); err != nil {
		t.Fatal(err)
	}
}

func TestLeaderStepsDownWithoutEtcdAndClearsItsWay(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t)
	e := connect(t, server.Settings(), map[string]string{key + "lease-ttl": "2s"})
	first := stand(t, e, "a")
	elected(t, first)
	server.Stop()
	ended(t, first, errExpired)
	first.Resign()
	server.Restart()
	second := stand(t, e, "a")
	// A restarted etcd gives every lease its full time again.
	if old, err := server.Client.Get(t.Context(), first.Key); err != nil || old.Count != 0 {
		t.Fatal(old, err)
	}
	elected(t, second)
}
