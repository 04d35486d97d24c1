package etcd

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/flottdb/flott/internal/cluster/store"
)

const takeOver = "high-availability.storage-take-over"

func (c *cluster) markPath() string { return filepath.Join(c.storage, "default", identityName) }

// neighbour has an etcd of its own, and the same storage directory.
func (c *cluster) neighbour() *cluster {
	other := newCluster(c.t)
	other.storage, other.settings["high-availability.storageDir"] = c.storage, c.storage
	return other
}

// refused returns the value with which the refusal says to take the directory over.
func (c *cluster) refused() string {
	c.t.Helper()
	before := strings.Join(c.files("*"), " ")
	_, err := c.elect(c.t.Context())
	mentions(c.t, err, c.storage, "another etcd", takeOver+"=")
	equal(c.t, strings.Join(c.files("*"), " "), before)
	_, value, _ := strings.Cut(err.Error(), takeOver+"=")
	return value
}

func TestDirectoryOfAnotherCluster(t *testing.T) {
	for _, marked := range []bool{true, false} {
		c := newCluster(t)
		other := c.neighbour()
		check(t, c.lead().Catalog.Save([]byte("tables")))
		if !marked {
			check(t, os.Remove(c.markPath()))
			must(c.server.Client.Delete(t.Context(), prefix+identityName))(t)
		}
		equal(t, other.refused() == unmarked, !marked)
		equal(t, len(other.keys()), 0)
		equal(t, load(t, c.lead().Catalog), "tables")

		other.settings[takeOver] = unmarked
		other.settings[takeOver] = other.refused()
		equal(t, load(t, other.lead().Catalog), "tables")
		c.settings[takeOver] = c.refused()
		equal(t, load(t, c.lead().Catalog), "tables")
		other.refused()
	}
}

func TestUnmarkedDirectoryOutlivesItsEtcd(t *testing.T) {
	c := newCluster(t)
	check(t, c.lead().Catalog.Save([]byte("tables")))
	check(t, os.Remove(c.markPath()))
	must(c.server.Client.Delete(t.Context(), prefix, clientv3.WithPrefix()))(t)
	c.settings[takeOver] = c.refused()
	equal(t, load(t, c.lead().Catalog), "tables")
	delete(c.settings, takeOver)
	equal(t, load(t, c.lead().Catalog), "tables")
}

func TestOneOfTwoClustersGetsANewDirectory(t *testing.T) {
	c := newCluster(t)
	var failures [2]error
	var both sync.WaitGroup
	for i, c := range []*cluster{c, c.neighbour()} {
		both.Go(func() { _, failures[i] = c.elect(t.Context()) })
	}
	both.Wait()
	if (failures[0] == nil) == (failures[1] == nil) {
		t.Fatal(failures)
	}
}

// testdata/identity-v1 is never rewritten: every release must open it.
func TestIdentityVersion1(t *testing.T) {
	c := newCluster(t)
	golden := must(os.ReadFile("testdata/identity-v1"))(t)
	check(t, os.MkdirAll(filepath.Dir(c.markPath()), 0o700))
	check(t, os.WriteFile(c.markPath(), golden, 0o600))
	equal(t, c.refused(), "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	must(c.server.Client.Put(t.Context(), prefix+identityName, string(golden)))(t)
	c.lead()

	for want, content := range map[string]string{"version 2": string(golden[:11]) + "\x02" + string(golden[12:]), "damaged": string(golden[:20])} {
		check(t, os.WriteFile(c.markPath(), []byte(content), 0o600))
		_, err := c.elect(t.Context())
		mentions(t, err, c.markPath(), want)
		equal(t, errors.Is(err, store.ErrUnreadable), true)
		equal(t, string(must(os.ReadFile(c.markPath()))(t)), content)
	}
	check(t, os.Remove(c.markPath()))
	c.lead()
	equal(t, string(must(os.ReadFile(c.markPath()))(t)), string(golden))
}
