package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/base/telemetry"
	"github.com/flottdb/flott/internal/cluster/ha"
	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/internal/cluster/taskmanager"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type reply struct {
	status int
	body   string
	retry  bool
}

func call(t *testing.T, method, url, body string, headers ...string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range headers {
		request.Header.Set(header, "1")
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	if err != nil {
		t.Fatal(err)
	}
	return reply{answer.StatusCode, string(text), answer.Header.Get("Retry-After") != ""}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

type cluster struct {
	t        *testing.T
	etcd     *etcdtest.Server
	settings map[string]string
}

// newCluster's leases outlast the test, which therefore cannot pass by their expiry.
func newCluster(t *testing.T, options ...etcdtest.Option) *cluster {
	c := &cluster{t: t, etcd: etcdtest.Start(t, options...)}
	c.settings = c.etcd.Settings()
	maps.Copy(c.settings, map[string]string{
		"rest.port": "0", "jobmanager.rpc.port": "0", "flight-sql.port": "0", "cluster.data-dir": t.TempDir(), "io.tmp.dirs": t.TempDir(),
		config.HAStorageDir.Name(): t.TempDir(), config.EtcdLeaseTTL.Name(): "1h", config.ShutdownGracePeriod.Name(): "0",
	})
	return c
}

func (c *cluster) config() *config.Config {
	cfg, err := config.Default().With(c.settings)
	if err != nil {
		c.t.Fatal(err)
	}
	return cfg
}

func (c *cluster) run(serve func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- serve(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			c.t.Error(err)
		}
	})
	c.t.Cleanup(stop)
	return stop
}

func (c *cluster) startTaskManager() {
	cfg := c.config()
	etcd, err := ha.New(cfg, zap.NewNop())
	if err == nil {
		err = etcd.Connect(c.t.Context())
	}
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(etcd.Close)
	tm := taskmanager.New(cfg, zap.NewNop(), nil)
	tm.Finder = func(ctx context.Context, work func(context.Context, string, uint64) error) error {
		return etcd.Follow(ctx, func(tenure context.Context, leader ha.Leader) error { return work(tenure, leader.RPC, leader.Epoch) })
	}
	c.run(func(ctx context.Context) error { return tm.Serve(ctx, telemetry.NewRegistry()) })
}

// revokeLeader takes the lease of the oldest candidate.
func (c *cluster) revokeLeader() {
	first, err := c.etcd.Client.Get(c.t.Context(), ha.Prefix(c.config())+"election/", clientv3.WithFirstCreate()...)
	if err == nil {
		_, err = c.etcd.Client.Revoke(c.t.Context(), clientv3.LeaseID(first.Kvs[0].Lease))
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

type member struct {
	t       *testing.T
	address string
	logs    *observer.ObservedLogs
	stop    func()
}

func (c *cluster) startJobManager() *member {
	core, logs := observer.New(zap.InfoLevel)
	cfg, m := c.config(), &member{t: c.t, logs: logs}
	c.t.Cleanup(func() {
		if c.t.Failed() {
			for _, entry := range logs.All() {
				c.t.Log(m.address, entry.Message, entry.ContextMap())
			}
		}
	})
	m.stop = c.run(func(ctx context.Context) error { return Serve(ctx, cfg, zap.New(core), telemetry.Process{}) })
	m.address = m.logged("listening", 1)["rest"].(string)
	return m
}

// logged waits for the nth entry with the message.
func (m *member) logged(message string, n int) map[string]any {
	m.t.Helper()
	eventually(m.t, message, func() bool { return m.logs.FilterMessage(message).Len() >= n })
	return m.logs.FilterMessage(message).All()[n-1].ContextMap()
}

func (m *member) get(path string) reply {
	return call(m.t, http.MethodGet, "http://"+m.address+path, "")
}

func (m *member) query(sql string) reply {
	body, _ := json.Marshal(map[string]string{"sql": sql})
	return call(m.t, http.MethodPost, "http://"+m.address+"/v1/query", string(body))
}

// answers waits out refusals, and then expects success.
func (m *member) answers(sql, want string) {
	m.t.Helper()
	var got reply
	eventually(m.t, "an answer", func() bool { got = m.query(sql); return !got.retry })
	if got.status != http.StatusOK || !strings.Contains(got.body, want) {
		m.t.Fatalf("%s: %+v; want %s", sql, got, want)
	}
}

func (m *member) follows(leader *member, epoch any) {
	m.t.Helper()
	want := fmt.Sprintf(`{"epoch":%d,"leading":%t,"rest":"%s"`, epoch, m == leader, leader.address)
	eventually(m.t, want, func() bool { return strings.HasPrefix(m.get("/v1/leader").body, want) })
}

func (c *cluster) table(name string) string {
	path := filepath.Join(c.t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte("40\n2\n"), 0o600); err != nil {
		c.t.Fatal(err)
	}
	return fmt.Sprintf("CREATE TABLE %s (v INT) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv')", name, path)
}

func TestLeadershipGoesBackAndForthWithTheCatalog(t *testing.T) {
	c := newCluster(t, etcdtest.TLS, etcdtest.Password)
	leader := c.startJobManager()
	leader.logged("leading", 1)
	standby := c.startJobManager()
	standby.logged("standing for election", 1)
	c.startTaskManager()
	for term := range 6 {
		epoch := leader.logged("leading", term/2+1)["epoch"]
		leader.follows(leader, epoch)
		standby.follows(leader, epoch)
		standby.answers(c.table(fmt.Sprint("t", term)), "")
		for earlier := range term + 1 {
			standby.answers(fmt.Sprint("SELECT SUM(v) FROM t", earlier), "[[42]]")
		}
		standby.logged("standing for election", (term+1)/2+1)
		c.revokeLeader()
		leader, standby = standby, leader
	}
	leader.logged("leading", 4)
	leader.stop()
	standby.follows(standby, standby.logged("leading", 4)["epoch"])
	standby.answers("SELECT SUM(v) FROM t5", "[[42]]")
}

func TestEachMemberHasItsOwnProbes(t *testing.T) {
	c := newCluster(t)
	leader := c.startJobManager()
	epoch := leader.logged("leading", 1)["epoch"]
	standby := c.startJobManager()
	standby.follows(leader, epoch)
	if a, b := leader.get("/readyz"), standby.get("/readyz"); !strings.Contains(a.body, "no TaskManager") || b.status != http.StatusOK {
		t.Error(a, b)
	}
	if page := leader.get("/metrics").body; !strings.Contains(page, "\nflott_leader 1\n") || !strings.Contains(page, "\nflott_slots 0\n") {
		t.Error(page)
	}
	page := standby.get("/metrics").body
	if !strings.Contains(page, fmt.Sprintf("\nflott_leader_epoch %d\n", epoch)) || !strings.Contains(page, "\nflott_leader 0\n") {
		t.Error(page)
	}
	manual, err := os.ReadFile("../../../docs/monitoring.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, metric := range regexp.MustCompile(`# TYPE (flott_\w+) (\w+)`).FindAllStringSubmatch(page, -1) {
		if !regexp.MustCompile("`" + metric[1] + "(\\{\\w+\\})?` \\| " + metric[2]).Match(manual) {
			t.Errorf("the manual lacks %s", metric[1])
		}
	}
}

func TestQueriesGoOnWithoutEtcdUntilTheLeaseEnds(t *testing.T) {
	c := newCluster(t)
	c.settings["cluster.profile"], c.settings[config.EtcdLeaseTTL.Name()] = "olap", "3s"
	m := c.startJobManager()
	c.startTaskManager()
	m.answers(c.table("t"), "")
	m.answers("SELECT SUM(v) FROM t", "[[42]]")
	c.etcd.Stop()
	m.answers("SELECT SUM(v) FROM t", "[[42]]")
	m.logged("stepping down; will stand again", 1)
	if got := m.query("SHOW TABLES"); got.status != http.StatusServiceUnavailable || !got.retry || !strings.HasPrefix(got.body, `{"errors":["no JobManager leads`) {
		t.Error(got)
	}
	if alive, ready := m.get("/healthz"), m.get("/readyz"); alive.status != http.StatusOK || ready.status != http.StatusServiceUnavailable {
		t.Error(alive, ready)
	}
	c.etcd.Restart()
	m.answers("SELECT SUM(v) FROM t", "[[42]]")
}

func TestTermThatCannotOpenItsStoresResignsAndSaysWhy(t *testing.T) {
	c := newCluster(t)
	first := c.startJobManager()
	first.answers(c.table("t"), "")
	first.stop()
	var damaged string
	var intact []byte
	err := filepath.WalkDir(config.HAStorageDir.Get(c.config()), func(path string, _ os.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), "rows.csv") {
			damaged, intact = path, content
		}
		return err
	})
	if err := errors.Join(err, os.WriteFile(damaged, []byte("{"), 0o600)); err != nil {
		t.Fatal(err)
	}
	m := c.startJobManager()
	m.logged("cannot lead; resigned, and will stand again", 1)
	if got := m.query("SHOW TABLES"); got.status != http.StatusServiceUnavailable || !strings.Contains(got.body, filepath.Base(damaged)) {
		t.Error(got)
	}
	if err := os.WriteFile(damaged, intact, 0o600); err != nil {
		t.Fatal(err)
	}
	m.answers("SHOW TABLES", `"t"`)
}

func TestSettingsThatCannotWorkAreNamed(t *testing.T) {
	c := newCluster(t, etcdtest.Password)
	for key, value := range map[string]string{
		config.HAStorageDir.Name(): "", config.EtcdEndpoints.Name(): "", config.EtcdPassword.Name(): "guess", config.RestAddress.Name(): "host:8081",
	} {
		cfg, err := c.config().With(map[string]string{key: value})
		if err != nil {
			t.Fatal(err)
		}
		if err := Serve(t.Context(), cfg, zap.NewNop(), telemetry.Process{}); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s=%s: %v", key, value, err)
		}
	}
}

func TestAdvertisedHostsNeedNotBeTheBoundOnes(t *testing.T) {
	c := newCluster(t)
	maps.Copy(c.settings, map[string]string{"rest.address": "front.invalid", "jobmanager.rpc.address": "back.invalid", "jobmanager.bind-host": "127.0.0.1"})
	c.startJobManager().logged("leading", 1)
	etcd, err := ha.New(c.config(), zap.NewNop())
	if err == nil {
		err = etcd.Connect(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	defer etcd.Close()
	var leader ha.Leader
	err = etcd.Follow(t.Context(), func(_ context.Context, found ha.Leader) error { leader = found; return nil })
	if err != nil || !regexp.MustCompile(`^front.invalid:[1-9]\d+ back.invalid:[1-9]\d+$`).MatchString(leader.REST+" "+leader.RPC) {
		t.Fatal(leader, err)
	}
}
