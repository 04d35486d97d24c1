package etcd

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flottdb/flott/internal/sql/catalog"
)

const goldenCatalogs = "../../../sql/catalog/testdata/"

func (c *cluster) catalog() *catalog.Catalog {
	c.t.Helper()
	return must(catalog.Open(c.lead().Catalog))(c.t)
}

func spelled(t *testing.T, tables *catalog.Catalog) string {
	return string(must(json.Marshal(tables.Snapshot()))(t))
}

// addViews makes one change of many entries.
func addViews(tables *catalog.Catalog, prefix string, views, bytes int) error {
	return tables.Update(func(s *catalog.Snapshot) (*catalog.Snapshot, error) {
		for i := range views {
			s = s.WithRelation(catalog.DefaultDatabase, fmt.Sprint(prefix, i), &catalog.Relation{View: &catalog.View{Query: strings.Repeat("x", bytes)}})
		}
		return s, nil
	})
}

func TestCatalogMigratesAndOutlivesEtcd(t *testing.T) {
	c := newCluster(t)
	version1 := must(os.ReadFile(goldenCatalogs + "version1.json"))(t)
	check(t, c.lead().Catalog.Save(version1))
	tables := c.catalog()
	equal(t, strings.Contains(string(version1), spelled(t, tables)), true)
	backup := c.keys()

	// By default etcd takes 128 operations and 1.5 MiB in a request.
	check(t, errors.Join(addViews(tables, "v", 200, 10), addViews(tables, "wide", 1, 2<<20)))
	equal(t, strings.HasPrefix(load(t, c.lead().Catalog), `{"version":2,`), true)
	equal(t, len(c.keys()), 1)
	want := spelled(t, tables)
	for _, keys := range []map[string]string{c.keys(), backup, nil} {
		c.resetTo(keys)
		equal(t, spelled(t, c.catalog()) == want, true)
	}

	page := c.files(catalog.PagesDirectory)[0]
	check(t, os.Truncate(page, 10))
	before := fmt.Sprint(c.files("*"))
	_, err := catalog.Open(c.lead().Catalog)
	mentions(t, err, page, "damaged")
	equal(t, fmt.Sprint(c.files("*")), before)

	c.resetTo(nil)
	check(t, os.Remove(c.files("catalog")[0]))
	_, err = catalog.Open(c.lead().Catalog)
	mentions(t, err, "missing", catalog.PagesDirectory)
}

func TestRefusedCatalogChangesLeaveNothing(t *testing.T) {
	c := newCluster(t)
	deposed := c.catalog()
	check(t, addViews(deposed, "first", 2, 10))
	c.next = func(func() error) error { return status.Error(codes.ResourceExhausted, "database space exceeded") }
	mentions(t, addViews(deposed, "refused", 2, 10), "unchanged")
	leader := c.catalog()
	isFenced(t, addViews(deposed, "stale", 2, 10))
	check(t, addViews(leader, "second", 1, 10))
	equal(t, fmt.Sprint(catalog.Names(c.catalog().Snapshot().Relations(catalog.DefaultDatabase))), "[first0 first1 second0]")
	equal(t, len(c.files(catalog.PagesDirectory)), 1)
}

func TestCatalogWithPagesIsAdopted(t *testing.T) {
	c := newCluster(t)
	check(t, os.CopyFS(c.data, os.DirFS(goldenCatalogs+"version2")))
	equal(t, load(t, c.lead().Catalog), string(must(os.ReadFile(goldenCatalogs+"version1.json"))(t)))
	equal(t, len(must(filepath.Glob(filepath.Join(c.data, catalog.PagesDirectory, "*")))(t)), 1)
}
