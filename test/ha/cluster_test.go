// Package ha takes JobManagers, TaskManagers and etcd away from clusters of real processes.
package ha

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/internal/launch/localcluster"
	"github.com/flottdb/flott/internal/launch/sample"
	"github.com/flottdb/flott/test/harness"
)

const (
	taskManagers = 2
	// Most tests end a dead leader's lease themselves, and have a long one that a busy machine cannot let expire.
	longLease  = "high-availability.etcd.lease-ttl=60s"
	shortLease = "high-availability.etcd.lease-ttl=3s"

	unrecoverable = "short.cut.checkpoint.on.master=true"

	// The table gated is sales, read through the gate. These statements have completed a stage when they reach it.
	joined      = " FROM gated s JOIN products p ON s.product_id = p.id"
	totals      = "SELECT p.category, SUM(s.quantity) AS n" + joined + " GROUP BY p.category ORDER BY p.category"
	insertSales = "INSERT INTO copied SELECT s.id" + joined

	someID = "0123456789abcdef0123456789abcdef"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// cluster runs recoverable jobs, two tasks wide, unless a request says otherwise. Its embedded cluster speaks to the leader.
type cluster struct {
	*harness.Cluster
	t           *testing.T
	gate        *gate
	checkpoints string

	// Under high availability:
	etcd    *etcdtest.Server
	standby *localcluster.Daemon
}

// startAlone starts a cluster with one JobManager.
func startAlone(t *testing.T, defines ...string) *cluster {
	t.Helper()
	c := &cluster{t: t, gate: newGate(t), checkpoints: t.TempDir()}
	c.Cluster = harness.Start(t, 0, slices.Concat(c.gate.settings(), []string{"execution.checkpointing.dir=" + c.checkpoints, "parallelism.default=2"}, defines)...)
	for i := range taskManagers {
		c.must(c.StartTaskManager(c.gate.taskManagerSetting(i)))
	}
	for _, declaration := range []string{declareGated, "CREATE TABLE copied (id BIGINT) WITH ('path' = '" + c.Dir + "/copied', 'format' = 'csv')"} {
		c.Rows(declaration)
		c.Tables = append(c.Tables, declaration)
	}
	c.must(os.Mkdir(c.Dir+"/copied", 0o700))
	c.must(c.AwaitTaskManagers(t.Context(), taskManagers))
	return c
}

// start starts etcd, a leader and a standby.
func start(t *testing.T, defines ...string) *cluster {
	t.Helper()
	return startOn(t, etcdtest.Start(t), defines...)
}

func startOn(t *testing.T, etcd *etcdtest.Server, defines ...string) *cluster {
	t.Helper()
	settings := []string{"high-availability.storageDir=" + t.TempDir()}
	for key, value := range etcd.Settings() {
		settings = append(settings, key+"="+value)
	}
	c := startAlone(t, slices.Concat(settings, []string{longLease}, defines)...)
	c.etcd = etcd
	var err error
	c.standby, err = c.StartStandby(t.Context())
	c.must(err)
	c.awaitStandby()
	return c
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// candidacy returns a JobManager's key in the election, or nil.
func (c *cluster) candidacy(jobManager *localcluster.Daemon) *mvccpb.KeyValue {
	c.t.Helper()
	keys, err := c.etcd.Client.Get(c.t.Context(), "/flott/default/election/", clientv3.WithPrefix())
	c.must(err)
	for _, key := range keys.Kvs {
		if strings.Contains(string(key.Value), `"`+jobManager.Address+`"`) {
			return key
		}
	}
	return nil
}

func (c *cluster) revoke(jobManager *localcluster.Daemon) {
	c.t.Helper()
	key := c.candidacy(jobManager)
	if key == nil {
		c.t.Fatalf("%s is no candidate", jobManager.Address)
	}
	_, err := c.etcd.Client.Revoke(c.t.Context(), clientv3.LeaseID(key.Lease))
	c.must(err)
}

// leadership is who leads, as one JobManager sees it. It is zero if that knows of no leader.
type leadership struct {
	Leading bool
	Epoch   int64
	Rest    string
}

func (c *cluster) viewOf(jobManager *localcluster.Daemon) (view leadership) {
	if answer := c.GetAt(jobManager.Address, "/v1/leader"); answer.Status == http.StatusOK {
		c.must(json.Unmarshal([]byte(answer.Body), &view))
	}
	return view
}

func (c *cluster) awaitStandby() {
	c.t.Helper()
	harness.Eventually(c.t, "the standby to follow the leader", func() bool {
		view := c.viewOf(c.standby)
		return !view.Leading && view.Rest == c.Address && c.candidacy(c.standby) != nil
	})
}

// awaitTakeover waits until the standby leads, and lets the two swap their roles here too.
func (c *cluster) awaitTakeover() {
	c.t.Helper()
	harness.Eventually(c.t, "the standby to lead", func() bool { return c.viewOf(c.standby).Leading })
	former := c.JobManager
	c.must(c.TurnTo(c.standby))
	c.standby = former
	c.must(c.AwaitTaskManagers(c.t.Context(), taskManagers))
}

// killLeader does not wait for the leader's lease to expire.
func (c *cluster) killLeader() {
	c.t.Helper()
	c.JobManager.Stop(os.Kill)
	c.revoke(c.JobManager)
	c.awaitTakeover()
}

// client starts the program with the addresses of both JobManagers, the leader's first.
func (c *cluster) client(args ...string) (wait func() harness.Outcome) {
	c.t.Helper()
	addresses := c.Address
	if c.standby != nil {
		addresses += "," + c.standby.Address
	}
	return harness.Begin(c.t, "client", append(args, "-m", addresses, "--format", "csv")...)
}

func (c *cluster) wantOutput(got harness.Outcome, want string) {
	c.t.Helper()
	// The header is left out.
	if _, rows, _ := strings.Cut(got.Stdout, "\n"); got.Status != 0 || rows != want {
		c.t.Errorf("the client ended with status %d, %q and %.500q; want %.500q", got.Status, got.Stderr, rows, want)
	}
}

// post sends a statement under a job id, and waits for its answer unless it is paged.
func (c *cluster) post(id, sql string, paged bool) harness.Answer {
	body, _ := json.Marshal(map[string]any{"sql": sql, "jobId": id, "paged": paged})
	return c.Call(http.MethodPost, "/v1/query", string(body))
}

func (c *cluster) submit(id, sql string) {
	c.t.Helper()
	if answer := c.post(id, sql, true); answer.Status != http.StatusAccepted || !strings.Contains(answer.Body, id) {
		c.t.Fatalf("%s: %+v", sql, answer)
	}
}

// inBackground sends a statement to the JobManager at an address.
func (c *cluster) inBackground(address, sql string, settings ...string) <-chan harness.Answer {
	answer, at := make(chan harness.Answer, 1), c.At(address)
	go func() { answer <- at.Query(sql, settings...) }()
	return answer
}

// page polls for one page of a job's result. It returns the rows as the client prints them, and whether more follow.
func (c *cluster) page(id string, token int) (rows string, more bool) {
	c.t.Helper()
	var page struct {
		Rows      [][]json.RawMessage
		NextToken *int
	}
	harness.Eventually(c.t, "a page", func() bool {
		answer := c.Call(http.MethodGet, fmt.Sprintf("/v1/jobs/%s/result/%d", id, token), "")
		if page.NextToken = nil; answer.Status != http.StatusOK || json.Unmarshal([]byte(answer.Body), &page) != nil {
			c.t.Fatalf("page %d: %+v", token, answer)
		}
		return page.NextToken == nil || *page.NextToken > token
	})
	var text strings.Builder
	for _, row := range page.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.Trim(string(cell), `"`)
		}
		text.WriteString(strings.Join(cells, ",") + "\n")
	}
	return text.String(), page.NextToken != nil
}

// pagesFrom returns the rest of a job's result.
func (c *cluster) pagesFrom(id string, token int) (all string) {
	c.t.Helper()
	for more := true; more; token++ {
		var rows string
		rows, more = c.page(id, token)
		all += rows
	}
	return all
}

func (c *cluster) want(what, got, want string) {
	c.t.Helper()
	if got != want {
		c.t.Errorf("%s: got %.500q, want %.500q", what, got, want)
	}
}

func (c *cluster) state(id string) string {
	c.t.Helper()
	var job struct{ Status string }
	c.Get("/v1/jobs/"+id+"/status", &job)
	return job.Status
}

type progress struct {
	Recovery string
	Restarts int
	Stages   []struct{ Checkpoint, Runs int }
}

func (c *cluster) progress(id string) (p progress) {
	c.t.Helper()
	c.Get("/v1/jobs/"+id+"/checkpoints", &p)
	return p
}

// heldJob is a job that waits at the gate.
type heldJob struct {
	id     string
	reader int
	progress
}

// awaitHeld returns once the only running job has reached the gate, with some of its stages completed.
func (c *cluster) awaitHeld() heldJob {
	c.t.Helper()
	job := heldJob{reader: c.gate.awaitReader(), id: c.AwaitJob("RUNNING")}
	job.progress = c.progress(job.id)
	if job.Recovery != "stages" || job.Stages[0].Checkpoint == 0 || job.Stages[len(job.Stages)-1].Checkpoint != 0 {
		c.t.Fatalf("the job is not held between its first stage and its last: %+v", job)
	}
	return job
}

// wantResumed checks that a JobManager that took a job over has run the stages that were left, and no other.
func (c *cluster) wantResumed(job heldJob) {
	c.t.Helper()
	after := c.progress(job.id)
	for i, before := range job.Stages {
		stage := after.Stages[i]
		if before.Checkpoint != 0 && (stage.Runs != 0 || stage.Checkpoint != before.Checkpoint) || before.Checkpoint == 0 && stage.Runs == 0 {
			c.t.Errorf("stage %d was %+v, and is %+v under the next JobManager", i, before, stage)
		}
	}
	c.awaitNoCheckpoints()
}

func (c *cluster) awaitNoCheckpoints() {
	c.t.Helper()
	harness.Eventually(c.t, "the checkpoint directory to be empty", func() bool {
		entries, err := os.ReadDir(c.checkpoints)
		return err == nil && len(entries) == 0
	})
}

// wantEachSaleOnce checks a table that was filled with the ids of the sales.
func (c *cluster) wantEachSaleOnce(table string) {
	c.t.Helper()
	c.want(table, c.Rows("SELECT COUNT(*), COUNT(DISTINCT id), MIN(id), MAX(id) FROM "+table), "[[100000,100000,0,99999]]")
}

// wantedTotals computes the result of totals, as the client prints it.
func wantedTotals() (text string) {
	sums, products := map[string]int32{}, sample.Products()
	for _, sale := range sample.Sales() {
		sums[products[sale.ProductID].Category] += sale.Quantity
	}
	for _, category := range slices.Sorted(maps.Keys(sums)) {
		text += fmt.Sprintf("%s,%d\n", category, sums[category])
	}
	return text
}
