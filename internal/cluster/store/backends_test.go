package store_test

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/minio/minio-go/v7"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/ha/etcdtest"
	"github.com/flottdb/flott/internal/cluster/store"
	"github.com/flottdb/flott/internal/cluster/store/etcd"
	"github.com/flottdb/flott/internal/fs"
	"github.com/flottdb/flott/internal/fs/s3"
	"github.com/flottdb/flott/internal/fs/s3/s3test"
)

type settings = map[string]string

// backend is one way to configure the stores, with the places that they write to.
type backend struct {
	t        *testing.T
	ctx      context.Context
	files    *fs.System
	settings settings
	// local and bucket hold the files, root is where in them, and server has the keys.
	local, root string
	bucket      *s3test.Bucket
	server      *etcdtest.Server
	durable     bool
}

func newBackend(t *testing.T, storeType string, server *etcdtest.Server, bucket *s3test.Bucket) *backend {
	local := t.TempDir()
	b := &backend{t: t, ctx: t.Context(), files: fs.Local(), local: local, root: local, bucket: bucket, server: server, durable: storeType != ""}
	b.settings = settings{"cluster.data-dir": local, "execution-plan-store.type": "standalone", "job-result-store.type": "embedded"}
	if b.durable {
		b.settings["execution-plan-store.type"], b.settings["job-result-store.type"] = storeType, storeType
	}
	if bucket != nil {
		b.root = bucket.URL + "/" + t.Name()
		b.files = s3.System(configOf(t, b.bucket.Settings)).Unconfined()
		t.Cleanup(b.files.Close)
		b.settings["job-result-store.storage-path"] = b.root
	}
	if server != nil {
		b.settings["high-availability.storageDir"] = b.root
	}
	return b
}

func configOf(t testing.TB, layers ...settings) *config.Config {
	t.Helper()
	all := settings{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return must(config.Default().With(all))(t)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *backend) prefix() string { return "/" + b.t.Name() + "/" }

// open is a new JobManager, which deposes the one before it.
func (b *backend) open(extra ...settings) *store.Jobs {
	b.t.Helper()
	cfg := configOf(b.t, append(extra, b.settings)...)
	if b.server == nil {
		return must(store.Open(b.ctx, b.files, cfg))(b.t)
	}
	leader := etcd.Leader{Client: b.server.Client, Prefix: b.prefix(), Key: b.prefix() + "leader"}
	must(leader.Client.Delete(b.ctx, leader.Key))(b.t)
	leader.CreateRevision = must(leader.Client.Put(b.ctx, leader.Key, ""))(b.t).Header.Revision
	return must(etcd.Open(b.ctx, b.files, leader, cfg, zap.NewNop()))(b.t).Jobs
}

// reopen returns the stores that a restart finds, or the same ones if they are in memory.
func (b *backend) reopen(jobs *store.Jobs, extra ...settings) *store.Jobs {
	if !b.durable {
		return jobs
	}
	return b.open(extra...)
}

func (b *backend) checkpoints(jobs *store.Jobs, jobID string) (store.CompletedCheckpointStore, store.CheckpointIDCounter) {
	if !b.durable {
		return jobs.Checkpoints.Open(jobID, "")
	}
	return jobs.Checkpoints.Open(jobID, fs.Join(b.root, "jobs", jobID))
}

// raw is a file, an object or a key.
type raw struct {
	content []byte
	write   func([]byte)
}

// everything returns what the stores hold, by its place, without the help of the code under test.
func (b *backend) everything() map[string]raw {
	t, all := b.t, map[string]raw{}
	check(t, filepath.WalkDir(b.local, func(path string, entry os.DirEntry, err error) error {
		if content, err := os.ReadFile(path); err == nil {
			all[path] = raw{content, func(content []byte) { check(t, os.WriteFile(path, content, 0o600)) }}
		}
		return err
	}))
	if b.bucket != nil {
		for info := range b.bucket.Client.ListObjects(b.ctx, b.bucket.Name, minio.ListObjectsOptions{Prefix: t.Name() + "/", Recursive: true}) {
			check(t, info.Err)
			object := must(b.bucket.Client.GetObject(b.ctx, b.bucket.Name, info.Key, minio.GetObjectOptions{}))(t)
			if content, err := io.ReadAll(object); err == nil && len(content) > 0 {
				all[b.bucket.URL+"/"+info.Key] = raw{content, func(content []byte) { b.bucket.Put(info.Key, content) }}
			}
			check(t, object.Close())
		}
	}
	if b.server != nil {
		for _, kv := range must(b.server.Client.Get(b.ctx, b.prefix()+"stores/", clientv3.WithPrefix()))(t).Kvs {
			all[string(kv.Key)] = raw{kv.Value, func(content []byte) { must(b.server.Client.Put(b.ctx, string(kv.Key), string(content)))(t) }}
		}
		mark := fs.Join(b.root, "default", "identity")
		delete(all, mark)
		delete(all, mark+".lock")
	}
	return all
}

// only returns the one record of a kind.
func (b *backend) only(kind store.Kind) (place string, found raw) {
	b.t.Helper()
	count := 0
	for at, record := range b.everything() {
		if store.KindOf(record.content) == kind {
			place, found, count = at, record, count+1
		}
	}
	if count != 1 {
		b.t.Fatalf("%d records of the kind %s", count, kind)
	}
	return place, found
}
