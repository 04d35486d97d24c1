//go:build netns && linux

package netns

import (
	"bytes"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

func TestShuffleBetweenHosts(t *testing.T) {
	c := newCluster(t)
	jobManager := c.startAlone()
	c.startTaskManagers()
	c.awaitTaskManagers(jobManager, 2)
	c.declareTables(jobManager)
	c.wantShuffle(jobManager)

	c.wantFailure(c.sql(jobManager, "SELECT * FROM '"+c.file("a\n1\n")+".csv'"), "fs.allowed-paths")
	c.token = "not-one-of-the-tokens"
	if answer := c.call(jobManager, http.MethodPost, "/v1/query", harness.QueryBody(shuffle)); answer.Status != http.StatusUnauthorized {
		t.Errorf("with an unknown token: %+v", answer)
	}
}

func TestStandbyForwardsToTheLeadersHost(t *testing.T) {
	c := newCluster(t)
	c.startEtcd()
	first, second := c.addHost("jobmanager-1"), c.addHost("jobmanager-2")
	leader := c.startJobManager(first)
	c.awaitLeader(first)
	c.startJobManager(second)
	if got, want := c.awaitLeader(second), (leadership{Rest: first.address + ":" + restPort, RPC: first.address + ":" + rpcPort}); got != want {
		t.Fatalf("the standby's view is %+v, want %+v", got, want)
	}
	c.startTaskManagers()
	c.awaitTaskManagers(second, 2)
	c.declareTables(second)
	c.wantShuffle(second)

	leader.Stop(syscall.SIGTERM)
	c.startJobManager(first)
	c.awaitTaskManagers(first, 2)
	if !c.awaitLeader(second).Leading {
		t.Error("the standby has not taken over")
	}
	c.wantShuffle(first)
}

func TestTaskManagerThatIsCutOffComesBack(t *testing.T) {
	c := newCluster(t)
	c.defines = append(c.defines, "heartbeat.timeout=5s")
	jobManager, workers := c.startAlone(), c.startTaskManagers()
	c.awaitTaskManagers(jobManager, 2)
	c.declareTables(jobManager)
	c.wantShuffle(jobManager)

	workers[1].unplug()
	// A slow machine may have dropped the TaskManager before the query comes.
	if got := c.sql(jobManager, shuffle); got.Stdout != shuffled() {
		c.wantFailure(got, workers[1].address)
	}
	c.awaitTaskManagers(jobManager, 1)
	workers[1].plug()
	c.awaitTaskManagers(jobManager, 2)
	c.wantShuffle(jobManager)
}

func TestTaskManagerAdvertisesAWrongAddress(t *testing.T) {
	c := newCluster(t)
	jobManager, first, second, empty := c.startAlone(), c.addHost("taskmanager-1"), c.addHost("taskmanager-2"), c.addHost("empty")
	for i, advertised := range [][2]string{
		{first.address, empty.address},
		// These lead the first TaskManager to itself.
		{first.address, loopback}, {loopback, loopback}, {first.address, first.address},
	} {
		one, other := c.startTaskManager(first, advertised[0]), c.startTaskManager(second, advertised[1])
		if c.awaitTaskManagers(jobManager, 2); i == 0 {
			c.declareTables(jobManager)
		}
		// The second sends few rows, and the third none.
		for _, query := range []string{shuffle, "SELECT COUNT(*) FROM sales", "SELECT DISTINCT id FROM sales WHERE quantity + id < 0"} {
			c.wantFailure(c.sql(jobManager, query), advertised[1]+":"+dataPort, "taskmanager.host")
		}
		one.Stop(os.Kill)
		other.Stop(os.Kill)
		c.awaitTaskManagers(jobManager, 0)
	}
}

func TestLeaderAdvertisesAWrongAddress(t *testing.T) {
	for _, name := range []string{"empty", "loopback"} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			c.startEtcd()
			leader, standby, worker, wrong := c.addHost("jobmanager-1"), c.addHost("jobmanager-2"), c.addHost("taskmanager"), loopback
			if name == "empty" {
				wrong = c.addHost(name).address
			}
			c.startJobManager(leader, "rest.address="+wrong, "jobmanager.rpc.address="+wrong, "jobmanager.queue.no-taskmanager-timeout=100ms")
			c.awaitLeader(leader)
			c.startJobManager(standby)
			c.awaitLeader(standby)
			answer := c.call(standby, http.MethodGet, "/v1/overview", "")
			t.Log(answer.Body)
			if answer.Status != http.StatusServiceUnavailable || !strings.Contains(answer.Errors(), wrong+":"+restPort) || !strings.Contains(answer.Errors(), "rest.address") {
				t.Errorf("the standby answers %+v", answer)
			}

			taskManager := c.startTaskManager(worker, worker.address)
			harness.Eventually(t, "the TaskManager to log the address", func() bool { return bytes.Contains(taskManager.Log(), []byte(wrong+":"+rpcPort)) })
			c.declareTables(leader)
			c.wantFailure(c.sql(leader, shuffle), "no TaskManager is registered", "jobmanager.rpc.address")
		})
	}
}
