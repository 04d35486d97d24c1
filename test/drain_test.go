package test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/launch/localcluster"
	"github.com/flottdb/flott/test/harness"
)

// holdJob starts a job that cannot end until the returned function reads its rows and checks that all are there.
func holdJob(t *testing.T, c *harness.Cluster) (finish func()) {
	t.Helper()
	const rows = 1_000_000
	body := harness.QueryBody("SELECT id, n, 'wide enough to fill every buffer on the way' FROM sales, (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) t (n)", spread)
	_, content, err := c.Open(http.MethodPost, "/v1/query", body, "Accept", "application/x-ndjson")
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		t.Helper()
		defer content.Close()
		lines, count := bufio.NewScanner(content), 0
		for lines.Scan() {
			count++
		}
		if lines.Err() != nil || count != rows {
			t.Errorf("got %d of %d rows: %v", count, rows, lines.Err())
		}
	}
}

func beginDrain(t *testing.T, d *localcluster.Daemon) {
	t.Helper()
	d.Signal(syscall.SIGTERM)
	harness.Eventually(t, "the drain", func() bool { return strings.Contains(string(d.Log()), `"draining"`) })
}

func TestDrainingJobManagerFinishesItsJobsAndTakesNoMore(t *testing.T) {
	c := harness.Start(t, 2, "cluster.shutdown.grace-period=10min")
	finish := holdJob(t, c)
	beginDrain(t, c.JobManager)
	for _, answer := range []harness.Answer{
		c.Query("SELECT 1"), c.Query("DROP TABLE sales"), c.GetAt(c.Address, "/readyz"),
		c.Call(http.MethodPost, "/v1/sessions", ""), c.Call(http.MethodDelete, "/v1/shared-jars/a.bundle", ""),
	} {
		if answer.Status != http.StatusServiceUnavailable || !strings.Contains(answer.Errors(), "takes no new work") {
			t.Errorf("%+v", answer)
		}
	}
	c.AwaitJob("RUNNING")
	finish()
	if status := c.JobManager.Wait(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestDrainingJobManagerLetsClientsFetchWhatOutlastsAJob(t *testing.T) {
	const insert = "INSERT INTO nowhere VALUES (1), (2)"
	for protocol, begin := range map[string]func(*harness.Cluster) (fetch func()){
		"gateway": func(c *harness.Cluster) func() {
			var got struct{ SessionHandle, OperationHandle, Status string }
			_ = json.Unmarshal([]byte(c.Call(http.MethodPost, "/v1/sessions", "").Body), &got)
			session := "/v1/sessions/" + got.SessionHandle
			_ = json.Unmarshal([]byte(c.Call(http.MethodPost, session+"/statements", `{"statement": "`+insert+`"}`).Body), &got)
			operation := session + "/operations/" + got.OperationHandle
			harness.Eventually(t, "the write", func() bool { c.Get(operation+"/status", &got); return got.Status == "FINISHED" })
			c.Get(operation+"/result/0", &got)
			return func() {
				if end := c.Call(http.MethodGet, operation+"/result/1", ""); !strings.Contains(end.Body, `"EOS"`) {
					t.Errorf("%+v", end)
				}
			}
		},
		"Flight SQL": func(c *harness.Cluster) func() {
			client := c.Flight()
			info, err := client.Execute(t.Context(), insert)
			if err != nil {
				t.Fatal(err)
			}
			return func() {
				if rows, err := harness.Fetch(t.Context(), client, info); fmt.Sprint(rows) != "[[2]]" {
					t.Errorf("got %v, %v", rows, err)
				}
			}
		},
	} {
		c := harness.Start(t, 1, "cluster.shutdown.grace-period=10min")
		c.Rows("CREATE TABLE nowhere (n INT) WITH ('connector' = 'blackhole')")
		fetch := begin(c)
		beginDrain(t, c.JobManager)
		time.Sleep(300 * time.Millisecond) // a JobManager that did not wait would be gone
		fetch()
		if status := c.JobManager.Wait(); status != 0 {
			t.Errorf("%s: exit status %d", protocol, status)
		}
	}
}

// The jobs have ended, and their rows wait in the JobManager for clients that have stopped reading for a while.
func TestDrainingJobManagerWaitsForSlowReaders(t *testing.T) {
	const rows = 1000
	sql := fmt.Sprintf("SELECT id, '%s' FROM sales WHERE id < %d", strings.Repeat("x", 16_000), rows)
	for protocol, begin := range map[string]func(*testing.T, *harness.Cluster) (count func() (int, error)){
		"REST": func(t *testing.T, c *harness.Cluster) func() (int, error) {
			_, content, err := c.Open(http.MethodPost, "/v1/query", harness.QueryBody(sql), "Accept", "application/x-ndjson")
			if err != nil {
				t.Fatal(err)
			}
			return func() (int, error) {
				defer content.Close()
				text, err := io.ReadAll(content)
				return strings.Count(string(text), "\n"), err
			}
		},
		"Flight SQL": func(t *testing.T, c *harness.Cluster) func() (int, error) {
			client := c.Flight()
			info, err := client.Execute(t.Context(), sql)
			if err != nil {
				t.Fatal(err)
			}
			reader, err := client.DoGet(t.Context(), info.Endpoint[0].Ticket)
			if err != nil {
				t.Fatal(err)
			}
			return func() (count int, _ error) {
				defer reader.Release()
				for reader.Next() {
					count += int(reader.RecordBatch().NumRows())
				}
				return count, reader.Err()
			}
		},
	} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			c := harness.Start(t, 1, "cluster.shutdown.grace-period=10min")
			count := begin(t, c)
			c.AwaitIdle()
			beginDrain(t, c.JobManager)
			time.Sleep(8 * time.Second) // a JobManager that took the result for forsaken would be gone
			if got, err := count(); got != rows || err != nil {
				t.Errorf("got %d of %d rows: %v", got, rows, err)
			}
			if status := c.JobManager.Wait(); status != 0 {
				t.Errorf("exit status %d", status)
			}
		})
	}
}

func TestDrainingTaskManagerFinishesItsJobsAndGetsNoMore(t *testing.T) {
	c := harness.Start(t, 1, "cluster.shutdown.grace-period=10min")
	probes, leaving := c.TaskManagerAddress(), c.TaskManagers[0]
	if err := c.StartTaskManager(); err != nil {
		t.Fatal(err)
	}
	awaitTaskManagers(t, c, 2)
	finish := holdJob(t, c)
	beginDrain(t, leaving)
	awaitTaskManagers(t, c, 1)
	if got := c.GetAt(probes, "/readyz"); got.Status != http.StatusServiceUnavailable {
		t.Errorf("%+v", got)
	}
	if got := c.Query("SELECT MAX(id) FROM sales", spread); !strings.Contains(got.Body, `[[99999]]`) || !strings.Contains(got.Body, `"taskManagers":1`) {
		t.Errorf("%+v", got)
	}
	finish()
	if status := leaving.Wait(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestGracePeriodEnds(t *testing.T) {
	c := harness.Start(t, 1, "cluster.shutdown.grace-period=100ms")
	_, answer := startBusy(c)
	if status := c.TaskManagers[0].Stop(syscall.SIGTERM); status != 0 {
		t.Errorf("exit status %d", status)
	}
	if got := <-answer; !strings.Contains(got.Errors(), "TaskManager") {
		t.Errorf("%+v", got)
	}
}

func awaitTaskManagers(t *testing.T, c *harness.Cluster, count int) {
	t.Helper()
	if err := c.AwaitTaskManagers(t.Context(), count); err != nil {
		t.Fatal(err)
	}
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestRollingRestartUnderLoadFailsNoQuery(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte(strings.Repeat("s", 32)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{1, 3} {
		c := harness.Start(t, 0, "security.internal.secret-file="+secret, "jobmanager.queue.no-taskmanager-timeout=1min")
		// Each comes back at its old address, to which the others have had links.
		ports := make([]string, size)
		start := func(i int) {
			if err := c.StartTaskManager(ports[i]); err != nil {
				t.Fatal(err)
			}
			awaitTaskManagers(t, c, min(len(c.TaskManagers), size))
		}
		for i := range ports {
			ports[i] = fmt.Sprint("taskmanager.data.port=", freePort(t))
			start(i)
		}
		var done atomic.Bool
		var answered atomic.Int64
		var load sync.WaitGroup
		const join = "SELECT COUNT(*), MAX(b.id) FROM sales a JOIN sales b ON a.id = b.id + 1"
		for _, q := range [][]string{
			{"[[99999]]", "SELECT MAX(id) FROM sales"},
			{"[[99999,99998]]", join, "parallelism.default=3"},
			{"[[99999,99998]]", join, "parallelism.default=3", "execution.checkpointing.dir=" + t.TempDir(), "execution.recovery.attempts=0"},
			{"[[3]]", "SELECT COUNT(*) FROM (SELECT id FROM sales LIMIT 3)", "parallelism.default=6"},
		} {
			load.Go(func() {
				for !done.Load() {
					if got := c.Query(q[1], q[2:]...); got.Status != http.StatusOK || !strings.Contains(got.Body, `"rows":`+q[0]+`,"stats"`) {
						t.Errorf("%q: %+v", q, got)
						done.Store(true)
					}
					answered.Add(1)
				}
			})
		}
		for i := range 2 * size {
			goal := answered.Load() + 12
			harness.Eventually(t, "answers", func() bool { return answered.Load() >= goal || done.Load() })
			if status := c.TaskManagers[i].Stop(syscall.SIGTERM); status != 0 {
				t.Errorf("exit status %d", status)
			}
			start(i % size)
		}
		done.Store(true)
		load.Wait()
		if lost := c.Metric("flott_taskmanagers_lost_total"); lost != 0 {
			t.Errorf("%v TaskManagers count as lost", lost)
		}
	}
}

func TestTaskManagerWithoutTheSecretIsToldWhy(t *testing.T) {
	secretOf := func(letter string) string {
		path := filepath.Join(t.TempDir(), "secret")
		if err := os.WriteFile(path, []byte(strings.Repeat(letter, 32)), 0o600); err != nil {
			t.Fatal(err)
		}
		return "security.internal.secret-file=" + path
	}
	c := harness.Start(t, 0, secretOf("a"))
	for define, want := range map[string]string{secretOf("b"): "does not have the secret", "security.internal.secret-file=": "the same security.internal keys"} {
		if err := c.StartTaskManager(define); err != nil {
			t.Fatal(err)
		}
		harness.Eventually(t, want, func() bool { return strings.Contains(string(c.TaskManagers[len(c.TaskManagers)-1].Log()), want) })
	}
	awaitTaskManagers(t, c, 0)
}
