//go:build netns && linux

// Package netns runs each daemon, etcd and the client on a host of its own, which is a network namespace. All hosts use the
// same ports, so only the right advertised address leads to the right daemon.
package netns

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/internal/cluster/transport/tlstest"
	"github.com/flottdb/flott/internal/launch/localcluster"
	"github.com/flottdb/flott/internal/launch/sample"
	"github.com/flottdb/flott/test/harness"
)

const (
	restPort, rpcPort, dataPort = "8081", "6123", "6121"
	loopback                    = "127.0.0.1"
	// What takes longer than this hangs.
	patience = time.Minute

	// The rows of both tables cross between the TaskManagers, and so do the groups.
	shuffle = `SELECT p.category, COUNT(DISTINCT s.id) AS n, SUM(s.quantity) AS total
		FROM sales s JOIN products p ON s.product_id = p.id GROUP BY p.category ORDER BY p.category`
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// cluster has a shared secret, tokens, TLS and allowed paths, as one beyond loopback must.
type cluster struct {
	*network
	t         *testing.T
	client    *host
	http      *http.Client
	authority *tlstest.Authority
	token     string
	tables    []string
	// defines are for every daemon that starts from now on.
	defines []string
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	c := &cluster{network: newNetwork(t), t: t, authority: tlstest.New(t), token: rand.Text()}
	c.client = c.addHost("client")
	c.http = &http.Client{Timeout: patience, Transport: &http.Transport{DialContext: c.client.dial, TLSClientConfig: c.authority.Client(), DisableKeepAlives: true}}
	var err error
	data := t.TempDir()
	c.tables, err = sample.Write(data)
	c.must(err)
	c.defines = []string{
		"security.internal.secret-file=" + c.file(rand.Text()+rand.Text()), "fs.allowed-paths=" + data, "parallelism.default=4",
		"rest.port=" + restPort, "jobmanager.rpc.port=" + rpcPort, "taskmanager.data.port=" + dataPort,
	}
	return c
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) file(content string) string {
	path := filepath.Join(c.t.TempDir(), "file")
	c.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (c *cluster) start(h *host, command, defines []string) *localcluster.Daemon {
	daemon, err := localcluster.StartDaemon(filepath.Join(c.t.TempDir(), "log"), h.command(command...), defines)
	c.must(err)
	c.t.Cleanup(func() {
		if daemon.Stop(os.Kill); c.t.Failed() {
			c.t.Logf("== %s at %s\n%s", h.namespace, h.address, daemon.Log())
		}
	})
	return daemon
}

// startEtcd turns on high availability.
func (c *cluster) startEtcd() {
	program, h := os.Getenv(etcdtest.ProgramVariable), c.addHost("etcd")
	if program == "" {
		c.t.Fatalf("%s must name an etcd program", etcdtest.ProgramVariable)
	}
	endpoint, peer := "http://"+h.address+":2379", "http://"+loopback+":2380"
	// etcd takes every ETCD_ variable for a flag.
	c.start(h, []string{
		"env", "-i", program, "--data-dir", c.t.TempDir(), "--listen-client-urls", endpoint, "--advertise-client-urls", endpoint,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default=" + peer,
		"--heartbeat-interval", "10", "--election-timeout", "100",
	}, nil)
	c.defines = append(c.defines, "high-availability.type=etcd", "high-availability.etcd.endpoints="+endpoint,
		"high-availability.etcd.lease-ttl=60s", "high-availability.storageDir="+c.t.TempDir())
}

// startJobManager advertises the host's own address, unless the settings say otherwise.
func (c *cluster) startJobManager(h *host, defines ...string) *localcluster.Daemon {
	certificate, key := c.authority.Issue(h.address)
	return c.start(h, []string{harness.Program("jobmanager")}, slices.Concat(c.defines, []string{
		"rest.bind-address=0.0.0.0", "jobmanager.bind-host=0.0.0.0", "rest.address=" + h.address, "jobmanager.rpc.address=" + h.address,
		"security.tls.cert-file=" + certificate, "security.tls.key-file=" + key, "security.tls.ca-file=" + c.authority.File,
		"security.tokens-file=" + c.file("tester admin "+c.token+"\n"), "cluster.data-dir=" + c.t.TempDir(),
	}, defines))
}

func (c *cluster) startTaskManager(h *host, advertised string) *localcluster.Daemon {
	return c.start(h, []string{harness.Program("taskmanager")}, slices.Concat(c.defines, []string{"taskmanager.bind-host=0.0.0.0", "taskmanager.host=" + advertised}))
}

// startAlone starts a JobManager without high availability.
func (c *cluster) startAlone() *host {
	h := c.addHost("jobmanager")
	c.defines = append(c.defines, "jobmanager.rpc.address="+h.address)
	c.startJobManager(h)
	return h
}

// startTaskManagers starts two that advertise their own addresses.
func (c *cluster) startTaskManagers() (hosts []*host) {
	for _, name := range []string{"taskmanager-1", "taskmanager-2"} {
		h := c.addHost(name)
		c.startTaskManager(h, h.address)
		hosts = append(hosts, h)
	}
	return hosts
}

func url(h *host) string { return "https://" + h.address + ":" + restPort }

// call sends a request from the client's host.
func (c *cluster) call(h *host, method, path, body string) harness.Answer {
	request, err := http.NewRequestWithContext(c.t.Context(), method, url(h)+path, strings.NewReader(body))
	c.must(err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return harness.Answer{Err: err}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return harness.Answer{Status: response.StatusCode, Body: string(text), Err: err}
}

func (c *cluster) get(h *host, path string, into any) bool {
	answer := c.call(h, http.MethodGet, path, "")
	return answer.Status == http.StatusOK && json.Unmarshal([]byte(answer.Body), into) == nil
}

func (c *cluster) awaitTaskManagers(jobManager *host, count int) {
	c.t.Helper()
	harness.Eventually(c.t, fmt.Sprint(count, " TaskManagers"), func() bool {
		var overview struct{ TaskManagers int }
		return c.get(jobManager, "/v1/overview", &overview) && overview.TaskManagers == count
	})
}

type leadership struct {
	Leading   bool
	Rest, RPC string
}

// awaitLeader returns a JobManager's view once it knows of a leader.
func (c *cluster) awaitLeader(h *host) (view leadership) {
	c.t.Helper()
	harness.Eventually(c.t, "a leader", func() bool { return c.get(h, "/v1/leader", &view) })
	return view
}

// sql runs the client program on its host.
func (c *cluster) sql(jobManager *host, statement string, args ...string) harness.Outcome {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	line := append(c.client.command(harness.Program("client"), "sql", "-m", url(jobManager), "-D", "client.tls.ca-file="+c.authority.File,
		"--format", "csv", "-e", statement), args...)
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), "FLOTT_CLIENT_TOKEN="+c.token), &stdout, &stderr
	if err := command.Run(); ctx.Err() != nil {
		c.t.Fatalf("%s: it hung for %s", statement, patience)
	} else if !errors.As(err, new(*exec.ExitError)) {
		c.must(err)
	}
	return harness.Outcome{Status: command.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

func (c *cluster) declareTables(jobManager *host) {
	c.t.Helper()
	if got := c.sql(jobManager, strings.Join(c.tables, ";")); got.Status != 0 {
		c.t.Fatalf("%+v", got)
	}
}

// wantShuffle checks the answer, and that rows went from one TaskManager to the other.
func (c *cluster) wantShuffle(jobManager *host) {
	c.t.Helper()
	id := fmt.Sprintf("%x", rand.Text()[:16])
	if got, want := c.sql(jobManager, shuffle, "--job-id", id), shuffled(); got.Status != 0 || got.Stdout != want {
		c.t.Fatalf("got %+v, want %q", got, want)
	}
	var profile struct{ TaskManagers, ExchangedBytes int }
	if !c.get(jobManager, "/v1/jobs/"+id+"/profile", &profile) || profile.TaskManagers != 2 || profile.ExchangedBytes == 0 {
		c.t.Errorf("the job's profile is %+v", profile)
	}
}

func shuffled() string {
	counts, totals, products := map[string]int{}, map[string]int32{}, sample.Products()
	for _, sale := range sample.Sales() {
		counts[products[sale.ProductID].Category]++
		totals[products[sale.ProductID].Category] += sale.Quantity
	}
	text := "category,n,total\n"
	for _, category := range slices.Sorted(maps.Keys(counts)) {
		text += fmt.Sprintf("%s,%d,%d\n", category, counts[category], totals[category])
	}
	return text
}

func (c *cluster) wantFailure(got harness.Outcome, parts ...string) {
	c.t.Helper()
	c.t.Log(got.Stderr)
	for _, part := range parts {
		if got.Status != 1 || got.Stdout != "" || !strings.Contains(got.Stderr, part) {
			c.t.Errorf("got %+v, want a failure that names %s", got, part)
		}
	}
}
