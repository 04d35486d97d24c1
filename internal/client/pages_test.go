package client

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/flottdb/flott/internal/base/config"
)

func TestPushResumesAfterConnectionsThatBreakInsideAPage(t *testing.T) {
	var requests atomic.Int32
	routes := http.NewServeMux()
	routes.HandleFunc("/v1/jobs/j/stream/{token}", func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		token, _ := strconv.Atoi(r.PathValue("token"))
		if token == 3 {
			fmt.Fprintln(w, `{"columns":[{"name":"n"}],"rows":[],"stats":{}}`)
			return
		}
		fmt.Fprintf(w, `{"columns":[{"name":"n"}],"rows":[[%d],[%d]],"nextToken":%d}`+"\n", 2*token, 2*token+1, token+1)
		fmt.Fprintf(w, `{"columns":[{"name":"n"}],"rows":[[%d],`, 2*token+2)
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	gone := httptest.NewServer(routes)
	gone.Close()

	c, err := New([]string{gone.URL, server.URL})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	cfg, err := config.Default().With(map[string]string{config.RetrySleepMillis.Name(): "1"})
	if err != nil {
		t.Fatal(err)
	}
	got, err := readAll(c.Result(t.Context(), "j", cfg))
	if err != nil || strings.Join(got, " ") != "0 1 2 3 4 5" || requests.Load() != 4 {
		t.Errorf("got %v, %v after %d requests", got, err, requests.Load())
	}
}
