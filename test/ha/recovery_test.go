package ha

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/udf/bundletest"
	"github.com/flottdb/flott/test/harness"
)

func TestNextLeaderResumesAJobAfterItsCompletedStages(t *testing.T) {
	t.Parallel()
	harness.DependOnSources(t)
	c := start(t, shortLease)
	c.submit(someID, totals)
	job := c.awaitHeld()
	c.JobManager.Stop(os.Kill)
	c.awaitTakeover()
	c.gate.open()
	c.want("the result", c.pagesFrom(someID, 0), wantedTotals())
	c.wantResumed(job)
}

func TestClientOutlivesTheLeader(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"push", "poll", "graph"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			c := start(t)
			args := []string{"sql", "-e", totals, "-D", "client.result.delivery=" + way}
			if way == "graph" {
				args = []string{"run", c.compile(totals)}
			}
			wait := c.client(args...)
			job := c.awaitHeld()
			c.killLeader()
			c.gate.open()
			c.wantOutput(wait(), wantedTotals())
			c.wantResumed(job)
		})
	}
}

// compile returns the path of a statement's job graph.
func (c *cluster) compile(statement string) string {
	c.t.Helper()
	path := filepath.Join(c.Dir, "job.graph")
	args := []string{"compile", "-o", path, "-D", "parallelism.default=2", "-e", strings.Join(c.Tables, ";") + ";" + statement}
	for _, setting := range c.gate.settings() {
		args = append(args, "-D", setting)
	}
	if got := harness.Run(c.t, "client", args...); got.Status != 0 {
		c.t.Fatalf("compile: %+v", got)
	}
	return path
}

// manyRows has a result that no socket holds whole, in an order that nothing fixes.
const (
	manyRows  = "SELECT s.id * 15 + p.id AS n, REPEAT('x', 40) AS padding FROM sales s, products p WHERE p.id < 4"
	manyCount = 400_000
)

func (c *cluster) wantManyRows(text string) {
	c.t.Helper()
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		seen[line] = true
	}
	if lines := strings.Count(text, "\n"); lines != manyCount || len(seen) != manyCount {
		c.t.Errorf("got %d rows, %d of them distinct; want %d", lines, len(seen), manyCount)
	}
}

func TestReaderGoesOnAtItsToken(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.submit(someID, manyRows)
	first, _ := c.page(someID, 0)
	second, more := c.page(someID, 1)
	if !more {
		t.Fatal("the result has only two pages")
	}
	c.killLeader()
	c.wantManyRows(first + second + c.pagesFrom(someID, 2))
	c.awaitNoCheckpoints()
}

func TestPushedRowsAreNeitherLostNorRepeated(t *testing.T) {
	t.Parallel()
	c := start(t)
	var stderr strings.Builder
	client := harness.Command(t, "client", "sql", "-m", c.Address+","+c.standby.Address, "--format", "csv", "-e", manyRows)
	client.Stderr = &stderr
	pipe, err := client.StdoutPipe()
	c.must(err)
	c.must(client.Start())
	output := bufio.NewReader(pipe)
	_, err = output.ReadString('\n')
	c.must(err)
	job := c.AwaitJob("RUNNING")
	c.killLeader()
	rows, err := io.ReadAll(output)
	c.must(err)
	if err := client.Wait(); err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	c.wantManyRows(string(rows))
	c.AwaitIdle()
	c.want("the job's state", c.state(job), "FINISHED")
}

func TestRestartedJobManagerResumesFromItsFileStores(t *testing.T) {
	t.Parallel()
	c := startAlone(t, "execution-plan-store.type=file", "job-result-store.type=file")
	wait := c.client("sql", "-e", totals, "-D", "client.failover.timeout=60s")
	job := c.awaitHeld()
	c.JobManager.Stop(os.Kill)
	orphan, foreign := filepath.Join(c.checkpoints, someID+".default"), filepath.Join(c.checkpoints, someID+".another-cluster")
	for _, dir := range []string{orphan, foreign} {
		c.must(os.MkdirAll(filepath.Join(dir, "chk-1"), 0o700))
	}
	c.must(c.StartJobManager(t.Context()))
	harness.Eventually(t, "the orphan to be removed", func() bool {
		_, err := os.Stat(orphan)
		return os.IsNotExist(err)
	})
	c.gate.open()
	c.wantOutput(wait(), wantedTotals())
	// This fails if the other cluster's data has been removed.
	c.must(os.Remove(filepath.Join(foreign, "chk-1")))
	c.must(os.Remove(foreign))
	c.wantResumed(job)
}

func TestCatalogAndBundlesSurviveTheLeader(t *testing.T) {
	t.Parallel()
	c := start(t)
	_, err := c.Client.ShareBundle(t.Context(), "tiny.bundle", bundletest.Tiny(t, 1))
	c.must(err)
	// The standby passes these on.
	c.At(c.standby.Address).Rows("CREATE FUNCTION plus AS 'plus' USING JAR 'tiny.bundle'")
	c.At(c.standby.Address).Rows("CREATE VIEW next AS SELECT MAX(plus(id)) AS n FROM products")
	private := filepath.Join(t.TempDir(), "tiny.bundle")
	c.must(os.WriteFile(private, bundletest.Tiny(t, 100), 0o600))
	wait := c.client("sql", "-D", "pipeline.jars="+private, "-e", "SELECT MAX(plus(s.quantity + p.id))"+joined)
	job := c.awaitHeld()
	c.must(os.WriteFile(private, bundletest.Tiny(t, 200), 0o600))
	c.killLeader()
	c.gate.open()
	c.wantOutput(wait(), fmt.Sprintln(5+14+100))
	c.wantResumed(job)
	c.want("the view", c.Rows("SELECT n FROM next"), "[[15]]")
}

func TestJobThatIsNotRecoverableFailsWithItsLeader(t *testing.T) {
	t.Parallel()
	c := start(t)
	wait := c.client("sql", "-e", insertSales, "-D", unrecoverable)
	c.gate.awaitReader()
	job := c.AwaitJob("RUNNING")
	c.killLeader()
	c.gate.open()
	if got := wait(); got.Status != 1 || !strings.Contains(got.Stderr, "JobManager") {
		t.Errorf("%+v", got)
	}
	if answer := c.Call(http.MethodGet, "/v1/jobs/"+job+"/status", ""); !strings.Contains(answer.Body, "FAILED") {
		t.Errorf("the next leader says %+v", answer)
	}
	c.want("rows written", c.Rows("SELECT COUNT(*) FROM copied"), "[[0]]")
}
