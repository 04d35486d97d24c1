package telemetry

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
)

func TestDaemonThatIsNotReadyIsStillHealthy(t *testing.T) {
	router := chi.NewRouter()
	Mount(router, NewRegistry(), func() error { return errors.New("no peer") })
	for _, c := range []struct {
		path   string
		status int
		body   string
	}{
		{"/healthz", http.StatusOK, `{"status":"ok"}`},
		{"/readyz", http.StatusServiceUnavailable, `{"errors":["no peer"]}`},
		{"/metrics", http.StatusOK, "go_goroutines"},
	} {
		w := httptest.NewRecorder()
		router.ServeHTTP(w, httptest.NewRequest(http.MethodGet, c.path, nil))
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.body) {
			t.Errorf("%s: got %d %s, want %d with %s", c.path, w.Code, w.Body, c.status, c.body)
		}
	}
}
