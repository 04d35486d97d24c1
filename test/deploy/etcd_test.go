//go:build deploy

package deploy

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/test/harness"
)

func TestEtcdCompactsItselfWithTheShippedSettings(t *testing.T) {
	t.Parallel()
	endpoint, peer := "http://"+etcdtest.FreeAddress(), "http://"+etcdtest.FreeAddress()
	server := exec.Command("etcd", "--data-dir", t.TempDir(), "--listen-client-urls", endpoint, "--advertise-client-urls", endpoint,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	server.Env = matches(`(?m)^(ETCD_.*)$`, strings.Replace(read(t, archive(t, "deploy/etcd/etcd.env")), "=1m\n", "=1s\n", 1))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		// Both fail only to say that the process has ended.
		_ = server.Process.Kill()
		_ = server.Wait()
	}()
	client := must(clientv3.New(clientv3.Config{Endpoints: []string{endpoint}, Logger: zap.NewNop()}))
	defer client.Close()
	harness.Eventually(t, "the first revision to be compacted", func() bool {
		_, _ = client.Put(t.Context(), "key", "") // it is repeated
		_, err := client.Get(t.Context(), "key", clientv3.WithRev(1))
		return errors.Is(err, rpctypes.ErrCompacted)
	})
}
