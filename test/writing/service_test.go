package writing

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/fs/s3/s3test"
)

func TestOverwriteSaysThatReplacedFilesStayOnS3(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusOK} {
		bucket := s3test.New(t)
		c := start(t, bucket.Settings)
		bucket.Put("t/a.csv", []byte("1\n"))
		bucket.Put("t/b.csv", []byte("2\n"))
		has := func(key string) bool { return slices.Contains(bucket.Keys(), key) }
		if _, err := c.try(fmt.Sprintf("CREATE TABLE t (i INT) WITH ('path' = '%s/t', 'format' = 'csv')", bucket.URL)); err != nil {
			t.Fatal(err)
		}
		bucket.Inject(s3test.RefuseDeletes("/a.csv", status))
		_, err := c.try("INSERT OVERWRITE t VALUES (3)")
		for _, want := range []string{"the write is committed", "1 of the files", "refused to delete t/a.csv"} {
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
		if !has("t/a.csv") || has("t/b.csv") {
			t.Errorf("the bucket has %s", bucket.Keys())
		}
		c.want("1", "INSERT INTO t VALUES (4)")
		c.want("3 4", "SELECT i FROM t ORDER BY i")

		bucket.Inject(nil)
		c.want("1", "INSERT INTO t VALUES (5)")
		if c.want("3 4 5", "SELECT i FROM t ORDER BY i"); has("t/a.csv") {
			t.Error("the next write left the file")
		}
	}
}

func TestWriteIsRefusedByS3WithoutConditions(t *testing.T) {
	bucket := s3test.New(t)
	c := start(t, bucket.Settings)
	bucket.Inject(s3test.Drop("If-Match"))
	_, err := c.try(fmt.Sprintf("CREATE TABLE t WITH ('path' = '%s/t', 'format' = 'csv') AS SELECT 1 AS i", bucket.URL))
	if !strings.Contains(fmt.Sprint(err), "ignores If-Match") || bucket.Keys() != nil {
		t.Errorf("got %v and the objects %s", err, bucket.Keys())
	}
}
