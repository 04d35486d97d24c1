package ha

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flottdb/flott/internal/launch/sample"
	"github.com/flottdb/flott/test/harness"
)

const (
	gatedObject  = "bucket/sales.csv"
	declareGated = "CREATE TABLE gated (id BIGINT, product_id INT, quantity INT, padding STRING) WITH ('path' = 's3://" + gatedObject + "', 'format' = 'csv')"
)

// gatedContent is padded so that it takes several requests, and most rows have passed when the last is held.
var gatedContent = sync.OnceValue(func() (text []byte) {
	for _, sale := range sample.Sales() {
		text = fmt.Appendf(text, "%d,%d,%d,%080d\n", sale.ID, sale.ProductID, sale.Quantity, 0)
	}
	return text
})

// gate holds a job in the stage that reads one file. It serves that file as S3 does, but until it is opened it keeps a
// TaskManager waiting for the last byte. Daemons are told apart by their access keys, so planning is never held.
type gate struct {
	t      *testing.T
	url    string
	opened chan struct{}
	open   func()
	// waiting receives the index of each TaskManager that is held.
	waiting chan int
}

func newGate(t *testing.T) *gate {
	g := &gate{t: t, opened: make(chan struct{}), waiting: make(chan int, 1)}
	g.open = sync.OnceFunc(func() { close(g.opened) })
	server := httptest.NewServer(g)
	g.url = server.URL
	t.Cleanup(func() {
		g.open()
		server.Close()
	})
	return g
}

func (g *gate) settings() []string {
	return []string{"s3.endpoint=" + g.url, "s3.region=here", "s3.path.style.access=true", "s3.access-key=jobmanager", "s3.secret-key=unchecked"}
}

func (g *gate) taskManagerSetting(index int) string {
	return fmt.Sprint("s3.access-key=taskmanager-", index)
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/"+gatedObject {
		http.NotFound(w, r)
		return
	}
	var index, first, last int
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	_, notTaskManager := fmt.Sscanf(credential, "taskmanager-%d", &index)
	_, noRange := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last)
	if notTaskManager == nil && noRange == nil && last >= len(gatedContent())-1 {
		select {
		case g.waiting <- index:
		default:
		}
		select {
		case <-g.opened:
		case <-r.Context().Done():
			return
		}
	}
	w.Header().Set("ETag", `"1"`)
	http.ServeContent(w, r, "", time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), bytes.NewReader(gatedContent()))
}

// awaitReader returns the index of a TaskManager that is held.
func (g *gate) awaitReader() (index int) {
	g.t.Helper()
	harness.Eventually(g.t, "a task to reach the gate", func() bool {
		select {
		case index = <-g.waiting:
			return true
		default:
			return false
		}
	})
	return index
}
