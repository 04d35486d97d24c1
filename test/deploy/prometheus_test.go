//go:build deploy

package deploy

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/internal/cluster/transport/tlstest"
	"github.com/flottdb/flott/test/harness"
)

// prometheus is a running server.
type prometheus struct {
	*machine
	address string
}

// startPrometheus runs a shipped configuration with the given targets in place of its own, and a shorter interval.
func (m *machine) startPrometheus(name string, targets ...string) prometheus {
	t := m.t
	t.Helper()
	text := strings.ReplaceAll(read(t, archive(t, "deploy/prometheus/"+name)), "15s", "500ms")
	examples := matches(`("[\w.-]+:\d+")`, text)
	if len(examples) != len(targets) {
		t.Fatalf("%s has the targets %s, and the test %d", name, examples, len(targets))
	}
	for i, example := range examples {
		text = strings.Replace(text, example, strconv.Quote(targets[i]), 1)
	}
	m.write("/prometheus.yml", text)
	m.write("/alerts.yml", read(t, archive(t, "deploy/prometheus/alerts.yml")))
	m.write("/flott.token", m.token("prometheus")+"\n")
	p := prometheus{m, "127.0.0.1:" + freePort(t)}
	background(t, nil, "prometheus", "--config.file="+m.root+"/prometheus.yml", "--storage.tsdb.path="+m.root+"/tsdb", "--web.listen-address="+p.address)
	m.awaitOK("http://" + p.address + "/-/ready")
	p.await(map[string]string{"the targets": fmt.Sprint("sum(up) == ", len(targets))})
	return p
}

// hasNumber reports whether an expression now has a finite value in some series.
func (p prometheus) hasNumber(expression string) bool {
	p.t.Helper()
	var answer struct {
		Data struct{ Result []struct{ Value [2]any } }
	}
	status, text := p.call("http://"+p.address+"/api/v1/query?query="+url.QueryEscape(expression), "", "")
	if status != http.StatusOK || json.Unmarshal([]byte(text), &answer) != nil {
		p.t.Fatalf("%s: %d %s", expression, status, text)
	}
	for _, series := range answer.Data.Result {
		if value := must(strconv.ParseFloat(series.Value[1].(string), 64)); !math.IsNaN(value) && !math.IsInf(value, 0) {
			return true
		}
	}
	return false
}

// await waits until each of the named expressions has had a number.
func (p prometheus) await(expressions map[string]string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(expressions) > 0; time.Sleep(200 * time.Millisecond) {
		maps.DeleteFunc(expressions, func(_, expression string) bool { return p.hasNumber(expression) })
		if time.Now().After(deadline) {
			for name, expression := range expressions {
				p.t.Errorf("no data for %s: %s", name, expression)
			}
			p.t.FailNow()
		}
	}
}

func TestPromtoolAcceptsEveryFile(t *testing.T) {
	t.Parallel()
	dir := filepath.Dir(writeTemp(t, "flott.token", "token"))
	run(t, "cp", "-R", archive(t, "deploy/prometheus")+"/.", dir)
	// Debian's Prometheus is built without the discovery of pods.
	withoutDiscovery := regexp.MustCompile(`(?m)^    kubernetes_sd_configs:\n(      .*\n)+`).ReplaceAllString(read(t, dir+"/kubernetes.yml"), "")
	run(t, "cp", writeTemp(t, "kubernetes.yml", withoutDiscovery), dir)
	for _, file := range must(os.ReadDir(archive(t, "deploy/prometheus"))) {
		kind := "config"
		if file.Name() == "alerts.yml" {
			kind = "rules"
		}
		run(t, "promtool", "check", kind, filepath.Join(dir, file.Name()))
	}
}

func TestPrometheusScrapesOneMachine(t *testing.T) {
	t.Parallel()
	m := install(t, "single")
	daemons := systemdDaemons(t, m.root+"/etc/flott/flott.yaml")
	m.startPrometheus("single.yml", m.start(daemons[0]), m.start(daemons[1]))
}

func TestNoPanelIsEmptyOnABusyCluster(t *testing.T) {
	t.Parallel()
	m := install(t, "ha")
	authority := tlstest.New(t)
	cert, key := authority.Issue("127.0.0.1")
	for to, from := range map[string]string{
		"/etc/flott/cert.pem": cert, "/etc/flott/key.pem": key, "/etc/flott/ca.pem": authority.File, "/flott-ca.pem": authority.File,
	} {
		m.write(to, read(t, from))
	}
	m.http.Transport = &http.Transport{TLSClientConfig: authority.Client()}
	etcd := "high-availability.etcd.endpoints=" + etcdtest.Start(t).Endpoint
	daemons := systemdDaemons(t, m.root+"/etc/flott/flott.yaml")
	var jobManagers, taskManagers []string
	for range 2 {
		jobManagers = append(jobManagers, m.start(daemons[0], etcd, "jobmanager.rpc.port=0", "cluster.data-dir="+t.TempDir()))
		taskManagers = append(taskManagers, m.start(daemons[1], etcd, "taskmanager.numberOfTaskSlots=1", "taskmanager.memory.managed.size=24mb"))
	}
	p := m.startPrometheus("ha.yml", slices.Concat(jobManagers, taskManagers)...)
	p.await(map[string]string{"the TaskManagers": "flott_taskmanagers == 2"})
	defer m.keepBusy(jobManagers)()

	expressions := map[string]string{
		"a standby":  "flott_leader == 0",
		"a queue":    "flott_jobs_queued > 0",
		"spill":      "flott_taskmanager_spilled_bytes_total > 0",
		"cache hits": `flott_cache_hits_total{cache="plans"} > 0`,
	}
	variables := strings.NewReplacer("$__rate_interval", "1m", "$cluster", "default")
	type panel struct {
		ID          int
		Type, Title string
		Targets     []struct{ Expr string }
	}
	for _, panel := range decode[struct{ Panels []panel }](t, archive(t, "deploy/grafana/flott.json"))[0].Panels {
		if panel.Type != "row" && len(panel.Targets) == 0 {
			t.Errorf("the panel %q has no expression", panel.Title)
		}
		for i, target := range panel.Targets {
			expressions[fmt.Sprintf("panel %d (%s), line %d", panel.ID, panel.Title, i+1)] = variables.Replace(target.Expr)
		}
	}
	for _, r := range alerts(t) {
		for _, selector := range matches(`\b((?:up\b|process_\w+|flott_\w+)(?:\{[^}]*\})?)`, r.Expr) {
			if selector != "flott_cluster" {
				expressions[r.Alert+"'s "+selector] = selector
			}
		}
	}
	p.await(expressions)
	for _, r := range alerts(t) {
		// One slot makes jobs wait for each other, and little memory makes them spill.
		if p.hasNumber(r.Expr) && !slices.Contains([]string{"FlottQueueSlow", "FlottMemoryFull"}, r.Alert) {
			t.Errorf("the condition of %s holds", r.Alert)
		}
	}
}

// keepBusy sends more spilling queries than there are slots, through each JobManager, until stop is called.
func (m *machine) keepBusy(jobManagers []string) (stop func()) {
	query := func(jobManager, token, sql string) bool {
		status, answer := m.call("https://"+jobManager+"/v1/query", token, harness.QueryBody(sql, "parallelism.default=2"))
		ok := status == http.StatusOK && strings.Contains(answer, `"stats"`)
		if !ok {
			m.t.Errorf("%s: %d %s", sql, status, answer)
		}
		return ok
	}
	for _, sql := range m.createNumbers(500_000) {
		query(jobManagers[0], m.token("admin"), sql)
	}
	ctx, cancel := context.WithCancel(m.t.Context())
	token := m.token("analyst")
	var clients sync.WaitGroup
	for _, jobManager := range jobManagers {
		clients.Go(func() {
			for ctx.Err() == nil && query(jobManager, token, "SELECT COUNT(*), MAX(c) FROM (SELECT s, COUNT(*) AS c FROM t GROUP BY s)") {
			}
		})
	}
	return func() {
		cancel()
		clients.Wait()
	}
}
