package etcd

import (
	"context"
	"errors"
	"fmt"
	iofs "io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"google.golang.org/grpc"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/udf/bundle"
)

const prefix = "/flott/default/"

var (
	archive = []byte("the archive")
	hash    = bundle.HashOf(archive)
)

// cluster is an etcd and a storage directory. Its leaders' requests pass through a hook on their way to etcd.
type cluster struct {
	t             *testing.T
	server        *etcdtest.Server
	client        *clientv3.Client
	storage, data string
	settings      map[string]string
	logs          *observer.ObservedLogs
	// next, if set, takes the place of the next write. It can send the write, at once or later.
	next     func(send func() error) error
	requests int
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t, server: etcdtest.Start(t), storage: t.TempDir(), data: t.TempDir()}
	c.settings = map[string]string{"high-availability.storageDir": c.storage, "cluster.data-dir": c.data}
	c.client = must(clientv3.New(clientv3.Config{
		Endpoints: []string{c.server.Endpoint}, Logger: zap.NewNop(), DialOptions: []grpc.DialOption{grpc.WithChainUnaryInterceptor(c.intercept)},
	}))(t)
	t.Cleanup(func() { _ = c.client.Close() })
	return c
}

func (c *cluster) intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	c.requests++
	txn, ok := request.(*etcdserverpb.TxnRequest)
	if hook := c.next; ok && hook != nil && txn.Success[0].GetRequestRange() == nil {
		c.next = nil
		return hook(func() error { return invoke(c.t.Context(), method, request, reply, conn, options...) })
	}
	return invoke(ctx, method, request, reply, conn, options...)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error with %q", err, word)
		}
	}
}

func (c *cluster) config() *config.Config { return must(config.Default().With(c.settings))(c.t) }

// elect deposes the leader, and opens the stores of a new one.
func (c *cluster) elect(ctx context.Context) (*Stores, error) {
	leader := Leader{Client: c.client, Prefix: prefix, Key: prefix + "leader"}
	must(c.server.Client.Delete(ctx, leader.Key))(c.t)
	leader.CreateRevision = must(c.server.Client.Put(ctx, leader.Key, ""))(c.t).Header.Revision
	core, logs := observer.New(zap.WarnLevel)
	c.logs = logs
	return Open(ctx, fs.Local(), leader, c.config(), zap.New(core))
}

func (c *cluster) lead() *Stores {
	c.t.Helper()
	return must(c.elect(c.t.Context()))(c.t)
}

// files returns the paths of a keyspace's files.
func (c *cluster) files(keyspace string) []string {
	return must(filepath.Glob(filepath.Join(c.storage, "default", "etcd", keyspace, "*")))(c.t)
}

func (c *cluster) keys() map[string]string {
	keys := map[string]string{}
	for _, kv := range must(c.server.Client.Get(c.t.Context(), prefix+"stores/", clientv3.WithPrefix()))(c.t).Kvs {
		keys[string(kv.Key)] = string(kv.Value)
	}
	return keys
}

// resetTo leaves the stores with these keys alone.
func (c *cluster) resetTo(keys map[string]string) {
	must(c.server.Client.Delete(c.t.Context(), prefix+"stores/", clientv3.WithPrefix()))(c.t)
	for batch := range slices.Chunk(slices.Collect(maps.Keys(keys)), 128) {
		var puts []clientv3.Op
		for _, key := range batch {
			puts = append(puts, clientv3.OpPut(key, keys[key]))
		}
		must(c.server.Client.Txn(c.t.Context()).Then(puts...).Commit())(c.t)
	}
}

func load(t *testing.T, from interface{ Load() ([]byte, bool, error) }) string {
	t.Helper()
	record, found, err := from.Load()
	check(t, err)
	if !found {
		return "nothing"
	}
	return string(record)
}

// The files in testdata/v1 are never rewritten: every release must open them.
func TestVersion1(t *testing.T) {
	c, ctx := newCluster(t), t.Context()
	check(t, os.CopyFS(c.storage, os.DirFS("testdata/v1/storage")))
	keys, golden := map[string]string{}, os.DirFS("testdata/v1/keys")
	for _, path := range must(iofs.Glob(golden, "*/*"))(t) {
		keys[prefix+"stores/"+path] = string(must(iofs.ReadFile(golden, path))(t))
	}
	c.resetTo(keys)
	c.settings["job-result-store.ttl"] = "36500d"
	s := c.lead()
	equal(t, c.logs.Len(), 0)
	equal(t, load(t, s.Catalog), "the catalog")
	equal(t, load(t, s.Index), "the index")
	equal(t, string(must(s.Blobs.Get(hash))(t)), "the archive")
	const job = "0123456789abcdef0123456789abcdef"
	equal(t, string(must(s.Jobs.Plans.Get(ctx, job))(t).GetGraph()), "graph")
	equal(t, must(s.Jobs.Results.Get(ctx, job))(t).GetWrite().GetRows(), 42)
	manifests, counter := s.Jobs.Checkpoints.Open(job, "unused")
	equal(t, must(manifests.All(ctx))(t)[0].Id, 12)
	equal(t, must(counter.Last(ctx))(t), 258)
}

func TestStoresInMemoryMakeNoRequest(t *testing.T) {
	c, ctx := newCluster(t), t.Context()
	c.settings["cluster.profile"] = "olap"
	jobs := c.lead().Jobs
	c.requests = 0
	manifests, counter := jobs.Checkpoints.Open("a", t.TempDir())
	must(counter.Next(ctx))(t)
	check(t, errors.Join(jobs.Plans.Put(ctx, &pb.ExecutionPlan{JobId: "a"}), manifests.Add(ctx, &pb.Checkpoint{Id: 1}),
		jobs.Results.Put(ctx, &pb.JobResult{JobId: "a"}), jobs.Plans.Remove(ctx, "a")))
	equal(t, c.requests, 0)
}

func TestOpenReadsNoResult(t *testing.T) {
	c, keys := newCluster(t), map[string]string{}
	for i := range keysPerPage + 1 {
		keys[fmt.Sprintf("%sstores/results/4%018d.%s.%d", prefix, i, []string{"query", "write"}[i%2], i)] = "text"
	}
	c.resetTo(keys)
	results := c.lead().Jobs.Results
	if c.requests > 10 {
		t.Errorf("%d requests", c.requests)
	}
	for _, i := range []int{0, keysPerPage - 1, keysPerPage} {
		if _, err := results.Get(t.Context(), fmt.Sprint(i)); !errors.Is(err, store.ErrUnreadable) {
			t.Errorf("result %d: got %v", i, err)
		}
	}
}

func TestOpenNeedsAStorageDirectory(t *testing.T) {
	_, err := Open(t.Context(), fs.Local(), Leader{}, config.Default(), zap.NewNop())
	mentions(t, err, "needs high-availability.storageDir")
}
