package test

import (
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

// startBusy returns once the job runs, with its id and the channel on which its answer will come.
func startBusy(c *harness.Cluster) (string, <-chan harness.Answer) {
	answer := make(chan harness.Answer, 1)
	go func() { answer <- c.Query(busy, spread) }()
	return c.AwaitJob("RUNNING"), answer
}

func wantState(t *testing.T, c *harness.Cluster, id, want string) {
	t.Helper()
	c.AwaitIdle()
	var job struct{ Status string }
	if c.Get("/v1/jobs/"+id+"/status", &job); job.Status != want {
		t.Errorf("the job is %s, want %s", job.Status, want)
	}
}

func TestQueryWithoutATaskManagerSaysWhy(t *testing.T) {
	c := harness.Start(t, 0, "jobmanager.queue.no-taskmanager-timeout=50ms")
	if got := c.Query("SELECT SUM(id) FROM sales"); got.Status != http.StatusServiceUnavailable || !strings.Contains(got.Errors(), "no TaskManager") {
		t.Errorf("%+v", got)
	}
}

func TestListAndCancel(t *testing.T) {
	c := harness.Start(t, 2)
	id, answer := startBusy(c)
	if got := harness.Run(t, "client", "list", "--running", "-m", c.Address); !strings.Contains(got.Stdout, id+" | RUNNING") {
		t.Errorf("list: %+v", got)
	}
	for range 2 {
		if got := harness.Run(t, "client", "cancel", "-m", c.Address, id); got.Status != 0 {
			t.Errorf("cancel: %+v", got)
		}
	}
	if got := <-answer; got.Status != http.StatusConflict || !strings.Contains(got.Errors(), "cancel") {
		t.Errorf("%+v", got)
	}
	wantState(t, c, id, "CANCELED")
}

func TestClientThatLeavesCancelsItsJob(t *testing.T) {
	c := harness.Start(t, 1)
	for _, way := range []struct {
		signal os.Signal
		args   []string
	}{
		{os.Interrupt, []string{"sql", "-e", busy}},
		{os.Kill, []string{"sql", "-e", busy}},
		{os.Interrupt, []string{"run", compile(t, c, busy, "job.graph")}},
	} {
		client := harness.Command(t, "client", append(way.args, "-m", c.Address)...)
		if err := client.Start(); err != nil {
			t.Fatal(err)
		}
		id := c.AwaitJob("RUNNING")
		if err := client.Process.Signal(way.signal); err != nil || client.Wait() == nil {
			t.Fatalf("%s should fail on %s: %v", way.args[0], way.signal, err)
		}
		wantState(t, c, id, "CANCELED")
	}
}

func TestFullQueueRefusesAtOnce(t *testing.T) {
	c := harness.Start(t, 1, "taskmanager.numberOfTaskSlots=1", "jobmanager.queue.capacity=1")
	startBusy(c)
	go c.Query(busy)
	c.AwaitJob("CREATED")
	if got := c.Query(busy); got.Status != http.StatusTooManyRequests || got.Errors() == "" {
		t.Errorf("%+v", got)
	}
}

func TestKilledTaskManagerFailsOnlyItsJobs(t *testing.T) {
	c := harness.Start(t, 2)
	id, answer := startBusy(c)
	c.TaskManagers[0].Stop(os.Kill)
	if got := <-answer; got.Status < http.StatusInternalServerError || !strings.Contains(got.Errors(), "TaskManager") {
		t.Errorf("%+v", got)
	}
	wantState(t, c, id, "FAILED")
	if err := c.AwaitTaskManagers(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	if got := c.Rows("SELECT MAX(id) FROM sales", spread); got != "[[99999]]" {
		t.Errorf("afterwards got %s", got)
	}
}

func TestTaskManagersFindARestartedJobManager(t *testing.T) {
	c := harness.Start(t, 2, "cluster.shutdown.grace-period=100ms")
	_, answer := startBusy(c)
	if status := c.JobManager.Stop(syscall.SIGTERM); status != 0 {
		t.Errorf("the JobManager exited with status %d", status)
	}
	if got := <-answer; got.Errors() == "" {
		t.Errorf("the running query got %+v", got)
	}
	if err := c.StartJobManager(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := c.AwaitTaskManagers(t.Context(), 2); err != nil {
		t.Fatal(err)
	}
	if got := c.Rows("SELECT MAX(id) FROM '"+c.Dir+"/sales.parquet'", spread); got != "[[99999]]" {
		t.Errorf("afterwards got %s", got)
	}
	if status := c.TaskManagers[0].Stop(os.Interrupt); status != 0 {
		t.Errorf("the TaskManager exited with status %d", status)
	}
}
