package ha

import (
	"errors"
	"fmt"
	"testing"

	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
)

func TestFullEtcdIsReported(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t, etcdtest.Small, etcdtest.Password)
	e, logs := prepare(t, server.Settings(), map[string]string{key + "quota": fmt.Sprint(etcdtest.SmallQuota)})
	if err := e.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	want := func(full bool) {
		t.Helper()
		eventually(t, fmt.Sprint("full to be ", full), func() bool {
			e.measure(t.Context())
			return e.Full() == full && e.Space().filling() == full && e.Space().Quota == etcdtest.SmallQuota
		})
	}
	want(false)
	server.Fill()
	want(true)
	if _, err := e.enter(t.Context(), Addresses{}); !errors.Is(err, ErrFull) {
		t.Errorf("got %v", err)
	}
	if logs.FilterMessageSnippet("over half").Len() != 1 || logs.FilterMessageSnippet("refuses writes").Len() != 1 {
		t.Errorf("logged %v", logs.All())
	}
	server.Free()
	want(false)
	elected(t, stand(t, e, "a"))
}

func TestChangeIsSeenAlthoughItIsCompacted(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t)
	a := stand(t, connect(t, server.Settings(), longLease), "a")
	e := connect(t, server.Settings())
	finished, err := e.observeOnce(t.Context(), func(candidates []*mvccpb.KeyValue) bool {
		if len(candidates) > 0 {
			a.Resign()
			server.Compact()
		}
		return len(candidates) == 0
	})
	if !finished {
		t.Fatal(err)
	}
}
