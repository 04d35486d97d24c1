package etcd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
	"github.com/flottdb/flott/internal/cluster/store"
)

const suffix = ".ABCDEFGHIJKLMNOPQRSTUVWXYZ"

func (c *cluster) plant(keyspace, file string, content []byte) string {
	path := filepath.Join(c.storage, "default", "etcd", keyspace, file)
	check(c.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(c.t, os.WriteFile(path, content, 0o600))
	return path
}

func TestSweep(t *testing.T) {
	c := newCluster(t)
	check(t, c.lead().Jobs.Plans.Put(t.Context(), &pb.ExecutionPlan{JobId: "a"}))
	plan := store.KindPlan.Seal(nil)
	kept := append(c.files("plans"), c.plant("plans", "a.backup", plan), c.plant("plans", "c"+suffix, plan[:12]))
	c.plant("plans", "a"+suffix, plan)
	c.plant("plans", "b"+suffix, plan)
	c.plant("plans", ".unfinished-X", plan[:12])
	c.plant("bundles", hash.String()+suffix, store.KindBundle.Seal(archive))
	c.lead()
	slices.Sort(kept)
	equal(t, fmt.Sprint(c.files("plans")), fmt.Sprint(kept))
	equal(t, len(c.files("bundles")), 0)
	equal(t, c.logs.Len(), 1)
	mentions(t, c.logs.All()[0].Context[0].Interface.(error), "c"+suffix)
}

func TestUnreadablePointerKeepsItsFile(t *testing.T) {
	c := newCluster(t)
	check(t, c.lead().Catalog.Save([]byte("tables")))
	const key = prefix + "stores/catalog/current"
	pointer := c.keys()[key]
	for want, value := range map[string]string{
		"no header": "text", "checksum": pointer + "x", "version 2": pointer[:11] + "\x02" + pointer[12:],
		"another record": string(store.KindPointer.Seal([]byte("../current" + suffix))),
	} {
		c.resetTo(map[string]string{key: value})
		_, _, err := c.lead().Catalog.Load()
		mentions(t, err, key, want)
		equal(t, errors.Is(err, store.ErrUnreadable), true)
		equal(t, c.keys()[key], value)
		equal(t, len(c.files("catalog")), 1)
	}
}

func TestStorageDirectoryIsNotShared(t *testing.T) {
	c := newCluster(t)
	check(t, c.lead().Catalog.Save([]byte("tables")))
	c.settings["high-availability.storageDir"] = t.TempDir()
	_, _, err := c.lead().Catalog.Load()
	mentions(t, err, "is missing", "high-availability.storageDir")
}

func TestEtcdLosesItsData(t *testing.T) {
	c := newCluster(t)
	s := c.lead()
	check(t, errors.Join(s.Catalog.Save([]byte("old")), s.Index.Save([]byte("old"))))
	backup := c.keys()
	check(t, errors.Join(s.Catalog.Save([]byte("tables")), s.Blobs.Put(hash, archive), s.Index.Save([]byte("names"))))
	check(t, os.WriteFile(filepath.Join(c.data, localCatalog), []byte("from before high availability"), 0o600))
	for _, keys := range []map[string]string{backup, nil} {
		c.resetTo(keys)
		s = c.lead()
		equal(t, c.logs.FilterMessageSnippet("restored").Len(), 3)
		equal(t, load(t, s.Catalog)+load(t, s.Index)+string(must(s.Blobs.Get(hash))(t)), "tablesnamesthe archive")
		equal(t, len(c.files("*")), 3)
	}

	for want, content := range map[string][]byte{"several versions": store.KindCatalog.Seal([]byte("other")), "damaged": []byte("text")} {
		c.resetTo(nil)
		c.plant("catalog", "current"+suffix, content)
		_, err := c.elect(t.Context())
		mentions(t, err, "etcd has lost the catalog", want, c.storage)
		equal(t, len(c.files("*")), 4)
		equal(t, len(c.keys()), 0)
	}
	check(t, os.Remove(c.plant("catalog", "current"+suffix, nil)))
	equal(t, load(t, c.lead().Catalog), "tables")
}
