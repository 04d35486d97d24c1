package ha

import (
	"net/http"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/test/harness"
)

func TestEveryDaemonLogsInAgainAfterEtcdRestarts(t *testing.T) {
	t.Parallel()
	c := startOn(t, etcdtest.Start(t, etcdtest.Password))
	c.etcd.Compact()
	c.etcd.Restart()
	c.Rows("CREATE VIEW v AS " + countProducts)
	c.killLeader()
	c.want("the view", c.Rows("SELECT * FROM v"), "[[15]]")
}

func TestFullEtcdIsNamedAndTheClusterGoesOnOnceItIsFreed(t *testing.T) {
	t.Parallel()
	c := startOn(t, etcdtest.Start(t, etcdtest.Small))
	c.etcd.Fill()
	const advice = "--auto-compaction-retention"
	for _, sql := range []string{countProducts, "CREATE DATABASE shop"} {
		if answer := c.Query(sql); !strings.Contains(answer.Errors(), advice) {
			t.Errorf("%s: %+v", sql, answer)
		}
	}
	if metrics := c.GetAt(c.Address, "/metrics").Body; !strings.Contains(metrics, "\nflott_etcd_full 1\n") {
		t.Error(metrics)
	}
	c.revoke(c.standby)
	c.revoke(c.JobManager)
	harness.Eventually(t, "the refusal to name the cause", func() bool {
		answer := c.GetAt(c.Address, "/v1/leader")
		return answer.Status == http.StatusServiceUnavailable && strings.Contains(answer.Errors(), advice)
	})
	c.etcd.Free()
	harness.Eventually(t, "a query", func() bool { return strings.Contains(c.Query(countProducts).Body, "[[15]]") })
}
