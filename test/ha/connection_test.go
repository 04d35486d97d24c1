package ha

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/flottdb/flott/test/harness"
)

func TestPushedQueryOutlivesADroppedConnection(t *testing.T) {
	t.Parallel()
	c := startAlone(t, "cluster.profile=olap")
	var dropped atomic.Bool
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: c.Address})
	forward.ModifyResponse = func(response *http.Response) error {
		if !dropped.Swap(true) {
			response.Body = struct {
				io.Reader
				io.Closer
			}{io.LimitReader(response.Body, 1<<20), response.Body}
		}
		return nil
	}
	proxy := httptest.NewServer(forward)
	defer proxy.Close()
	got := harness.Run(t, "client", "sql", "-m", proxy.URL, "--format", "csv", "-e", manyRows+" ORDER BY n")
	if got.Status != 0 {
		t.Fatal(got.Stderr)
	}
	c.wantManyRows(got.Stdout[len("n,padding\n"):])
}
