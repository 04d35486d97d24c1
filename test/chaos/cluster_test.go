//go:build chaos && linux

package chaos

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/internal/launch/localcluster"
	"github.com/flottdb/flott/test/harness"
)

const (
	jobManagers, taskManagers = 2, 3

	heartbeatTimeout = 2 * time.Second
	lease            = 3 * time.Second
	idleTimeout      = 2 * time.Second
)

// bugReport matches what a daemon says when it has caught a mistake of its own.
var bugReport = regexp.MustCompile(`(?i)internal error|panic|fatal error|data race`)

// node is a machine, on which one daemon after another runs with the same settings.
type node struct {
	name, program string
	// address serves the metrics, and a JobManager's REST API.
	address, flightAddress string
	defines                []string

	// struck is held by the fault that has the node.
	struck sync.Mutex
	daemon atomic.Pointer[localcluster.Daemon]
	lives  int
}

type cluster struct {
	t *testing.T
	// dir is kept if the test fails.
	dir, checkpoints          string
	disk                      *disk
	etcd                      *etcdtest.Server
	jobManagers, taskManagers []*node
	http                      *http.Client
	journal                   *os.File
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{t: t, etcd: etcdtest.Start(t), http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}}
	var err error
	c.dir, err = os.MkdirTemp("", "flott-chaos-")
	c.must(err)
	c.journal, err = os.Create(filepath.Join(c.dir, "journal"))
	c.must(err)
	t.Cleanup(func() {
		c.must(c.journal.Close())
		if t.Failed() || *keep {
			fmt.Println("chaos: the logs, the journal of faults and errors, and the tables are in", c.dir)
		} else {
			c.must(os.RemoveAll(c.dir))
		}
	})
	c.checkpoints, c.disk = c.mkdir("checkpoints"), newDisk(t, c.mkdir("spill"))

	secret := filepath.Join(c.dir, "secret")
	c.must(os.WriteFile(secret, []byte(rand.Text()+rand.Text()), 0o600))
	common := []string{
		"security.internal.secret-file=" + secret,
		"high-availability.storageDir=" + c.mkdir("storage"), "execution.checkpointing.dir=" + c.checkpoints,
		"high-availability.etcd.lease-ttl=" + lease.String(), "heartbeat.timeout=" + heartbeatTimeout.String(),
		"rest.result.idle-timeout=" + idleTimeout.String(), "cluster.shutdown.grace-period=1s", "debug.pprof.enabled=true",
	}
	for key, value := range c.etcd.Settings() {
		common = append(common, key+"="+value)
	}
	add := func(program string, i int, portKey string, defines ...string) *node {
		n := &node{name: fmt.Sprint(program, "-", i), program: program, address: etcdtest.FreeAddress()}
		n.defines = slices.Concat(common, defines, []string{portKey + "=" + port(n.address), "cluster.data-dir=" + filepath.Join(c.dir, n.name)})
		t.Cleanup(func() { c.end(n, os.Kill) })
		c.start(n)
		return n
	}
	for i := range jobManagers {
		// One keeps in memory the jobs that are not recoverable, and the other stores them too.
		flightAddress := etcdtest.FreeAddress()
		n := add("jobmanager", i, "rest.port", "jobmanager.rpc.port="+port(etcdtest.FreeAddress()), "flight-sql.port="+port(flightAddress),
			fmt.Sprint("job-stores.recoverable-only=", i == 0), "short.cut.checkpoint.on.master=true", "parallelism.default=3")
		n.flightAddress, c.jobManagers = flightAddress, append(c.jobManagers, n)
	}
	for i := range taskManagers {
		// One comes back on another data port, and the others on the same.
		dataPort := "0"
		if i > 0 {
			dataPort = port(etcdtest.FreeAddress())
		}
		c.taskManagers = append(c.taskManagers, add("taskmanager", i, "taskmanager.metrics.port", "taskmanager.data.port="+dataPort,
			"taskmanager.memory.managed.size=24mb", "taskmanager.numberOfTaskSlots=4", "io.tmp.dirs="+c.disk.dir))
	}
	if !c.awaitWhole() {
		t.FailNow()
	}
	return c
}

func port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// must is for the test's own goroutine.
func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) mkdir(name string) string {
	path := filepath.Join(c.dir, name)
	c.must(os.MkdirAll(path, 0o700))
	return path
}

// note adds a line to the journal, with a time that can be found in the daemons' logs.
func (c *cluster) note(format string, args ...any) {
	fmt.Fprintln(c.journal, time.Now().Format("15:04:05.000"), fmt.Sprintf(format, args...))
}

func (c *cluster) nodes() []*node { return slices.Concat(c.jobManagers, c.taskManagers) }

func (c *cluster) start(n *node) {
	n.lives++
	name := fmt.Sprintf("%s.%d.log", n.name, n.lives)
	daemon, err := localcluster.StartDaemon(filepath.Join(c.dir, name), []string{harness.Program(n.program)}, n.defines)
	if err != nil {
		c.t.Error(err)
		return
	}
	c.note("started %s", name)
	n.daemon.Store(daemon)
}

// end signals a node's daemon, which must still be running, and returns its exit status.
func (c *cluster) end(n *node, signal os.Signal) int {
	daemon := n.daemon.Load()
	if err := n.running(); err != nil {
		c.t.Error(err)
	}
	c.note("%s is %s", n.name, signal)
	daemon.Signal(signal)
	select {
	case <-daemon.Exited():
	case <-time.After(patience):
		c.t.Errorf("%s was %s, and has not ended", n.name, signal)
		c.saveStacks()
		daemon.Signal(os.Kill)
	}
	return daemon.Wait()
}

func (n *node) running() error {
	daemon := n.daemon.Load()
	select {
	case <-daemon.Exited():
		log := daemon.Log()
		return fmt.Errorf("%s exited by itself with status %d:\n%s", n.name, daemon.Wait(), log[max(0, len(log)-2000):])
	default:
		return nil
	}
}

// await tries until there is no error. It gives up at once if the test has failed.
func (c *cluster) await(what string, try func() error) bool {
	for deadline := time.Now().Add(patience); !c.t.Failed(); time.Sleep(breath) {
		err := try()
		if err == nil {
			return true
		}
		if time.Now().After(deadline) {
			c.t.Errorf("waited %s for %s: %v", patience, what, err)
			c.saveStacks()
		}
	}
	return false
}

// get does not wait long, since the daemon may be frozen.
func (c *cluster) get(n *node, path string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), lease)
	defer cancel()
	return c.call(ctx, n, http.MethodGet, path, nil)
}

func (c *cluster) getJSON(n *node, path string, answer any) error {
	body, err := c.get(n, path)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, answer)
}

type leadership struct {
	Leading bool
	Epoch   int64
}

// viewOf returns who leads as far as a JobManager knows, which is zero if it does not say.
func (c *cluster) viewOf(n *node) (view leadership) {
	_ = c.getJSON(n, "/v1/leader", &view)
	return view
}

// awaitWhole waits until both JobManagers agree on a leader, with which every TaskManager is registered.
func (c *cluster) awaitWhole() bool {
	return c.await("the cluster to be whole", func() error {
		for _, n := range c.nodes() {
			if err := n.running(); err != nil {
				c.t.Error(err)
			}
			if _, err := c.get(n, "/readyz"); err != nil {
				return fmt.Errorf("%s: %w", n.name, err)
			}
		}
		for _, n := range c.jobManagers {
			var overview struct{ TaskManagers int }
			if err := c.getJSON(n, "/v1/overview", &overview); err != nil || overview.TaskManagers != taskManagers {
				return fmt.Errorf("%s counts %d TaskManagers (%w)", n.name, overview.TaskManagers, err)
			}
		}
		return nil
	})
}

// saveStacks keeps what is needed to explain a hang.
func (c *cluster) saveStacks() {
	for _, n := range c.nodes() {
		for name, path := range map[string]string{"stacks": "/debug/pprof/goroutine?debug=2", "metrics": "/metrics"} {
			if body, err := c.get(n, path); err == nil {
				_ = os.WriteFile(filepath.Join(c.dir, n.name+"."+name), body, 0o600)
			}
		}
	}
}

func (r *run) checkLogs() {
	paths, err := filepath.Glob(filepath.Join(r.dir, "*.log"))
	r.must(err)
	for _, path := range paths {
		log, err := os.ReadFile(path)
		r.must(err)
		for line := range bytes.Lines(log) {
			if bugReport.Match(line) {
				r.t.Errorf("%s: %.2000s", path, line)
				break
			}
			if bytes.Contains(line, []byte("resuming a job")) {
				r.tally.add(sightings, "job resumed by the next leader")
			}
		}
	}
}
