package test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

// exchangeFlood fills the channels of an exchange, as well as its result's.
const exchangeFlood = "SELECT a.id, b.id FROM sales a JOIN (SELECT id, region FROM sales WHERE id < 2000) b ON a.region = b.region"

// startPaged returns the id of a job whose result nobody reads.
func startPaged(t *testing.T, c *harness.Cluster, query string, settings ...string) string {
	t.Helper()
	var job struct{ JobID string }
	got := c.Call(http.MethodPost, "/v1/query", `{"paged":true,`+harness.QueryBody(query, settings...)[1:])
	if got.Status != http.StatusAccepted || json.Unmarshal([]byte(got.Body), &job) != nil {
		t.Fatalf("%+v", got)
	}
	return job.JobID
}

// stall starts readers that take the head of an answer and nothing more.
func stall(t *testing.T, c *harness.Cluster, readers int) {
	t.Helper()
	for range readers {
		status, unread, err := c.Open(http.MethodPost, "/v1/query", harness.QueryBody("SELECT REPEAT(a.region, 20) FROM sales a, products b, products c", "parallelism.default=2"))
		if err != nil || status != http.StatusOK {
			t.Fatal(status, err)
		}
		t.Cleanup(func() { unread.Close() })
	}
}

// awaitStandstill waits until the jobs have filled their buffers and stopped computing.
func awaitStandstill(t *testing.T, c *harness.Cluster) {
	t.Helper()
	worker, last, same := c.TaskManagerAddress(), 0.0, 0
	harness.Eventually(t, "the jobs to stand still", func() bool {
		buffered := c.Metric("flott_result_buffer_bytes")
		if same++; buffered == 0 || buffered != last || c.MetricAt(worker, "flott_taskmanager_cpu_tokens_used") > 0 {
			same, last = 0, buffered
		}
		return same >= 5
	})
}

func TestStalledReadersBlockNeitherQueriesNorCancels(t *testing.T) {
	const readers = 20
	c := harness.Start(t, 1, "taskmanager.numberOfTaskSlots=32", "taskmanager.memory.managed.size=1gb", "jobmanager.queue.capacity=0")
	stall(t, c, readers)
	awaitStandstill(t, c)
	if buffered := c.Metric("flott_result_buffer_bytes"); buffered > readers*8<<20 {
		t.Errorf("%v bytes of results are buffered", buffered)
	}
	if got := c.Rows("SELECT MAX(id) FROM sales", spread); got != "[[99999]]" {
		t.Errorf("got %s", got)
	}
	id := c.AwaitJob("RUNNING")
	if err := c.Client.Cancel(t.Context(), id); err != nil || c.AwaitJob("CANCELED") != id {
		t.Errorf("cancelling: %v", err)
	}
	if running := c.Metric("flott_jobs_running"); running != readers-1 {
		t.Errorf("%v jobs are left", running)
	}
}

func TestStalledReadersAreReclaimed(t *testing.T) {
	const readers = 20
	c := harness.Start(t, 1, "taskmanager.numberOfTaskSlots=32", "rest.result.idle-timeout=500ms")
	worker := c.TaskManagerAddress()
	managerBefore, workerBefore := c.Metric("go_goroutines"), c.MetricAt(worker, "go_goroutines")
	stall(t, c, readers)
	c.AwaitIdle()
	if cancelled := c.Metric(`flott_jobs_total{state="CANCELED"}`); cancelled != readers {
		t.Errorf("%v jobs were cancelled", cancelled)
	}
	held := c.Metric("flott_result_buffer_bytes") + c.Metric("flott_memory_granted_bytes") +
		c.MetricAt(worker, "flott_taskmanager_memory_used_bytes") + c.MetricAt(worker, "flott_taskmanager_slots_used")
	if held != 0 {
		t.Errorf("memory or slots are still held:\n%s\n%s", c.GetAt(c.Address, "/metrics").Body, c.GetAt(worker, "/metrics").Body)
	}
	// A TaskManager keeps a few goroutines for each core, and a connection has some of its own.
	const slack = 5
	idle := 4 * c.MetricAt(worker, "flott_taskmanager_cpu_tokens")
	harness.Eventually(t, "the goroutines to end", func() bool {
		return c.Metric("go_goroutines") <= managerBefore+slack && c.MetricAt(worker, "go_goroutines") <= workerBefore+idle+slack
	})
}

func TestJobsWaitForMemoryThatStalledReadersHold(t *testing.T) {
	c := harness.Start(t, 1, "taskmanager.numberOfTaskSlots=64", "taskmanager.memory.managed.size=32mb")
	var stalled []string
	for range 40 {
		stalled = append(stalled, startPaged(t, c, exchangeFlood, spread))
	}
	awaitStandstill(t, c)
	if c.Metric("flott_jobs_queued") == 0 || c.Metric("flott_slots_free") == 0 {
		t.Error("no job waits for memory")
	}
	if used := c.MetricAt(c.TaskManagerAddress(), "flott_taskmanager_memory_used_bytes"); used > 16<<20 {
		t.Errorf("the stalled jobs hold %v bytes, which is over half of the memory", used)
	}
	answer := make(chan harness.Answer, 1)
	go func() { answer <- c.Query("SELECT COUNT(DISTINCT id) FROM sales", spread) }()
	for _, id := range stalled {
		if err := c.Client.Cancel(t.Context(), id); err != nil {
			t.Error(err)
		}
	}
	if got := <-answer; !strings.Contains(got.Body, "[[100000]]") || c.Metric(`flott_jobs_total{state="FAILED"}`) > 0 {
		t.Errorf("%+v", got)
	}
}

func TestAWideJoinOfLittleDataOvertakesJobsThatWaitForMemory(t *testing.T) {
	c := harness.Start(t, 2, "taskmanager.numberOfTaskSlots=64", "taskmanager.memory.managed.size=32mb")
	c.Rows("CREATE TABLE endless (n BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '1000000000000')")
	var stalled []string
	for range 24 {
		// Generated rows have no known cost, so these cannot overtake.
		stalled = append(stalled, startPaged(t, c, "SELECT n FROM endless", spread))
	}
	if got := c.Rows("SELECT COUNT(*) FROM sales a JOIN sales b ON a.id = b.id", spread); got != "[[100000]]" || c.Metric("flott_jobs_queued") == 0 {
		t.Errorf("got %s, with %v jobs waiting", got, c.Metric("flott_jobs_queued"))
	}
	for _, id := range stalled {
		if err := c.Client.Cancel(t.Context(), id); err != nil {
			t.Error(err)
		}
	}
}

func TestTimeOutsOfTheQueueAndOfAQuery(t *testing.T) {
	c := harness.Start(t, 1, "taskmanager.numberOfTaskSlots=1", "jobmanager.queue.timeout=100ms")
	if got := c.Query(busy, "execution.timeout=100ms"); got.Status != http.StatusGatewayTimeout || !strings.Contains(got.Errors(), "execution.timeout") {
		t.Errorf("%+v", got)
	}
	c.AwaitIdle()
	startPaged(t, c, flood)
	if got := c.Query(busy); got.Status != http.StatusServiceUnavailable || !strings.Contains(got.Errors(), "jobmanager.queue.timeout") {
		t.Errorf("%+v", got)
	}
}
