package ha

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

const allSales = "100000\n"

func TestInsertOutlivesAWorker(t *testing.T) {
	t.Parallel()
	c := start(t)
	wait := c.client("sql", "-e", insertSales)
	job := c.awaitHeld()
	harness.Eventually(t, "the doomed attempt to stage a file", func() bool {
		staged, _ := filepath.Glob(filepath.Join(c.Dir, "copied", "_flott", job.id, "*"))
		return len(staged) > 0
	})
	c.TaskManagers[job.reader].Stop(os.Kill)
	c.gate.open()
	c.wantOutput(wait(), allSales)
	c.wantEachSaleOnce("copied")
	if after := c.progress(job.id); after.Restarts != 1 || after.Stages[0].Runs != 1 || after.Stages[len(after.Stages)-1].Runs != 2 {
		t.Errorf("want the last stage alone to have run twice: %+v", after)
	}
	c.awaitNoCheckpoints()
}

func TestInsertOutlivesTheLeader(t *testing.T) {
	t.Parallel()
	c := start(t)
	wait := c.client("sql", "-e", insertSales)
	job := c.awaitHeld()
	c.killLeader()
	c.gate.open()
	c.wantOutput(wait(), allSales)
	c.wantResumed(job)
	c.wantEachSaleOnce("copied")
}

func TestCreateTableAsOutlivesTheLeader(t *testing.T) {
	t.Parallel()
	c := start(t)
	wait := c.client("sql", "-e", "CREATE TABLE made WITH ('path' = '"+c.Dir+"/made', 'format' = 'parquet') AS SELECT s.id"+joined)
	job := c.awaitHeld()
	c.killLeader()
	c.gate.open()
	c.wantOutput(wait(), allSales)
	c.wantResumed(job)
	c.wantEachSaleOnce("made")
}

func TestJobIDRunsOnceAcrossAFailover(t *testing.T) {
	t.Parallel()
	c := start(t)
	graph := c.compile(insertSales)
	c.submit(someID, insertSales)
	c.awaitHeld()
	again := c.client("sql", "--job-id", someID, "-e", insertSales)
	c.gate.open()
	c.wantOutput(again(), allSales)
	c.killLeader()
	c.wantOutput(c.client("sql", "--job-id", strings.ToUpper(someID), "-e", "SET 'parallelism.default' = '1';"+insertSales)(), allSales)
	if got := c.client("run", "--job-id", someID, graph)(); !strings.Contains(got.Stderr, "was used for another statement") {
		t.Errorf("a graph under a statement's id: %+v", got)
	}
	if answer := c.post(someID, insertSales, false); answer.Status != http.StatusOK || !strings.Contains(answer.Body, `"rows":[[100000]]`) {
		t.Errorf("%+v", answer)
	}
	c.wantEachSaleOnce("copied")
}

func TestClientDoesNotRepeatAWriteThatTheNextLeaderCannotKnow(t *testing.T) {
	t.Parallel()
	c := start(t, "cluster.profile=olap")
	wait := c.client("sql", "-e", insertSales)
	c.gate.awaitReader()
	c.killLeader()
	c.gate.open()
	if got := wait(); got.Status != 1 || !strings.Contains(got.Stderr, "was not sent again") {
		t.Errorf("%+v", got)
	}
	c.want("rows written", c.Rows("SELECT COUNT(*) FROM copied"), "[[0]]")
}

func TestInsertOutlivesTheStandbyThatPassedItOn(t *testing.T) {
	t.Parallel()
	c := start(t)
	wait := harness.Begin(t, "client", "sql", "-m", c.standby.Address+","+c.Address, "--format", "csv", "-e", insertSales)
	c.awaitHeld()
	c.standby.Stop(os.Kill)
	c.gate.open()
	c.wantOutput(wait(), allSales)
	c.wantEachSaleOnce("copied")
}
