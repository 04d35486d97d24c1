package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/base/jobid"
	"github.com/flottdb/flott/test/harness"
)

func TestCodeSaysThatAJobsClientLeft(t *testing.T) {
	c := harness.Start(t, 1)
	for _, want := range []string{"client-left", ""} {
		id := jobid.New()
		body := fmt.Sprintf(`{"sql":"SELECT a.id FROM sales a, sales b, products c","jobId":%q}`, id)
		_, rows, err := c.Open(http.MethodPost, "/v1/query", body)
		if err != nil {
			t.Fatal(err)
		}
		if want == "" {
			c.Call(http.MethodPatch, "/v1/jobs/"+id, "")
		}
		_ = rows.Close()
		harness.Eventually(t, "the job's end", func() bool {
			return strings.Contains(c.Call(http.MethodGet, "/v1/jobs/"+id+"/status", "").Body, "CANCELED")
		})
		again, err := http.Post("http://"+c.Address+"/v1/query", "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		_ = again.Body.Close()
		if got := again.Header.Get("Flott-Error-Code"); again.StatusCode != http.StatusConflict || got != want {
			t.Errorf("got %s with code %q, want %q", again.Status, got, want)
		}
	}
}
