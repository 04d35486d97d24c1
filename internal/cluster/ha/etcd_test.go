package ha

import (
	"context"
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const key = "high-availability.etcd."

func configured(t *testing.T, layers ...map[string]string) *config.Config {
	t.Helper()
	settings := map[string]string{}
	for _, layer := range layers {
		maps.Copy(settings, layer)
	}
	cfg, err := config.Default().With(settings)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func prepare(t *testing.T, layers ...map[string]string) (*Etcd, *observer.ObservedLogs) {
	t.Helper()
	core, logs := observer.New(zap.InfoLevel)
	e, err := New(configured(t, layers...), zap.New(core))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e, logs
}

func connect(t *testing.T, layers ...map[string]string) *Etcd {
	t.Helper()
	e, _ := prepare(t, layers...)
	if err := e.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	return e
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	const plain, secure = "http://127.0.0.1:1", "https://127.0.0.1:1"
	for want, settings := range map[string]map[string]string{
		"etcd.endpoints must be set":   {},
		"etcd.password, or neither":    {key + "endpoints": plain, key + "user": "u"},
		"key-file, or neither":         {key + "endpoints": secure, key + "tls.cert-file": "c"},
		"although TLS":                 {key + "endpoints": plain, key + "tls.ca-file": "c"},
		"write https:// in each":       {key + "endpoints": secure + "," + plain},
		"no such file or directory; c": {key + "endpoints": secure, key + "tls.ca-file": "testdata/absent"},
		"holds no PEM certificate":     {key + "endpoints": secure, key + "tls.ca-file": "testdata/leader-v1.json"},
		"tls.cert-file and":            {key + "endpoints": secure, key + "tls.cert-file": "testdata/absent", key + "tls.key-file": "testdata/absent"},
	} {
		if _, err := New(configured(t, settings), zap.NewNop()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", settings, err, want)
		}
	}
	for _, endpoints := range []string{"etcd", "ftp://etcd:1", "http://etcd:0", "http://:1", "http://etcd:1/v3", "http://u@etcd:1"} {
		if _, err := config.Default().With(map[string]string{key + "endpoints": endpoints}); err == nil {
			t.Errorf("%s was accepted", endpoints)
		}
	}
	got := config.EtcdEndpoints.Get(configured(t, map[string]string{key + "endpoints": "http://a:1/, b:2;[::1]:3;"}))
	if strings.Join(got, " ") != "http://a:1 b:2 [::1]:3" {
		t.Errorf("endpoints: %q", got)
	}
}

func TestTLSAndPassword(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t, etcdtest.TLS, etcdtest.Password)
	c := stand(t, connect(t, server.Settings()), "a")
	elected(t, c)
	before := c.expiry.Load()
	server.Restart()
	eventually(t, "a renewal", func() bool { return c.expiry.Load() > before+int64(time.Second/2) })
	if leader, err := findLeader(t.Context(), configured(t, server.Settings())); err != nil || leader.Epoch != c.Epoch {
		t.Fatal(leader, err)
	}

	for _, wrong := range []map[string]string{{key + "password": "guess"}, {key + "user": "", key + "password": ""}, {key + "prefix": "/other"}} {
		e, _ := prepare(t, server.Settings(), wrong)
		if err := e.Connect(t.Context()); err == nil || !strings.Contains(err.Error(), "check "+key+"user") || strings.Contains(err.Error(), "guess") {
			t.Errorf("%v: %v", wrong, err)
		}
	}
	_, err := findLeader(t.Context(), configured(t, server.Settings(), map[string]string{key + "tls.ca-file": ""}))
	if err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown authority: %v", err)
	}
}

func TestEtcdIsWaitedFor(t *testing.T) {
	t.Parallel()
	server := etcdtest.Start(t, etcdtest.Password)
	server.Stop()
	impatient, _ := prepare(t, server.Settings())
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := impatient.Connect(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}

	e, logs := prepare(t, server.Settings())
	connected := make(chan error, 1)
	go func() { connected <- e.Connect(t.Context()) }()
	eventually(t, "a warning", func() bool { return logs.FilterMessage("waiting for etcd").Len() > 0 })
	if cause := logs.All()[0].ContextMap()["error"].(string); !strings.Contains(cause, server.Endpoint) || !strings.Contains(cause, "connection refused") {
		t.Error(cause)
	}
	server.Restart()
	if err := <-connected; err != nil {
		t.Fatal(err)
	}
}
