package etcd

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"go.uber.org/zap"

	"github.com/flottdb/flott/internal/sql/catalog"
	"github.com/flottdb/flott/internal/udf/blob"
	"github.com/flottdb/flott/internal/udf/bundletest"
	"github.com/flottdb/flott/internal/udf/sharing"
)

func TestTurningHighAvailabilityOn(t *testing.T) {
	c := newCluster(t)
	tables := must(os.ReadFile("../../../sql/catalog/testdata/version1.json"))(t)
	local := must(catalog.OpenFileStore(c.data))(t)
	defer local.Close()
	blobs := blob.DirStore(filepath.Join(c.data, "blobs"))
	before := must(sharing.Open(sharing.IndexFile(filepath.Join(c.data, "shared-jars.json")), blobs, c.config(), zap.NewNop()))(t)
	tiny := bundletest.Tiny(t, 1)
	added, _, err := before.Add("tiny", tiny, false)
	check(t, err)
	before.Close()

	check(t, local.Save([]byte("{")))
	_, err = c.elect(t.Context())
	mentions(t, err, "cannot take over the catalog", local.String())
	equal(t, len(c.keys()), 0)

	check(t, local.Save(tables))
	s := c.lead()
	equal(t, load(t, s.Catalog), string(tables))
	after := must(sharing.Open(s.Index, s.Blobs, c.config(), zap.NewNop()))(t)
	equal(t, bytes.Equal(must(after.Blobs.Get(must(after.Get("tiny"))(t).Hash))(t), tiny), true)
	check(t, after.Remove("tiny"))
	after.Close()
	check(t, s.Catalog.Save([]byte("changed")))

	s = c.lead()
	equal(t, load(t, s.Catalog), "changed")
	equal(t, len(must(s.Blobs.List())(t)), 0)
	equal(t, load(t, local), string(tables))
	equal(t, bytes.Equal(must(blobs.Get(added.Hash))(t), tiny), true)
}
