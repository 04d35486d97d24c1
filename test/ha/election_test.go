package ha

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

const countProducts = "SELECT COUNT(*) FROM products"

func TestPausedLeaderIsFencedAndBecomesAStandby(t *testing.T) {
	t.Parallel()
	c := start(t, shortLease)
	inserted := c.inBackground(c.Address, insertSales, unrecoverable)
	c.gate.awaitReader()
	insert := c.AwaitJob("RUNNING")
	stale := c.JobManager
	stale.Pause()
	// The tasks now end, and their reports wait for the leader beside these requests. It wakes with all it needs to commit.
	c.gate.open()
	created := c.inBackground(stale.Address, "CREATE VIEW stale AS SELECT 1 AS n")
	queried := c.inBackground(stale.Address, countProducts)
	pastIt := c.client("sql", "-e", "INSERT INTO copied VALUES (-1)")
	c.awaitTakeover()
	c.Rows("CREATE VIEW fresh AS SELECT 2 AS n")
	c.wantOutput(pastIt(), "1\n")

	stale.Resume()
	if answer := <-inserted; answer.Status == http.StatusOK {
		t.Errorf("the former leader committed: %+v", answer)
	}
	// A request that it reads only after it has stepped down goes to the new leader. It may do nothing itself.
	views := `[["fresh"]]`
	if (<-created).Status == http.StatusOK {
		views = `[["fresh"],["stale"]]`
	}
	if answer := <-queried; answer.Status == http.StatusOK {
		var result struct{ JobID string }
		c.must(json.Unmarshal([]byte(answer.Body), &result))
		c.want("the state of the job that was passed on", c.state(result.JobID), "FINISHED")
	}
	c.awaitStandby()
	check := func() {
		t.Helper()
		c.want("views", c.Rows("SHOW VIEWS"), views)
		c.want("rows written", c.Rows("SELECT id FROM copied"), "[[-1]]")
		c.want("the state of its INSERT", c.state(insert), "FAILED")
	}
	check()
	// The stores are read afresh when it leads again.
	c.killLeader()
	check()
}

func TestClientLeavesALeaderThatFreezesUnderItsJob(t *testing.T) {
	t.Parallel()
	c := start(t)
	wait := c.client("sql", "-e", totals)
	job := c.awaitHeld()
	c.JobManager.Pause()
	c.revoke(c.JobManager)
	c.awaitTakeover()
	c.gate.open()
	c.wantOutput(wait(), wantedTotals())
	c.wantResumed(job)
}

func TestStandbyWhoseLeaseIsRevokedStandsAgain(t *testing.T) {
	t.Parallel()
	c := start(t)
	term, revoked := c.viewOf(c.JobManager), c.candidacy(c.standby)
	c.revoke(c.standby)
	c.awaitStandby()
	renewed := c.candidacy(c.standby)
	if now := c.viewOf(c.JobManager); now != term || renewed.Lease == revoked.Lease {
		t.Errorf("the leader went from %+v to %+v, and the standby's lease from %x to %x", term, now, revoked.Lease, renewed.Lease)
	}
	c.killLeader()
	if epoch := c.viewOf(c.JobManager).Epoch; epoch != renewed.CreateRevision {
		t.Errorf("it leads with epoch %d, and its key is of revision %d", epoch, renewed.CreateRevision)
	}
	c.Rows("CREATE VIEW v AS " + countProducts)
	c.want("the view", c.Rows("SELECT * FROM v"), "[[15]]")
}

func TestQueryGoesOnWhileEtcdRestarts(t *testing.T) {
	t.Parallel()
	c := start(t)
	term := c.viewOf(c.JobManager)
	wait := c.client("sql", "-e", totals)
	job := c.awaitHeld()
	c.etcd.Stop()
	c.gate.open()
	c.etcd.Restart()
	c.wantOutput(wait(), wantedTotals())
	if now, restarts := c.viewOf(c.JobManager), c.progress(job.id).Restarts; now != term || restarts != 0 {
		t.Errorf("the leader went from %+v to %+v, and the job restarted %d times", term, now, restarts)
	}
	c.Rows("CREATE DATABASE afterwards")
}

func TestLeaderStepsDownWhileEtcdIsAwayAndTheJobResumesAfterwards(t *testing.T) {
	t.Parallel()
	c := start(t, shortLease)
	term := c.viewOf(c.JobManager)
	wait := c.client("sql", "-e", totals)
	job := c.awaitHeld()
	c.etcd.Stop()
	harness.Eventually(t, "the leader to step down", func() bool { return !c.viewOf(c.JobManager).Leading })
	if answer := c.Query(countProducts); answer.Status != http.StatusServiceUnavailable || !strings.Contains(answer.Errors(), "lead") {
		t.Errorf("without a leader: %+v", answer)
	}
	c.etcd.Restart()
	harness.Eventually(t, "a new term", func() bool {
		c.JobManager, c.standby = c.standby, c.JobManager
		now := c.viewOf(c.JobManager)
		return now.Leading && now.Epoch > term.Epoch
	})
	c.must(c.TurnTo(c.JobManager))
	c.gate.open()
	c.wantOutput(wait(), wantedTotals())
	c.wantResumed(job)
}

// This test runs alone, because all etcd servers in one process share their metrics.
func TestQueryMakesNoEtcdCallWithTheStoresInMemory(t *testing.T) {
	for name, want := range map[string]struct {
		defines []string
		calls   bool
	}{
		"in etcd":   {nil, true},
		"in memory": {[]string{"execution-plan-store.type=standalone", "job-result-store.type=embedded"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, want.defines...)
			const queries = 20
			// The daemons may still be reading the election after the standby's arrival, which spoils one batch but not all.
			harness.Eventually(t, "a batch of queries with the expected calls", func() bool {
				before := c.etcdCalls()
				for range queries / 2 {
					c.want("the count", c.Rows(countProducts), "[[15]]")
					c.want("the count", c.Rows(countProducts, unrecoverable), "[[15]]")
				}
				c.AwaitIdle()
				calls := c.etcdCalls() - before
				return want.calls && calls >= queries || !want.calls && calls == 0
			})
		})
	}
}

// etcdCalls returns how many reads and writes of keys etcd has been asked for.
func (c *cluster) etcdCalls() (calls int) {
	c.t.Helper()
	for line := range strings.Lines(c.GetAt(strings.TrimPrefix(c.etcd.Endpoint, "http://"), "/metrics").Body) {
		if strings.HasPrefix(line, "grpc_server_started_total") && strings.Contains(line, `"etcdserverpb.KV"`) {
			count, err := strconv.Atoi(strings.Fields(line)[1])
			c.must(err)
			calls += count
		}
	}
	if calls == 0 {
		c.t.Fatal("etcd's metrics count no calls at all")
	}
	return calls
}
